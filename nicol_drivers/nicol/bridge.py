"""One connection to rosbridge, for asyncio. roslibpy runs it in a thread of its own."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass
from typing import Any

import roslibpy
from roslibpy.comm import select_factory

from nicol_core.errors import NicolError
from nicol_core.settings.hardware import NicolSettings

_PATIENCE = 3.0  # s for a connection or a reply
_THROTTLE = 20  # ms between joint states; the controllers publish 100 a second


@dataclass(frozen=True)
class ServiceCall:
    service: str
    kind: str
    request: Mapping[str, object]
    verdict: str  # the reply's field that says whether it was taken


class Bridge:
    """Callbacks run on the loop that made it."""

    def __init__(self, settings: NicolSettings) -> None:
        # roslibpy keeps the calls made during an outage, and would send them on reconnecting.
        select_factory("asyncio").set_max_retries(0)
        logging.getLogger("roslibpy").setLevel(logging.ERROR)
        self.opened, self.closed = asyncio.Event(), asyncio.Event()
        self._loop = asyncio.get_running_loop()
        self._ros = roslibpy.Ros(settings.host, settings.port, transport="asyncio")
        self._ros.on("close", self._on_loop(lambda _: self.closed.set()))
        self._ros.on_ready(self._on_loop(self.opened.set), run_in_thread=False)

    def watch_joints(self, topic: str, callback: Callable[[Any], object]) -> None:
        kind = "sensor_msgs/JointState"
        roslibpy.Topic(
            self._ros, topic, kind, throttle_rate=_THROTTLE, reconnect_on_close=False
        ).subscribe(self._on_loop(callback))

    async def call(self, call: ServiceCall) -> None:
        """The request leaves before this first waits. A refusal is an error too."""
        replies: asyncio.Queue[Any] = asyncio.Queue()
        answer = self._on_loop(replies.put_nowait)
        roslibpy.Service(self._ros, call.service, call.kind).call(call.request, answer, answer)
        try:
            async with asyncio.timeout(_PATIENCE):
                reply = await replies.get()
        except TimeoutError:
            raise NicolError(f"{call.service} did not answer in {_PATIENCE:g} s.") from None
        if not isinstance(reply, Mapping):  # rosbridge's own complaint
            raise NicolError(f"{call.service} failed: {' '.join(str(reply).split())}")
        if reply.get(call.verdict) is not True:
            raise NicolError(f"{call.service} refused: its reply has no true {call.verdict}.")

    def close(self) -> None:
        """Now, or as soon as a late connection opens."""
        self.closed.set()
        self._ros.factory.on_ready(lambda connection: connection.send_close())

    def _on_loop(self, callback: Callable[..., object]) -> Callable[..., None]:
        def deliver(*arguments: object) -> None:
            if not self.closed.is_set():
                callback(*arguments)

        def hand_over(*arguments: object) -> None:
            with contextlib.suppress(RuntimeError):  # The loop has ended.
                self._loop.call_soon_threadsafe(deliver, *arguments)

        return hand_over


@contextlib.asynccontextmanager
async def connect(settings: NicolSettings) -> AsyncIterator[Bridge]:
    with contextlib.closing(Bridge(settings)) as bridge:
        try:
            await asyncio.wait_for(bridge.opened.wait(), _PATIENCE)
        except TimeoutError:
            raise NicolError(
                f"No rosbridge answers at {settings.host}:{settings.port}. On the robot's "
                "computer, run `roslaunch rosbridge_server rosbridge_websocket.launch`, and "
                "check --host and --bridge-port."
            ) from None
        yield bridge
