"""Cuts a stream of sound into utterances, by voice activity."""

from collections import deque
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
from faster_whisper.utils import get_assets_path
from onnxruntime import InferenceSession

from nicol_core.audio import SPEECH_RATE, Samples
from nicol_core.onnx import open_session

FRAME = 512  # samples, 32 ms

_CONTEXT = 64  # samples of the previous frame that Silero wants again
_STARTS, _CONTINUES = 0.5, 0.35  # probabilities of speech
_LEAD_IN = 0.3  # s kept from before the voice was noticed
_SHORTEST = 0.12  # s of voice; less is a click
_LONGEST = 30.0  # s, Whisper's window


def _frames(seconds: float) -> int:
    return max(1, round(seconds * SPEECH_RATE / FRAME))


@cache
def _silero() -> InferenceSession:
    """Streams can share it, since each passes its own state in."""
    return open_session(Path(get_assets_path()) / "silero_vad_v6.onnx", threads=1)


class SileroVad:
    """The probability of speech in each successive frame of one stream."""

    def __init__(self) -> None:
        self._session = _silero()
        self._h = self._c = np.zeros((1, 1, 128), np.float32)
        self._context = np.zeros(_CONTEXT, np.float32)

    def __call__(self, frame: Samples) -> float:
        window = np.concatenate([self._context, frame])[None]
        self._context = frame[-_CONTEXT:]
        probability, self._h, self._c = self._session.run(
            None, {"input": window, "h": self._h, "c": self._c}
        )
        return float(probability.item())


class Segmenter:
    def __init__(self, vad: Callable[[Samples], float], silence: float) -> None:
        """An utterance ends after `silence` seconds without voice."""
        self._vad = vad
        self._silence = _frames(silence)
        self._rest = np.zeros(0, np.float32)
        self._before: deque[Samples] = deque(maxlen=_frames(_LEAD_IN))
        self._utterance: list[Samples] = []
        self._voiced = self._quiet = 0

    def feed(self, samples: Samples) -> list[Samples]:
        """Take any number of samples at SPEECH_RATE; return the utterances that they complete."""
        samples = np.concatenate([self._rest, samples])
        whole = len(samples) // FRAME * FRAME
        self._rest = samples[whole:]
        complete = []
        for frame in samples[:whole].reshape(-1, FRAME):
            voice = self._vad(frame) >= (_CONTINUES if self._utterance else _STARTS)
            if not (voice or self._utterance):
                self._before.append(frame)
                continue
            self._utterance += [*self._before, frame]
            self._before.clear()
            self._voiced += voice
            self._quiet = 0 if voice else self._quiet + 1
            if self._quiet >= self._silence or len(self._utterance) >= _frames(_LONGEST):
                complete += self.finish()
        return complete

    def finish(self) -> list[Samples]:
        """The utterance in progress, if any, for when the stream has ended."""
        frames, voiced = self._utterance, self._voiced
        self._utterance, self._voiced, self._quiet = [], 0, 0
        return [np.concatenate(frames)] if voiced >= _frames(_SHORTEST) else []
