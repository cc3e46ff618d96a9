"""The body contract over ROS, for the nodes that move the robot."""

import asyncio

from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory

from nicol_core.body import REST, Group, Joints, Trajectory
from nicol_core.ros import messages
from nicol_core.ros.runtime import SENSOR, STREAM, RosNode
from nicol_core.skills import SkillError

_STALE = 2.0  # s


class RosBody:
    def __init__(self, node: RosNode, *groups: Group) -> None:
        self.connected = asyncio.Event()
        self._clock = node.loop.time
        self._joints: Joints = {}
        self._heard = 0.0
        self._publishers = {g: node.publisher(JointTrajectory, g.topic, STREAM) for g in groups}
        node.subscribe(JointState, "joint_states", self._update, SENSOR)

    def joints(self) -> Joints:
        if not self.connected.is_set() or self._clock() - self._heard > _STALE:
            raise SkillError("I cannot feel my joints, so I will not move.")
        return dict(self._joints)

    def send(self, group: Group, trajectory: Trajectory) -> None:
        self._publishers[group].publish(messages.write_trajectory(trajectory))

    def hold(self, group: Group) -> None:
        self._publishers[group].publish(JointTrajectory(joint_names=list(group.joints)))

    def _update(self, state: JointState) -> None:
        self._joints |= messages.read_joints(state)
        self._heard = self._clock()
        if self._joints.keys() >= REST.keys():
            self.connected.set()
