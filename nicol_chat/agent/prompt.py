"""What the model that speaks is told: who it is, what it can do, and what has happened."""

from collections.abc import Sequence

from nicol_chat.llm.port import Message
from nicol_chat.persona import Persona
from nicol_chat.reply.parser import ReplyParser, Say, Tag
from nicol_chat.understanding.prompts import signature
from nicol_chat.wording import inert, listed
from nicol_core.skills import Skill


def opening(persona: Persona, skills: Sequence[Skill], guidance: str = "") -> list[Message]:
    """The prompt prefix for a model that writes tags.

    Every turn shares it, so the server caches it.
    """
    lines = [persona.introduction]
    if skills:
        lines.append("You act by writing a tag between your sentences:")
    for skill in sorted(skills, key=lambda skill: skill.name):
        lines.append(f"<{signature(skill)}> {skill.description}")
    system = "\n".join(filter(None, [*lines, guidance, persona.rules]))
    return [Message("system", system), *persona.examples]


def speaking_opening(persona: Persona, skills: Sequence[Skill], guidance: str) -> list[Message]:
    """The prompt prefix for a model that only speaks.

    The tags of the persona's examples become what was done.
    """
    abilities = " ".join(skill.description.partition("\n")[0] for skill in skills) or "Nothing."
    system = "\n".join([persona.introduction, guidance.format(skills=abilities), persona.rules])
    messages, names = [Message("system", system)], {skill.name for skill in skills}
    for asked, answer in zip(persona.examples[::2], persona.examples[1::2], strict=True):
        parser = ReplyParser(())
        steps = [*parser.feed(answer.content), *parser.finish()]
        deeds = [step.text for step in steps if isinstance(step, Tag) and step.name in names]
        if speech := " ".join(step.text for step in steps if isinstance(step, Say)):
            told = " ".join(filter(None, [asked.content, perceived([done(deeds)])]))
            messages += [Message("user", told), Message("assistant", speech)]
    return messages


def done(tags: Sequence[str]) -> str:
    return f"Done: {', '.join(tag.strip('<>') for tag in tags)}." if tags else ""


def table_update(told: Sequence[str] | None, now: Sequence[str]) -> str:
    """One of the four updates, or nothing if the model knows the table already."""
    if told is not None and sorted(told) == sorted(now):
        return ""
    if not now and told:
        return f"The table has been cleared: {_were(told)} removed, and nothing is left."
    if not now:
        return "There is nothing on the table."
    table = f"On the table now: {', '.join(now)}."
    return table if told is None else f"{table} What changed: {table_changes(told, now)}."


def table_changes(told: Sequence[str], now: Sequence[str]) -> str:
    removed, added = [n for n in told if n not in now], [n for n in now if n not in told]
    changes = ((removed, "removed"), (added, "added"))
    return listed([f"{_were(names)} {verb}" for names, verb in changes if names])


def _were(names: Sequence[str]) -> str:
    return f"the {listed(names)} {'were' if names[1:] else 'was'}"


def perceived(sentences: Sequence[str]) -> str:
    """Only the robot's own senses and reckoning write in square brackets."""
    return " ".join(f"[{inert(sentence)}]" for sentence in sentences if sentence)
