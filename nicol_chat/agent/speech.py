"""The robot's speech in one turn: played in the background, and noted as far as it was heard."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from functools import partial

from nicol_chat.robot import Robot

Translate = Callable[[str], Awaitable[str]]


class Speech:
    """A sentence may be played in parts, as its clauses arrive. It is reported once."""

    def __init__(
        self,
        robot: Robot,
        emit: Callable[..., None],
        reword: Callable[[str], str],
        translate: Translate | None = None,
    ) -> None:
        """`reword` turns written text into what is spoken and reported."""
        self.said: list[str] = []  # in English, as the model has written it
        self.sounded = self.asked = False  # Any words, or a question, have gone to the voice.
        self.opening = ""  # what has been played of a sentence that is not yet whole
        self._robot, self._emit, self._translate = robot, emit, translate
        self._reword = reword
        self._translated = ""  # what has been played of the sentence's translation
        self._unpaused = asyncio.Event()
        self._unpaused.set()
        self._sounding: asyncio.Task[None] | None = None
        self._playing: asyncio.Task[None] | None = None
        self._partly = ""  # of the part that is playing
        self._record: list[str] = []

    @property
    def was_heard(self) -> bool:
        return bool(self.said or self.opening or self._partly)

    def prepare(self, text: str) -> None:
        if not self._translate:
            self._robot.prepare(self._reword(text))

    def pause(self) -> None:
        self._unpaused.clear()
        if self._sounding:
            self._sounding.cancel()
            self._sounding = None

    def resume(self) -> None:
        """The sentence goes on from the word at which it was."""
        self._unpaused.set()

    async def unpaused(self) -> None:
        await self._unpaused.wait()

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
        if any(map(str.isalnum, rest := text.removeprefix(self.opening).strip())):
            rest = self._reword(rest)
            await self._sound(rest, await self._translate(rest) if self._translate else rest)
        self.opening, self._partly = text, ""
        if whole:
            self._note(text)

    async def _sound(self, text: str, aloud: str) -> None:
        """`aloud` is the text, or its translation. A pause ends one sound, and another follows."""
        playing, words, played = asyncio.current_task(), aloud.split(), 0
        assert playing

        def on_played(earlier: int, since: str) -> None:
            nonlocal played
            if not (playing.done() or playing.cancelling()):
                played = earlier + len(since.split())
                self._translated, own = " ".join(words[:played]), text.split()
                self._partly = " ".join(own[: math.ceil(len(own) * played / len(words))])

        while played < len(words):
            await self.unpaused()
            self.sounded, self.asked = True, self.asked or text.endswith("?")
            self._sounding = playing
            try:
                await self._robot.say(" ".join(words[played:]), partial(on_played, played))
                break
            except asyncio.CancelledError:
                if self._sounding is playing or playing.uncancel():  # It was more than a pause.
                    raise
            finally:
                self._sounding = None
        self._translated = aloud

    def _note(self, text: str, **keys: bool) -> None:
        translated, self._translated = self._translated, ""
        self.opening = self._partly = ""
        if text:
            self.said.append(text)
            self._record.append(text)
            text = self._reword(text)
            words = {"text": translated, "english": text} if self._translate else {"text": text}
            self._emit("say", **words, **keys)
