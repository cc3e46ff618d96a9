"""Where the user has pointed, and which of that belongs to an utterance."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from nicol_chat.scene.names import mentioned
from nicol_chat.wording import words_of
from nicol_core.scene import TableObject

POINTS = "The user points"  # how a status that tells of a pointing begins
MOMENT = 1.0  # s after the words, in which a pointing still belongs to them

_LINGERS = 6.0  # s after it was last seen
_SENTENCE_LINGERS = 60.0  # s; it is sent only once
_MOST_KEPT = 200


@dataclass(frozen=True)
class Pointing:
    time: float
    ids: tuple[str, ...] = ()  # several if it is unclear, none for a bare place
    sentence: str = ""  # if it came as a status

    def objects(self, labels: Mapping[TableObject, str]) -> list[TableObject] | None:
        """The objects that were pointed at, or None if the sentence does not tell."""
        if self.sentence:
            return _named(self.sentence, labels) or None
        return [thing for thing in labels if str(thing.id) in self.ids]


class Pointings:
    """Several are kept, since a turn may have waited while the user pointed at something else."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._seen: deque[Pointing] = deque(maxlen=_MOST_KEPT)

    def see(self, ids: Sequence[str]) -> None:
        self._seen.append(Pointing(self._clock(), tuple(ids)))

    def hear_status(self, sentence: str) -> None:
        if sentence.startswith(POINTS):
            self._seen.append(Pointing(self._clock(), sentence=sentence))

    def during(self, ended: float) -> Pointing | None:
        """The newest for words that ended at that time."""
        last = next((each for each in reversed(self._seen) if each.time <= ended + MOMENT), None)
        if last and ended - last.time <= (_SENTENCE_LINGERS if last.sentence else _LINGERS):
            return last
        return None

    def spend(self, pointing: Pointing | None) -> None:
        """A sentence counts for one turn."""
        while pointing and pointing.sentence and pointing in self._seen:
            self._seen.popleft()


def _named(status: str, labels: Mapping[TableObject, str]) -> list[TableObject]:
    """The status names the object, or ends in its label or its id."""
    said = f" {' '.join(words_of(status))}"
    endings = {
        f" {' '.join(words_of(name))}": thing
        for thing, label in labels.items()
        for name in (label, str(thing.id))
    }
    if found := [ending for ending in endings if said.endswith(ending)]:
        return [endings[max(found, key=len)]]
    named = mentioned(status, list(labels))
    return named if len(named) == 1 else []
