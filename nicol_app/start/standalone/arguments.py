"""Lets ROS read a node's command line, without starting that node."""

from typing import Any

import rclpy
from rclpy.signals import SignalHandlerOptions
from rclpy.utilities import remove_ros_args

from nicol_core.errors import NicolError
from nicol_core.settings.registry import OF_ROS

_USAGE = "Give a node its settings as --ros-args -p KEY:=VALUE, or --ros-args --params-file FILE."


def read_arguments(name: str, arguments: list[str]) -> tuple[str, dict[str, Any]]:
    """The namespace and the parameters that they give the node `name`."""
    try:
        if remove_ros_args([name, *arguments]) != [name]:
            raise NicolError(_USAGE)
        rclpy.init(
            args=[*arguments, "--ros-args", "--disable-external-lib-logs"],
            signal_handler_options=SignalHandlerOptions.NO,
        )
    except RuntimeError as error:
        raise NicolError(f"{str(error).partition(', at ')[0].rstrip('.')}. {_USAGE}") from None
    try:
        node = rclpy.create_node(
            name,
            enable_rosout=False,
            start_parameter_services=False,
            automatically_declare_parameters_from_overrides=True,
        )
        given = node.get_parameters_by_prefix("")
        ours = {key: each.value for key, each in given.items() if not key.startswith(OF_ROS)}
        namespace = node.get_namespace().rstrip("/")
        node.destroy_node()
    finally:
        rclpy.shutdown()
    return namespace, ours
