"""Writes the reference YAML files: `python -m nicol_core.settings.reference`."""

import json
import textwrap
from collections.abc import Iterator
from pathlib import Path

import yaml

from nicol_core.paths import config_dir
from nicol_core.settings.fields import Mark
from nicol_core.settings.registry import declared, for_users
from nicol_core.settings.setting import Setting

_BODIES = ("coppelia", "eye", "nicol", "ros2_control")  # Each has a file of its own.
_WIDTH = 100
_HEADER = """\
# The settings with their defaults. To change some, write them into a file of your own, in this
# form, and pass it as --profile. `python -m nicol_core.settings.reference` writes this file.
"""


def reference_files() -> dict[Path, str]:
    """The text that each file should have."""
    shared = [node for node in declared() if node not in _BODIES]
    files = {"profiles/default.yaml": shared} | {f"bodies/{n}.yaml": [n] for n in _BODIES}
    return {
        config_dir() / name: _HEADER + "".join(map(_section, nodes))
        for name, nodes in files.items()
    }


def _section(node: str) -> str:
    lines = [line for key, setting in for_users(node).items() for line in _entry(key, setting)]
    return f"\n/**/{node}:\n  ros__parameters:\n" + "".join(f"    {line}\n" for line in lines)


def _entry(key: str, setting: Setting) -> Iterator[str]:
    comment = [setting.description]
    if setting.choices or setting.bounds:
        comment.append(f"It is {setting.expected}.")
    if setting.has(Mark.LIVE):
        comment.append(Mark.LIVE.value)
    yield from (f"# {line}" for line in textwrap.wrap(" ".join(comment), _WIDTH - 6))
    if isinstance(setting.default, list):
        items = " ".join(f"{json.dumps(each)},".replace(" ", "\0") for each in setting.default)
        lines = textwrap.wrap(f"{key}: [{items[:-1]}]", _WIDTH - 4, subsequent_indent="  ")
        yield from (line.replace("\0", " ") for line in lines)  # No name is cut in two.
    else:
        yield yaml.safe_dump({key: setting.default}).strip()


if __name__ == "__main__":
    for path, content in reference_files().items():
        path.write_text(content, encoding="utf-8")
