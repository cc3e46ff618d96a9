"""The chat manager: takes turns one at a time, and ends each with a `done` event."""

import asyncio
import contextlib
import itertools
import logging
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from typing import Any, Protocol

from nicol_chat.history import History
from nicol_chat.llm.client import LlmError
from nicol_chat.prompt import Message, Persona, opening
from nicol_chat.turn import Performance, Robot
from nicol_core.errors import NicolError
from nicol_core.turns import check_text

Event = dict[str, Any]

_MOST_WAITING = 8  # turns


class Llm(Protocol):
    def stream(
        self, messages: Sequence[Message], max_tokens: int | None = None
    ) -> AsyncGenerator[str, None]: ...


class Conversation:
    def __init__(
        self,
        llm: Llm,
        robot: Robot,
        persona: Persona,
        history: int,
        on_event: Callable[[Event], None] = lambda _: None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        """`history` is the number of characters that the model is reminded of."""
        self._llm, self._robot, self._persona = llm, robot, persona
        self._on_event, self._clock = on_event, clock
        self._budget = history
        self._history = History(history)
        self._ids = itertools.count(1)
        self._floor = asyncio.Lock()
        self._turns: dict[asyncio.Task[None], str] = {}  # each with its reason, if cancelled

    def reset(self) -> None:
        self._history = History(self._budget)

    def add_status(self, sentence: str) -> None:
        """The model is told with the next turn."""
        self._history.add_status(sentence)

    def stop(self) -> None:
        """End the running turn and those that wait."""
        for task in self._turns:
            self._turns[task] = "stopped"
            task.cancel()

    async def warm_up(self) -> None:
        """Have the server read the opening now, so that the first turn need not wait for it."""
        messages = [*opening(self._persona, self._robot.skills), Message("user", "Hello.")]
        async for _ in self._llm.stream(messages, max_tokens=1):
            pass

    async def turn(
        self, utterance: str | Callable[[], Awaitable[str]], delay: float = 0.0
    ) -> list[Event]:
        """Answer a text, or one that is still to be recognised. Faults come as events.

        `delay` is the seconds that have passed since the user's input ended.
        """
        number, began = next(self._ids), self._clock() - delay
        events: list[Event] = []

        def emit(event: str, **keys: Any) -> None:
            elapsed = round(self._clock() - began, 3)
            events.append({"event": event, "turn": number, "t": elapsed, **keys})
            self._on_event(events[-1])

        if len(self._turns) > _MOST_WAITING:
            emit("error", text=f"{_MOST_WAITING} turns are waiting already; try again later.")
            emit("done", reason="failed")
            return events
        task = asyncio.create_task(self._take(utterance, emit))
        self._turns[task] = "interrupted"
        reason = "failed"
        try:
            await task
            reason = "finished"
        except asyncio.CancelledError:
            reason = self._turns[task]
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
            emit("done", reason=reason)
        return events

    async def _take(
        self, utterance: str | Callable[[], Awaitable[str]], emit: Callable[..., None]
    ) -> None:
        async with self._floor:
            text = check_text(utterance if isinstance(utterance, str) else await utterance())
            emit("heard", text=text)
            history, performance = self._history, Performance(self._robot, emit)
            history.add_user(text, self._robot.objects)
            messages = opening(self._persona, self._robot.skills) + history.messages
            try:
                await performance.play(self._llm.stream(messages))
            except LlmError as error:
                emit("error", text=str(error))
                with contextlib.suppress(NicolError):
                    await performance.say(self._persona.no_answer)
                raise
            finally:
                history.add_robot(performance.record)
                if performance.failure:
                    history.add_status(f"Your last action failed: {performance.failure}")
