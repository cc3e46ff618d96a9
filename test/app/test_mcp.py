"""`nicol mcp` through the SDK's client, with the real console and chat manager but no body."""

import asyncio
import base64
import dataclasses
import json
import sys

import pytest
from aiohttp.test_utils import TestServer
from fakes import ScriptedLlm, settings, table
from mcp import Client, StdioServerParameters

from nicol_app.cli.mcp_server import robot_server
from nicol_app.start.text_chat import ImaginedRobot
from nicol_chat.reply.parser import Say
from nicol_chat.turns.conversation import Conversation
from nicol_chat.understanding.plan import step
from nicol_console.live import Live
from nicol_console.server import console_app


class Body(ImaginedRobot):
    """`point` lasts until it is stopped."""

    def __init__(self):
        super().__init__(table("lemon", "bowl", "phone charger"))
        self.calls, self.pointing, self.halted = [], asyncio.Event(), asyncio.Event()

    async def act(self, call):
        self.calls.append(str(call))
        if call.name == "point":
            self.pointing.set()
            try:
                await asyncio.Future()
            finally:
                self.halted.set()


class Orders:
    def __init__(self):
        self.body = Body()
        self._conversation = Conversation(settings(), self.body, llm=ScriptedLlm())
        self.stop = self._conversation.stop

    def state(self):
        keys = ("ready", "held", "user", "gesture", "expression", "activity", "body")
        return dict.fromkeys(keys) | {"objects": [{"name": "lemon"}], "truth": ["secret"]}

    def skills(self):
        return [dataclasses.asdict(dataclasses.replace(s, function=None)) for s in self.body.skills]

    async def picture(self):
        return b"JPEG"

    async def speak(self, text):
        return await self._conversation.perform(Say(text))

    async def act(self, skill, arguments):
        return await self._conversation.perform(step(skill, ", ".join(arguments)))


def run(scenario, as_program=False):
    async def connect():
        orders = Orders()
        async with TestServer(console_app(orders, Live())) as console:
            command = ["-m", "nicol_app", "mcp", "--port", str(console.port)]
            program = StdioServerParameters(command=sys.executable, args=command)
            async with Client(program if as_program else robot_server(console.port)) as client:
                await asyncio.wait_for(scenario(client, orders.body), 120)

    asyncio.run(connect())


@pytest.mark.slow
def test_the_program_offers_each_skill_as_it_is_declared_and_runs_it():
    async def scenario(client, body):
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert tools.keys() == {"say", "stop", "state", "camera"} | {s.name for s in body.skills}
        names = tools["put"].input_schema["required"]
        assert "next_to" in tools["put"].input_schema["properties"][names[1]]["enum"]
        result = await client.call_tool(
            "put", dict(zip(names, ["lemon-1", "in", "bowl"], strict=True))
        )
        assert not result.is_error and body.calls == ["<put(lemon, in, bowl)>"]

    run(scenario, as_program=True)


def test_it_gives_what_is_perceived_and_never_the_simulators_truth():
    async def scenario(client, _):
        state = json.loads((await client.call_tool("state")).content[0].text)
        assert state["objects"] == [{"name": "lemon"}] and "truth" not in state
        (image,) = (await client.call_tool("camera")).content
        assert (image.mime_type, base64.b64decode(image.data)) == ("image/jpeg", b"JPEG")

    run(scenario)


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("give", {"target": "hammer"}, "no hammer"),
        ("give", {"target": "phone"}, "Do you mean"),
        ("give", {"target": "hammer)> <wave("}, "see no"),
        ("give", {"target": "lemon", "speed": 9}, "do not fit"),
        ("express", {"emotion": "glee"}, "do not fit"),
        ("fly", {}, "no tool"),
    ],
)
def test_a_refusal_says_why_and_moves_nothing(tool, arguments, cause):
    async def scenario(client, body):
        result = await client.call_tool(tool, arguments)
        assert result.is_error and cause in result.content[0].text and not body.calls

    run(scenario)


def test_words_that_look_like_a_tag_are_only_spoken():
    async def scenario(client, body):
        result = await client.call_tool("say", {"text": "Write <give(lemon)> (like so)."})
        assert result.content[0].text == "Said: Write <give(lemon)> (like so)."
        assert not body.calls

    run(scenario)


@pytest.mark.slow
@pytest.mark.parametrize("cancelled", [False, True])
def test_a_stop_or_a_cancelled_call_halts_the_action(cancelled):
    async def scenario(client, body):
        pointing = asyncio.create_task(client.call_tool("point", {"target": "lemon"}))
        await body.pointing.wait()
        if cancelled:
            pointing.cancel()
        else:
            await client.call_tool("stop")
            assert "stopped" in (await pointing).content[0].text
        await body.halted.wait()
        assert body.calls == ["<point(lemon)>"]

    run(scenario, as_program=True)


def test_without_a_robot_each_call_says_so(dead_url):
    async def scenario():
        async with Client(robot_server(int(dead_url.split(":")[2].removesuffix("/v1")))) as client:
            return await client.call_tool("state")

    assert "No robot answers" in asyncio.run(scenario()).content[0].text
