"""Profiles: ROS parameter files, laid over the defaults in `nicol_core.settings`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from nicol_core.errors import NicolError
from nicol_core.files import find_config, read_yaml
from nicol_core.settings.registry import OF_ROS, declared, find_setting, node_name

Profile = dict[str, dict[str, Any]]  # node to parameter to value

_EVERY_NODE = ("*", "**")


def load_profile(name_or_file: str = "default") -> Profile:
    profile = {
        node: {key: setting.default for key, setting in settings.items()}
        for node, settings in declared().items()
    }
    path = find_config("profiles", name_or_file)
    for heading, parameters in _sections(read_yaml(path), path):
        node = node_name(heading)
        if node not in (*profile, *_EVERY_NODE):
            raise NicolError(f"{path}: there is no node {node!r}; use {', '.join(profile)}.")
        for key, value in parameters.items():
            if not str(key).startswith(OF_ROS):
                for each in _having(key, path) if node in _EVERY_NODE else [node]:
                    profile[each][key] = find_setting(each, key, path).read(value, path)
    return profile


def write_profile(profile: Profile, path: Path) -> None:
    """Write it for `--params-file`. All text is quoted, or ROS would take `1e3` for a number."""

    class Dumper(yaml.SafeDumper):
        pass

    Dumper.add_representer(
        str, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, '"')
    )
    content = {f"/**/{node}": {"ros__parameters": values} for node, values in profile.items()}
    path.write_text(yaml.dump(content, Dumper=Dumper))


def _sections(content: dict[Any, Any], path: Path) -> Iterator[tuple[str, dict[Any, Any]]]:
    """Each heading with its parameters. Sections may be nested by namespace."""
    for heading, section in content.items():
        nested = isinstance(section, dict) and section and "ros__parameters" not in section
        if nested and all(isinstance(each, dict) for each in section.values()):
            yield from _sections(section, path)
            continue
        if not isinstance(section, dict) or list(section) != ["ros__parameters"]:
            raise NicolError(f"{path}: put the settings of {heading} under `ros__parameters:`.")
        parameters = section["ros__parameters"] or {}
        if not isinstance(parameters, dict):
            raise NicolError(f"{path}: the settings of {heading} must be `key: value` pairs.")
        yield heading, parameters


def _having(key: object, path: Path) -> list[str]:
    if not (nodes := [node for node, settings in declared().items() if key in settings]):
        raise NicolError(f"{path}: no node has a setting {key!r}.")
    return nodes
