"""What was done comes from the events of actions, and never from the model's words."""

import re
from typing import Any

from nicol_chat.memory.entry import Entry, clipped
from nicol_core.scene import TableObject
from nicol_core.skills import Call

_PASSING = ("express", "get", "raycast")  # verbs of what changes nothing
_PAST = {
    "give": "gave the user",
    "point": "pointed at",
    "look": "looked at",
    "take": "took",
    "put": "put",
    "pick": "picked up",
    "restore": "put back",
    "swap": "swapped",
    "hold": "held",
    "release": "let go of what I held",
    "learn": "learned the name",
    "forget": "forgot the name",
    "place object": "placed what I held on",
}


def deed(event: dict[str, Any]) -> list[Entry]:
    """The memory of an action; empty if the action has failed, or is not worth remembering."""
    words, names = _words(event["name"]), [clipped(str(each), 80) for each in event["args"]]
    if not event["ok"] or words[0] in _PASSING or (words == ["look"] and not event["object_ids"]):
        return []
    # Events do not tell which arguments are objects. In our skills, one comes first, and any
    # other last.
    ids = event["object_ids"][: len(names)]
    slots = [0, *range(len(names) - len(ids) + 1, len(names))][: len(ids)]
    objects = tuple(zip(ids, (names[slot] for slot in slots), strict=True))
    places = ("user", "table", "floor")
    told = [f"the {n}" if i in slots or n in places else n for i, n in enumerate(names)]
    if ids[1:]:
        told = [(" " if len(names) > len(ids) else " and ").join(told).replace("_", " ")]
    text = f"I {_did(event['name'])} {', '.join(told)}".strip()
    return [Entry("deed", clipped(f"{text}."), event["name"], (words[0],), objects)]


def as_call(entry: Entry) -> Call:
    return Call(entry.about, tuple(TableObject(*each, (0.0, 0.0, 0.0)) for each in entry.objects))


def _words(skill: str) -> list[str]:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", skill).lower().split() or [skill]


def _did(skill: str) -> str:
    verb, *rest = _words(skill)
    past = _PAST.get(verb) or f"{verb.removesuffix('e')}ed"
    usual = " ".join([past, *(word for word in rest if word != "object")])
    return _PAST.get(" ".join([verb, *rest]), usual)
