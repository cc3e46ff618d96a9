"""Random tables for pointing and giving, and for picking and putting."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from nicol_actions.arms.grasps import WIDEST
from nicol_core.body import Array
from nicol_core.scene import TABLE_Z, TableObject
from nicol_core.shape import Shape, shape_around
from nicol_drivers.sim.props import FAMILIAR, OwnObject, Prop

GIVE_AREA = ((0.40, -0.5), (0.62, 0.5))
HANDLING_AREA = ((0.36, -0.5), (0.66, 0.5))
POINT_AREA = ((0.30, -0.7), (0.85, 0.7))

_APART = 0.15  # m between centres
_GAP = 0.01  # m between outlines
_THINNEST, _HEAVIEST = 0.015, 0.6  # m and kg
_LANE, _BESIDE = 0.15, 0.01  # m before the object, and to each side of it


@dataclass(frozen=True)
class TrialTable:
    things: list[TableObject]  # The first is the one to give.
    yaws: list[float]
    shown: int  # the index of the one to point at


def random_tables(count: int, seed: int) -> Iterator[TrialTable]:
    random = np.random.default_rng(seed)
    for _ in range(count):
        things: list[TableObject] = []
        outlines: list[Array] = []
        yaws = []
        for name in random.permutation(list(FAMILIAR)).tolist()[: random.integers(3, 7)]:
            while True:
                x, y = random.uniform(*(POINT_AREA if things else GIVE_AREA)).tolist()
                points = FAMILIAR[name].outline(
                    yaw := random.uniform(-math.pi, math.pi)
                ) + np.array([x, y])
                apart = all(math.dist((x, y), each.position[:2]) >= _APART for each in things)
                if apart and _is_free(points, outlines):
                    break
            things.append(TableObject(name, name, (x, y, TABLE_Z)))
            yaws.append(yaw)
            outlines.append(points)
        yield TrialTable(things, yaws, int(random.integers(len(things))))


def handling_tables(count: int, seed: int, meshes: Sequence[Prop] = ()) -> Iterator[TrialTable]:
    """The first object fits the hand, the second is the bowl, and the third is any other.

    Those three lie in the area where things are handled. With `meshes`, the first is one of them.
    """
    random, bowl = np.random.default_rng(seed), FAMILIAR["red bowl"]
    small = [prop for prop in FAMILIAR.values() if prop != bowl]
    for number in range(count):
        first, *others = [small[i] for i in random.permutation(len(small))[: random.integers(2, 6)]]
        things: list[TableObject] = []
        outlines: list[Shape] = []
        yaws = []
        for prop in (meshes[number % len(meshes)] if meshes else first, bowl, *others):
            while True:
                x, y = random.uniform(*(HANDLING_AREA if len(things) < 3 else POINT_AREA)).tolist()
                yaw = random.uniform(-math.pi, math.pi)
                outline = shape_around(np.c_[prop.outline(yaw) + np.array([x, y]), prop.hull[:, 2]])
                apart = all(math.dist((x, y), each.position[:2]) >= _APART for each in things)
                if apart and all(outline.gap(each) > _GAP for each in outlines):
                    break
            things.append(OwnObject(prop.name, prop.name, (x, y, TABLE_Z), prop=prop))
            yaws.append(yaw)
            outlines.append(outline)
        yield TrialTable(things, yaws, 0)


def fits_hand(prop: Prop) -> bool:
    """Whether its size and weight fit the hand, even if it cannot be taken from above."""
    _, width, height = shape_around(prop.hull).size
    return width <= WIDEST and min(width, height) >= _THINNEST and prop.mass <= _HEAVIEST


def _is_free(points: Array, others: Sequence[Array]) -> bool:
    """It touches no other object, and leaves the lane before the first one free."""
    if not others:
        return True
    least, most = others[0].min(axis=0), others[0].max(axis=0)
    lane = ((least[0], least[1] - _BESIDE), (most[0] + _LANE, most[1] + _BESIDE))
    boxes = [lane, *((each.min(axis=0) - _GAP, each.max(axis=0) + _GAP) for each in others)]
    return not any(((low < points) & (points < high)).all(axis=1).any() for low, high in boxes)
