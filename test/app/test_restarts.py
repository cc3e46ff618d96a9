"""What outlasts a node, and how it is restarted. `test_nodes` kills the real ones."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from fakes import Robot, ScriptedLlm, now, of_kind, settings, speech, table
from stack import alive, until

from nicol_app.start.graph import Process
from nicol_app.start.supervisor import Supervisor
from nicol_avatar.scenes import load_scene
from nicol_avatar.world import AvatarWorld
from nicol_bench.virtual_time import run_virtually
from nicol_chat.llm.port import Slot
from nicol_chat.memory.store import MemoryFile
from nicol_chat.turns.conversation import Conversation
from nicol_chat.turns.recovery import RestartRecovery
from nicol_console.live import Live
from nicol_core.restart_state import RestartState, begin_run
from nicol_core.watchdog import HUNG_SIGNAL
from nicol_drivers.sim.world import World
from nicol_perception.objects.identities import Identities

pytestmark = pytest.mark.ros


@pytest.fixture(autouse=True)
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    ((variable, folder),) = begin_run().items()
    monkeypatch.setenv(variable, folder)
    return Path(folder)


def chat_manager(*replies, plans=(), asides=(), **changes):
    def on_event(event):
        continuity.follow(event)
        events.append(event)

    llm, events = ScriptedLlm(*replies, plans=plans, asides=asides), []
    changes |= {"plan": "first", "hints": False} if plans else {}
    conversation = Conversation(settings(**changes), Robot("pear", "lemon"), on_event, llm, now)
    continuity = RestartRecovery(conversation, RestartState("chat"))
    conversation.on_afresh = continuity.save
    continuity.end_unfinished()
    return conversation, continuity, llm, events


def test_the_folder_is_private_and_only_that_of_a_killed_starter_is_removed(run):
    script = "import os; from nicol_core.restart_state import begin_run; begin_run(); os._exit(0)"
    subprocess.run([sys.executable, "-c", script], check=True)
    (left,) = set(run.parent.iterdir()) - {run}
    begin_run()
    assert not left.exists() and run.stat().st_mode & 0o777 == 0o700


def test_state_that_cannot_be_saved_is_not_left_stale(run):
    (keep := RestartState("node")).save("secret")
    (run / "node.new").mkdir()
    keep.save("erased")
    assert keep.recall() is None


def test_a_new_chat_manager_knows_the_history_the_memory_and_the_open_question():
    async def scenario():
        first, *_ = chat_manager("Hello.", "Which one?")
        await first.turn("My name is Ada.")
        await first.turn("Point at the pear or the lemon.")
        second, _, llm, _ = chat_manager("<point(pear)>")
        events = await second.turn("The pear.")
        assert events[0]["turn"] == 3 and of_kind(events, "action")[0]["args"] == ["pear"]
        assert "Ada" in str(llm.prompts[0]) and "Ada" in json.dumps(second.memory.entries())

    run_virtually(scenario())


@pytest.mark.parametrize("step", ["after(60, seconds)", "when(it rains)"])
def test_a_request_for_later_runs_once_whatever_restarts_come_between(step):
    async def wait(conversation, seconds):
        conversation.rest()
        await asyncio.sleep(seconds)

    async def scenario():
        first, *_ = chat_manager(plans=[f"{step}; give(pear)"])
        assert not of_kind(await first.turn("The pear, but later."), "action")
        for done in (["pear"], []):
            successor, _, _, events = chat_manager("Enjoy.", plans=["talk"], asides=["yes"])
            await wait(successor, 30)
            assert not events
            successor.add_status("It rains.")
            await wait(successor, 60)
            assert [event["args"][0] for event in of_kind(events, "action")] == done

    run_virtually(scenario())


def test_a_game_keeps_its_secret_over_a_restart():
    async def scenario():
        first, *_ = chat_manager(plans=["spy"])
        clue = speech(await first.turn("Let us play I spy."))
        secret = "pear" if clue.endswith("P.") else "lemon"
        second, *_ = chat_manager(plans=["talk"])
        assert speech(await second.turn(f"The {secret}?")).startswith(f"Yes, it is the {secret}")

    run_virtually(scenario())


def test_a_game_keeps_the_users_answers_over_a_restart():
    async def scenario():
        first, *_ = chat_manager(plans=["guess"])
        assert speech(await first.turn("Guess my object.")).endswith("Is it the pear?")
        assert speech(await first.turn("Wrong.")) == "Is it the lemon?"
        second, *_ = chat_manager(plans=["talk"])
        assert speech(await second.turn("Wrong again.")).startswith("I give up.")

    run_virtually(scenario())


def test_the_planner_keeps_its_dialogue_over_a_restart():
    async def scenario():
        first, *_ = chat_manager(plans=["GetFeedback(Sweet or sour?)"])
        await first.turn("A snack, please.")
        second, _, llm, _ = chat_manager("Enjoy.", plans=["give(lemon)"])
        await second.turn("Sour.")
        asked, _, answered = (message.content for message in llm.planning[0][-3:])
        assert "A snack" in asked and "Sweet or sour?" in answered

    run_virtually(scenario())


@pytest.mark.parametrize("reset", [False, True])
def test_it_ends_the_turn_that_its_predecessor_was_in(reset):
    async def scenario():
        first, *_ = chat_manager("Sure. <point(pear)> There.", overlap=False)
        turn = asyncio.create_task(first.turn("Point at the pear."))
        await asyncio.sleep(3)
        if reset:
            first.reset()
        second, _, llm, events = chat_manager("Yes.")
        assert [(e["event"], e["turn"]) for e in events] == [("error", 1), ("done", 1)]
        assert chat_manager()[3] == []
        await second.turn("Are you there?")
        exchange = [message.content for message in llm.prompts[0][-3:-1]]
        assert (exchange == ["Point at the pear.", "Sure."]) is not reset
        await turn

    run_virtually(scenario())


def test_it_also_ends_an_operators_turn_that_had_sent_no_event():
    async def scenario():
        first, continuity, *_ = chat_manager()
        continuity.save()
        turn = asyncio.create_task(first.perform("<give(lemon)>"))
        await asyncio.sleep(1)
        second, _, _, events = chat_manager("Hello.")
        assert [(e["event"], e["turn"]) for e in events] == [("error", 1), ("done", 1)]
        assert (await second.turn("Hi."))[0]["turn"] == 2
        await turn

    run_virtually(scenario())


def test_an_erasure_by_another_process_reaches_the_requests_and_what_is_kept(run, tmp_path):
    async def scenario():
        file = tmp_path / "memory.json"
        conversation, *_ = chat_manager("Noted.", "Hello.", memory_file=str(file))
        await conversation.turn("My pin is 4711.")
        assert b"4711" in (run / "chat").read_bytes()
        MemoryFile(file).erase()
        await conversation.turn("Hi.")
        assert conversation.first_turn == 2 and conversation.requests(1) is None
        assert b"4711" not in (run / "chat").read_bytes()

    run_virtually(scenario())


def test_a_restarted_server_is_warmed_before_the_next_turn_and_stores_no_words():
    async def scenario():
        conversation, _, llm, _ = chat_manager("Noted.", "Hello.", warm_up=True)
        await conversation.warm_up()
        assert llm.stores
        await conversation.turn("My pin is 4711.")
        recovery = asyncio.create_task(conversation.recover("Gone.", asyncio.sleep(5), cold=True))
        await asyncio.sleep(1)
        llm.read.clear()
        conversation.rest()
        await asyncio.sleep(1)
        assert not llm.read
        await conversation.turn("Hi.")
        assert recovery.done() and llm.read and not llm.stores

    run_virtually(scenario())


@pytest.mark.parametrize("loss", ["restart", "new skill"])
@pytest.mark.parametrize(("per_character", "kept"), [(0.001, 20), (0.08, 6), (1.0, 2)])
def test_a_server_that_lost_the_history_reads_only_what_it_can_in_time(loss, per_character, kept):
    class Reader(ScriptedLlm):
        async def read_ahead(self, messages, slot=Slot.TALK):
            cached = self.read[-1] if self.read else []
            new = [each for each in messages[1:-1] if each not in cached]
            await asyncio.sleep(per_character * sum(len(each.content) + 20 for each in new))
            await super().read_ahead(messages, slot)

    async def scenario():
        llm, robot = Reader(*[f"Yes, {n}." for n in range(10, 31)]), Robot()
        chosen = settings(warm_up=True, memory="off")
        conversation = Conversation(chosen, robot, llm=llm, clock=now)
        await conversation.warm_up()
        for number in range(10, 30):
            await conversation.turn(f"Count to {number}.")
        if loss == "restart":
            await conversation.recover("Gone.", asyncio.sleep(5), cold=True)
        else:
            robot.skills = robot.skills[1:]
            conversation.rest()
            await asyncio.sleep(300)
        await conversation.turn("Go on.")
        told = [each.content for each in llm.prompts[-1] if "Count to" in each.content]
        assert told[-1] == "Count to 29." and len(told) == kept

    run_virtually(scenario())


def test_a_lost_node_fails_every_turn_and_the_next_waits_for_it():
    async def scenario():
        conversation, *_ = chat_manager("<point(pear)>", "Back.")
        turns = [asyncio.create_task(conversation.turn(t)) for t in ("Point at the pear.", "Hi.")]
        await asyncio.sleep(2)
        recovery = asyncio.create_task(conversation.recover("Gone.", asyncio.sleep(10)))
        for events in await asyncio.gather(*turns):
            assert (events[-2]["text"], events[-1]["reason"], now()) == ("Gone.", "failed", 2)
        assert (await conversation.turn("Hello?"))[-1]["reason"] == "finished"
        assert recovery.done() and now() > 12

    run_virtually(scenario())


def test_a_new_console_ends_the_turn_that_it_was_showing():
    live = Live()
    for event in ({"event": "done", "turn": 1, "t": 1}, {"step": "say", "turn": 2}):
        live.event(json.dumps(event))
    shown = [json.loads(line) for line in Live()._events]
    assert [(each.get("event"), each["turn"]) for each in shown[2:]] == [("error", 2), ("done", 2)]


def test_an_object_gets_its_id_back_and_no_other_gets_it():
    pear, lemon = table("pear", "lemon")
    first = Identities(RestartState("ids"))
    things = [type(t)(first(t.name, t.position), t.name, t.position) for t in (pear, lemon)]
    first.note(things)
    second = Identities(RestartState("ids"))
    asked = [("apple", pear.position), ("lemon", lemon.position), ("lemon", lemon.position)]
    assert [second(*each) for each in asked] == ["3", "2", "4"]


def test_the_simulated_worlds_go_on_where_they_were():
    world, successor = World(table("pear")), World(table("lemon", "apple"))
    world.add_object("banana", 0.6, 0.3)
    world.advance(2.0)
    successor.resume(world.state())
    successor.advance(2.0)
    for one, other in zip(world.truth(), successor.truth(), strict=True):
        assert (one.id, one.name) == (other.id, other.name)
        assert one.position == pytest.approx(other.position, abs=0.003)
    assert successor.add_object("apple", 0.6, 0.0) == "prop2"
    scene, next_scene = AvatarWorld(load_scene("cubes")), AvatarWorld(load_scene("cubes"))
    scene.held = next(thing.id for thing in scene.things.values() if thing.takeable)
    scene.stand(type(scene.pose)(0.3, 0.2, 0.1, 0.0))
    next_scene.resume(scene.state())
    assert next_scene.view() == scene.view() != AvatarWorld(load_scene("cubes")).view()


def test_a_node_that_keeps_dying_is_tried_less_often_and_leaves_no_child(tmp_path):
    time, delays = [0.0], []
    command = ["sh", "-c", "sleep 600 & echo $!; exit 3"]
    with Supervisor([Process("x", command, dict(os.environ))], tmp_path, lambda: time[0]) as nodes:
        for lived in (*[0] * 8, 100):
            time[0] += lived
            assert "The x node has ended" in until(nodes.deaths)[0]
            died = time[0]
            while not nodes.revive():
                time[0] += 1
            delays.append(time[0] - died)
        until(nodes.deaths)
    assert delays == [0, 1, 2, 4, 8, 16, 30, 30, 0]
    children = list(map(int, (tmp_path / "x.log").read_text().split()))
    assert len(children) == 10
    until(lambda: not any(map(alive, children)))


@pytest.mark.parametrize(
    "before",
    [
        "node.ready()",
        "node.ready(); await asyncio.sleep(4)",
        "node.subscribe(runtime.NodeState, 'x', print, runtime.LATEST); await asyncio.sleep(1.5)",
    ],
)
def test_a_node_that_hangs_with_the_gil_ends_and_says_where(before):
    script = (
        "import asyncio, re\n"
        "from nicol_core.ros import runtime\n"
        "runtime.Watchdog.__init__.__defaults__ = (3, 3)\n"
        "async def spins(node):\n"
        f"    {before}\n"
        "    re.match('(a+)+b', 'a' * 99)\n"
        "runtime.run_node('face', spins)\n"
    )
    command = [sys.executable, "-c", script, "--ros-args", "--disable-external-lib-logs"]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert ended.returncode == -HUNG_SIGNAL and "has hung" in ended.stderr
    assert "in spins" in ended.stderr


@pytest.mark.parametrize("send", ["kill", "killpg"], ids=["the node", "its watchdog too"])
def test_a_pause_is_no_hang(send):
    script = (
        "import sys, time\n"
        "from nicol_core.watchdog import Watchdog\n"
        "watchdog = Watchdog(3)\n"
        "for tick in range(20):\n"
        "    watchdog.feed(ready=True)\n"
        "    print(tick, flush=True)\n"
        "    time.sleep(0.1)\n"
    )
    command = [sys.executable, "-c", script]
    with subprocess.Popen(command, stdout=subprocess.PIPE, process_group=0) as node:
        node.stdout.readline()
        getattr(os, send)(node.pid, signal.SIGSTOP)
        time.sleep(5)
        getattr(os, send)(node.pid, signal.SIGCONT)
        assert node.wait(60) == 0
