"""`nicol mcp`: the running robot as an MCP server on standard input and output.

It is a client of the console, so each call meets the checks and the stop that any turn does.
"""

import asyncio
import base64
import contextlib
import json
import signal
from typing import Any

import anyio
import jsonschema
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from nicol_app.start.console_client import Console
from nicol_core.errors import NicolError
from nicol_core.turns import MAX_SPEECH

Json = dict[str, Any]

_INSTRUCTIONS = (
    "This is a robot, and people may be near it. Call `state` for the objects that it sees. Each "
    "action is checked against the scene and the body, and a refusal says why. Calls run one "
    "after the other, and each returns when it is over. `stop` works at any time."
)
_OBJECT = "The id or name of an object in `state`."
_SHOWN = ("ready", "objects", "held", "user", "gesture", "expression", "activity", "body")


def _tool(name: str, description: str, arguments: Json, read_only: bool = False) -> types.Tool:
    schema = {"type": "object", "properties": arguments, "additionalProperties": False}
    return types.Tool(
        name=name,
        description=description,
        input_schema=schema | {"required": list(arguments)},
        annotations=types.ToolAnnotations(read_only_hint=read_only),
    )


_OWN_TOOLS = [
    _tool(
        "say",
        "Speak these words aloud, as they stand.",
        {"text": {"type": "string", "minLength": 1, "maxLength": MAX_SPEECH}},
    ),
    _tool("stop", "End all speech and motion at once, and drop what is waiting.", {}),
    _tool("state", "What the robot perceives and is doing. Positions are in metres.", {}, True),
    _tool("camera", "The picture of the robot's eye, as it is now.", {}, True),
]


def _tool_name(skill: Json) -> str:
    taken = any(tool.name == skill["name"] for tool in _OWN_TOOLS)
    return f"skill_{skill['name']}" if taken else str(skill["name"])


def _skill_tool(skill: Json) -> types.Tool:
    arguments = {parameter["name"]: _schema(parameter) for parameter in skill["parameters"]}
    return _tool(_tool_name(skill), skill["description"], arguments)


def _schema(parameter: Json) -> Json:
    if parameter["number"]:
        return {"type": "number"}
    if parameter["objects"]:
        others = f" Or one of: {', '.join(parameter['choices'])}." if parameter["choices"] else ""
        return {"type": "string", "description": _OBJECT + others}
    if parameter["choices"]:
        return {"type": "string", "enum": parameter["choices"]}
    return {"type": "string"}


class RobotTools:
    def __init__(self, console: Console) -> None:
        self._console = console

    async def list_tools(self, _: ServerRequestContext[Any], __: object) -> types.ListToolsResult:
        """A client may start before the robot does, and then gets the skills when it asks again."""
        skills = []
        with contextlib.suppress(NicolError):
            skills = await self._skills()
        return types.ListToolsResult(tools=[*_OWN_TOOLS, *map(_skill_tool, skills)])

    async def call_tool(
        self, _: ServerRequestContext[Any], call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            return await self._call(call.name, call.arguments or {})
        except NicolError as error:
            return _text(str(error), failed=True)

    async def _call(self, name: str, arguments: Json) -> types.CallToolResult:
        if name == "stop":  # Nothing may hold this up, not even a wrong argument.
            await self._request("POST", "stop")
            return _text("Stopped.")
        skills = {_tool_name(skill): skill for skill in await self._skills()}
        tools = {tool.name: tool for tool in (*_OWN_TOOLS, *map(_skill_tool, skills.values()))}
        if name not in tools:
            raise NicolError(f"There is no tool {name!r}; there are {', '.join(tools)}.")
        try:
            jsonschema.validate(arguments, tools[name].input_schema)
        except jsonschema.ValidationError as error:
            raise NicolError(f"The arguments do not fit {name}: {error.message:.300}.") from None
        match name:
            case "state":
                state = await self._request("GET", "state")
                return _text(json.dumps({key: state[key] for key in _SHOWN}))
            case "camera":
                jpeg = base64.b64encode(await self._request("GET", "camera")).decode()
                image = types.ImageContent(type="image", data=jpeg, mime_type="image/jpeg")
                return types.CallToolResult(content=[image])
            case "say":
                return await self._turn("speak", arguments)
        values = [arguments[parameter["name"]] for parameter in skills[name]["parameters"]]
        return await self._turn("act", {"skill": skills[name]["name"], "arguments": values})

    async def _turn(self, route: str, body: Json) -> types.CallToolResult:
        try:
            events = await self._request("POST", route, body)
        except asyncio.CancelledError:  # The client has given up, or has gone.
            with contextlib.suppress(NicolError), anyio.CancelScope(shield=True):
                await self._request("POST", "stop")
            raise
        return _outcome(events)

    async def _skills(self) -> list[Json]:
        return list((await self._request("GET", "skills"))["skills"])

    async def _request(self, method: str, route: str, body: object = None) -> Any:
        return await self._console.request_async(method, route, body)


def _outcome(events: list[Json]) -> types.CallToolResult:
    lines, failed = [], False
    for event in events:
        match event:
            case {"event": "say", "text": text}:
                lines.append(f"Said: {text}")
            case {"event": "action", "ok": True, "message": observed}:
                lines.append(f"Done. {observed}".strip())
            case (
                {"event": "action", "message": reason}
                | {"event": "rejected", "reason": reason}
                | {"event": "error", "text": reason}
            ):
                lines.append(reason)
                failed = True
            case {"event": "done", "reason": ending} if ending != "finished":
                lines.append(f"The turn has ended as {ending}.")
                failed = True
    return _text("\n".join(lines), failed)


def _text(text: str, failed: bool = False) -> types.CallToolResult:
    content = types.TextContent(type="text", text=text)
    return types.CallToolResult(content=[content], is_error=failed)


def robot_server(port: int) -> Server[Any]:
    tools = RobotTools(Console(port))
    return Server(
        "nicol",
        instructions=_INSTRUCTIONS,
        on_list_tools=tools.list_tools,
        on_call_tool=tools.call_tool,
    )


def run_mcp(port: int) -> int:
    async def serve() -> None:
        server = robot_server(port)
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    # The SDK waits for its input in a thread, which would outlast any exception.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    asyncio.run(serve())
    return 0
