"""What the avatar sees now, and what it has seen before."""

import math
from collections import deque
from collections.abc import Sequence

from nicol_chat.language.words import listed
from nicol_chat.spatial.view import attribute, called, is_place
from nicol_core.scene import TableObject
from nicol_core.skills import Call
from nicol_core.view import View

_MOST_KNOWN = 5000  # objects; those that have been out of sight longest give way
_MOST_REMEMBERED = 200  # calls, and spots where it has stood
_MOST_TOLD = 4  # changes of one kind
_MOVED, _VISITED = 0.05, 1.5  # m


class Sights:
    def __init__(self) -> None:
        self.view = View((0.0, 0.0, 0.0), 0.0)
        self.known: dict[str | int, TableObject] = {}  # each as it was last seen
        self.visible: set[str | int] = set()
        self.recent: TableObject | None = None  # what "it" means
        self.done: deque[Call] = deque(maxlen=_MOST_REMEMBERED)
        self._origins: dict[str | int, str] = {}  # what each held object was taken from
        self._stood: deque[Sequence[float]] = deque(maxlen=_MOST_REMEMBERED)

    @property
    def held(self) -> TableObject | None:
        return self.known.get(self.view.held)

    def look(self, view: View | None) -> None:
        if view is None or view is self.view:
            return
        if view.held in self.known and (on := attribute(self.known[view.held], "on")):
            self._origins = {view.held: on}
        self.view, self.visible = view, {thing.id for thing in view.objects}
        unseen = [thing for thing in self.known.values() if thing.id not in self.visible]
        self.known = {thing.id: thing for thing in [*unseen[-_MOST_KNOWN:], *view.objects]}
        if not self._stood or self._stood[-1] != view.position[:2]:
            self._stood.append(view.position[:2])

    def changes(self, view: View | None) -> list[str]:
        """Looks, and tells what others have done since the last look."""
        before, first = self.view, not self._stood
        known = self.known
        self.look(view)
        now = self.view
        if first or now is before:
            return []
        walked = math.dist(before.position, now.position) > _MOVED
        turned = abs(math.remainder(now.heading - before.heading, math.tau)) > 0.02
        again = [(known[t.id], t) for t in now.objects if t.id in known and t.id != now.held]
        kinds = {
            "Moved": [b for a, b in again if _moved(a, b) and a.id != before.held],
            "Rotated or scaled": [b for a, b in again if _shape(a) != _shape(b)],
            "Put down": [b for a, b in again if a.id == before.held],
            "Taken up": [t for t in now.objects if t.id == now.held != before.held],
        }
        if not (walked or turned):  # Otherwise it is only the view that has changed.
            kinds["New in view"] = [t for t in now.objects if t.id not in known]
            kinds["No longer in view"] = [t for t in before.objects if t.id not in self.visible]
        told = ["The user has moved or turned us."] * (walked or turned)
        for change, things in kinds.items():
            names = [f"the {called(thing)}" for thing in things[:_MOST_TOLD]]
            names += [f"{len(things) - _MOST_TOLD} more"] * (len(things) > _MOST_TOLD)
            told += [f"{change}, not by me: {listed(names)}."] * bool(names)
        return told

    def current(self, thing: TableObject) -> TableObject:
        return self.known.get(thing.id, thing)

    def support(self, thing: TableObject) -> TableObject | None:
        """What it rests on, or was taken from."""
        on = attribute(self.current(thing), "on")
        return self.known.get(on or self._origins.get(thing.id, "") * (thing.id == self.view.held))

    def riders(self, thing: TableObject) -> list[TableObject]:
        """What rests directly on it."""
        return [each for each in self.known.values() if attribute(each, "on") == thing.id]

    def visited(self, place: TableObject) -> bool:
        return any(math.dist(spot, place.position[:2]) < _VISITED for spot in self._stood)


def movable(thing: TableObject) -> bool:
    return not is_place(thing) and not attribute(thing, "fixed")


def adjustable(thing: TableObject) -> bool:
    """Whether it is likely that it can be rotated and scaled."""
    return movable(thing) or bool(attribute(thing, "front"))


def _moved(before: TableObject, now: TableObject) -> bool:
    return _shape(before) == _shape(now) and math.dist(before.position, now.position) > _MOVED


def _shape(thing: TableObject) -> list[str]:
    return [attribute(thing, key) for key in ("front", "top", "scale")]
