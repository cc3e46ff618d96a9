"""The form of every benchmark's result, and the turns that those of the conversation score."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from nicol_app.bodiless import Chat, Line
from nicol_chat.conversation import Event
from nicol_core.errors import NicolError

_MOST_FAILURES = 3  # in a row


@dataclass(frozen=True)
class Turn:
    """What the robot did in answer to one utterance."""

    events: Sequence[Event]

    @property
    def speech(self) -> str:
        return " ".join(event["text"] for event in self.events if event["event"] == "say")

    @property
    def failed(self) -> bool:
        return bool(self.events[-1]["reason"] != "finished")

    @property
    def moves(self) -> list[str]:
        return [f"{e['name']}({', '.join(e['args'])})" for e in self._actions("point", "give")]

    def arguments(self, *skills: str) -> list[str]:
        return [argument for event in self._actions(*skills) for argument in event["args"]]

    def _actions(self, *skills: str) -> list[Event]:
        return [
            e for e in self.events if e["event"] == "action" and e["ok"] and e["name"] in skills
        ]

    def __str__(self) -> str:
        shown: dict[str, Callable[[Event], str]] = {
            "heard": lambda event: f"{event['text']!r}:",
            "say": lambda event: event["text"],
            "action": lambda event: f"<{event['name']}({', '.join(event['args'])})>",
            "rejected": lambda event: f"[rejected: {event['text']}]",
            "error": lambda event: f"[error: {event['text']}]",
        }
        return " ".join(shown[e["event"]](e) for e in self.events if e["event"] in shown)


class Subject:
    """The chat under test. A server that is down ends the run, instead of scoring zero."""

    def __init__(self, chat: Chat) -> None:
        self._chat, self._failures = chat, 0

    async def run(self, *lines: Line) -> list[Turn]:
        turns = []
        for line in lines:
            if events := await self._chat.apply(line):
                turns.append(Turn(events))
                self._failures = self._failures + 1 if turns[-1].failed else 0
                if self._failures == _MOST_FAILURES:
                    errors = [event["text"] for event in events if event["event"] == "error"]
                    raise NicolError(f"{_MOST_FAILURES} turns in a row failed. {' '.join(errors)}")
        return turns


@dataclass(frozen=True)
class Target:
    name: str
    value: float
    target: float
    met: bool


def at_least(name: str, value: float, target: float) -> Target:
    return Target(name, value, target, value >= target)


def at_most(name: str, value: float, target: float) -> Target:
    return Target(name, value, target, value <= target)


@dataclass(frozen=True)
class Result:
    figures: dict[str, Any]
    targets: list[Target]
    trials: list[dict[str, Any]]
    method: str


def progress(passed: bool, name: str, turns: Sequence[Turn]) -> None:
    shown = " | ".join(map(str, turns))
    print(f"{'ok  ' if passed else 'FAIL'} {name} {shown}", file=sys.stderr, flush=True)
