"""The chat manager: takes turns one at a time, and ends each with a `done` event."""

import asyncio
import contextlib
import contextvars
import logging
import math
import time
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Sequence
from dataclasses import dataclass
from typing import Any

from nicol_chat.agent.agent import Agent
from nicol_chat.agent.waiting import Waiting
from nicol_chat.llm.client import LlmClient
from nicol_chat.llm.port import Llm, LlmError
from nicol_chat.reply.parser import Say, Tag
from nicol_chat.robot import Robot
from nicol_chat.trace import TRACE, Trace, current_trace
from nicol_chat.turns.events import Event, TurnEvents
from nicol_chat.turns.pauses import Pauses
from nicol_chat.turns.session import Session, new_session
from nicol_core.errors import NicolError
from nicol_core.hearing import only_says_stop, says_stop
from nicol_core.settings.conversation import ChatSettings
from nicol_core.turns import check_text, cut_short

_MOST_WAITING = 8  # turns
_TRACED = 20  # turns
_RESERVE = 10.0  # s after a greeting or a stopped turn, in which no wave is answered


@dataclass
class _Turn:
    text: str  # empty if it is still to be recognised
    reason: str = "interrupted"  # if it is cancelled
    fault: str = ""  # for which it was
    greeting: bool = False
    remembered: bool = True
    english: str = ""  # the text, as the agent was given it


