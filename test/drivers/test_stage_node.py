"""`sim/edit_scene` of the real `sim` node."""

import signal
import subprocess
import sys

import pytest
from nicol_interfaces.msg import TableObjects
from nicol_interfaces.srv import EditScene
from sensor_msgs.msg import Image
from stack import ros_node, until

from nicol_core.profiles import load_profile, write_profile
from nicol_core.ros import messages
from nicol_core.ros.runtime import LATCHED, LATEST
from nicol_core.scene import TableObject

pytestmark = pytest.mark.ros


@pytest.fixture
def node(tmp_path):
    write_profile({"sim": load_profile()["sim"]}, tmp_path / "p.yaml")
    arguments = ["--ros-args", "--params-file", tmp_path / "p.yaml", "--disable-external-lib-logs"]
    process = subprocess.Popen([sys.executable, "-m", "nicol_drivers.sim.node", *arguments])
    try:
        with ros_node() as node:
            yield node
    finally:
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0


def test_an_edit_reaches_the_truth_and_the_eye(node):
    def edit(identity="", name="", x=0.0, y=0.0, remove=False):
        thing = messages.write_object(TableObject(identity, name, (x, y, 0.0)))
        return service.call(EditScene.Request(object=thing, remove=remove), 60)

    def truth():
        return {thing.id: thing for thing in last["truth"].objects}

    def purple_column():
        """Of the stress ball in the eye's picture, or 0."""
        rgb = messages.read_image(last["eye"]).astype(int)
        columns = (rgb[..., [0, 2]].min(axis=2) - rgb[..., 1] > 30).nonzero()[1]
        return columns.mean() if len(columns) else 0

    last = {}
    node.create_subscription(TableObjects, "sim/truth", lambda m: last.update(truth=m), LATCHED)
    node.create_subscription(Image, "left_eye_cam/image_raw", lambda m: last.update(eye=m), LATEST)
    service = node.create_client(EditScene, "sim/edit_scene")
    until(lambda: len(last) == 2 and service.service_is_ready())
    others = truth().keys()
    assert not purple_column()

    ball = edit(name="stress ball", x=0.72, y=0.25).id
    assert until(lambda: truth().get(ball)).attributes[0].startswith("orientation: ")
    assert until(purple_column) < 320
    refused = edit(ball, x=0.52, y=-0.1)
    assert not refused.ok and "the lemon is in the way" in refused.message
    assert edit(ball, x=0.72, y=-0.25).id == ball
    until(lambda: purple_column() > 320 and truth()[ball].position.y < -0.2)
    assert edit(ball, remove=True).ok
    until(lambda: not purple_column() and truth().keys() == others)
