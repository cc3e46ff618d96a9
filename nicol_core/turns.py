"""What the console and the chat manager both know of a turn: its limits, and how it ends."""

from typing import Any

from nicol_core.errors import NicolError

MAX_TEXT = 8000  # characters
MAX_SPEECH = 1000  # characters that the voice takes at once
MAX_RECORDING = 120.0  # s


def check_text(text: object) -> str:
    """The user's text, trimmed, without the characters that ROS or UTF-8 cannot carry."""
    if not isinstance(text, str):
        raise NicolError("What the user says must be text.")
    if len(text) > MAX_TEXT:
        raise NicolError(f"A turn can have {MAX_TEXT:,} characters; this has {len(text):,}.")
    text = text.replace("\0", "").encode(errors="replace").decode().strip()
    if not text:
        raise NicolError("There is nothing to answer: the text is empty.")
    return text


def cut_short(turn: int, t: float, node: str) -> list[dict[str, Any]]:
    """The last events of a turn in which a node has ended."""
    return [
        {"event": "error", "turn": turn, "t": t, "text": loss(node)},
        {"event": "done", "turn": turn, "t": t, "reason": "failed", "timings": {}},
    ]


def loss(node: str) -> str:
    return f"The {node} node has ended."
