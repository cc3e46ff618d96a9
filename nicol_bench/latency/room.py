"""A room with a microphone, which picks up a user, a little noise, and the robot's loudspeaker."""

import asyncio
from collections.abc import Callable

import numpy as np

from nicol_core.audio import SPEECH_RATE, Samples, Sound

_CHUNK = 512  # samples
_NOISE = 0.001
_ECHO_GAIN, _ECHO_DELAY = 0.3, 0.1  # s


class Room:
    def __init__(self, microphone: Callable[[Sound], None]) -> None:
        self._microphone = microphone
        self._clock = asyncio.get_running_loop().time
        self._start, self._sent = self._clock(), 0
        self._user = self._echo = np.zeros(0, np.float32)  # from the first sample not yet sent

    async def run(self) -> None:
        """Sends each chunk once its last sample has sounded."""
        random = np.random.default_rng(0)
        while True:
            await asyncio.sleep(self._time(_CHUNK) - self._clock())
            chunk = random.normal(0, _NOISE, _CHUNK).astype(np.float32)
            for source in (self._user[:_CHUNK], self._echo[:_CHUNK]):
                chunk[: len(source)] += source
            self._user, self._echo = self._user[_CHUNK:], self._echo[_CHUNK:]
            self._sent += _CHUNK
            self._microphone(Sound(chunk, SPEECH_RATE))

    def speak(self, samples: Samples) -> tuple[float, float]:
        """The times of the first and the last sample."""
        start = self._ahead(0.0)
        self._user = np.r_[np.zeros(start, np.float32), samples]
        return self._time(start), self._time(len(self._user))

    def play(self, sound: Sound) -> None:
        gap = np.zeros(max(0, self._ahead(_ECHO_DELAY) - len(self._echo)), np.float32)
        self._echo = np.r_[self._echo, gap, _ECHO_GAIN * sound.for_speech()]

    def flush(self) -> None:
        self._echo = self._echo[: self._ahead(_ECHO_DELAY)]

    def _time(self, ahead: int) -> float:
        return self._start + (self._sent + ahead) / SPEECH_RATE

    def _ahead(self, seconds: float) -> int:
        return max(0, round((self._clock() + seconds - self._time(0)) * SPEECH_RATE))
