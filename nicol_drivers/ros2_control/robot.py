"""The body contract on the robot's controllers. It knows no ROS."""

import math
from collections.abc import Callable, Collection

import numpy as np

from nicol_core.body import FINGERS, HEAD, REST, Emotion, Group, Joints, Trajectory
from nicol_core.errors import NicolError
from nicol_drivers.follower import Follower
from nicol_drivers.ros2_control.controller import Command, Controller
from nicol_drivers.ros2_control.mapping import RobotMap

_STALE = 1.0  # s
_RECENT = 0.25  # s; to hold at an older measurement would drive a moving joint back
_HOLD_REPEATS = 2  # The controller subscribes best-effort, and does not answer.
_SLACK, _HEADROOM = 0.1, 1.5  # rad before the first point, and share of the speed limit


class ControlledRobot:
    def __init__(
        self, settings: RobotMap, send: Callable[[str, Command], None], clock: Callable[[], float]
    ) -> None:
        """`send` publishes on a controller's topic."""
        self._speeds, self._send, self._clock = settings.speeds, send, clock
        self._parts = {part.group: part for part in settings.parts}
        self._ours = {
            theirs: ours
            for part in settings.parts
            for theirs, ours in zip(part.joints, part.group.joints, strict=True)
        }
        self._controllers = {
            topic: Controller(
                [n for p in settings.parts if p.topic == topic for n in (*p.joints, *p.others)],
                [theirs for theirs, ours in self._ours.items() if ours in FINGERS],
            )
            for topic in dict.fromkeys(part.topic for part in settings.parts)
        }
        self._absent = Follower({n: a for n, a in REST.items() if n not in self._ours.values()})
        self._heard = {n: -math.inf for each in self._controllers.values() for n in each.joints}
        self._stamps: dict[str, float] = {}
        self._measured: Joints = {}
        self._news: Joints = {}
        self._moved: set[Group] = set()  # by us, since their last hold
        self._repeats: dict[str, tuple[Joints, int]] = {}  # by topic, a hold and how often

    def measure(self, joints: Joints, stamp: float) -> None:
        """A state may name any joints. One that repeats its stamp is no sign of life."""
        now = self._clock()
        for name, angle in joints.items():
            repeated = stamp and stamp == self._stamps.get(name)
            if name in self._heard and math.isfinite(angle) and not repeated:
                self._measured[name], self._heard[name], self._stamps[name] = angle, now, stamp
                if name in self._ours:
                    self._news[self._ours[name]] = angle

    def news(self) -> Joints:
        """The joints measured since the last call, and those of absent parts, under our names."""
        news, self._news = self._news, {}
        self._absent.advance(self._clock())
        return news | self._absent.targets if news else {}

    def silent(self) -> list[str]:
        return [name for name, time in self._heard.items() if self._clock() - time > _STALE]

    def follow(self, group: Group, trajectory: Trajectory) -> None:
        now = self._clock()
        if not (part := self._parts.get(group)):
            if group == HEAD:  # Its pretended turn would misplace all that the eye sees.
                raise NicolError("This robot has no head to turn.")
            return self._absent.follow(trajectory, now)
        if silent := self.silent():
            raise NicolError(f"There is no fresh state of {silent[0]}.")
        controller = self._controllers[part.topic]
        here = self._here(controller, now)
        self._check_speed(group, trajectory, [here[name] for name in part.joints])
        controller.follow(part.joints, trajectory.times, trajectory.positions, here, now)
        self._moved.add(group)
        self._repeats.pop(part.topic, None)
        return self._send(part.topic, controller.command(here, now))

    def hold(self, names: Collection[str]) -> None:
        """Only a stop holds parts that we have not moved; the operator may be moving those."""
        now, everything = self._clock(), set(names) >= REST.keys()
        self._absent.hold({n: a for n, a in self._absent.targets.items() if n in names})
        held = [
            part
            for group, part in self._parts.items()
            if group.joints[0] in names and (everything or group in self._moved)
        ]
        for topic in dict.fromkeys(part.topic for part in held):
            controller = self._controllers[topic]
            if controller.running(now) or set(self.silent()).isdisjoint(controller.joints):
                here = self._here(controller, now)
                at = {n: here[n] for part in held if part.topic == topic for n in part.joints}
                self._send_hold(topic, at, _HOLD_REPEATS)
        self._moved -= {part.group for part in held}

    def release(self) -> None:
        """Hold what we have moved, since a controller would go on without us."""
        self.hold([name for group in self._moved for name in group.joints])

    def repeat_holds(self) -> None:
        repeats, self._repeats = self._repeats, {}
        for topic, (at, left) in repeats.items():
            self._send_hold(topic, at, left - 1)

    def express(self, emotion: Emotion) -> None:
        """ros2_control has no faces; a node of the robot's own may read `expression`."""

    def _send_hold(self, topic: str, at: Joints, repeats: int) -> None:
        controller, now = self._controllers[topic], self._clock()
        controller.hold(at, here := self._here(controller, now), now)
        self._send(topic, controller.command(here, now))
        if repeats:
            self._repeats[topic] = (at, repeats)

    def _here(self, controller: Controller, now: float) -> Joints:
        """The joint angles as measured, or failing that, as planned."""
        planned = controller.planned(now)
        old = {n: angle for n, angle in planned.items() if now - self._heard[n] > _RECENT}
        return self._measured | old

    def _check_speed(self, group: Group, trajectory: Trajectory, here: list[float]) -> None:
        if speed := self._speeds.get(group):
            steps = np.abs(np.diff(np.vstack([here, trajectory.positions]), axis=0)).max(axis=1)
            steps[0] -= _SLACK
            if np.any(steps > _HEADROOM * speed * np.diff(trajectory.times, prepend=0)):
                raise NicolError(f"It is faster than the limit of {speed:g} rad/s.")
