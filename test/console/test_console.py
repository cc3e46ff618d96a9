"""The HTTP layer, in front of a stand-in robot."""

import asyncio
import io
import json
import struct

import numpy as np
import pytest
import soundfile
from aiohttp import WSMsgType, WSServerHandshakeError
from aiohttp.test_utils import TestClient, TestServer
from console_robot import Robot
from PIL import Image

from nicol_console.live import MAX_BURST, MAX_MESSAGE, MAX_PAGES, BrowserDevices, Live
from nicol_console.server import console_app
from nicol_console.stage_model import prop_model
from nicol_core.audio import Sound
from nicol_drivers.sim.props import PROPS, _shape

MESHED = {"name": "pear", "x": 0.5, "y": 0, "mesh": "pear.obj"}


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
        ("POST", "/api/say", {"json": {"text": "Hi", "participant": "P1"}}, 400, "Unknown key"),
        ("POST", "/api/reset", {"json": {"partcipant": "P1"}}, 400, "Unknown key"),
        ("POST", "/api/reset", {"json": {"condition": ["a"]}}, 400, "printable text"),
        ("POST", "/api/enable", {"json": {"enabled": True, "for": 3}}, 400, "Unknown key"),
        ("DELETE", "/api/memory", {"json": {"only": "P1"}}, 400, "takes none"),
        ("PUT", "/api/scene", {"json": {"objects": [MESHED]}}, 400, "Unknown key 'mesh'"),
        ("POST", "/api/act", {"json": {"skill": "put", "arguments": ["a, b", "c"]}}, 400, "comma"),
        ("POST", "/api/speak", {"json": {"text": "x" * 1001}}, 400, "1,000"),
        ("GET", "/api/study.csv", {}, 404, "--log"),
        ("POST", "/api/say", {"json": {"text": 5}}, 400, "must be text"),
        ("POST", "/api/say", {"json": {"text": "x" * 8001}}, 400, "8,000"),
        ("POST", "/api/say", {"data": b"RIFF"}, 400, "not a readable"),
        ("PUT", "/api/scene", {"json": {"objects": [{"name": "pear"}]}}, 400, "Object 1"),
        ("PUT", "/api/vocabulary", {"json": {"vocabulary": "cup"}}, 400, "list of names"),
        ("PUT", "/api/vocabulary", {"json": {"vocabulary": ["a", 1]}}, 400, "list of names"),
        ("PUT", "/api/vocabulary", {"json": {"vocabulary": ["\ud800"]}}, 400, "printable"),
        ("PUT", "/api/vocabulary", {"json": {"vocabulary": []}}, 400, "It needs a name."),
        ("POST", "/api/enable", {"json": {"enabled": "no"}}, 400, "true or false"),
        ("POST", "/api/reply", {"json": {"text": " "}}, 400, "empty"),
        ("POST", "/api/reply", {"json": {"text": "x" * 1_000_000}}, 413, "1,000,000"),
        ("POST", "/api/operator", {"json": [True]}, 400, "JSON object"),
        ("POST", "/api/mute", {"json": {"voice": True, "microphone": 1}}, 400, "true or false"),
        ("POST", "/api/mute", {"json": {"sound": True}}, 400, "microphone"),
        ("POST", "/api/scene/objects", {"json": {"name": "pear", "x": 0.5}}, 400, "y"),
        ("PUT", "/api/scene/objects/a", {"data": '{"x": NaN, "y": 0}'}, 400, "finite"),
        ("DELETE", "/api/scene/objects/%00", {}, 400, "printable"),
        ("POST", "/api/taught", {"json": {"name": "x" * 81}}, 400, "80 characters"),
        ("POST", "/api/taught", {"json": {"name": "mug", "id": 3}}, 400, "text"),
        ("GET", "/api/turns/99999999999/requests", {}, 404, "Not Found"),
        ("GET", "/stage/prop?name=anvil", {}, 400, "anvil"),
        ("GET", "/view/live", {"headers": {"Origin": "http://other.example"}}, 403, "own console"),
        ("POST", "/api/stop", {"headers": {"Host": "127.0.0.1:x"}}, 403, "own console"),
        (
            "POST",
            "/api/say",
            {"data": "{}", "headers": {"Content-Encoding": "gzip"}},
            400,
            "encoded",
        ),
        ("GET", f"/static/{'x' * 300}", {}, 404, "no such file"),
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


