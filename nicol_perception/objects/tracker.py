"""Gives objects ids that last from look to look."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from nicol_core.scene import TableObject, Vector

_SAME_PLACE = 0.05  # m
_DOUBTS = 2  # looks in a row that must disagree before a track ends
_RENAMING, _IMPOSSIBLE = 10.0, 1000.0  # costs, beside distances in m


@dataclass
class _Track:
    thing: TableObject
    doubts: int = 0


class Tracker:
    def __init__(self) -> None:
        self._tracks: list[_Track] = []
        self._ids = itertools.count(1)

    @property
    def objects(self) -> list[TableObject]:
        return [track.thing for track in self._tracks]

    @property
    def in_doubt(self) -> bool:
        """Another look is needed to tell a change from a flicker."""
        return any(track.doubts for track in self._tracks)

    def update(self, seen: Sequence[TableObject], visible: Callable[[Vector], bool]) -> None:
        """A track ends only when its place is `visible` and shows nothing, or something else."""
        exposed = [visible(track.thing.position) for track in self._tracks]
        costs = np.array(
            [
                [_cost(track.thing, thing, is_exposed) for thing in seen]
                for track, is_exposed in zip(self._tracks, exposed, strict=True)
            ]
        ).reshape(len(self._tracks), len(seen))
        pairs = zip(*linear_sum_assignment(costs), strict=True)
        matches = {row: column for row, column in pairs if costs[row, column] < _IMPOSSIBLE}
        new = set(range(len(seen)))
        for row, track in enumerate(self._tracks):
            if row in matches and seen[matches[row]].name == track.thing.name:
                track.thing, track.doubts = replace(seen[matches[row]], id=track.thing.id), 0
            else:
                track.doubts = track.doubts + 1 if exposed[row] else 0
            if row in matches and track.doubts < _DOUBTS:
                new.remove(matches[row])
        self._tracks = [track for track in self._tracks if track.doubts < _DOUBTS]
        self._tracks += [_Track(replace(seen[i], id=str(next(self._ids)))) for i in sorted(new)]


def _cost(known: TableObject, seen: TableObject, exposed: bool) -> float:
    distance = math.dist(known.position[:2], seen.position[:2])
    if known.name != seen.name:
        return _RENAMING + distance if distance < _SAME_PLACE else _IMPOSSIBLE
    # An object can have jumped only from a place that is now seen to be without it.
    return distance if exposed or distance < 2 * _SAME_PLACE else _IMPOSSIBLE
