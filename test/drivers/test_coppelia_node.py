"""The `coppelia` node on real ROS topics, against the stand-in."""

import signal
import subprocess
import sys

import numpy as np
import pytest
from coppelia_server import StandIn
from nicol_interfaces.msg import BodyState, NodeState, TableObjects
from nicol_interfaces.srv import SetScene
from sensor_msgs.msg import CameraInfo, Image, JointState
from stack import ros_node, until
from std_msgs.msg import Empty
from trajectory_msgs.msg import JointTrajectory

from nicol_core.body import ARMS, EYE_FRAME, REST, Trajectory
from nicol_core.profiles import load_profile, write_profile
from nicol_core.ros import messages
from nicol_core.ros.runtime import LATCHED, LATEST, STREAM
from nicol_core.scene import TableObject
from nicol_drivers.coppelia.simulator import PAUSED

pytestmark = pytest.mark.ros

ARM = ARMS["right"]
TOPICS = {
    "nodes": (NodeState, STREAM),
    "body/state": (BodyState, LATCHED),
    "joint_states": (JointState, LATEST),
    "left_eye_cam/image_raw": (Image, LATEST),
    "left_eye_cam/camera_info": (CameraInfo, LATEST),
    "sim/truth": (TableObjects, LATCHED),
}


@pytest.fixture
def server(tmp_path):
    with StandIn() as server:
        changes = {"port": server.port, "timeout": 20.0, "width": 160, "height": 120}
        write_profile({"coppelia": load_profile()["coppelia"] | changes}, tmp_path / "p.yaml")
        arguments = ["--ros-args", "--params-file", tmp_path / "p.yaml"]
        node = [sys.executable, "-m", "nicol_drivers.coppelia.node"]
        process = subprocess.Popen([*node, *arguments, "--disable-external-lib-logs"])
        yield server
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0


def test_the_node_keeps_the_body_contract(server):
    def lay(name):
        thing = messages.write_object(TableObject("a", name, (0.5, 0.1, 0.8)))
        return service.call(SetScene.Request(objects=[thing]), 60)

    def angle():
        return messages.read_joints(last["joint_states"])["r_joint2"]

    last = {}
    with ros_node() as node:
        for topic, (kind, qos) in TOPICS.items():
            node.create_subscription(kind, topic, lambda m, t=topic: last.update({t: m}), qos)
        arm = node.create_publisher(JointTrajectory, ARM.topic, STREAM)
        stop = node.create_publisher(Empty, "stop", STREAM)
        service = node.create_client(SetScene, "sim/set_scene")
        until(lambda: last.keys() == TOPICS.keys() and last["nodes"].state == NodeState.READY)
        until(lambda: arm.get_subscription_count() and stop.get_subscription_count())
        until(lambda: service.service_is_ready() and not last["body/state"].refusal)
        assert set(last["joint_states"].name) == REST.keys()
        image, lens = last["left_eye_cam/image_raw"], last["left_eye_cam/camera_info"]
        assert (image.header.frame_id, image.width, lens.height) == (EYE_FRAME, 160, 120)

        assert "has no 'piano'" in lay("piano").message
        assert lay("Lemon").ok
        until(lambda: [thing.name for thing in last["sim/truth"].objects] == ["lemon"])

        slowly = Trajectory(ARM.joints, np.array([20.0]), np.array([ARM.rest]))
        until(lambda: arm.publish(messages.write_trajectory(slowly)) or angle() < -0.01)
        stop.publish(Empty())

        def still():
            target, steps = server.sim.targets["r_joint2"], server.steps
            until(lambda: server.steps > steps + 10)
            return server.sim.targets["r_joint2"] == target

        until(still)
        assert angle() > -0.7
        server.sim.pauseSimulation()
        until(lambda: last["body/state"].refusal == PAUSED)
