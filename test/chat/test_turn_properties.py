"""What holds for the conversation, whatever happens in whatever order, on the virtual clock."""

import asyncio
import contextlib
import gc
import itertools
from collections import defaultdict

import pytest
from fakes import ScriptedLlm, now, of_kind, run_virtually, settings, table
from hypothesis import given
from hypothesis import strategies as st
from properties import seeded

from nicol_app.start.llm import offered_skills
from nicol_app.start.text_chat import ImaginedRobot
from nicol_chat.llm.port import ContextError, Decision, LlmError, Slot
from nicol_chat.trace import TRACE
from nicol_chat.turns.conversation import Conversation
from nicol_core.errors import NicolError
from nicol_core.skills import HaltError, SkillError

SETTINGS = {
    "inline": [settings(name) for name in ("default", "paper", "demo")],
    "first": [settings(name, plan="first") for name in ("default", "paper", "demo")],
}
SKILLS = offered_skills()
TEXTS = ["Hello.", "Give me the lemon.", "Point at the pear, then give it to me.", "Stop!", ""]
CHUNKS = [
    "Sure, ",
    "here it is. ",
    "<give(lemon)>",
    "<point(pear)>",
    "<give(cat)>",
    "<after(3, seconds)>",
    "(Hm.) ",
    "<gi",
]
PLANS = [
    "talk",
    "give(lemon)",
    "point(pear); give(thing [same])",
    "give(cat)",
    "give(thing)",
    "look(table); again",
    "if(pear); count(thing); else; cannot",
    "after(3, seconds); give(lemon)",
    "when(the table is bare); wave()",
    "GetFeedback(Which one?)",
    "spy",
    "give(lem",
]
OUTCOMES = [None, SkillError, HaltError, NicolError]

TEXT = st.sampled_from(TEXTS)
REPLIES = st.lists(st.sampled_from([*CHUNKS, 0.5, 2.0, LlmError, ContextError]), max_size=5)
DECISIONS = st.tuples(
    st.sampled_from([0, 0.5, 2.0]), st.sampled_from([*PLANS, LlmError, ContextError])
)
ORDERS = st.one_of(
    st.tuples(st.just("say"), TEXT),
    st.tuples(st.sampled_from(["say", "record", "take_back", "anticipate"]), TEXT),
    st.tuples(st.just("perform"), st.lists(st.sampled_from(CHUNKS), max_size=3).map("".join)),
    st.tuples(st.sampled_from(["stop", "interrupt", "halt", "reset"])),
    st.tuples(st.sampled_from(["greet", "rest", "operate", "hang_up", "clear_table"])),
)
# Before each order: seconds, or as a whole number that many rounds of the event loop.
PAUSES = st.sampled_from([0, 1, 2, 3, 5, 0.25, 0.5, 1.0, 2.0, 12.0])


class Llm(ScriptedLlm):
    """Goes through its replies and plans again and again. A class in one stands for that fault."""

    def __init__(self, replies, plans):
        super().__init__()
        self.repeat(replies, plans)

    def repeat(self, replies, plans):
        self._coming, self._planned = itertools.cycle(replies), itertools.cycle(plans)

    async def decide(self, messages, grammar, slot, temperature=0.0):
        seconds, plan = next(self._planned)
        await asyncio.sleep(seconds)
        if isinstance(plan, type):
            raise plan("A fault.")
        return Decision(plan if slot is Slot.PLAN else "yes")

    def stream(self, *arguments, **keys):
        reply = [c("A fault.") if isinstance(c, type) else c for c in next(self._coming)]
        return ScriptedLlm(reply).stream(*arguments, **keys)


class Robot(ImaginedRobot):
    """Notes which turn began each step, and each step that began before the last was over."""

    def __init__(self, outcomes):
        super().__init__(table("lemon", "pear"), SKILLS)
        self.begun, self.overlaps, self.running = [], [], set()
        self.busy_until = {}  # by turn
        self._outcomes = itertools.cycle(outcomes)

    async def say(self, sentence, on_played):
        with self._doing("say"):
            await asyncio.sleep(0.5)
            on_played(sentence.split()[0])
            await asyncio.sleep(0.5)

    async def act(self, call):
        with self._doing("action"):
            await asyncio.sleep(2.0)
            if fault := next(self._outcomes):
                raise fault("It went wrong.")

    @contextlib.contextmanager
    def _doing(self, kind):
        self.begun.append((turn := TRACE.get().turn, kind))
        self.overlaps += [kind] * (kind in self.running)
        self.running.add(kind)
        try:
            yield
        finally:
            self.running.discard(kind)
            self.busy_until[turn] = now()


