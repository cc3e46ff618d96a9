"""What the language model is told: who it is, what it can do, and what has happened."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from nicol_core.errors import NicolError
from nicol_core.files import find_config, read_yaml
from nicol_core.scene import TableObject
from nicol_core.skills import Parameter, Skill

_PERSONA_VERSION = 1


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Persona:
    identity: str
    examples: tuple[Message, ...]
    no_answer: str


def load_persona(name_or_file: str) -> Persona:
    """What a file leaves out is taken from the default persona."""
    path = find_config("personas", name_or_file)
    defaults = read_yaml(find_config("personas", "default"))
    content = defaults | read_yaml(path)
    if unknown := [key for key in content if key not in defaults]:
        raise NicolError(f"{path}: unknown key {unknown[0]!r}; use {', '.join(defaults)}.")
    if content["version"] != _PERSONA_VERSION:
        raise NicolError(f"{path}: this release reads only `version: {_PERSONA_VERSION}`.")
    for key in ("identity", "no_answer"):
        if not isinstance(content[key], str):
            raise NicolError(f"{path}: {key} must be text.")
    turns = content["examples"] or []
    if not isinstance(turns, list) or not all(
        isinstance(turn, dict) and all(isinstance(turn.get(key), str) for key in ("user", "robot"))
        for turn in turns
    ):
        raise NicolError(f"{path}: each of the examples needs `user` and `robot` as quoted text.")
    examples: list[Message] = []
    for turn in turns:
        examples += [Message("user", turn["user"]), Message("assistant", turn["robot"])]
    return Persona(content["identity"], tuple(examples), content["no_answer"])


def opening(persona: Persona, skills: Sequence[Skill]) -> list[Message]:
    """The part of the prompt that every turn shares, and that the server therefore caches."""
    lines = [persona.identity]
    if skills:
        lines.append("You act by writing a tag between your sentences:")
    for skill in sorted(skills, key=lambda skill: skill.name):
        accepted = ", ".join(map(_describe, skill.parameters))
        lines.append(f"<{skill.name}({accepted})> {skill.description}")
    return [Message("system", "\n".join(lines)), *persona.examples]


def _describe(parameter: Parameter) -> str:
    options = ["object"] * parameter.objects + list(parameter.choices)
    return "|".join(options) or parameter.name


def describe_table(objects: Sequence[TableObject]) -> str:
    if not objects:
        return "The table is now empty."
    counts = Counter(thing.full_name for thing in objects)
    names = [name if n == 1 else f"{name} ({n} of them)" for name, n in sorted(counts.items())]
    return f"On the table now: {', '.join(names)}."


def user_message(statuses: Sequence[str], text: str) -> Message:
    """Only the senses write in square brackets, and nobody writes a template's control tokens."""
    lines = [f"[{_inert(status)}]" for status in statuses]
    return Message("user", " ".join([*lines, _inert(text)]))


def _inert(text: str) -> str:
    return text.replace("[", "(").replace("]", ")").replace("<|", "< |")
