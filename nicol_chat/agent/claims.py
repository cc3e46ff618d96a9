"""Whether the robot's words are borne out. A model reads what they claim; code looks it up."""

from collections.abc import Sequence
from dataclasses import dataclass

from nicol_chat.scene.names import named, resembling
from nicol_chat.understanding.encoder import encoder
from nicol_core.scene import TableObject
from nicol_core.skills import Call

# The encoder's labels are `none`, `sees`, and TIME:SKILL, where ANY stands for other skills.
_NONE, _SEES, _PAST, _ANY = "none", "sees", "past", "*"
_SURE = 0.5


@dataclass(frozen=True)
class Record:
    now: Sequence[Call]  # done in this turn
    earlier: Sequence[Call]
    promised: Sequence[str]  # the skills of requests that wait
    objects: Sequence[TableObject]


def unfounded(sentence: str, record: Record) -> bool:
    reading = encoder().read("claim", sentence)
    if reading.label == _NONE or reading.chance < _SURE:
        return False
    if reading.label == _SEES:
        return not all(_among(name, record.objects) for name in reading.names)
    time, _, skill = reading.label.partition(":")
    if time != _PAST and (skill in record.promised or (skill == _ANY and record.promised)):
        return False
    calls = [*record.now, *(record.earlier if time == _PAST else ())]
    if skill == _ANY:
        # Neither a face that it makes nor an old deed of a known kind bears that out.
        unusual = [
            call for call in calls if call.name not in encoder().skills or not call.arguments
        ]
        return not (unusual or any(call.objects for call in record.now))
    calls = [call for call in calls if call.name == skill]
    handled = [thing for call in calls for thing in call.objects]
    others = [thing for thing in record.objects if all(thing.id != each.id for each in handled)]
    swapped = any(_among(n, others) and not _among(n, handled) for n in reading.names)
    return not calls or swapped


def _among(name: str, things: Sequence[TableObject]) -> bool:
    return bool(named(name, things) or resembling(name, things))
