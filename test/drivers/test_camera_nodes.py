"""Frames on real ROS topics: into a feed, out of the `camera` node, and through the console."""

import asyncio
import contextlib
import subprocess
import sys

import numpy as np
import pytest
from aiohttp.test_utils import TestClient, TestServer
from footage import video
from geometry_msgs.msg import Point
from nicol_interfaces.msg import Gesture, NodeState, User
from rcl_interfaces.msg import SetParametersResult
from rclpy.qos import ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, Image
from stack import ros_node
from std_msgs.msg import Header

from nicol_console.commands import RosCommands
from nicol_console.live import Live
from nicol_console.server import console_app
from nicol_console.state import ConsoleState
from nicol_core.camera import Lens
from nicol_core.ros import camera, messages
from nicol_core.ros.runtime import LATCHED, LATEST, SENSOR, STREAM, RosNode

pytestmark = pytest.mark.ros


@pytest.fixture
def run(monkeypatch):
    """Runs `scenario(node)` on a node that keeps its warnings in `warnings`."""
    monkeypatch.setattr(camera, "_CHECK", 0.02)

    async def start(scenario):
        with ros_node() as other:
            node = RosNode("objects")
            node.warnings = []
            monkeypatch.setattr(node.ros.get_logger(), "warning", node.warnings.append)
            other.executor.add_node(node.ros)
            try:
                await asyncio.wait_for(scenario(node), 60)
                assert not node.ended.done()
            finally:
                for task in node.tasks:
                    task.cancel()
        node.ros.destroy_node()

    return lambda scenario: asyncio.run(start(scenario))


async def until(condition):
    while not condition():
        await asyncio.sleep(0.01)


def picture(grey=0, name="cam", size=(48, 64)):
    return messages.write_image(np.full((*size, 3), grey, np.uint8), Header(frame_id=name))


async def first_frame(feed, publish):
    """A message that is sent before the two ends have met is lost."""
    while True:
        publish()
        with contextlib.suppress(TimeoutError):
            return await asyncio.wait_for(feed.next(), 0.1)


def test_cameras_of_either_kind_come_and_go_and_each_frame_comes_once(run, monkeypatch):
    greys, deliver = [], camera.CameraFeed._on_image
    monkeypatch.setattr(
        camera.CameraFeed,
        "_on_image",
        lambda feed, image: (greys.append(image.data[0]), deliver(feed, image)),
    )

    async def scenario(node):
        def subscribed():
            infos = node.ros.get_subscriptions_info_by_topic("/cam/image_raw")
            return sorted(each.qos_profile.reliability for each in infos)

        async def lossless(publisher):
            await first_frame(feed, lambda: publisher.publish(picture()))
            for grey in range(1, 11):
                publisher.publish(picture(grey, size=(480, 640)))
                await until(lambda grey=grey: grey in greys)
            assert [grey for grey in greys if grey] == list(range(1, 11))
            greys.clear()

        feed = camera.CameraFeed(node, "cam")
        reliable = node.publisher(Image, "cam/image_raw", LATEST)
        await until(lambda: subscribed() == [ReliabilityPolicy.RELIABLE])
        await lossless(reliable)
        hasty = node.publisher(Image, "cam/image_raw", SENSOR)
        await until(lambda: len(subscribed()) == 2)
        await lossless(reliable)
        node.ros.destroy_publisher(reliable)
        await until(lambda: subscribed() == [ReliabilityPolicy.BEST_EFFORT])
        await feed.next()
        assert (await first_frame(feed, lambda: hasty.publish(picture(77)))).picture().max() == 77
        assert node.warnings == []

    run(scenario)


