"""The real nodes over real DDS, with a scripted server in place of the language model."""

import json
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import soundfile
from action_msgs.msg import GoalStatus
from fakes import LEMON_WAV, LlmServer, clip, of_kind
from nicol_interfaces.action import Listen, Step
from nicol_interfaces.msg import Audio, Skill, SkillParameter, SkillSet
from rclpy.action import ActionClient, ActionServer
from stack import Stack, alive, ask, ros_node, until
from std_msgs.msg import String
from std_srvs.srv import Trigger

from nicol_core.audio import Sound
from nicol_core.body import ARMS
from nicol_core.ros.messages import write_audio
from nicol_core.ros.runtime import LATCHED

pytestmark = [pytest.mark.models, pytest.mark.ros]


@pytest.fixture(scope="module")
def llm():
    with LlmServer() as server:
        yield server


@pytest.fixture(scope="module")
def stack(llm, tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("stack"), "--llm", llm.url) as running:
        yield running


@pytest.fixture(scope="module")
def node(stack):
    with ros_node() as running:
        yield running


def arms(stack):
    joints = stack.state()["joints"]
    return [joints[name] for arm in ARMS.values() for name in arm.joints]


def start_moving(stack, text):
    """A turn in the background, once an arm is well on its way."""
    before, turn = arms(stack), ThreadPoolExecutor(1).submit(stack.say, text)
    until(lambda: arms(stack) != pytest.approx(before, abs=0.15))
    return turn


def comes_to_a_halt_short_of_rest(stack):
    def still():
        before = arms(stack)
        time.sleep(1.5)
        return arms(stack) == pytest.approx(before, abs=0.003)

    until(still)
    return arms(stack) != pytest.approx([a for arm in ARMS.values() for a in arm.rest], abs=0.1)


def test_each_kind_of_step_reaches_its_node(stack, llm):
    llm.reply = "<express(happiness)> Sure. (A pear.) <look(pear)> <point(pear)> <wave()> There."
    events = stack.say("Show me the pear")
    assert [event.get("name", event["event"]) for event in events] == (
        ["heard", "express", "say", "thought", "look", "point", "wave", "say", "done"]
    )
    assert all(event["ok"] for event in of_kind(events, "action"))
    assert stack.state()["expression"] == "happiness"
    assert "banana, lemon, pear, red bowl" in llm.requests[-1]["messages"][-1]["content"]


def test_a_bad_tag_an_absent_object_and_a_failing_llm_move_nothing(stack, llm):
    before = arms(stack)
    llm.reply = "<dance(now)> <give(hammer)> <give(lemon)>"
    events = stack.say("Dance")
    assert [event["text"] for event in of_kind(events, "rejected")] == llm.reply.split()[:2] * 3
    llm.raw = [(500, "text/plain", "broken")] * 3
    events += stack.say("Give me the lemon")
    assert "500" in of_kind(events, "error")[0]["text"] and events[-1]["reason"] == "failed"
    assert not of_kind(events, "action") and arms(stack) == pytest.approx(before, abs=0.02)


def test_stop_holds_the_arm_and_the_next_turn_works(stack, llm):
    llm.reply = "<give(banana)> Here."
    turn = start_moving(stack, "Give me the banana")
    stack.request("POST", "stop")
    assert turn.result()[-1]["reason"] == "stopped" and not of_kind(turn.result(), "say")
    assert comes_to_a_halt_short_of_rest(stack)
    llm.reply = "<point(user)>"
    assert of_kind(stack.say("Point at me"), "action")[0]["ok"]


def test_cancelling_a_long_goal_silences_it(node):
    sounds = []
    speaker = node.create_subscription(Audio, "audio/out", sounds.append, 10)
    client = ActionClient(node, Step, "speech/step")
    until(lambda: client.server_is_ready() and speaker.get_publisher_count())
    goal = Step.Goal(kind=Step.Goal.SAY, text="This goes on and on and on, " * 8)
    handle = until(ask(node, client.send_goal_async, goal).result)
    until(lambda: sounds)
    handle.cancel_goal_async()
    assert until(ask(node, handle.get_result_async).result).status == GoalStatus.STATUS_CANCELED
    assert until(lambda: sounds[1:])[0].flush


def test_speech_on_the_audio_topic_starts_a_turn(stack, llm, node):
    llm.reply = "Good morning."
    events = []
    log = node.create_subscription(String, "chat/events", lambda m: events.append(m.data), 50)
    microphone = node.create_publisher(Audio, "audio/in", 200)
    until(lambda: microphone.get_subscription_count() and log.get_publisher_count())
    sound = Sound(*soundfile.read(LEMON_WAV, dtype="float32"))
    for start in range(0, len(sound.samples), 2048):
        microphone.publish(write_audio(Sound(sound.samples[start : start + 2048], sound.rate)))
    heard, said, _ = map(json.loads, until(lambda: len(events) == 3 and events))
    assert heard["t"] > 0 and "lemon" in heard["text"].lower() and said["text"] == "Good morning."


