"""The files that the nodes' output goes to."""

import os
from pathlib import Path

_LONGEST = 400  # characters


def last_words(log: Path) -> str:
    """The last line, or nothing if the file cannot be read."""
    try:
        with log.open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - 4096))
            return file.read().decode(errors="replace").strip().rpartition("\n")[2][:_LONGEST]
    except OSError:
        return ""
