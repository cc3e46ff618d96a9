"""Turns what the robot did in a logged turn back into replies with tags."""

import math
import re
from collections.abc import Iterator, Sequence

from nicol_app.study.format import Entry
from nicol_app.study.reading import LoggedTurn
from nicol_chat.agent.executor import ASK
from nicol_chat.scene.names import in_tags
from nicol_core.scene import TableObject
from nicol_core.turns import MAX_SPEECH, MAX_TEXT
from nicol_perception.objects.skills import SKILLS

_LESSONS = {skill.name for skill in SKILLS}


def left_out(action: Entry) -> str:
    """Why a logged action is not done again, or nothing."""
    if not action["ok"]:
        return "It was not done in the log."
    if action["name"].lower() in _LESSONS:
        return "It would change what the robot has been taught."
    return "" if re.fullmatch(r"[A-Za-z_]\w*", action["name"]) else "That is no skill's name."


def passages(turn: LoggedTurn) -> Iterator[list[Entry]]:
    """The steps up to each action, so that its objects are named as they lie by then."""
    passage: list[Entry] = []
    for event in turn.events:
        kind = event["event"]
        acts = kind == "action" and event["name"] != ASK and not left_out(event)
        if acts or kind in ("say", "thought"):
            passage.append(event)
        if acts or (len(passage) + 1) * (MAX_SPEECH + 10) > MAX_TEXT:
            yield passage
            passage = []
    if passage:
        yield passage


def reply(
    passage: Sequence[Entry], then: Sequence[TableObject] | None, now: Sequence[TableObject]
) -> str:
    """`then` is the table of the log. Without one, as for the avatar, objects go by their ids."""
    return "\n".join(_step(event, then, now) for event in passage).strip()


def _step(event: Entry, then: Sequence[TableObject] | None, now: Sequence[TableObject]) -> str:
    if event["event"] == "say":
        return _plain(event["text"])
    if event["event"] == "thought":
        return f"({_plain(event['text'])})"
    ids, words = list(event["object_ids"]), []
    for word in event["args"]:
        thing = next((each for each in then or () if ids[:1] == [each.id]), None)
        if thing and thing.name == word:
            word, ids = _called(thing, now), ids[1:]
        elif ids and then is None and not re.fullmatch(r"[-+.\d]+", word):
            word = str(ids.pop(0))
        words.append(word)
    return f"<{event['name']}({_plain(', '.join(words))})>"


def _called(thing: TableObject, now: Sequence[TableObject]) -> str:
    """What to call a logged object now. Of namesakes, the nearest to its old place is meant."""
    namesakes = [other for other in now if other.full_name == thing.full_name]
    if len(namesakes) < 2:
        return thing.full_name
    nearest = min(namesakes, key=lambda other: math.dist(other.position[:2], thing.position[:2]))
    return in_tags(namesakes)[namesakes.index(nearest)]


def _plain(text: str) -> str:
    """Words stay words: none of this may become a tag or a thought."""
    return " ".join(re.sub(r"[<>()\[\]\0]", " ", text).split())[:MAX_SPEECH]