@pytest.mark.parametrize(
    ("method", "route", "body", "got"),
    [
        ("POST", "/api/mute", {"voice": True}, ("voice", True)),
        ("POST", "/api/scene/objects", {"name": "pear", "x": 1, "y": 0}, ("", (1, 0), False)),
        ("PUT", "/api/scene/objects/prop1", {"x": 1, "y": 0}, ("prop1", (1, 0), False)),
        ("DELETE", "/api/scene/objects/prop1", None, ("prop1", (0, 0), True)),
        ("DELETE", "/api/taught/Zo%C3%AB's%20a%2Fb", None, "Zoë's a/b"),
    ],
)
def test_a_request_reaches_the_robot_as_it_was_meant(method, route, body, got):
    assert request(method, route, json=body)[::2] == (200, [got])


@pytest.mark.models
def test_props_that_are_asked_for_at_once_each_get_their_own_mesh():
    async def scenario():
        async with TestClient(TestServer(console_app(Robot(), Live()))) as client:
            asked = (client.get("/stage/prop", params={"name": name}) for name in PROPS)
            return [await each.text() for each in await asyncio.gather(*asked)]

    _shape.cache_clear()
    together = asyncio.run(scenario())
    _shape.cache_clear()
    assert together == [json.dumps(prop_model(name)) for name in PROPS]


def test_a_page_gets_the_transcript_so_far_and_then_the_voice():
    watched = []
    live = Live(watched.append)

    async def scenario():
        live.event('{"event": "heard", "turn": 1}')
        async with TestClient(TestServer(console_app(Robot(), live))) as client:
            socket = await client.ws_connect("/live")
            assert (await socket.receive_json())["event"] == "jobs"
            assert await socket.receive_json() == {"event": "heard", "turn": 1}
            assert (await socket.receive_json())["changes"] == {"voice_here": True}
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


def chunk(frames=320, rate=16_000, value=16_384):
    return b"PCM " + struct.pack("<I", rate) + struct.pack("<h", value) * frames


async def closing(page):
    """The reason."""
    while (message := await page.receive()).type == WSMsgType.TEXT:
        pass
    assert message.type == WSMsgType.CLOSE
    return message.extra


class Pages:
    """The WebSocket, with pages that say what a test tells them to."""

    def __init__(self, **jobs):
        self.heard, self.talk, self.seen, self.now = [], [], [], 0.0
        self.robot = Robot()
        self.live = Live(
            on_sound=self.heard.append,
            on_talk=self.talk.append,
            on_frame=self.seen.append,
            jobs=BrowserDevices(**jobs),
            clock=lambda: self.now,
        )

    def run(self, scenario):
        async def serve():
            async with TestClient(TestServer(console_app(self.robot, self.live))) as self._client:
                await asyncio.wait_for(scenario(), 60)

        asyncio.run(serve())

    async def open(self, route="/live"):
        page = await self._client.ws_connect(route, autoping=False)
        self.jobs = await page.receive_json()
        return page

    async def send(self, page, *messages, states=False):
        """Returns, once the server has dealt with them, what the page has been sent."""
        for message in messages:
            await (page.send_str if isinstance(message, str) else page.send_bytes)(message)
        got = []
        for _ in range(2):  # The first answer can overtake what is queued for the page.
            await page.ping()
            while (message := await page.receive()).type != WSMsgType.PONG:
                text = message.type == WSMsgType.TEXT
                got.append(json.loads(message.data) if text else "voice")
        return [each for each in got if states or each == "voice" or each["event"] != "state"]

    async def players(self, *pages):
        self.live.sound(Sound(np.ones(1, np.float32), 16_000))
        return [page for page in pages if "voice" in await self.send(page)]


def test_only_the_page_that_asked_last_is_heard():
    pages = Pages()

    async def scenario():
        first, second = await pages.open(), await pages.open()
        await pages.send(first, chunk(value=1), "listen", chunk(960, 48_000))
        await pages.send(second, chunk(value=1), "listen", chunk(value=-8192))
        assert await pages.send(first, chunk(value=1), "mute") == [{"event": "microphone_taken"}]
        await pages.send(second, chunk(value=8192), "mute", chunk(value=1))

    pages.run(scenario)
    assert [(sound.rate, sound.seconds, sound.samples[0]) for sound in pages.heard] == (
        [(48_000, 0.02, 0.5), (16_000, 0.02, -0.25), (16_000, 0.02, 0.25)]
    )


