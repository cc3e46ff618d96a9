"""Plans a plain request or plain talk at once, and leaves every doubt to the language model."""

from collections.abc import Sequence

from nicol_chat.scene.names import ANYTHING, named
from nicol_chat.understanding.encoder import encoder
from nicol_chat.understanding.plan import Plan, step
from nicol_core.scene import TableObject
from nicol_core.skills import Skill

_TALK = "talk"
_SURE = 0.95


def quick_plan(text: str, skills: Sequence[Skill], objects: Sequence[TableObject]) -> Plan | None:
    reading = encoder().read("request", text)
    if reading.chance < _SURE or not reading.whole:
        return None
    if reading.label == _TALK:
        # With a skill that it was not trained beside, any words might ask for that.
        familiar = all(skill.name in encoder().skills for skill in skills)
        return Plan((step(_TALK),), reading.chance) if familiar else None
    if len(reading.names) != 1 or all(skill.name != reading.label for skill in skills):
        return None
    name = reading.names[0].casefold()
    if len(named(name, objects)) != 1 or ANYTHING.intersection(name.split()):
        return None
    return Plan((step(reading.label, name),), reading.chance)
