"""Reading scene files."""

import dataclasses
import itertools
import math
import re
from collections.abc import Sequence

import numpy as np

from nicol_avatar.entries import (
    SceneEntry,
    angle,
    choice,
    colour,
    flag,
    identifier,
    number,
    numbers,
    text,
)
from nicol_avatar.floor import Floor, extent
from nicol_avatar.layout import SHAPES, AvatarPose, Colour, Part, Place, Point, Scene, Thing, Wall
from nicol_avatar.solids import Solids, part_bounds
from nicol_core.errors import NicolError
from nicol_core.files import find_config, read_yaml
from nicol_core.scene import Vector
from nicol_core.view import PLACE

VERSION = 1
MAX_OBJECTS = 5_000
MAX_PARTS = 20_000  # of all objects together
MAX_WALLS = 1_000  # straight pieces
MAX_PLACES = 500
MAX_COORDINATE = 50.0  # m from the origin
MAX_SIZE = 20.0  # m

_SCENE = ("version", "start", "height", "floor", "ceiling", "walls", "objects", "places")
_LOOK = ("shape", "size", "colour", "glows")
_NAMING = ("id", "name", "at", "heading", "attributes", "group")
_OBJECT = (*_NAMING, *_LOOK, "parts", "takeable", "adjustable", "front")
_COMPUTED = (PLACE, "colour:", "group:", "on:", "fixed:", "scale:", "front:", "top:", "facing:")
_ZEROS: tuple[float, ...] = (0.0, 0.0, 0.0)
_GREY = colour("grey")


def load_scene(name_or_file: str) -> Scene:
    path = find_config("worlds", name_or_file)
    content = read_yaml(path)
    try:
        return parse_scene(content)
    except NicolError as error:
        raise NicolError(f"{path}: {error}") from None


def parse_scene(content: dict[object, object]) -> Scene:
    # First, since another version has other keys.
    version = next((v for k, v in content.items() if str(k).strip().lower() == "version"), None)
    if type(version) not in (int, float, str) or str(version).removesuffix(".0") != str(VERSION):
        raise NicolError(f"a scene needs `version: {VERSION}`, the only version that is known.")
    top, reader = SceneEntry(content, (*_SCENE, "suggestions")), _Reader()
    scene = Scene(
        start=top.get("start", _start, AvatarPose(0.0, 0.0, 0.0)),
        things=top.each("objects", reader.thing, MAX_OBJECTS),
        walls=tuple(itertools.chain(*top.each("walls", reader.walls, MAX_WALLS))),
        places=top.each("places", reader.place, MAX_PLACES),
        height=top.get("height", number(2, MAX_SIZE), 2.8),
        floor=top.get("floor", colour, _GREY)[1],
        ceiling=top.get("ceiling", colour)[1] if "ceiling" in top else None,
        suggestions=top.each("suggestions", lambda each: text(each, 200), 12),
    )
    scene = _finish(scene, reader.taken)
    _check_room(scene)
    return scene


class _Reader:
    """Reads entries, and keeps count of what holds for all of them together."""

    def __init__(self) -> None:
        self.taken: set[str] = set()  # ids, in lower case
        self._parts = self._walls = 0

    def thing(self, content: object) -> Thing:
        """Read a thing.

        Its height is that of its underside as yet, or NaN if it is to be dropped.
        """
        entry = SceneEntry(content, _OBJECT)
        name = entry.get("name", text)
        colour_name, paint = entry.get("colour", colour, ("", _GREY[1]))
        if "parts" not in entry:
            parts: Sequence[Part] = [_part(entry, paint, (0.0, 0.0, 0.0), (0.0, 0.0, 0.0))]
        elif any(key in entry for key in ("shape", "size", "glows")):
            raise NicolError("give `shape`, `size` and `glows` in its `parts`, not beside them.")
        else:
            parts = _centred(entry.each("parts", lambda each: _listed_part(each, paint), 200))
        self._parts += len(parts)
        if self._parts > MAX_PARTS:
            raise NicolError(f"all objects together can have at most {MAX_PARTS:,} parts.")
        x, y, *z = entry.get("at", numbers(-MAX_COORDINATE, MAX_COORDINATE, 2, 3))
        if z and z[0] < 0:
            raise NicolError("`at` puts it under the floor; its third number is a height.")
        takeable = entry.get("takeable", flag, False)
        return Thing(
            id=self._id(entry),
            name=name,
            parts=tuple(parts),
            position=(x, y, z[0] if z else math.nan),
            heading=entry.get("heading", angle, 0.0),
            attributes=(*([f"colour: {colour_name}"] if colour_name else []), *_attributes(entry)),
            takeable=takeable,
            adjustable=entry.get("adjustable", flag, takeable),
            front=entry.get("front", text, ""),
        )

    def place(self, content: object) -> Place:
        entry = SceneEntry(content, _NAMING)
        at = entry.get("at", _point)
        heading = entry.get("heading", angle) if "heading" in entry else None
        return Place(self._id(entry), entry.get("name", text), at, heading, _attributes(entry))

    def walls(self, content: object) -> list[Wall]:
        entry = SceneEntry(content, ("points", "colour"))
        points = entry.each("points", _point, MAX_WALLS + 1)
        paint = entry.get("colour", colour, colour("beige"))[1]
        walls = [Wall(a, b, paint) for a, b in itertools.pairwise(points) if math.dist(a, b) > 1e-3]
        if not walls:
            raise NicolError("`points` needs at least two different points, each [x, y].")
        self._walls += len(walls)
        if self._walls > MAX_WALLS:
            raise NicolError(f"all walls together can have at most {MAX_WALLS:,} pieces.")
        return walls

    def _id(self, entry: SceneEntry) -> str:
        identity = entry.get("id", identifier, "")
        if identity.lower() in self.taken:
            raise NicolError(f"another entry has the id {identity!r}.")
        if identity.lower() == "floor":
            raise NicolError("the id 'floor' is kept for the floor.")
        if identity:
            self.taken.add(identity.lower())
        return identity


