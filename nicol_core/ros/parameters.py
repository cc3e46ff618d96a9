"""A node's settings as ROS parameters, each with its description."""

import itertools
import sys
from pathlib import Path
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.node import Node

from nicol_core.files import read_yaml
from nicol_core.settings.fields import Mark
from nicol_core.settings.registry import OF_ROS, declared, find_setting, node_name
from nicol_core.settings.setting import Setting


def declare_settings(ros: Node, node: str) -> dict[str, Any]:
    """Declare a node's settings, and return their values, from `--params-file` and `-p`, or else
    the defaults.
    """
    settings, origins = declared()[node], _origins(node)
    values = {key: setting.default for key, setting in settings.items()}
    # rclpy would drop a misspelt key in silence, and has no public list of what it was given.
    for key, given in ros._parameter_overrides.items():
        file, shared = origins.get(key, (None, False))
        of_another = key not in settings and any(key in each for each in declared().values())
        if not (key.startswith(OF_ROS) or (shared and of_another)):
            values[key] = find_setting(node, key, file).read(given.value, file)
    for key, setting in settings.items():
        ros.declare_parameter(key, values[key], _descriptor(setting), ignore_override=True)
    return values


def _origins(node: str) -> dict[str, tuple[Path | None, bool]]:
    """For each key, the file that gives it last, and whether it does so for all nodes."""
    origins: dict[str, tuple[Path | None, bool]] = {}
    for flag, argument in itertools.pairwise(sys.argv):
        if flag in ("-p", "--param"):
            origins.pop(argument.partition(":=")[0].rpartition(":")[2], None)
        elif flag == "--params-file":
            origins |= _keys(Path(argument), read_yaml(Path(argument)), node)
    return origins


def _keys(file: Path, sections: dict[Any, Any], node: str) -> dict[str, tuple[Path, bool]]:
    """Sections may be nested by namespace."""
    keys: dict[str, tuple[Path, bool]] = {}
    for heading, section in sections.items():
        if isinstance(section, dict) and "ros__parameters" not in section:
            keys |= _keys(file, section, node)
        elif isinstance(section, dict) and (name := node_name(heading)) in (node, "*", "**"):
            keys |= dict.fromkeys(section["ros__parameters"] or (), (file, name != node))
    return keys


def _descriptor(setting: Setting) -> ParameterDescriptor:
    descriptor = ParameterDescriptor(
        description=setting.description, read_only=not setting.has(Mark.LIVE)
    )
    if setting.choices or setting.bounds:
        descriptor.additional_constraints = setting.expected
    if setting.bounds:
        least, most = setting.bounds
        if isinstance(setting.default, int):
            descriptor.integer_range = [IntegerRange(from_value=int(least), to_value=int(most))]
        elif isinstance(setting.default, float):
            descriptor.floating_point_range = [FloatingPointRange(from_value=least, to_value=most)]
    return descriptor
