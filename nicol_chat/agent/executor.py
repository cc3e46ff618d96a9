"""The replies of one turn: streamed from the model, and carried out while the rest arrives."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from typing import Protocol

from nicol_chat.agent.claims import NOT_DONE
from nicol_chat.agent.grounding import BadTagError
from nicol_chat.agent.speech import Speech, Translate
from nicol_chat.llm.port import LlmError
from nicol_chat.reply.parser import (
    Clause,
    Rejected,
    ReplyParser,
    Say,
    Step,
    Tag,
    Thought,
    speakable,
)
from nicol_chat.robot import Robot
from nicol_core.errors import NicolError
from nicol_core.skills import STOPPED, Call, HaltError, SkillError

ASK = "GetFeedback"  # the tag of a question, which no node needs to offer

_MOST_REPEATS = 3  # of one sentence in a reply


class FalseClaimError(SkillError):
    """A sentence was withheld, since nothing has made it true."""

    @property
    def of_deed(self) -> bool:
        """Otherwise it was about the table, and the message says what is so."""
        return str(self) == NOT_DONE


class StepHandler(Protocol):
    """Decides what the steps of a reply lead to."""

    outdated: bool  # The rest of the reply was written without knowing something that matters.

    async def carry_out(self, tag: Tag) -> None:
        """Raises BadTagError for a tag to skip, and SkillError for one that ends the reply."""

    def doubts(self, sentence: str) -> str:
        """The true sentence, if this one claims something that is not so, or not yet."""

    def aloud(self, text: str) -> str:
        """The text as it is to be spoken."""

    def labels(self, call: Call) -> list[str]:
        """The arguments, for people who read along."""


class ReplyExecutor:
    def __init__(
        self,
        robot: Robot,
        director: StepHandler,
        emit: Callable[..., None],
        overlap: bool,
        deflect: Callable[[str], str] = lambda _: "",
        translate: Translate | None = None,
    ) -> None:
        """`emit(event, **keys)` reports each step once it is over.

        With `overlap`, clauses are spoken as they come, and an action begins with the sentence
        before it. `deflect` gives what to say in place of a step that must not be shown.
        """
        self.record: list[str] = []  # the last reply as it really went
        self.done: list[Call] = []  # in the whole turn
        self.deeds: list[str] = []  # the same, as tags
        self.announced = 0  # sentences at the turn's beginning that only say what is to come
        self.failure: SkillError | None = None  # what ended it
        self.question = ""  # that it has put to the user, which ends it too
        self.withdrawn = False  # the turn was taken back, and is to leave no trace
        self._robot, self._director, self._emit, self._overlap = robot, director, emit, overlap
        self._speech, self._deflect = Speech(robot, emit, director.aloud, translate), deflect
        self._clauses = overlap and not translate  # Only a whole sentence translates well.
        self._held: list[str] = []  # claims that the next action may make true
        self._acting = self._acted = self._ending = False
        self._reported: SkillError | None = None  # the failure of an action, which has its event
        self._reading: asyncio.Task[None] | None = None
        self._steps: asyncio.Queue[Step | None] = asyncio.Queue()  # that are still to come

    @property
    def said(self) -> list[str]:
        """The sentences said in the whole turn."""
        return self._speech.said

    @property
    def holds_forth(self) -> bool:
        """It has begun to speak or to act, and has asked nothing that a "yes" could answer."""
        return (self._acted or self._speech.sounded) and not self._speech.asked

    def pause(self) -> None:
        """Falls silent and begins nothing more, until `resume`. A running action goes on."""
        self._speech.pause()

    def resume(self) -> None:
        self._speech.resume()

    def withdraw(self) -> bool:
        """Whether the user has neither heard nor seen anything of it. If so, it falls silent."""
        self.withdrawn = not (self._speech.was_heard or self._acted)
        if self.withdrawn:
            self._speech.cut()
        return self.withdrawn

    def end_after_action(self) -> bool:
        """If an action is running, fall silent, and cancel the turn once that is over."""
        if self._acting:
            self._ending = True
            self._speech.cut()
            if self._reading:
                self._reading.cancel()
        return self._acting

    async def play(self, chunks: AsyncGenerator[str, None], acts: bool = True) -> None:
        """A skill that fails ends the reply: what follows was written as if it had worked.

        Without `acts`, every tag is rejected.
        """
        self.record, self.failure, self._held, self.question = [], None, [], ""
        earlier = list(self.said)
        steps = self._steps = asyncio.Queue()
        reading = self._reading = asyncio.create_task(self._read(chunks, steps))
        reading.add_done_callback(lambda _: steps.put_nowait(None))
        try:
            while step := await steps.get():
                if isinstance(step, Tag) and not acts:
                    step = Rejected(step.text, "Only the plan acts; this reply is words alone.")
                if not (self._overlap and isinstance(step, Tag)):
                    await self._speech.finish()
                if isinstance(step, Say) and self.record.count(step.text) == _MOST_REPEATS:
                    return  # The model is caught in a loop.
                if not _is_among(step, earlier):
                    await self._perform(step)
                if self._over:
                    return
            await self._speech.break_off()
            await reading
        finally:
            self._speech.cut()
            reading.cancel()
            await asyncio.gather(reading, return_exceptions=True)
        for sentence in self._held:
            self._emit("rejected", text=sentence, reason="It claims what is not so.")
            self.failure = FalseClaimError(self._director.doubts(sentence) or NOT_DONE)

    async def recite(self, reply: str) -> None:
        """Plays a reply that is not the model's."""

        async def chunks() -> AsyncGenerator[str, None]:
            yield reply

        await self.play(chunks())

    async def dictate(self, reply: str) -> None:
        """Plays an operator's reply, and reports what a failure has left undone."""
        await self.recite(reply)
        left = [self._steps.get_nowait() for _ in range(self._steps.qsize())]
        if rest := [step.text for step in left if step and not isinstance(step, Clause)]:
            reason = "Left out, since the step before it has ended the reply."
            self._emit("rejected", text=" ".join(rest), reason=reason)

    async def perform_alone(self, step: Say | Tag) -> None:
        """One step that no parser has read, so words stay words whatever they look like."""
        try:
            await self._perform(step)
            await self._speech.finish()
        finally:
            self._speech.cut()

    @property
    def _over(self) -> bool:
        return bool(self.failure or self.question or self._director.outdated)

    async def announce(self, sentence: str) -> None:
        """Returns once it has begun, so that an action can start with it."""
        self._speech.prepare(sentence)
        self.announced = 1
        try:
            await self._speech.begin(sentence, record=[])
            if not self._overlap:
                await self._speech.finish()
        except asyncio.CancelledError:
            self._speech.cut()
            raise

    async def think(self, thought: str) -> None:
        await self._robot.think(thought)
        self._emit("thought", text=thought)

    async def say(self, sentence: str) -> None:
        """Words that are not the model's stay out of the record, or it would imitate them."""
        try:
            await self._speech.begin(sentence, record=[])
            await self._speech.finish()
        finally:
            self._speech.cut()

    async def _read(
        self, chunks: AsyncGenerator[str, None], steps: asyncio.Queue[Step | None]
    ) -> None:
        opening = ""

        def queue(found: list[Step]) -> None:
            nonlocal opening
            for step in found:
                if isinstance(step, Clause) and any(isinstance(each, Say) for each in found):
                    continue  # The whole sentence is there already, and sounds better.
                if isinstance(step, Say | Clause):
                    if rest := step.text.removeprefix(opening).strip():
                        self._speech.prepare(rest)
                    opening = step.text if isinstance(step, Clause) else ""
                steps.put_nowait(step)

        parser = ReplyParser((skill.name for skill in self._robot.skills), self._clauses)
        async with aclosing(chunks):
            async for chunk in chunks:
                queue(parser.feed(chunk))
        queue(parser.finish())
        if parser.blank:
            raise LlmError("The LLM gave no answer.")

    async def _perform(self, step: Step) -> None:
        if deflection := self._deflect(step.text):
            await self._speech.break_off()
            self._emit("rejected", text=step.text, reason="The persona avoids such words.")
            self.failure = HaltError(deflection)
            return
        match step:
            case Clause(text) | Say(text) if self._director.doubts(text):
                await self._withhold(step)
            case Clause(text) | Say(text):
                await self._speech.begin(text, self.record, whole=isinstance(step, Say))
            case Thought(text):
                await self.think(text)
                self.record.append(f"({text})")
            case Rejected(text, reason, ends_reply):
                self._emit("rejected", text=text, reason=reason)
                if ends_reply:
                    self.failure = SkillError("I put that in a form that I cannot act on.")
            case Tag():
                await self._carry_out(step)

    async def _withhold(self, step: Clause | Say) -> None:
        if isinstance(step, Say):  # After a clause, the whole sentence follows.
            self._held.append(step.text.removeprefix(self._speech.opening).strip() or step.text)
            await self._speech.break_off()

    async def ask(self, words: str) -> None:
        if not (question := speakable(words)):
            raise BadTagError("The question is missing.")
        await self._speech.finish()
        self.question = question  # The user may answer before it is over.
        self.record.append(f"<{ASK}({question})>")
        await self.say(question)
        self._emit("action", name=ASK, args=[question], object_ids=[], ok=True, message="")

    async def _carry_out(self, tag: Tag) -> None:
        try:
            await self._director.carry_out(tag)
        except (BadTagError, SkillError) as error:
            await self._speech.finish()
            if error is not self._reported:
                self._emit("rejected", text=tag.text, reason=str(error))
            if isinstance(error, SkillError):
                self.failure = error
                if error is not self._reported:
                    self.record.append(tag.text)
            return
        held, self._held = self._held, []
        for sentence in held:
            await self._perform(Say(sentence))

    async def act(self, call: Call, written: str) -> str:
        """What the skill has observed, or its SkillError. `written` is its tag for the record.

        It is reported after the sentence that came before it, even if it is over sooner.
        """
        observation, labels = "", self._director.labels(call)
        distinct = {"labels": labels} if labels != call.words else {}
        await self._speech.unpaused()
        try:
            observation = await self._try(call)
            if not self.failure:
                self.done.append(call)
                self.deeds.append(written)
            if self._ending:
                raise asyncio.CancelledError
            await self._speech.finish()
        finally:
            self._speech.cut()
            self.record.append(written)
            self._emit(
                "action",
                name=call.name,
                args=call.words,
                object_ids=[thing.id for thing in call.objects],
                ok=self.failure is None,
                message=str(self.failure or observation),
                **distinct,
            )
        if self.failure:
            self._reported = self.failure
            raise self.failure
        return observation

    async def _try(self, call: Call) -> str:
        self.failure = SkillError(STOPPED)  # Stands only if this is cancelled.
        self._acting = self._acted = True
        try:
            observation = await self._robot.act(call) or ""
        except NicolError as error:
            kind = HaltError if isinstance(error, HaltError) else SkillError
            self.failure = kind(str(error) or f"I could not {call.name}.")
            if not isinstance(error, SkillError):
                raise
            return ""
        finally:
            self._acting = False
        self.failure = None
        return observation


def _is_among(step: Step, sentences: list[str]) -> bool:
    if isinstance(step, Clause):
        return any(sentence.startswith(step.text) for sentence in sentences)
    return isinstance(step, Say) and step.text in sentences
