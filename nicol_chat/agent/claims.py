"""Whether the robot's words are borne out. A model reads what they claim; code looks it up."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import get_args

from nicol_chat.scene.names import introduced, named, resembling, spoken
from nicol_chat.understanding.encoder import Reading, encoder
from nicol_chat.wording import listed, words_of
from nicol_core.body import Emotion
from nicol_core.scene import TableObject
from nicol_core.skills import Call

# The encoder's labels are `none`, `sees`, `lacks`, and TIME:SKILL, where ANY is any other skill.
_NONE, _SEES, _LACKS, _PAST, _ANY = "none", "sees", "lacks", "past", "*"
_MOVING = ("put", "restore", "swap", "release", "give")
_BORNE_OUT_BY = {
    "pick": ("pick", "hold_out", *_MOVING),
    "put": _MOVING,
    "give": ("give", "hold_out"),
}
_MOST_LISTED = 12  # objects
# The chance of one claim, or of any at all, from which it is looked up. A true one loses nothing.
_SUSPECT, _SUSPECT_OF_ANY = 0.4, 0.6


@dataclass(frozen=True)
class Record:
    now: Sequence[Call]  # done in this turn
    earlier: Sequence[Call]
    promised: Sequence[str]  # the skills of requests that wait
    objects: Sequence[TableObject]
    recalled: str  # or observed by a skill; it may speak of the things that this names
    heard: str = ""  # the user's words, in lower case


NOT_DONE = "I have not done that."


def correction(sentence: str, record: Record) -> str:
    """What is true in place of a claim that is not borne out; else nothing."""
    reading = encoder().read("claim", sentence)
    claims = {label: chance for label, chance in reading.chances.items() if label != _NONE}
    if max(claims.values()) < _SUSPECT and sum(claims.values()) < _SUSPECT_OF_ANY:
        return ""
    reading = replace(reading, chances=claims)
    if reading.label == _SEES:
        current = [name for name in reading.names if name.casefold() not in record.recalled]
        unseen = [name for name in current if not _among(name, record.objects)]
        made_up_list = unseen[1:] and not any(name.casefold() in record.heard for name in unseen)
        if made_up_list and 0 < len(record.objects) <= _MOST_LISTED:
            return f"I see {listed(introduced(record.objects))}."
        return f"I see no {unseen[0]}." if unseen else ""
    if reading.label == _LACKS:
        seen = [thing for name in reading.names for thing in named(name, record.objects)]
        return f"I can see {spoken(seen[:1])[0]}." if seen else ""
    return NOT_DONE if _undone(sentence, reading, record) else ""


def _undone(sentence: str, reading: Reading, record: Record) -> bool:
    time, _, skill = reading.label.partition(":")
    if time != _PAST and (skill in record.promised or (skill == _ANY and record.promised)):
        return False
    calls = [*record.now, *(record.earlier if time == _PAST else ())]
    if skill == _ANY:
        if any(_sums_up(reading.names, call) for call in record.now):
            return False
        # A deed of a known kind bears out only words that name it: a wave opens no window.
        return not any(
            call.name not in encoder().skills or _is_named(call.name, sentence) for call in calls
        )
    if skill == "pick" and any(thing.held for thing in record.objects):
        calls.append(Call(skill, tuple(thing for thing in record.objects if thing.held)))
    calls = [call for call in calls if call.name in _BORNE_OUT_BY.get(skill, (skill,))]
    handled = [thing for call in calls for thing in call.objects]
    others = [thing for thing in record.objects if all(thing.id != each.id for each in handled)]
    swapped = any(_among(n, others) and not _among(n, handled) for n in reading.names)
    return not calls or (swapped and bool(handled))


def _sums_up(names: Sequence[str], call: Call) -> bool:
    """Whether the words sum up a call, such as "Done." after pointing, or "I have learned the
    kazoo." after a lesson.
    """
    if not call.arguments or any(word in get_args(Emotion) for word in call.words):
        return False
    taught = "" if call.objects else " ".join(call.words).casefold()
    return all(name.casefold() in taught for name in names)


def _is_named(skill: str, sentence: str) -> bool:
    return any(word.startswith(skill.removesuffix("e")) for word in words_of(sentence))


def _among(name: str, things: Sequence[TableObject]) -> bool:
    return bool(named(name, things) or resembling(name, things))
