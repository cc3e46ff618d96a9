"""The HTTP API and the page."""

import asyncio
import functools
import io
import json
import threading
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, Protocol

from aiohttp import web

from nicol_app.console.guard import MAX_BODY, Keys, RefusalError, guard
from nicol_app.console.live import Live
from nicol_core.audio import Sound, read_sound
from nicol_core.errors import NicolError
from nicol_core.scene import MAX_NAME_LENGTH, TableObject, parse_objects
from nicol_core.turns import MAX_RECORDING, check_text

_MAX_JSON = 1_000_000  # bytes
_DRAWING = threading.Lock()  # The library that simplifies meshes keeps one at a time.
_WEB = Path(__file__).with_name("web")


class Robot(Protocol):
    def state(self) -> dict[str, Any]: ...

    async def converse(self, utterance: str | Sound) -> list[dict[str, Any]]: ...

    async def perform(self, reply: str) -> list[dict[str, Any]]: ...

    async def requests(self, turn: int) -> list[dict[str, Any]]: ...

    def stop(self) -> None: ...

    async def reset(self) -> None: ...

    async def operate(self, operated: bool) -> None: ...

    def mute(self, what: str, muted: bool) -> None: ...

    async def enable(self, enabled: bool) -> None: ...

    async def set_scene(self, objects: list[TableObject]) -> None: ...

    async def edit_scene(self, thing: TableObject, remove: bool = False) -> str: ...

    async def vocabulary(self) -> list[str]: ...

    async def set_vocabulary(self, names: list[str]) -> None: ...

    async def teach(self, name: str, identity: str) -> None: ...

    async def forget(self, name: str) -> None: ...

    async def memory(self) -> list[dict[str, Any]]: ...

    async def erase_memory(self) -> None: ...


class _Api:
    """Each route returns what to answer as JSON, or None for a plain success."""

    def __init__(self, robot: Robot) -> None:
        self._robot, self._stops = robot, 0

    def halt(self) -> None:
        self._stops += 1
        self._robot.stop()

    async def state(self, _: web.Request) -> object:
        return self._robot.state()

    async def say(self, request: web.Request) -> object:
        stops, body = self._stops, await request.read()
        utterance: str | Sound
        # curl calls any --data-binary a form, so a recording is also known by its first bytes.
        binary = b"\0" in body[:512] and request.content_type != "application/json"
        declared = request.content_type.startswith(("audio/", "video/"))
        if declared or binary or body.startswith(b"RIFF"):
            utterance = await asyncio.to_thread(read_sound, io.BytesIO(body), MAX_RECORDING)
        else:
            utterance = check_text((await _fields(request, "text"))["text"])
        self._unless_stopped(stops)
        return await self._robot.converse(utterance)

    async def reply(self, request: web.Request) -> object:
        stops, text = self._stops, check_text((await _fields(request, "text"))["text"])
        self._unless_stopped(stops)
        return await self._robot.perform(text)

    async def requests(self, request: web.Request) -> object:
        return {"requests": await self._robot.requests(int(request.match_info["turn"]))}

    async def stop(self, _: web.Request) -> None:
        self.halt()

    async def reset(self, _: web.Request) -> None:
        await self._robot.reset()

    async def operator(self, request: web.Request) -> None:
        await self._robot.operate(_flag(await _fields(request, "enabled"), "enabled"))

    async def mute(self, request: web.Request) -> None:
        fields = await _fields(request)
        if not fields or fields.keys() - {"microphone", "voice"}:
            raise NicolError('The body must have "microphone", "voice" or both, and nothing else.')
        for what, muted in [(what, _flag(fields, what)) for what in fields]:
            self._robot.mute(what, muted)

    async def enable(self, request: web.Request) -> None:
        await self._robot.enable(_flag(await _fields(request, "enabled"), "enabled"))

    async def scene(self, request: web.Request) -> None:
        await self._robot.set_scene(parse_objects((await _fields(request, "objects"))["objects"]))

    async def add(self, request: web.Request) -> object:
        thing = _placed(await _fields(request, "name", "x", "y"), "")
        return {"ok": True, "id": await self._robot.edit_scene(thing)}

    async def move(self, request: web.Request) -> None:
        fields = await _fields(request, "x", "y") | {"name": "object"}
        await self._robot.edit_scene(_placed(fields, _name(dict(request.match_info), "id")))

    async def remove(self, request: web.Request) -> None:
        thing = TableObject(_name(dict(request.match_info), "id"), "", (0.0, 0.0, 0.0))
        await self._robot.edit_scene(thing, remove=True)

    async def vocabulary(self, _: web.Request) -> object:
        return {"vocabulary": await self._robot.vocabulary()}

    async def set_vocabulary(self, request: web.Request) -> None:
        names = (await _fields(request, "vocabulary"))["vocabulary"]
        if not isinstance(names, list) or not all(map(_is_text, names)):
            raise NicolError('"vocabulary" must be a list of names in printable text.')
        await self._robot.set_vocabulary(names)

    async def teach(self, request: web.Request) -> None:
        fields = await _fields(request, "name")
        await self._robot.teach(
            _name(fields, "name"), _name(fields, "id") if "id" in fields else ""
        )

    async def forget(self, request: web.Request) -> None:
        await self._robot.forget(_name(dict(request.match_info), "name"))

    async def memory(self, _: web.Request) -> object:
        return {"memory": await self._robot.memory()}

    async def erase_memory(self, _: web.Request) -> None:
        await self._robot.erase_memory()

    def _unless_stopped(self, stops: int) -> None:
        if stops != self._stops:
            raise RefusalError(409, "The robot was stopped before this turn began.")


