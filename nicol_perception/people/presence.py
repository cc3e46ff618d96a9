"""Who the user is, and when one arrives and leaves. A place is between the shoulders."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from nicol_core.body import Array
from nicol_core.camera import Camera
from nicol_core.scene import TABLE_CENTRE, TABLE_X, TABLE_Y, TABLE_Z
from nicol_perception.people.figure import UP, length, unit

_COMES, _GOES = 1.0, 1.5  # m from the table's edge
_LOWEST = TABLE_Z - 0.2  # A doll or a photo on the table seems far away, and so lower than this.
_STEP, _STAY = 0.4, 0.8  # m within which someone stays, and s until that is an arrival
_PACE = 1.0  # m/s at which a person may have moved unseen
_OUTSHINES, _FOR = 1.25, 2.0  # times the user's prominence, and s, for another to take over
_MISSED, _UNSEEN = 2.5, 120.0  # s until a user has left: with the place in view, and without
_HEAD_ROOM, _ELBOW_ROOM = 0.3, 0.25  # m around a place that must show
_TURNED = 0.05  # rad


@dataclass
class Person:
    place: Array
    seen: float  # when last
    stay: tuple[Array, float]  # where and since when
    arrived: bool = False
    missed: float = 0.0  # s for which the place has been seen empty
    others: list[Array] = field(default_factory=list)  # who were seen at the same time
    outshone: float = math.inf  # since when
    home: tuple[Array, Camera] | None = None  # the last place in full view, and from where


class Presence:
    def __init__(self) -> None:
        self.person: Person | None = None  # the user, or someone who may turn out to be
        self._time = 0.0

    @property
    def user(self) -> Person | None:
        return self.person if self.person and self.person.arrived else None

    def see(
        self, time: float, camera: Camera, places: Sequence[Array], hidden: bool = False
    ) -> int | None:
        """Which of the places is the person's. `hidden`: something may be in the way."""
        passed, self._time = time - self._time, time
        newcomers = [i for i, place in enumerate(places) if _near(place, _COMES)]
        best = max(newcomers, key=lambda i: _prominence(places[i]), default=None)
        person = self.person
        index = _recognise(person, time, places) if person else None
        if person and index is None:
            if not hidden and _in_view(person, camera):
                person.missed += min(passed, _MISSED / 2)  # One look is never enough.
            if person.arrived and person.missed < _MISSED and time - person.seen < _UNSEEN:
                return None
            if best is None and time - person.seen < _STAY:
                return None
            person = None
        elif person and index is not None and len(places) > 1:
            if best is None or _prominence(places[best]) < _OUTSHINES * _prominence(places[index]):
                person.outshone = math.inf
            elif time - person.outshone >= _FOR or not person.arrived:
                person = None
            else:
                person.outshone = min(person.outshone, time)
        if not person:
            index = best
            person = None if best is None else Person(places[best], time, (places[best], time))
        self.person = person
        if person and index is not None:
            _update(person, time, camera, places[index])
            if len(places) > 1:
                person.others = [place for i, place in enumerate(places) if i != index]
        return index

    def alone(self) -> None:
        """A search of the whole picture has shown nobody else."""
        if self.person:
            self.person.others, self.person.outshone = [], math.inf

    def change_camera(self) -> None:
        """Two cameras may disagree about a place, so the new one has to find the user."""
        if self.person:
            self.person.home, self.person.others = None, []


def _recognise(person: Person, time: float, places: Sequence[Array]) -> int | None:
    reach = _STEP + _PACE * (time - person.seen)
    gaps = {
        index: gap
        for index, place in enumerate(places)
        if (gap := _apart(place, person.place)) < reach
        and _near(place, _GOES if person.arrived else _COMES)
        and all(gap < _apart(place, other) for other in person.others)
    }
    return min(gaps, key=gaps.__getitem__, default=None)


def _update(person: Person, time: float, camera: Camera, place: Array) -> None:
    person.place, person.seen, person.missed = place, time, 0.0
    if _apart(place, person.stay[0]) > _STEP:
        person.stay = place, time
    person.arrived |= time - person.stay[1] >= _STAY
    # The place of someone who walks out of the picture stays within it.
    if not person.home or _shows(camera, place):
        person.home = place, camera


def _in_view(person: Person, camera: Camera) -> bool:
    if not person.home:
        return True
    place, then = person.home
    return length(camera.rotation[:, 2] - then.rotation[:, 2]) < _TURNED or _shows(camera, place)


def _shows(camera: Camera, place: Array) -> bool:
    aside = _ELBOW_ROOM * unit(np.cross(place - camera.position, UP))
    return all(camera.sees(place + offset) for offset in (aside, -aside, _HEAD_ROOM * UP))


def _near(place: Array, most: float) -> bool:
    nearest = np.array([np.clip(place[0], *TABLE_X), np.clip(place[1], *TABLE_Y)])
    return bool(place[2] > _LOWEST) and _apart(place, nearest) < most


def _prominence(place: Array) -> float:
    """How large the person would seem from the robot's side of the working area."""
    return 1 / (0.3 + _apart(place, np.array(TABLE_CENTRE)))


def _apart(a: Array, b: Array) -> float:
    return length(a[:2] - b[:2])
