"""The HTTP layer, in front of a stand-in robot."""

import asyncio
import io

import numpy as np
import pytest
import soundfile
from aiohttp.test_utils import TestClient, TestServer

from nicol_app.console.live import Live
from nicol_app.console.server import console_app
from nicol_core.audio import Sound


class Robot:
    def __init__(self):
        self.got = []

    async def converse(self, utterance):
        self.got.append(utterance)
        return []

    async def set_scene(self, objects):
        self.got.append(objects)

    def stop(self):
        self.got.append("stop")


def request(method, route, **options):
    async def send():
        async with TestClient(TestServer(console_app(robot, Live()))) as client:
            response = await client.request(method, route, **options)
            return response.status, await response.text(), robot.got

    robot = Robot()
    return asyncio.run(send())


@pytest.mark.parametrize("kind", ["audio/wav", "audio/x-wav", "application/x-www-form-urlencoded"])
def test_a_wav_body_is_known_however_it_is_labelled(kind):
    soundfile.write(wav := io.BytesIO(), np.zeros(44100), 44100, format="WAV")
    status, _, got = request(
        "POST", "/api/say", data=wav.getvalue(), headers={"Content-Type": kind}
    )
    assert status == 200 and got[0].seconds == 1


@pytest.mark.parametrize(
    ("method", "route", "options", "expected", "cause"),
    [
        ("POST", "/api/say", {"data": "{"}, 400, "JSON object"),
        ("POST", "/api/say", {"json": {"text": 5}}, 400, "must be text"),
        ("POST", "/api/say", {"json": {"text": "x" * 8001}}, 400, "8,000"),
        ("POST", "/api/say", {"data": b"RIFF"}, 400, "not a readable"),
        ("PUT", "/api/scene", {"json": {"objects": [{"name": "pear"}]}}, 400, "Object 1"),
        ("GET", "/api/say", {}, 405, "Method Not Allowed"),
        ("POST", "/api/stop", {"headers": {"Origin": "http://other.example"}}, 403, "own console"),
        ("POST", "/api/stop", {"headers": {"Host": "other.example"}}, 403, "own console"),
        ("GET", "/live", {"headers": {"Origin": "null"}}, 403, "own console"),
    ],
)
def test_a_bad_request_gets_its_cause_and_never_reaches_the_robot(
    method, route, options, expected, cause
):
    status, text, got = request(method, route, **options)
    assert (status, got) == (expected, []) and cause in text


def test_the_page_and_its_files_are_served():
    for route in ("/", "/static/console.js", "/static/voice.js", "/static/console.css"):
        assert request("GET", route)[0] == 200


def test_a_page_gets_the_transcript_so_far_and_then_the_voice():
    watched = []
    live = Live(watched.append)

    async def scenario():
        live.event('{"event": "heard"}')
        async with TestClient(TestServer(console_app(Robot(), live))) as client:
            socket = await client.ws_connect("/live")
            assert await socket.receive_json() == {"event": "heard"}
            live.sound(Sound(np.ones(1, np.float32), 256))
            assert await socket.receive_bytes() == b"PCM \x00\x01\x00\x00\xff\x7f"
            await socket.close()

    asyncio.run(scenario())
    assert watched == [True, False]


def test_stop_also_ends_a_turn_that_is_still_being_uploaded():
    robot = Robot()

    async def scenario():
        async with TestClient(TestServer(console_app(robot, Live()))) as client:

            async def body():
                yield b'{"text": '
                await client.get("/")  # By its answer, the upload has reached the server.
                await client.post("/api/stop")
                yield b'"Give me the lemon"}'

            return (await client.post("/api/say", data=body())).status

    assert asyncio.run(scenario()) == 409 and robot.got == ["stop"]
