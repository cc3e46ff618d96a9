"""What the robot's hand has taken from the table, until a look has found it there again."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from nicol_core.scene import TableObject
from nicol_perception.objects.spots import Look
from nicol_perception.objects.track import Track

_SAME_PLACE = 0.05  # m from where it was let go, within which anything new is it
_ROLLS = 0.3  # m, within which something new of its size and colour is it
_SIZES = 1.6  # the ratio between two measurements of one thing, at most
_LOOKS = 2  # of its place, after which one that is not found is given up


@dataclass
class _Away:
    thing: TableObject  # as the arms have told of it
    track: Track | None  # None if sight has been restarted since
    looks: int = 0


class Carried:
    def __init__(self) -> None:
        self._away: dict[str, _Away] = {}

    @property
    def held(self) -> list[TableObject]:
        return [
            replace(each.thing, name=each.track.name) if each.track else each.thing
            for each in self._away.values()
            if each.thing.held
        ]

    @property
    def expected(self) -> bool:
        """Whether something was let go, and a further look may still find it."""
        return any(each.looks for each in self._away.values())

    @property
    def containers(self) -> set[str]:
        """The ids of those into which something has just been let go."""
        return {each.thing.container for each in self._away.values()}

    def hear(self, thing: TableObject, tracks: list[Track]) -> None:
        """Takes its track out of `tracks`."""
        earlier = self._away.get(identity := str(thing.id))
        track = next((each for each in tracks if each.id == identity), None)
        if not (thing.held or earlier):  # It was let go before sight began.
            return
        if track:
            tracks.remove(track)
        self._away[identity] = _Away(thing, track or (earlier.track if earlier else None))

    def settle(self, born: Sequence[Track], tracks: list[Track], look: Look) -> list[Track]:
        """Gives new tracks the ids of what was let go. Returns what the detector has missed.

        A thing in a container is easily missed. The hand has felt it up to there, so unless it
        shows elsewhere, it is taken to be there. If a later one knocks it out, it leaves `tracks`.
        On the table, a missed thing is taken to be at its place only if the pixels show something.
        """
        unseen, free = [], list(born)
        for identity, away in list(self._away.items()):
            thing, old = away.thing, away.track
            if thing.held:
                continue
            fitting = [each for each in free if _may_be(each, away)]
            if fitting:
                new = min(fitting, key=lambda each: _apart(each, thing))
                new.continues(identity, old)
                free.remove(new)
            elif old and any(each.id == thing.container for each in tracks):
                unseen.append(old.assumed_at(thing, look))
            elif (looks := away.looks + 1) < _LOOKS:
                away.looks = looks
                continue
            elif old and _fills_its_place(old, thing, [*tracks, *born], look):
                unseen.append(old.assumed_at(thing, look))
            del self._away[identity]
        for old in [each for each in tracks if each.assumed and look.after_reach]:
            if fallen := next((new for new in free if _has_rolled(old, new, old.thing)), None):
                fallen.continues(old.id, old)
                free.remove(fallen)
                tracks.remove(old)
        return unseen


def _apart(track: Track, thing: TableObject) -> float:
    return math.dist(track.sighting.position[:2], thing.position[:2])


def _fills_its_place(old: Track, thing: TableObject, others: Sequence[Track], look: Look) -> bool:
    spot = look.spot(look.moved(old.sighting, thing.position), old.memories)
    taken = any(spot.shows(each.sighting) for each in others)
    return spot.exposed and not (spot.bare or taken)


def _has_rolled(old: Track, new: Track, thing: TableObject) -> bool:
    """Whether it has rolled from where `thing` was let go.

    Its name may differ from another side.
    """
    alike = old.sighting.look.likeness(new.sighting.look, margin=_SIZES) > 0
    return alike and _apart(new, thing) < _ROLLS


def _may_be(track: Track, away: _Away) -> bool:
    if away.track and away.track.resembles(track.sighting):
        return True
    if away.track and _has_rolled(away.track, track, away.thing):
        return True
    larger = max(track.sighting.size) > 2 * max(away.thing.size)
    return _apart(track, away.thing) < _SAME_PLACE and not larger
