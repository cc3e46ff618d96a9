"""What was done comes from the events of actions, and never from the model's words."""

import re
from collections.abc import Sequence
from typing import Any

from nicol_chat.language.words import listed
from nicol_chat.memory.entry import Entry, clipped
from nicol_chat.memory.terms import index, terms
from nicol_core.scene import TableObject
from nicol_core.skills import Call

_PASSING = ("express", "get", "raycast")  # verbs of what changes nothing
_PAST = {
    "give": "gave the user",
    "point": "pointed at",
    "look": "looked at",
    "take": "took",
    "learn": "learned the name",
    "forget": "forgot the name",
    "place object": "placed what I held on",
}
_ORDINALS = {"first": 0, "second": 1, "third": 2}
_MOST_LISTED = 6


def deed(event: dict[str, Any]) -> list[Entry]:
    """Empty if the action has failed, or is not worth remembering."""
    words, names = _words(event["name"]), [clipped(str(each), 80) for each in event["args"]]
    if not event["ok"] or words[0] in _PASSING or (words == ["look"] and not event["object_ids"]):
        return []
    # Events do not tell which arguments are objects. In our skills, those come first.
    objects = tuple(zip(event["object_ids"], names, strict=False))
    places = ("user", "table", "floor")
    told = [f"the {n}" if i < len(objects) or n in places else n for i, n in enumerate(names)]
    text = f"I {_did(event['name'])} {', '.join(told)}".strip()
    return [Entry("deed", clipped(f"{text}."), event["name"], objects=objects)]


def recall_deeds(said: str, deeds: Sequence[Entry]) -> tuple[str, list[Entry]]:
    """The answer to a question about the robot's past, and the deeds that it rests on."""
    asked = set(terms(said))
    skills = {e.about for e in deeds if asked & set(terms(_words(e.about)[0]))}
    if not skills and not re.search(r"\byou (?:\w+ )?(?:do|done|did)\b", said):
        return "", []
    fitting = [entry for entry in deeds if entry.about in skills or not skills]
    named = [e for e in fitting if any(asked & index(name).own for _, name in e.objects)]
    ordinal = re.search(r"\b(?:first|second|third)\b", said)
    if re.search(r"\b(?:last|latest|recent\w*)\b", said):
        last = (named or fitting)[-1:]
        return f"Most recently, {last[0].text}" if last else "", last
    if ordinal or re.search(r"\b(?:beginning|start|earliest)\b", said):
        word = ordinal[0] if ordinal else "first"
        if chosen := fitting[_ORDINALS[word] :][:1]:
            return f"{word.capitalize()}, {chosen[0].text}", chosen
    distinct = list({entry.text: entry for entry in named or fitting}.values())
    shown = distinct[: _MOST_LISTED // 2] + distinct[_MOST_LISTED // 2 :][-_MOST_LISTED // 2 :]
    more = ", among others" * (len(distinct) > len(shown))
    return (f"{_joined(shown)}{more}." if shown else ""), shown


def as_call(entry: Entry) -> Call:
    return Call(entry.about, tuple(TableObject(*each, (0.0, 0.0, 0.0)) for each in entry.objects))


def _joined(deeds: Sequence[Entry]) -> str:
    """ "I gave the user the lemon and the cup" """
    parts, last = [], ""
    for entry in deeds:
        opening = f"I {_did(entry.about)} "
        parts.append(entry.text.removesuffix(".").removeprefix(opening * (opening == last)))
        last = opening
    return listed(parts)


def _words(skill: str) -> list[str]:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", skill).lower().split() or [skill]


def _did(skill: str) -> str:
    verb, *rest = _words(skill)
    past = _PAST.get(verb) or f"{verb.removesuffix('e')}ed"
    usual = " ".join([past, *(word for word in rest if word != "object")])
    return _PAST.get(" ".join([verb, *rest]), usual)
