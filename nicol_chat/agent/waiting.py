"""Requests for later."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from nicol_chat.reply.parser import Tag

LONGEST_WAIT = 3600.0  # s
_MOST_WAITING = 4


@dataclass(frozen=True)
class Waiting:
    condition: str  # empty if it waits for the clock
    until: float  # when it is due; with a condition, when it lapses
    made: float
    steps: tuple[Tag, ...] = ()

    def with_step(self, step: Tag) -> "Waiting":
        return replace(self, steps=(*self.steps, step))


class Agenda:
    def __init__(self) -> None:
        self.waiting: list[Waiting] = []
        self.news: list[str] = []  # that the conditions have yet to be checked against

    def add(self, request: Waiting) -> None:
        """It replaces one with the same steps, and the oldest if there are too many."""
        others = [each for each in self.waiting if each.steps != request.steps]
        self.waiting = [*others, request][-_MOST_WAITING:]

    def hear(self, sentences: Sequence[str]) -> None:
        if any(each.condition for each in self.waiting):
            self.news = [*self.news, *filter(None, sentences)][-_MOST_WAITING:]

    def remove(self, request: Waiting) -> None:
        self.waiting = [each for each in self.waiting if each != request]

    def strike_off(self, deeds: Sequence[str], before: float) -> None:
        """An older request whose steps have just been done must not run a second time."""
        self.waiting = [
            each
            for each in self.waiting
            if each.made >= before or not all(step.text in deeds for step in each.steps)
        ]

    def clear(self) -> bool:
        """Whether anything was waiting."""
        waiting, self.waiting, self.news = self.waiting, [], []
        return bool(waiting)

    def drop_lapsed(self, now: float) -> None:
        self.waiting = [each for each in self.waiting if not each.condition or each.until > now]

    def next_time(self) -> float | None:
        return min((each.until for each in self.waiting if not each.condition), default=None)

    def due(self, now: float) -> Waiting | None:
        return next((e for e in self.waiting if not e.condition and e.until <= now), None)
