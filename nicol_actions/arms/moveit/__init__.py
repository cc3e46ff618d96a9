"""`planner: moveit`: ways through free space from MoveIt, through moveit_py."""

import importlib

from nicol_core.errors import NicolError


def check() -> None:
    try:
        importlib.import_module("moveit.planning")
    except ImportError as error:
        raise NicolError(
            f"`planner: moveit` needs moveit_py ({error}). Run `sudo apt-get install "
            "ros-jazzy-moveit ros-jazzy-moveit-py`, and source ROS; see docs/bodies.md."
        ) from None
