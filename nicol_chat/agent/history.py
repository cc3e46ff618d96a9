"""What was really said and done, and what the model has yet to be told."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from nicol_chat.agent.prompt import perceived, table_update
from nicol_chat.agent.statuses import Statuses
from nicol_chat.llm.port import Message

_LEAST_BUDGET = 1000  # characters
_ALWAYS_KEPT = 2  # exchanges, when room is made ahead of need
_FRAME = 20  # characters that the chat template's tokens around a message are worth


@dataclass(frozen=True)
class SceneUpdate:
    table: tuple[str, ...] | None
    update: str  # of the table; empty if it has not changed
    statuses: tuple[str, ...]
    details: tuple[str, ...] = ()  # of the table
    table_apart: bool = False  # Beside the user's words, a small model would recite it.

    @property
    def sentences(self) -> list[str]:
        """The sentences that go with the user's words."""
        table = () if self.table_apart else (self.update, *self.details)
        return [each for each in (*table, *self.statuses) if each]

    @property
    def exchange(self) -> list[Message]:
        """What goes before them."""
        table = perceived([self.update, *self.details]) if self.table_apart else ""
        return [Message("user", table), Message("assistant", "Noted.")] if table else []


class History:
    """Append-only until it outgrows its budget, so the server's prompt cache stays valid."""

    def __init__(self, budget: int, statuses: Statuses) -> None:
        self.primer: list[Message] = []  # outlasts every compaction
        self.messages: list[Message] = []  # the user's and the robot's, by turns
        self.explained: set[str] = set()  # the objects that facts were asked about
        self.private = False  # whether it holds anything that a user or a sense has said
        self.statuses = statuses
        self._budget = budget  # characters
        self._table: tuple[str, ...] | None = None  # as last told
        self.since = time.time()  # from when it holds all that has happened
        self._times: list[float] = []  # of the exchanges

    def news(self, table: Sequence[str], details: Sequence[str] = ()) -> SceneUpdate:
        update = table_update(self._table, table)
        return SceneUpdate(tuple(table), update, self.statuses.waiting, tuple(self.untold(details)))

    def without_table(self, news: SceneUpdate) -> SceneUpdate:
        return replace(news, table=self._table, update="")

    def untold(self, notes: Sequence[str]) -> list[str]:
        """The notes that no message holds."""
        asked = " ".join(message.content for message in self.messages[::2])
        return [note for note in notes if perceived([note]) not in asked]

    def add(self, asked: str, answered: str, told: SceneUpdate | None = None) -> None:
        """One exchange, and the news that was part of it."""
        if told and told.exchange:
            self.messages += told.exchange
            self._times.append(time.time())
        self.messages += [Message("user", asked), Message("assistant", answered or "...")]
        self._times.append(time.time())
        if told:
            self._table = told.table
            self.statuses.remove(told.statuses)

    def make_room(self, length: int) -> None:
        """Shorten the history to make room for `length` more characters, and for the news and notes
        that come with them.
        """
        if self._length() + length > self._budget - self._budget // 16:
            self._keep(self._budget // 2 - length)

    def compact(self) -> None:
        """Makes room ahead of need, so that no turn has to wait for it."""
        if self._length() <= self._budget * 3 // 4:
            return
        last = self.messages[-2 * _ALWAYS_KEPT :]
        self._keep(max(self._budget // 3, sum(len(message.content) for message in last)))

    def keep_readable(self, times: float) -> None:
        """Keeps the newest exchanges that are that many times as much to read as the oldest."""
        most = times * _reading(self.messages[:2])
        while len(self.messages) > 2 * _ALWAYS_KEPT and _reading(self.messages) > most:
            self._drop_oldest()

    def shrink(self, length: int) -> None:
        """The model's context overflowed with `length` more characters: stay well below that."""
        reached = self._length() + length
        self._budget = min(self._budget, max(_LEAST_BUDGET, reached * 3 // 4))
        self._keep(reached // 3 - length)

    def _keep(self, length: int) -> None:
        while self.messages and self._length() > length:
            self._drop_oldest()

    def _drop_oldest(self) -> None:
        del self.messages[:2], self._times[0]
        self.since = self._times[0] if self._times else time.time()
        self._table = None

    def _length(self) -> int:
        return sum(len(message.content) for message in self.messages)


def _reading(messages: Sequence[Message]) -> int:
    return sum(len(message.content) + _FRAME for message in messages)
