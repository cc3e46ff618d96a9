"""What the console asks of the robot."""
