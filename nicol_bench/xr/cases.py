"""Files of instructions, each with the state in which it is to leave its scene."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from nicol_avatar.layout import Scene
from nicol_avatar.world import AvatarWorld
from nicol_bench.lines import read_lines
from nicol_core.errors import NicolError
from nicol_core.turns import check_text

ADDRESSEES = ("person", "computer")

_MAX_BYTES = 5_000_000
_KEYS = ("version", "id", "scenario", "to", "turns", "goal")
_WAYS = {
    "away": (1, 0, 0),
    "towards": (-1, 0, 0),
    "left": (0, 1, 0),
    "right": (0, -1, 0),
    "up": (0, 0, 1),
    "down": (0, 0, -1),
}
_HEADING, _ATTITUDE = 20.0, 10.0  # degrees
_SCALE = 0.05


@dataclass(frozen=True)
class GoalState:
    """What must hold after a case. `docs/benchmarks.md` describes the fields."""

    stack: tuple[str, ...] = ()
    held: str | None = None
    at: tuple[float, ...] = ()
    within: float = 1.5
    heading: float | None = None
    object: str = ""
    front: tuple[float, ...] = ()
    top: tuple[float, ...] = ()
    scale: float | None = None
    asks: bool = False

    def unmet(self, world: AvatarWorld, asked: bool) -> list[str]:
        pose, state = world.pose, world.states.get(self.object)
        off = math.remainder(math.degrees(pose.heading) - (self.heading or 0), 360)
        checks = {
            "stack": all(world.states[b].on == a for a, b in itertools.pairwise(self.stack)),
            "held": self.held in (None, world.held),
            "at": not self.at or math.dist(self.at, (pose.x, pose.y)) <= self.within,
            "heading": self.heading is None or abs(off) <= _HEADING,
            "asks": asked or not self.asks,
        }
        if state:
            for key, way, axis in (("front", self.front, 0), ("top", self.top, 2)):
                least = math.hypot(*way) * math.cos(math.radians(_ATTITUDE))
                checks[key] = not way or bool(np.dot(way, state.rotation[:, axis]) >= least)
            checks["scale"] = not self.scale or abs(state.scale / self.scale - 1) <= _SCALE
        return [key for key, holds in checks.items() if not holds]


@dataclass(frozen=True)
class XrCase:
    id: str
    scenario: str
    to: str
    turns: tuple[str, ...]
    goal: GoalState


def read_cases(path: Path, scenes: Mapping[str, Scene]) -> list[XrCase]:
    cases: dict[str, XrCase] = {}

    def parse(entry: object, name: str) -> XrCase:
        if (case := _case(entry, name, scenes)).id in cases:
            raise NicolError(f"there is a case {case.id!r} already.")
        return case

    for case in read_lines(path, _MAX_BYTES, parse):
        cases[case.id] = case
    if not cases:
        raise NicolError(f"{path} holds no cases.")
    return list(cases.values())


def _case(entry: object, name: str, scenes: Mapping[str, Scene]) -> XrCase:
    if not isinstance(entry, dict) or not set(entry) <= set(_KEYS):
        raise NicolError(f"a case is an object with no keys but {', '.join(_KEYS)}.")
    if entry.get("version", 1) != 1:
        raise NicolError('this release reads only "version": 1.')
    scenario = _one_of("scenario", entry.get("scenario"), scenes)
    to = _one_of("to", entry.get("to", ADDRESSEES[0]), ADDRESSEES)
    if not isinstance(turns := entry.get("turns"), list) or not turns:
        raise NicolError('a case needs "turns", a list of what the user says.')
    if not (name := str(entry.get("id", name))).isprintable():
        raise NicolError('"id" must be printable.')
    goal = _goal(entry.get("goal"), AvatarWorld(scenes[scenario]))
    return XrCase(name, scenario, to, tuple(map(check_text, turns)), goal)


def _goal(given: object, world: AvatarWorld) -> GoalState:
    keys = [each.name for each in fields(GoalState)]
    if not isinstance(given, dict) or not set(given) <= set(keys):
        raise NicolError(f'"goal" needs one or more of {", ".join(keys)}, and nothing else.')
    read: dict[str, Any] = {}
    for key, value in given.items():
        if key == "stack":
            if not isinstance(value, list) or len(value) < 2:
                raise NicolError('"stack" must be a list of two or more ids.')
            read[key] = tuple(_one_of(key, each, world.things) for each in value)
        elif key in ("held", "object"):
            read[key] = _one_of(
                key, value, [*world.things, ""] if key == "held" else [*world.things]
            )
        elif key == "at" and not isinstance(value, list):
            read[key] = world.object(_one_of(key, value, [*world.places, *world.things])).position[
                :2
            ]
        elif key in ("front", "top") and not isinstance(value, list):
            read[key] = _WAYS[_one_of(key, value, _WAYS)]
        elif key in ("at", "front", "top"):
            read[key] = tuple(_number(key, each) for each in value)
            if len(value) != (2 if key == "at" else 3) or not (key == "at" or any(value)):
                raise NicolError(f'"{key}" must be {"[x, y]" if key == "at" else "a direction"}.')
        elif key == "asks":
            if value is not True:
                raise NicolError('"asks" can only be true.')
            read[key] = value
        else:
            read[key] = _number(key, value)
            if key != "heading" and value <= 0:
                raise NicolError(f'"{key}" must be above 0.')
    if ("object" in read) != bool({"front", "top", "scale"} & set(read)):
        raise NicolError('"object" goes with one or more of "front", "top" and "scale".')
    if not set(read) - {"within"}:
        raise NicolError('"goal" says nothing that could fail.')
    return GoalState(**read)


def _one_of(key: str, value: object, options: Any) -> str:
    for option in options if isinstance(value, str) else ():
        if option.casefold() == str(value).strip().casefold():
            return str(option)
    raise NicolError(
        f'"{key}" must be one of {", ".join(filter(None, options))}, not {value!r:.80}.'
    )


def _number(key: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e6:
        raise NicolError(f'"{key}" needs numbers, not {value!r:.80}.')
    return float(value)
