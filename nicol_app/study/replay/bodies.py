"""Where a log is played: on a whole robot, or on none."""

import asyncio
import contextlib
import dataclasses
import math
import time
from collections.abc import Callable, Sequence
from typing import Protocol

from nicol_app.start.console_client import Console, RefusedError
from nicol_app.start.terminal import tell
from nicol_app.start.text_chat import Chat, Line
from nicol_app.study.format import Entry, read_things
from nicol_app.study.reading import LoggedSituation
from nicol_chat.robot import Robot
from nicol_core.errors import NicolError
from nicol_core.scene import TableObject, plain_name
from nicol_core.settings.conversation import ChatSettings

_IN_PLACE = 0.03  # m from its logged place, at which a simulated object is left alone
_SEEN_THERE = 0.06  # m
_NOTICING = 30.0  # s for perception to catch up with a new table
_POLL = 0.25  # s


class ReplayBody(Protocol):
    def prepare(self, situation: LoggedSituation) -> None:
        """Returns once the turn can be played."""

    def objects(self) -> Sequence[TableObject]: ...

    def perform(self, reply: str) -> list[Entry]: ...


class NoBody:
    """Checks each tag against the logged table. Valid actions succeed."""

    def __init__(self, settings: ChatSettings, robot: Robot | None, runner: asyncio.Runner) -> None:
        self._chat, self._runner = Chat(settings, (), lambda _: None, robot), runner

    def prepare(self, situation: LoggedSituation) -> None:
        self._runner.run(self._chat.apply(Line(objects=situation.objects)))

    def objects(self) -> Sequence[TableObject]:
        return self._chat.objects

    def perform(self, reply: str) -> list[Entry]:
        return self._runner.run(self._chat.conversation.perform(reply))


class WholeRobot:
    """A running robot, driven as an operator would drive it. It never enables a real robot."""

    def __init__(
        self,
        console: Console,
        clock: Callable[[], float] = time.monotonic,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self._console, self._clock, self._sleep = console, clock, sleep
        self._told: set[str] = set()

    def prepare(self, situation: LoggedSituation) -> None:
        while not (state := self._console.state())["ready"] or state["body"]["disabled"]:
            self._tell_once(
                "Waiting for an operator to enable the robot in its console. It then moves at once."
                if state["ready"]
                else "Waiting for the robot to be ready."
            )
            self._sleep(_POLL)
        logged = situation.objects if situation.truth is None else situation.truth
        if "truth" in state and logged is not None:
            self._lay(logged, read_things(state["truth"]), situation.objects or ())

    def objects(self) -> Sequence[TableObject]:
        return read_things(self._console.state()["objects"])

    def perform(self, reply: str) -> list[Entry]:
        try:
            return list(self._console.request("POST", "reply", {"text": reply}))
        except KeyboardInterrupt:
            with contextlib.suppress(NicolError):
                self._console.request("POST", "stop")
            raise

    def _lay(
        self,
        logged: Sequence[TableObject],
        present: Sequence[TableObject],
        seen: Sequence[TableObject],
    ) -> None:
        from nicol_drivers.sim.props import PROPS

        table = []
        for thing in logged:
            if names := [n for n in (thing.full_name, thing.name) if plain_name(n) in PROPS]:
                table.append(dataclasses.replace(thing, name=plain_name(names[0])))
            else:
                self._tell_once(f"The simulator has no {thing.full_name}, so it is left out.")
        if len(table) != len(present) or _lacking(table, present, _IN_PLACE):
            scene = [{"name": t.name, "x": t.position[0], "y": t.position[1]} for t in table]
            try:
                self._console.request("PUT", "scene", {"objects": scene})
            except RefusedError as error:
                self._tell_once(f"The logged table cannot be laid. {error}")
                return
        self._await_sight(table, [t for t in table if not _lacking([t], seen, _SEEN_THERE)])

    def _await_sight(self, table: Sequence[TableObject], expected: Sequence[TableObject]) -> None:
        """Wait until the robot sees what it saw in the log, and nothing where the table is bare."""
        deadline = self._clock() + _NOTICING
        while True:
            now = self.objects()
            unseen = _lacking(expected, now, _SEEN_THERE)
            stale = [t for t in now if not any(_near(t, each, _SEEN_THERE) for each in table)]
            names = ", ".join(sorted({thing.name for thing in (*unseen, *stale)}))
            remark = f"The robot does not see this as in the log: {names}."
            if not names or remark in self._told:
                return
            if self._clock() > deadline:
                self._tell_once(remark)
            self._sleep(_POLL)

    def _tell_once(self, remark: str) -> None:
        if remark not in self._told:
            self._told.add(remark)
            tell(remark)


def _lacking(
    wanted: Sequence[TableObject], among: Sequence[TableObject], within: float
) -> list[TableObject]:
    def found(thing: TableObject, other: TableObject) -> bool:
        names = plain_name(other.name), plain_name(other.full_name)
        return plain_name(thing.name) in names and _near(thing, other, within)

    return [thing for thing in wanted if not any(found(thing, other) for other in among)]


def _near(one: TableObject, other: TableObject, within: float) -> bool:
    return math.dist(one.position[:2], other.position[:2]) <= within
