"""What ROS viewers such as RViz and Foxglove are shown, and only while they subscribe."""
