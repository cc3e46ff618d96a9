"""Profiles: ROS parameter files, laid over the defaults in `config/profiles/default.yaml`."""

from pathlib import Path
from typing import Any

import yaml

from nicol_core.errors import NicolError
from nicol_core.files import find_config, read_yaml
from nicol_core.paths import config_dir, user_path

Profile = dict[str, dict[str, Any]]  # node to parameter to value

_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
_MAY_BE_ZERO = {"temperature", "threads", "port", "linger", "retries"}
_FILES = {
    "calibration",
    "certificate",
    "examples",
    "memory_file",
    "model",
    "persona",
    "scene",
    "source",
    "taught",
}


def load_profile(name_or_file: str = "default") -> Profile:
    profile = _read(find_config("profiles", "default"))
    for body in sorted((config_dir() / "bodies").glob("*.yaml")):
        profile |= _read(body)
    path = find_config("profiles", name_or_file)
    for node, parameters in _read(path).items():
        if node not in profile:
            raise NicolError(f"{path}: there is no node {node!r}; use {', '.join(profile)}.")
        for key, value in parameters.items():
            if key not in profile[node]:
                choices = ", ".join(profile[node])
                raise NicolError(f"{path}: {node} has no setting {key!r}; it has {choices}.")
            if key == "source" and type(value) is int:  # a webcam's number
                value = str(value)
            if key == "memory" and value is False:  # as which YAML reads a bare `off`
                value = "off"
            if expected := _mismatch(key, value, profile[node][key]):
                raise NicolError(f"{path}: {node}.{key} must be {expected}, not {value!r}.")
            if isinstance(value, str) and value and key in _FILES:
                value = _beside(path, value)
            if isinstance(value, list):  # ROS takes no list that mixes 1 and 1.5.
                value = [type(profile[node][key][0])(each) for each in value]
            profile[node][key] = type(profile[node][key])(value)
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
        profile.setdefault(str(node).rsplit("/", 1)[-1], {}).update(parameters)
    return profile


def _mismatch(key: str, value: object, default: object) -> str | None:
    """What the value should have been, if it is not."""
    if isinstance(default, list) and isinstance(default[0], float):
        numbers = isinstance(value, list) and len(value) == len(default) and value
        if numbers and all(type(each) in (int, float) and abs(each) < 1e3 for each in numbers):
            return None
        return f"a list of {len(default)} numbers"
    if isinstance(default, list):
        fits = isinstance(value, list) and value and all(isinstance(v, str) for v in value)
        return None if fits else "a list of one or more names"
    if type(value) is not type(default) and (type(value), type(default)) != (int, float):
        return _KINDS[type(default)]
    if isinstance(value, int | float) and not isinstance(value, bool):
        if key in _MAY_BE_ZERO:
            return None if 0 <= value <= 65535 else "between 0 and 65535"
        return None if 0 < value < 1e9 else "above 0"
    return None


def _beside(profile: Path, value: str) -> str:
    """A file that a profile names is looked for beside that profile first."""
    candidate = profile.parent / user_path(value)
    return str(candidate.absolute()) if candidate.suffix and candidate.is_file() else value
