"""Reading the files that users write."""

import json
import re
from pathlib import Path
from typing import Any

import yaml

from nicol_core.errors import NicolError
from nicol_core.paths import config_dir, user_path

MAX_YAML_BYTES = 1_000_000

_MAPPING = "tag:yaml.org,2002:map"


class _Loader(yaml.SafeLoader):
    """Refuses a key that comes twice, of which PyYAML would silently keep the last."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node, seen = super().compose_mapping_node(anchor), set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                if key.value in seen:
                    problem = f"the key {key.value!r} comes twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return node


# ROS and OpenCV write numbers such as 5e-2, which YAML 1.1 takes for text.
_EXPONENT = re.compile(r"[-+]?(?:\d+[eE][-+]|\d*\.\d*[eE][-+]?)\d+$")
_Loader.add_implicit_resolver("tag:yaml.org,2002:float", _EXPONENT, list("-+.0123456789"))
_Loader.add_constructor("tag:yaml.org,2002:opencv-matrix", _Loader.yaml_constructors[_MAPPING])


def find_config(folder: str, name_or_file: str) -> Path:
    """The shipped file of that name in `config/folder`, or else the user's own file."""
    shipped = {path.stem: path for path in (config_dir() / folder).glob("*.yaml")}
    path = shipped.get(name_or_file.lower()) or user_path(name_or_file)
    if not path.exists():
        names = ", ".join(sorted(shipped))
        raise NicolError(f"{name_or_file!r} is neither a file nor one of the {folder}: {names}.")
    return path


def read_limited(path: Path, most_bytes: int) -> bytes:
    try:
        with path.open("rb") as file:
            raw = file.read(most_bytes + 1)
    except OSError as error:
        raise NicolError(f"Cannot read {path}: {error.strerror}.") from None
    if len(raw) > most_bytes:
        raise NicolError(f"{path} is larger than {most_bytes:,} bytes.")
    return raw


def read_text(path: Path, most_bytes: int) -> str:
    """Read a file from UTF-8 or UTF-16, with every line ending as a line feed."""
    raw = read_limited(path, most_bytes)
    try:
        return raw.decode(json.detect_encoding(raw)).replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeError:
        raise NicolError(f"{path} is not text; save it as UTF-8.") from None


def read_yaml(path: Path) -> dict[Any, Any]:
    """The mapping in a file, in UTF-8 or UTF-16. An empty file is an empty mapping."""
    raw = read_limited(path, MAX_YAML_BYTES)
    raw = raw.replace(b"%YAML:1.0", b"#", 1)  # OpenCV's first line, which is not YAML
    try:
        content = yaml.load(raw, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise NicolError(f"{path}{line}: not valid YAML: {error.problem}.") from None
    except yaml.YAMLError:
        raise NicolError(f"{path} is not YAML text; save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise NicolError(f"{path}: not valid YAML: {error}.") from None
    if not isinstance(content, dict | None):
        raise NicolError(f"{path} must hold `key: value` pairs.")
    return content or {}
