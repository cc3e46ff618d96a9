"""A smooth curve through postures, and when to be where on it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import minimum_filter1d

from nicol_core.body import Array, Group, Trajectory
from nicol_core.settings.actions import ArmSettings

SAMPLE_PERIOD = 0.04  # s

_SHORTEST = 0.5  # s
_TICK = 0.01  # s
_EASING = np.hanning(32)  # ticks over which the acceleration builds up
_SHARES = np.linspace(0, 1, 200)


@dataclass(frozen=True)
class Limits:
    speed: float  # rad/s
    acceleration: float = 12.0  # rad/s²

    @classmethod
    def of(cls, settings: ArmSettings) -> "Limits":
        return cls(settings.speed, settings.acceleration)


def shares_along(path: Array) -> Array:
    """For each posture (n, joints), the share of the way that lies before it."""
    travelled = np.r_[0, np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1) + 1e-9)]
    return np.asarray(travelled / travelled[-1])


def curve(path: Array) -> Callable[[Array], Array]:
    """The postures at shares of the way.

    Corners are rounded without overshoot, so it keeps to the limits that the path keeps to.
    """
    through: Callable[[Array], Array] = PchipInterpolator(shares_along(path), path)
    return through


def timed(groups: Sequence[Group], path: Array, limits: Limits) -> dict[Group, Trajectory]:
    """Trajectories along the curve of the groups' joints together, from a standstill to a
    standstill.
    """
    through = curve(path)
    times = _quickest(through(_SHARES), limits)
    ticks = np.arange(-len(_EASING), times[-1] / _TICK + len(_EASING)) * _TICK
    shares = np.convolve(np.interp(ticks, times, _SHARES), _EASING / _EASING.sum(), "valid")
    # Easing rounds the plan's corners too, so the limits are held against what comes of it.
    speeds = np.diff(through(shares[::2]), axis=0) / (2 * _TICK)
    jolts = np.diff(speeds, axis=0) / (2 * _TICK)
    stretch = max(
        1.0, np.abs(speeds).max() / limits.speed, np.sqrt(np.abs(jolts).max() / limits.acceleration)
    )
    duration = max(_SHORTEST, 1.01 * stretch * (len(shares) - 1) * _TICK)
    phases = np.linspace(0, 1, int(duration / SAMPLE_PERIOD) + 1)[1:]
    postures = through(np.interp(phases, np.linspace(0, 1, len(shares)), shares).clip(0, 1))
    columns = np.split(postures, np.cumsum([len(group.joints) for group in groups])[:-1], axis=1)
    return {
        group: Trajectory(group.joints, phases * duration, positions)
        for group, positions in zip(groups, columns, strict=True)
    }


def _quickest(postures: Array, limits: Limits) -> Array:
    """The time of each, if the acceleration is shared between bends and changes of speed."""
    step = _SHARES[1]
    slopes = np.gradient(postures, step, axis=0)
    slope, bend = (
        np.abs(e).max(axis=1) + 1e-6 for e in (slopes, np.gradient(slopes, step, axis=0))
    )
    # The square of the rate along the curve, at most; and how much it can change up to there.
    most = np.minimum((limits.speed / slope) ** 2, 0.5 * limits.acceleration / bend)
    most = minimum_filter1d(most, 7)
    most[[0, -1]] = 0
    gain = np.cumsum(2 * step * 0.6 * limits.acceleration / slope)
    rising = np.minimum.accumulate(most - gain) + gain
    falling = np.minimum.accumulate((most + gain)[::-1])[::-1] - gain
    rates = np.sqrt(np.minimum(rising, falling).clip(0))
    return np.asarray(np.r_[0, np.cumsum(2 * step / (rates[1:] + rates[:-1]))])
