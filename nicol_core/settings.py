"""The settings that exist, as `config/profiles/default.yaml` and `config/bodies` declare them.

A setting is a key with its default and a comment, which stands on its line, above it, or both.
The comment describes it, and may end with one rule: `[a | b]`, `[0 to 1 unit]`, `[path]` or
`[live]`.
"""

import functools
import itertools
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from nicol_core.errors import NicolError
from nicol_core.paths import config_dir, user_path

# Every ROS node has these, and `ros2 param dump` writes them.
OF_ROS = ("use_sim_time", "start_type_description_service", "qos_overrides")

_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
_RULE = re.compile(
    r" \[(?:(?P<choices>\S+(?: \| \S+)+)|(?P<least>[-\d.]+) to (?P<most>[-\d.]+)(?P<unit> \S+)?"
    r"|(?P<path>path)|(?P<live>live))\]$"
)
_FALSE = {"off", "no"}  # as which YAML reads these words without quotes


@dataclass(frozen=True)
class Setting:
    name: str  # NODE.KEY
    default: Any  # which also gives the type, and the length of a list of numbers
    description: str
    choices: tuple[str, ...] = ()
    bounds: tuple[float, float] | None = None  # of a number, or of each in a list
    unit: str = ""
    path: bool = False  # it may name a file
    live: bool = False  # it can be changed while its node runs

    @property
    def expected(self) -> str:
        """What a value must be, in words."""
        span = " from {:.10g} to {:.10g}".format(*self.bounds) + self.unit if self.bounds else ""
        if self.choices:
            return f"one of {', '.join(self.choices)}"
        if not isinstance(self.default, list):
            return _KINDS[type(self.default)] + span
        if isinstance(self.default[0], str):
            return "a list of one or more names"
        return f"a list of {len(self.default)} numbers{span}"

    def read(self, value: object, file: Path | None = None) -> Any:
        """The value in the type of the default. `file` is where it was written."""
        try:
            if not isinstance(self.default, list):
                return self._read_one(value, type(self.default), file)
            kind, count = type(self.default[0]), len(self.default)
            if isinstance(value, list) and value and (kind is str or len(value) == count):
                return [self._read_one(each, kind, file) for each in value]
        except ValueError:
            pass
        given = "empty" if value is None else f"{value!r:.80}"
        raise NicolError(f"{_place(file)}{self.name} must be {self.expected}, not {given}.")

    def _read_one(self, value: Any, kind: type, file: Path | None) -> Any:
        if self.choices:
            words = _FALSE if value is False else {str(value).strip().lower()}
            (choice,) = words.intersection(self.choices)
            return choice
        if self.path and type(value) is int:  # a webcam's number
            return str(value)
        if kind is float and isinstance(value, str) and re.fullmatch(r"-?\d+[eE]\d+", value):
            value = float(value)  # as ROS reads it
        if type(value) is not kind and (type(value), kind) != (int, float):
            raise ValueError
        least, most = self.bounds or (0, sys.maxsize)
        if kind in (int, float) and not least <= value <= most:
            raise ValueError
        return _beside(file, value) if self.path and file and value else kind(value)


@functools.cache
def declared() -> Mapping[str, Mapping[str, Setting]]:
    """By node and key."""
    bodies = sorted((config_dir() / "bodies").glob("*.yaml"))
    files = [config_dir() / "profiles/default.yaml", *bodies]
    return {node: settings for file in files for node, settings in _declared_in(file).items()}


def find_setting(node: str, key: object, file: Path | None = None) -> Setting:
    settings = declared()[node]
    if key not in settings:
        known = ", ".join(settings)
        raise NicolError(f"{_place(file)}{node} has no setting {key!r}; it has {known}.")
    return settings[str(key)]


def node_name(pattern: object) -> str:
    """From the heading of a parameter file's section, such as `/**/arms`."""
    return str(pattern).rsplit("/", 1)[-1]


def _declared_in(file: Path) -> dict[str, dict[str, Setting]]:
    text = file.read_text(encoding="utf-8")
    lines, loader = text.splitlines(), yaml.SafeLoader(text)
    nodes: dict[str, dict[str, Setting]] = {}
    sections: Any = loader.get_single_node()
    for heading, section in sections.value:
        settings = nodes[node := node_name(heading.value)] = {}
        ((_, parameters),) = section.value
        for key, value in parameters.value:
            default = loader.construct_object(value, deep=True)
            comment = _comment(lines, key.start_mark.line)
            settings[key.value] = _setting(f"{node}.{key.value}", default, comment)
    return nodes


def _comment(lines: list[str], row: int) -> str:
    above = itertools.takewhile(lambda line: line.lstrip().startswith("#"), reversed(lines[:row]))
    parts = [line.partition(" # ")[2] for line in [*reversed([*above]), lines[row]]]
    return " ".join(" ".join(parts).split())


def _setting(name: str, default: object, comment: str) -> Setting:
    if not (rule := _RULE.search(comment)):
        return Setting(name, default, comment)
    return Setting(
        name,
        default,
        comment[: rule.start()],
        tuple(rule["choices"].split(" | ")) if rule["choices"] else (),
        (float(rule["least"]), float(rule["most"])) if rule["least"] else None,
        rule["unit"] or "",
        bool(rule["path"]),
        bool(rule["live"]),
    )


def _place(file: Path | None) -> str:
    return f"{file}: " if file else ""


def _beside(file: Path, value: str) -> str:
    """A file that another names is looked for beside that one first."""
    candidate = file.parent / user_path(value)
    return str(candidate.absolute()) if candidate.suffix and candidate.is_file() else value
