"""Things that sight cannot name, or names with doubt."""

from collections.abc import Sequence
from dataclasses import replace

from nicol_chat.wording import listed
from nicol_core.scene import DOUBTFUL, NAMELESS, TableObject

_SMALL, _BIG = 0.08, 0.16  # m along the longest side


def described(thing: TableObject) -> TableObject:
    """Called such as "small purple thing", so that it can be spoken of and asked for."""
    name = " ".join([*_looks(thing), "thing"])
    return replace(thing, name=name, attributes=(*thing.attributes, NAMELESS))


def is_nameless(thing: TableObject) -> bool:
    return NAMELESS in thing.attributes


def is_doubtful(thing: TableObject) -> bool:
    return DOUBTFUL in thing.attributes


def stranger(thing: TableObject) -> str:
    return f"something {listed(_looks(thing))} that I don't know"


def uncertainties(things: Sequence[TableObject]) -> list[str]:
    """Sentences on unsure names, for the model that speaks."""
    notes = [f"I don't know what the {t.name} is." for t in things if is_nameless(t)]
    notes += [f"I am not sure that the {t.name} is one." for t in things if is_doubtful(t)]
    return list(dict.fromkeys(notes))


def _looks(thing: TableObject) -> list[str]:
    length = max(thing.size)
    size = "small" if length < _SMALL else "big" if length > _BIG else ""
    return [word for word in (size, thing.colour) if word]
