"""The robot's speech in one turn: played in the background, and noted as far as it was heard."""

import asyncio
from collections.abc import Callable

from nicol_chat.robot import Robot


class Speech:
    """A sentence may be played in parts, as its clauses arrive. It is reported once."""

    def __init__(self, robot: Robot, emit: Callable[..., None]) -> None:
        self.said: list[str] = []
        self.opening = ""  # what has been played of a sentence that is not yet whole
        self._robot, self._emit = robot, emit
        self._playing: asyncio.Task[None] | None = None
        self._partly = ""  # of the part that is playing
        self._record: list[str] = []

    async def begin(self, text: str, record: list[str], whole: bool = True) -> None:
        """Returns once it has started. `text` is a sentence from its beginning.

        What is heard of it goes into `record`.
        """
        await self.finish()
        if not text.startswith(self.opening):
            self._note(self.opening)
        self._record = record
        self._playing = asyncio.create_task(self._play(text, whole))
        await asyncio.sleep(0)

    async def finish(self) -> None:
        """Waits for the part that is playing."""
        if playing := self._playing:
            await asyncio.wait([playing])
            self._playing = None
            playing.result()

    async def break_off(self) -> None:
        """The sentence ends with the clauses that have begun."""
        await self.finish()
        self._note(self.opening, cut=True)

    def cut(self) -> None:
        """Falls silent at once."""
        if self._playing and not self._playing.cancel() and not self._playing.cancelled():
            self._playing.exception()  # Nobody waits to be told of it.
        self._note(f"{self.opening} {self._partly}".strip(), cut=True)

    async def _play(self, text: str, whole: bool) -> None:
        playing = asyncio.current_task()

        def on_played(words: str) -> None:
            if playing and not playing.done() and not playing.cancelling():
                self._partly = words

        if any(map(str.isalnum, rest := text.removeprefix(self.opening).strip())):
            await self._robot.say(rest, on_played)
        self.opening, self._partly = text, ""
        if whole:
            self._note(text)

    def _note(self, text: str, **keys: bool) -> None:
        self.opening = self._partly = ""
        if text:
            self.said.append(text)
            self._record.append(text)
            self._emit("say", text=text, **keys)
