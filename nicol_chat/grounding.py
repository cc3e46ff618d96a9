"""Checks a tag against the skills and the table. Nothing moves without passing here."""

import re
from collections.abc import Sequence

from nicol_chat.reply import Tag
from nicol_core.errors import NicolError
from nicol_core.scene import TableObject, plain_name
from nicol_core.skills import Argument, Call, Parameter, Skill, SkillError


class BadTagError(NicolError):
    """The tag means nothing to this robot. The reply goes on without it."""


def ground(tag: Tag, skills: Sequence[Skill], objects: Sequence[TableObject]) -> Call:
    """Raises BadTagError, or SkillError if a real skill names no single object on the table."""
    skill = next((each for each in skills if each.name.lower() == tag.name.lower()), None)
    if skill is None:
        known = ", ".join(each.name for each in skills) or "none"
        raise BadTagError(f"There is no skill {tag.name}; the skills are: {known}.")
    count = len(skill.parameters)
    # The last argument takes the rest, so a name or a text may hold commas.
    words = tag.arguments.split(",", max(count - 1, 0)) if tag.arguments.strip() else []
    if len(words) != count:
        raise BadTagError(f"The arguments do not fit; an example is {skill.example}.")
    pairs = zip(skill.parameters, words, strict=True)
    return Call(skill.name, tuple(_argument(parameter, word, objects) for parameter, word in pairs))


def _argument(parameter: Parameter, word: str, objects: Sequence[TableObject]) -> Argument:
    if not parameter.objects and not parameter.choices:
        return word.strip().strip("\"'")
    name = plain_name(re.sub(r"^\s*\w+\s*=", "", word))
    name = "user" if name in ("me", "you") else name
    forms = (name, re.sub(r"^(?:the|an?|my|your) ", "", name))
    for choice in parameter.choices:
        if plain_name(choice) in forms:
            return choice
    if not parameter.objects:
        raise BadTagError(f"The {parameter.name} must be one of {', '.join(parameter.choices)}.")
    if not name:
        raise BadTagError(f"The {parameter.name} is missing.")
    found = [thing for thing in objects if plain_name(thing.name) in forms] or [
        thing for thing in objects if f" {plain_name(thing.full_name)}".endswith(f" {forms[1]}")
    ]
    if not found and forms[1] in ("table", "user"):
        raise SkillError("I can do that only with an object on the table.")
    if not found:
        raise SkillError(f"I see no {forms[1]} on the table.")
    if len(found) > 1:
        raise SkillError(f"I see more than one {forms[1]}, and cannot tell which you mean.")
    return found[0]
