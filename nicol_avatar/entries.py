"""Checked values from one entry of a scene file."""

import difflib
import math
import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from nicol_avatar.layout import Colour
from nicol_core.errors import NicolError
from nicol_core.scene import MAX_NAME_LENGTH

T = TypeVar("T")

COLOURS = {
    "red": "#d8382e",
    "orange": "#ee8a24",
    "yellow": "#f2cb2a",
    "green": "#3aa64a",
    "blue": "#2f6fdb",
    "purple": "#8a4fc4",
    "pink": "#ee8fb5",
    "brown": "#96683f",
    "beige": "#ddd0b8",
    "white": "#f4f4f2",
    "grey": "#8d9298",
    "black": "#26282c",
}
_SPELLINGS = {"color": "colour", "gray": "grey"}
_REQUIRED: Any = object()


class SceneEntry:
    """A mapping with known keys, in any letter case."""

    def __init__(self, content: object, keys: Sequence[str]) -> None:
        if not isinstance(content, dict):
            raise NicolError(f"expected `key: value` pairs, with keys among {', '.join(keys)}.")
        self._values: dict[str, object] = {}
        for written, value in content.items():
            key = _plain(str(written))
            if key not in keys:
                close = difflib.get_close_matches(key[:40], keys, 1)
                advice = f"did you mean `{close[0]}`?" if close else f"use {', '.join(keys)}."
                raise NicolError(f"there is no key {_quote(written)}; {advice}")
            if key in self._values:
                raise NicolError(f"`{key}` is given twice.")
            self._values[key] = value

    def __contains__(self, key: str) -> bool:
        return key in self._values

    def get(self, key: str, read: Callable[[object], T], default: T = _REQUIRED) -> T:
        if key not in self._values:
            if default is _REQUIRED:
                raise NicolError(f"`{key}` is missing.")
            return default
        try:
            return read(self._values[key])
        except _MismatchError as error:
            raise NicolError(f"`{key}` must be {error}, not {_quote(self._values[key])}.") from None

    def each(self, key: str, read: Callable[[object], T], most: int) -> tuple[T, ...]:
        """The entries of a list. A mistake names the one in which it is."""
        entries = self._values.get(key)
        if entries is None:
            return ()
        if not isinstance(entries, list):
            raise NicolError(f"`{key}` must be a list.")
        if len(entries) > most:
            raise NicolError(f"there can be at most {most:,} {key}, not {len(entries):,}.")
        values = []
        for count, entry in enumerate(entries, 1):
            try:
                values.append(read(entry))
            except (NicolError, _MismatchError) as error:
                fault = error if isinstance(error, NicolError) else f"it must be {error}."
                raise NicolError(f"{key}, entry {count}{_label(entry)}: {fault}") from None
        return tuple(values)


class _MismatchError(Exception):
    """Says what the value should have been."""


def text(value: object, longest: int = MAX_NAME_LENGTH) -> str:
    words = " ".join(str(value).split()) if type(value) in (str, int) else ""
    printable = re.sub("[\u200c\u200d]", "", words).isprintable()  # Some scripts need joiners.
    if not 0 < len(words) <= longest or not printable or set(words) & set("<>"):
        raise _MismatchError(f"printable text of 1 to {longest} characters without angle brackets")
    return words


def identifier(value: object) -> str:
    word = str(value).strip() if type(value) in (str, int) else ""
    if not re.fullmatch(r"[\w-]{1,40}", word):
        raise _MismatchError("one word of at most 40 letters, digits, `-` and `_`")
    return word


def flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise _MismatchError("true or false")
    return value


def choice(options: Sequence[str]) -> Callable[[object], str]:
    def read(value: object) -> str:
        if not isinstance(value, str) or _plain(value) not in options:
            raise _MismatchError(f"one of {', '.join(options)}")
        return _plain(value)

    return read


def number(low: float, high: float) -> Callable[[object], float]:
    def read(value: object) -> float:
        if not low <= (found := _float(value)) <= high:
            raise _MismatchError(f"a number from {low:g} to {high:g}")
        return found

    return read


def angle(value: object) -> float:
    """An angle in radians, from one in degrees."""
    return math.radians(number(-360, 360)(value))


def numbers(low: float, high: float, *counts: int) -> Callable[[object], tuple[float, ...]]:
    def read(value: object) -> tuple[float, ...]:
        values = value if isinstance(value, list) else [value]
        found = tuple(map(_float, values)) if len(values) in counts else (math.nan,)
        if not all(low <= each <= high for each in found):
            count = " or ".join(map(str, counts))
            raise _MismatchError(f"a list of {count} numbers from {low:g} to {high:g}")
        return found

    return read


def colour(value: object) -> tuple[str, Colour]:
    """A colour's name, which a code lacks, and its value."""
    word = _plain(value) if isinstance(value, str) else ""
    code = COLOURS.get(word, word)
    if not re.fullmatch("#[0-9a-f]{6}", code):
        raise _MismatchError(f'a code in quotes like "#3366cc" or one of {", ".join(COLOURS)}')
    red, green, blue = (each / 255 for each in bytes.fromhex(code[1:]))
    return (word if word in COLOURS else ""), (red, green, blue)


def _float(value: object) -> float:
    """Read a number, also from text, since YAML takes `1e-2` for that."""
    try:
        return float(value) if type(value) in (int, float, str) else math.nan  # type: ignore[arg-type]
    except (ValueError, OverflowError):
        return math.nan


def _plain(word: str) -> str:
    word = word.strip().lower()
    return _SPELLINGS.get(word, word)


def _quote(value: object) -> str:
    """Short whatever it holds: with aliases, a small file can hold a huge value."""
    if value is None:
        return "empty"
    if isinstance(value, list) and not any(isinstance(each, list | dict) for each in value):
        value = value[:5]
    elif isinstance(value, list | dict):
        return "a nested list" if isinstance(value, list) else "`key: value` pairs"
    return shown if len(shown := repr(value)) <= 50 else f"{shown[:47]}..."


def _label(entry: object) -> str:
    called = entry.get("id") or entry.get("name") if isinstance(entry, dict) else None
    return f" ({_quote(called)})" if isinstance(called, str) else ""
