"""What one joint_trajectory_controller is told. Names are the robot's; times are in s.

It takes only trajectories that name all of its joints, and each replaces the one before. So when
one part of it gets a new order, what is left of the others' is sent along.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicHermiteSpline, PchipInterpolator

from nicol_core.body import Array, Joints

_BRAKING = 0.1  # s in which a hold comes to rest
_GAP = 0.01  # s between points, at least
_SOONEST = 0.02  # s to the first point, which the controller reaches from where it really is
_SAG = 0.02  # rad by which a joint at rest may miss its target
_LAG = 0.1  # rad by which a moving one may


@dataclass(frozen=True)
class Command:
    """The controller joins the points by cubic splines, which needs their velocities."""

    joints: tuple[str, ...]
    times: Array  # (n,) from now
    positions: Array  # (n, joints)
    velocities: Array  # likewise; the last are zero


class _Course:
    """One joint's way through its points, without overshoot, to rest at the last."""

    def __init__(self, began: float, times: Array, positions: Array, velocity: float) -> None:
        slopes = PchipInterpolator(times, positions)(times, 1)
        slopes[0], slopes[-1] = velocity, 0.0
        self.times: Array = began + times
        self._began, self._spline = began, CubicHermiteSpline(times, positions, slopes)

    def at(self, times: Array | float, derivative: int = 0) -> Array:
        since = np.clip(np.subtract(times, self._began), 0, self._spline.x[-1])
        return np.asarray(self._spline(since, derivative))


class Controller:
    def __init__(self, joints: Sequence[str], fingers: Collection[str] = ()) -> None:
        self.joints, self._fingers = tuple(joints), fingers
        self._courses: dict[str, _Course] = {}

    def planned(self, now: float) -> Joints:
        """Where the joints that it has been told of should be."""
        return {name: float(course.at(now)) for name, course in self._courses.items()}

    def running(self, now: float) -> bool:
        return any(now < course.times[-1] for course in self._courses.values())

    def follow(
        self, joints: Sequence[str], times: Array, positions: Array, here: Joints, now: float
    ) -> None:
        """Follow a trajectory from `here`.

        A point that is due at once would be a leap, and is passed over.
        """
        later = times >= _SOONEST
        if not later.any():
            times, positions, later = np.array([_BRAKING]), positions[-1:], np.array([True])
        for name, column in zip(joints, positions[later].T, strict=True):
            before = self._courses.get(name)
            velocity = float(before.at(now, 1)) if before else 0.0
            self._courses[name] = _Course(
                now, np.r_[0, times[later]], np.r_[here[name], column], velocity
            )

    def hold(self, at: Joints, here: Joints, now: float) -> None:
        grips = {name: angle for name, angle in self._grips(here, now).items() if name in at}
        at, here = at | grips, here | grips
        self.follow([*at], np.array([_BRAKING]), np.array([[*at.values()]]), here, now)

    def _grips(self, here: Joints, now: float) -> Joints:
        """The targets of the fingers that press on something."""
        planned = self.planned(now).items()
        return {
            name: angle for name, angle in planned if name in self._fingers and angle > here[name]
        }

    def command(self, here: Joints, now: float) -> Command:
        """The command for all of its joints, from now on."""
        here = here | self._grips(here, now)
        for name in self.joints:
            course = self._courses.get(name)
            # An idle joint keeps its target, or it would sink a little with each command. One
            # that is far from it has been moved or held by someone else, and must not leap back.
            leeway = _LAG if course and now < course.times[-1] else _SAG
            if not course or abs(course.at(now) - here[name]) > leeway:
                self._courses[name] = _Course(
                    now - _BRAKING, np.array([0, _BRAKING]), np.full(2, here[name]), 0.0
                )
        courses = [self._courses[name] for name in self.joints]
        times = _spaced(np.unique(np.concatenate([each.times for each in courses])) - now)
        positions, velocities = (
            np.stack([each.at(now + times, order) for each in courses], axis=1) for order in (0, 1)
        )
        velocities[-1] = 0.0
        return Command(self.joints, times, positions, velocities)


def _spaced(times: Array) -> Array:
    """The times that are not too soon, nor too close to the next one."""
    kept: list[float] = []
    for time in times[times >= _SOONEST][::-1]:
        if not kept or kept[-1] - time >= _GAP:
            kept.append(time)
    return np.array(kept[::-1] or [_BRAKING])