@pytest.fixture(scope="module")
def speak(node):
    """Sends a clip to the microphone's topic, and waits until the turn that it starts is over."""
    microphone, events = node.create_publisher(Audio, "audio/in", 200), []
    log = node.create_subscription(
        String, "chat/events", lambda message: events.append(json.loads(message.data)), 50
    )
    until(lambda: microphone.get_subscription_count() and log.get_publisher_count())
    time.sleep(4)  # for the other ends to discover these, which nothing shows

    def send(name, word):
        events.clear()
        samples = np.pad(clip(name).samples, (8000, 32000))
        for start in range(0, len(samples), 2048):
            microphone.publish(write_audio(Sound(samples[start : start + 2048], 16000)))
        heard = until(lambda: [e for e in of_kind(events, "heard") if word in e["text"].lower()])
        until(lambda: any(e["turn"] == heard[0]["turn"] for e in of_kind(events, "done")))

    return send


def test_speaking_over_the_robot_silences_it_and_cuts_its_history(stack, llm, node, speak):
    sounds = []
    speaker = node.create_subscription(Audio, "audio/out", sounds.append, 10)
    until(speaker.get_publisher_count)
    llm.reply = f"{'Pears ripen in autumn and ' * 11}keep for ever. Look. <point(pear)> The end."
    turn = ThreadPoolExecutor(1).submit(stack.say, "Tell me about the pear")
    until(lambda: sounds)
    llm.reply = "You are welcome."
    speak("thank-you.flac", "thank")
    events = turn.result()
    assert events[-1]["reason"] == "interrupted" and not of_kind(events, "action")
    assert all(event["cut"] for event in of_kind(events, "say"))
    until(lambda: any(sound.text == llm.reply for sound in sounds))
    assert any(sound.flush for sound in sounds) and "for ever" not in json.dumps(llm.requests[-1])
    until(lambda: stack.state()["activity"] == "idle")


def test_a_spoken_stop_ends_a_turn_without_the_llm(stack, llm, speak):
    llm.reply = "<wave()> <wave()> <wave()> <wave()> <wave()>"
    turn = start_moving(stack, "Wave")
    asked = len(llm.requests)
    speak("stop.flac", "stop")
    assert turn.result()[-1]["reason"] == "stopped" and len(llm.requests) == asked
    llm.reply = "<point(user)>"
    (action,) = of_kind(stack.say("Point at me"), "action")
    assert action["ok"], action


def test_listening_on_demand_times_out(node):
    client = ActionClient(node, Listen, "listen")
    until(client.server_is_ready)
    handle = until(ask(node, client.send_goal_async, Listen.Goal(timeout=0.5)).result)
    answer = until(ask(node, handle.get_result_async).result)
    assert (answer.status, answer.result.text) == (GoalStatus.STATUS_SUCCEEDED, "")


def test_another_node_adds_a_skill_and_a_sense(stack, llm, node):
    goals = []

    def execute(handle):
        goals.append((handle.request.name, handle.request.objects[0].name))
        handle.succeed()
        return Step.Result(ok=True)

    ActionServer(node, Step, "test/step", execute)
    weigh = Skill(name="weigh", parameters=[SkillParameter(name="target", objects=True)])
    node.create_publisher(SkillSet, "skills", LATCHED).publish(
        SkillSet(action="/test/step", skills=[weigh])
    )
    sense = node.create_publisher(String, "status", 10)
    llm.reply = "<weigh(pear)>"

    def both_have_arrived():
        """Each end discovers the other in its own time, and a message before that is lost."""
        sense.publish(String(data="It is raining."))
        stack.say("Weigh the pear")
        return goals and "[It is raining.]" in json.dumps(llm.requests)

    until(both_have_arrived)
    assert goals[0] == ("weigh", "pear")


def test_a_new_scene_is_noticed_through_the_camera(stack):
    status, answer = stack.request("PUT", "scene", {"objects": [{"name": "cat", "x": 0.5, "y": 0}]})
    assert status == 400 and "apple" in answer["error"] and len(stack.state()["truth"]) == 4
    scene = [{"name": "apple", "x": 0.5, "y": 0.25}, {"name": "lemon", "x": 0.7, "y": -0.2}]
    assert stack.request("PUT", "scene", {"objects": scene})[0] == 200
    until(lambda: sorted(thing["name"] for thing in stack.state()["objects"]) == ["apple", "lemon"])


