"""Checks a tag against the skills and the table. Nothing moves without passing here."""

import itertools
import re
from collections.abc import Awaitable, Callable, Sequence

from nicol_chat.language.context import Meaning
from nicol_chat.language.names import choice
from nicol_chat.reply import Tag
from nicol_core.errors import NicolError
from nicol_core.scene import TableObject, plain_name
from nicol_core.skills import Argument, Call, Parameter, Skill, SkillError

Resolver = Callable[[str], Awaitable[Meaning]]

_ARTICLE = re.compile(r"^(?:the|an?|my|your|some) ")
# Any other unit might not be the skill's.
_NUMBER = re.compile(r"(?:\w+\s*[=:]\s*)?[\"']?([-+.\d]+)\s*(?:°|degrees)?[\"']?")


class BadTagError(NicolError):
    """The tag is not carried out, and the reply goes on without it."""


class AbsentError(SkillError):
    """Nothing on the table answers to the name."""


class AmbiguousError(SkillError):
    def __init__(self, skill: str, candidates: Sequence[TableObject]) -> None:
        super().__init__(f"Do you mean {choice(candidates)}?")
        self.skill, self.candidates = skill, tuple(candidates)


def refuse_furniture(name: str) -> None:
    """To the robot, neither is an object."""
    if _ARTICLE.sub("", name) in ("table", "user"):
        raise AbsentError("I can do that only with an object on the table.")


def absent(phrase: str) -> AbsentError:
    bare = _ARTICLE.sub("", phrase)
    described = re.match(r"(?:something|anything|what|one|it|that|this|them)\b", bare)
    missing = "nothing like that" if described or len(bare.split()) > 3 else f"no {bare}"
    return AbsentError(f"I see {missing} on the table.")


async def ground(tag: Tag, skills: Sequence[Skill], resolver: Resolver) -> list[Call]:
    """One call, or one for each object of a plural. Raises BadTagError or SkillError."""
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
    options = [await _arguments(skill, parameter, word, resolver) for parameter, word in pairs]
    return [Call(skill.name, arguments) for arguments in itertools.product(*options)]


async def _arguments(
    skill: Skill, parameter: Parameter, word: str, resolver: Resolver
) -> Sequence[Argument]:
    if parameter.number:
        number = _NUMBER.fullmatch(word.strip().replace("−", "-"))
        if not number or not parameter.accepts(number[1]):
            raise BadTagError(f"The {parameter.name} must be a number, as in {skill.example}.")
        return [number[1]]
    if not parameter.objects and not parameter.choices:
        return [word.strip().strip("\"'")]
    name = plain_name(re.sub(r"^\s*\w+\s*=", "", word))
    name = "user" if name in ("me", "you") else name
    bare = _ARTICLE.sub("", name)
    for option in parameter.choices:
        if plain_name(option) in (name, bare):
            return [option]
    if not parameter.objects:
        raise BadTagError(f"The {parameter.name} must be one of {', '.join(parameter.choices)}.")
    if not name:
        raise BadTagError(f"The {parameter.name} is missing.")
    meaning = await resolver(name)
    if meaning.ambiguous:
        raise AmbiguousError(skill.name, meaning.objects)
    if not meaning.objects:
        raise absent(name)
    return meaning.objects
