"""The wording in `config/prompts`."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from nicol_core.files import read_yaml
from nicol_core.paths import config_dir
from nicol_core.skills import Parameter, Skill


@dataclass(frozen=True)
class Example:
    user: str
    plan: str
    news: str = ""  # what the senses have told before the user's words
    robot: str = ""  # what it says after the plan, if the next example depends on that
    unless: str = ""  # a skill with which the plan would be wrong


@dataclass(frozen=True)
class Prompts:
    """The prompts of one body. `config/prompts/table.yaml` describes the fields."""

    planning: str
    speaking: str
    inline: str
    greeting: str
    examples: tuple[tuple[str, tuple[Example, ...]], ...]  # each scene with its turns
    intents: Mapping[str, Sequence[str]] = field(compare=False)
    final: Sequence[str] = field(default=(), compare=False)
    deeds: Mapping[str, str] = field(default_factory=dict, compare=False)


@functools.cache
def load_prompts(avatar: bool) -> Prompts:
    content = read_yaml(config_dir() / "prompts" / ("avatar.yaml" if avatar else "table.yaml"))
    examples = tuple(
        (each["scene"], tuple(Example(**turn) for turn in each["turns"]))
        for each in content.pop("examples")
    )
    return Prompts(examples=examples, **content)


def worded_deed(skill: str, target: str) -> str:
    """A deed in words, such as "point at the cup"."""
    wording = load_prompts(avatar=False).deeds.get(skill, skill.replace("_", " ") + " {}")
    return wording.format(target)


def signature(skill: Skill) -> str:
    """A skill as the model reads it, such as `point(object|user|table)`."""
    return f"{skill.name}({', '.join(map(_accepted, skill.parameters))})"


def declarations(skills: Sequence[Skill]) -> str:
    return "\n".join(
        f"{signature(skill).removesuffix('()')}: {' '.join(skill.description.split())}"
        for skill in skills
    )


def _accepted(parameter: Parameter) -> str:
    if parameter.number:
        return f"{parameter.name}=number"
    options = [*(["object"] if parameter.objects else []), *parameter.choices]
    return "|".join(options) or parameter.name
