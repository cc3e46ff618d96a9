"""Glue between ROS 2 and the plain Python that the nodes wrap."""
