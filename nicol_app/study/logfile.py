"""A file that grows by whole lines."""

import contextlib
import itertools
import json
import os
from collections.abc import Iterable
from pathlib import Path

from nicol_app.study.format import Entry

PRIVATE = 0o600  # What people say and look like is for its owner to share.


def create(folder: Path, stem: str, first: Entry) -> Path:
    """A new file that has its first line, or none at all."""
    for number in itertools.count(1):
        path = folder / f"{stem}_{number:03}.jsonl"
        with contextlib.suppress(FileExistsError):
            path.touch(PRIVATE, exist_ok=False)
            break
    try:
        append(path, [first])
    except OSError:
        path.unlink()
        raise
    return path


def append(path: Path, entries: Iterable[Entry]) -> None:
    """Append all entries or, with an OSError, none.

    They are ASCII, so that a kill splits no character.
    """
    data = "".join(json.dumps(entry) + "\n" for entry in entries).encode()
    with path.open("r+b", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        try:
            while data:
                data = data[file.write(data) :]
        except OSError:
            file.truncate(size)
            raise


def drop_torn_line(path: Path) -> None:
    """What a kill has left of one, which the next line would otherwise join."""
    os.truncate(path, path.read_bytes().rfind(b"\n") + 1)
