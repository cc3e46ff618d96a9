"""Profiles: ROS parameter files, laid over the defaults in `config/profiles/default.yaml`."""

import copy
from pathlib import Path
from typing import Any

import yaml

from nicol_core.errors import NicolError
from nicol_core.files import find_config, read_yaml
from nicol_core.settings import declared, find_setting, node_name

Profile = dict[str, dict[str, Any]]  # node to parameter to value


def load_profile(name_or_file: str = "default") -> Profile:
    profile = {
        node: {key: copy.copy(setting.default) for key, setting in settings.items()}
        for node, settings in declared().items()
    }
    path = find_config("profiles", name_or_file)
    for node, parameters in _read(path).items():
        if node not in profile:
            raise NicolError(f"{path}: there is no node {node!r}; use {', '.join(profile)}.")
        for key, value in parameters.items():
            profile[node][key] = find_setting(node, key, path).read(value, path)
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


def _read(path: Path) -> Profile:
    profile: Profile = {}
    for node, section in read_yaml(path).items():
        if not isinstance(section, dict) or list(section) != ["ros__parameters"]:
            raise NicolError(f"{path}: put the settings of {node} under `ros__parameters:`.")
        parameters = section["ros__parameters"] or {}
        if not isinstance(parameters, dict):
            raise NicolError(f"{path}: the settings of {node} must be `key: value` pairs.")
        profile.setdefault(node_name(node), {}).update(parameters)
    return profile
