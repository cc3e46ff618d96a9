"""The WebSocket of the open pages. The format is private to the page.

Down go events and changes of state as JSON, pictures and the voice. Up come the microphone, the
camera and one-word commands.
"""

import asyncio
import contextlib
import io
import json
import struct
import time
from collections import deque
from collections.abc import Callable
from dataclasses import asdict, dataclass, field

import numpy as np
from aiohttp import WSCloseCode, WSMsgType, web
from numpy.typing import NDArray

from nicol_app.start.console_access import Role
from nicol_console import participant
from nicol_console.guard import RefusalError
from nicol_core.audio import Sound, check_rate
from nicol_core.errors import NicolError
from nicol_core.pictures import LIVE_SIDE, Pace, decode_picture
from nicol_core.restart_state import RestartState
from nicol_core.turns import cut_short

MAX_MESSAGE = 250_000  # bytes from a page; a noisy frame of its camera fits
MAX_CHUNK = 0.1  # s of sound in one message
MAX_PACE = 1.5  # times real time, beyond which a page's sound is dropped
MAX_BURST = 2.0  # s of sound that may come at once, after a page was held up
MAX_PAGES = 32

_REPLAYED = 400  # events that a page gets on opening
_PERIOD = 1 / 15  # s between changes of state
_BACKLOG = 1000  # messages; a page that falls further behind loses the oldest
_LEAST_CHUNK = 0.01  # s, as which a shorter one counts
_PCM = struct.Struct("<4sI")  # "PCM " and the rate; int16 samples follow


@dataclass(frozen=True)
class BrowserDevices:
    """What is left to the browser."""

    microphone: bool = True
    speaker: bool = True
    push_to_talk: bool = False
    camera: bool = True


@dataclass(eq=False)
class _Page:
    role: Role
    stop: Callable[[], None] | None  # None for one that only watches
    messages: deque[str | bytes] = field(default_factory=lambda: deque(maxlen=_BACKLOG))
    # Of these two, only the newest are worth sending.
    changes: dict[str, object] = field(default_factory=dict)
    pictures: dict[bytes, bytes] = field(default_factory=dict)
    news: asyncio.Event = field(default_factory=asyncio.Event)
    playing: bool = False  # the voice
    talking: bool = False  # its push-to-talk button is held

    def send(self, message: str | bytes) -> None:
        if self.role == "participant" and isinstance(message, str):
            message = participant.spoken_part(message)
        if message:
            self.messages.append(message)
            self.news.set()

    def show(self, name: str, value: object) -> None:
        if self.role == "participant" and name not in participant.STATE:
            return
        if self.role == "view" and name == "typed":  # The persona's filter has not seen it yet.
            return
        self.changes[name] = value
        self.news.set()

    def show_picture(self, camera: bytes, jpeg: bytes) -> None:
        if self.role != "participant" or camera in participant.CAMERAS:
            self.pictures[camera] = jpeg
            self.news.set()


