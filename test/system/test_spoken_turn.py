"""The whole robot, with every model real."""

import signal

import numpy as np
import pytest
from fakes import LEMON_WAV, of_kind
from nicol_interfaces.msg import Audio
from stack import Stack, alive, ros_node, until

pytestmark = [pytest.mark.models, pytest.mark.ros]


def places(objects):
    return {thing["name"]: np.array([thing[axis] for axis in "xyz"]) for thing in objects}


def test_give_me_the_lemon_and_then_ctrl_c(tmp_path):
    with Stack(tmp_path) as stack, ros_node() as node:
        voice = []
        speaker = node.create_subscription(Audio, "audio/out", voice.append, 10)
        until(speaker.get_publisher_count)
        state = stack.state()
        before, seen = places(state["truth"]), places(state["objects"])
        assert seen.keys() == before.keys() == {"banana", "lemon", "pear", "red bowl"}
        assert all(np.linalg.norm(seen[name] - before[name]) < 0.04 for name in seen)

        _, events = stack.request("POST", "say", LEMON_WAV.read_bytes(), "audio/wav")

        lemon = next(thing["id"] for thing in state["objects"] if thing["name"] == "lemon")
        gives = [event for event in of_kind(events, "action") if event["name"] == "give"]
        assert "lemon" in events[0]["text"].lower(), events
        assert [(give["object_ids"], give["ok"]) for give in gives] == [([lemon], True)], events
        assert of_kind(events, "say") and events[-1]["reason"] == "finished"
        assert np.abs(until(lambda: voice)[0].samples).max() > 10_000
        after = places(stack.state()["truth"])
        moved = {name: after[name] - before[name] for name in before}
        assert moved["lemon"][0] > 0.1 and abs(moved.pop("lemon")[2]) < 0.02
        assert all(np.linalg.norm(shift) < 0.01 for shift in moved.values())

        assert len(set(stack.pids.values())) == 11
        stack.process.send_signal(signal.SIGINT)
        assert stack.process.wait(60) == 0
        assert not any(map(alive, stack.pids.values()))
        assert "Traceback" not in stack.output + stack.logs() and "killing" not in stack.output