class Conversation:
    def __init__(
        self,
        settings: ChatSettings,
        robot: Robot,
        on_event: Callable[[Event], None] = lambda _: None,
        llm: Llm | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        llm = llm or LlmClient(
            settings.llm,
            settings.model,
            settings.temperature,
            settings.max_tokens,
            settings.timeout,
            own_server=settings.warm_up,
        )
        self._settings, self.session = settings, new_session(settings)
        self._agent = Agent(llm, robot, settings, clock, self.session.persona)
        self._pauses = Pauses(self._agent, self._is_busy, lambda: self.operated, self._fulfil)
        self.llm, self.memory, self.asides = llm, self._agent.memory, self._agent.asides
        self.operated = False  # The model stays silent, and an operator answers.
        self._traces: deque[Trace] = deque(maxlen=_TRACED)
        self._on_event, self._clock = on_event, clock
        self.first_turn, self._last_turn = 1, 0  # of this conversation; that has been begun
        self.on_turn: Callable[[int], None] = lambda _: None  # before any of its events
        self.on_unprompted: Callable[[int], None] = lambda _: None  # a request for later begins
        self.on_afresh: Callable[[], None] = lambda: None  # after a reset or an erasure
        self._agent.on_erased = self._follow_erasure
        self._floor = asyncio.Lock()
        self._turns: dict[asyncio.Task[None], _Turn] = {}
        self._running: asyncio.Task[None] | None = None  # the one that has the floor
        self._greets = settings.queries_in_idle  # Otherwise only the user's words wake the model.
        self._reserved_until = -math.inf

    def reset(self, session: Session | None = None) -> None:
        """A new conversation. Only an action that is running goes on to its end."""
        self.session = session or new_session(self._settings)
        self._pauses.end()
        for task, turn in self._turns.items():
            turn.remembered = False
            if task is not self._running:
                task.cancel()
        self.interrupt()
        self._agent.reset(self.session.persona)
        self._start_at(self._last_turn + 1)

    def _follow_erasure(self) -> None:
        self.session = self.session.successor(same_participant=True)
        self._start_at(current_trace().turn or self._last_turn + 1)

    def _start_at(self, turn: int) -> None:
        self.first_turn = turn
        self._traces = deque((each for each in self._traces if each.turn >= turn), _TRACED)
        self.on_afresh()

    def state(self) -> tuple[object, bool, int, Session]:
        """All that `resume` needs. It can be pickled."""
        return self._agent.state(), self.operated, self.first_turn, self.session

    def resume(self, state: tuple[Any, bool, int, Session], last_turn: int) -> None:
        agent, self.operated, self.first_turn, self.session = state
        self._agent.resume(agent, self.session.persona)
        self._last_turn = last_turn

    def end_lost_turn(self, number: int, events: Sequence[Event]) -> None:
        """One that a killed chat manager had begun, and of which it had sent these events."""
        ending = cut_short(number, events[-1]["t"] if events else 0.0, "chat_manager")
        if heard := [each["text"] for each in events if each["event"] == "heard"]:
            self._agent.note_unanswered(heard[0], events)
            for event in [*events, *ending]:
                self.memory.follow(event)
        for event in ending:
            self._on_event(event)

    async def recover(self, fault: str, mended: Awaitable[object], cold: bool = False) -> None:
        """Every turn ends with that error, and later ones wait until it is mended.

        With `cold`, the model's server will have lost its cache.
        """
        self._pauses.end()
        for task, turn in self._turns.items():
            turn.fault = fault
            task.cancel()
        async with self._floor:
            await mended
            with contextlib.suppress(LlmError):  # The next turn meets the fault, and reports it.
                if cold:
                    await self._pauses.warm_up()

    def requests(self, turn: int) -> list[dict[str, Any]] | None:
        """What the model's server was sent in a turn; None unless that is a recent one."""
        return next((each.requests for each in self._traces if each.turn == turn), None)

    def add_status(self, sentence: str) -> None:
        """The model is told with the next turn."""
        self._agent.add_status(sentence)

    def see_user(self, present: bool) -> None:
        """While a user is present, words such as "that one" wait a moment for the pointing."""
        self._agent.sees_user = present

    def see_pointing(self, object_ids: Sequence[str]) -> None:
        """Several ids if it is unclear, none for a bare place. Repeat it while it is held."""
        self._agent.see_pointing(object_ids)

    def stop(self) -> None:
        """End the running turn and those that wait, and drop the requests for later."""
        self._agent.situation.agenda.clear()
        if self._turns:  # A hand that is raised to wave may first be taken for a stop.
            self._reserved_until = self._clock() + _RESERVE
        for task, turn in self._turns.items():
            if task is not asyncio.current_task():
                turn.reason = "stopped"
                task.cancel()

    def interrupt(self, halt: bool = False) -> None:
        """Silence the running turn and drop its other steps.

        Only `halt` also ends a running action, and the turns that wait.
        """
        executor = self._agent.executor
        if halt:
            for task in self._turns:
                task.cancel()
        elif self._running and not (executor and executor.end_after_action()):
            self._running.cancel()

    @property
    def holds_forth(self) -> bool:
        """The robot is speaking or acting, and has asked nothing."""
        return bool(self._agent.executor and self._agent.executor.holds_forth)

    @property
    def translates(self) -> bool:
        return self._agent.interpreter.translates

    def pause(self) -> None:
        """The running turn falls silent and begins nothing more, until `go_on`."""
        if self._agent.executor:
            self._agent.executor.pause()

    def go_on(self) -> None:
        """Resume after a pause for what turned out to be no interruption."""
        if self._agent.executor:
            self._agent.executor.resume()

    def note_unanswered(self, text: str) -> None:
        """Put a turn that was taken back into history after all."""
        self._agent.note_unanswered(text)

    def take_back(self, text: str) -> bool:
        """End the last turn and leave it out of history, if it has this text and has not shown."""
        task, executor = next(reversed(self._turns), None), self._agent.executor
        if not task or task.cancelling() or self._turns[task].text != text:
            return False
        if task is self._running and executor and not executor.withdraw():
            return False
        self._turns[task].remembered = False
        return task.cancel()

    def anticipate(self, text: str) -> None:
        """The user is still speaking, and has said this so far; empty once that is over."""
        self._pauses.anticipate(text)

    async def warm_up(self) -> None:
        """Have the server read the prompts, after its start or for a new persona."""
        self._pauses.end()
        async with self._floor:
            await self._pauses.warm_up()

    def rest(self) -> None:
        """Use the time until the next turn, which cuts it short. Call it after any change."""
        self._pauses.begin()

    def _is_busy(self) -> bool:
        return bool(self._turns) or self._floor.locked()

    async def _fulfil(self, request: Waiting) -> None:
        """A request for later takes a turn of its own, which has no `heard`."""

        async def work() -> None:
            async with self._have_floor():
                self.on_unprompted(emit.number)
                await self._agent.fulfil(request, emit)

        # A stop or a turn may have come between.
        if not self._turns and request in self._agent.situation.agenda.waiting:
            emit = self._events()
            await self._run(work(), _Turn(""), emit)
            self.rest()

    async def turn(
        self,
        utterance: str | Callable[[], Awaitable[str]],
        delay: float = 0.0,
        on_event: Callable[[Event], None] = lambda _: None,
    ) -> list[Event]:
        """Answer a text, or one that is still to be recognised. Faults come as events.

        `delay` is the seconds that have passed since the user's input ended.
        """
        emit = self._events(delay, on_event)
        text = utterance if isinstance(utterance, str) else ""
        if says_stop(text):
            self.stop()
        elif self._refuses(emit):
            return emit.sent
        for task, turn in self._turns.items():
            if turn.greeting and task is self._running:
                self.interrupt()
            elif turn.greeting:
                task.cancel()
        return await self._run(self._take(utterance, emit), _Turn(text), emit)

    async def perform(
        self,
        reply: str | Say | Tag,
        on_begin: Callable[[int], None] = lambda _: None,
        on_event: Callable[[Event], None] = lambda _: None,
    ) -> list[Event]:
        """Carry out an operator's reply or another agent's step, in a turn that has no `heard`.

        `on_begin` gets the turn's number.
        """
        if self._refuses(emit := self._events(0.0, on_event)):
            return emit.sent
        emit.author = "operator" if isinstance(reply, str) else "agent"

        async def work() -> None:
            async with self._have_floor():
                on_begin(emit.number)
                await self._agent.perform(
                    check_text(reply) if isinstance(reply, str) else reply, emit
                )

        return await self._run(work(), _Turn(""), emit)

    async def greet(
        self, on_begin: Callable[[int], None] = lambda _: None, waved: bool = True
    ) -> list[Event]:
        """Answer a wave or an arrival like that; with no turn if this is no time for it."""
        if self._turns or self.operated or not self._greets or self._clock() < self._reserved_until:
            return []
        on_begin((emit := self._events()).number)
        try:
            return await self._run(self._greet(emit, waved), _Turn("", greeting=True), emit)
        finally:
            self._reserved_until = self._clock() + _RESERVE

    def _events(
        self, delay: float = 0.0, on_event: Callable[[Event], None] = lambda _: None
    ) -> TurnEvents:
        def send(event: Event) -> None:
            self._on_event(event)
            on_event(event)

        began = self._clock() - delay
        self._last_turn += 1
        self.on_turn(self._last_turn)
        return TurnEvents(self._last_turn, began, self._clock, send, self._agent.avoided)

    def _refuses(self, emit: TurnEvents) -> bool:
        if full := len(self._turns) > _MOST_WAITING:
            emit("error", text=f"{_MOST_WAITING} turns are waiting already; try again later.")
            emit("done", reason="failed")
        return full

    async def _run(
        self, work: Coroutine[None, None, None], turn: _Turn, emit: TurnEvents
    ) -> list[Event]:
        self._pauses.end()
        self._traces.append(emit.trace)
        (context := contextvars.copy_context()).run(TRACE.set, emit.trace)
        task = asyncio.create_task(work, context=context)
        self._turns[task] = turn
        reason = "failed"
        try:
            await task
            reason = "finished"
        except asyncio.CancelledError:
            reason = "failed" if turn.fault else turn.reason
            if turn.fault:
                emit("error", text=turn.fault)
            if (caller := asyncio.current_task()) and caller.cancelling():
                raise
        except NicolError as error:
            if not isinstance(error, LlmError):  # That is reported at once, before the apology.
                emit("error", text=str(error))
        except Exception as error:
            logging.getLogger(__name__).exception("A turn failed")
            emit("error", text=f"Internal error: {error!r}")
        finally:
            del self._turns[task]
            try:  # Whoever has seen `done` may rely on the turn being remembered.
                if turn.remembered:
                    for event in [*emit.sent, {"event": "done", "reason": reason}]:
                        self.memory.follow(_in_english(event, turn))
            finally:
                tokens = {"tokens": emit.trace.tokens} if emit.trace.tokens else {}
                timings = dict(emit.trace.timings)
                emit("done", reason=reason, by=emit.author, timings=timings, **tokens)
        return emit.sent

    @contextlib.asynccontextmanager
    async def _have_floor(self) -> AsyncIterator[None]:
        async with self._floor:
            self._running = asyncio.current_task()
            try:
                yield
            finally:
                self._running = None

    async def _greet(self, emit: TurnEvents, waved: bool) -> None:
        async with self._have_floor():
            await self._agent.greet(emit, waved)

    async def _take(self, utterance: str | Callable[[], Awaitable[str]], emit: TurnEvents) -> None:
        if not isinstance(utterance, str):
            utterance = await self._recognise(utterance)
        async with self._have_floor():
            emit("heard", text=(text := check_text(utterance)))
            emit.trace.mark("heard")
            if self._running and only_says_stop(text):  # Silence is the answer to that.
                self._turns[self._running].reason = "stopped"
                raise asyncio.CancelledError
            if self.operated:
                emit.author = "nobody"
                self._agent.overhear(self._agent.avoided.masked(text))
            elif self._running:
                await self._answer(text, self._turns[self._running], emit)

    async def _answer(self, text: str, turn: _Turn, emit: TurnEvents) -> None:
        try:
            turn.english = await self._agent.interpreter.to_english(text)
        except LlmError as error:
            raise NicolError(str(error)) from None  # Nothing has reported it.
        if self._agent.avoided.forbids(f"{text}\n{turn.english}"):
            turn.remembered = False
            await self._agent.deflect(emit)
        else:
            await self._agent.answer(turn.english, emit.began, emit)

    async def _recognise(self, recording: Callable[[], Awaitable[str]]) -> str:
        """Recognise a recording ahead of its turn, since it may be an order to stop."""
        text = await recording()
        if says_stop(text):
            self.stop()
        return text


def _in_english(event: Event, turn: _Turn) -> Event:
    english = turn.english if event["event"] == "heard" else event.get("english")
    return event | {"text": english} if english else event
