"""Sending a path to the body, and checking that the body follows it."""

import asyncio
from collections.abc import Mapping, Sequence

import numpy as np

from nicol_actions.arms.hand import motors
from nicol_actions.timing import SAMPLE_PERIOD, Limits, timed
from nicol_core.body import HANDS, SIMULATED_LATENESS, Array, Body, Group, Side, Trajectory
from nicol_core.skills import HaltError

_ARRIVED, _ASTRAY = 0.05, 0.15  # rad
_SLACK = 5.0  # times as much for fingers, which tendons drive
_STUCK = 2.0  # s for which a joint may stand still behind its trajectory
_STIRS = 0.01  # rad
_SETTLED = 0.2  # s for which fingers must stand still
_GRACE = 3.0  # s after a trajectory should have ended, and half of its time


def at_rest(body: Body, group: Group) -> bool:
    return group.from_rest(body.joints()) < _ARRIVED * _slack(group)


async def move(body: Body, groups: Sequence[Group], path: Array, limits: Limits) -> None:
    """Move the groups from where they are through the postures, and return when all have arrived.

    If that fails or is cancelled, they are told to hold still.
    """
    measured = body.joints()
    here = np.concatenate([group.pick(measured) for group in groups])
    trajectories = timed(groups, np.vstack([here, path]), limits)
    try:
        for group, trajectory in trajectories.items():
            body.send(group, trajectory)
        await _watch(body, trajectories)
    except BaseException:
        for group in groups:
            body.hold(group)
        raise


async def move_fingers(body: Body, side: Side, goal: Array, limits: Limits) -> None:
    """Returns once they stand still, at the goal or against what they grip."""
    hand, clock = HANDS[side], asyncio.get_running_loop().time
    last = motors(body.joints(), side)
    trajectory = timed([hand], np.vstack([last, goal]), limits)[hand]
    stirred, due = clock(), clock() + trajectory.times[-1]
    late = SIMULATED_LATENESS if body.simulated else 0.0
    first = last
    try:
        body.send(hand, trajectory)
        while clock() < max(due, stirred + _SETTLED):
            await asyncio.sleep(SAMPLE_PERIOD)
            now = motors(body.joints(), side)
            begun = np.abs(now - first).max() > _STIRS or np.abs(now - goal).max() < _ARRIVED
            if np.abs(now - last).max() > _STIRS or not begun:
                stirred, last = clock(), now
            if clock() > due + _GRACE + late:
                raise HaltError("My fingers do not follow, so I stopped.")
    except BaseException:
        body.hold(hand)
        raise


async def _watch(body: Body, trajectories: Mapping[Group, Trajectory]) -> None:
    """A body may be late, but not off the path, and not stand still while it is late."""
    clock = asyncio.get_running_loop().time
    began = stirred = clock()
    duration, last = max(each.times[-1] for each in trajectories.values()), body.joints()
    while True:
        await asyncio.sleep(SAMPLE_PERIOD)
        measured, elapsed, on_time = body.joints(), clock() - began, True
        for group, trajectory in trajectories.items():
            here = group.pick(measured)
            misses = np.abs(trajectory.positions - here).max(axis=1) / _slack(group)
            if misses.min() > _ASTRAY:
                raise HaltError("I was pushed off my path, so I stopped.")
            due = min(int(np.searchsorted(trajectory.times, elapsed)), len(misses) - 1)
            on_time &= bool(misses[due] < _ARRIVED)
        if on_time and elapsed >= duration:
            return
        if on_time or any(
            np.abs(g.pick(measured) - g.pick(last)).max() > _STIRS for g in trajectories
        ):
            stirred, last = clock(), measured
        overdue = max(clock() - stirred - _STUCK, elapsed - 1.5 * duration - _GRACE)
        if overdue > (SIMULATED_LATENESS if body.simulated else 0.0):
            raise HaltError("I could not finish the movement.")


def _slack(group: Group) -> float:
    return _SLACK if group in HANDS.values() else 1.0
