"""Turns one sight of the scene after another into what has changed."""

import math
from collections import Counter
from collections.abc import Sequence

from nicol_chat.memory.entry import FIRST_SIGHT, Entry, clipped
from nicol_chat.scene.view import called
from nicol_chat.wording import capitalised, listed
from nicol_core.scene import TableObject

_MOVED = 0.1  # m; well above what sight is off by
_RESIZED = 1.5  # times its smallest side and its largest, which turning it does not bring about
_MOST_NAMED = 8
_MOST_TRACKED = 5000  # objects that are out of sight


class SceneWatch:
    def __init__(self) -> None:
        self._known: dict[str | int, TableObject] = {}  # each as it was last noted
        self._begun = False

    def changes(self, objects: Sequence[TableObject], whole: bool) -> list[Entry]:
        """Unless the objects are the `whole` scene, none counts as added or removed."""
        if not self._begun and not objects:  # Sight may still be starting.
            return []
        old, found = self._known, []

        def names_of(things: Sequence[TableObject]) -> list[str]:
            """The avatar's things have their state among their attributes."""
            return [thing.full_name if whole else called(thing) for thing in things]

        if not self._begun:
            where = "on the table" if whole else "in view"
            found.append((FIRST_SIGHT, f"At first, {_were(names_of(objects))} {where}."))
        elif whole:
            # By name, since an object that was hidden for a moment may get another id.
            before, now = (Counter(t.full_name for t in each) for each in (old.values(), objects))
            for about, names, what in (
                ("removed", before - now, "removed from"),
                ("added", now - before, "added to"),
            ):
                if names:
                    found.append((about, f"{_were(list(names.elements()))} {what} the table."))
        again = [(old[t.id], t) for t in objects if t.id in old and old[t.id].name == t.name]
        moved = [new for last, new in again if math.dist(last.position, new.position) > _MOVED]
        resized = [new for last, new in again if not whole and _resized(last, new)]
        for about, things in (("moved", moved), ("resized", resized)):
            if things:
                found.append((about, f"{_were(names_of(things))} {about}."))
        # A slow drift adds up, since an object's place is only renewed when it is noted.
        same = {last.id: last for last, _ in again}
        same |= {thing.id: thing for thing in (*moved, *resized)}
        seen = {thing.id: thing for thing in objects} | same
        self._known = seen if whole else dict(list((old | seen).items())[-_MOST_TRACKED:])
        self._begun = True
        return [Entry("scene", clipped(capitalised(text)), about) for about, text in found]


def _resized(last: TableObject, new: TableObject) -> bool:
    if not (all(last.size) and all(new.size)):
        return False
    ratios = [pick(new.size) / pick(last.size) for pick in (min, max)]
    return min(ratios) >= _RESIZED or max(ratios) <= 1 / _RESIZED


def _were(names: list[str]) -> str:
    shown = [f"the {name}" for name in names[:_MOST_NAMED]]
    if len(names) > len(shown):
        shown.append(f"{len(names) - len(shown)} more")
    return f"{listed(shown)} {'were' if names[1:] else 'was'}"
