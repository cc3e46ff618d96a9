"""Whether a hand that stands up was put there to stop the robot."""

import math

from nicol_core.body import Array
from nicol_perception.people.figure import Figure, known, length
from nicol_perception.people.phases import FLOWN, Trail
from nicol_perception.people.signs import upright_before_chest, upright_beside_head
from nicol_perception.people.waves import raised

_LOWERED = 1.0  # s for which a hand is out of the picture, and not just missed


class StopSign:
    """The stop gesture of one hand.

    One that holds a fork or has just waved hello looks the same.
    """

    def __init__(self, trail: Trail) -> None:
        self.trail = trail
        self._place: Array | None = None
        self._seen = math.inf  # when last, or else when the person was first seen
        self._meant = False  # It has been moved to its place, and not by a greeting.
        self._answers = False  # And that while the robot was busy.
        self._lowered = self._greets = self._waving = False

    def add(self, figure: Figure, busy: bool, waving: bool) -> None:
        """`busy`: the robot speaks or acts. `waving`: the person's wave is going on."""
        side = self.trail.side
        begins, self._waving = waving and not self._waving, waving
        self._seen = min(self._seen, figure.time)
        if not known(hand := figure.flat_at(side, "hand")):
            self._lowered |= figure.time - self._seen > _LOWERED
            return
        if self._lowered or (self._place is not None and length(hand - self._place) > FLOWN):
            self._place, self._meant, self._answers = hand, True, busy
        elif self._place is None:  # Someone may come into view with a hand up already.
            self._place, self._meant = hand, busy
        self._seen, self._lowered = figure.time, False
        self._greets = waving and raised(figure, side) and (not busy if begins else self._greets)
        if self._greets:
            self._place, self._meant = hand, False

    def shows(self, figure: Figure) -> bool:
        """Things are held before the chest too, so a hand there must answer the robot's doing."""
        side = self.trail.side
        return self._meant and (
            upright_beside_head(figure, side)
            or (self._answers and upright_before_chest(figure, side))
        )
