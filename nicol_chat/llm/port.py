"""What the conversation needs of a language model."""

from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from nicol_core.errors import NicolError


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str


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
        aside: bool = False,
        temperature: float | None = None,
    ) -> AsyncGenerator[str, None]:
        """The reply, piece by piece. `grammar` is GBNF, which a server may ignore.

        An `aside`, like `first_words`, is no part of the conversation, and is cached apart from it.
        """

    async def read_ahead(self, messages: Sequence[Message]) -> None:
        """Has the server cache a prompt, of which the last message may still grow."""

    async def read_opening(self, messages: Sequence[Message], store: bool) -> None:
        """Has the server take a prompt from its disk. With `store`, a new one is put there."""

    async def will_obey(self) -> bool:
        """Whether the server is up at this moment, and certain to keep to a grammar."""

    async def gives_odds(self) -> bool:
        """Whether `first_words` works, and grammars are obeyed."""

    async def first_words(self, messages: Sequence[Message]) -> dict[str, float]:
        """The likeliest first tokens of the reply, in lower case, with their probabilities."""
