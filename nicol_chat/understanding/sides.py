"""Checks that a side in a plan, such as `[on user's right]`, comes from the user's words."""

from collections.abc import Sequence

from nicol_chat.reply.parser import Tag
from nicol_chat.scene.names import named
from nicol_chat.scene.selector import SIDES
from nicol_chat.understanding.asides import Asides
from nicol_chat.understanding.plan import Plan, arguments_of, step
from nicol_core.scene import TableObject

_SIDE_FILTERS = tuple(f" [{side.value}]" for side in SIDES)


async def without_made_up_side(
    plan: Plan, text: str, objects: Sequence[TableObject], in_context: bool, asides: Asides
) -> Plan:
    """For "the cup furthest from you", the planner may add a side, and so pick another cup.

    `in_context` means that the side may come from an earlier turn.
    """
    sided = [deed for deed in plan.steps if _chooses_by_side(deed, objects)]
    described_otherwise = all("[" in _without_side(deed).arguments for deed in sided)
    if not sided or (in_context and not described_otherwise):
        return plan
    if await asides.names_a_side(text):
        return plan
    if not described_otherwise:
        return Plan(plan.steps, 0.0)
    return Plan(tuple(map(_without_side, plan.steps)), 0.0 if in_context else plan.chance)


def _chooses_by_side(deed: Tag, objects: Sequence[TableObject]) -> bool:
    """A side chooses nothing if only one object has the name."""
    return any(
        len(named(selector.partition(" [")[0], objects)) != 1
        for selector in arguments_of(deed)
        if any(side in selector for side in _SIDE_FILTERS)
    )


def _without_side(deed: Tag) -> Tag:
    arguments = deed.arguments
    for side in _SIDE_FILTERS:
        arguments = arguments.replace(side, "")
    return deed if arguments == deed.arguments else step(deed.name, arguments)
