"""From camera frames to the user and their gestures, running the model only when it is needed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from nicol_core.body import Array
from nicol_core.camera import Camera
from nicol_core.scene import TableObject
from nicol_perception.people.figure import SEEN, Figure, outline
from nicol_perception.people.gestures import Gesture, GestureReader
from nicol_perception.people.pose import Pose, PoseModel
from nicol_perception.people.presence import Presence

# The least time between two runs, in s. Hearing and the language model need the CPU more.
_FOLLOW = 1 / 15
_SPARING = {"listening": 1 / 7, "thinking": 1 / 5}
_FIND_LOST, _FIND_ANYONE, _FIND_RIVALS = 0.5, 1.0, 4.0
_LONGEST_GAP = 10.0  # s between two stamps; past it, the clock has been set
_THUMBNAIL = 60  # cells along the shorter side, about
_DESERTED = 4.0  # s
_BLANK = 32  # levels between a picture's lightest and darkest cell
_CHANGED_LEVELS, _CHANGED_CELLS = 16, 0.004


@dataclass(frozen=True)
class UserSighting:
    """What a frame has shown. Without a figure, it has shown nothing new of the user."""

    gestures: list[Gesture]
    figure: Figure | None = None
    hand: Array | None = None
    pixels: Array | None = None  # of the keypoints, from 0 to 1


class PeopleWatcher:
    def __init__(self, model: PoseModel) -> None:
        self.activity = "idle"
        self.objects: Sequence[TableObject] = ()
        self._model = model
        self._presence = Presence()
        self._reader = GestureReader()
        self._early: list[Gesture] = []  # of someone who has not arrived yet
        self._pose: Pose | None = None
        self._time, self._stamp = 0.0, math.inf
        self._source: tuple[object, ...] = ()
        self._searched = -math.inf
        self._empty: NDArray[np.float32] | None = None  # the last picture, if it showed nobody
        self._lost: tuple[float, NDArray[np.float32]] | None = None  # when it last stirred, and how

    @property
    def interval(self) -> float:
        """The seconds to let pass between one look and the next."""
        if self._presence.person:
            return _SPARING.get(self.activity, _FOLLOW)
        return _FIND_LOST * (2 if self.activity in _SPARING else 1)

    def keeps_watch(self, rgb: NDArray[np.uint8], sighting: UserSighting) -> bool:
        """Whether it can see people: not in the dark, and not while it has lost sight of somebody
        who may still be there.

        One who leans in is lost as one who leaves is. So the picture must first have kept still.
        """
        if sighting.figure:
            self._lost = None
            return True
        small = _thumbnail(rgb)
        if self._lost and self._time - self._lost[0] > _DESERTED:
            self._lost = None
        stirs = self._lost and (
            small.shape != self._lost[1].shape or not _alike(small, self._lost[1])
        )
        if self._presence.person or stirs:
            self._lost = self._time, small
        return not self._lost and float(np.ptp(small, axis=(0, 1)).max()) > _BLANK

    def look(self, stamp: float, rgb: NDArray[np.uint8], camera: Camera, eye: bool) -> UserSighting:
        """`eye`: the camera is the robot's own, whose view its arms can block."""
        self._advance(stamp, (eye, rgb.shape))
        user, person = self._presence.user, self._presence.person
        poses, searched = self._poses(rgb)
        people = [(pose, seen) for pose in poses if (seen := outline(pose, camera))]
        hidden = eye and self.activity == "acting"
        index = self._presence.see(self._time, camera, [s.centre for _, s in people], hidden)
        if searched and index is not None and len(people) == 1:
            self._presence.alone()
        if self._presence.person is not person:
            self._reader, self._early = GestureReader(), []
        gestures = [Gesture("leave")] if user and user is not self._presence.user else []
        self._pose = None
        if index is None:
            return UserSighting(gestures)
        (self._pose, seen), self._empty = people[index], None
        busy = self.activity in ("speaking", "acting")
        self._early += self._reader.read(self._time, seen, self.objects, busy)
        if not self._presence.user:
            self._early = self._early[-3:]
            return UserSighting(gestures)
        if self._presence.user is not user:
            gestures.append(Gesture("arrive"))
        gestures, self._early = gestures + self._early, []
        pixels = people[index][0].points / rgb.shape[1::-1]
        return UserSighting(gestures, self._reader.figure, self._reader.hand, pixels)

    def go_blind(self) -> UserSighting:
        """No camera delivers any more."""
        user, self._presence, self._pose, self._empty = self._presence.user, Presence(), None, None
        return UserSighting([Gesture("leave")] if user else [])

    def _advance(self, stamp: float, source: tuple[object, ...]) -> None:
        """Keeps a time that only rises, though cameras have clocks of their own."""
        passed, self._stamp = stamp - self._stamp, stamp
        if source != self._source:
            self._source, self._reader, self._pose, passed = source, GestureReader(), None, 0.0
            self._searched, self._empty = -math.inf, None
            self._presence.change_camera()
        self._time += passed if 0 < passed < _LONGEST_GAP else self.interval

    def _poses(self, rgb: NDArray[np.uint8]) -> tuple[list[Pose], bool]:
        """The poses, and whether they come from a search of the whole picture."""
        since = self._time - self._searched
        followed = self._pose and self._model.follow(rgb, self._pose)
        # A search takes the time of several frames, which a stop gesture must not wait for.
        if followed and (since < _FIND_RIVALS or self.activity != "idle"):
            return [followed], False
        if since < (_FIND_LOST if self._presence.person else _FIND_ANYONE):
            return [], False
        small = _thumbnail(rgb)
        if self._empty is not None and _alike(small, self._empty):
            return [], False
        self._searched, self._empty = self._time, None if self._presence.person else small
        found = self._model.find(rgb)
        if followed:  # Following is the steadier of the two.
            found = [followed, *(pose for pose in found if not _same(pose, followed))]
        return found, True


def _same(a: Pose, b: Pose) -> bool:
    both = np.minimum(a.confidences, b.confidences) > SEEN
    gaps = np.linalg.norm(a.points - b.points, axis=1)[both]
    return bool(both.any() and np.median(gaps) < 0.25 * (b.box[2] - b.box[0]))


def _thumbnail(rgb: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Means of cells, in which a sensor's noise vanishes."""
    picture = Image.fromarray(rgb)
    return np.asarray(picture.reduce(max(1, min(picture.size) // _THUMBNAIL)), np.float32)


def _alike(a: NDArray[np.float32], b: NDArray[np.float32]) -> bool:
    return bool((np.abs(a - b).max(axis=2) > _CHANGED_LEVELS).mean() < _CHANGED_CELLS)
