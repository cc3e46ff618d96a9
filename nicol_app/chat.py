"""`nicol chat`: the chat manager alone in a terminal, with no ROS and no body."""

import asyncio
import contextlib
import functools
import itertools
import json
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from nicol_actions.skills import ARM_SKILLS, FACE_SKILLS, GAZE_SKILLS
from nicol_app.llm import use_local_llm
from nicol_chat.conversation import Conversation, Event
from nicol_chat.llm.server import LocalServer, ServerSettings
from nicol_chat.settings import ChatSettings
from nicol_core.errors import NicolError
from nicol_core.profiles import Profile
from nicol_core.scene import TableObject, parse_objects
from nicol_core.skills import Call, Skill
from nicol_core.turns import check_text

_MAX_LINE = 1_000_000  # characters
_KEYS = ("reset", "objects", "status", "user")


@dataclass
class ImaginedRobot:
    """Has the built-in skills, and every valid action succeeds at once."""

    objects: Sequence[TableObject] = ()
    skills: Sequence[Skill] = (*FACE_SKILLS, *GAZE_SKILLS, *ARM_SKILLS)

    def prepare(self, sentence: str) -> None:
        pass

    async def say(self, sentence: str) -> None:
        pass

    async def think(self, thought: str) -> None:
        pass

    async def act(self, call: Call) -> None:
        pass


def run_chat(profile: Profile, names: str, jsonl: bool) -> int:
    """The exit status: 1 if a line was refused."""
    table = _in_a_row([name.strip() for name in names.split(",") if name.strip()])
    robot, status = ImaginedRobot(table), 0
    with contextlib.ExitStack() as stack:
        runner = stack.enter_context(asyncio.Runner())
        if not profile["chat_manager"]["llm"]:
            os.environ.update(use_local_llm(profile))
            print("Loading the language model...", file=sys.stderr, flush=True)
            stack.callback(LocalServer(ServerSettings(**profile["llm"])).close)
        settings = ChatSettings(**profile["chat_manager"])
        conversation = settings.conversation(robot, _print_json if jsonl else _print_text)
        if settings.warm_up:
            runner.run(conversation.warm_up())
        for number, line in _lines(prompt=not jsonl and sys.stdin.isatty()):
            if not jsonl:
                runner.run(conversation.turn(line))
                continue
            try:
                runner.run(_apply(line, conversation, robot, table))
            except NicolError as error:
                print(f"nicol: line {number}: {error}", file=sys.stderr)
                status = 1
    return status


async def _apply(
    line: str, conversation: Conversation, robot: ImaginedRobot, table: Sequence[TableObject]
) -> None:
    """A line with a fault changes nothing. If it has `user`, its turn still ends in `done`."""
    try:
        entry = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise NicolError(f"not valid JSON: {error}.") from None
    if not isinstance(entry, dict):
        raise NicolError(f"expected a JSON object with any of {', '.join(_KEYS)}.")
    try:
        if unknown := [key for key in entry if key not in _KEYS]:
            raise NicolError(f"Unknown key {unknown[0]!r}; use {', '.join(_KEYS)}.")
        if not isinstance(entry.get("reset", False), bool):
            raise NicolError('"reset" must be true or false.')
        if not isinstance(entry.get("status", ""), str):
            raise NicolError('"status" must be text.')
        objects = parse_objects(entry["objects"]) if "objects" in entry else None
        text = check_text(entry["user"]) if "user" in entry else None
    except NicolError as error:
        if "user" in entry:
            await conversation.turn(functools.partial(_refuse, error))
        raise
    if entry.get("reset"):
        conversation.reset()
        robot.objects = table
    if objects is not None:
        robot.objects = objects
    conversation.add_status(entry.get("status", ""))
    if text:
        await conversation.turn(text)


async def _refuse(error: NicolError) -> str:
    raise error


def _in_a_row(names: list[str]) -> list[TableObject]:
    """From the robot's left to its right."""
    gap = 1.2 / (len(names) + 1)
    return parse_objects(
        [{"name": name, "x": 0.55, "y": 0.6 - gap * (i + 1)} for i, name in enumerate(names)]
    )


def _lines(prompt: bool) -> Iterator[tuple[int, str]]:
    with open(sys.stdin.fileno(), encoding="utf-8-sig", errors="replace", closefd=False) as source:
        for number in itertools.count(1):
            if prompt:
                print("you> ", end="", file=sys.stderr, flush=True)
            line = source.readline(_MAX_LINE)
            if not line:
                return
            if len(line) == _MAX_LINE:
                raise NicolError(f"Line {number} is longer than {_MAX_LINE:,} characters.")
            if line.strip():
                yield number, line


def _print_json(event: Event) -> None:
    print(json.dumps(event), flush=True)


def _print_text(event: Event) -> None:
    match event["event"]:
        case "say":
            print(f"SAY      {event['text']}", flush=True)
        case "action":
            print(f"ACTION   {event['name']}({', '.join(event['args'])})", flush=True)
        case "thought" | "error" as kind:
            print(f"{kind.upper():8} {event['text']}", flush=True)
        case "rejected":
            print(f"REJECTED {event['text']} {event['reason']}", flush=True)
