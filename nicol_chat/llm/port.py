"""What the conversation needs of a language model."""

import enum
from collections.abc import AsyncGenerator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from nicol_core.errors import NicolError


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str
    picture: bytes = field(default=b"", repr=False)  # a JPEG that goes before it


class Slot(enum.IntEnum):
    """The local server caches one prompt for each."""

    TALK = 0
    PLAN = 1
    ASIDE = 2


@dataclass(frozen=True)
class Token:
    text: str
    chance: float  # as the model gave it, before any grammar
    rivals: Mapping[str, float] = field(default_factory=dict)  # the likeliest tokens in its place


@dataclass(frozen=True)
class Decision:
    text: str
    tokens: Sequence[Token] = ()  # if the server tells of them

    @property
    def chance(self) -> float:
        """The probability of its least likely token."""
        return min((token.chance for token in self.tokens), default=1.0)


class LlmError(NicolError):
    """The server gave no whole answer."""


class ContextError(LlmError):
    """The prompt is longer than the model's context."""


class Llm(Protocol):
    def stream(
        self,
        messages: Sequence[Message],
        max_tokens: int | None = None,
        grammar: str = "",
        temperature: float | None = None,
    ) -> AsyncGenerator[str, None]:
        """The reply, piece by piece. `grammar` is GBNF, which a server may ignore."""

    async def decide(
        self, messages: Sequence[Message], grammar: str, slot: Slot, temperature: float = 0.0
    ) -> Decision:
        """A short answer that is read by code, and never spoken."""

    async def read_ahead(self, messages: Sequence[Message], slot: Slot = Slot.TALK) -> None:
        """Have the server cache a prompt, of which the last message may still grow."""

    async def read_opening(
        self, messages: Sequence[Message], store: bool, slot: Slot = Slot.TALK
    ) -> None:
        """Have the server take a prompt from its disk. With `store`, a new one is put there."""
