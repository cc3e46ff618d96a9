"""How one server wants its requests, as learnt from what it calls itself and what it refuses."""

import base64
import re
from collections.abc import Sequence
from typing import Any

from nicol_chat.llm.port import Message

_OVERFLOW = re.compile(
    r"(?i)context[ _-](?:length|size|window|limit)|exceed\w*.{0,40}context|context.{0,40}exceed"
    r"|context overflow|(?:prompt|input) is too (?:long|large)|too many tokens|max_model_len|n_ctx"
)
_ROLES = re.compile(
    r"(?i)system.{0,40}(?:support|allow)|(?:support|allow|invalid|unknown).{0,40}system"
    r"|must alternate|only user and assistant|developer instruction"
)
# A server can do without each of these. The first name that a refusal holds is the one meant.
_OPTIONAL = (
    "structured_outputs",
    "chat_template_kwargs",
    "max_tokens",
    "max_completion_tokens",
    "temperature",
    "grammar",
    "top_logprobs",
    "logprobs",
    "stream",
)


def is_overflow(refusal: str) -> bool:
    return _OVERFLOW.search(refusal) is not None


class Dialect:
    def __init__(self) -> None:
        self.maker: str | None = None  # `owned_by` in its list of models; None until asked
        self._refused: set[str] = set()
        self._has_system = True

    @property
    def gives_odds(self) -> bool:
        needed = {"logprobs", "top_logprobs", "grammar", "structured_outputs"}
        return self.maker in ("llamacpp", "vllm") and not needed & self._refused

    def request(
        self, messages: Sequence[Message], grammar: str, options: dict[str, Any]
    ) -> dict[str, Any]:
        request = {"messages": self._merged(messages), **options}
        if "max_tokens" in self._refused:
            request["max_completion_tokens"] = request["max_tokens"]
        if grammar and self.maker == "vllm":
            request["structured_outputs"] = {"grammar": grammar}
        elif grammar:
            request["grammar"] = grammar
        if self.gives_odds and (grammar or "logprobs" in options):
            # Neither a grammar nor a one-token answer leaves room for reasoning.
            request["chat_template_kwargs"] = {"enable_thinking": False}
        return {key: value for key, value in request.items() if key not in self._refused}

    def adapt(self, request: dict[str, Any], status: int, refusal: str) -> bool:
        """Learn from a refusal. Whether it is worth asking in another form."""
        if _ROLES.search(refusal) and self._has_system:
            self._has_system = False
            return True
        if status in (400, 422):
            sent = "|".join(key for key in _OPTIONAL if key in request) or "(?!)"
            # The error's `param` is surer than its text, which may also quote the request.
            found = re.search(rf'"param": ?"({sent})"', refusal)
            if found := found or re.search(rf"(?i)\b({sent})\b", refusal):
                # A server that knows grammars objects to this one only.
                if not (self.gives_odds and found[1].lower() in ("grammar", "structured_outputs")):
                    self._refused.add(found[1].lower())
                return True
        return False

    def _merged(self, messages: Sequence[Message]) -> list[dict[str, Any]]:
        """Roles alternate, as many chat templates demand."""
        merged: list[dict[str, Any]] = []
        for message in messages:
            role = "user" if message.role == "system" and not self._has_system else message.role
            if message.picture:
                merged.append({"role": role, "content": _with_picture(message)})
            elif merged and merged[-1]["role"] == role:
                merged[-1]["content"] += f"\n\n{message.content}"
            else:
                merged.append({"role": role, "content": message.content})
        return merged


def _with_picture(message: Message) -> list[dict[str, Any]]:
    url = f"data:image/jpeg;base64,{base64.b64encode(message.picture).decode()}"
    return [
        {"type": "image_url", "image_url": {"url": url}},
        {"type": "text", "text": message.content},
    ]
