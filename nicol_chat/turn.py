"""One reply: streamed from the model, and carried out step by step while the rest arrives."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from typing import Protocol

from nicol_chat.grounding import BadTagError, ground
from nicol_chat.llm.client import LlmError
from nicol_chat.reply import Rejected, ReplyParser, Say, Step, Tag, Thought
from nicol_core.errors import NicolError
from nicol_core.scene import TableObject
from nicol_core.skills import Call, Skill, SkillError


class Robot(Protocol):
    """Each coroutine lasts as long as its step, and cancelling it ends the step."""

    @property
    def skills(self) -> Sequence[Skill]: ...

    @property
    def objects(self) -> Sequence[TableObject]: ...

    def prepare(self, sentence: str) -> None:
        """Announces a sentence that `say` will probably be given."""

    async def say(self, sentence: str) -> None: ...

    async def think(self, thought: str) -> None: ...

    async def act(self, call: Call) -> None:
        """Raises SkillError if it did not work."""


class Performance:
    def __init__(self, robot: Robot, emit: Callable[..., None]) -> None:
        """`emit(event, **keys)` reports each step once it is over."""
        self.record: list[str] = []  # the reply as it really went
        self.failure: str | None = None  # why the tag that ends the record did not work
        self._robot, self._emit = robot, emit

    async def play(self, chunks: AsyncGenerator[str, None]) -> None:
        """A skill that fails ends the reply: what follows was written as if it had worked."""
        steps: asyncio.Queue[Step | None] = asyncio.Queue()
        reading = asyncio.create_task(self._read(chunks, steps))
        reading.add_done_callback(lambda _: steps.put_nowait(None))
        try:
            while step := await steps.get():
                await self._perform(step)
                if self.failure:
                    reading.cancel()
                    await self.say(self.failure)
                    return
            await reading
        finally:
            reading.cancel()
            await asyncio.gather(reading, return_exceptions=True)

    async def say(self, sentence: str) -> None:
        """Words that are not the model's stay out of the record, or it would imitate them."""
        await self._robot.say(sentence)
        self._emit("say", text=sentence)

    async def _read(
        self, chunks: AsyncGenerator[str, None], steps: asyncio.Queue[Step | None]
    ) -> None:
        def queue(found: list[Step]) -> None:
            for step in found:
                if isinstance(step, Say):
                    self._robot.prepare(step.text)
                steps.put_nowait(step)

        parser = ReplyParser(skill.name for skill in self._robot.skills)
        async with aclosing(chunks):
            async for chunk in chunks:
                queue(parser.feed(chunk))
        queue(parser.finish())
        if parser.blank:
            raise LlmError("The LLM gave no answer. If it reasons first, raise max_tokens.")

    async def _perform(self, step: Step) -> None:
        match step:
            case Say(text):
                await self.say(text)
                self.record.append(text)
            case Thought(text):
                await self._robot.think(text)
                self.record.append(f"({text})")
                self._emit("thought", text=text)
            case Rejected(text, reason):
                self._emit("rejected", text=text, reason=reason)
            case Tag(text):
                try:
                    call = ground(step, self._robot.skills, self._robot.objects)
                except BadTagError as error:
                    self._emit("rejected", text=text, reason=str(error))
                except SkillError as error:
                    self._emit("rejected", text=text, reason=str(error))
                    self.record.append(text)
                    self.failure = str(error)
                else:
                    await self._act(call)

    async def _act(self, call: Call) -> None:
        self.failure = "I was stopped."  # Stands only if this is cancelled.
        try:
            await self._robot.act(call)
            self.failure = None
        except SkillError as error:
            self.failure = str(error) or f"I could not {call.name}."
        except NicolError as error:
            self.failure = str(error)
            raise
        finally:
            self.record.append(str(call))
            self._emit(
                "action",
                name=call.name,
                args=call.words,
                object_ids=[thing.id for thing in call.objects],
                ok=self.failure is None,
                message=self.failure or "",
            )
