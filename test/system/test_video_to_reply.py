"""A video of a drawn person, through the real pose model and nodes, to the robot's reply."""

import json

import pytest
from cartoon import film
from nicol_interfaces.msg import Gesture, User
from puppet import RAISED, SEAT, body, holding, waving
from stack import Stack, ros_node, until
from std_msgs.msg import Empty, String

from nicol_core.ros.runtime import LATCHED

pytestmark = [pytest.mark.models, pytest.mark.ros]


def test_a_wave_in_a_video_is_answered_unasked_and_a_raised_hand_stops(llm_server, tmp_path):
    wave, stop = waving(start=2, seconds=4, hertz=1.25, width=0.26), holding(RAISED, 10, 3)
    film(video := tmp_path / "visit.mp4", lambda t: body(wave(t), stop(t)), seconds=14)
    llm_server.reply = "Hello there!"
    users, gestures, events, stops = [], [], [], []
    with ros_node() as node:
        node.create_subscription(User, "user", users.append, LATCHED)
        node.create_subscription(Gesture, "gestures", lambda m: gestures.append(m.name), 50)
        node.create_subscription(String, "chat/events", lambda m: events.append(m.data), 50)
        node.create_subscription(Empty, "stop", stops.append, 50)
        with Stack(tmp_path, "--llm", llm_server.url, "--camera", str(video)) as stack:
            until(lambda: "leave" in gestures and not users[-1].present)
            assert "Traceback" not in stack.logs()
    # The model's guesses at the idle hand depend on which frames a busy machine gets to.
    signs = [name for name in gestures if name not in ("grasp", "point")]
    assert signs == ["arrive", "wave", "stop", "leave"] and len(stops) == 1
    said = [event["text"] for event in map(json.loads, events) if "text" in event]
    assert said == ["Hello there!"]
    assert "The user waves at me." in json.dumps(llm_server.requests)
    face = next(user.face for user in users if user.present)
    assert (face.x, face.y, face.z) == pytest.approx((*SEAT[:2], 1.25), abs=0.25)
