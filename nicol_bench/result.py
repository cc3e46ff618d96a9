"""The form of every benchmark's result, and the turns that those of the conversation score."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from nicol_app.start.text_chat import Chat, Line
from nicol_chat.turns.events import Event
from nicol_core.errors import NicolError

ARM_SKILLS = ("point", "give", "pick", "put", "restore", "swap", "hold_out")

_MOST_FAILURES = 3  # in a row


def written(action: Event) -> str:
    """The action as text, such as `give(lemon)`."""
    return f"{action['name']}({', '.join(action['args'])})"


@dataclass(frozen=True)
class TurnResult:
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
        return [written(action) for action in self.actions(*ARM_SKILLS)]

    def arguments(self, *skills: str) -> list[str]:
        return [argument for event in self.actions(*skills) for argument in event["args"]]

    def actions(self, *skills: str) -> list[Event]:
        """The actions that were carried out: of these skills, or else of any."""
        done = [event for event in self.events if event["event"] == "action" and event["ok"]]
        return [event for event in done if event["name"] in skills or not skills]

    def __str__(self) -> str:
        shown: dict[str, Callable[[Event], str]] = {
            "heard": lambda event: f"{event['text']!r}:",
            "say": lambda event: event["text"],
            "action": lambda event: f"<{written(event)}>",
            "rejected": lambda event: f"[rejected: {event['text']}]",
            "error": lambda event: f"[error: {event['text']}]",
        }
        return " ".join(shown[e["event"]](e) for e in self.events if e["event"] in shown)


class Subject:
    """The chat under test. A server that is down ends the run, instead of scoring zero."""

    def __init__(self, chat: Chat) -> None:
        self._chat, self._failures = chat, 0
        self.llm = chat.conversation.llm

    async def run(self, *lines: Line) -> list[TurnResult]:
        turns = []
        for line in lines:
            if events := await self._chat.apply(line):
                turns.append(TurnResult(events))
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


def progress(passed: bool, name: str, turns: Sequence[TurnResult]) -> None:
    shown = " | ".join(map(str, turns))
    print(f"{'ok  ' if passed else 'FAIL'} {name} {shown}", file=sys.stderr, flush=True)
