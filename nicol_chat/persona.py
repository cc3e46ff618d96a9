"""Who the robot is, and the wording of what the chat manager asks the model on its own."""

from dataclasses import dataclass

from nicol_chat.llm.port import Message
from nicol_core.errors import NicolError
from nicol_core.files import find_config, read_yaml

_VERSION = 1
_BLANKS = {"wrapper": "{text}", "facts": "{objects}"}


@dataclass(frozen=True)
class Persona:
    """Described in `config/personas/default.yaml`."""

    identity: str
    rules: str
    examples: tuple[Message, ...]
    wrapper: str
    priming: str
    facts: str
    acknowledge: str
    no_answer: str
    avoid: str
    deflection: str


def load_persona(name_or_file: str) -> Persona:
    """What a file leaves out is taken from the default persona."""
    path = find_config("personas", name_or_file)
    defaults = read_yaml(find_config("personas", "default"))
    content = defaults | read_yaml(path)
    if unknown := [key for key in content if key not in defaults]:
        raise NicolError(f"{path}: unknown key {unknown[0]!r}; use {', '.join(defaults)}.")
    if content.pop("version") != _VERSION:
        raise NicolError(f"{path}: this release reads only `version: {_VERSION}`.")
    turns = content.pop("examples") or []
    for key, text in content.items():
        if not isinstance(text, str):
            raise NicolError(f"{path}: {key} must be text in quotes.")
        if _BLANKS.get(key, "") not in text:
            raise NicolError(f"{path}: {key} must hold {_BLANKS[key]}.")
    if not isinstance(turns, list) or not all(
        isinstance(turn, dict) and all(isinstance(turn.get(key), str) for key in ("user", "robot"))
        for turn in turns
    ):
        raise NicolError(f"{path}: each of the examples needs `user` and `robot` as quoted text.")
    examples: list[Message] = []
    for turn in turns:
        examples += [Message("user", turn["user"]), Message("assistant", turn["robot"])]
    return Persona(examples=tuple(examples), **content)
