"""Cuts trajectories into goals that are each a short way ahead. It has no clock of its own.

The robot's controllers take a goal and a time, and go there on a minimum-jerk curve that starts
from their present position, velocity and acceleration, and ends at rest. Nothing cancels a goal,
but the next one replaces it. So each is replaced after a quarter of its time, which makes the
motion smooth, and to stop is to send no more: the last goal is near, and on the path.
"""

import math
from collections.abc import Collection

import numpy as np

from nicol_core.body import ARMS, FINGERS, HANDS, HEAD, Array, Group, Joints, Trajectory
from nicol_core.errors import NicolError
from nicol_core.settings.hardware import NicolSettings
from nicol_drivers.nicol.bridge import ServiceCall
from nicol_drivers.nicol.wiring import Limb, limits

_OVERLAP = 4  # goals in the time of one
_LEAD = 0.6 + 0.5 / _OVERLAP  # of a goal's time: how far such curves trail goals that move steadily
_PACE = 0.93  # of the speed limit; the curves overshoot the speed of their goals a little
_SLACK = 0.03  # rad that a joint may rest from its goal
_FINGER_SLACK = 0.25  # rad; tendons drive them
_FAR = 0.1  # rad: from an arm to the start of its trajectory, or from a limit to a point beyond it
_STATE_AGE = 0.1  # s
_STUCK = 2.0  # s


class _Track:
    """One group's way along its trajectory, counted in rad of the joint that moves most."""

    def __init__(self, group: Group, speed: float, segment: float) -> None:
        self.group = group
        self.goal: Array = np.full(len(group.joints), np.nan)
        self.running = False
        self.rests_at = -math.inf  # when its last goal runs out
        self._lower, self._upper = np.array([limits()[name] for name in group.joints]).T
        self._fingers = np.array([name in FINGERS for name in group.joints])
        self._lead, self._stride = _LEAD * segment, _PACE * speed * segment / _OVERLAP
        slack = _FINGER_SLACK if group in HANDS.values() else _SLACK
        self._tether = slack + speed * (segment + _STATE_AGE)

    def follow(self, trajectory: Trajectory, measured: Joints, now: float) -> None:
        self.running = False
        times, points = trajectory.times, trajectory.positions
        allowed = np.clip(points, self._lower, self._upper)
        if (beyond := np.abs(points - allowed).max(axis=0)).max() > _FAR:
            raise NicolError(f"It takes {self.group.joints[beyond.argmax()]} beyond its limits.")
        if (
            self.group in ARMS.values()
            and np.abs(points[0] - self.group.pick(measured)).max() > _FAR
        ):
            raise NicolError(f"It starts more than {_FAR} rad from where the arm is.")
        if self.group == HEAD:  # While it follows a person, its goal is past the first points.
            ahead = times >= min(self._lead, times[-1])
            times, allowed = times[ahead], allowed[ahead]
        self._settle(measured, now)
        self._times, self._points = now + np.r_[0, times], np.vstack([self.goal, allowed])
        self._along = np.r_[0, np.cumsum(np.abs(np.diff(self._points, axis=0)).max(axis=1))]
        self._done, self.running = 0.0, True

    def stay(self, measured: Joints, now: float) -> None:
        """Have a goal that keeps it where it is."""
        if not self.running:
            self._settle(measured, now)
            self.goal = np.clip(self.goal, self._lower, self._upper)

    def trails(self, measured: Joints) -> bool:
        """A finger that cannot close any further is gripping, and no fault."""
        behind = self.goal - self.group.pick(measured)
        gaps = np.abs(np.where(self._fingers, np.minimum(behind, 0), behind))
        return self.running and bool(gaps.max() > self._tether)

    def advance(self, now: float) -> bool:
        """Whether the goal has moved."""
        if not self.running:
            return False
        due = float(np.interp(now + self._lead, self._times, self._along))
        before, self._done = self._done, min(due, self._done + self._stride)
        self.goal = np.array([np.interp(self._done, self._along, each) for each in self._points.T])
        self.running = self._done < self._along[-1]
        return self._done > before

    def _settle(self, measured: Joints, now: float) -> None:
        """Keep the last goal unless something else has moved the joints, or they would creep."""
        if now >= self.rests_at + _STATE_AGE and not self._gap(measured) <= _SLACK:
            here = self.group.pick(measured)
            gripping = self._fingers & (self.goal > here)
            self.goal = np.where(gripping, self.goal, here)

    def _gap(self, measured: Joints) -> float:
        return float(np.abs(self.goal - self.group.pick(measured)).max())


class Segments:
    """The goals of one limb. Call `next`, send what it returns, and wait until `due`."""

    def __init__(self, limb: Limb, settings: NicolSettings) -> None:
        self.limb = limb
        self.due = -math.inf
        self.goals: Joints = {}  # the last that each joint was given
        self._segment = settings.segment
        self._tracks = {g: _Track(g, _speed(g, settings), settings.segment) for g in limb.groups}
        self._trailing_since = self._quickest = math.inf

    @property
    def running(self) -> bool:
        return any(track.running for track in self._tracks.values())

    def follow(self, group: Group, trajectory: Trajectory, measured: Joints, now: float) -> None:
        """One that is refused still ends the one before it."""
        if not self.running:
            self._trailing_since = math.inf
        self._tracks[group].follow(trajectory, measured, now)
        for track in self._tracks.values():  # An arm's goal names the fingers too.
            track.stay(measured, now)

    def hold(self, names: Collection[str]) -> None:
        for group, track in self._tracks.items():
            track.running &= set(names).isdisjoint(group.joints)

    def next(self, measured: Joints, now: float) -> ServiceCall | None:
        """It waits for joints that fall behind, and raises NicolError if they stay there."""
        self.due = now + self._segment / _OVERLAP
        tracks, service = list(self._tracks.values()), self.limb.whole
        if trailing := [track.group.name for track in tracks if track.trails(measured)]:
            self._trailing_since = min(self._trailing_since, now)
            if now - self._trailing_since > _STUCK + self._segment:
                raise NicolError(f"The {trailing[0]} is blocked, or does not follow its goals.")
            return None
        self._trailing_since = math.inf
        if self.limb.hand_only and not tracks[0].running:
            # One controller moves both, so a goal for the hand alone may upset the arm's.
            if now < tracks[0].rests_at:
                return None
            tracks, service = tracks[1:], self.limb.hand_only
        moved = [track.advance(now) for track in tracks]
        if not any(moved):
            return None
        for track in tracks:
            track.rests_at = now + self._segment
            self.goals |= track.group.named(track.goal)
        return service.goal(self.goals, self._segment)

    def answered(self, after: float) -> None:
        """A goal that arrived late delays the next, because two close together would hurry it."""
        self._quickest = min(self._quickest, after)
        self.due += after - self._quickest


def _speed(group: Group, settings: NicolSettings) -> float:
    if group == HEAD:
        return settings.head_speed
    return settings.hand_speed if group in HANDS.values() else settings.arm_speed
