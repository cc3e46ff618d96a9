"""`nicol bench memory`: does a long conversation keep its early facts, its size and its pace?"""

import asyncio
import json
import os
import re
import statistics
from collections import Counter
from collections.abc import AsyncGenerator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from nicol_app.start.text_chat import Chat, open_chat
from nicol_bench.memory_script import LEAST_TURNS, Probe, script
from nicol_bench.result import Result, Subject, TurnResult, at_least, at_most, progress
from nicol_chat.llm.client import LlmClient
from nicol_chat.llm.pieces import Piece
from nicol_chat.llm.port import Message
from nicol_chat.turns.conversation import Conversation
from nicol_core.errors import NicolError
from nicol_core.profiles import Profile
from nicol_core.settings.conversation import ChatSettings

_PAUSE = 30.0  # s
_BETWEEN_PAUSES = 40  # turns


class Meter(LlmClient):
    """Notes the size of each prompt, and the tokens that llama.cpp says it has read and written."""

    def __init__(self, settings: ChatSettings) -> None:
        options = (settings.temperature, settings.max_tokens, settings.timeout)
        super().__init__(settings.llm, settings.model, *options, own_server=settings.warm_up)
        self.counts: Counter[str] = Counter()
        self.sizes: list[int] = []  # characters

    def stream(
        self, messages: Sequence[Message], *others: Any, **options: Any
    ) -> AsyncGenerator[str, None]:
        self.sizes.append(sum(len(message.content) for message in messages[:-1]))
        self.sizes.append(self.sizes[-1] + len(messages[-1].content))
        return super().stream(messages, *others, **options)

    def _piece(self, data: bytes) -> Piece:
        found = super()._piece(data)
        if isinstance(timings := json.loads(data).get("timings"), dict):
            read, cached = timings.get("prompt_n", 0), timings.get("cache_n", 0)
            self.counts.update(read=read, written=timings.get("predicted_n", 0))
            self.counts["prompt"] = max(self.counts["prompt"], read + cached)
        return found


class _MeteredChat(Chat):
    def __init__(self, settings: ChatSettings) -> None:
        super().__init__(settings, (), lambda _: None)
        self.meter = Meter(settings)
        self.conversation = Conversation(settings, self._robot, llm=self.meter)


@dataclass(frozen=True)
class _Trial:
    turn: str
    ordinary: bool
    passed: bool | None  # of a late question
    seconds: float
    tokens_read: int
    tokens_written: int
    prompt_tokens: int
    rss_mb: float
    load: float


def bench_memory(profile: Profile, turns: int) -> Result:
    if turns < LEAST_TURNS:
        raise NicolError(f"--turns must be at least {LEAST_TURNS}.")
    if profile["chat_manager"]["memory"] == "keep":  # The user's file stays out of it.
        profile["chat_manager"]["memory"] = "conversation"
    with open_chat(profile) as (_, runner):
        settings = ChatSettings(**profile["chat_manager"])
        return runner.run(converse(settings, turns))


async def converse(settings: ChatSettings, turns: int, pause: float = _PAUSE) -> Result:
    chat = _MeteredChat(settings)
    meter, subject, steps, trials = chat.meter, Subject(chat), script(turns), []
    for number, step in enumerate(steps, 1):
        meter.counts.clear()
        [turn] = await subject.run(step.line)
        passed = answers(turn, step.probe) if step.probe else None
        seconds, counts = turn.events[-1]["t"], meter.counts
        tokens = (counts["read"], counts["written"], counts["prompt"])
        trials.append(_Trial(str(turn), step.ordinary, passed, seconds, *tokens, *_machine()))
        progress(passed is not False, f"{number} ({seconds:.1f} s, {tokens[0]} read)", [turn])
        if number % _BETWEEN_PAUSES == 0 and number < turns:
            chat.conversation.rest()
            await asyncio.sleep(pause)
    scored = [
        (step.probe.told, t.passed) for step, t in zip(steps, trials, strict=True) if step.probe
    ]
    kinds = Counter(entry["kind"] for entry in chat.conversation.memory.entries())
    # The first prompt holds nothing before its last message but the persona.
    return _result(trials, scored, kinds, max(meter.sizes) - meter.sizes[0], settings.history)


def answers(turn: TurnResult, probe: Probe) -> bool:
    speech = turn.speech.lower().replace("’", "'")
    return bool(re.search(probe.right, speech)) and not re.search(probe.wrong, speech)


def _result(
    trials: Sequence[_Trial],
    scored: Sequence[tuple[bool, bool | None]],
    kinds: Counter[str],
    largest: int,
    budget: int,
) -> Result:
    fifth = len(trials) // 5
    timed = [trial for trial in trials if trial.ordinary]
    count = min(fifth, len(timed) // 2)

    def ends(field: str) -> dict[str, float]:
        first, last = (
            statistics.median(getattr(trial, field) for trial in part)
            for part in (timed[:count], timed[-count:])
        )
        ratio = round(last / first, 3) if first else 0.0
        return {"first": round(first, 2), "last": round(last, 2), "ratio": ratio}

    told, untold = ([bool(ok) for was, ok in scored if was is each] for each in (True, False))
    seconds, read, rss = ends("seconds"), ends("tokens_read"), ends("rss_mb")
    counted = bool(read["first"])  # Only llama.cpp tells.
    targets = [
        at_least("early facts recalled", sum(told), len(told) * 4 // 5),
        at_least("untold facts admitted", sum(untold), len(untold)),
        at_most("largest prompt, characters beyond the persona", largest, budget),
        at_most("seconds of a turn, last fifth over first", seconds["ratio"], 1.25),
        at_most("resident memory, last fifth over first", rss["ratio"], 1.05),
        *(
            [at_most("tokens read in a turn, last fifth over first", read["ratio"], 1.25)]
            if counted
            else []
        ),
    ]
    return Result(
        {
            "turns": len(trials),
            "recalled": f"{sum(told)}/{len(told)}",
            "admitted": f"{sum(untold)}/{len(untold)}",
            "largest_prompt_tokens": max(trial.prompt_tokens for trial in trials) or None,
            "seconds": seconds,
            "slowest_turn_s": max(trial.seconds for trial in trials),
            "tokens_read": read if counted else None,
            "most_tokens_read": max(trial.tokens_read for trial in trials) or None,
            "rss_mb": rss,
            "load": ends("load"),
            "entries": dict(kinds),
        },
        targets,
        [asdict(trial) for trial in trials],
        f"Turns follow at once, with a pause of {_PAUSE:g} s after every {_BETWEEN_PAUSES}th. The "
        f"fifths are the medians of the first and the last {count} ordinary turns. Resident memory "
        "is this process's, with the local model's server. Replies are scored by their words.",
    )


def _machine() -> tuple[float, float]:
    """Resident MB, and the load of the last minute."""
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return round(pages * os.sysconf("SC_PAGE_SIZE") / 1e6, 1), round(os.getloadavg()[0], 2)
