"""Asks the model for a reply, has it performed as it streams, and keeps the history."""

import contextlib
from collections.abc import AsyncGenerator, Callable, Sequence
from dataclasses import replace

from nicol_chat.agent.history import History, SceneUpdate
from nicol_chat.agent.prompt import perceived
from nicol_chat.agent.situation import Situation
from nicol_chat.agent.task import Task
from nicol_chat.agent.voting import elect
from nicol_chat.llm.port import ContextError, Llm, Message, Slot
from nicol_chat.persona import Persona
from nicol_chat.robot import Robot
from nicol_chat.wording import inert
from nicol_core.settings.conversation import ChatSettings


class ReplyWriter:
    def __init__(
        self,
        llm: Llm,
        robot: Robot,
        persona: Persona,
        settings: ChatSettings,
        opening: Callable[[], list[Message]],
    ) -> None:
        self.opening = opening
        self._llm, self._robot, self._persona, self._settings = llm, robot, persona, settings

    def wrapped(self, text: str) -> str:
        """The user's words as the model is given them."""
        return self._persona.wrapper.replace("{text}", inert(text)) if text else ""

    def news(self, situation: Situation) -> SceneUpdate:
        news = situation.news(self._robot, colours=self._settings.hints)
        return replace(news, table_apart=self._settings.plans_first and not self._robot.view)

    def prefix(self, history: History, news: SceneUpdate) -> list[Message]:
        return [*self.opening(), *history.primer, *history.messages, *news.exchange]

    def asked(self, news: Sequence[str], text: str, notes: Sequence[str] = ()) -> str:
        return " ".join(filter(None, [perceived(news), self.wrapped(text), perceived(notes)]))

    async def draft(self, task: Task, grammar: str) -> str:
        """What the model would answer under that grammar. It is neither spoken nor remembered."""
        news = self.news(task.situation)
        asked = Message("user", self.asked(news.sentences, task.heard))
        messages = [*self.prefix(task.situation.history, news), asked]
        return (await self._llm.decide(messages, grammar, Slot.TALK)).text

    async def reply(
        self,
        task: Task,
        text: str,
        notes: Sequence[str],
        grammar: str,
        votes: int = 1,
        acts: bool = False,
    ) -> None:
        """Tags are carried out only with `acts`, since a server may ignore the grammar."""
        history, executor = task.situation.history, task.executor
        history.make_room(len(text) + len(perceived(notes)))
        grammar = grammar if self._settings.grammar else ""
        for retry in (False, True):
            news = self.news(task.situation)
            asked = self.asked(news.sentences, text, notes) or perceived(["I go on."])
            messages = [*self.prefix(history, news), Message("user", asked)]
            chunks = self._chunks(messages, grammar, votes)
            overflowed = unanswered = False
            try:
                await executor.play(chunks, acts)
                return
            except ContextError:
                # What was done before the overflow must not be done again.
                overflowed, unanswered = True, not executor.record
                if not unanswered:
                    return
                if retry:
                    raise
            finally:
                # A turn that alone is too long must not spoil the next.
                if not unanswered and not executor.withdrawn:
                    history.add(asked, " ".join(executor.record), news)
                if overflowed and not retry:
                    history.shrink(len(asked))

    async def _chunks(
        self, messages: Sequence[Message], grammar: str, votes: int
    ) -> AsyncGenerator[str, None]:
        if votes > 1:
            yield await elect(self._llm, messages, grammar, votes)
            return
        async with contextlib.aclosing(self._llm.stream(messages, grammar=grammar)) as chunks:
            if not self._settings.stream:
                yield "".join([chunk async for chunk in chunks])
                return
            async for chunk in chunks:
                yield chunk