def console_app(
    robot: Robot, live: Live, keys: Keys | None = None, scene: str = ""
) -> web.Application:
    api = _Api(robot)
    routes: list[tuple[str, str, Callable[[web.Request], Awaitable[object]]]] = [
        ("GET", "state", api.state),
        ("POST", "say", api.say),
        ("POST", "reply", api.reply),
        ("GET", r"turns/{turn:[0-9]{1,9}}/requests", api.requests),
        ("POST", "stop", api.stop),
        ("POST", "reset", api.reset),
        ("POST", "operator", api.operator),
        ("POST", "mute", api.mute),
        ("POST", "enable", api.enable),
        ("PUT", "scene", api.scene),
        ("POST", "scene/objects", api.add),
        ("PUT", "scene/objects/{id}", api.move),
        ("DELETE", "scene/objects/{id}", api.remove),
        ("GET", "vocabulary", api.vocabulary),
        ("PUT", "vocabulary", api.set_vocabulary),
        ("POST", "taught", api.teach),
        ("DELETE", "taught/{name:.+}", api.forget),
        ("GET", "memory", api.memory),
        ("DELETE", "memory", api.erase_memory),
    ]
    app = web.Application(middlewares=[guard(keys)], client_max_size=MAX_BODY)
    app.add_routes(
        [
            *(web.route(verb, f"/api/{path}", _as_json(work)) for verb, path, work in routes),
            web.get("/", _page),
            web.get("/view", _page),
            web.static("/static", _WEB),
            web.get("/stage/{part:model|prop}", functools.partial(_stage, scene)),
            web.get("/live", functools.partial(live.serve, stop=api.halt)),
            web.get("/view/live", live.serve),
        ]
    )
    return app


def _as_json(
    work: Callable[[web.Request], Awaitable[object]],
) -> Callable[[web.Request], Awaitable[web.Response]]:
    async def handle(request: web.Request) -> web.Response:
        answer = await work(request)
        return web.json_response({"ok": True} if answer is None else answer)

    return handle


async def _page(_: web.Request) -> web.StreamResponse:
    return web.FileResponse(_WEB / "index.html")


async def _stage(scene: str, request: web.Request) -> web.Response:
    prop = request.query.get("name", "") if request.match_info["part"] == "prop" else None
    response = web.json_response(text=await asyncio.to_thread(_drawing, prop, scene))
    response.enable_compression()
    return response


@functools.lru_cache(64)
def _drawing(prop: str | None, scene: str) -> str:
    with _DRAWING:
        from nicol_app.console.model import prop_model, stage_model

        return json.dumps(stage_model(scene) if prop is None else prop_model(prop, scene))


async def _fields(request: web.Request, *keys: str) -> dict[str, Any]:
    if (request.content_length or 0) > _MAX_JSON or len(body := await request.read()) > _MAX_JSON:
        raise RefusalError(413, f"A JSON body can have at most {_MAX_JSON:,} bytes.")
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict) or not fields.keys() >= set(keys):
        wanted = ", ".join(f'"{key}"' for key in keys)
        raise NicolError(f"The body must be a JSON object{f' with {wanted}' * bool(keys)}.")
    return fields


def _flag(fields: dict[str, Any], key: str) -> bool:
    if not isinstance(flag := fields[key], bool):
        raise NicolError(f'"{key}" must be true or false.')
    return flag


def _name(fields: dict[str, Any], key: str) -> str:
    if not _is_text(name := fields[key]) or not 0 < len(name) <= MAX_NAME_LENGTH:
        raise NicolError(f'"{key}" must be printable text of 1 to {MAX_NAME_LENGTH} characters.')
    return str(name)


def _is_text(name: object) -> bool:
    """ROS cannot carry a NUL or half a surrogate pair. The rest is for the nodes to judge."""
    return isinstance(name, str) and "".join(name.split()).isprintable()


def _placed(fields: dict[str, Any], identity: str) -> TableObject:
    try:
        return parse_objects([fields | {"id": identity}])[0]
    except NicolError as error:
        raise NicolError(str(error).partition(": ")[2]) from None
