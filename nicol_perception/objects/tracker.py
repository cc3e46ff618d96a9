"""Gives things ids and names that last from look to look."""

import math
from collections.abc import Collection, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from nicol_core.restart_state import RestartState
from nicol_core.scene import MAX_OBJECTS, TableObject
from nicol_core.supports import with_supports
from nicol_perception.objects.carried import Carried
from nicol_perception.objects.identities import Identities
from nicol_perception.objects.sighting import Sighting
from nicol_perception.objects.spots import Look, Spot
from nicol_perception.objects.track import Track

_SAME_PLACE = 0.05  # m
_NUDGE = 0.25  # m that a hand may have moved a thing while it hides where that was
_MOVED = 0.04  # m
_PILE = 0.7  # of a container's span, from which a box is around it and not around its contents
_DOUBTS = 2  # looks in a row that must disagree before a track ends
_UNLIKE, _IMPOSSIBLE = 3.0, 1000.0  # costs, beside distances in m


class Tracker:
    def __init__(self) -> None:
        self.tracks: list[Track] = []  # also of things that have no name
        self._carried = Carried()
        self._ids = Identities(RestartState("identities"))

    @property
    def objects(self) -> list[TableObject]:
        return [thing for thing in self._things() if thing.name]

    @property
    def unnamed(self) -> list[TableObject]:
        return [thing for thing in self._things() if not thing.name]

    @property
    def in_doubt(self) -> bool:
        """Another look is needed to tell a change from a flicker."""
        return self._carried.expected or any(track.doubts for track in self.tracks)

    def handled(self, thing: TableObject) -> None:
        """The robot's hand holds it, or has let go of it there."""
        self._carried.hear(thing, self.tracks)

    def called(self, thing: TableObject) -> None:
        """The user has used one of its other names."""
        for track in self.tracks:
            if track.id == thing.id:
                track.call(thing.name)

    def update(self, seen: Sequence[Sighting], look: Look) -> list[Track]:
        """The tracks that are new or have moved.

        One ends only when its place is in plain view, has changed, and shows nothing like it.
        """
        seen = [look.judged(each, self._knows(each)) for each in seen]
        spots = [look.spot(track.sighting, track.memories) for track in self.tracks]
        costs = np.array(
            [[_cost(*pair, each) for each in seen] for pair in zip(self.tracks, spots, strict=True)]
        ).reshape(len(self.tracks), len(seen))
        pairs = zip(*linear_sum_assignment(costs), strict=True)
        matches = {row: seen[column] for row, column in pairs if costs[row, column] < _IMPOSSIBLE}
        new, moved = [each for each in seen if each.clear], []
        contents = [thing for thing in self._things() if thing.container]
        containers = {thing.container for thing in contents} | self._carried.containers
        piled = containers | {thing.id for thing in contents}
        for row, (track, spot) in enumerate(zip(self.tracks, spots, strict=True)):
            match = matches.get(row)
            if look.after_reach and track.id in piled and not (match and track.resembles(match)):
                # What the robot has added to a container hides it, and what lay in it before.
                track.stays(look)
                if match and match in new and _is_whole_pile(match, track, containers):
                    new.remove(match)
                continue
            # Half a pear beside a hand is easily taken for something else.
            trusted = match and match.clear and (not spot.hidden or track.resembles(match))
            gone = _replaced(track, spot, match) if match else _is_vacated(spot)
            track.doubts = track.doubts + 1 if gone else 0
            if gone and not match and spot.familiar and spot.bare and not look.hand_moves:
                track.doubts = _DOUBTS  # The pixels are the second opinion.
            if spot.exposed or (match and match.clear):
                agrees = bool(match and match.clear and track.resembles(match))
                track.disputed = not agrees and (spot.changed or not spot.familiar)
            # A label for the very same pixels is no second opinion.
            if match and trusted and not gone and (spot.changed or not spot.familiar):
                if shifted := _distance(track, match) > _MOVED and not spot.shows(match):
                    moved.append(track)
                if shifted or spot.changed:
                    track.memories.clear()
                    track.changes += 1
                track.see(match, look.memory(match))
            if match in new and track.doubts < _DOUBTS:
                new.remove(match)
        self.tracks = [track for track in self.tracks if track.doubts < _DOUBTS]
        room = MAX_OBJECTS - len(self.tracks)
        born = [Track(self._ids(e.name.text, e.position), e, look.memory(e)) for e in new[:room]]
        unseen = self._carried.settle(born, self.tracks, look)
        self.tracks += [*born, *unseen]
        self._ids.note([track.thing for track in self.tracks])
        return born + moved

    def _things(self) -> list[TableObject]:
        return with_supports([track.thing for track in self.tracks]) + self._carried.held

    def _knows(self, seen: Sighting) -> bool:
        return bool(seen.name.text) or any(t.name and t.resembles(seen) for t in self.tracks)


def _distance(track: Track, sighting: Sighting) -> float:
    return math.dist(track.sighting.position[:2], sighting.position[:2])


def _is_whole_pile(sighting: Sighting, track: Track, containers: Collection[str]) -> bool:
    return track.id in containers and sighting.look.span > _PILE * track.sighting.look.span


def _is_vacated(spot: Spot) -> bool:
    """A place that something new partly fills is not bare, but the thing has gone all the same."""
    return spot.exposed and (spot.changed or spot.unlike)


def _replaced(track: Track, spot: Spot, match: Sighting) -> bool:
    """Whether another thing lies there now.

    From a new side, another label is more often the model's fault than another thing.
    """
    if not match.clear or spot.hidden or track.resembles(match):
        return False
    return spot.changed or not (spot.familiar or track.sighting.look.same_colour(match.look))


def _cost(track: Track, spot: Spot, sighting: Sighting) -> float:
    distance, alike = _distance(track, sighting), track.resembles(sighting)
    if distance < _SAME_PLACE or spot.shows(sighting):
        return distance if alike else distance + _UNLIKE
    # It can have left only a place that is now seen to be without it, or that a hand is at.
    left = distance < _NUDGE if spot.hidden else spot.changed and spot.exposed
    return distance if alike and sighting.clear and left else _IMPOSSIBLE
