"""Checks a tag against the skills and the scene. Nothing moves without passing here."""

import itertools
import re
from collections.abc import Awaitable, Callable, Sequence

from nicol_chat.reply.parser import Tag
from nicol_chat.scene.selector import without_article
from nicol_core.errors import NicolError
from nicol_core.scene import TableObject, plain_name
from nicol_core.skills import Argument, Call, Parameter, Skill

Finder = Callable[[str], Awaitable[Sequence[TableObject]]]

_KEYWORD = re.compile(r"^\s*\w+\s*=")  # as in <give(target=cup)>
# Any other unit might not be the skill's.
_NUMBER = re.compile(r"(?:\w+\s*[=:]\s*)?[\"']?([-+.\d]+)\s*(?:°|degrees)?[\"']?")


class BadTagError(NicolError):
    """The tag is not carried out, and the reply goes on without it."""


def listed_arguments(text: str) -> list[str]:
    return [each.strip() for each in text.split(",") if each.strip()]


def skill_of(tag: Tag, skills: Sequence[Skill]) -> Skill:
    skill = next((each for each in skills if each.name.lower() == tag.name.lower()), None)
    if skill is None:
        known = ", ".join(each.name for each in skills) or "none"
        raise BadTagError(f"There is no skill {tag.name}; the skills are: {known}.")
    return skill


async def ground(tag: Tag, skill: Skill, find: Finder) -> list[Call]:
    """One call, or one for each object of a plural. Raises BadTagError or SkillError."""
    count = len(skill.parameters)
    # The last argument takes the rest, so a name or a text may hold commas.
    words = tag.arguments.split(",", max(count - 1, 0)) if tag.arguments.strip() else []
    if len(words) != count:
        raise BadTagError(f"The arguments do not fit; an example is {skill.example}.")
    pairs = zip(skill.parameters, words, strict=True)
    options = [await _arguments(skill, parameter, word, find) for parameter, word in pairs]
    calls = [Call(skill.name, arguments) for arguments in itertools.product(*options)]
    # "Put everything in the bowl" does not mean the bowl.
    return [call for call in calls if len(set(call.objects)) == len(call.objects)] or calls


async def _arguments(
    skill: Skill, parameter: Parameter, word: str, find: Finder
) -> Sequence[Argument]:
    if parameter.number:
        number = _NUMBER.fullmatch(word.strip().replace("−", "-"))
        if not number or not parameter.accepts(number[1]):
            raise BadTagError(f"The {parameter.name} must be a number, as in {skill.example}.")
        return [number[1]]
    if not parameter.objects and not parameter.choices:
        return [word.strip().removeprefix(f"{parameter.name}=").strip("\"'")]
    name = plain_name(_KEYWORD.sub("", word))
    name = "user" if name in ("me", "you") else name
    for option in parameter.choices:
        if plain_name(option) in (name, without_article(name).removeprefix("my ")):
            return [option]
    if not parameter.objects:
        raise BadTagError(f"The {parameter.name} must be one of {', '.join(parameter.choices)}.")
    if not name:
        raise BadTagError(f"The {parameter.name} is missing.")
    return await find(name)
