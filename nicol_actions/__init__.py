"""What the robot can do."""
