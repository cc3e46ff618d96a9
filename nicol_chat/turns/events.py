"""Numbers, times and sends the events of one turn."""

from collections.abc import Callable
from typing import Any

from nicol_chat.trace import Trace
from nicol_chat.turns.avoided_words import AvoidedWords

Event = dict[str, Any]


class TurnEvents:
    def __init__(
        self,
        number: int,
        began: float,
        clock: Callable[[], float],
        send: Callable[[Event], None],
        avoided: AvoidedWords,
    ) -> None:
        self.number, self.began = number, began
        self.sent: list[Event] = []
        self.author = "model"  # of the answer; or `operator`, `agent` or `nobody`
        self.trace = Trace(number, self._elapsed)
        self._clock, self._send, self._avoided = clock, send, avoided

    def __call__(self, event: str, **keys: Any) -> None:
        if event in ("heard", "rejected"):  # A big screen may show them.
            keys["text"] = self._avoided.masked(keys["text"])
        self.sent.append({"event": event, "turn": self.number, "t": self._elapsed(), **keys})
        self._send(self.sent[-1])

    def _elapsed(self) -> float:
        return round(self._clock() - self.began, 3)
