"""Scene files: what lies on the simulated table."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any

from nicol_core.errors import NicolError
from nicol_core.files import find_config, read_yaml
from nicol_core.paths import user_path
from nicol_core.scene import TableObject, on_table, parse_objects, plain_name
from nicol_drivers.sim.props import MAX_PROPS, PROPS, OwnObject, Prop, prop_called, prop_of

_VERSION = 1
_MIN_GAP = 0.04  # m
_RANGES = {"mass": (0.001, 10.0), "scale": (1e-6, 1000.0)}  # kg, and a factor


def read_scene(path: Path) -> list[TableObject]:
    """Read a scene file. Its meshes are read too, so that a bad one is refused at once."""
    content = read_yaml(path)
    try:
        if content.get("version", _VERSION) != _VERSION:
            raise NicolError(f"this release reads only `version: {_VERSION}`.")
        objects = parse_objects(content.get("objects"))
        check_count(len(objects))
        entries = zip(objects, content["objects"], strict=True)
        objects = [_with_own_shape(thing, entry, path.parent) for thing, entry in entries]
        check_scene(objects)
    except NicolError as error:
        raise NicolError(f"{path}: {error}") from None
    return objects


def check_count(count: int) -> None:
    if count > MAX_PROPS:
        raise NicolError(f"The simulated table holds at most {MAX_PROPS} objects.")


def check_scene(objects: Sequence[TableObject], catalogue: Mapping[str, Prop] = PROPS) -> None:
    check_count(len(objects))
    for index, thing in enumerate(objects):
        prop_of(thing, catalogue)
        if not on_table(*thing.position[:2]):
            raise NicolError(f"The {thing.name} is off the table: x is 0 to 1, y is -1 to 1.")
        for other in objects[:index]:
            if math.dist(thing.position[:2], other.position[:2]) < _MIN_GAP:
                raise NicolError(f"The {other.name} and the {thing.name} are in the same place.")


def _with_own_shape(thing: TableObject, entry: Mapping[str, Any], folder: Path) -> TableObject:
    mesh, mass, scale = entry.get("mesh"), _number(entry, "mass"), _number(entry, "scale")
    if mesh is None and mass is None and scale is None:
        return thing
    if mesh is None:
        prop = prop_called(thing.name)
        mass = mass or prop.mass * (scale or 1.0) ** 3
    elif isinstance(mesh, str) and mesh.isprintable():
        file = folder / user_path(PureWindowsPath(mesh).as_posix())  # It takes both slashes.
        prop = Prop(plain_name(thing.name), file.absolute())
    else:
        raise NicolError(f"The `mesh` of the {thing.name} must be the name of a file.")
    prop = replace(prop, given_mass=mass, scale=scale or 1.0)
    prop.load()
    return OwnObject(**vars(thing), prop=prop)


def _number(entry: Mapping[str, Any], key: str) -> float | None:
    value, (least, most) = entry.get(key), _RANGES[key]
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, int | float) or not least <= value <= most:
        raise NicolError(f"The `{key}` of the {entry['name']} must be {least:g} to {most:g}.")
    return float(value)


def scene_objects(name_or_file: str) -> list[TableObject]:
    """The objects of a shipped scene or of a user's file; none for an empty name."""
    return read_scene(find_config("scenes", name_or_file)) if name_or_file else []