def test_one_page_plays_the_voice_and_the_listening_one_comes_first():
    pages = Pages()

    async def scenario():
        first, second = await pages.open(), await pages.open()
        assert await pages.players(first, second) == [first]
        await pages.send(second, "used")
        assert await pages.players(first, second) == [second]
        await pages.send(first, "listen")
        await pages.send(second, "used")
        assert await pages.players(first, second) == [first]
        await first.close()
        assert await pages.players(second) == [second]

    pages.run(scenario)


def test_a_page_can_take_the_voice_from_the_one_that_listens():
    pages = Pages()

    async def scenario():
        first, second = await pages.open(), await pages.open()
        await pages.send(first, "listen")
        await pages.send(second, "used", "take")
        assert await pages.send(first, chunk()) == [{"event": "microphone_taken"}]
        assert await pages.players(first, second) == [second]

    pages.run(scenario)
    assert pages.heard == []


@pytest.mark.parametrize("message", ["stop", "listen", "press", chunk()], ids=range(4))
def test_the_view_only_page_has_no_voice_and_may_ask_for_nothing(message):
    pages = Pages()

    async def scenario():
        page = await pages.open("/view/live")
        assert await pages.players(page) == []
        assert await pages.send(page, "ping") == [{"event": "pong"}]
        await (page.send_str if isinstance(message, str) else page.send_bytes)(message)
        assert "only watch" in await closing(page)

    pages.run(scenario)
    assert pages.robot.got == pages.heard == pages.talk == []


def test_too_many_viewers_are_refused_and_the_console_can_still_stop():
    pages = Pages()

    async def scenario():
        viewers = [await pages.open("/view/live") for _ in range(MAX_PAGES)]
        with pytest.raises(WSServerHandshakeError, match="429"):
            await pages.open("/view/live")
        await pages.send(await pages.open(), "stop")
        await viewers[0].close()

    pages.run(scenario)
    assert pages.robot.got == ["stop"]


def test_a_new_conversation_leaves_no_transcript_for_later_pages():
    pages = Pages()
    pages.live.event('{"event": "heard", "turn": 1}')
    pages.live.begin_at(2)
    pages.live.event('{"event": "say", "turn": 1, "cut": true}')

    async def scenario():
        assert await pages.send(await pages.open()) == []

    pages.run(scenario)


def test_a_page_does_none_of_the_sound_cards_jobs():
    pages = Pages(microphone=False, speaker=False)

    async def scenario():
        await pages.send(page := await pages.open(), "listen", chunk(), "press")
        assert await pages.players(page) == []

    pages.run(scenario)
    assert not pages.jobs["microphone"] and not pages.jobs["speaker"]
    assert pages.heard == pages.talk == []


def test_talk_is_held_until_the_last_page_lets_go_or_closes():
    pages = Pages(microphone=False, push_to_talk=True)

    async def scenario():
        first, second = await pages.open(), await pages.open()
        await pages.send(first, "press", "press")
        await pages.send(second, "press")
        await pages.send(first, "release")
        assert pages.talk == [True]
        await second.close()

    pages.run(scenario)
    assert pages.talk == [True, False]


def test_real_time_all_gets_through_and_a_flood_does_not():
    pages = Pages()

    async def scenario():
        await pages.send(page := await pages.open(), "listen")
        for _ in range(6):
            await pages.send(page, *[chunk()] * 50)
            pages.now += 1
        assert len(pages.heard) == 300
        pages.heard.clear()
        await pages.send(page, *[chunk()] * 500)
        assert len(pages.heard) * 0.02 == pytest.approx(MAX_BURST, abs=0.03)
        pages.heard.clear()
        pages.now += 1
        await pages.send(page, chunk())
        assert len(pages.heard) == 1

    pages.run(scenario)


@pytest.mark.parametrize(
    "message",
    [
        pytest.param("dance", id="unknown command"),
        pytest.param(b"PCM ", id="no rate"),
        pytest.param(chunk(0), id="no samples"),
        pytest.param(chunk() + b"x", id="half a sample"),
        pytest.param(b"OGG " + chunk()[4:], id="not sound"),
        pytest.param(chunk(rate=0), id="bad rate"),
        pytest.param(chunk(3200), id="too long"),
        pytest.param(chunk(MAX_MESSAGE, 384_000), id="too large"),
    ],
)
def test_a_bad_message_closes_its_page_and_lets_go_of_the_button(message):
    pages = Pages(push_to_talk=True)

    async def scenario():
        await pages.send(page := await pages.open(), "listen", "press")
        await (page.send_str if isinstance(message, str) else page.send_bytes)(message)
        await closing(page)

    pages.run(scenario)
    assert pages.heard == [] and pages.talk == [True, False]


