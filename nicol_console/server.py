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

from nicol_app.start.console_access import Keys
from nicol_app.study.export import read_study
from nicol_console.guard import MAX_BODY, RefusalError, guard
from nicol_console.live import Live
from nicol_console.request_bodies import (
    is_text,
    read_arguments,
    read_fields,
    read_flag,
    read_label,
    read_name,
    read_objects,
    read_placed,
)
from nicol_core.audio import Sound, read_sound
from nicol_core.errors import NicolError
from nicol_core.scene import TableObject
from nicol_core.turns import MAX_RECORDING, MAX_SPEECH, check_text

_LONGEST_PATH = 1000  # characters
_MOST_TYPED = 8  # of a participant's turns that have not ended
_DRAWING = threading.Lock()  # The library that simplifies meshes keeps one at a time.
_WEB = Path(__file__).with_name("web")


class RobotCommands(Protocol):
    def state(self) -> dict[str, Any]: ...

    async def converse(self, utterance: str | Sound) -> list[dict[str, Any]]: ...

    async def perform(self, reply: str) -> list[dict[str, Any]]: ...

    async def speak(self, text: str) -> list[dict[str, Any]]: ...

    async def act(self, skill: str, arguments: list[str]) -> list[dict[str, Any]]: ...

    def skills(self) -> list[dict[str, Any]]: ...

    async def picture(self) -> bytes: ...

    async def requests(self, turn: int) -> list[dict[str, Any]]: ...

    def stop(self) -> None: ...

    async def reset(self, participant: str, condition: str, persona: str) -> None: ...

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
    """Each route returns a response, what to answer as JSON, or None for a plain success."""

    def __init__(self, robot: RobotCommands) -> None:
        self._robot, self._stops = robot, 0
        self._participants_turns: set[asyncio.Task[object]] = set()

    def halt(self) -> None:
        self._stops += 1
        self._robot.stop()

    async def state(self, _: web.Request) -> object:
        return self._robot.state()

    async def skills(self, _: web.Request) -> object:
        return {"skills": self._robot.skills()}

    async def camera(self, _: web.Request) -> object:
        return web.Response(body=await self._robot.picture(), content_type="image/jpeg")

    async def say(self, request: web.Request) -> object:
        stops, body = self._stops, await request.read()
        utterance: str | Sound
        # curl calls any --data-binary a form, so a recording is also known by its first bytes.
        binary = b"\0" in body[:512] and request.content_type != "application/json"
        declared = request.content_type.startswith(("audio/", "video/"))
        if declared or binary or body.startswith(b"RIFF"):
            utterance = await asyncio.to_thread(read_sound, io.BytesIO(body), MAX_RECORDING)
        else:
            utterance = check_text((await read_fields(request, "text"))["text"])
        self._unless_stopped(stops)
        return await self._robot.converse(utterance)

    async def say_as_participant(self, request: web.Request) -> None:
        """The turn's events and its length would tell who has answered, so neither is given."""
        stops, text = self._stops, check_text((await read_fields(request, "text"))["text"])
        if not self._robot.state()["ready"] or len(self._participants_turns) >= _MOST_TYPED:
            raise RefusalError(503, "The robot cannot listen just now. Try again in a moment.")
        self._unless_stopped(stops)
        self._participants_turns.add(turn := asyncio.create_task(self._robot.converse(text)))
        turn.add_done_callback(self._participants_turns.discard)

    async def is_ready(self, _: web.Request) -> object:
        return {"ready": self._robot.state()["ready"]}

    async def reply(self, request: web.Request) -> object:
        stops, text = self._stops, check_text((await read_fields(request, "text"))["text"])
        self._unless_stopped(stops)
        return await self._robot.perform(text)

    async def speak(self, request: web.Request) -> object:
        stops, text = self._stops, check_text((await read_fields(request, "text"))["text"])
        if len(text) > MAX_SPEECH:
            raise NicolError(f"The voice takes {MAX_SPEECH:,} characters at once.")
        self._unless_stopped(stops)
        return await self._robot.speak(text)

    async def act(self, request: web.Request) -> object:
        stops, fields = self._stops, await read_fields(request, "skill", optional=["arguments"])
        self._unless_stopped(stops)
        return await self._robot.act(read_name(fields, "skill"), read_arguments(fields))

    async def requests(self, request: web.Request) -> object:
        return {"requests": await self._robot.requests(int(request.match_info["turn"]))}

    async def stop(self, request: web.Request) -> None:
        self.halt()  # before the body is read, whatever it holds
        try:
            await read_fields(request)
        except NicolError as error:
            raise NicolError(f"The robot has stopped. {error}") from None

    async def reset(self, request: web.Request) -> None:
        fields = await read_fields(request, optional=["participant", "condition", "persona"])
        await self._robot.reset(
            read_label(fields, "participant"),
            read_label(fields, "condition"),
            read_label(fields, "persona", _LONGEST_PATH),
        )

    async def operator(self, request: web.Request) -> None:
        await self._robot.operate(read_flag(await read_fields(request, "enabled"), "enabled"))

    async def mute(self, request: web.Request) -> None:
        if not (fields := await read_fields(request, optional=["microphone", "voice"])):
            raise NicolError('The body must have "microphone", "voice" or both.')
        for what, muted in [(what, read_flag(fields, what)) for what in fields]:
            self._robot.mute(what, muted)

    async def enable(self, request: web.Request) -> None:
        await self._robot.enable(read_flag(await read_fields(request, "enabled"), "enabled"))

    async def scene(self, request: web.Request) -> None:
        fields = await read_fields(request, "objects")
        await self._robot.set_scene(read_objects(fields["objects"]))

    async def add(self, request: web.Request) -> object:
        thing = read_placed(await read_fields(request, "name", "x", "y"), "")
        return {"ok": True, "id": await self._robot.edit_scene(thing)}

    async def move(self, request: web.Request) -> None:
        fields = await read_fields(request, "x", "y") | {"name": "object"}
        await self._robot.edit_scene(read_placed(fields, read_name(dict(request.match_info), "id")))

    async def remove(self, request: web.Request) -> None:
        await read_fields(request)
        thing = TableObject(read_name(dict(request.match_info), "id"), "", (0.0, 0.0, 0.0))
        await self._robot.edit_scene(thing, remove=True)

    async def vocabulary(self, _: web.Request) -> object:
        return {"vocabulary": await self._robot.vocabulary()}

    async def set_vocabulary(self, request: web.Request) -> None:
        names = (await read_fields(request, "vocabulary"))["vocabulary"]
        if not isinstance(names, list) or not all(map(is_text, names)):
            raise NicolError('"vocabulary" must be a list of names in printable text.')
        await self._robot.set_vocabulary(names)

    async def teach(self, request: web.Request) -> None:
        fields = await read_fields(request, "name", optional=["id"])
        await self._robot.teach(
            read_name(fields, "name"), read_name(fields, "id") if "id" in fields else ""
        )

    async def forget(self, request: web.Request) -> None:
        await read_fields(request)
        await self._robot.forget(read_name(dict(request.match_info), "name"))

    async def memory(self, _: web.Request) -> object:
        return {"memory": await self._robot.memory()}

    async def erase_memory(self, request: web.Request) -> None:
        await read_fields(request)
        await self._robot.erase_memory()

    def _unless_stopped(self, stops: int) -> None:
        if stops != self._stops:
            raise RefusalError(409, "The robot was stopped before this turn began.")


