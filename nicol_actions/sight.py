"""The table and the user, as far as the head and the arms know them."""

import asyncio
import math
from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import Delaunay, QhullError

from nicol_core.scene import SEATED_FACE, SEATED_HAND, TABLE_Y, TABLE_Z, TableObject, Vector
from nicol_core.skills import SkillError

_LOOK_TIMEOUT = 20.0  # s; sight is the last to get the CPU
_STALE = 2.0  # s, for a hand or a limb
# People stay where they sit while the eye looks elsewhere, and their leaving is reported.
_FORGOTTEN = 120.0  # s
_FURTHEST = 10.0  # m
_REACH = 1.0  # m from a person's face that their hand can get to
_HANDS_BELOW = TABLE_Z + 0.25  # m; nearer to the head, no eye sees its own hand


class Sight(Protocol):
    def objects(self) -> list[TableObject]:
        """The table as last seen."""

    def unnamed(self) -> list[TableObject]:
        """What else lies there, of which only place and size are known."""

    def changes(self) -> list[TableObject]:
        """What has left since the last look and, without ids, what is new, while an arm moves."""

    async def next_look(self) -> list[TableObject]:
        """The table as seen in a picture taken after this call."""


def all_things(sight: Sight) -> list[TableObject]:
    return sight.objects() + sight.unnamed()


async def look_again(sight: Sight, otherwise: str) -> list[TableObject]:
    """The next look, or a SkillError with those words if it does not come in time."""
    try:
        return await asyncio.wait_for(sight.next_look(), _LOOK_TIMEOUT)
    except TimeoutError:
        raise SkillError(otherwise) from None


class User:
    """Where the user was last seen, or else the usual seat."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._face, self._hand = SEATED_FACE, SEATED_HAND
        self._parts: list[Vector] = []
        self._face_until = self._hand_until = self._parts_until = -math.inf
        self._watched: Delaunay | None = None
        self._watched_until = -math.inf

    def see(
        self,
        face: Vector | None,
        hand: Vector | None = None,
        keypoints: Sequence[Vector] = (),
        age: float = 0.0,
    ) -> None:
        """Without a face, nobody is there. A hand that is missed for a moment is remembered."""
        until = self._clock() - age + _STALE
        self._parts = [each for each in (hand, *keypoints) if each and _credible(each)]
        self._parts_until = until
        if not face or not _credible(face):
            self._face_until = self._hand_until = -math.inf
            return
        self._face, self._face_until = face, self._clock() - age + _FORGOTTEN
        if hand and _credible(hand):
            self._hand, self._hand_until = hand, until

    def watch(self, corners: Sequence[Vector], age: float = 0.0) -> None:
        """A person within the hull of these corners would have been reported."""
        try:
            self._watched = Delaunay(np.array(corners))
        except (QhullError, ValueError, IndexError):  # They enclose nothing.
            self._watched = None
        self._watched_until = self._clock() - age + _STALE

    def is_watched(self, way: ArrayLike) -> bool:
        """Whether the face is, and each of the points (n, 3) where the user's hand might lie."""
        if self._watched is None or self._clock() >= self._watched_until:
            return False
        points, face = np.asarray(way), self.face()
        shared = (np.linalg.norm(points - face, axis=1) < _REACH) & (points[:, 2] < _HANDS_BELOW)
        return bool((self._watched.find_simplex([face, *points[shared]]) >= 0).all())

    def face(self) -> Vector:
        return self._face if self._clock() < self._face_until else SEATED_FACE

    def hand(self) -> Vector:
        """One that is not seen is taken to lie on the table's edge, before the user."""
        if self._clock() < self._hand_until:
            return self._hand
        x, _, z = SEATED_HAND
        return (x, min(max(self.face()[1], TABLE_Y[0]), TABLE_Y[1]), z)

    def seen_parts(self) -> list[Vector]:
        return self._parts if self._clock() < self._parts_until else []

    def parts(self) -> list[Vector]:
        """Every point at which some of the user is believed to be."""
        return [self.face(), self.hand(), *self.seen_parts()]


def _credible(point: Vector) -> bool:
    return math.hypot(*point) < _FURTHEST  # False for NaN too.
