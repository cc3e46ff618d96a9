"""Reads and checks the JSON bodies of requests."""

import json
from collections.abc import Collection
from typing import Any

from aiohttp import web

from nicol_console.guard import RefusalError
from nicol_core.errors import NicolError
from nicol_core.scene import MAX_NAME_LENGTH, TableObject, parse_objects

Fields = dict[str, Any]

_MAX_JSON = 1_000_000  # bytes
_MAX_ARGUMENT = 1000  # characters
_OBJECT_KEYS = ("name", "x", "y", "id", "attributes", "colour")


async def read_fields(
    request: web.Request, *required: str, optional: Collection[str] = ()
) -> Fields:
    """No body counts as an empty object. A key that is not named here is refused."""
    if (request.content_length or 0) > _MAX_JSON or len(body := await request.read()) > _MAX_JSON:
        raise RefusalError(413, f"A JSON body can have at most {_MAX_JSON:,} bytes.")
    wanted = f" with {_quoted(required)}" if required else ""
    refusal = NicolError(f"The body must be a JSON object{wanted}.")
    try:
        fields = json.loads(body) if body.strip() else None
    except (ValueError, RecursionError):
        raise refusal from None
    if not isinstance(fields := {} if fields is None else fields, dict):
        raise refusal
    _refuse_unknown(fields, [*required, *optional])
    if not fields.keys() >= set(required):
        raise refusal
    return fields


def read_flag(fields: Fields, key: str) -> bool:
    if not isinstance(flag := fields[key], bool):
        raise NicolError(f'"{key}" must be true or false.')
    return flag


def read_name(fields: Fields, key: str, most: int = MAX_NAME_LENGTH) -> str:
    if not is_text(name := fields[key]) or not 0 < len(name) <= most:
        raise NicolError(f'"{key}" must be printable text of 1 to {most} characters.')
    return str(name)


def read_label(fields: Fields, key: str, most: int = MAX_NAME_LENGTH) -> str:
    """An optional name. Participants are often numbered."""
    if (value := fields.get(key)) in (None, ""):
        return ""
    return read_name({key: str(value) if type(value) is int else value}, key, most).strip()


def read_arguments(fields: Fields) -> list[str]:
    """The arguments of a skill, as they would stand in its tag."""
    arguments = fields.get("arguments", [])
    if not isinstance(arguments, list):
        raise NicolError('"arguments" must be a list of texts and numbers.')
    words = [f"{each:.6f}" if type(each) is float else each for each in arguments]
    words = [str(each) if type(each) is int else each for each in words]
    words = [read_name({"arguments": word}, "arguments", _MAX_ARGUMENT) for word in words]
    if any("," in word for word in words[:-1]):
        raise NicolError("Only a skill's last argument can hold a comma.")
    return words


def read_objects(entries: object) -> list[TableObject]:
    objects = parse_objects(entries)
    assert isinstance(entries, list)
    for entry in entries:
        _refuse_unknown(entry, _OBJECT_KEYS)
    return objects


def read_placed(fields: Fields, identity: str) -> TableObject:
    try:
        return parse_objects([fields | {"id": identity}])[0]
    except NicolError as error:
        raise NicolError(str(error).partition(": ")[2]) from None


def is_text(name: object) -> bool:
    """ROS cannot carry a NUL or half a surrogate pair. The rest is for the nodes to judge."""
    return isinstance(name, str) and "".join(name.split()).isprintable()


def _refuse_unknown(fields: Fields, known: Collection[str]) -> None:
    if unknown := [key for key in fields if key not in known]:
        advice = f"use {_quoted(known)}" if known else "this route takes none"
        raise NicolError(f"Unknown key {unknown[0]!a:.80}; {advice}.")


def _quoted(keys: Collection[str]) -> str:
    return ", ".join(f'"{key}"' for key in keys)
