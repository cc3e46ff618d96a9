"""A benchmark's input: a file with one JSON object on each line."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from nicol_core.errors import NicolError
from nicol_core.files import read_text

T = TypeVar("T")


def read_lines(path: Path, most_bytes: int, parse: Callable[[object, str], T]) -> Iterator[T]:
    """`parse` gets each entry, and a name for one that has none. A fault names its line."""
    for number, line in enumerate(read_text(path, most_bytes).split("\n"), 1):
        try:
            if line.strip():
                yield parse(json.loads(line), f"line-{number}")
        except (ValueError, RecursionError) as error:
            raise NicolError(f"{path}, line {number}: not one JSON object: {error}.") from None
        except NicolError as error:
            raise NicolError(f"{path}, line {number}: {error}") from None
