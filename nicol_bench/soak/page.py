"""Stands for the console's page: its requests, its microphone, and the events that it is shown."""

import asyncio
import contextlib
import json
import struct
from collections.abc import Callable
from typing import Any

import aiohttp

from nicol_bench.latency.room import Room
from nicol_chat.turns.events import Event
from nicol_core.audio import Sound

PATIENCE = 120.0  # s for a turn, or for a restart


class Page:
    def __init__(self, session: aiohttp.ClientSession) -> None:
        self.turns: dict[int, list[Event]] = {}
        self._session = session
        self._sounds: asyncio.Queue[Sound] = asyncio.Queue()
        self.room = Room(lambda sound: self._sounds.put_nowait(sound))

    @property
    def unfinished(self) -> list[int]:
        return [turn for turn, events in self.turns.items() if events[-1]["event"] != "done"]

    async def request(self, method: str, route: str, body: object = None) -> Any:
        """The JSON answer, or None for a refusal or a console that is down or silent."""
        with contextlib.suppress(aiohttp.ClientError, TimeoutError):
            async with (
                asyncio.timeout(PATIENCE),
                self._session.request(method, f"/api/{route}", json=body) as response,
            ):
                return await response.json() if response.ok else None
        return None

    async def until(self, holds: Callable[[Any], object], patience: float = PATIENCE) -> Any:
        """The first state of the robot for which it does, or None."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(patience):
                while not ((state := await self.request("GET", "state")) and holds(state)):
                    await asyncio.sleep(0.1)
                return state
        return None

    async def stay_open(self) -> None:
        while True:
            with contextlib.suppress(aiohttp.ClientError, ConnectionError):
                async with self._session.ws_connect("/live") as socket:
                    await self._attend(socket)
            await asyncio.sleep(0.5)

    async def _attend(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        async def send_sound() -> None:
            with contextlib.suppress(ConnectionError):
                while sound := await self._sounds.get():
                    await socket.send_bytes(
                        struct.pack("<4sI", b"PCM ", sound.rate) + sound.pcm16()
                    )

        await socket.send_str("listen")
        self._sounds = asyncio.Queue()
        sending = asyncio.create_task(send_sound())
        try:
            async for message in socket:
                event = json.loads(message.data) if message.type is aiohttp.WSMsgType.TEXT else {}
                if "turn" in event and "event" in event:
                    events = self.turns.setdefault(event["turn"], [])
                    if event not in events:  # Each new connection repeats the last ones.
                        events.append(event)
        finally:
            sending.cancel()