class Live:
    """One page at a time has the microphone, one the camera, and one plays the voice."""

    def __init__(
        self,
        on_watched: Callable[[bool], None] = lambda _: None,
        on_sound: Callable[[Sound], None] = lambda _: None,
        on_talk: Callable[[bool], None] = lambda _: None,
        on_frame: Callable[[NDArray[np.uint8]], None] = lambda _: None,
        jobs: BrowserDevices | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        """`on_watched` is told when the first page opens and when the last one closes.

        `on_talk` is told when the first push-to-talk button is pressed and the last one released.
        """
        self._on_watched, self._on_sound, self._on_talk = on_watched, on_sound, on_talk
        self._jobs, self._clock = jobs or BrowserDevices(), clock
        self._pages: list[_Page] = []  # The one that was used last is at the end.
        self._microphone: _Page | None = None
        self._camera: _Page | None = None
        self._on_frame, self._pace = on_frame, Pace()
        self._heard_until = clock()  # when the sound so far would have ended, at MAX_PACE
        self._saved = RestartState("transcript")
        self._events: deque[str] = self._saved.recall() or deque(maxlen=_REPLAYED)
        self._first_turn = 1
        self._shown: dict[str, object] = {}
        self._pictures: dict[bytes, bytes] = {}
        # A turn ends with any node, but the console that was ending could not be told.
        for turn, last in {each["turn"]: each for each in map(json.loads, self._events)}.items():
            if last.get("event") != "done":
                self._events.extend(map(json.dumps, cut_short(turn, last.get("t", 0.0), "console")))

    def event(self, line: str) -> None:
        """The last words of a turn that a reset has cut short come after that reset."""
        if json.loads(line)["turn"] >= self._first_turn:
            self._events.append(line)
            self._saved.save(self._events)
            self._send(line)

    def begin_at(self, turn: int) -> None:
        """The first of the present conversation. Pages forget those before it."""
        known = [*self._events] if turn >= self._first_turn else []  # The numbers may start anew.
        self._first_turn = turn
        self._events.clear()
        self._saved.save(self._events)
        self._send(json.dumps({"event": "clear"}))
        for line in known:
            self.event(line)

    def show(self, name: str, value: object) -> None:
        self._shown[name] = value
        for page in self._pages:
            page.show(name, value)

    def sound(self, sound: Sound) -> None:
        if page := self._player():
            page.send(_PCM.pack(b"PCM ", sound.rate) + sound.pcm16())

    def silence(self) -> None:
        self._send(json.dumps({"event": "silence"}))

    def picture(self, camera: bytes, jpeg: bytes) -> None:
        """`camera` has four letters. Without a JPEG, its picture is withdrawn."""
        self._pictures[camera] = jpeg
        for page in self._pages:
            page.show_picture(camera, jpeg)

    async def serve(
        self, request: web.Request, role: Role = "view", stop: Callable[[], None] | None = None
    ) -> web.WebSocketResponse:
        """Without `stop`, the page may only watch."""
        # Those who watch must not crowd out the one who can stop the robot.
        if sum(each.role == role for each in self._pages) >= MAX_PAGES:
            raise RefusalError(429, f"{MAX_PAGES} such pages are open already.")
        socket = web.WebSocketResponse(heartbeat=10, max_msg_size=MAX_MESSAGE, compress=False)
        await socket.prepare(request)
        jobs = self._jobs if stop else BrowserDevices(False, False, False, False)
        page = _Page(role, stop)
        self._catch_up(page, jobs)
        self._pages.insert(0, page)  # Until it is clicked, its browser may not let it play.
        self._assign_voice()
        if len(self._pages) == 1:
            self._on_watched(True)
        writing = asyncio.create_task(self._write(page, socket))
        try:
            async for message in socket:
                if message.data == "ping":  # A page cannot see the protocol's own.
                    page.send(json.dumps({"event": "pong"}))
                elif not stop:
                    raise NicolError("This page may only watch.")
                elif message.type == WSMsgType.TEXT:
                    self._obey(page, message.data)
                    self._assign_voice()
                elif message.type == WSMsgType.BINARY and message.data.startswith(b"JPEG"):
                    self._see(page, message.data[4:])
                elif message.type == WSMsgType.BINARY:
                    self._hear(page, _read_chunk(message.data))
        except NicolError as error:
            reason = str(error).encode("ascii", "replace")[:123]  # what a closing frame holds
            await socket.close(code=WSCloseCode.POLICY_VIOLATION, message=reason)
        finally:
            writing.cancel()
            for command in ("release", "mute", "cover"):
                self._obey(page, command)
            self._pages.remove(page)
            self._assign_voice()
            if not self._pages:
                self._on_watched(False)
        return socket

    def _catch_up(self, page: _Page, jobs: BrowserDevices) -> None:
        for line in [json.dumps({"event": "jobs", **asdict(jobs)}), *self._events]:
            page.send(line)
        for name, value in self._shown.items():
            if name != "gesture":  # It is long over.
                page.show(name, value)
        for camera, jpeg in self._pictures.items():
            page.show_picture(camera, jpeg)

    def _player(self) -> _Page | None:
        """A participant's page keeps the voice, whatever the operator does.

        A browser is surest to cancel the echo of what the listening page itself plays.
        """
        pages = [page for page in self._pages if page.role == "participant"]
        pages = pages or [page for page in self._pages if page.role == "control"]
        if not (pages and self._jobs.speaker):
            return None
        return self._microphone if self._microphone in pages else pages[-1]

    def _assign_voice(self) -> None:
        player = self._player()
        attended = any(page.role == "participant" for page in self._pages)
        if attended != self._shown.get("participant_page", False):
            self.show("participant_page", attended)
        for page in self._pages:
            if page.playing != (page is player):
                page.playing = page.changes["voice_here"] = page is player
                page.news.set()

    def _obey(self, page: _Page, command: str) -> None:
        match command:
            case "stop" if page.stop:
                page.stop()
            case "used":
                self._pages.remove(page)
                self._pages.append(page)
            case "listen" | "take":  # The second takes the voice, which goes with the microphone.
                if self._microphone and self._microphone is not page:
                    self._microphone.send(json.dumps({"event": "microphone_taken"}))
                    self._microphone = None
                if command == "listen" and self._jobs.microphone:
                    self._microphone = page
            case "mute":
                if self._microphone is page:
                    self._microphone = None
            case "film":
                if self._camera and self._camera is not page:
                    self._camera.send(json.dumps({"event": "camera_taken"}))
                self._camera = page if self._jobs.camera else None
            case "cover":
                if self._camera is page:
                    self._camera = None
            case "press" | "release":
                before = any(each.talking for each in self._pages)
                offered = self._jobs.push_to_talk or self._jobs.microphone
                page.talking = command == "press" and offered
                if any(each.talking for each in self._pages) != before:
                    self._on_talk(not before)
            case _:
                raise NicolError("That is no command of the page.")

    def _hear(self, page: _Page, sound: Sound) -> None:
        now = self._clock()
        if page is self._microphone and (self._heard_until - now) * MAX_PACE < MAX_BURST:
            spent = max(sound.seconds, _LEAST_CHUNK) / MAX_PACE
            self._heard_until = max(self._heard_until, now) + spent
            self._on_sound(sound)

    def _see(self, page: _Page, jpeg: bytes) -> None:
        if page is self._camera and self._pace.allows(self._clock()):
            self._on_frame(decode_picture(io.BytesIO(jpeg), "The frame", LIVE_SIDE**2))

    def _send(self, message: str) -> None:
        for page in self._pages:
            page.send(message)

    @staticmethod
    async def _write(page: _Page, socket: web.WebSocketResponse) -> None:
        loop, due = asyncio.get_running_loop(), 0.0
        with contextlib.suppress(ConnectionError):
            while True:
                page.news.clear()
                while page.messages:
                    message = page.messages.popleft()
                    if isinstance(message, str):
                        await socket.send_str(message)
                    else:
                        await socket.send_bytes(message)
                if page.changes and loop.time() >= due:
                    changes, page.changes, due = page.changes, {}, loop.time() + _PERIOD
                    loop.call_at(due + 0.001, page.news.set)
                    await socket.send_str(json.dumps({"event": "state", "changes": changes}))
                for camera in list(page.pictures):
                    await socket.send_bytes(camera + page.pictures.pop(camera))
                await page.news.wait()


def _read_chunk(data: bytes) -> Sound:
    if len(data) <= _PCM.size or len(data) % 2 or not data.startswith(b"PCM "):
        raise NicolError('Sound must be "PCM ", a 32-bit rate and 16-bit samples.')
    check_rate(rate := _PCM.unpack_from(data)[1])
    sound = Sound.from_pcm16(data[_PCM.size :], rate)
    if sound.seconds > MAX_CHUNK:
        raise NicolError(f"A message can hold at most {MAX_CHUNK} seconds of sound.")
    return sound
