"""The encoder's view of an utterance: a whole plan where it is sure, and else a lead."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from nicol_chat.pictures.skills import describe
from nicol_chat.scene.names import ANYTHING, named
from nicol_chat.understanding.encoder import Reading, encoder
from nicol_chat.understanding.plan import Plan, step
from nicol_core.scene import TableObject
from nicol_core.skills import Skill

ANY = "*"  # among a label's steps: every skill that the encoder does not know

_TALK = "talk"
_SURE, _LIKELY = 0.98, 0.9
# Labels of the encoder.
CONTENTS = "contents"  # a question about what is held, or lies in something
_UNKNOWN = "unknown"
_REQUESTS = ("give", "point", "look", "pick", "put")
_DEEDS = (*_REQUESTS, "several", "later", "need", "deed", "depends")


def quick_plan(
    reading: Reading, skills: Sequence[Skill], objects: Sequence[TableObject], asked: bool = False
) -> Plan | None:
    """A plan without the LLM, for plain talk, and for a plain request whose name fits one object.

    Talk moves nothing, and so needs less certainty, unless the robot has `asked` something.
    """
    least = _LIKELY if reading.label == _TALK and not asked else _SURE
    if reading.chance < least or not reading.whole:
        return None
    if reading.label == _TALK:
        # With a skill that it was not trained beside, any words might ask for that.
        familiar = all(skill.name in encoder().skills for skill in skills)
        return Plan((step(_TALK),), reading.chance) if familiar else None
    name = plain_name_in(reading, skills)
    if len(named(name, objects)) != 1:
        return None
    return Plan((step(reading.label, name),), reading.chance)


def begins_talk(words: str) -> bool:
    """Whether an utterance that begins so will probably need no plan."""
    return encoder().read("request", words).label == _TALK


def closer_look(text: str, skills: Sequence[Skill]) -> float:
    """The chance that the words are a question for `describe`, if the robot has that skill."""
    return encoder().read("closer", text).chances["yes"] if describe in skills else 0.0


def asks_what_sight_knows(reading: Reading, objects: Sequence[TableObject]) -> bool:
    """Sight tracks what is held or in an open container better than the picture model tells it."""
    meant = [thing for name in reading.names for thing in named(name, objects)]
    return reading.label == CONTENTS and (
        not meant or any(each.solid.hollow or each.held for each in meant)
    )


def asks_the_unseen(reading: Reading) -> bool:
    """Whether it asks about something that is not on the table, such as the room or the weather."""
    return reading.label == _UNKNOWN


def is_whole_request(reading: Reading) -> bool:
    """Whether it asks for a deed with an object, and so is no bare answer to a question."""
    return _chance_of(_REQUESTS, reading) > _LIKELY and bool(reading.names)


def may_want_deed(reading: Reading) -> bool:
    return _chance_of(_DEEDS, reading) > 0.5 or not reading.whole


def _chance_of(labels: Sequence[str], reading: Reading) -> float:
    return sum(p for label, p in reading.chances.items() if label.removesuffix("+") in labels)


def plain_name_in(reading: Reading, skills: Sequence[Skill]) -> str:
    """The one object's name in a plain request, or nothing. Its label is then the skill's name."""
    simple = [skill.name for skill in skills if len(skill.parameters) == 1]
    if len(reading.names) != 1 or reading.label not in simple:
        return ""
    name = reading.names[0].casefold()
    return "" if ANYTHING.intersection(name.split()) else name


@dataclass(frozen=True)
class FirstStepChances:
    """The chances that an utterance is of a kind whose plan begins with a step."""

    possibly: float
    usually: float = 0.0


def first_steps(
    reading: Reading, intents: Mapping[str, Sequence[str]], offered: Sequence[Skill]
) -> dict[str, FirstStepChances]:
    """`intents` lists the first steps by label, the usual one first. Other labels allow any."""
    listed = {name for names in intents.values() for name in names}

    def begins(label: str, name: str) -> bool:
        steps = intents.get(label)
        return steps is None or name in steps or (ANY in steps and name not in listed)

    def lead(name: str) -> FirstStepChances:
        chances = reading.chances
        return FirstStepChances(
            sum(p for label, p in chances.items() if begins(label, name)),
            sum(chances[label] for label, steps in intents.items() if steps[0] == name),
        )

    return {skill.name: lead(skill.name) for skill in offered}
