"""The `avatar` node as a process, with MuJoCo and with a stand-in for an XR engine."""

import asyncio
import contextlib
import io
import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from nicol_interfaces import msg
from nicol_interfaces.action import Step
from PIL import Image
from rclpy.action import ActionClient
from sensor_msgs.msg import CompressedImage
from stack import ros_node, until
from std_msgs.msg import Empty, String

from nicol_avatar.relay import Relay
from nicol_avatar.skills import SKILLS
from nicol_bench.virtual_time import run_virtually
from nicol_core.errors import NicolError
from nicol_core.ros import messages
from nicol_core.ros.runtime import LATCHED, STREAM
from nicol_core.ros.skills import read_skill, write_call
from nicol_core.scene import TableObject
from nicol_core.skills import STOPPED, Call, HaltError
from nicol_core.view import AvatarView

pytestmark = pytest.mark.ros

RED = TableObject("red-cube", "cube", (1.0, 0.5, 1.0))


def command(setting):
    options = ["--disable-external-lib-logs", "-p", setting]
    return [sys.executable, "-m", "nicol_avatar.node", "--ros-args", *options]


class Chat:
    """The chat manager's and the console's ends."""

    def __init__(self, node, process):
        self.node, self.process, self.views, offers = node, process, [], []
        node.create_subscription(msg.View, "avatar/view", self.views.append, LATCHED)
        node.create_subscription(msg.SkillSet, "skills", offers.append, LATCHED)
        until(lambda: offers)
        assert tuple(map(read_skill, offers[0].skills)) == SKILLS
        self._client = ActionClient(node, Step, offers[0].action)
        until(self._client.server_is_ready)

    def start(self, name, *arguments):
        return self._ask(lambda: self._client.send_goal_async(write_call(Call(name, arguments))))

    def cancel(self, goal):
        self._ask(goal.cancel_goal_async)

    def result(self, goal):
        return self._ask(goal.get_result_async).result

    def act(self, name, *arguments):
        result = self.result(self.start(name, *arguments))
        return result.ok, result.message

    def view(self, goals):
        return until(lambda: self.views and self.views[-1].goals == goals and self.views[-1])

    def watch(self):
        pictures = []
        topic = "avatar/image/compressed"
        self.node.create_subscription(CompressedImage, topic, pictures.append, LATCHED)
        return pictures

    def _ask(self, send):
        """From the ROS thread: rclpy drops an answer that overtakes another thread's send."""
        sent = self.node.executor.create_task(send)
        until(lambda: sent.done() and sent.result().done())
        return sent.result().result()


@contextlib.contextmanager
def running(setting):
    process = subprocess.Popen(command(setting))
    try:
        with ros_node() as node:
            yield Chat(node, process)
    finally:
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0


def test_every_goal_is_followed_by_a_view_and_the_picture_follows_the_scene():
    with running("scene:=cubes") as chat:
        assert "red-cube" in [each.id for each in chat.view(0).objects]
        pictures = chat.watch()
        first = bytes(until(lambda: pictures)[0].data)
        assert Image.open(io.BytesIO(first)).size == (960, 600)
        assert chat.act("TakeObject", RED) == (True, "I hold the red cube.")
        assert chat.view(1).held == "red-cube"
        until(lambda: bytes(pictures[-1].data) != first)
        assert not chat.act("PlaceObject", RED)[0]
        assert not chat.act("MoveBy", "far", "away")[0]
        chat.view(3)
        stop = chat.node.create_publisher(Empty, "stop", STREAM)
        until(stop.get_subscription_count)
        for goals, end in ((4, chat.cancel), (5, lambda _: stop.publish(Empty()))):
            heading, goal = chat.views[-1].heading, chat.start("RotateBy", "720")
            until(lambda heading=heading: chat.views[-1].heading != heading)
            end(goal)
            assert chat.result(goal).message == STOPPED
            assert chat.view(goals).heading != pytest.approx(heading)


