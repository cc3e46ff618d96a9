"""Where on the table an arm points, and which objects it may mean."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nicol_core.body import Array, Side
from nicol_core.scene import TABLE_Z, TableObject, Vector, on_table
from nicol_perception.people.figure import Figure, known, length, unit
from nicol_perception.people.signs import ON_TABLE

_REACH = 0.33  # m from the shoulder to the wrist, level
_BEYOND = 0.2  # m from the hand to a bare place; a hand that rests seems to aim at a nearer one
_HANGING = math.radians(40)  # below the level; a short arm that hangs seems to reach forwards
_ALIKE = 0.1  # m from the other hand's mirror image; two such hands rest, or hold something
_ASKEW = math.radians(60)  # between the forearm and the line of sight over the hand
# One standard deviation of each:
_AIM = math.radians(7)
_DEPTH = 0.06  # m; the hand's distance from the camera
_STYLE = 0.5  # where the line starts: 0 at the eyes, as for most people, and 1 at the shoulder
_FITS, _AS_WELL = 7.0, 2.5  # sums of squared deviations: at most, and more than the best


@dataclass(frozen=True)
class Aim:
    target: Vector
    object_ids: tuple[str, ...]  # the likeliest first


def aim(figure: Figure, side: Side, objects: Sequence[TableObject]) -> Aim | None:
    """Where an arm points, or None unless the arm is held out above the table, towards a place on
    it.
    """
    shoulder, elbow, wrist, hand = (
        figure.at(side, part) for part in ("shoulder", "elbow", "wrist", "hand")
    )
    if not known(elbow + wrist) or hand[2] < TABLE_Z + ON_TABLE:
        return None
    if length(figure.flat_at("left", "hand") * [-1, 1] - figure.flat_at("right", "hand")) < _ALIKE:
        return None
    line = unit(hand - figure.face)
    out, down = length((wrist - shoulder)[:2]), shoulder[2] - wrist[2]
    if out < _REACH or math.atan2(down, out) > _HANGING:
        return None
    if unit(wrist - elbow) @ line < math.cos(_ASKEW):
        return None
    ranked = sorted(
        ((_misfit(figure, shoulder, hand, thing), thing) for thing in objects), key=lambda x: x[0]
    )
    meant = [thing for misfit, thing in ranked if misfit < min(_FITS, ranked[0][0] + _AS_WELL)]
    ids = tuple(str(thing.id) for thing in meant)
    if meant:
        return Aim((*meant[0].position[:2], TABLE_Z), ids)
    if line[2] >= 0:
        return None
    x, y, _ = (hand + line * (TABLE_Z - hand[2]) / line[2]).tolist()
    beyond = math.dist((x, y), hand[:2]) > _BEYOND
    return Aim((x, y, TABLE_Z), ()) if beyond and on_table(x, y) else None


def _misfit(figure: Figure, shoulder: Array, hand: Array, thing: TableObject) -> float:
    """The least that must be assumed for the line through the hand to meet the object."""
    shifts, styles = np.linspace(-2, 2, 17)[:, None], np.linspace(0, 1, 9)
    hands = (hand + shifts * _DEPTH * unit(hand - figure.viewpoint))[:, None]
    starts = figure.face + np.outer(styles, shoulder - figure.face)
    cosines = (unit(hands - starts) * unit(np.array(thing.position) - hands)).sum(axis=2)
    angles = np.arccos(np.clip(cosines, -1, 1))
    return float(((angles / _AIM) ** 2 + shifts**2 + (styles / _STYLE) ** 2).min())
