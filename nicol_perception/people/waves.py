"""A wave: a raised hand that flies from side to side, back along the way it came.

The higher and wider the strokes, the fewer are needed, since little else looks like them.
"""

import itertools
from collections.abc import Callable, Sequence

import numpy as np

from nicol_core.body import SIDES, Array, Side
from nicol_perception.people.figure import Figure, length
from nicol_perception.people.phases import Trail

_HIGH, _LOW = 0.1, -0.2  # m above the shoulders: the chin, and the chest
_UPRIGHT = 0.12  # m by which a low hand is above its elbow
_FLICK, _STROKE, _SWEEP = 0.05, 0.08, 0.2  # m across
_LONGEST_TURN = 0.7  # s of rest between two strokes
_STEEPEST = 0.8  # rise over width
_ROUNDEST = 0.3  # mean distance between the ways there and back, over their width
_AT_HEAD = 0.22  # m from the face
_TOGETHER = 0.25  # m between the hands


def raised(figure: Figure, side: Side) -> bool:
    height = figure.flat_at(side, "hand")[1]
    sagging = height - figure.flat_at(side, "elbow")[1] < _UPRIGHT  # False if it is not seen.
    return _high(figure, side) or bool(height > _LOW and not sagging)


def waving(trails: Sequence[Trail]) -> bool:
    """Whether either hand is waving."""
    swings = 0
    for trail in trails:
        if not trail.flying:
            continue
        flight = _flight(trail, raised)
        if len(_strokes(flight, trail.side, _STROKE)) >= 4 and not _clapping(flight):
            return True
        flight = _flight(trail, _high)
        strokes = _strokes(flight, trail.side, _FLICK)
        if len(strokes) >= 3:
            return True
        if len(strokes) == 2:
            swings += 1
            wide = min(abs(stroke[-1, 0] - stroke[0, 0]) for stroke in strokes) > _SWEEP
            # To the head and back is how one tidies one's hair.
            if wide and length(strokes[0][-1] - flight[-1].flat_face) > _AT_HEAD:
                return True
    return swings == len(SIDES)


def _high(figure: Figure, side: Side) -> bool:
    return bool(figure.flat_at(side, "hand")[1] > _HIGH)


def _flight(trail: Trail, keep: Callable[[Figure, Side], bool]) -> list[Figure]:
    """The figures since the last long rest, and since the last that is not to be kept."""
    phases = itertools.takewhile(
        lambda phase: not phase.resting or phase.duration < _LONGEST_TURN, trail.phases()[::-1]
    )
    figures = (figure for phase in phases for figure in phase.figures[::-1])
    return [*itertools.takewhile(lambda figure: keep(figure, trail.side), figures)][::-1]


def _strokes(flight: list[Figure], side: Side, least: float) -> list[Array]:
    """The latest sideways strokes (n, 2) in a row, each of which retraces the one before."""
    path = np.array([figure.flat_at(side, "hand") for figure in flight]).reshape(-1, 2)
    strokes: list[Array] = []
    for start, end in itertools.pairwise(_turns(path[:, 0].tolist(), least)):
        stroke = path[start : end + 1]
        strokes = [*strokes, stroke] if strokes and _retraces(strokes[-1], stroke) else [stroke]
    scratching = all(
        np.linalg.norm(stroke - flight[-1].flat_face, axis=1).max() < _AT_HEAD
        for stroke in strokes[1:-1] or strokes
    )
    return [] if scratching else strokes


def _turns(across: list[float], least: float) -> list[int]:
    """Where the extremes are, leaving out wobbles smaller than `least`."""
    turns: list[int] = []
    for index, value in enumerate(across):
        if not turns:
            furthest = max(range(index + 1), key=lambda earlier: abs(across[earlier] - value))
            if abs(across[furthest] - value) > least:
                turns = [furthest, index]
        elif (value - across[turns[-1]]) * (across[turns[-1]] - across[turns[-2]]) > 0:
            turns[-1] = index
        elif abs(value - across[turns[-1]]) > least:
            turns.append(index)
    return turns


def _retraces(there: Array, back: Array) -> bool:
    """Judged where the two overlap, which leaves out the raising and the dropping of the hand.

    Circles and crosses come back another way, and hammering is steep.
    """
    left, right = max(there[:, 0].min(), back[:, 0].min()), min(there[:, 0].max(), back[:, 0].max())
    shared, width = np.linspace(left, right, 9)[1:-1], right - left
    ways = np.array([np.interp(shared, *way[way[:, 0].argsort()].T) for way in (there, back)])
    level = np.ptp(ways, axis=1).max() < _STEEPEST * np.ptp(shared)
    return bool(level and np.abs(ways[0] - ways[1]).mean() < _ROUNDEST * width)


def _clapping(flight: list[Figure]) -> bool:
    gaps = (each.flat_at("left", "hand") - each.flat_at("right", "hand") for each in flight)
    return any(length(gap) < _TOGETHER for gap in gaps)
