"""Steps that are geometry: each works out calls of the avatar's ten skills, on any engine."""

import itertools
import math
import re
from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from nicol_chat.agent.grounding import BadTagError, listed_arguments
from nicol_chat.agent.task import Task
from nicol_chat.reply.parser import Tag
from nicol_chat.scene.view import attribute, called
from nicol_core.scene import TableObject
from nicol_core.skills import Argument, Call, SkillError, skill

Array = NDArray[np.float64]

NEEDED = {"MoveTo", "MoveBy", "RotateBy", "TakeObject", "PlaceObject", "RotateObject", "Raycast"}
# A small model is not offered these beside the routines, which spare it their signs and axes.
COVERED = {"MoveBy", "RotateBy", "RotateObject", "GetEnvironment"}

_TO_THE_END = 100.0  # m; a walk stops before a wall
_ENDS = ("end", "wall")
_OPENING = 3.0  # m of free way to one side, which make it a passage
_MOST_BENDS = 12
_ALIGNED = 1.0  # degrees
_STEEP = 0.1  # the level part of a unit vector, below which it has no bearing
_WALKS = {"forward": (0, 1), "back": (0, -1), "left": (-1, 0), "right": (1, 0)}
_UP = np.array([0.0, 0.0, 1.0])
# In the viewer's frame: ahead, left, up.
_WAYS = {
    "away": (1, 0, 0),
    "towards me": (-1, 0, 0),
    "left": (0, 1, 0),
    "right": (0, -1, 0),
    "up": (0, 0, 1),
    "down": (0, 0, -1),
}


@skill(example="<walk(forward, end)>")
async def walk(task: Task, way: Literal["forward", "back", "left", "right"], metres: str) -> None:
    """Walk so many metres, or to the end."""
    try:
        distance = _TO_THE_END if metres in _ENDS else float(metres.removesuffix("m"))
    except ValueError:
        distance = math.nan
        if task.scene().matches(metres):  # It has named where the walk ends.
            await _do(task, "MoveTo", (await task.find(metres))[0])
            return
    if not math.isfinite(distance):
        raise SkillError("I need a distance in metres.")
    await _do(task, "MoveBy", *(abs(distance) * each for each in _WALKS[way]))


@skill(example="<turn(left, 90)>")
async def turn(task: Task, way: Literal["left", "right"], degrees: float) -> None:
    """Turn yourself."""
    await _do(task, "RotateBy", _signed(way, degrees))


@skill(example="<follow()>")
async def follow(task: Task) -> None:
    """Follow a corridor round its bends to the very end."""
    for _ in range(_MOST_BENDS):
        walked = await _do(task, "MoveBy", 0, _TO_THE_END)
        sides = [side for side in ("left", "right") if await _free_way(task, side) > _OPENING]
        if len(sides) == 2:
            raise SkillError("The way forks here. Shall I go left or right?")
        if not sides:
            task.observation = walked
            return
        await _do(task, "RotateBy", _signed(sides[0], 90))
    raise SkillError(f"I have not reached an end after {_MOST_BENDS} bends.")


@skill(example="<put(cup, on, desk)>")
async def put(
    task: Task, thing: TableObject, relation: Literal["on", "under"], other: TableObject
) -> None:
    """Take an object and place it."""
    upper, lower = (thing, other) if relation == "on" else (other, thing)
    if upper.id == lower.id:
        raise SkillError(f"I cannot place the {called(upper)} on itself.")
    if attribute(upper, "on") == lower.id:
        task.observation = f"The {called(upper)} is on the {called(lower)}."
        return
    if not (task.robot.view and task.robot.view.held == upper.id):
        await _do(task, "TakeObject", upper)
    await _do(task, "PlaceObject", lower)


@skill(example="<stack(bottom first, plate, bowl, cup)>")
async def stack(task: Task, order: Literal["bottom first", "top first"], objects: str) -> None:
    """Build a tower of these."""
    things = [thing for each in listed_arguments(objects) for thing in await task.find(each)]
    if len(things) < 2 or len({thing.id for thing in things}) < len(things):
        raise SkillError("For a tower I need two or more things, each named once.")
    ids = [thing.id for thing in (things if order == "bottom first" else reversed(things))]
    known = task.situation.sights
    assert put.function
    for lower, upper in itertools.pairwise(ids):
        await put.function(task, known.known[upper], "on", known.known[lower])


@skill(example="<spin(car, left, 90)>")
async def spin(
    task: Task, thing: TableObject, way: Literal["left", "right"], degrees: float
) -> None:
    """Rotate an object about the vertical (yaw); clockwise is right."""
    await _do(task, "RotateObject", thing, 0, _signed(way, degrees), 0)


@skill(example="<tilt(car, up, 30)>")
async def tilt(task: Task, thing: TableObject, way: Literal["up", "down"], degrees: float) -> None:
    """Raise or lower its front (pitch)."""
    front, top = _axes(task, thing)
    await _rotate(task, thing, np.cross(front, top), abs(degrees) if way == "up" else -abs(degrees))


@skill(example="<roll(car, right, 45)>")
async def roll(
    task: Task, thing: TableObject, way: Literal["left", "right"], degrees: float
) -> None:
    """Bank it about its length."""
    await _rotate(task, thing, _axes(task, thing)[0], _signed(way, degrees))


