"""The lines of a log, which docs/studies.md describes.

Every later release must read what this one writes. Add keys and kinds of record freely, as readers
pass over those that they do not know. Raise VERSION only if an older reader would misread a log.
"""

from collections.abc import Iterable
from typing import Any

from nicol_core.errors import NicolError
from nicol_core.scene import TableObject

FORMAT, VERSION = "nicol-log", 1

Entry = dict[str, Any]  # one line

_KINDS = {
    str: "text",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    list: "a list",
    dict: "an object",
}


def write_things(things: Iterable[TableObject]) -> list[Entry]:
    """The objects as in `GET /api/state`. JSON has no NaN, so an object with one is left out."""
    return [
        {"id": thing.id, "name": thing.name}
        | {axis: round(value, 4) for axis, value in zip("xyz", thing.position, strict=True)}
        | {"size": [round(side, 4) for side in thing.size], "attributes": list(thing.attributes)}
        for thing in things
        if all(_fits(value, float) for value in (*thing.position, *thing.size))
    ]


def read_things(entries: Iterable[Entry]) -> tuple[TableObject, ...]:
    things = []
    for entry in entries:
        require(entry, name=str, x=float, y=float, z=float, size=[float], attributes=[str])
        if not isinstance(entry.get("id"), str | int) or len(entry["size"]) != 3:
            raise NicolError('an object needs an "id", and three lengths as its "size".')
        place, attributes = (entry["x"], entry["y"], entry["z"]), tuple(entry["attributes"])
        things.append(
            TableObject(entry["id"], entry["name"], place, tuple(entry["size"]), attributes)
        )
    return tuple(things)


def require(entry: Entry, **kinds: type | list[type]) -> None:
    """Refuses an entry that lacks one of these values. `[str]` is a list of texts."""
    for key, kind in kinds.items():
        value = entry.get(key)
        if not isinstance(kind, list):
            if not _fits(value, kind):
                raise NicolError(f'"{key}" must be {_KINDS[kind]}.')
        elif not isinstance(value, list) or not all(_fits(each, kind[0]) for each in value):
            raise NicolError(f'"{key}" must be a list, with {_KINDS[kind[0]]} in each place.')


def _fits(value: Any, kind: type) -> bool:
    if kind is float:
        return isinstance(value, int | float) and type(value) is not bool and abs(value) < 1e12
    return type(value) is kind
