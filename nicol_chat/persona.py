"""Who the robot is, and the wording of what the chat manager asks the model on its own."""

import contextlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nicol_chat.llm.port import Message
from nicol_core.errors import NicolError
from nicol_core.files import find_config, read_yaml
from nicol_core.paths import config_dir

_VERSION = 1
_BLANKS = {"wrapper": "{text}", "facts": "{objects}"}
_MOST_VENUE = 3000  # characters; they share the model's context with the history
_MOST_OFFERED = 50  # files that are read for the console's list


@dataclass(frozen=True)
class Persona:
    """Who the robot is. `config/personas/default.yaml` describes the fields."""

    name: str
    identity: str
    venue: tuple[str, ...]
    rules: str
    examples: tuple[Message, ...]
    wrapper: str
    priming: str
    facts: str
    acknowledge: str
    no_answer: str
    avoid: str
    deflection: str

    @property
    def introduction(self) -> str:
        """How the system prompt begins."""
        known = ["You know this about the place where you are:", *self.venue] if self.venue else []
        return "\n".join([self.identity, *known])


def load_persona(name_or_file: str, avatar: bool = False) -> Persona:
    """What a file leaves out is taken from the default persona, or from the avatar's."""
    defaults = read_yaml(find_config("personas", "default"))
    shipped_examples = defaults["examples"]
    if avatar:
        defaults |= read_yaml(find_config("personas", "avatar"))
        name_or_file = "avatar" if name_or_file.lower() == "default" else name_or_file
    path = find_config("personas", name_or_file)
    given = read_yaml(path)
    try:
        content = _checked(defaults, given)
    except NicolError as error:
        raise NicolError(f"{path}: {error}") from None
    turns = content.pop("examples")
    if content["identity"].split() != defaults["identity"].split():
        # The file may be a copy of ours, so our name is dropped wherever it still stands.
        own_words = {turn["robot"] for turn in shipped_examples if turn.get("about_identity")}
        kept = [turn for turn in turns if turn["robot"] not in own_words]
        inherited = kept != turns or "examples" not in given
        turns = [*kept, _reminder(content["identity"])] if inherited else kept
        if content["name"] not in content["identity"] and content["name"] == defaults["name"]:
            content["name"] = ""
    examples: list[Message] = []
    for turn in turns:
        examples += [Message("user", turn["user"]), Message("assistant", turn["robot"])]
    return Persona(examples=tuple(examples), **content)


def offered_personas(first: str) -> dict[str, str]:
    """The personas by name: the shipped ones, and those in the folder of the one that the robot
    began with.
    """
    shipped = config_dir() / "personas"
    offered = {path.stem: path.stem for path in sorted(shipped.glob("*.yaml"))}
    if (folder := find_config("personas", first).parent) != shipped:
        for path in sorted([*folder.glob("*.yaml"), *folder.glob("*.yml")])[:_MOST_OFFERED]:
            with contextlib.suppress(NicolError):  # Profiles and scenes may lie there too.
                load_persona(str(path))
                offered[path.name if path.stem.lower() in offered else path.stem] = str(path)
    return offered


def short_name(name_or_file: str) -> str:
    """The persona's name, as it is shown and logged."""
    return Path(name_or_file).stem


def _reminder(identity: str) -> dict[str, str]:
    """An example turn about the name.

    Without a turn that shows it, a small model says that it has no name.
    """
    told = f"[{identity.strip()}] Give your name whenever somebody asks who you are."
    return {"user": told, "robot": "I will."}


def _checked(defaults: dict[str, Any], given: dict[Any, Any]) -> dict[str, Any]:
    content = defaults | given
    if unknown := [key for key in content if key not in defaults]:
        raise NicolError(f"unknown key {unknown[0]!r}; use {', '.join(defaults)}.")
    if content.pop("version") != _VERSION:
        raise NicolError(f"this release reads only `version: {_VERSION}`.")
    turns, venue = content.pop("examples") or [], content.pop("venue") or []
    for key, text in content.items():
        if not isinstance(text, str):
            raise NicolError(f"{key} must be text in quotes.")
        if _BLANKS.get(key, "") not in text:
            raise NicolError(f"{key} must hold {_BLANKS[key]}.")
    if not isinstance(turns, list) or not all(
        isinstance(turn, dict) and all(isinstance(turn.get(key), str) for key in ("user", "robot"))
        for turn in turns
    ):
        raise NicolError("each of the examples needs `user` and `robot` as quoted text.")
    return content | {"examples": turns, "venue": _venue(venue)}


def _venue(written: object) -> tuple[str, ...]:
    """The venue's facts, from a text, a list of sentences, or pairs.

    YAML reads `- Wi-Fi: guest` as a pair.
    """
    facts: list[str] = []
    for entry in written if isinstance(written, list) else [written]:
        if isinstance(entry, dict) and all(isinstance(value, str) for value in entry.values()):
            facts += [f"{key}: {value}" for key, value in entry.items()]
        elif isinstance(entry, str):
            facts += filter(str.strip, entry.splitlines())
        else:  # YAML has already made 1050 of a time such as 17:30.
            raise NicolError("each fact in venue must be text in quotes.")
    if (length := sum(map(len, facts))) > _MOST_VENUE:
        raise NicolError(f"venue can have {_MOST_VENUE:,} characters; it has {length:,}.")
    return tuple(facts)
