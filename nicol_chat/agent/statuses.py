"""The sentences from the senses that the model has yet to be told."""

import math
from collections import deque
from collections.abc import Callable, Collection

from nicol_chat.scene.pointing import POINTS
from nicol_core.gestures import SENTENCES

_MAX_STATUS_LENGTH = 300  # characters
_MAX_STATUSES = 10  # for one turn; the oldest give way

_MAX_REPORTS = 3

_FRESH = 60.0  # s; a gesture is then dropped, and anything else is told as past
_SAME_WAVE = 10.0  # s
# How the senses' sentences about the user begin.
_TOPICS = {
    "presence": (SENTENCES["arrive"], SENTENCES["leave"]),
    "wave": ("The user waves",),
    "point": (POINTS,),
    "sign": (SENTENCES["grasp"], SENTENCES["pause"], SENTENCES["stop"]),
}


class Statuses:
    """What the senses have reported.

    Of several sentences on one thing that the user does, only the last still holds.
    """

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._times: dict[str, float] = {}  # the oldest first
        self._past: set[str] = set()
        self._waved = -math.inf
        # The latest sentences of a lab's own senses. They stay here once the model has been told.
        self.reports: deque[str] = deque(maxlen=_MAX_REPORTS)

    @property
    def waiting(self) -> tuple[str, ...]:
        return tuple(map(self._worded, self._times))

    def add(self, sentence: str) -> None:
        sentence = " ".join(sentence.split())[:_MAX_STATUS_LENGTH]
        topic = _topic(sentence)
        if not sentence or (topic == "wave" and self._clock() - self._waved < _SAME_WAVE):
            return
        self._drop(
            [old for old in self._times if old == sentence or (topic and topic == _topic(old))]
        )
        self._times[sentence] = self._clock()
        self._drop(list(self._times)[:-_MAX_STATUSES])

    def add_from_sense(self, sentence: str) -> None:
        self.add(sentence)
        if sentence.strip() and not _topic(sentence.strip()):
            self.reports.append(sentence[:_MAX_STATUS_LENGTH])

    def add_wave(self) -> None:
        """One that is being answered. Its own sentence may come before or after this."""
        self._waved = -math.inf
        self.add(SENTENCES["wave"])
        self._waved = self._clock()

    def drop_pointing(self) -> None:
        self._drop([sentence for sentence in self._times if _topic(sentence) == "point"])

    def age(self) -> None:
        """Let old sentences expire.

        This is not done within a turn, whose news must not change while the model reads it.
        """
        self._past = {each for each, time in self._times.items() if self._clock() - time > _FRESH}
        self._drop([each for each in self._past if _topic(each)])

    def remove(self, told: Collection[str]) -> None:
        self._drop([sentence for sentence in self._times if self._worded(sentence) in told])

    def _worded(self, sentence: str) -> str:
        return f"A while ago: {sentence}" if sentence in self._past else sentence

    def _drop(self, sentences: list[str]) -> None:
        for sentence in sentences:
            del self._times[sentence]
            self._past.discard(sentence)


def _topic(sentence: str) -> str:
    return next((topic for topic, openings in _TOPICS.items() if sentence.startswith(openings)), "")
