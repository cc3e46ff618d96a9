"""The time between turns: the next one is prepared, and requests for later fall due."""

import asyncio
import contextlib
from collections.abc import Callable, Coroutine

from nicol_chat.agent.agent import Agent
from nicol_chat.agent.idle import Preparation
from nicol_chat.agent.waiting import Waiting
from nicol_chat.llm.port import LlmError

_SETTLE = 0.3  # s of quiet before idle work begins
_BREATH = 0.05  # s; partial words are often followed at once by the end of their utterance
_LEAST_NEWS = 2  # words of an unfinished utterance that are worth a request to the server


class Pauses:
    def __init__(
        self,
        agent: Agent,
        is_busy: Callable[[], bool],
        is_operated: Callable[[], bool],
        fulfil: Callable[[Waiting], Coroutine[None, None, None]],
    ) -> None:
        self._agent, self._preparation = agent, Preparation(agent)
        self._is_busy, self._is_operated, self._fulfil = is_busy, is_operated, fulfil
        self._coming: list[str] = []  # the first words of the next utterance
        self._work: asyncio.Task[None] | None = None
        self._alarm: asyncio.TimerHandle | None = None  # for the next request that is due
        self._fulfilling: asyncio.Task[None] | None = None  # The loop holds tasks only weakly.
        self._changed = False

    def begin(self) -> None:
        """Starts the idle work, or has it done again, unless a turn is running."""
        self._changed = True
        if self._alarm:
            self._alarm.cancel()
        due, now = self._agent.situation.agenda.next_time(), self._agent.clock()
        if due is not None and due > now:
            self._alarm = asyncio.get_running_loop().call_later(due - now, self._wake)
        if not self._is_busy() and (self._work is None or self._work.done()):
            self._work = asyncio.create_task(self._use_idle_time())

    def end(self) -> None:
        if self._work:
            self._work.cancel()
            self._work = None

    def anticipate(self, text: str) -> None:
        words = text.split()[:-1]  # The last one is often cut off.
        if not text:
            self._coming = []
            if self._agent.situation.agenda.waiting:  # One may have fallen due meanwhile.
                self.begin()
        elif len(words) >= len(self._coming) + _LEAST_NEWS:
            if not self._coming:  # Reading ahead must not wait for a summary.
                self.end()
            self._coming = words
            self.begin()

    async def warm_up(self) -> None:
        await self._preparation.warm_up()

    async def _use_idle_time(self) -> None:
        while self._changed:
            await asyncio.sleep(_BREATH if self._coming else _SETTLE)
            self._changed = False
            with contextlib.suppress(LlmError):  # The next turn meets the fault, and reports it.
                self._agent.catch_up()
                quiet = not (self._coming or self._is_operated())
                if quiet and (request := await self._agent.due_request()):
                    self._fulfilling = asyncio.create_task(self._fulfil(request))
                    return
                await self._preparation.use_idle_time(" ".join(self._coming))

    def _wake(self) -> None:
        """Idle work may take long, and must not hold up a request that is due."""
        self.end()
        self.begin()