def _point(content: object) -> Point:
    x, y = numbers(-MAX_COORDINATE, MAX_COORDINATE, 2)(content)
    return x, y


def _start(content: object) -> AvatarPose:
    try:
        entry = SceneEntry(content, ("at", "heading", "pitch"))
        x, y = entry.get("at", _point, (0.0, 0.0))
        pitch = math.radians(entry.get("pitch", number(-60, 60), 0.0))
        return AvatarPose(x, y, math.remainder(entry.get("heading", angle, 0.0), math.tau), pitch)
    except NicolError as error:
        raise NicolError(f"start: {error}") from None


def _attributes(entry: SceneEntry) -> tuple[str, ...]:
    attributes = entry.each("attributes", _attribute, 10)
    return (*attributes, f"group: {entry.get('group', text)}") if "group" in entry else attributes


def _attribute(content: object) -> str:
    if isinstance(content, dict) and len(content) == 1:  # what YAML makes of `material: wood`
        ((key, value),) = content.items()
        content = f"{'on' if key is True else text(key)}: {text(value)}"
    if (attribute := text(content)).lower().startswith(_COMPUTED):
        raise NicolError(f"{attribute!r} is of a kind that is worked out from the scene.")
    return attribute


def _listed_part(content: object, paint: Colour) -> Part:
    entry = SceneEntry(content, (*_LOOK, "at", "turn"))
    x, y, z = entry.get("at", numbers(-MAX_SIZE, MAX_SIZE, 3), _ZEROS)
    roll, pitch, yaw = map(math.radians, entry.get("turn", numbers(-360, 360, 3), _ZEROS))
    paint = entry.get("colour", colour, ("", paint))[1]
    return _part(entry, paint, (x, y, z), (roll, pitch, yaw))


def _part(entry: SceneEntry, paint: Colour, offset: Vector, turn: Vector) -> Part:
    shape = entry.get("shape", choice(SHAPES), "box")
    x, y, z = (entry.get("size", numbers(0.001, MAX_SIZE, 1, 3)) * 3)[:3]
    if shape == "cylinder" and x != y:
        raise NicolError("the `size` of a cylinder is [diameter, diameter, height].")
    return Part(shape, (x, y, z), offset, turn, paint, entry.get("glows", flag, False))


def _centred(parts: Sequence[Part]) -> list[Part]:
    if not parts:
        raise NicolError("`parts` needs at least one part.")
    low, high = part_bounds(parts)
    offsets = (np.array([part.offset for part in parts]) - (low + high) / 2).tolist()
    pairs = zip(parts, offsets, strict=True)
    return [dataclasses.replace(part, offset=tuple(offset)) for part, offset in pairs]


def _finish(scene: Scene, taken: set[str]) -> Scene:
    """Give ids to those without, and drop each thing onto those before it."""
    counts: dict[str, int] = {}

    def identify(item: Thing | Place) -> str:
        stem, identity = re.sub(r"\W+", "-", item.name.lower()).strip("-")[:30] or "thing", item.id
        while not identity or (not item.id and identity in taken):
            counts[stem] = counts.get(stem, 0) + 1
            identity = f"{stem}-{counts[stem]}"
        return identity

    ids = [identify(thing) for thing in scene.things]
    grounded = [dataclasses.replace(t, position=(*t.position[:2], 0.0)) for t in scene.things]
    solids = Solids.of(dataclasses.replace(scene, things=tuple(grounded)))
    positions, undersides = [], []
    for index, thing in enumerate(scene.things):
        x, y, underside = thing.position
        if math.isnan(underside):
            underside, _ = solids.top_at(x, y, (solids.owner >= 0) & (solids.owner < index))
        lift = underside - float(solids.bounds(index)[0][2])
        solids.lift(index, lift)
        positions.append((x, y, lift))
        undersides.append(underside)
    things = []
    for index, (thing, at) in enumerate(zip(scene.things, positions, strict=True)):
        touching = np.abs(solids.high[:, 2] - undersides[index]) < 0.005
        # Only what begins lower can carry it, so that no two rest on each other.
        lower = solids.lows[:, 2] < undersides[index] - 1e-6
        _, under = solids.top_at(at[0], at[1], touching & np.append(lower, False)[solids.owner])
        on = ids[under] if under >= 0 else ""
        things.append(dataclasses.replace(thing, id=ids[index], position=at, on=on))
    places = tuple(dataclasses.replace(place, id=identify(place)) for place in scene.places)
    return dataclasses.replace(scene, things=tuple(things), places=places)


def _check_room(scene: Scene) -> None:
    solids = Solids.of(scene)
    floor = Floor(solids, extent(scene, solids))
    if (owner := floor.occupant((scene.start.x, scene.start.y), 0.05)) is not None:
        what = scene.things[owner].id if owner >= 0 else "a wall"
        raise NicolError(f"start: the avatar would stand in {what}; change `at`.")