class Engine:
    """Like Unity's connector, it has plain topics only. It never finishes a walk."""

    def __init__(self, node):
        self.goals, self.cancels, self._ended = [], [], 0
        self.views = node.create_publisher(msg.View, "avatar/engine/view", 10)
        self.pictures = node.create_publisher(CompressedImage, "avatar/engine/picture", 10)
        self.results = node.create_publisher(String, "avatar/engine/result", 10)
        self._node = node
        cancels = node.create_subscription(String, "avatar/engine/cancel", self._on_cancel, 10)
        goals = node.create_subscription(String, "avatar/engine/goal", self._on_goal, 10)
        for each in (self.views, self.pictures, self.results):
            until(each.get_subscription_count)
        for each in (cancels, goals):
            until(each.get_publisher_count)

    def _on_goal(self, message):
        self.goals.append(goal := json.loads(message.data))
        if goal["name"] != "MoveBy":
            self.results.publish(String(data="not JSON"))
            self._end(goal, goal["name"] == "TakeObject")

    def _on_cancel(self, message):
        self.cancels.append(cancel := json.loads(message.data))
        self._end(cancel, False)

    def _end(self, goal, ok):
        self._ended += 1
        view = AvatarView((0.0, 0.0, 1.6), 0.0, (RED,), "red-cube")
        self.views.publish(
            messages.write_view(view, self._ended, self._node.get_clock().now().to_msg())
        )
        result = {"id": goal["id"], "ok": ok, "message": "Got it." if ok else "It is stuck."}
        self.results.publish(String(data=json.dumps(result)))


def test_an_engine_takes_the_place_of_mujoco_over_plain_topics():
    with running("engine:=external") as chat:
        engine, pictures = Engine(chat.node), chat.watch()
        assert chat.act("TakeObject", RED) == (True, "Got it.")
        assert chat.view(1).held == "red-cube"
        assert chat.act("ScaleObject", RED, "2") == (False, "It is stuck.")
        walk = chat.start("MoveBy", "0", "1.5")
        until(lambda: len(engine.goals) == 3)
        chat.cancel(walk)
        assert chat.result(walk).message == STOPPED
        chat.view(3)
        assert engine.cancels == [{"id": engine.goals[2]["id"]}]
        assert [goal["args"] for goal in engine.goals] == [
            {"object": "red-cube"},
            {"object": "red-cube", "factor": 2},
            {"right": 0, "forward": 1.5},
        ]
        engine.pictures.publish(CompressedImage(format="jpeg", data=b"picture"))
        assert bytes(until(lambda: pictures)[0].data) == b"picture"
        assert "mujoco" not in Path(f"/proc/{chat.process.pid}/maps").read_text()


@pytest.mark.parametrize(
    "connected_until, message, sent",
    [(-1, "No XR engine is connected", 0), (5, "has gone", 1), (999, "within 60 seconds", 1)],
)
def test_an_absent_or_silent_engine_is_a_clear_failure(connected_until, message, sent):
    goals, cancels = [], []
    relay = Relay(
        goals.append, cancels.append, lambda: asyncio.get_running_loop().time() < connected_until
    )
    with pytest.raises(HaltError, match=message):
        run_virtually(relay.perform("GetEnvironment", {}))
    assert len(goals) == len(cancels) == sent


def test_only_a_well_formed_result_with_the_goals_id_ends_it():
    def answer(text):
        identity = json.loads(text)["id"]
        for bad in ("[]", "[" * 9000, json.dumps({"id": identity, "ok": "yes"})):
            with pytest.raises(NicolError, match="A result is"):
                relay.on_result(bad)
        relay.on_result(json.dumps({"id": "earlier", "ok": False}))
        relay.on_result(json.dumps({"id": identity, "ok": True, "message": "Two\nlines."}))
        relay.on_result(json.dumps({"id": identity, "ok": False}))

    relay = Relay(answer, pytest.fail, lambda: True)
    assert run_virtually(relay.perform("GetEnvironment", {})) == "Two lines."


def test_an_unknown_engine_is_refused_in_one_line():
    ended = subprocess.run(command("engine:=unity"), capture_output=True, text=True, timeout=60)
    assert ended.returncode == 1
    assert ended.stderr == "avatar.engine must be one of mujoco, external, not 'unity'.\n"
