"""The limits of one turn, which the console and the chat manager both enforce."""

from nicol_core.errors import NicolError

MAX_TEXT = 8000  # characters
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
