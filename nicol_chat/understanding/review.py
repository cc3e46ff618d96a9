"""A second opinion on a plan of one deed that is less than sure."""

from collections.abc import Sequence

from nicol_chat.scene.names import mentioned, named
from nicol_chat.understanding.asides import Asides
from nicol_chat.understanding.plan import Plan
from nicol_chat.understanding.prompts import worded_deed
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
    if len(plan.steps) != 1 or plan.chance >= _BEYOND_REVIEW:
        return plan
    (deed,) = plan.steps
    aimed = any(s.name == deed.name and s.aimed and len(s.parameters) == 1 for s in skills)
    meant = named(deed.arguments, objects) if aimed and "[" not in deed.arguments else []
    if len(meant) != 1 or (in_context and not mentioned(text, meant)):
        return plan
    chance = await asides.asks_for(text, worded_deed(deed.name, f"the {meant[0].full_name}"))
    return plan if _DENIED < chance < _CONFIRMED else Plan(plan.steps, chance)
