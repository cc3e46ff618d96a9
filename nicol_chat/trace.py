"""What happens inside a turn, for those who watch. Any code that the turn runs can add to it."""

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import Any, Literal

Stage = Literal["heard", "asked", "first_token", "first_sound", "first_action"]

_MOST_REQUESTS = 50


class Trace:
    def __init__(self, turn: int, elapsed: Callable[[], float]) -> None:
        self.turn = turn
        self.timings: dict[Stage, float] = {}  # s since the user's input ended
        self.requests: list[dict[str, Any]] = []  # the bodies that the model's server was sent
        self.tokens: dict[str, float] = {}  # the model's work, as docs/api.md describes it
        self.has_words = False  # for the voice
        self._elapsed = elapsed

    def mark(self, stage: Stage) -> None:
        """Only the first time counts."""
        self.timings.setdefault(stage, self._elapsed())

    def count(self, amounts: Mapping[str, float]) -> None:
        for key, amount in amounts.items():
            self.tokens[key] = round(self.tokens.get(key, 0) + amount, 3)

    def note_request(self, body: dict[str, Any]) -> None:
        if len(self.requests) < _MOST_REQUESTS:
            self.requests.append(body)


TRACE: ContextVar[Trace] = ContextVar("trace")


def current_trace() -> Trace:
    """Outside a turn, one that nobody reads."""
    return TRACE.get(None) or Trace(0, lambda: 0.0)
