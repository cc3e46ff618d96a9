"""A folder of meshes, each of whose names tells what it is."""

from collections.abc import Sequence
from pathlib import Path

from nicol_chat.scene.names import named
from nicol_core.errors import NicolError
from nicol_core.scene import TableObject, plain_name
from nicol_drivers.sim.meshes import SUFFIXES
from nicol_drivers.sim.props import Prop

_MOST = 100


def read_meshes(folder: Path, vocabulary: Sequence[str]) -> list[Prop]:
    """Each is a file, or the largest in a folder of its own.

    Its true name is the longest of the vocabulary that its own ends with, or else its own.
    """
    files = {file.stem: file for file in _meshes_in(folder)}
    for sub in sorted(each for each in folder.iterdir() if each.is_dir()):
        if found := _meshes_in(sub):  # An STL has no texture, and is mostly for collisions.
            files[sub.name] = max(
                found, key=lambda f: (f.suffix.lower() != ".stl", f.stat().st_size)
            )
    if not 0 < len(files) <= _MOST:
        raise NicolError(
            f"{folder} must hold an annotations.json in COCO's format, or 1 to {_MOST} meshes."
        )
    props = [Prop(_true_name(name, vocabulary), file) for name, file in files.items()]
    for prop in props:
        prop.load()
    return props


def _meshes_in(folder: Path) -> list[Path]:
    return sorted(f for f in folder.glob("[!.]*") if f.suffix.lower() in SUFFIXES and f.is_file())


def _true_name(stem: str, vocabulary: Sequence[str]) -> str:
    words = plain_name(stem).split()
    for start in range(len(words)):
        for entry in vocabulary:
            thing = TableObject("", entry.replace("'", ""), (0, 0, 0))
            if len(entry.split()) == len(words) - start and named(" ".join(words[start:]), [thing]):
                return entry
    return " ".join(words)
