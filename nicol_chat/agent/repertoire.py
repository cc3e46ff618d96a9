"""Which steps of its own the conversation offers a model, beside the body's skills."""

from collections.abc import Sequence

from nicol_chat.agent import routines, steps
from nicol_core.settings.conversation import ChatSettings
from nicol_core.skills import Skill


def own_steps(settings: ChatSettings, skills: Sequence[Skill], avatar: bool) -> list[Skill]:
    """A skill of the body takes the place of a step with its name."""
    offered: list[Skill] = []
    if settings.hints or settings.plans_first:
        offered += [*steps.ANSWERS, *steps.LATER]
        if not avatar:
            offered += steps.AT_THE_TABLE
        if settings.memory != "off":
            offered += steps.MEMORY
    if settings.deliberate != "never":
        offered += steps.DELIBERATION
    if not settings.plans_first:
        offered = [step for step in offered if step in steps.INLINE]
    taken = {skill.name.lower() for skill in skills}
    if offered and settings.hints and {name.lower() for name in routines.NEEDED} <= taken:
        offered += routines.ROUTINES
    return [step for step in offered if step.name.lower() not in taken]
