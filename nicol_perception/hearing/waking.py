"""Lets nothing be heard until the robot is addressed by its name."""

import math
from collections.abc import Callable
from difflib import SequenceMatcher

from jellyfish import metaphone

from nicol_core.hearing import Heard, Kind
from nicol_perception.hearing.transcript import words_of

_AWAKE = 120.0  # s without a word or a turn, after which the conversation is taken to be over
_SPELLED_ALIKE, _IF_SOUNDING_ALIKE = 0.8, 0.6  # shares of the letters


def says_name(text: str, name: str) -> bool:
    """Whisper spells a name as it sounds: NICOL may be "Nicole" or "Nickel"."""
    words, wanted = words_of(text), "".join(words_of(name))
    count = len(words_of(name))
    for at in range(len(words)):
        said = "".join(words[at : at + count])
        least = _IF_SOUNDING_ALIKE if metaphone(said) == metaphone(wanted) else _SPELLED_ALIKE
        if SequenceMatcher(None, said, wanted).ratio() >= least:
            return True
    return False


class WakeGate:
    def __init__(
        self, name: str, report: Callable[[Heard], None], clock: Callable[[], float]
    ) -> None:
        self._name, self._report, self._clock = name, report, clock
        self._awake_until = -math.inf
        self._passing = False  # an utterance, which is then reported to its end

    def hear(self, heard: Heard) -> None:
        if not self._passing and self._clock() >= self._awake_until:
            if not says_name(heard.text, self._name):
                return
            self._report(Heard(Kind.VOICE))
        self._passing = heard.kind in (Kind.VOICE, Kind.PARTIAL)
        if heard.kind is Kind.FINAL:
            self._awake_until = self._clock() + _AWAKE
        self._report(heard)

    def stay_awake(self) -> None:
        """The robot is still answering."""
        if self._clock() < self._awake_until:
            self._awake_until = self._clock() + _AWAKE

    def sleep(self) -> None:
        self._awake_until = -math.inf
