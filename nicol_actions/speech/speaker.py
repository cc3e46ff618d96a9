"""Says sentences in real time, while the next ones are synthesised."""

import asyncio
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol

import numpy as np

from nicol_core.audio import SPEECH_RATE, Sound
from nicol_core.skills import SkillError
from nicol_core.turns import MAX_SPEECH

_AHEAD = 32  # sentences
_ONSET = 0.02  # s kept before the first audible sample


class Output(Protocol):
    def play(self, sound: Sound, text: str) -> None:
        """Start playing; this does not wait."""

    def flush(self) -> None: ...


class Speaker:
    def __init__(self, synthesise: Callable[[str], Sound], output: Output) -> None:
        self._synthesise = synthesise
        self._output = output
        self._worker = ThreadPoolExecutor(1)  # One at a time, so the first is ready soonest.
        self._prepared: dict[str, asyncio.Future[Sound]] = {}

    def prepare(self, text: str) -> None:
        """Start synthesising a sentence that will probably be said."""
        if text in self._prepared or len(text) > MAX_SPEECH:
            return
        if len(self._prepared) >= _AHEAD:
            self._prepared.pop(next(iter(self._prepared))).cancel()
        self._prepared[text] = asyncio.wrap_future(self._worker.submit(self._voice, text))

    async def say(self, text: str, on_played: Callable[[str], None]) -> None:
        """Returns when the sentence has been played. Cancelling silences it.

        `on_played` gets the words so far: none as the sound begins, and then one more at a time.
        """
        if len(text) > MAX_SPEECH:
            raise SkillError(f"I can say at most {MAX_SPEECH} characters at once.")
        self.prepare(text)
        try:
            sound = await self._prepared.pop(text)
            if len(sound.samples):
                self._output.play(sound, text)
                await _follow(text, sound.seconds, on_played)
        except asyncio.CancelledError:
            self._output.flush()
            while self._prepared:
                self._prepared.popitem()[1].cancel()
            raise

    def _voice(self, text: str) -> Sound:
        """The text as sound, without the silence at its start."""
        if not any(map(str.isalnum, text)):
            return Sound(np.zeros(0, np.float32), SPEECH_RATE)
        sound = self._synthesise(text)
        audible = sound.audible()
        start = audible[0] - int(_ONSET * sound.rate) if len(audible) else 0
        return Sound(sound.samples[max(0, start) :], sound.rate)


async def _follow(text: str, seconds: float, on_played: Callable[[str], None]) -> None:
    """Voices give no times for words, so each is taken to last as long as it is written."""
    clock = asyncio.get_running_loop().time
    began = clock()
    on_played("")
    for word in re.finditer(r"\S+", text):
        await asyncio.sleep(began + seconds * word.end() / len(text) - clock())
        on_played(text[: word.end()])
