"""Grasps from above: the thumb on one long side of a thing, and the fingers on the other.

The figures were found by lifting objects of many shapes, each placed 1 cm off, in MuJoCo.
"""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from nicol_actions.arms import hand
from nicol_actions.arms.hand import PalmPose
from nicol_actions.arms.plan import CUPPED, Hand
from nicol_core.body import HANDS, REST, SIDES, Array, Side
from nicol_core.kinematics import Kinematics
from nicol_core.scene import TABLE_Z, TableObject
from nicol_core.shape import Shape
from nicol_core.skills import SkillError

WIDEST = 0.095  # m between the thumb and the fingers

_PITCH = 0.155  # rad of the fingers downwards
_THUMB_GAP = 0.018  # m between the open thumb and the thing
_BESIDE_THUMB = 0.031  # m from its open tip towards the little finger
_OVER_TABLE, _OVER_TOP = 0.0042, 0.012  # m left under the fingertips, and under the palm
_LEAST_OVER_TABLE = 0.0025  # m, where a thing is seen too low; the path's check wants 2 mm
_THUMB_CLOSED, _FINGERS_CLOSED = 0.42, 0.89  # rad
_DRAWN = 0.022  # m by which the closing fingers draw a thing towards the wrist
_SHIFTED = 0.007  # m by which they shift it towards the index finger
_TWIST, _LONG = 0.38, 1.8  # rad by which they turn one that is so many times as long as wide
_LEAD = 0.15  # rad by which the hand is turned to meet such a thing with all fingers at once

_OVER_CONTAINER = 0.018  # m under the fingertips, where a wall rises around the thing
_LOWER = 0.025  # m, after the fingers have closed on nothing above a thing
_SUNK = 0.045  # m below a rim; the fingers reach nothing deeper
_HEADINGS = 24
_WIDER = 0.012  # m by which a grasp may be wider than the narrowest
_FURTHEST_TURN = 1.6  # rad from the easiest heading
_SHOULDER = np.array([0.1, 0.4])  # x and |y| from which the hand comes most easily
_FINGER, _PALM = 0.009, 0.013  # m from the bone to the skin
_KNUCKLES = 0.085  # m along the palm
_UNKNOWN = (0.08, 0.08, 0.11)  # m; with too much height, it is dropped and not pressed down


@dataclass(frozen=True)
class Grasp:
    side: Side
    pose: PalmPose  # of the palm
    held: Shape  # the thing, once the fingers have closed
    holding: Hand  # about where the motors stop at the thing
    closed: Hand  # their target, beyond that


def palm_down(heading: float) -> Array:
    """The palm's rotation (3, 3) for a grasp, with the fingers in that direction."""
    level = np.array([[0.0, 1, 0], [0, 0, 1], [1, 0, 0]])
    return np.asarray(Rotation.from_euler("ZY", [heading, _PITCH]).as_matrix() @ level)


def easy_heading(side: Side, point: Sequence[float]) -> float:
    """The direction of the fingers that leaves the wrist straight."""
    x, y = np.subtract(point[:2], _SHOULDER * (1, 1 if side == "left" else -1))
    return math.atan2(y, x)


