"""One connection to CoppeliaSim's ZeroMQ remote API, on protocol 1 or 2.

The makers' clients speak one protocol each, never time out, and await each reply before the next
request. The server reads requests for only a few milliseconds in each frame, so reading all joints
that way could take a frame for each. Here the requests of a batch go out at once.
"""

import asyncio
import math
import uuid
from collections import deque
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any, Self

import cbor2
import zmq
import zmq.asyncio

from nicol_core.errors import NicolError
from nicol_core.settings.simulators import CoppeliaSettings

Call = tuple[Any, ...]  # the name of a function, then its arguments

_LOCK, _UNLOCK = ("sim.acquireLock",), ("sim.releaseLock",)
_LINGER = 200  # ms for which a closed socket goes on sending, so that no batch is cut short
_CONSTANTS = (
    "colorcomponent_ambient_diffuse",
    "handle_world",
    "mujoco_body_condim",
    "mujoco_body_friction1",
    "mujoco_body_friction3",
    "objintparam_visibility_layer",
    "shapeintparam_respondable",
    "shapeintparam_static",
    "simulation_advancing_abouttostop",
    "simulation_advancing_lastbeforestop",
    "simulation_paused",
    "simulation_stopped",
    "texturemap_plane",
    "visionfloatparam_perspective_angle",
    "visionintparam_perspective_operation",
    "visionintparam_resolution_x",
    "visionintparam_resolution_y",
)


class SilenceError(NicolError):
    """The simulator does not answer. The link is of no further use."""


class CallError(NicolError):
    """The simulator has refused a call."""


class Link:
    """Use it with `async with`, and from one task at a time."""

    def __init__(self, settings: CoppeliaSettings) -> None:
        self.protocol = 0  # until the first reply
        self.sim = SimpleNamespace()  # the constants, as this simulator defines them
        self._settings = settings
        self._uuid = str(uuid.uuid4())

    async def __aenter__(self) -> Self:
        self._socket = zmq.asyncio.Context.instance().socket(zmq.DEALER)
        self._socket.linger = _LINGER
        self._socket.ipv6 = ":" in self._settings.host
        try:
            self._socket.connect(f"tcp://{self._settings.address}")
            await self.call("sim.getSimulationState")
            values = await self.batch([("zmqRemoteApi.info", f"sim.{n}") for n in _CONSTANTS])
            if None in values:
                raise NicolError(
                    f"The CoppeliaSim at {self._settings.address} is not of a version that this "
                    f"release knows: it lacks sim.{_CONSTANTS[values.index(None)]}. Use 4.5.1."
                )
        except BaseException as error:
            self._socket.close(linger=0)
            if isinstance(error, zmq.ZMQError):
                raise NicolError(f"Cannot connect to {self._settings.address}: {error}.") from None
            raise
        self.sim = SimpleNamespace(**dict(zip(_CONSTANTS, values, strict=True)))
        return self

    async def __aexit__(self, *_: object) -> None:
        self._socket.close()

    async def call(self, *call: Any) -> Any:
        return (await self.batch([call]))[0]

    async def batch(self, calls: Sequence[Call]) -> list[Any]:
        """What each call returns: None, a value, or a list of several."""
        return _accepted(await self.attempt(calls))

    async def at_once(self, calls: Sequence[Call]) -> list[Any]:
        """A `batch` that is served between two steps of the simulation. Arguments are numbers."""
        if self.protocol == 2:
            return _accepted((await self.attempt([_LOCK, *calls, _UNLOCK]))[1:-1])
        # Protocol 1 has no lock, but it evaluates Lua.
        tables = (f"{{{name}({','.join(map(str, numbers))})}}" for name, *numbers in calls)
        await self._send({"eval": f"return {{{','.join(tables)}}}"})
        (returned,) = _accepted([_result("a call", await self._receive())])
        return [_unpacked(values) for values in returned]

    async def attempt(self, calls: Sequence[Call]) -> list[Any]:
        """Like `batch`, but the result of a refused call is its CallError."""
        results: list[Any] = [None] * len(calls)
        awaited, reordered = deque(range(len(calls))), False
        await self._send(*map(_request, calls))
        while awaited:
            index, reply = awaited.popleft(), await self._receive()
            if "func" in reply:  # Protocol 2 calls back and answers afterwards, or is busy.
                reordered = True
                awaited.append(index)
                busy = reply["func"] == "_*repeat*_"
                await self._send(_request(calls[index] if busy else ("_*executed*_",)))
            else:
                results[index] = _result(calls[index][0], reply)
        if reordered and _LOCK in calls:  # Taken after its release, it would halt the simulator.
            await self.attempt([_UNLOCK])
        return results

    async def find(self, names: Sequence[str]) -> dict[str, int]:
        """The handles of those objects that the scene has."""
        handles = await self.batch([("sim.getObject", f"/{n}", {"noError": True}) for n in names])
        return {name: handle for name, handle in zip(names, handles, strict=True) if handle >= 0}

    async def _send(self, *requests: dict[str, Any]) -> None:
        """Protocol 1 ignores the keys of protocol 2, so every reply tells which of them runs."""
        # The server forgets a client that is silent for `timeout`, and frees its lock.
        sender = {"uuid": self._uuid, "timeout": math.ceil(self._settings.timeout)}
        greeting = {} if self.protocol else {"ver": 2, "lang": "python"}
        for encoded in [cbor2.dumps(request | sender | greeting) for request in requests]:
            await self._socket.send_multipart([b"", encoded])

    async def _receive(self) -> dict[str, Any]:
        address = self._settings.address
        try:
            async with asyncio.timeout(self._settings.timeout):
                reply = cbor2.loads((await self._socket.recv_multipart())[-1])
        except TimeoutError:
            raise SilenceError(
                f"CoppeliaSim does not answer at {address}. Start it and open a NICOL scene, or "
                "say where it runs with --host and --sim-port."
            ) from None
        except cbor2.CBORDecodeError:
            reply = None
        if not isinstance(reply, dict) or not reply.keys() & {"ret", "err", "error", "func"}:
            raise SilenceError(f"What answers at {address} is not CoppeliaSim's remote API.")
        protocol = 1 if "success" in reply else 2
        if self.protocol not in (0, protocol):
            raise SilenceError(f"Another version of CoppeliaSim now runs at {address}.")
        self.protocol = protocol
        return reply


def as_bytes(value: str | bytes) -> bytes:
    """Lua has one type for both, so a buffer that happens to be valid text may come as text."""
    return value.encode() if isinstance(value, str) else value


def _request(call: Call) -> dict[str, Any]:
    return {"func": call[0], "args": call[1:], "argsL": len(call) - 1}


def _accepted(results: list[Any]) -> list[Any]:
    for result in results:
        if isinstance(result, CallError):
            raise result
    return results


def _result(name: str, reply: dict[str, Any]) -> Any:
    if "ret" not in reply:
        text = as_bytes(reply.get("err") or reply.get("error") or "").decode(errors="replace")
        reason = " ".join(text.replace("_=NL=_", " ").replace("_=TB=_", " ").split())
        return CallError(f"CoppeliaSim refused {name}: {reason}")
    return _unpacked(reply["ret"])


def _unpacked(values: list[Any]) -> Any:
    """Lua may encode an empty list as an empty map."""
    return None if not values else values[0] if len(values) == 1 else values
