"""What RViz, Foxglove and ROS's monitors get from a real `console` node."""

import contextlib
import json
import socket
import subprocess
import sys
import urllib.request

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import Point
from nicol_interfaces.msg import Gesture, TableObjects, User
from sensor_msgs.msg import CameraInfo, Image, JointState
from stack import ros_node, until
from std_msgs.msg import Header
from visualization_msgs.msg import Marker, MarkerArray

from nicol_core.body import EYE_FRAME, REST
from nicol_core.camera import Camera, Lens
from nicol_core.kinematics import Kinematics
from nicol_core.ros import messages
from nicol_core.ros.runtime import LATCHED, LATEST
from nicol_core.scene import TableObject

pytestmark = pytest.mark.ros

PEAR = TableObject("7", "pear", (0.6, 0.1, 0.84), (0.06, 0.06, 0.08))
LENS = Lens(640, 480, 200, 200, 320, 240)
HAND, TARGET = Point(x=1.0, y=0.2, z=1.0), Point(x=0.6, y=0.1, z=0.8)


@contextlib.contextmanager
def started(module, *settings):
    arguments = ["--ros-args", "--disable-external-lib-logs"]
    arguments += [word for setting in settings for word in ("-p", setting)]
    with subprocess.Popen([sys.executable, "-m", module, *arguments]) as process:
        try:
            yield process
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def node():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    settings = f"port:={port}", "nodes:=[console, face, arms]"
    with started("nicol_console.node", *settings), ros_node() as node:
        node.port = port
        node.tables = node.create_publisher(TableObjects, "objects", LATCHED)
        node.users = node.create_publisher(User, "user", LATCHED)
        yield node


@contextlib.contextmanager
def watching(node, kind, topic):
    received = []
    subscription = node.create_subscription(kind, topic, received.append, 50)
    yield received
    node.executor.create_task(node.destroy_subscription, subscription)


def show(node, things, present):
    node.tables.publish(messages.write_objects(things, node.get_clock().now().to_msg()))
    user = User(present=present, face=Point(x=1.4, z=1.2), hand_seen=True, hand=HAND)
    user.keypoint_names, user.keypoints = ["left_elbow", "left_wrist"], [Point(x=1.2), HAND]
    user.camera, user.pixels = EYE_FRAME, [Point(x=0.1, y=0.1), Point(x=0.3, y=0.1)]
    node.users.publish(user)


def test_diagnostics_tell_of_a_node_that_is_well_warns_has_died_or_never_came(node):
    def status(name, level):
        statuses = (status for array in list(arrays) for status in array.status)
        return next((s for s in statuses if (s.name, s.level) == (name, level)), None)

    def knows(pid):
        with urllib.request.urlopen(f"http://127.0.0.1:{node.port}/api/state") as response:
            return json.load(response)["nodes"]["face"] == {"state": "ready", "pid": pid}

    with watching(node, DiagnosticArray, "/diagnostics") as arrays:
        with started("nicol_actions.face.node") as face:
            well = until(lambda: status("face", DiagnosticStatus.OK))
            until(lambda: status("console", DiagnosticStatus.OK))
            until(lambda: knows(face.pid))
            face.kill()
        assert {v.key: v.value for v in well.values} == {"state": "ready", "pid": str(face.pid)}
        assert until(lambda: status("face", DiagnosticStatus.ERROR)).message == "down"
        assert status("arms", DiagnosticStatus.STALE)
        arrays.clear()
        unlatched = node.create_publisher(TableObjects, "sim/truth", 1)
        warned = until(lambda: status("console", DiagnosticStatus.WARN))
        node.destroy_publisher(unlatched)
        assert warned.message.startswith("ready: A publisher on sim/truth cannot be heard")


def test_markers_follow_the_objects_the_user_and_the_pointing(node):
    def drawn(*groups):
        markers = arrays[-1].markers if arrays else []
        return {marker.ns for marker in markers} == {"", "table", *groups} and markers

    gestures = node.create_publisher(Gesture, "gestures", 1)
    point = Gesture(name=Gesture.POINT, target=TARGET, object_ids=["7"])
    show(node, [PEAR], present=True)
    with watching(node, MarkerArray, "markers") as arrays:
        markers = until(
            lambda: gestures.publish(point) or drawn("objects", "names", "user", "pointing")
        )
        show(node, [], present=False)
        until(drawn)
    assert markers[0].action == Marker.DELETEALL
    assert {marker.header.frame_id for marker in markers} == {"world"}
    by_kind = {(marker.ns, marker.type): marker for marker in markers}
    box = by_kind["objects", Marker.CUBE]
    assert (box.pose.position.x, box.scale.z) == (0.6, 0.08)
    assert by_kind["names", Marker.TEXT_VIEW_FACING].text == "pear"
    assert by_kind["user", Marker.LINE_LIST].points == [Point(x=1.2), HAND]
    assert by_kind["pointing", Marker.ARROW].points == [HAND, TARGET]


def test_the_eye_is_read_and_annotated_only_while_someone_looks(node):
    def film():
        header = Header(stamp=node.get_clock().now().to_msg(), frame_id=EYE_FRAME)
        joints.publish(
            JointState(header=header, name=[*REST], position=[*map(float, REST.values())])
        )
        infos.publish(messages.write_lens(LENS, header))
        frames.publish(messages.write_image(np.zeros((480, 640, 3), np.uint8), header))

    def inked():
        return messages.read_image(images[-1]).any(axis=2) if images else np.zeros((480, 640), bool)

    joints = node.create_publisher(JointState, "joint_states", LATEST)
    infos = node.create_publisher(CameraInfo, f"{EYE_FRAME}/camera_info", LATEST)
    frames = node.create_publisher(Image, f"{EYE_FRAME}/image_raw", LATEST)
    show(node, [PEAR], present=True)
    with watching(node, Image, f"{EYE_FRAME}/image_annotated") as images:
        until(lambda: film() or (inked()[48, 128] and inked()[100:].any()))
        rows, columns = np.nonzero(inked()[100:])
        assert images[-1].header.frame_id == EYE_FRAME
        show(node, [], present=False)
        until(lambda: not inked().any())  # without another frame
    (body := Kinematics()).set(REST)
    u, v = Camera(LENS, body.position(EYE_FRAME), body.rotation(EYE_FRAME)).project(PEAR.position)[
        0
    ]
    assert columns.min() < u < columns.max() < u + 50 and v - 50 < rows.min() + 100 < v
    until(lambda: not frames.get_subscription_count())
