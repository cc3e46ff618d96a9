"""What the avatar sees now, and what it has seen before."""

import math

from nicol_chat.scene.view import attribute, called
from nicol_chat.wording import listed
from nicol_core.scene import TableObject
from nicol_core.view import AvatarView

_MOST_KNOWN = 5000  # objects; those that have been out of sight longest give way
_MOST_TOLD = 4  # changes of one kind
_MOVED = 0.05  # m


class Sights:
    def __init__(self) -> None:
        self.view: AvatarView | None = None
        self.known: dict[str | int, TableObject] = {}  # each as it was last seen

    def look(self, view: AvatarView | None) -> None:
        if view is None or view is self.view:
            return
        self.view, visible = view, {thing.id for thing in view.objects}
        unseen = [thing for thing in self.known.values() if thing.id not in visible]
        self.known = {thing.id: thing for thing in [*unseen[-_MOST_KNOWN:], *view.objects]}

    def changes(self, now: AvatarView | None) -> list[str]:
        """Looks, and tells what others have done since the last look."""
        before, known = self.view, self.known
        self.look(now)
        if not before or not now or now is before:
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
        told = []
        if walked or turned:  # Then it is only the view that has changed.
            told.append("The user has moved or turned us.")
        else:
            visible = {thing.id for thing in now.objects}
            kinds["New in view"] = [t for t in now.objects if t.id not in known]
            kinds["No longer in view"] = [t for t in before.objects if t.id not in visible]
        for change, things in kinds.items():
            names = [f"the {called(thing)}" for thing in things[:_MOST_TOLD]]
            if len(things) > _MOST_TOLD:
                names.append(f"{len(things) - _MOST_TOLD} more")
            if names:
                told.append(f"{change}, not by me: {listed(names)}.")
        return told


def _moved(before: TableObject, now: TableObject) -> bool:
    return _shape(before) == _shape(now) and math.dist(before.position, now.position) > _MOVED


def _shape(thing: TableObject) -> list[str]:
    return [attribute(thing, key) for key in ("front", "top", "scale")]
