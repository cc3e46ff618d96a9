"""A conversation with neither ROS nor a body, for `nicol chat` and the benchmarks."""

import asyncio
import contextlib
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from nicol_actions.skills import give, hold_out, pick, put, release, restore, swap
from nicol_app.start.llm import offered_skills, use_local_llm
from nicol_chat.llm.server import LocalServer
from nicol_chat.pictures.skills import NO_PICTURE, describe
from nicol_chat.robot import Robot
from nicol_chat.turns.conversation import Conversation
from nicol_chat.turns.events import Event
from nicol_core.errors import NicolError
from nicol_core.profiles import Profile
from nicol_core.scene import HELD, IN, ON, TableObject, parse_objects
from nicol_core.settings.conversation import ChatSettings, ServerSettings
from nicol_core.skills import Call, HaltError, Skill
from nicol_core.turns import check_text
from nicol_core.view import AvatarView

_KEYS = ("reset", "objects", "status", "user")


@dataclass
class ImaginedRobot:
    """A robot without a body.

    It has the installed skills, and every valid action succeeds at once. It has no camera.
    """

    objects: Sequence[TableObject] = ()
    skills: Sequence[Skill] = field(default_factory=offered_skills)
    view: AvatarView | None = None

    def prepare(self, sentence: str) -> None:
        pass

    async def say(self, sentence: str, on_played: Callable[[str], None]) -> None:
        pass

    async def think(self, thought: str) -> None:
        pass

    async def look_again(self, clear_view: bool) -> None:
        pass

    async def act(self, call: Call) -> None:
        if call.name == describe.name:
            raise HaltError(NO_PICTURE)
        self.objects = [_after(call, thing) for thing in self.objects]


def _after(call: Call, thing: TableObject) -> TableObject:
    """It keeps its place, but is known to be held, or in or on another."""
    moved = call.objects[:1] == [thing]
    if moved and call.name in (pick.name, hold_out.name):
        return thing.lying(f"{HELD}right")
    if moved and call.name == put.name:
        prefix = {"in": IN, "on": ON}.get(call.words[1])
        return thing.lying(f"{prefix}{call.objects[1].id}" if prefix else "")
    moves = call.name in (give.name, pick.name, put.name, restore.name, swap.name, release.name)
    return thing.lying("") if moves and (moved or thing.held) else thing


@dataclass(frozen=True)
class Line:
    """An input line of `nicol chat --jsonl`."""

    reset: bool = False
    objects: Sequence[TableObject] | None = None
    status: str = ""
    user: str | None = None


def parse_line(entry: object) -> Line:
    if not isinstance(entry, dict):
        raise NicolError(f"expected a JSON object with any of {', '.join(_KEYS)}.")
    if unknown := [key for key in entry if key not in _KEYS]:
        raise NicolError(f"Unknown key {unknown[0]!r}; use {', '.join(_KEYS)}.")
    if not isinstance(entry.get("reset", False), bool):
        raise NicolError('"reset" must be true or false.')
    if not isinstance(entry.get("status", ""), str):
        raise NicolError('"status" must be text.')
    objects = parse_objects(entry["objects"]) if "objects" in entry else None
    text = check_text(entry["user"]) if "user" in entry else None
    return Line(entry.get("reset", False), objects, entry.get("status", ""), text)


class Chat:
    def __init__(
        self,
        settings: ChatSettings,
        table: Sequence[TableObject],
        on_event: Callable[[Event], None],
        robot: Robot | None = None,
        clock: Callable[[], float] = time.monotonic,
        grasping: bool = True,
    ) -> None:
        """Each new conversation starts at `table`, unless a `robot` brings its own world."""
        self._table, self._robot = table, ImaginedRobot(table, offered_skills(grasping))
        if not settings.describes:
            self._robot.skills = [each for each in self._robot.skills if each != describe]
        self.conversation = Conversation(settings, robot or self._robot, on_event, clock=clock)

    @property
    def objects(self) -> Sequence[TableObject]:
        """What lies on the imagined table."""
        return self._robot.objects

    async def apply(self, line: Line) -> list[Event]:
        if line.reset:
            self.conversation.reset()
            self._robot.objects = self._table
        if line.objects is not None:
            self._robot.objects = line.objects
        self.conversation.add_status(line.status)
        return await self.conversation.turn(line.user) if line.user else []


@contextlib.contextmanager
def open_chat(
    profile: Profile,
    table: Sequence[TableObject] = (),
    on_event: Callable[[Event], None] = lambda _: None,
    robot: Robot | None = None,
    clock: Callable[[], float] = time.monotonic,
) -> Iterator[tuple[Chat, asyncio.Runner]]:
    """Starts the local model unless the profile names a server."""
    with contextlib.ExitStack() as stack:
        if not profile["chat_manager"]["llm"]:
            os.environ.update(use_local_llm(profile))
            print("Loading the language model...", file=sys.stderr, flush=True)
            stack.callback(LocalServer(ServerSettings(**profile["llm"])).close)
        runner = stack.enter_context(asyncio.Runner())
        settings = ChatSettings(**profile["chat_manager"])
        chat = Chat(settings, table, on_event, robot, clock, profile["arms"]["grasp"] != "never")
        stack.callback(chat.conversation.memory.close)
        if settings.warm_up:
            runner.run(chat.conversation.warm_up())
        yield chat, runner


def in_a_row(names: Sequence[str]) -> list[TableObject]:
    """Lay the objects in a row, from the robot's left to its right."""
    gap = 1.2 / (len(names) + 1)
    return parse_objects(
        [{"name": name, "x": 0.55, "y": 0.6 - gap * (i + 1)} for i, name in enumerate(names)]
    )
