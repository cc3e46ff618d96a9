"""Carries the conversation over a restart of the chat manager."""

import pickle
from dataclasses import dataclass, field

from nicol_chat.turns.conversation import Conversation
from nicol_chat.turns.events import Event
from nicol_core.restart_state import RestartState


@dataclass
class _Kept:
    conversation: bytes = b""  # as it was when a turn last ended
    unfinished: dict[int, list[Event]] = field(default_factory=dict)  # by turn
    last_turn: int = 0
    user_present: bool = False


class RestartRecovery:
    def __init__(self, conversation: Conversation, keep: RestartState) -> None:
        self._conversation, self._saved = conversation, keep
        self._kept: _Kept = keep.recall() or _Kept()
        conversation.on_turn = self._begin
        self.resumed = bool(self._kept.conversation)
        if self.resumed:
            conversation.resume(pickle.loads(self._kept.conversation), self._kept.last_turn)

    @property
    def user_present(self) -> bool:
        return self._kept.user_present

    def end_unfinished(self) -> None:
        """End the turns that the last chat manager was in. Call it once others can hear of it."""
        for turn, events in list(self._kept.unfinished.items()):
            self._conversation.end_lost_turn(turn, events)

    def follow(self, event: Event) -> None:
        kept, turn = self._kept, event["turn"]
        if event["event"] == "done":
            kept.unfinished.pop(turn, None)
            self.save()
        elif turn >= self._conversation.first_turn:
            kept.unfinished[turn] = [*kept.unfinished.get(turn, ()), event]
            self._saved.save(kept)

    def see_user(self, present: bool) -> None:
        if present != self._kept.user_present:
            self._kept.user_present = present
            self._saved.save(self._kept)

    def _begin(self, turn: int) -> None:
        self._kept.last_turn, self._kept.unfinished[turn] = turn, []
        self._saved.save(self._kept)

    def save(self) -> None:
        for turn, events in self._kept.unfinished.items():
            if turn < self._conversation.first_turn:
                events.clear()
        self._kept.conversation = pickle.dumps(self._conversation.state())
        self._saved.save(self._kept)