def grasps(target: TableObject, table: Sequence[TableObject], lower: bool = False) -> list[Grasp]:
    """The most promising first. With `lower`, the thing is flatter than it looks."""
    shape = target.solid
    ways = shape.heading + np.linspace(0, math.tau, _HEADINGS, endpoint=False)
    widths = {float(way): 2 * shape.radius(way) for way in ways}
    if (narrowest := min(widths.values())) > WIDEST:
        raise SkillError(f"The {target.name} is too wide for my hand.")
    container = next((t.solid for t in table if str(t.id) == target.container), None)
    floor = max(shape.bottom + _OVER_TABLE, TABLE_Z + _LEAST_OVER_TABLE)
    top = shape.top - (_LOWER if lower else 0.0)
    if container:
        if container.top - shape.top > _SUNK or min(container.size[:2]) < WIDEST + 2 * _FINGER:
            raise SkillError(f"My fingers do not reach in to the {target.name}.")
        floor, top = max(floor, container.bottom + _OVER_CONTAINER), max(top, container.top)

    def cost(side: Side, way: float) -> float:
        turn = abs(math.remainder(way - easy_heading(side, shape.centre), math.tau))
        if turn > _FURTHEST_TURN or widths[way] > min(narrowest + _WIDER, WIDEST):
            return math.inf
        across = shape.centre[1] * (-1 if side == "left" else 1)
        # The thumb goes down first, and needs the open middle of a container.
        off = np.subtract(shape.centre, (container or shape).centre)[:2]
        cramped = -float(off @ [math.cos(way), math.sin(way)])
        return turn + 100 * (widths[way] - narrowest) + 3 * across + 40 * cramped

    def aimed(side: Side, way: float) -> float:
        return way + (_LEAD if side == "right" else -_LEAD) if _is_long(shape) else way

    ranked = sorted((cost(side, way), side, way) for side in SIDES for way in widths)
    return [
        _grasp(side, aimed(side, way), shape, floor, top)
        for each, side, way in ranked
        if math.isfinite(each)
    ]


def grasp_in_place(side: Side, pose: PalmPose, motors: Array) -> Grasp:
    """The grasp for a hand that is closed on something unknown."""
    x, y, z = pose.hollow
    shape = Shape((0, 0, 0), _UNKNOWN, round=True).resting_at(x, y, z + 0.03 - _UNKNOWN[2])
    upright = PalmPose(pose.position, palm_down(pose.heading))
    return Grasp(side, upright, shape, tuple(motors), tuple(motors + 0.2))


def _grasp(side: Side, heading: float, shape: Shape, floor: float, top: float) -> Grasp:
    """`floor` is the least height of the fingertips, and `top` that of the palm."""
    width, sign = 2 * shape.radius(heading), 1 if side == "right" else -1
    tips = _fingertips() @ palm_down(0).T
    along = tips[0, 0, 0] + _FINGER + _THUMB_GAP + width / 2
    # The open fingers slope down, and must clear the far edge of a flat top.
    nearest = (-_PALM, min(along, _KNUCKLES)) if shape.domed else (-0.02, along + width / 2 + 0.01)
    underside = palm_down(0) @ [*nearest, 0]
    height = max(floor + _FINGER - tips[..., 2].min(), top + _OVER_TOP - underside[2])
    turned = Rotation.from_euler("z", heading).apply
    offset = turned([along, sign * (tips[0, 0, 1] - _BESIDE_THUMB), 0])
    pose = PalmPose(np.r_[shape.centre[:2], height] - offset, palm_down(heading))
    apertures = tips[:, 1, 0] - tips[:, 0, 0] - 2 * _FINGER
    share = float(np.interp(-width, -apertures, np.linspace(0, 1, len(tips))))
    x, y, _ = shape.centre + turned([-_DRAWN, sign * _SHIFTED, 0])
    twist = -sign * _TWIST if _is_long(shape) else 0.0
    return Grasp(
        side, pose, shape.resting_at(x, y, shape.bottom, twist), _curled(share), _curled(1.0)
    )


def _is_long(shape: Shape) -> bool:
    return shape.size[0] > _LONG * shape.size[1]


def _curled(share: float) -> Hand:
    return (CUPPED[0], share * _THUMB_CLOSED, *[share * _FINGERS_CLOSED] * 3)


@functools.cache
def _fingertips() -> Array:
    """The centres (steps, 5, 3) of those of the right hand as it closes, in the palm's frame."""
    kinematics, steps = Kinematics(), []
    tips = [kinematics.model.body(f"r_{finger}tip") for finger in "TIMRL"]
    for share in np.linspace(0, 1, 8):
        kinematics.set(REST | HANDS["right"].named(_curled(share)))
        palm = hand.pose(kinematics, "right")
        places = kinematics.data.geom_xpos[[tip.geomadr[0] + tip.geomnum[0] - 1 for tip in tips]]
        steps.append((places - palm.position) @ palm.rotation)
    return np.array(steps)
