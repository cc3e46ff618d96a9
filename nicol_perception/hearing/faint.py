"""Short sounds that hardly pass for a voice, as a whispered or clipped "stop" does."""

from collections import deque

import numpy as np

from nicol_core.audio import Samples
from nicol_perception.hearing.utterances import STEP

_FAINT = 0.08  # probability of speech
_LEAD_IN, _END, _LONGEST = 0.5, 0.25, 1.5  # s


class FaintSounds:
    def __init__(self) -> None:
        self._frames: deque[Samples] = deque(maxlen=round((_LEAD_IN + _LONGEST) / STEP))
        self._length = 0  # frames since the sound began
        self._quiet = 0.0  # s
        self._found: Samples | None = None

    def hear(self, frame: Samples, voice: float) -> None:
        self._frames.append(frame)
        self._quiet = 0.0 if voice >= _FAINT else self._quiet + STEP
        if self._length or voice >= _FAINT:
            self._length += 1
        if self._length and (self._quiet >= _END or self._length * STEP >= _LONGEST):
            kept = self._length + round(_LEAD_IN / STEP)
            self._found, self._length = np.concatenate(list(self._frames)[-kept:]), 0

    def drop(self) -> None:
        """It is part of an utterance, and is read with that."""
        self._length, self._found = 0, None

    def take(self) -> Samples | None:
        """The last one that is over, once."""
        found, self._found = self._found, None
        return found
