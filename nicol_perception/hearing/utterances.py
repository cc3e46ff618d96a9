"""Cuts a stream of sound into utterances, by voice activity."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nicol_core.audio import SPEECH_RATE, Samples
from nicol_perception.hearing.engine import FULL_WINDOW
from nicol_perception.hearing.vad import FRAME

STEP = FRAME / SPEECH_RATE  # s

_STARTS, _CONTINUES = 0.5, 0.35  # probabilities of speech
_LEAD_IN = 0.5  # s kept from before the voice was noticed
_LEAD_OUT = 0.5  # s kept after it
_SHORTEST = 0.12  # s of voice; less is a click
_BREATH = 5.0  # s before Whisper's window is full, from which any pause ends an utterance


@dataclass(eq=False)
class Utterance:
    frames: list[Samples]
    voiced: float = 0.0  # s in all
    quiet: float = 0.0  # s since the last voice
    over: bool = False

    @property
    def audible(self) -> bool:
        return self.voiced >= _SHORTEST

    @property
    def seconds(self) -> float:
        return len(self.frames) * STEP

    def samples(self) -> Samples:
        spare = round(max(0.0, self.quiet - _LEAD_OUT) / STEP)
        return np.concatenate(self.frames[: len(self.frames) - spare])


class Segmenter:
    def __init__(self, vad: Callable[[Samples], float], silence: float) -> None:
        """An utterance ends after `silence` seconds without voice."""
        self._vad, self._silence = vad, silence
        self._rest = np.zeros(0, np.float32)
        self._before: deque[Samples] = deque(maxlen=round(_LEAD_IN / STEP))
        self._current: Utterance | None = None

    def feed(self, samples: Samples) -> list[Utterance]:
        """Take any number of samples at SPEECH_RATE; return the utterances that become audible.

        Those go on growing until they are over.
        """
        samples = np.concatenate([self._rest, samples])
        whole = len(samples) // FRAME * FRAME
        self._rest = samples[whole:]
        begun = []
        for frame in samples[:whole].reshape(-1, FRAME):
            current = self._current if self._current and not self._current.over else None
            voice = self._vad(frame) >= (_CONTINUES if current else _STARTS)
            if voice and not current:
                current = self._current = Utterance([*self._before])
            if voice:
                self._before.clear()
            else:
                self._before.append(frame)
            if current and self._extend(current, frame, voice):
                begun.append(current)
        return begun

    def finish(self) -> None:
        """The stream has ended, and with it any utterance."""
        if self._current:
            self._current.over = True
        self._before.clear()

    def _extend(self, utterance: Utterance, frame: Samples, voice: bool) -> bool:
        """Whether this frame makes it audible."""
        audible = utterance.audible
        utterance.frames.append(frame)
        utterance.voiced += STEP if voice else 0.0
        utterance.quiet = 0.0 if voice else utterance.quiet + STEP
        room = FULL_WINDOW - utterance.seconds
        silence = self._silence if room > _BREATH else min(self._silence, 3 * STEP)
        utterance.over = utterance.quiet >= silence or room < STEP
        return utterance.audible and not audible
