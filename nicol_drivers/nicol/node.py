"""The `nicol` node: the real robot, behind the body contract."""

import asyncio
import math

from sensor_msgs.msg import JointState
from std_msgs.msg import Header

from nicol_core.body import REST, Joints
from nicol_core.ros.driver import Interlock, serve_body
from nicol_core.ros.runtime import LATEST, RosNode, run_node
from nicol_core.settings.hardware import NicolSettings
from nicol_drivers.nicol.robot import NicolRobot
from nicol_drivers.nicol.wrists import UNCHECKED, is_confirmed

_MOVING, _RESTING = 0.04, 0.2  # s between joint states
_VISIBLE = 1e-3  # rad


def _moved(joints: Joints, before: Joints) -> bool:
    return any(abs(a - before.get(name, math.inf)) > _VISIBLE for name, a in joints.items())


async def _tell_joints(node: RosNode, robot: NicolRobot, dry_run: bool) -> None:
    """A joint is told only if it was measured anew, so that silence reaches the other nodes."""
    topics = ["joint_states", "body/planned_joint_states"] if dry_run else ["joint_states"]
    publishers = [node.publisher(JointState, topic, LATEST) for topic in topics]
    told: list[Joints] = [{} for _ in topics]
    due = 0.0
    while True:
        await asyncio.sleep(_MOVING)
        postures = [robot.measured, robot.posture][: len(topics)]
        if node.loop.time() < due and not any(map(_moved, postures, told)):
            continue
        if fresh := robot.take_fresh():
            header, told, due = Header(stamp=node.now()), postures, node.loop.time() + _RESTING
            for publisher, posture in zip(publishers, postures, strict=True):
                angles = [posture[name] for name in fresh]
                publisher.publish(JointState(header=header, name=fresh, position=angles))
        if len(postures[0]) == len(REST):
            node.ready()


async def main(node: RosNode) -> None:
    settings = node.settings(NicolSettings)
    interlock = Interlock(node, needs_operator=not settings.dry_run, dry_run=settings.dry_run)
    unchecked = "" if settings.dry_run or is_confirmed(settings) else UNCHECKED
    robot = NicolRobot(settings, lambda fault: interlock.fault(fault or unchecked), node.warn)
    serve_body(node, robot, interlock)
    node.spawn(robot.run())
    node.spawn(_tell_joints(node, robot, settings.dry_run))


if __name__ == "__main__":
    run_node("nicol", main)
