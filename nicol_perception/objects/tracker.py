"""Gives things ids and names that last from look to look."""

import math
from collections import defaultdict, deque
from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from nicol_core.keep import Keep
from nicol_core.scene import DOUBTFUL, MAX_OBJECTS, TableObject
from nicol_perception.objects.identities import Identities
from nicol_perception.objects.naming import Name
from nicol_perception.objects.sighting import Sighting
from nicol_perception.objects.spots import Look, Memory, Spot

_SAME_PLACE = 0.05  # m
_NUDGE = 0.25  # m that a hand may have moved a thing while it hides where that was
_MOVED = 0.04  # m
_ALIKE = 0.72  # cosine
_SIDES = 16  # from which a place is remembered
_DOUBTS = 2  # looks in a row that must disagree before a track ends
_MEMORY = 0.7  # the weight that each look leaves to the votes before it
_UNLIKE, _IMPOSSIBLE = 3.0, 1000.0  # costs, beside distances in m


class _Votes:
    def __init__(self) -> None:
        self.best = ""
        self._weights: dict[str, float] = defaultdict(float)

    def add(self, word: str, weight: float = 1.0) -> None:
        if word:
            for each in self._weights:
                self._weights[each] *= _MEMORY
            # What was reported counts double, so that one odd look changes nothing.
            self._weights[word] += weight
            self.best = max(self._weights, key=lambda w: self._weights[w] * (1 + (w == self.best)))


class Track:
    def __init__(self, identity: str, sighting: Sighting, memory: Memory) -> None:
        self.id = identity
        self.memories: deque[Memory] = deque(maxlen=_SIDES)
        self.doubts = 0
        self.changes = 0  # of its place or its looks; after one, it may be a twin
        self.disputed = False  # a look has not found it as it was, but could not be sure
        self.handled = -math.inf  # when someone put it where it is
        self._names, self._colours = _Votes(), _Votes()
        self._sure: set[str] = set()  # the names that a look has given it without doubt
        self.see(sighting, memory)

    @property
    def name(self) -> str:
        return self._names.best

    @property
    def doubtful(self) -> bool:
        return bool(self.name) and self.name not in self._sure

    @property
    def thing(self) -> TableObject:
        seen, colour = self.sighting, f"colour: {self._colours.best}"
        attributes = (colour, DOUBTFUL) if self.doubtful else (colour,)
        return TableObject(self.id, self.name, seen.position, seen.size, attributes)

    def see(self, sighting: Sighting, memory: Memory) -> None:
        self.sighting = sighting
        self.memories.append(memory)
        self._vote(sighting.name)
        self._colours.add(sighting.look.colour)

    def rename(self, name: Name) -> None:
        self._names, self._sure = _Votes(), set()
        self._vote(name)

    def _vote(self, name: Name) -> None:
        self._names.add(name.text, name.score)
        if not name.doubtful:
            self._sure.add(name.text)

    def resembles(self, sighting: Sighting) -> bool:
        if self.name and self.name == sighting.name.text:
            return True
        if self.name and sighting.name.text and not (self.doubtful or sighting.name.doubtful):
            return False
        return self.sighting.look.likeness(sighting.look) >= _ALIKE


class Tracker:
    def __init__(self) -> None:
        self.tracks: list[Track] = []  # also of things that have no name
        self._ids = Identities(Keep("identities"))

    @property
    def objects(self) -> list[TableObject]:
        return [track.thing for track in self.tracks if track.name]

    @property
    def unnamed(self) -> list[TableObject]:
        return [track.thing for track in self.tracks if not track.name]

    @property
    def in_doubt(self) -> bool:
        """Another look is needed to tell a change from a flicker."""
        return any(track.doubts for track in self.tracks)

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
        for row, (track, spot) in enumerate(zip(self.tracks, spots, strict=True)):
            match = matches.get(row)
            # Half a pear beside a hand is easily taken for something else.
            trusted = match and match.clear and (not spot.hidden or track.resembles(match))
            gone = _replaced(track, spot, match) if match else spot.changed and spot.exposed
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
        self.tracks += born
        self._ids.note([track.thing for track in self.tracks])
        return born + moved

    def _knows(self, seen: Sighting) -> bool:
        return bool(seen.name.text) or any(t.name and t.resembles(seen) for t in self.tracks)


def _distance(track: Track, sighting: Sighting) -> float:
    return math.dist(track.sighting.position[:2], sighting.position[:2])


def _replaced(track: Track, spot: Spot, match: Sighting) -> bool:
    """From a new side, another label is more often the model's fault than another thing."""
    if not match.clear or spot.hidden or track.resembles(match):
        return False
    return spot.changed or not (spot.familiar or track.sighting.look.same_colour(match.look))


def _cost(track: Track, spot: Spot, sighting: Sighting) -> float:
    distance, alike = _distance(track, sighting), track.resembles(sighting)
    if distance < _SAME_PLACE or spot.shows(sighting):
        return distance + _UNLIKE * (not alike)
    # It can have left only a place that is now seen to be without it, or that a hand is at.
    left = distance < _NUDGE if spot.hidden else spot.changed and spot.exposed
    return distance if alike and sighting.clear and left else _IMPOSSIBLE
