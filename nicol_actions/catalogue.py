"""The skills of each node: the built-in ones, and those that installed packages add."""

from importlib.metadata import entry_points

from nicol_actions.skills import (
    express,
    give,
    hold_out,
    look,
    pick,
    point,
    put,
    release,
    restore,
    swap,
)
from nicol_core.errors import NicolError
from nicol_core.skills import Skill

_BUILT_IN = {"face": (express,), "gaze": (look,), "arms": (point, give)}
_GRASPING = (pick, put, restore, swap, hold_out, release)


def skills_of(node: str, grasping: bool = True) -> list[Skill]:
    skills = [*_BUILT_IN[node], *(_GRASPING if grasping and node == "arms" else ())]
    for entry in sorted(entry_points(group=f"nicol_chat.skills.{node}")):
        try:
            found = entry.load()
        except Exception as error:  # It is a stranger's code.
            raise NicolError(f"The skill {entry.value} cannot be loaded: {error!r}") from error
        if not isinstance(found, Skill):
            raise NicolError(f"{entry.value} is no skill; declare it with @skill.")
        skills.append(found)
    return skills


def all_skills(grasping: bool = True) -> list[Skill]:
    skills = [skill for node in _BUILT_IN for skill in skills_of(node, grasping)]
    names = [skill.name.lower() for skill in skills]
    if twice := [name for name in names if names.count(name) > 1]:
        raise NicolError(f"Two installed skills are called {twice[0]}; rename or remove one.")
    return skills
