"""From camera frames to the objects on the table, running the model only when that has changed."""

import functools
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image
from scipy.ndimage import binary_dilation

from nicol_core.body import ARMS, HEAD, REST, SIDES, Joints, is_at_side
from nicol_core.camera import Lens
from nicol_core.kinematics import Kinematics
from nicol_core.scene import TableObject
from nicol_perception.objects.changes import table_changes
from nicol_perception.objects.finding import sightings
from nicol_perception.objects.measuring import measure
from nicol_perception.objects.naming import Namer
from nicol_perception.objects.portraits import CloseUp, fetched_once, portrait
from nicol_perception.objects.proposals import Floats, ObjectModel
from nicol_perception.objects.sighting import Sighting
from nicol_perception.objects.spots import Look
from nicol_perception.objects.subjects import picture_of
from nicol_perception.objects.tablemap import Glimpse, TableMap, is_blank
from nicol_perception.objects.tracker import Tracker
from nicol_perception.objects.view import Mask, TableView
from nicol_perception.postures import Postures

_SETTLE_AT_REST, _SETTLE_ELSEWHERE = 0.2, 2.0  # s; an arm that pauses over the table moves on soon
_AWAY = 0.1  # rad from rest
_SAME_POSTURE = 0.004  # rad
_LEAST_CHANGE = 2  # cells
_SAME_PLACE, _SAME_LOOK = 0.02, 0.85  # m, and a cosine


def arms_away(joints: Joints) -> bool:
    return not all(is_at_side(side, REST | joints, _AWAY) for side in SIDES)


def steady_posture(postures: Postures, stamp: float) -> Joints | None:
    """The posture at that time, or None if it is unknown or motion may have blurred the frame."""
    if (joints := postures.at(stamp)) is None:
        return None
    arms = tuple(name for arm in ARMS.values() for name in arm.joints)
    settle = _SETTLE_ELSEWHERE if arms_away(joints) else _SETTLE_AT_REST
    steady = postures.still(stamp, _SETTLE_AT_REST, HEAD.joints) and postures.still(
        stamp, settle, arms
    )
    return REST | postures.mean(stamp, _SETTLE_AT_REST) if steady else None


def reaching_posture(postures: Postures, stamp: float) -> Joints | None:
    """The posture at that time, if an arm is out and the head is still."""
    joints = postures.at(stamp)
    if joints and arms_away(joints) and postures.still(stamp, _SETTLE_AT_REST, HEAD.joints):
        return REST | joints
    return None


