"""Timing a path, sending it to the body, and checking that the body got there."""

import asyncio
from collections.abc import Mapping

import numpy as np

from nicol_core.body import Array, Body, Group, Trajectory
from nicol_core.skills import SkillError

_SAMPLE_PERIOD = 0.04  # s
_SHORTEST = 0.5  # s
_TOLERANCE = 0.05  # rad
_GRACE = 3.0  # s after a trajectory should have ended
_PEAK_RATIO = 1.875  # of peak to mean speed in a minimum-jerk move


def timed(group: Group, path: Array, speed: float) -> Trajectory:
    """Go through the postures (n, joints) with minimum jerk, no joint faster than `speed` rad/s."""
    travelled = np.r_[0, np.cumsum(np.abs(np.diff(path, axis=0)).max(axis=1) + 1e-9)]
    duration = max(_SHORTEST, _PEAK_RATIO * travelled[-1] / speed)
    phase = np.linspace(0, 1, int(duration / _SAMPLE_PERIOD) + 1)[1:]
    along = travelled[-1] * phase**3 * (10 - 15 * phase + 6 * phase**2)
    positions = np.stack([np.interp(along, travelled, column) for column in path.T], axis=1)
    return Trajectory(group.joints, phase * duration, positions)


def at_rest(body: Body, group: Group) -> bool:
    return group.from_rest(body.joints()) < _TOLERANCE


async def move(body: Body, paths: Mapping[Group, Array], speed: float) -> None:
    """Move each group from where it is through its postures, and return when all have arrived.

    If that fails or is cancelled, the groups are told to hold still.
    """
    clock = asyncio.get_running_loop().time
    measured = body.joints()
    trajectories = {
        group: timed(group, np.vstack([group.pick(measured), path]), speed)
        for group, path in paths.items()
    }
    for group, trajectory in trajectories.items():
        body.send(group, trajectory)
    due = clock() + max(trajectory.times[-1] for trajectory in trajectories.values())
    try:
        while True:
            await asyncio.sleep(_SAMPLE_PERIOD)
            measured = body.joints()
            if clock() >= due and all(
                np.abs(group.pick(measured) - trajectory.positions[-1]).max() < _TOLERANCE
                for group, trajectory in trajectories.items()
            ):
                return
            if clock() > due + _GRACE:
                raise SkillError("I could not finish the movement.")
    except BaseException:
        for group in paths:
            body.hold(group)
        raise
