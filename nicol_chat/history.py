"""What was really said and done, and what the model has yet to be told."""

from collections import deque
from collections.abc import Sequence

from nicol_chat.prompt import Message, describe_table, user_message
from nicol_core.scene import TableObject

MAX_STATUS_LENGTH = 300  # characters
MAX_STATUSES = 10  # for one turn; the oldest give way


class History:
    """Append-only until it outgrows its budget, so the server's prompt cache stays valid."""

    def __init__(self, budget: int) -> None:
        self.messages: list[Message] = []
        self._budget = budget  # characters
        self._statuses: deque[str] = deque(maxlen=MAX_STATUSES)
        self._table: str | None = None  # as last told

    def add_status(self, sentence: str) -> None:
        sentence = " ".join(sentence.split())[:MAX_STATUS_LENGTH]
        if sentence and sentence not in self._statuses:
            self._statuses.append(sentence)

    def add_user(self, text: str, objects: Sequence[TableObject]) -> None:
        if self._length() + len(text) > self._budget:
            while self.messages and self._length() + len(text) > self._budget / 2:
                del self.messages[:2]
            self._table = None
        table = describe_table(objects)
        news = [table] * (table != self._table) + list(self._statuses)
        self.messages.append(user_message(news, text))
        self._table = table
        self._statuses.clear()

    def add_robot(self, parts: Sequence[str]) -> None:
        """Follows every `add_user`, as chat templates need the roles to alternate."""
        self.messages.append(Message("assistant", " ".join(parts) or "..."))

    def _length(self) -> int:
        return sum(len(message.content) for message in self.messages)
