"""What the language model is told: who it is, what it can do, and what has happened."""

import re
from collections.abc import Sequence

from nicol_chat.language.words import listed
from nicol_chat.llm.port import Message
from nicol_chat.persona import Persona
from nicol_core.skills import Parameter, Skill


def opening(persona: Persona, skills: Sequence[Skill]) -> list[Message]:
    """The part of the prompt that every turn shares, and that the server therefore caches."""
    lines = [persona.identity]
    if skills:
        lines.append("You act by writing a tag between your sentences:")
    for skill in sorted(skills, key=lambda skill: skill.name):
        accepted = ", ".join(map(_describe, skill.parameters))
        lines.append(f"<{skill.name}({accepted})> {skill.description}")
    return [Message("system", "\n".join([*lines, persona.rules]).strip()), *persona.examples]


def _describe(parameter: Parameter) -> str:
    if parameter.number:
        return f"{parameter.name}=number"
    options = ["object"] * parameter.objects + list(parameter.choices)
    return "|".join(options) or parameter.name


def table_update(told: Sequence[str] | None, now: Sequence[str]) -> str:
    """One of the four updates, or nothing if the model knows the table already."""
    if told is not None and sorted(told) == sorted(now):
        return ""
    if not now and told:
        return f"The table has been cleared: {_were(told)} removed, and nothing is left."
    if not now:
        return "There is nothing on the table."
    table = f"On the table now: {', '.join(now)}."
    if told is None:
        return table
    removed, added = [n for n in told if n not in now], [n for n in now if n not in told]
    changes = [
        f"{_were(names)} {verb}"
        for names, verb in ((removed, "removed"), (added, "added"))
        if names
    ]
    return f"{table} What changed: {listed(changes)}."


def _were(names: Sequence[str]) -> str:
    return f"the {listed(list(names))} {'were' if names[1:] else 'was'}"


def perceived(sentences: Sequence[str]) -> str:
    """Only the robot's own senses and reckoning write in square brackets."""
    return " ".join(f"[{inert(sentence)}]" for sentence in sentences if sentence)


def inert(text: str) -> str:
    """Without square brackets, or anything that a chat template could take for a control token."""
    text = text.replace("[", "(").replace("]", ")")
    return re.sub(r"<(?=[|｜]|/?(?:s|think|bos|eos|\w+_of_\w+)>)", "< ", text)
