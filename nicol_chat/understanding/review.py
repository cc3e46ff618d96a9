"""A second opinion on a plan of one deed that is less than sure."""

from collections.abc import Sequence

from nicol_chat.scene.names import mentioned, named
from nicol_chat.understanding.asides import Asides
from nicol_chat.understanding.plan import Plan
from nicol_chat.understanding.prompts import worded_deed
from nicol_chat.wording import listed
from nicol_core.scene import TableObject
from nicol_core.skills import Skill

_BEYOND_REVIEW = 0.85  # the plan's chance
# Put plainly, the question gets a no more readily than a yes.
_DENIED, _CONFIRMED = 0.1, 0.6


async def reviewed(
    plan: Plan,
    text: str,
    skills: Sequence[Skill],
    objects: Sequence[TableObject],
    asides: Asides,
    in_context: bool,
) -> Plan:
    """The model is asked whether the words want that deed. A clear answer settles the doubt.

    It does not see the earlier turns. So `in_context`, it judges only an object that is named.
    """
    if len(plan.steps) != 1:
        return plan
    (deed,) = plan.steps
    skill = next((each for each in skills if each.name == deed.name and each.aimed), None)
    arguments = [each.strip() for each in deed.arguments.split(",")]
    if not skill or len(arguments) != len(skill.parameters) or "[" in deed.arguments:
        return plan
    meant, words = [], []
    for parameter, argument in zip(skill.parameters, arguments, strict=True):
        if not parameter.objects:
            words.append(argument.replace("_", " "))
        elif len(fitting := named(argument, objects)) == 1:
            meant += fitting
            words.append(f"the {fitting[0].full_name}")
        else:
            return plan
    spoken_of = mentioned(text, meant)
    if meant[1:] and not (spoken_of or in_context):
        # For "the two balls", it may be sure of a ball and its neighbour, and confirm that too.
        return Plan(plan.steps, 0.0)
    if plan.chance >= _BEYOND_REVIEW or not meant or (in_context and spoken_of != meant):
        return plan
    target = listed(words) if len(words) == len(meant) else " ".join(words)
    chance = await asides.asks_for(text, worded_deed(deed.name, target))
    return plan if _DENIED < chance < _CONFIRMED else Plan(plan.steps, chance)
