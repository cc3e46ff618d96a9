"""What guides one reply, and what checks it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from nicol_chat.llm.port import Message
from nicol_chat.reply import Tag
from nicol_core.skills import Call


@dataclass(frozen=True)
class Steer:
    notes: Sequence[str]
    grammar: str
    announcement: str = ""  # true only if the grammar is obeyed
    example: Sequence[Message] = ()  # shown, but never part of history
    follows: int = 0  # exchanges of history that come after the example
    votes: int = 1
    tells_scene: bool = True  # false: a changed scene can wait for a later reply


class Checks(Protocol):
    @property
    def outdated(self) -> bool:
        """Whether the rest of the reply was written without knowing something that matters."""

    async def ground(self, tag: Tag) -> list[Call]:
        """Raises BadTagError for a tag to skip, and SkillError for one that ends the reply."""

    def tried(self, call: Call, ok: bool) -> str:
        """Takes note of an action, and returns its tag as history should show it."""

    def doubts(self, sentence: str) -> bool:
        """Whether a sentence claims something that has not happened yet.

        One that no action could make true leaves the reply `outdated`.
        """