class Session:
    def __init__(self, profile, replies, plans, outcomes):
        self.robot, self.llm, self.events = Robot(outcomes), Llm(replies, plans), defaultdict(list)
        self.callers, self.faults, self.stops = [], [], []
        self.chat = Conversation(profile, self.robot, self._on_event, self.llm, now)

    async def play(self, script):
        asyncio.get_running_loop().set_exception_handler(lambda _, fault: self.faults.append(fault))
        for pause, order in script:
            for seconds in [0] * pause if isinstance(pause, int) else [pause]:
                await asyncio.sleep(seconds)
            self._obey(*order)
        await asyncio.sleep(1000)
        left = asyncio.all_tasks() - {asyncio.current_task()}
        self.chat.operated = False
        self.llm.repeat([["Good day."]], [(0, "talk")])
        return left, await asyncio.wait_for(self.chat.turn("Hello."), 1000)

    def _on_event(self, event):
        self.events[event["turn"]].append(event)

    def _obey(self, order, text=""):
        async def recording():
            await asyncio.sleep(0.5)
            if not text:
                raise NicolError("There is no speech in the recording.")
            return text

        chat = self.chat
        turns = {
            "say": lambda: chat.turn(text),
            "record": lambda: chat.turn(recording),
            "perform": lambda: chat.perform(text),
            "greet": chat.greet,
        }
        match order:
            case _ if order in turns:
                self.callers.append(asyncio.create_task(turns[order]()))
            case "stop" | "halt":
                self.stops.append(({*self.events, *dict(self.robot.begun)}, now()))
                chat.stop() if order == "stop" else chat.interrupt(halt=True)
            case "take_back" | "anticipate":
                getattr(chat, order)(text)
            case "operate":
                chat.operated = not chat.operated
            case "hang_up":
                for caller in self.callers[-1:]:
                    caller.cancel()
            case "clear_table":
                self.robot.objects = []
            case _:
                getattr(chat, order)()


@pytest.mark.slow
@pytest.mark.parametrize("plan", SETTINGS)
@seeded(200)
@given(
    st.integers(0, 2),
    st.lists(REPLIES, min_size=1, max_size=4),
    st.lists(DECISIONS, min_size=1, max_size=4),
    st.lists(st.sampled_from(OUTCOMES), min_size=1, max_size=3),
    st.lists(st.tuples(PAUSES, ORDERS), min_size=2, max_size=14),
)
def test_every_turn_ends_once_and_leaves_nothing_behind(
    plan, profile, replies, plans, outcomes, script
):
    session = Session(SETTINGS[plan][profile], replies, plans, outcomes)
    left, last = run_virtually(session.play(script))
    gc.collect(1)  # An exception that nobody has fetched is reported when its task is freed.
    robot, events = session.robot, session.events

    assert not left and not session.faults and not robot.overlaps and not robot.running
    assert sorted(events) == list(range(1, len(events) + 1))
    for turn, told in events.items():
        assert of_kind(told, "done") == told[-1:]
        assert told[-1]["reason"] in ("finished", "interrupted", "stopped", "failed")
        assert (told[-1]["reason"] == "failed") <= bool(of_kind(told, "error"))
        assert not any("Internal" in error["text"] for error in of_kind(told, "error"))
        assert [event["t"] for event in told] == sorted(event["t"] for event in told)
        deeds = [event for event in of_kind(told, "action") if event["name"] != "GetFeedback"]
        assert len(deeds) == robot.begun.count((turn, "action"))  # A question needs no body.
    for caller in session.callers:
        if not caller.cancelled() and (told := caller.result()):
            assert told == events[told[0]["turn"]]
    speakers = [turn for turn, _ in itertools.groupby(turn for turn, _ in robot.begun)]
    assert len(speakers) == len(set(speakers)), "The steps of two turns are mixed."
    for turns, time in session.stops:
        assert all(robot.busy_until.get(turn, 0) <= time for turn in turns), "It went on."
    assert last[-1]["reason"] == "finished" and of_kind(last, "say")
