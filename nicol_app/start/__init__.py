"""Starting a robot, by `nicol`, `ros2 launch` or `ros2 run`, and keeping it running."""
