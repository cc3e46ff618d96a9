"""Pushes events, pictures and sound to the open pages. The format is private to the page."""

import asyncio
import contextlib
import json
import struct
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from aiohttp import web

from nicol_core.audio import Sound

_REPLAYED = 200  # events that a page gets on opening
_BACKLOG = 500  # messages; a page that falls further behind loses the oldest


@dataclass(eq=False)
class _Page:
    messages: deque[str | bytes]
    picture: bytes | None  # only the newest is worth sending
    news: asyncio.Event = field(default_factory=asyncio.Event)


class Live:
    def __init__(self, on_watched: Callable[[bool], None] = lambda _: None) -> None:
        """`on_watched` is told when the first page opens and when the last one closes."""
        self._on_watched = on_watched
        self._pages: set[_Page] = set()
        self._events: deque[str] = deque(maxlen=_REPLAYED)
        self._picture: bytes | None = None

    def event(self, line: str) -> None:
        self._events.append(line)
        self._send(line)

    def sound(self, sound: Sound) -> None:
        self._send(b"PCM " + struct.pack("<I", sound.rate) + sound.pcm16())

    def silence(self) -> None:
        self._send(json.dumps({"event": "silence"}))

    def picture(self, jpeg: bytes) -> None:
        self._picture = b"JPEG" + jpeg
        for page in self._pages:
            page.picture = self._picture
            page.news.set()

    async def serve(self, request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(heartbeat=30, max_msg_size=1024, compress=False)
        await socket.prepare(request)
        self._pages.add(page := _Page(deque(self._events, _BACKLOG), self._picture))
        if len(self._pages) == 1:
            self._on_watched(True)
        writing = asyncio.create_task(self._write(page, socket))
        try:
            async for _ in socket:
                pass
        finally:
            writing.cancel()
            self._pages.remove(page)
            if not self._pages:
                self._on_watched(False)
        return socket

    def _send(self, message: str | bytes) -> None:
        for page in self._pages:
            page.messages.append(message)
            page.news.set()

    @staticmethod
    async def _write(page: _Page, socket: web.WebSocketResponse) -> None:
        with contextlib.suppress(ConnectionError):
            while True:
                page.news.clear()
                while page.messages:
                    message = page.messages.popleft()
                    if isinstance(message, str):
                        await socket.send_str(message)
                    else:
                        await socket.send_bytes(message)
                if picture := page.picture:
                    page.picture = None
                    await socket.send_bytes(picture)
                await page.news.wait()
