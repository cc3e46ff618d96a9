"""Requests for later."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from nicol_chat.reply.parser import Tag

LONGEST_WAIT = 3600.0  # s
_MOST_WAITING = 4
_MOST_NEWS = 4  # sentences


@dataclass(frozen=True)
class Waiting:
    condition: str  # empty if it waits for the clock
    until: float  # when it is due; with a condition, when it lapses
    made: float
    steps: tuple[Tag, ...] = ()
    # Since it was made, and not yet checked against the condition.
    news: tuple[str, ...] = field(default=(), compare=False)

    def with_step(self, step: Tag) -> "Waiting":
        return replace(self, steps=(*self.steps, step))


class WaitingPlans:
    def __init__(self) -> None:
        self.waiting: list[Waiting] = []

    def add(self, request: Waiting) -> None:
        """It replaces one with the same steps, and the oldest if there are too many."""
        others = [each for each in self.waiting if each.steps != request.steps]
        self.waiting = [*others, request][-_MOST_WAITING:]

    def hear(self, sentences: Sequence[str]) -> None:
        for index, each in enumerate(self.waiting):
            if each.condition:
                news = (*each.news, *filter(None, sentences))[-_MOST_NEWS:]
                self.waiting[index] = replace(each, news=news)

    def keep_waiting(self, checked: Waiting) -> None:
        """Keep a request whose news has not met its condition. More may have come since."""
        for index, each in enumerate(self.waiting):
            if each == checked:
                news = tuple(new for new in each.news if new not in checked.news)
                self.waiting[index] = replace(each, news=news)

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
        waiting, self.waiting = self.waiting, []
        return bool(waiting)

    def drop_lapsed(self, now: float) -> None:
        self.waiting = [each for each in self.waiting if not each.condition or each.until > now]

    def next_time(self) -> float | None:
        return min((each.until for each in self.waiting if not each.condition), default=None)

    def due(self, now: float) -> Waiting | None:
        return next((e for e in self.waiting if not e.condition and e.until <= now), None)
