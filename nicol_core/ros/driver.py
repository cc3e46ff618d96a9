"""The body contract over ROS, for the drivers."""

import asyncio
import functools
import typing
from collections.abc import Callable, Collection
from typing import Protocol

from nicol_interfaces.msg import BodyState
from std_msgs.msg import Empty, String
from std_srvs.srv import SetBool
from trajectory_msgs.msg import JointTrajectory

from nicol_core.body import GROUPS, REST, Emotion, Group, Trajectory
from nicol_core.errors import NicolError
from nicol_core.ros import messages
from nicol_core.ros.runtime import LATCHED, LATEST, STREAM, RosNode

_HEARTBEAT = 1.0  # s
_STALLED_HEARTBEAT = 3.0  # s more in a simulator, whose machine may be busy
_DISABLED = "I may not move until an operator enables me."


class Motors(Protocol):
    """A NicolError from any of these drops the message with a warning."""

    def follow(self, group: Group, trajectory: Trajectory) -> None:
        """It has been checked, and names just the group's joints, in their order."""

    def hold(self, names: Collection[str]) -> None: ...

    def express(self, emotion: Emotion) -> None: ...


class Interlock:
    """Whether the body takes trajectories. It tells the other nodes on `body/state`."""

    def __init__(
        self,
        node: RosNode,
        needs_operator: bool = False,
        dry_run: bool = False,
        simulated: bool = False,
    ) -> None:
        """With `needs_operator`, only `body/enable` frees it: at first, and after each `trip`."""
        self.on_disabled: Callable[[], object] = lambda: None
        self._needs_operator, self._dry_run = needs_operator, dry_run
        self.simulated = simulated
        self._disabled, self._fault = needs_operator, ""
        self._publisher = node.publisher(BodyState, "body/state", LATCHED)
        if needs_operator:
            node.serve(SetBool, "body/enable", self._enable)
        self._publish()

    @property
    def refusal(self) -> str:
        return self._fault or (_DISABLED if self._disabled else "")

    def trip(self) -> None:
        self._disabled = self._needs_operator
        self._publish()

    def fault(self, sentence: str) -> None:
        """Refuse for a reason that the robot can say, until this is called with an empty one."""
        if sentence != self._fault:
            self._fault = sentence
            self.trip()

    def _enable(self, request: SetBool.Request) -> SetBool.Response:
        if request.data and self._fault:
            return SetBool.Response(success=False, message=self._fault)
        self._disabled = not request.data
        if self._disabled:
            self.on_disabled()
        self._publish()
        return SetBool.Response(success=True)

    def _publish(self) -> None:
        self._publisher.publish(
            BodyState(
                refusal=self.refusal,
                disabled=self._disabled,
                dry_run=self._dry_run,
                simulated=self.simulated,
            )
        )


def serve_body(node: RosNode, motors: Motors, interlock: Interlock) -> None:
    """Every joint is held on `stop`, and when the heartbeat of the arm node ends."""
    watchdog: asyncio.TimerHandle | None = None
    patience = _HEARTBEAT + (_STALLED_HEARTBEAT if interlock.simulated else 0.0)

    def follow(group: Group, message: JointTrajectory) -> None:
        if not message.points:
            return motors.hold(group.joints)
        if interlock.refusal:
            raise NicolError(interlock.refusal)
        return motors.follow(group, messages.read_trajectory(message).of(group))

    def express(message: String) -> None:
        if message.data not in typing.get_args(Emotion):
            raise NicolError(f"The face shows only {', '.join(typing.get_args(Emotion))}.")
        motors.express(message.data)

    def stop(_: object = None) -> None:
        interlock.trip()
        motors.hold(REST.keys())

    def expire() -> None:
        node.warn("The heartbeat of the arm node has ended; holding still.")
        stop()

    def feed_watchdog(_: Empty) -> None:
        nonlocal watchdog
        if watchdog:
            watchdog.cancel()
        watchdog = node.loop.call_later(patience, expire)

    interlock.on_disabled = lambda: motors.hold(REST.keys())
    for group in GROUPS:
        node.subscribe(JointTrajectory, group.topic, functools.partial(follow, group), STREAM)
    node.subscribe(String, "expression", express, LATCHED)
    node.subscribe(Empty, "stop", stop, STREAM)
    node.subscribe(Empty, "arms/heartbeat", feed_watchdog, LATEST)
