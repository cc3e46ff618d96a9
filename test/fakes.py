"""Stand-ins: a virtual clock, a scripted language model and a scripted LLM server."""

import asyncio
import contextlib
import functools
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from nicol_app.start.llm import offered_skills
from nicol_app.start.text_chat import ImaginedRobot
from nicol_bench.virtual_time import run_virtually
from nicol_chat.llm.port import Decision, Slot
from nicol_chat.llm.reasoning import ReasoningFilter
from nicol_chat.turns.conversation import Conversation
from nicol_core.audio import read_sound
from nicol_core.profiles import load_profile
from nicol_core.scene import parse_objects
from nicol_core.settings.conversation import ChatSettings
from nicol_core.skills import SkillError

CASES = Path(__file__).parent / "cases"
LEMON_WAV = CASES / "give-me-the-lemon.wav"


def cases(name):
    lines = (CASES / name).read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def clip(name):
    """At 16 kHz."""
    with (CASES / name).open("rb") as file:
        return read_sound(file, 10)


def table(*names):
    return parse_objects([{"name": n, "x": 0.5, "y": 0.2 * i - 0.3} for i, n in enumerate(names)])


def of_kind(events, kind):
    return [event for event in events if event["event"] == kind]


class ScriptedLlm:
    """Each reply is a list of chunks, in which a number is a pause and an exception is raised.

    `plans` and `asides` are what it decides, in turn: each a text, a Decision or an exception.
    `asides` may also be a function of the question.
    """

    def __init__(self, *replies, plans=(), asides=()):
        self.replies, self.plans = list(replies), list(plans)
        self.asides = asides if callable(asides) else list(asides)
        self.prompts, self.grammars, self.read = [], [], []
        self.plan_grammars = []
        self.planning, self.questions = [], []  # the planner's prompts; the asides' last messages

    async def read_ahead(self, messages, slot=Slot.TALK):
        self.read.append(list(messages))

    async def read_opening(self, messages, store, slot=Slot.TALK):
        self.stores = store

    async def decide(self, messages, grammar, slot, temperature=0.0):
        if slot is Slot.PLAN:
            self.planning.append(list(messages))
            self.plan_grammars.append(grammar)
            answer = self.plans.pop(0)
        else:
            self.questions.append(asked := messages[-1].content)
            answer = self.asides(asked) if callable(self.asides) else self.asides.pop(0)
        if isinstance(answer, Exception):
            raise answer
        return answer if isinstance(answer, Decision) else Decision(answer)

    async def stream(self, messages, max_tokens=None, grammar="", temperature=None):
        self.prompts.append(list(messages))
        self.grammars.append(grammar)
        reply = self.replies.pop(0)
        reasoning = ReasoningFilter(wary=False)  # as in the real client
        for chunk in [reply] if isinstance(reply, str) else reply:
            if isinstance(chunk, Exception):
                raise chunk
            if isinstance(chunk, str):
                yield reasoning.feed(chunk)
            else:
                await asyncio.sleep(chunk)
        yield reasoning.finish(cut_off=False)

    @property
    def asked(self):
        return [prompt[-1].content for prompt in self.prompts]


# Finding the skills and reading a profile would take most of a short test's time.
_skills, _profile = functools.cache(offered_skills), functools.cache(load_profile)


class Robot(ImaginedRobot):
    """Takes a second for a sentence and five for an action. The first actions meet `failures`."""

    def __init__(self, *names, failures=()):
        super().__init__(table(*names), list(_skills()))
        self.failures, self.calls, self.prepared = list(failures), [], {}
        self.spoken = []

    def prepare(self, sentence):
        self.prepared[sentence] = now()

    async def say(self, sentence, on_played):
        self.spoken.append((now(), sentence))
        words = sentence.split()
        await asyncio.sleep(0.5)
        on_played(" ".join(words[: len(words) // 2]))
        await asyncio.sleep(0.5)

    async def act(self, call):
        self.calls.append(str(call))
        await asyncio.sleep(5)
        if self.failures and (failure := self.failures.pop(0)):
            raise failure if isinstance(failure, SkillError) else SkillError(failure)


def now():
    """Each virtual run begins at zero."""
    try:
        return asyncio.get_running_loop().time()
    except RuntimeError:
        return 0.0


def settings(profile="default", **changes):
    return ChatSettings(**_profile(profile)["chat_manager"] | changes)


def talk(robot, *replies, plans=None, asides=(), **changes):
    """With `plans`, the model plans first, as the local one does."""
    llm = ScriptedLlm(*replies, plans=plans or (), asides=asides)
    changes = changes if plans is None else {"plan": "first"} | changes
    return Conversation(settings(**changes), robot, llm=llm, clock=now), llm


def turns(conversation, *texts):
    """The events of the last one."""
    return [run_virtually(conversation.turn(text)) for text in texts][-1]


def play(*script):
    """Calls each function at its second, and returns what they gave."""

    async def at(second, function):
        await asyncio.sleep(second)
        result = function()
        return await result if asyncio.iscoroutine(result) else result

    async def everything():
        return await asyncio.gather(*(at(*step) for step in script))

    return run_virtually(everything())


def speech(events):
    return " ".join(event["text"] for event in of_kind(events, "say"))


def allows(grammar, reply):
    """Whether our GBNF, in which no rule is recursive, lets the model write a reply."""
    rules = dict(line.split(" ::= ", 1) for line in grammar.splitlines())

    def pattern(rule):
        def translate(token):
            if token[0][0] == '"':
                return f"(?:{re.escape(json.loads(token[0]))})"
            return f"(?:{pattern(token[0])})" if token[0] in rules else token[0].strip()

        return re.sub(r'"(?:\\.|[^"\\])*"|\[(?:\\.|[^\]\\])*\]|[a-z]+| ', translate, rules[rule])

    return re.fullmatch(pattern("root"), reply) is not None


def sse(*chunks, end="data: [DONE]\n\n"):
    events = (json.dumps({"choices": [{"delta": {"content": chunk}}]}) for chunk in chunks)
    return "".join(f"data: {event}\n\n" for event in events) + end


class LlmServer:
    """Streams `reply`, unless `raw` holds a (status, content type, body) to answer with."""

    def __init__(self):
        self.reply = "Hello."
        self.raw = []
        self.requests = []
        self.keys = []
        self.maker = "someone"
        self.props = {}
        owner = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(200)
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                models = {"data": [{"owned_by": owner.maker}]}
                answer = owner.props if self.path == "/props" else models
                self.wfile.write(json.dumps(answer).encode())

            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                owner.requests.append(json.loads(body) | {"path": self.path})
                owner.keys.append(self.headers["Authorization"])
                streamed = (200, "text/event-stream", sse(*owner.reply))
                status, kind, text = owner.raw.pop(0) if owner.raw else streamed
                self.send_response(status)
                self.send_header("Content-Type", kind)
                self.end_headers()
                with contextlib.suppress(ConnectionError):
                    for part in [text] if isinstance(text, str) else text:
                        self.wfile.write(part.encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
