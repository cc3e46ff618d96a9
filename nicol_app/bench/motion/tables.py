"""Random tables, each with one object to give and one to point at."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from nicol_core.body import Array
from nicol_core.scene import TABLE_Z, TableObject
from nicol_drivers.sim.props import FAMILIAR

GIVE_AREA = ((0.40, -0.5), (0.62, 0.5))
POINT_AREA = ((0.30, -0.7), (0.85, 0.7))

_APART = 0.15  # m between centres
_GAP = 0.01  # m between outlines
_LANE, _BESIDE = 0.15, 0.01  # m before the object, and to each side of it


@dataclass(frozen=True)
class Table:
    things: list[TableObject]  # The first is the one to give.
    yaws: list[float]
    shown: int  # the index of the one to point at


def random_tables(count: int, seed: int) -> Iterator[Table]:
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
        yield Table(things, yaws, int(random.integers(len(things))))


def _is_free(points: Array, others: Sequence[Array]) -> bool:
    """It touches no other object, and leaves the lane before the first one free."""
    if not others:
        return True
    least, most = others[0].min(axis=0), others[0].max(axis=0)
    lane = ((least[0], least[1] - _BESIDE), (most[0] + _LANE, most[1] + _BESIDE))
    boxes = [lane, *((each.min(axis=0) - _GAP, each.max(axis=0) + _GAP) for each in others)]
    return not any(((low < points) & (points < high)).all(axis=1).any() for low, high in boxes)
