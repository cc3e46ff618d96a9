"""The `ros2_control` node: the body contract on a robot's own topics."""

import asyncio
import math

from rclpy.duration import Duration
from sensor_msgs.msg import JointState
from std_msgs.msg import Header
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from nicol_core.errors import NicolError
from nicol_core.ros import messages
from nicol_core.ros.driver import Interlock, serve_body
from nicol_core.ros.runtime import LATEST, SENSOR, STREAM, RosNode, run_node
from nicol_drivers.eye.foreign import on_our_clock
from nicol_drivers.ros2_control.controller import Command
from nicol_drivers.ros2_control.mapping import RobotMap, read_robot_map
from nicol_drivers.ros2_control.robot import ControlledRobot

_PERIOD = 0.04  # s between our joint states, at least, and between looks at the robot's health
_NUMB = "I cannot feel my joints, so I am holding still."
_DEAF = "One of my controllers does not listen, so I am holding still."
_ENDING = "My driver has been ended, so I cannot move."


class _Adapter:
    def __init__(self, node: RosNode, settings: RobotMap) -> None:
        self._node, self._settings = node, settings
        self._robot = ControlledRobot(settings, self._send, node.loop.time)
        topics = dict.fromkeys(part.topic for part in settings.parts)
        self._controllers = {t: node.publisher(JointTrajectory, t, STREAM) for t in topics}
        self._states = node.publisher(JointState, "joint_states", LATEST)
        self._published = -math.inf
        for topic in settings.joint_states:
            node.subscribe(JointState, topic, self._on_state, SENSOR)

    async def connect(self) -> None:
        deadline = self._node.loop.time() + self._settings.timeout
        while trouble := self._trouble():
            if self._node.loop.time() > deadline:
                raise NicolError(trouble)
            await asyncio.sleep(_PERIOD)

    async def serve(self) -> None:
        interlock = Interlock(self._node, self._settings.needs_operator)
        serve_body(self._node, self._robot, interlock)
        self._node.ready()
        try:
            while True:
                self._robot.repeat_holds()
                fault = ""
                if trouble := self._trouble():
                    self._node.warn(trouble)
                    self._robot.release()
                    fault = _NUMB if self._robot.silent() else _DEAF
                interlock.fault(fault)
                await asyncio.sleep(_PERIOD)
        finally:
            interlock.fault(_ENDING)  # Orders still arrive for a moment.
            self._robot.release()
            self._robot.repeat_holds()

    def _trouble(self) -> str:
        silent, topics = self._robot.silent(), ", ".join(self._settings.joint_states)
        if silent and not any(map(self._node.ros.count_publishers, self._settings.joint_states)):
            return (
                f"Nobody publishes {topics}. Check ros2_control.joint_states and ROS_DOMAIN_ID; "
                "for a robot on another computer, set NICOL_NETWORK=subnet."
            )
        if silent:
            some = ", ".join(silent[:3]) + (f" and {len(silent) - 3} more" if silent[3:] else "")
            return f"{topics} has no fresh position of {some}; check the joints of ros2_control."
        for topic, publisher in self._controllers.items():
            if not publisher.get_subscription_count():
                return f"No controller listens on {topic}; check the topics of ros2_control."
        return ""

    def _on_state(self, state: JointState) -> None:
        stamp, now = messages.seconds(state.header.stamp), self._node.loop.time()
        self._robot.measure(messages.read_joints(state), stamp)
        if now - self._published >= _PERIOD and (joints := self._robot.news()):
            self._published, stamp = now, on_our_clock(stamp, messages.seconds(self._node.now()))
            header = Header(stamp=messages.write_stamp(stamp))
            self._states.publish(
                JointState(header=header, name=[*joints], position=[*joints.values()])
            )

    def _send(self, topic: str, command: Command) -> None:
        """Without a stamp it starts on arrival, whatever the robot's clock says."""
        points = [
            JointTrajectoryPoint(
                positions=positions.tolist(),
                velocities=velocities.tolist(),
                time_from_start=Duration(seconds=float(time)).to_msg(),
            )
            for time, positions, velocities in zip(
                command.times, command.positions, command.velocities, strict=True
            )
        ]
        self._controllers[topic].publish(
            JointTrajectory(joint_names=list(command.joints), points=points)
        )


async def main(node: RosNode) -> None:
    settings = read_robot_map(node.parameters)
    if not node.ros.get_namespace().strip("/"):
        raise NicolError("Give this node a namespace, or its topics would be those of the robot.")
    adapter = _Adapter(node, settings)
    await adapter.connect()
    if node.parameters["probe"]:
        node.end()
    else:
        await adapter.serve()


if __name__ == "__main__":
    run_node("ros2_control", main)
