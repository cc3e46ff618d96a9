"""One thing that is remembered, and which things give way when there are too many."""

import secrets
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

MAX_TEXT = 400  # characters of an entry
# Each kind has a limit of its own, so that no amount of talk pushes out a fact.
LIMITS = {"fact": 300, "remark": 100, "deed": 200, "scene": 100, "exchange": 100, "summary": 200}
FIRST_SIGHT = "first"  # what a scene entry is about, if it tells how the scene began

_FIRST = 4  # of each skill's deeds, each sort of change, the exchanges and the summaries: they stay
_NEWEST = 20  # of each kind: so do these


@dataclass(frozen=True)
class Entry:
    kind: str
    text: str  # of a fact or a remark, the user's own words
    about: str = ""  # a deed's skill; what a fact settles, if it can hold only one value
    cues: tuple[str, ...] = ()  # further words by which it is found
    objects: tuple[tuple[str | int, str], ...] = ()  # a deed's, each with its id and name
    pending: bool = False  # the model has yet to read it
    time: float = field(default_factory=time.time)
    id: str = field(default_factory=lambda: secrets.token_hex(6))

    @property
    def told(self) -> str:
        return f'The user said: "{self.text}"' if self.kind in ("fact", "remark") else self.text

    def listed(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "text": self.told,
            "time": datetime.fromtimestamp(self.time).astimezone().isoformat(timespec="seconds"),
        }


def clipped(text: str, length: int = MAX_TEXT, quotes: bool = False) -> str:
    """One printable line, which cannot pass for a tag or a note, nor end a quotation."""
    text = text.translate(str.maketrans('<>[]"', '    "' if quotes else "    '"))
    text = " ".join("".join(each if each.isprintable() else " " for each in text).split())
    return text if len(text) <= length else text[: length - 1].rsplit(" ", 1)[0] + "…"


def tidied(entries: Sequence[Entry]) -> list[Entry]:
    """The entries without what was said again or superseded, and within the limits.

    The oldest come first.
    """
    kept = _current(entries)
    for kind, count in Counter(entry.kind for entry in kept).items():
        if count > LIMITS[kind]:
            gone = set(_least_needed([e for e in kept if e.kind == kind])[: count - LIMITS[kind]])
            kept = [entry for entry in kept if entry.id not in gone]
    return kept


def _current(entries: Sequence[Entry]) -> list[Entry]:
    latest: dict[tuple[str, ...], Entry] = {}
    for entry in entries:
        key = ("id", entry.id)
        if (entry.kind == "fact" and entry.about) or entry.about == FIRST_SIGHT:
            key = (entry.kind, entry.about)
        elif entry.kind in ("fact", "remark"):
            key = ("text", entry.text.casefold())
        latest.pop(key, None)
        latest[key] = entry
    return list(latest.values())


def _least_needed(entries: Sequence[Entry]) -> list[str]:
    """The ids of entries of one kind, in the order in which they give way."""
    seen: Counter[str] = Counter()
    texts: set[str] = set()
    worth = {}
    for index, entry in enumerate(entries):
        seen[entry.about] += 1
        if entry.kind in ("fact", "remark"):
            # People say first what matters most.
            lasting = "name" in (entry.about, *entry.cues) or index < LIMITS[entry.kind] // 6
            useful = bool(entry.about)
        else:
            lasting = seen[entry.about] <= _FIRST
            useful = entry.kind != "deed" or entry.text not in texts
        texts.add(entry.text)
        worth[entry.id] = 2 if lasting or index >= len(entries) - _NEWEST else useful
    return sorted(worth, key=worth.__getitem__)