def test_a_new_page_gets_only_the_newest_activity_and_partial_text():
    pages = Pages()
    for name, text in [("activity", "idle"), ("activity", "listening"), ("partial", "Give")]:
        pages.live.show(name, text)

    async def scenario():
        (state,) = await pages.send(await pages.open("/view/live"), states=True)
        assert state["changes"] == {"activity": "listening", "partial": "Give"}

    pages.run(scenario)


def frame(grey=0, size=(64, 48)):
    Image.new("L", size, grey).save(jpeg := io.BytesIO(), "JPEG")
    return b"JPEG" + jpeg.getvalue()


def test_only_the_page_that_asked_last_is_seen_and_not_too_often():
    pages = Pages()

    async def scenario():
        first, second = await pages.open(), await pages.open()
        await pages.send(first, frame(1), "film", frame(10), frame(2))
        pages.now += 0.07
        await pages.send(second, "film")
        assert await pages.send(first, frame(3), "cover") == [{"event": "camera_taken"}]
        await pages.send(second, frame(20))
        pages.now += 0.07
        await pages.send(second, "cover", frame(4))

    pages.run(scenario)
    assert [(rgb.shape, rgb.max()) for rgb in pages.seen] == [((48, 64, 3), 10), ((48, 64, 3), 20)]


def test_no_page_is_seen_beside_another_camera():
    pages = Pages(camera=False)

    async def scenario():
        await pages.send(await pages.open(), "film", frame())

    pages.run(scenario)
    assert not pages.jobs["camera"] and pages.seen == []


@pytest.mark.parametrize(
    ("message", "cause"),
    [(frame()[:-20], "cut short"), (frame(size=(1280, 720)), "megapixels"), (b"JPEG", "readable")],
    ids=["cut", "large", "empty"],
)
def test_a_bad_frame_closes_its_page_with_the_reason(message, cause):
    pages = Pages()

    async def scenario():
        await pages.send(page := await pages.open(), "film")
        await page.send_bytes(message)
        assert cause in await closing(page)

    pages.run(scenario)
    assert pages.seen == []


@pytest.mark.parametrize(
    ("options", "labels"),
    [
        ({}, ("", "", "")),
        ({"json": {"participant": 7, "condition": "B", "persona": "pia"}}, ("7", "B", "pia")),
    ],
)
def test_a_new_conversation_takes_its_labels(options, labels):
    assert request("POST", "/api/reset", **options)[::2] == (200, [labels])


def test_a_stop_with_a_wrong_body_is_refused_but_stops():
    status, text, got = request("POST", "/api/stop", json={"now": True})
    assert (status, got) == (400, ["stop"]) and "has stopped" in text


@pytest.mark.slow
def test_a_participants_page_is_sent_only_the_words_and_keeps_the_voice():
    async def received(socket):
        await socket.send_str("ping")
        await asyncio.sleep(0.2)  # for the changes of state, which are paced
        await socket.send_str("ping")
        messages, pongs = [], 0
        while pongs < 2:
            data = (await socket.receive()).data
            pongs += "pong" in str(data)
            messages.append(data)
        return messages

    async def scenario():
        live = Live()
        async with TestClient(TestServer(console_app(Robot(), live))) as client:
            participant = await client.ws_connect("/participant/live")
            console = await client.ws_connect("/live")
            for command in ("used", "take", "listen"):
                await console.send_str(command)
            await received(console)
            live.show("operator", True)
            for event in (
                {"event": "heard", "text": "Hi", "turn": 1, "t": 0},
                {"event": "done", "by": "nobody", "reason": "finished", "turn": 1, "t": 0},
                {"event": "rejected", "text": "<give(lemmon)>", "reason": "", "turn": 2, "t": 0},
                {"event": "say", "text": "Hello.", "turn": 2, "t": 1},
            ):
                live.event(json.dumps(event))
            live.sound(Sound(np.zeros(10, np.float32), 16000))
            return await received(participant), await received(console)

    seen, on_console = asyncio.run(scenario())
    assert [json.loads(each) for each in seen if '"turn"' in str(each)] == [
        {"event": "heard", "text": "Hi", "turn": 0},
        {"event": "done", "turn": 0},
        {"event": "say", "text": "Hello.", "turn": 0},
    ]
    assert "operator" not in str(seen) and "operator" in str(on_console)
    assert bytes in map(type, seen) and bytes not in map(type, on_console)
