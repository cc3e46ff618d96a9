"""A point and an orientation that a skill asks for, with refusals that name point and limit."""

import contextlib
import math
from collections.abc import Iterator

import numpy as np

from nicol_actions.arms import hand
from nicol_actions.arms.routes import ObstructedError
from nicol_actions.ik import Goal, OrientationTask, PositionTask, direction, solve
from nicol_actions.skills import Orientation
from nicol_core.body import ARMS, CARRYING, Array, Side
from nicol_core.kinematics import Kinematics
from nicol_core.skills import SkillError

_REACHED, _TURNED = 0.005, 0.35  # m and rad
_AT_LIMIT = 0.03  # rad
_PALM = np.array([-1.0, 0.0, 0.0])  # the way that it faces


def posture_at(
    kinematics: Kinematics, side: Side, seed: Array, local: Array, point: Array, turned: Orientation
) -> Array:
    """The posture in which a point of the palm's frame is at `point`."""
    axes = [
        (axis, direction(np.zeros(3), np.array(wanted, float)))
        for axis, wanted in ((hand.ALONG, turned.fingers), (_PALM, turned.palm))
        if wanted
    ]
    if not all(math.isclose(np.linalg.norm(wanted), 1) for _, wanted in axes):
        raise SkillError("I cannot tell which way to turn my hand.")
    goals: list[Goal] = [
        PositionTask(local, point, 5.0),
        *(OrientationTask(*each, (0.2,) * 3) for each in axes),
    ]
    for start in (seed, np.array(CARRYING[side])):
        posture = solve(kinematics, ARMS[side], hand.palm(side), start, goals)
        pose = hand.pose(kinematics, side)
        short = math.dist(pose.position + pose.rotation @ local, point)
        cosine = min((pose.rotation @ axis @ wanted for axis, wanted in axes), default=1.0)
        if (askew := math.acos(min(cosine, 1.0))) < _TURNED and short < _REACHED:
            return posture
    lower, upper = kinematics.limits(ARMS[side].joints)
    ends = np.flatnonzero(np.minimum(posture - lower, upper - posture) < _AT_LIMIT)
    limit = f"joint {ends[-1] + 1} at its limit" if len(ends) else "the arm at full stretch"
    miss = f"{math.degrees(askew):.0f} degrees askew"
    miss = f"{math.ceil(100 * short)} cm short" if short >= _REACHED else miss
    raise SkillError(f"At {_spoken(point)}, my {side} hand would be {miss}, with {limit}.")


@contextlib.contextmanager
def naming(point: Array) -> Iterator[None]:
    """Adds the point to a refusal that names an obstacle."""
    try:
        yield
    except ObstructedError as refusal:
        raise ObstructedError(refusal.obstacle, f"move my hand to {_spoken(point)}") from None


def _spoken(point: Array) -> str:
    return ", ".join(f"{axis} {value:z.2f}" for axis, value in zip("xyz", point, strict=True))
