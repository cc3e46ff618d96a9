"""The body contract over ROS, for the nodes that move the robot."""

import asyncio
import math

from nicol_interfaces.msg import BodyState
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory

from nicol_core.body import REST, SIMULATED_LATENESS, Group, Joints, Trajectory
from nicol_core.ros import messages
from nicol_core.ros.runtime import LATCHED, SENSOR, STREAM, RosNode
from nicol_core.skills import HaltError

_STALE = 1.0  # s
_PATIENCE = 10.0  # s; DDS may find a restarted driver several seconds after it is ready


class RosBody:
    def __init__(self, node: RosNode, *groups: Group) -> None:
        self.connected = asyncio.Event()
        self._clock = node.loop.time
        self._state = BodyState()
        self._joints: Joints = {}
        self._heard: dict[str, float] = {}  # The parts of a robot may fall silent one by one.
        self._publishers = {g: node.publisher(JointTrajectory, g.topic, STREAM) for g in groups}
        node.subscribe(BodyState, "body/state", lambda m: setattr(self, "_state", m), LATCHED)
        node.subscribe(JointState, "joint_states", lambda m: self._update(m, False), SENSOR)
        node.subscribe(
            JointState, "body/planned_joint_states", lambda m: self._update(m, True), SENSOR
        )

    @property
    def dry_run(self) -> bool:
        return bool(self._state.dry_run)

    @property
    def simulated(self) -> bool:
        return bool(self._state.simulated)

    def joints(self) -> Joints:
        if self._state.refusal:
            raise HaltError(self._state.refusal)
        if self._stale:
            raise HaltError("I cannot feel my joints, so I am holding still.")
        return dict(self._joints)

    async def wait_for_joints(self) -> None:
        """Wait for joint states before a motion, so that late ones only delay it."""
        deadline = self._clock() + _PATIENCE
        while self._stale and not self._state.refusal and self._clock() < deadline:
            await asyncio.sleep(0.05)

    @property
    def _stale(self) -> bool:
        allowed = _STALE + (SIMULATED_LATENESS if self.simulated else 0.0)
        return not self.connected.is_set() or self._clock() - min(self._heard.values()) > allowed

    def send(self, group: Group, trajectory: Trajectory) -> None:
        self._publishers[group].publish(messages.write_trajectory(trajectory))

    def hold(self, group: Group) -> None:
        self._publishers[group].publish(JointTrajectory(joint_names=list(group.joints)))

    def _update(self, state: JointState, planned: bool) -> None:
        if planned == self.dry_run:
            joints = {n: a for n, a in messages.read_joints(state).items() if math.isfinite(a)}
            self._joints |= joints
            self._heard |= dict.fromkeys(joints.keys() & REST.keys(), self._clock())
            if len(self._heard) == len(REST):
                self.connected.set()
