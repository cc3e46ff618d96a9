"""What the console knows of the robot."""