def test_a_frame_gets_its_time_and_the_calibration_for_its_size(run):
    async def scenario(node):
        async def frame_where(wanted, name="cam"):
            while not wanted(frame := await first_frame(feed, lambda: send(picture(name=name)))):
                pass
            return frame

        infos = node.publisher(CameraInfo, "cam/camera_info", LATCHED)
        send = node.publisher(Image, "cam/image_raw", LATEST).publish
        infos.publish(info := messages.write_lens(Lens(640, 480, 300, 310, 320, 240), Header()))
        before, feed = messages.seconds(node.now()), camera.CameraFeed(node, "cam")
        frame = await frame_where(lambda frame: frame.lens)
        assert frame.lens == Lens(64, 48, 30, 31, 32, 24) and frame.stamp > before
        await frame_where(lambda frame: not frame.lens, name="another")
        infos.publish(info)
        await frame_where(lambda frame: frame.lens, name="another")
        for _ in range(3):
            infos.publish(CameraInfo())
            await frame_where(lambda frame: not frame.lens, name="another")
        assert node.warnings == ["/cam/camera_info: The camera is not calibrated."]

    run(scenario)


def test_the_silent_topic_of_an_expected_camera_is_named_once(run, monkeypatch):
    monkeypatch.setattr(camera, "_SILENCE", 0.2)

    async def scenario(node):
        camera.CameraFeed(node, "spare", expected=False)
        feed = camera.CameraFeed(node, "cam")
        await until(lambda: node.warnings)
        node.warn(node.warnings[0])
        images = node.publisher(Image, "cam/image_raw", LATEST)
        while len(node.warnings) < 2:
            await first_frame(feed, lambda: images.publish(picture()))
        first, second = node.warnings
        assert "/cam/image_raw" in first and "/cam/camera_info" in second

    run(scenario)


def test_a_video_starts_when_the_robot_is_ready_and_all_of_it_arrives(run, tmp_path):
    settings = ["-p", f"source:={video(tmp_path / 'a.mp4', count=12)}", "-p", "wait_for:=[objects]"]
    command = [sys.executable, "-m", "nicol_drivers.camera.node", "--ros-args", *settings]

    async def scenario(node):
        reports, stamps = [], []
        node.subscribe(NodeState, "nodes", lambda m: reports.append((m.name, m.state)), STREAM)
        node.subscribe(Image, "user_cam/image_raw", lambda m: stamps.append(m.header.stamp), STREAM)
        node.spawn(node.report_state())
        await until(lambda: reports.count(("camera", "ready")) > 2)
        assert not stamps
        node.ready()
        await until(lambda: len(stamps) == 6)
        assert all(np.diff([messages.seconds(stamp) for stamp in stamps]) > 0)

    with subprocess.Popen([*command, "--disable-external-lib-logs"]) as process:
        try:
            run(scenario)
        finally:
            process.terminate()
    assert process.returncode == 0


def test_the_console_shows_the_user_and_sets_the_vocabulary(run):
    def judge(parameters):
        return SetParametersResult(successful=bool(parameters[0].value), reason="Name one.")

    async def scenario(node):
        async def ask(method, *names):
            body = {"vocabulary": names}
            response = await client.request(method, "/api/vocabulary", json=body)
            return response.status, await response.json()

        robot = RosCommands(node, ConsoleState(node, [], ""))
        async with TestClient(TestServer(console_app(robot, Live()))) as client:
            assert (await ask("GET"))[0] == (await ask("PUT", "cup"))[0] == 503
            node.ros.declare_parameter("vocabulary", ["pear"])
            node.ros.add_on_set_parameters_callback(judge)
            assert await ask("PUT", "crème brûlée", "1") == (200, {"ok": True})
            assert await ask("PUT") == (400, {"error": "Name one."})
            assert await ask("GET") == (200, {"vocabulary": ["crème brûlée", "1"]})
        users = node.publisher(User, "user", LATCHED)
        users.publish(User(present=True, face=Point(x=1.5, z=1.25)))
        gestures = node.publisher(Gesture, "gestures", STREAM)
        await until(lambda: robot.state()["user"] and gestures.get_subscription_count())
        assert robot.state()["user"] == {"face": {"x": 1.5, "y": 0, "z": 1.25}, "hand": None}
        users.publish(User(present=False))
        gestures.publish(Gesture(name="point", object_ids=["3"]))
        await until(lambda: robot.state()["gesture"] and not robot.state()["user"])
        assert robot.state()["gesture"]["object_ids"] == ["3"]

    run(scenario)