class TableWatcher:
    def __init__(self, model: ObjectModel, namer: Namer) -> None:
        self.tracker = Tracker()
        self.inferences = self.portraits = 0
        self.seen = -math.inf  # the stamp of the last frame that the objects answer for
        self.blind = False  # the last frame showed nothing at all
        self.robot_has_reached = False  # since the last look; then no person has moved things
        self._model, self._namer = model, namer
        self._kinematics, self._map = Kinematics(), TableMap()
        self._posture: Joints = {}
        self._view: TableView | None = None
        self._last_view: TableView | None = None  # in which the table was last recorded
        self._again = False
        self._portrayed: list[Sighting] = []  # in the last inference; no track may have them yet

    @property
    def unsettled(self) -> bool:
        """Whether the next look may tell more, even if nothing changes."""
        return self._again or self.tracker.in_doubt

    def use(self, namer: Namer) -> None:
        """Name everything anew, also what is out of sight."""
        self._namer, self._again = namer, True
        for track in self.tracker.tracks:
            track.rename(namer.name(track.sighting.look, track.sighting.proposal))

    def handled(self, thing: TableObject) -> None:
        """The robot's hand holds it, or has let go of it there."""
        self.tracker.handled(thing)
        self._again = True

    def look(
        self,
        picture: NDArray[np.uint8],
        lens: Lens,
        joints: Joints,
        stamp: float,
        close_up: CloseUp | None = None,
    ) -> list[TableObject]:
        view = self._view_from(lens, joints)
        self.blind = is_blank(picture, view)
        if self.blind:
            return self.tracker.objects
        glimpse, doubted = self._map.glimpse(picture, view), self.tracker.in_doubt
        disputed = view is not self._last_view and any(t.disputed for t in self.tracker.tracks)
        due = self.unsettled or disputed or self._map.has_rested(glimpse, stamp)
        if glimpse.visible.any() and (due or self._map.is_news(glimpse)):
            if due or not self._map.recall(glimpse):
                self._infer(picture, glimpse, stamp, close_up)
            self._last_view = view
        # Whoever waits for this look needs the next, which settles a doubt that it has raised.
        if doubted or not self.tracker.in_doubt:
            self.seen = stamp
        self.robot_has_reached = arms_away(joints)
        return self.tracker.objects

    def picture_of(
        self, subject: str, picture: NDArray[np.uint8], close_up: CloseUp
    ) -> Image.Image | None:
        """A picture of the object with that id or of the `table`, from the last look's frame."""
        things = [track.thing for track in self.tracker.tracks if track.id == subject]
        if self.blind or not self._view or not (things or subject == "table"):
            return None
        return picture_of(things[0] if things else None, picture, self._view, close_up)

    def changes(self, picture: NDArray[np.uint8], lens: Lens, joints: Joints) -> list[TableObject]:
        """What has changed since the last look, in a frame that is too unsteady for one.

        Nothing is recorded.
        """
        self._kinematics.set(joints)
        if is_blank(picture, view := TableView(self._kinematics, lens)):
            return []
        glimpse = self._map.glimpse(picture, view)
        return table_changes(glimpse, self._map.covered_anew(glimpse), self.tracker.tracks)

    def _infer(
        self, picture: NDArray[np.uint8], glimpse: Glimpse, stamp: float, close_up: CloseUp | None
    ) -> None:
        self.inferences += 1
        view, tracks = glimpse.view, list(self.tracker.tracks)
        proposals = self._model.propose(picture, view.region)
        close_up = close_up and fetched_once(close_up)
        portray = functools.partial(self._portray, glimpse, close_up, self._portrayed)
        self._portrayed = []
        found = sightings(picture, view, proposals, self._namer, portray)
        cover = self._under_an_arm(glimpse, found, stamp)
        look = Look(glimpse, cover, arms_away(self._posture), self.robot_has_reached)
        moved = self.tracker.update(found, look)
        just_seen = [
            track
            for track in self.tracker.tracks
            if any(track.sighting.proposal is each.proposal for each in found)
        ]
        measure(self.tracker.tracks, just_seen, view, close_up)
        for track in moved:
            put_there = glimpse.changed[view.under(track.sighting.proposal.boxes[0])].any()
            if (put_there or view is self._last_view) and not self.robot_has_reached:
                track.handled = stamp
        same = not moved and tracks == self.tracker.tracks and not self.tracker.in_doubt
        self._map.record(glimpse, look.covered, stamp, same and not look.found_change)
        self._again = look.hand_moves

    def _under_an_arm(self, glimpse: Glimpse, found: Sequence[Sighting], stamp: float) -> Mask:
        """A new bowl at the edge of sight passes for an arm, until it lies still and has a name."""
        view = glimpse.view

        def cover_beside(boxes: Sequence[ArrayLike]) -> Mask:
            taken = np.any([np.zeros_like(view.visible), *map(view.under, boxes)], axis=0)
            return self._map.cover(glimpse, binary_dilation(taken), stamp)

        known = [view.box(t.sighting.position, t.sighting.size) for t in self.tracker.tracks]
        cover = cover_beside(known)
        if not cover.any() or (cover & glimpse.changed).any():
            return cover
        named = [e.proposal.boxes[0] for e in found if e.name.text and not e.name.doubtful]
        return cover_beside([*known, *named])

    def _portray(
        self, glimpse: Glimpse, close_up: CloseUp | None, earlier: list[Sighting], seen: Sighting
    ) -> Floats | None:
        """Embed a close-up, once for each new or changed thing.

        One without a sure name gets one from each side.
        """
        if not self._namer.by_portrait:
            return None
        box, embedding = seen.proposal.boxes[0], None
        known = [
            track.sighting for track in self.tracker.tracks if track.name and not track.doubtful
        ]
        known += earlier if glimpse.view is self._last_view else []
        if np.count_nonzero(glimpse.changed & glimpse.view.under(box)) < _LEAST_CHANGE:
            embedding = next((e.look.portrait for e in reversed(known) if _is_same(e, seen)), None)
        if embedding is None:
            self.portraits += 1
            picture = portrait(seen.picture, box, close_up, glimpse.view.squeeze(box))
            embedding = self._namer.portray(picture, seen.look)
        self._portrayed.append(replace(seen, look=replace(seen.look, portrait=embedding)))
        return embedding

    def _view_from(self, lens: Lens, joints: Joints) -> TableView:
        turned = any(abs(joints[n] - self._posture.get(n, 1e9)) > _SAME_POSTURE for n in REST)
        if self._view is None or turned or lens != self._view.camera.lens:
            self._kinematics.set(joints)
            self._view, self._posture = TableView(self._kinematics, lens), joints
        return self._view


def _is_same(one: Sighting, other: Sighting) -> bool:
    near = math.dist(one.position, other.position) < _SAME_PLACE
    return near and one.look.likeness(other.look, margin=1.15) > _SAME_LOOK