def console_app(
    robot: RobotCommands, live: Live, keys: Keys | None = None, scene: str = "", study: str = ""
) -> web.Application:
    """`scene` is the simulator's, and `study` the folder of the logs."""
    api = _Api(robot)
    routes: list[tuple[str, str, Callable[[web.Request], Awaitable[object]]]] = [
        ("GET", "state", api.state),
        ("POST", "say", api.say),
        ("POST", "reply", api.reply),
        ("POST", "speak", api.speak),
        ("POST", "act", api.act),
        ("GET", "skills", api.skills),
        ("GET", "camera", api.camera),
        ("GET", "study.csv", functools.partial(_study_table, study)),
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
            web.get("/", functools.partial(_page, "index.html")),
            web.get("/view", functools.partial(_page, "index.html")),
            web.get("/participant", functools.partial(_page, "participant.html")),
            web.get("/participant/api/state", _as_json(api.is_ready)),
            web.post("/participant/api/say", _as_json(api.say_as_participant)),
            web.post("/participant/api/stop", _as_json(api.stop)),
            web.get(
                "/participant/live",
                functools.partial(live.serve, role="participant", stop=api.halt),
            ),
            web.static("/static", _WEB),
            web.get("/stage/{part:model|prop}", functools.partial(_stage, scene)),
            web.get("/live", functools.partial(live.serve, role="control", stop=api.halt)),
            web.get("/view/live", live.serve),
        ]
    )
    return app


def _as_json(
    work: Callable[[web.Request], Awaitable[object]],
) -> Callable[[web.Request], Awaitable[web.Response]]:
    async def handle(request: web.Request) -> web.Response:
        answer = await work(request)
        if isinstance(answer, web.Response):
            return answer
        return web.json_response({"ok": True} if answer is None else answer)

    return handle


async def _page(file: str, _: web.Request) -> web.StreamResponse:
    return web.FileResponse(_WEB / file)


async def _study_table(folder: str, _: web.Request) -> web.Response:
    if not folder:
        raise RefusalError(404, "No log is kept on this machine. Start the robot with --log DIR.")
    table = await asyncio.to_thread(read_study, Path(folder), lambda _: None)
    if table.unreadable:
        raise NicolError(f"{table.unreadable[0]} `nicol study export` gives the other logs.")
    return web.Response(body=table.csv(), content_type="text/csv", charset="utf-8")


async def _stage(scene: str, request: web.Request) -> web.Response:
    prop = request.query.get("name", "") if request.match_info["part"] == "prop" else None
    response = web.json_response(text=await asyncio.to_thread(_drawing, prop, scene))
    response.enable_compression()
    return response


@functools.lru_cache(64)
def _drawing(prop: str | None, scene: str) -> str:
    with _DRAWING:
        from nicol_console.stage_model import prop_model, stage_model

        return json.dumps(stage_model(scene) if prop is None else prop_model(prop, scene))
