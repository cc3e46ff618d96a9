"""Runs the steps of one task, up to a limit."""

import re
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from dataclasses import dataclass, replace

from nicol_chat.settings import ChatSettings
from nicol_chat.steer import Steer
from nicol_chat.turn import ASK, Performance

THOUGHT = r'"(" [A-Z] [^()<>\[\]\n]{4,90} ") "'  # GBNF


@dataclass(frozen=True)
class Move:
    """One step. The task that yields it reads the outcome from the performance."""

    steer: Steer
    settled: str = ""  # the whole reply, which then needs no model
    chosen: bool = True  # the model has a choice of action, and so there is something to vote on
    last: bool = False  # it only tells the outcome, and does not count against the limit


def reciting(reply: str, last: bool = False) -> Move:
    """A step that code has written."""
    return Move(Steer([], ""), settled=reply, last=last)


def asking(question: str, thought: str = "") -> Move:
    """Code's own question."""
    tag = f"<{ASK}({re.sub(r'[<>()]', '', question)})>"
    return reciting(f"({thought}) {tag}" if thought else tag, last=True)


async def deliberate(
    text: str,
    moves: AsyncGenerator[Move, None],
    performance: Performance,
    settings: ChatSettings,
    reply: Callable[[str, Steer], Awaitable[None]],
    note: Callable[[str, str], None],
) -> bool:
    """Whether the task came to its own end.

    `reply` has the model take a step. `note` adds an exchange to history without it.
    """
    settled: list[str] = []  # a run of these is one exchange, which is quicker to read
    taken = exchanges = 0

    def catch_up() -> None:
        nonlocal text, exchanges
        if settled and not performance.withdrawn:
            note(text, " ".join(settled))
            text, exchanges = "", exchanges + 1
        settled.clear()

    try:
        async with aclosing(moves):
            async for move in moves:
                if taken == settings.steps and not move.last:
                    steps = f"{taken} step{'s' * (taken > 1)}"
                    await performance.say(unfinished := f"I have not finished after {steps}.")
                    settled.append(unfinished)
                    return False
                taken += not move.last
                if move.settled:
                    try:
                        await performance.recite(move.settled)
                    finally:
                        settled += performance.record
                else:
                    catch_up()
                    votes = settings.votes if move.chosen and not move.last else 1
                    await reply(text, replace(move.steer, votes=votes, follows=exchanges))
                    text, exchanges = "", exchanges + 1
    finally:
        catch_up()
    return True
