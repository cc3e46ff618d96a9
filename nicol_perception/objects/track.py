"""One thing, as all looks so far have shown it."""

import math
from collections import defaultdict, deque
from dataclasses import dataclass

from nicol_core.scene import DOUBTFUL, PERHAPS, TABLE_Z, TableObject, Vector
from nicol_core.shape import Shape
from nicol_perception.objects.naming import Name
from nicol_perception.objects.sighting import Sighting
from nicol_perception.objects.spots import Look, RememberedTable

_RAISED = 0.005  # m
_ALIKE = 0.72  # cosine
_SIDES = 16  # from which a place is remembered
_MEMORY = 0.7  # the weight that each look leaves to the votes before it


@dataclass(frozen=True)
class Measurement:
    """A shape, and the state of its track when it was taken."""

    shape: Shape | None
    position: Vector
    changes: int
    name: str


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
            self.best = max(
                self._weights, key=lambda w: self._weights[w] * (2 if w == self.best else 1)
            )


class Track:
    def __init__(self, identity: str, sighting: Sighting, memory: RememberedTable) -> None:
        self.id, self.sighting = identity, sighting
        self.memories: deque[RememberedTable] = deque(maxlen=_SIDES)
        self.doubts = 0
        self.changes = 0  # of its place or its looks; after one, it may be a twin
        self.disputed = False  # a look has not found it as it was, but could not be sure
        self.handled = -math.inf  # when someone put it where it is
        self.assumed = False  # Only the robot's hand has told of its place.
        self.measured: Measurement | None = None
        self._names, self._colours = _Votes(), _Votes()
        self._sure: set[str] = set()  # the names that a look has given it without doubt
        self._possible: dict[str, None] = {}  # the other names that looks have allowed, in order
        self._called = ""  # the one of those by which the user has asked for it
        self.see(sighting, memory)

    @property
    def name(self) -> str:
        return self._called or self._names.best

    @property
    def doubtful(self) -> bool:
        return bool(self.name) and self.name not in self._sure

    @property
    def other_names(self) -> list[str]:
        if self._called or (self.name and not self.doubtful):
            return []
        return [name for name in self._possible if name != self.name]

    @property
    def thing(self) -> TableObject:
        seen, colour = self.sighting, f"colour: {self._colours.best}"
        others = (PERHAPS + name for name in self.other_names)
        attributes = (colour, *([DOUBTFUL] if self.doubtful else []), *others)
        shape = self.measured.shape if self.measured else None
        x, y, z = seen.position
        if shape and shape.bottom > TABLE_Z + _RAISED:  # The box was taken to rest on the table.
            x, y, z = shape.centre
        return TableObject(self.id, self.name, (x, y, z), seen.size, attributes, shape)

    def note_shape(self, shape: Shape | None) -> None:
        self.measured = Measurement(shape, self.sighting.position, self.changes, self.name)

    def continues(self, identity: str, earlier: "Track | None") -> None:
        """It is what the robot has carried here, however it looks now."""
        self.id = identity
        if earlier and earlier.name:
            self._names, self._sure = earlier._names, earlier._sure
            self._possible, self._called = earlier._possible, earlier._called

    def call(self, name: str) -> None:
        """The user's word decides between the names that its looks allow."""
        if name in self.other_names:
            self._called = name

    def assumed_at(self, thing: TableObject, look: Look) -> "Track":
        """It is where the robot has let go of it, although no look shows that."""
        shape = thing.solid.resting_at(*thing.position[:2], TABLE_Z)
        self.sighting = look.moved(self.sighting, shape.centre)
        self.memories.clear()
        self.memories.append(look.memory(self.sighting))
        self.note_shape(shape)
        self.assumed = True
        return self

    def stays(self, look: Look) -> None:
        """Whatever its place shows now is how it looks."""
        self.memories.clear()
        self.memories.append(look.memory(look.moved(self.sighting, self.sighting.position)))

    def see(self, sighting: Sighting, memory: RememberedTable) -> None:
        self.sighting, self.assumed = sighting, False
        self.memories.append(memory)
        self._vote(sighting.name)
        self._colours.add(sighting.look.colour)

    def rename(self, name: Name) -> None:
        self._names, self._sure = _Votes(), set()
        self._possible, self._called = {}, ""
        self._vote(name)

    def _vote(self, name: Name) -> None:
        self._names.add(name.text, name.score)
        self._possible |= dict.fromkeys(filter(None, [name.text, *name.others]))
        if not name.doubtful:
            self._sure.add(name.text)

    def resembles(self, sighting: Sighting) -> bool:
        if self.name and self.name == sighting.name.text:
            return True
        if self.name and sighting.name.text and not (self.doubtful or sighting.name.doubtful):
            return False
        return self.sighting.look.likeness(sighting.look) >= _ALIKE
