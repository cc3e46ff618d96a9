"""Reads one JSON object of a server's answer: a streamed chunk, or the whole."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from nicol_chat.llm.port import Token

MALFORMED = (ValueError, LookupError, TypeError, AttributeError)  # from JSON of another shape


@dataclass(frozen=True)
class Piece:
    text: str
    tokens: Sequence[Token] = ()  # if the server tells of them
    reasons: bool = False  # It holds reasoning, apart from the text.
    finish: str = ""  # the reason why the reply ends here
    work: Mapping[str, float] = field(default_factory=dict)  # for the whole reply, from llama.cpp


def read_piece(data: bytes) -> Piece | None:
    """One piece of a streamed reply, or None for an error, or anything else that is no part of a
    reply.
    """
    try:
        body = json.loads(data)
        if body.get("error") or body.get("message"):
            return None
        choice = (body.get("choices") or [{}])[0]
        message = choice.get("delta") or choice.get("message") or {}
        content = message.get("content") or []
        parts = [{"type": "text", "text": content}] if isinstance(content, str) else content
        text = "".join(part["text"] for part in parts if part["type"] == "text")
        reasons = any(message.get(key) for key in ("reasoning", "reasoning_content", "thinking"))
        reasons |= any(part["type"] in ("thinking", "reasoning") for part in parts)
        finish = str(choice.get("finish_reason") or "")
        return Piece(text, _tokens(choice), reasons, finish, _work(body))
    except MALFORMED:
        return None


def _work(body: dict[str, Any]) -> dict[str, float]:
    try:
        timings = body["timings"]
        return {
            "read": int(timings["prompt_n"]),
            "reading": timings["prompt_ms"] / 1000,
            "written": int(timings["predicted_n"]),
            "writing": timings["predicted_ms"] / 1000,
        }
    except MALFORMED:
        return {}


def _tokens(choice: dict[str, Any]) -> list[Token]:
    def chances(entries: Sequence[dict[str, Any]]) -> dict[str, float]:
        return {each["token"]: math.exp(each["logprob"]) for each in entries}

    try:
        return [
            Token(each["token"], math.exp(each["logprob"]), chances(each.get("top_logprobs", ())))
            for each in choice["logprobs"]["content"]
        ]
    except MALFORMED:
        return []
