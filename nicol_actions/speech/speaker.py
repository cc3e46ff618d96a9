"""Says sentences in real time, while the next ones are synthesised."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol

from nicol_core.audio import Sound
from nicol_core.skills import SkillError

MAX_SENTENCE = 1000  # characters
_AHEAD = 32  # sentences


class Output(Protocol):
    def play(self, sound: Sound) -> None:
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
        if text in self._prepared or len(text) > MAX_SENTENCE:
            return
        if len(self._prepared) >= _AHEAD:
            self._prepared.pop(next(iter(self._prepared))).cancel()
        self._prepared[text] = asyncio.wrap_future(self._worker.submit(self._synthesise, text))

    async def say(self, text: str) -> None:
        """Returns when the sentence has been played. Cancelling silences it."""
        if len(text) > MAX_SENTENCE:
            raise SkillError(f"I can say at most {MAX_SENTENCE} characters at once.")
        self.prepare(text)
        try:
            sound = await self._prepared.pop(text)
            self._output.play(sound)
            await asyncio.sleep(sound.seconds)
        except asyncio.CancelledError:
            self._output.flush()
            while self._prepared:
                self._prepared.popitem()[1].cancel()
            raise
