"""The same processes as `nicol avatar`, under `ros2 launch`."""

from launch import LaunchDescription

from nicol_app.start.launching import describe


def generate_launch_description() -> LaunchDescription:
    return describe("avatar")
