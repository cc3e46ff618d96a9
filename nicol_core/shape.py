"""The rough solid that stands for an object when a hand is to take it, or to pass close by."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from nicol_core.body import Array

_AROUND = np.linspace(0, math.tau, 36, endpoint=False)
_LEVEL, _TOP = 0.004, 0.7  # A flat top is level within so many m, over that share of the width.


@dataclass(frozen=True)
class Shape:
    """An upright box, or with `round` an upright cylinder on an ellipse. In m and rad."""

    centre: tuple[float, float, float]
    size: tuple[float, float, float]  # length, width and height
    heading: float = 0.0  # of its length, from x towards y
    round: bool = False
    hollow: bool = False  # It is open at the top.
    domed: bool = False  # Nothing would stay on it.

    @property
    def top(self) -> float:
        return self.centre[2] + self.size[2] / 2

    @property
    def bottom(self) -> float:
        return self.centre[2] - self.size[2] / 2

    def radius(self, direction: float) -> float:
        """How far its outline extends from the centre in that direction."""
        along = self.size[0] / 2 * math.cos(direction - self.heading)
        across = self.size[1] / 2 * math.sin(direction - self.heading)
        return math.hypot(along, across) if self.round else abs(along) + abs(across)

    def distance(self, point: ArrayLike) -> float:
        """The distance from its outline, as seen from above. Inside, it is below 0."""
        x, y = np.asarray(point)[:2]
        return self.gap(Shape((x, y, 0.0), (0.0, 0.0, 0.0)))

    def gap(self, other: "Shape") -> float:
        """The gap between the outlines, as seen from above. Where they overlap, it is below 0."""
        x, y, _ = np.subtract(other.centre, self.centre)
        directions = [math.atan2(y, x), *(_AROUND + self.heading), *(_AROUND[::9] + other.heading)]
        return max(
            float(x * math.cos(way) + y * math.sin(way)) - self.radius(way) - other.radius(way)
            for way in directions
        )

    def resting_at(self, x: float, y: float, z: float, turn: float = 0.0) -> "Shape":
        """A copy with the middle of its underside there, and turned by so much."""
        centre = (float(x), float(y), float(z + self.size[2] / 2))
        return replace(self, centre=centre, heading=float(self.heading + turn))


def shape_around(points: Array, hollow: bool = False) -> Shape:
    """The narrowest one that holds the points (n, 3)."""
    ways = np.linspace(0, math.pi, 180, endpoint=False)
    spans = points[:, :2] @ (axes := np.array([np.cos(ways), np.sin(ways)]))
    extents, middles = np.ptp(spans, axis=0), (spans.max(axis=0) + spans.min(axis=0)) / 2
    along = ((across := int(extents.argmin())) + 90) % 180
    x, y = (axes[:, [along, across]] @ middles[[along, across]]).tolist()
    low, high = float(points[:, 2].min()), float(points[:, 2].max())
    size = (float(extents[along]), float(extents[across]), high - low)
    summit = points[points[:, 2] > high - _LEVEL, :2]
    domed = not hollow and bool(np.ptp(summit, axis=0).min() < _TOP * size[1])
    box = Shape((x, y, (low + high) / 2), size, float(ways[along]), hollow=hollow, domed=domed)
    return min(
        (box, replace(box, round=True)),
        key=lambda each: np.abs(extents / 2 - [each.radius(way) for way in ways]).max(),
    )
