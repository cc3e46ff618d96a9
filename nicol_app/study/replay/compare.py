"""Puts a log's turns to another language model, and tells how its answers differ."""

import difflib
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from nicol_app.start.terminal import event_line, line
from nicol_app.start.text_chat import Chat, Line
from nicol_app.study.format import Entry
from nicol_app.study.reading import Log, LoggedTurn
from nicol_app.study.replay import script
from nicol_chat.scene.pointing import MOMENT


class LogClock:
    """Leaps to the log's times, so that statuses and pointings are as old as they were."""

    def __init__(self) -> None:
        self._offset = 0.0

    def __call__(self) -> float:
        return time.monotonic() + self._offset

    def leap(self, at: float) -> None:
        self._offset = at - time.monotonic()


@dataclass(frozen=True)
class Comparison:
    turn: int  # as numbered in the log
    heard: str
    logged: list[Entry]
    asked: list[Entry]
    same_actions: bool  # in order, on the same objects
    same_words: bool


async def compare(
    log: Log, chat: Chat, clock: LogClock, on_turn: Callable[[Comparison], None]
) -> list[Comparison]:
    """The model hears its own earlier answers, and the table follows the log."""
    comparisons, waved = [], False
    for at, item in _timeline(log):
        clock.leap(at)
        if not isinstance(item, LoggedTurn):
            waved |= item.get("name") == "wave"
            if item["record"] == "status":
                chat.conversation.add_status(item["text"])
            elif item["name"] == "point":
                chat.conversation.see_pointing(item["object_ids"])
            continue
        await chat.apply(Line(objects=item.situation.objects))
        if asked := await _ask(item, chat, waved):
            same = (_actions(item.events) == _actions(asked), _words(item.events) == _words(asked))
            comparisons.append(Comparison(item.number, item.heard, item.events, asked, *same))
            on_turn(comparisons[-1])
            if asked[-1]["reason"] == "failed":  # So would all the others.
                break
        waved = False
    return comparisons


def _timeline(log: Log) -> list[tuple[float, LoggedTurn | Entry]]:
    def order(entry: tuple[float, LoggedTurn | Entry]) -> float:
        at, item = entry  # A pointing belongs to words that have ended a moment before it.
        is_pointing = not isinstance(item, LoggedTurn) and item.get("name") == "point"
        return at - MOMENT if is_pointing else at

    senses = ((float(sense["at"]), sense) for sense in log.senses)
    return sorted([*senses, *((turn.at, turn) for turn in log.turns)], key=order)


async def _ask(turn: LoggedTurn, chat: Chat, waved: bool) -> list[Entry]:
    """The new reply's events; none for a turn that was not the model's, or that was over before
    anything showed.
    """
    conversation, passages = chat.conversation, list(script.passages(turn))
    conversation.operated = turn.situation.operated
    if turn.heard:
        if not _actions(turn.events) and not passages and turn.done.get("reason") != "finished":
            return []
        events = await conversation.turn(turn.heard, max(0.0, turn.events[0]["t"]))
        return [] if turn.situation.operated else events
    if "asked" in turn.done.get("timings", {}):
        return await conversation.greet(waved=waved)
    for passage in passages:  # an operator's, which history holds as the robot's own
        if reply := script.reply(passage, turn.situation.objects, chat.objects):
            await conversation.perform(reply)
    return []


def _actions(events: Sequence[Entry]) -> list[tuple[object, ...]]:
    actions = (event for event in events if event["event"] == "action")
    return [(each["name"], each["args"], each["object_ids"]) for each in actions]


def _words(events: Sequence[Entry]) -> str:
    return " ".join(event["text"] for event in events if event["event"] == "say")


def difference(comparison: Comparison) -> Iterator[str]:
    """Lines that only the log has begin with `-`, and those of the other model with `+`."""
    yield "  " + (line("user", comparison.heard) if comparison.heard else "(a greeting)")
    old, new = (_lines(events) for events in (comparison.logged, comparison.asked))
    for kind, i, j, k, m in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        yield from (f"{' ' if kind == 'equal' else '-'} {text}" for text in old[i:j])
        yield from (f"+ {text}" for text in new[k:m] if kind != "equal")


def _lines(events: Sequence[Entry]) -> list[str]:
    """An action with a namesake among the objects is told from it by its id."""
    lines = []
    for event in events:
        if event["event"] == "done" and event["reason"] != "finished":
            lines.append(line("done", event["reason"]))
        elif text := event_line(event):
            ids = ", ".join(ascii(each) for each in event.get("object_ids", ()))
            lines.append(f"{text}  [{ids}]" if ids and event["event"] == "action" else text)
    return lines


def summary(comparisons: Sequence[Comparison]) -> Entry:
    def first_token(sides: Iterator[list[Entry]]) -> float | None:
        times = (events[-1].get("timings", {}).get("first_token") for events in sides)
        known = [each for each in times if isinstance(each, int | float)]
        return round(statistics.median(known), 2) if known else None

    return {
        "turns": len(comparisons),
        "same_actions": sum(each.same_actions for each in comparisons),
        "same_words": sum(each.same_words for each in comparisons),
        "median_first_token_s": {
            "logged": first_token(each.logged for each in comparisons),
            "asked": first_token(each.asked for each in comparisons),
        },
    }
