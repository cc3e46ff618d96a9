"""Hands goals to an XR engine as JSON texts, for engines that have topics but no actions."""

import asyncio
import dataclasses
import json
import uuid
from collections.abc import Callable

from nicol_avatar.skills import SKILLS
from nicol_core.errors import NicolError
from nicol_core.scene import TableObject
from nicol_core.skills import HaltError, Skill, SkillError, SkillFunction

TIMEOUT = 60.0  # s for a goal
MAX_RESULT = 10_000  # characters

_DISCOVERY = 3.0  # s to wait for an engine that has not been seen yet
_CHECK = 0.1  # s between looks at whether it is there
_LONGEST_MESSAGE = 300  # characters that go into the prompt

Value = TableObject | str | float


class Relay:
    def __init__(
        self,
        send_goal: Callable[[str], None],
        send_cancel: Callable[[str], None],
        connected: Callable[[], bool],
    ) -> None:
        self._send_goal, self._send_cancel, self._connected = send_goal, send_cancel, connected
        self._results: dict[str, asyncio.Future[tuple[bool, str]]] = {}

    async def perform(self, name: str, arguments: dict[str, Value]) -> str:
        loop, identity = asyncio.get_running_loop(), uuid.uuid4().hex
        began = loop.time()
        while not self._connected():
            if loop.time() - began > _DISCOVERY:
                raise HaltError("No XR engine is connected, so I cannot act.")
            await asyncio.sleep(_CHECK)
        values = {
            key: str(value.id) or value.name if isinstance(value, TableObject) else value
            for key, value in arguments.items()
        }
        self._results[identity] = loop.create_future()
        result = self._results[identity]
        self._send_goal(json.dumps({"id": identity, "name": name, "args": values}))
        deadline = loop.time() + TIMEOUT
        try:
            while not (await asyncio.wait([result], timeout=_CHECK))[0]:
                if not self._connected():
                    raise HaltError("The XR engine has gone before it finished.")
                if loop.time() > deadline:
                    raise HaltError(f"The XR engine did not answer within {TIMEOUT:g} seconds.")
        finally:
            del self._results[identity]
            if not result.done():
                self._send_cancel(json.dumps({"id": identity}))
        ok, message = result.result()
        if not ok:
            raise SkillError(message or "The XR engine could not do that.")
        return message

    def on_result(self, text: str) -> None:
        """One that comes late or twice is dropped. Raises NicolError for a malformed one."""
        try:
            result = json.loads(text) if len(text) <= MAX_RESULT else None
        except (ValueError, RecursionError):
            result = None
        match {"message": ""} | result if isinstance(result, dict) else None:
            case {"id": str(identity), "ok": bool(ok), "message": str() | None as message}:
                words = " ".join((message or "").split())[:_LONGEST_MESSAGE]
                if (waiting := self._results.get(identity)) and not waiting.done():
                    waiting.set_result((ok, "".join(filter(str.isprintable, words))))
            case _:
                shape = '{"id": text, "ok": true or false, "message": text}'
                raise NicolError(f"A result is {shape}, of at most {MAX_RESULT:,} characters.")


def _relayed(skill: Skill) -> SkillFunction:
    names = [parameter.name for parameter in skill.parameters]

    async def perform(relay: Relay, *arguments: Value) -> str:
        return await relay.perform(skill.name, dict(zip(names, arguments, strict=True)))

    return perform


RELAYED_SKILLS = tuple(dataclasses.replace(skill, function=_relayed(skill)) for skill in SKILLS)