def test_two_goals_for_one_arm_take_turns_and_the_stop_service_ends_both(stack, node):
    client, stop = ActionClient(node, Step, "arms/step"), node.create_client(Trigger, "stop")
    until(lambda: client.server_is_ready() and stop.service_is_ready())

    def send_two():
        goal = Step.Goal(kind=Step.Goal.ACTION, name="point", args=["table"])
        handles = [until(ask(node, client.send_goal_async, goal).result) for _ in range(2)]
        return [ask(node, handle.get_result_async) for handle in handles]

    before, results = arms(stack), send_two()
    until(lambda: arms(stack) != pytest.approx(before, abs=0.15))
    assert until(ask(node, stop.call_async, Trigger.Request()).result).success
    assert [until(each.result).result.message for each in results] == ["I was stopped."] * 2
    assert comes_to_a_halt_short_of_rest(stack)
    assert [until(each.result).result.message for each in send_two()] == ["", ""]
    assert stack.request("POST", "enable", {"enabled": True})[0] == 503


def test_a_motion_waits_for_joint_states_that_are_late(stack, llm):
    llm.reply, sim = "<point(user)> You.", stack.pids["sim"]
    os.kill(sim, signal.SIGSTOP)
    try:
        time.sleep(1.2)
        turn = ThreadPoolExecutor(1).submit(stack.say, "Point at me")
        time.sleep(1.5)
    finally:
        os.kill(sim, signal.SIGCONT)
    (action,) = of_kind(turn.result(), "action")
    assert action["ok"], action["message"]


@pytest.mark.parametrize(
    "name", ["sim", "arms", "asr", "chat_manager", "face", "gaze", "objects", "people", "speech"]
)
def test_a_killed_node_ends_the_turn_and_comes_back(stack, llm, name):
    def table():
        state = stack.state()
        return [{(t["id"], t["name"]) for t in state[key]} for key in ("objects", "truth")]

    until(lambda: stack.state()["ready"], 180)
    llm.reply = "Noted."
    earlier, before = stack.say(f"The word is {name}."), table()
    llm.reply = "<point(apple)> <point(lemon)>"
    turn = start_moving(stack, "Point at the apple, and then at the lemon")
    stack.kill(name)
    events = turn.result()
    assert events[-1]["reason"] == "failed" and "has ended" in of_kind(events, "error")[0]["text"]
    stack.wait_for_restart(name)
    assert comes_to_a_halt_short_of_rest(stack) and table() == before
    llm.reply = "<point(user)> You."
    events = stack.say("Point at me")
    (action,) = of_kind(events, "action")
    assert action["ok"] and of_kind(events, "say"), action["message"]
    assert events[0]["turn"] == earlier[0]["turn"] + 2
    assert f"The word is {name}." in json.dumps(llm.requests[-1])


def test_the_microphone_is_heard_after_those_restarts(llm, speak):
    llm.reply = "You are welcome."
    speak("thank-you.flac", "thank")
    assert "thank" in llm.requests[-1]["messages"][-1]["content"].lower()


def test_no_request_of_a_burst_is_lost(stack, llm):
    llm.reply = "(Hm.)"
    with ThreadPoolExecutor(20) as pool:
        answers = pool.map(lambda _: stack.request("POST", "say", {"text": "Hi"}), range(20))
        assert [status for status, _ in answers] == [200] * 20


def test_the_memory_is_erased_just_after_a_restart(stack):
    assert stack.request("GET", "memory")[1]["memory"]
    stack.kill("chat_manager")
    assert stack.request("DELETE", "memory")[0] == 200
    stack.wait_for_restart("chat_manager")
    assert "The word is" not in json.dumps(stack.request("GET", "memory")[1])


def test_what_an_operator_has_set_outlasts_restarts(stack):
    stack.request("POST", "mute", {"microphone": True})
    stack.request("POST", "operator", {"enabled": True})
    stack.request("PUT", "vocabulary", {"vocabulary": ["apple", "kazoo"]})
    for name in ("objects", "chat_manager", "console"):
        stack.kill(name)
        stack.wait_for_restart(name)
    until(lambda: stack.state()["operator"])
    assert stack.state()["muted"] == {"microphone": True, "voice": False}
    assert stack.request("GET", "vocabulary")[1] == {"vocabulary": ["apple", "kazoo"]}


def test_no_node_outlives_the_supervisor(stack):
    """Last, since it ends the stack."""
    assert "Traceback" not in stack.logs()
    stack.process.kill()
    until(lambda: not any(map(alive, stack.pids.values())))
