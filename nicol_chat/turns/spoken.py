"""Turns what is heard into turns and interruptions."""

import re
from collections.abc import Callable

from nicol_chat.turns.conversation import Conversation
from nicol_chat.understanding.backchannels import is_backchannel
from nicol_core.hearing import Heard, Kind, objects, says_stop

_SAME_BREATH = 1.8  # s after an utterance, in which the next may be the rest of it
_SURELY_SPEECH = 4  # words; fewer may yet turn out to be a noise or a backchannel
_GOES_ON = re.compile(
    r"(?:the|an?|and|or|but|to|at|on|in|of|from|with|that|please|next|near|behind)\b", re.IGNORECASE
)


class SpokenTurns:
    def __init__(
        self,
        conversation: Conversation,
        start_turn: Callable[[str, float], object],
        clock: Callable[[], float],
    ) -> None:
        """`start_turn` gets the text, and the seconds since it ended."""
        self.speaking = False  # whether the user is
        self._conversation, self._start_turn, self._clock = conversation, start_turn, clock
        self._last, self._ended = "", 0.0  # the last utterance, and when
        self._taken_back = ""  # its text, if its turn was ended before it showed
        self._goes_on = False  # whether this utterance follows it in the same breath
        self._void = False  # whether it was begun before a stop
        self._over_robot = False  # whether it was begun while the robot held forth

    def hear(self, heard: Heard) -> None:
        self.speaking = heard.kind in (Kind.VOICE, Kind.PARTIAL)
        if heard.kind is Kind.VOICE:
            self._goes_on, self._void = self._clock() - self._ended <= _SAME_BREATH, False
            self._over_robot = self._conversation.holds_forth
        elif self._void and not says_stop(heard.text):
            self._conversation.anticipate("")
        elif self._over_robot and _only_listens(heard.text):
            if heard.kind is Kind.FINAL:
                self._end(Heard(Kind.NOISE))
        elif heard.kind is Kind.PARTIAL:
            self._interrupt(heard.text, surely=len(heard.text.split()) >= _SURELY_SPEECH)
            earlier = self._taken_back if self._goes_on else ""
            self._conversation.anticipate(_joined(earlier, heard.text))
        else:
            self._end(heard)

    def forget(self) -> None:
        """After a stop, nothing that was said or begun before it may still be carried out."""
        self._last = self._taken_back = ""
        self._void = self.speaking

    def _interrupt(self, text: str, surely: bool = True) -> None:
        if says_stop(text):
            self.forget()
            self._conversation.stop()
            return
        if self._last and self._conversation.take_back(self._last):
            self._taken_back = self._last
        self._last = ""
        # In another language, an objection would be known only once it is translated.
        halt = objects(text) or (surely and self._conversation.translates)
        if surely or halt:
            self._conversation.interrupt(halt)
        else:
            self._conversation.pause()

    def _end(self, heard: Heard) -> None:
        if heard.text:
            self._interrupt(heard.text)
        else:
            self._conversation.go_on()
        earlier, self._taken_back = self._taken_back, ""
        if earlier and heard.text and (objects(heard.text) or not self._goes_on):
            self._conversation.note_unanswered(earlier)
            earlier = ""
        self._conversation.anticipate("")
        if text := _joined(earlier, heard.text):
            self._last, self._ended = text, self._clock() - heard.delay
            self._start_turn(text, heard.delay)


def _only_listens(text: str) -> bool:
    return is_backchannel(text) and not (says_stop(text) or objects(text))


def _joined(first: str, second: str) -> str:
    """Each part was punctuated as if it stood alone."""
    if first and second and (_GOES_ON.match(second) or second[0].islower()):
        return f"{first.rstrip('.?!…')} {second[0].lower()}{second[1:]}"
    return f"{first} {second}".strip()