@skill(example="<aim(car, front, left)>")
async def aim(
    task: Task,
    thing: TableObject,
    part: Literal["front", "back", "top", "underside", "left side", "right side"],
    way: Literal["away", "towards me", "left", "right", "up", "down"],
) -> None:
    """Rotate it until that part points that way."""
    front, top = _axes(task, thing)
    left = np.cross(top, front)
    parts = {"front": front, "back": -front, "top": top, "underside": -top}
    now = (parts | {"left side": left, "right side": -left})[part]
    goal, upright = np.array(_WAYS[way], float), part in ("top", "underside")
    if _between(now, goal) < _ALIGNED:
        task.observation = f"The {called(thing)} is turned that way already."
        return
    if not (upright or goal[2]) and math.hypot(*now[:2]) > _STEEP:
        # Yaw comes first, since the shortest rotation would bank a tilted thing, or overturn it.
        yaw = math.atan2(np.cross(now, goal)[2], np.dot(now, goal))
        if abs(math.degrees(yaw)) >= _ALIGNED:
            await _rotate(task, thing, _UP, math.degrees(yaw))
            now = _turned(_UP, yaw) @ now
    if (degrees := _between(now, goal)) > 180 - _ALIGNED:
        # Any axis across it would do. This one leaves the most as it is.
        await _rotate(task, thing, front if upright else top, degrees)
    elif degrees >= _ALIGNED:
        await _rotate(task, thing, np.cross(now, goal), degrees)


ROUTINES = (walk, turn, follow, put, stack, spin, tilt, roll, aim)


async def search(task: Task, selector: str) -> list[TableObject]:
    """Search for a name that fits nothing, under other names or behind the avatar."""
    if len(alike := await task.of_kind(selector)) == 1:
        return alike
    await _do(task, "RotateBy", 180)
    if not task.scene().matches(selector):
        await _do(task, "RotateBy", 180)
    return task.scene().resolve(selector)


def in_building_order(steps: Sequence[Tag]) -> list[Tag]:
    """People describe a tower in any order, but what is to carry a thing must be placed first."""
    ordered: list[Tag] = []
    for places, run in itertools.groupby(steps, key=lambda step: _placing(step) is not None):
        part = list(run)
        ordered += _lowest_first(part) if places else part
    return ordered


def _lowest_first(puts: list[Tag]) -> list[Tag]:
    """If a thing is moved twice, or two change places, the order is meant, and stays."""
    waiting = {placed[0]: (placed[1], step) for step in puts if (placed := _placing(step))}
    ordered: list[Tag] = []
    while ready := [upper for upper, (lower, _) in waiting.items() if lower not in waiting]:
        ordered.append(waiting.pop(ready[0])[1])
    return ordered if len(ordered) == len(puts) else puts


def _placing(step: Tag) -> tuple[str, str] | None:
    """The upper and the lower selector of a `put`."""
    arguments = listed_arguments(step.arguments)
    if step.name != put.name or len(arguments) != 3:
        return None
    thing, relation, other = arguments
    return (thing, other) if relation == "on" else (other, thing)


def _signed(way: str, degrees: float) -> float:
    return abs(degrees) if way == "right" else -abs(degrees)


async def _do(task: Task, name: str, *arguments: Argument | float) -> str:
    written = [f"{round(a, 2) + 0:g}" if isinstance(a, int | float) else a for a in arguments]
    declared = next(each for each in task.robot.skills if each.name == name)
    if not all(p.accepts(a) for p, a in zip(declared.parameters, written, strict=True)):
        raise BadTagError(f"The arguments do not fit; an example is {declared.example}.")
    return await task.act(Call(name, tuple(written)))


async def _free_way(task: Task, side: str) -> float:
    """The free distance in m, from the length in the skill's report.

    A ray that hits nothing has none.
    """
    lengths = re.findall(r"(\d+(?:\.\d+)?) m\b", await _do(task, "Raycast", side))
    return float(lengths[-1]) if lengths else 0.0


def _axes(task: Task, thing: TableObject) -> tuple[Array, Array]:
    """A thing's front and top in the viewer's frame.

    Without a front, its far end is taken for that.
    """
    if not attribute(thing, "front"):
        return np.array([1.0, 0.0, 0.0]), _UP
    viewer = _turned(_UP, -task.scene().user.heading)
    front, top = (np.array(attribute(thing, key).split(), float) for key in ("front", "top"))
    return viewer @ front, viewer @ top


def _between(one: Array, other: Array) -> float:
    """The angle, in degrees."""
    return math.degrees(math.atan2(np.linalg.norm(np.cross(one, other)), np.dot(one, other)))


def _turned(axis: Array, angle: float) -> Array:
    """The matrix of a rotation about a unit axis, by Rodrigues' formula."""
    cross = np.cross(np.eye(3), axis)
    return np.asarray(np.eye(3) + math.sin(angle) * cross + (1 - math.cos(angle)) * cross @ cross)


async def _rotate(task: Task, thing: TableObject, axis: Array, degrees: float) -> None:
    """Right-handed about an axis of the viewer's frame."""
    axis = axis / np.linalg.norm(axis)
    # RotateObject turns about the viewer's right, down and ahead, in this order.
    own = np.array([-axis[1], -axis[2], axis[0]])
    if np.abs(own).max() > 0.9999:
        angles = np.round(own) * degrees
    else:
        angles = _euler_angles(_turned(axis, math.radians(degrees)))
    await _do(task, "RotateObject", thing, *map(float, angles))


def _euler_angles(matrix: Array) -> Array:
    """RotateObject's x, y and z, in degrees."""
    y = math.asin(np.clip(matrix[0, 1], -1, 1))
    if math.cos(y) < 1e-6:  # Gimbal lock: x and z turn about the same axis.
        return np.degrees([math.atan2(matrix[2, 0], matrix[2, 2]), y, 0.0])
    x, z = -math.atan2(matrix[0, 2], matrix[0, 0]), math.atan2(matrix[2, 1], matrix[1, 1])
    return np.degrees([x, y, z])
