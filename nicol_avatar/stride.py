"""Where a walk in a direction ends."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from nicol_avatar.floor import RADIUS, Floor, Hit
from nicol_avatar.solids import WALL, Array

_STAND_OFF = 0.9  # m short of a wall that ends a long walk: in the middle of a corridor's corner
_GLANCING = math.cos(math.radians(50))  # A wall that is met at less is followed.
_BESIDE = 0.6  # m from a wall that is followed


@dataclass(frozen=True)
class Stride:
    way: list[Array]  # its corners
    distance: float  # of the walk that was asked for, without detours
    direction: Array  # at the end, which differs if it has followed a wall
    obstacle: Hit | None  # what has ended it early


def plan_stride(floor: Floor, start: Array, direction: Array, distance: float) -> Stride:
    """Plan a walk around furniture and along a wall that it grazes, but never around a wall."""
    wall = floor.ahead(start, direction, walls_only=True)
    cosine = float(wall.along @ direction)
    if wall.distance >= distance or wall.owner != WALL or abs(cosine) < _GLANCING:
        return _straight(floor, start, direction, distance)
    lead = min(floor.ahead(start, direction, _BESIDE, walls_only=True).distance, wall.distance)
    along = wall.along * np.sign(cosine)
    rest = _straight(floor, start + lead * direction, along, distance - lead, start)
    if not rest.distance:
        return _straight(floor, start, direction, distance)
    return Stride(rest.way, lead + rest.distance, along, rest.obstacle)


def length(way: list[Array]) -> float:
    return sum(math.dist(a, b) for a, b in itertools.pairwise(way))


def _straight(
    floor: Floor, origin: Array, direction: Array, distance: float, start: Array | None = None
) -> Stride:
    """The stride to the farthest point on a line from `origin` that `start` has a path to."""
    start = origin if start is None else start
    wall = floor.ahead(origin, direction, walls_only=True)
    obstacle = wall if wall.distance < distance else None
    if obstacle:
        overshoots = distance - wall.distance > _STAND_OFF
        distance = max(wall.distance - (_STAND_OFF if overshoots else 1e-3), 0.0)
    first = floor.ahead(origin, direction)
    if first.distance < distance or start is not origin:
        for reached in np.arange(distance, 0, -0.05).tolist():
            if floor.occupant(end := origin + reached * direction, RADIUS - 1e-3) is not None:
                continue
            if start is origin and reached <= first.distance:
                break
            way = floor.route(start, end, end, 0.0, RADIUS)
            if way and length(way) < 2 * math.dist(start, end) + 4:
                if reached < distance:
                    obstacle = floor.ahead(end, direction)
                return Stride(way, reached, direction, obstacle)
            break
        if start is not origin:
            return Stride([start], 0.0, direction, obstacle)
        distance, obstacle = max(first.distance - 1e-3, 0.0), first
    return Stride([start, origin + distance * direction], distance, direction, obstacle)
