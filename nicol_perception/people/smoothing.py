"""From outlines to steady figures, by the 1€ filter of Casiez, Roussel and Vogel."""

import numpy as np
from OneEuroFilter import OneEuroFilter

from nicol_core.body import Array
from nicol_perception.people.figure import SHOULDERS, UP, Figure, Outline, unit
from nicol_perception.people.lifting import lift

_STALE = 0.6  # s without a value, after which its filter starts afresh


class _Filters:
    """A filter for each number of an array. NaN passes through."""

    def __init__(self, cutoff: float, beta: float) -> None:
        """The cutoff at rest in Hz, and its rise for each m/s."""
        self._cutoff, self._beta = cutoff, beta
        self._filters: dict[int, tuple[OneEuroFilter, float]] = {}

    def __call__(self, time: float, values: Array) -> Array:
        smooth = np.full(values.shape, np.nan)
        for index in np.flatnonzero(np.isfinite(values)).tolist():
            one, last = self._filters.get(index, (None, time))
            if one and 0 < time - last < _STALE:
                one.setFrequency(1 / (time - last))  # Its own timing ignores a stamp of zero.
            else:
                one = OneEuroFilter(1.0, self._cutoff, self._beta, dcutoff=2.0)
            self._filters[index] = one, time
            smooth.flat[index] = one(float(values.flat[index]))
        return smooth


class Smoother:
    """Filters in the world's frame, where a turn of the camera is no motion."""

    def __init__(self) -> None:
        self._distance = _Filters(0.3, 0.3)
        self._depths = _Filters(0.8, 1.0)
        self._points = _Filters(1.2, 8.0)

    def __call__(self, time: float, seen: Outline) -> Figure:
        distance = self._distance(time, np.array([seen.distance]))
        upright = self._points(time, seen.viewpoint + distance * seen.offsets)
        depths = None if seen.depths is None else self._depths(time, seen.depths)
        centre = upright[SHOULDERS].mean(axis=0)
        left = unit(np.cross(centre - seen.viewpoint, UP))
        flat = (upright - centre) @ np.c_[left, UP]
        return Figure(time, seen.viewpoint, lift(upright, seen.viewpoint, depths), flat, depths)
