"""A motion of one arm with its hand."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from nicol_actions.timing import curve, shares_along
from nicol_core.body import ARMS, HANDS, Array, Group, Side
from nicol_core.scene import TableObject, Vector

Hand = tuple[float, ...]

FLAT: Hand = (0.0, 0.0, 0.0, 0.0, 0.0)
CUPPED: Hand = (1.45, 0.0, 0.0, 0.0, 0.0)  # open, with the thumb facing the fingers
POINTING: Hand = (0.9, 0.7, 0.0, 1.3, 1.3)

_STEP = 0.02  # m between checked postures, roughly, for the part that moves most
_LEVERS = np.array([0.9, 0.9, 0.7, 0.4, 0.5, 0.1, 0.2, 0.2, *[0.07] * 5])  # m for a radian


@dataclass(frozen=True)
class Leg:
    """One smooth movement, from a standstill to a standstill."""

    path: Array  # (n, 13) postures of arm and hand, the first being where they already are
    pace: float = 1.0  # share of the full speed
    pause: float = 0.0  # s, afterwards
    gaze: Vector | None = None  # where to look as it begins
    moves: Literal["both", "arm", "fingers"] = "both"  # With the arm alone, a grip stays as it is.

    def postures(self) -> Array:
        """Close together, on the very curve that the arm will follow."""
        through, shares = curve(self.path), np.linspace(0, 1, 100)
        steps = np.linalg.norm(_LEVERS * np.diff(through(shares), axis=0), axis=1)
        way = np.r_[0, np.cumsum(steps + 1e-9)]
        return through(np.interp(np.linspace(0, way[-1], int(way[-1] / _STEP) + 2), way, shares))


@dataclass(frozen=True)
class MotionPlan:
    side: Side
    legs: tuple[Leg, ...]
    lane: tuple[Vector, ...] = ()  # points that a pushed object passes, or where a grasped one lay
    girth: float = 0.0  # m from them to its outline
    table: tuple[TableObject, ...] = ()  # what sight reported when it was made

    @property
    def groups(self) -> tuple[Group, Group]:
        return ARMS[self.side], HANDS[self.side]


def with_hand(path: Array, first: Hand = FLAT, last: Hand = FLAT) -> Array:
    """An arm's path (n, 8), along which the hand changes evenly."""
    shares = shares_along(path)[:, None]
    return np.hstack([path, (1 - shares) * first + shares * last])
