"""The default pose model: Google's BlazePose, on one thread of the CPU."""

import math
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from nicol_core.settings.perception import PeopleSettings
from nicol_perception.people.blazepose_networks import (
    BodyReader,
    DetectedHead,
    FaceDetector,
    Landmarks,
    PersonDetector,
    Square,
)
from nicol_perception.people.blazepose_weights import FACES, LANDMARKS, PEOPLE, blazepose_folder
from nicol_perception.people.pose import KEYPOINTS, Pose, PoseModel

_LEFT = {"eye": 2, "ear": 7, "shoulder": 11, "elbow": 13, "wrist": 15, "little": 17, "index": 19}
_LEFT |= {"thumb": 21, "hip": 23, "knee": 25, "ankle": 27}
_LANDMARKS = {
    "nose": (0,),
    "neck": (11, 12),
    **{f"left_{part}": (k,) for part, k in _LEFT.items()},
    **{f"right_{part}": (k + (3 if part == "eye" else 1),) for part, k in _LEFT.items()},
}
# Each keypoint as a mean of landmarks; a row of zeros for one that BlazePose lacks.
_MIX = np.array([np.isin(np.arange(33), _LANDMARKS.get(name, ())) for name in KEYPOINTS], float)
_MIX /= np.maximum(_MIX.sum(1, keepdims=True), 1)

_FAINT, _SURE = 0.35, 0.5  # scores of a head or a body
_CLEAR_FACE = 0.6  # score on a close look
_NEW_BODY, _NO_BODY = 0.75, 0.05  # scores. It takes more to be found than to be followed.
_MOST_TRIES = 10  # bodies that are read in one picture
_TILE = 0.6  # of the picture's longer side
_MOST_TILT = 0.9  # rad. Most of the things that pass for people lie on their side.
_HEAD = 0.08  # its width, as a share of the body's square


@dataclass(frozen=True)
class _Found(Pose):
    square: Square = field(kw_only=True)


def fetch(settings: PeopleSettings) -> None:
    blazepose_folder(settings.model)


def load(settings: PeopleSettings) -> PoseModel:
    return BlazePose(blazepose_folder(settings.model))


class BlazePose:
    def __init__(self, folder: Path) -> None:
        self._people, self._faces = PersonDetector(folder / PEOPLE), FaceDetector(folder / FACES)
        self._read = BodyReader(folder / LANDMARKS)

    def find(self, rgb: NDArray[np.uint8]) -> list[Pose]:
        picture = Image.fromarray(rgb)
        bodies: list[Landmarks] = []
        heads = (
            head
            for head, sure in self._heads(picture)
            if _upright(head.body)
            and not _taken(head.centre, bodies)
            and (sure or self._has_face(picture, head))
        )
        for head in islice(heads, _MOST_TRIES):
            if (body := self._body_of(picture, head)) and not _taken(body.points[0], bodies):
                bodies.append(body)
        return sorted((_pose(body, picture) for body in bodies), key=lambda pose: -pose.score)

    def follow(self, rgb: NDArray[np.uint8], last: Pose) -> Pose | None:
        picture = Image.fromarray(rgb)
        body = self._read(picture, last.square if isinstance(last, _Found) else _square(last))
        if body.score < _NO_BODY or not _plausible(body):
            return None
        # The score flickers for a body that a table cuts off; then the face decides.
        there = body.score >= _SURE or self._has_face(
            picture, DetectedHead(0, body.points[0], body.square)
        )
        return _pose(body, picture) if there else None

    def _heads(self, picture: Image.Image) -> list[tuple[DetectedHead, bool]]:
        """The likeliest first, each with whether it needs no second look."""
        whole = Square(complex(*picture.size) / 2, max(picture.size))
        heads = [
            (head, view is whole and head.score >= _SURE)
            for view in (whole, *_tiles(*picture.size))
            for detect in (self._people, self._faces)
            for head in detect(picture, view, _FAINT)
        ]
        return sorted(heads, key=lambda pair: (not pair[1], -pair[0].score))

    def _has_face(self, picture: Image.Image, head: DetectedHead) -> bool:
        """Whether a close look shows one. The landmarks alone take much else for a person."""
        faces = self._faces(picture, Square(head.centre, 0.45 * head.body.side), _CLEAR_FACE)
        return any(_near(face.centre, head.centre, head.body) for face in faces)

    def _body_of(self, picture: Image.Image, head: DetectedHead) -> Landmarks | None:
        rough = self._read(picture, head.body)
        if rough.score < _SURE:
            return None
        body = self._read(picture, rough.square)  # a better square than the detector's
        own = _near(body.points[0], head.centre, head.body, 1.5)
        return body if own and body.score >= _NEW_BODY and _plausible(body) else None


def _tiles(width: int, height: int) -> list[Square]:
    """Overlapping parts of a picture, in which small people are larger."""
    side = _TILE * max(width, height)
    xs, ys = (
        [side / 2, length - side / 2] if length > side else [length / 2]
        for length in (width, height)
    )
    return [Square(complex(x, y), side) for x in xs for y in ys]


def _near(a: complex, b: complex, body: Square, heads: float = 1) -> bool:
    return abs(a - b) < heads * _HEAD * abs(body.side)


def _taken(point: complex, bodies: list[Landmarks]) -> bool:
    return any(_near(point, body.points[0], body.square) for body in bodies)


def _upright(square: Square) -> bool:
    return square.side.real > abs(square.side) * math.cos(_MOST_TILT)


def _plausible(body: Landmarks) -> bool:
    head_and_shoulders = body.confidences[[0, 11, 12]].min()
    return bool(head_and_shoulders >= _SURE) and _upright(body.square)


def _square(pose: Pose) -> Square:
    """Where to look for someone whom another model has found."""
    named = dict(zip(KEYPOINTS, pose.points @ [1, 1j], strict=True))
    hips = (named["left_hip"] + named["right_hip"]) / 2
    return Square.around(hips, hips + 1.4 * (named["nose"] - hips))


def _pose(body: Landmarks, picture: Image.Image) -> Pose:
    points = np.c_[body.points.real, body.points.imag]
    inside = ((points >= 0) & (points <= picture.size)).all(1)
    seen = body.confidences * inside
    shown = points[seen > 0.5] if (seen > 0.5).any() else points
    head = _HEAD * abs(body.square.side)
    corners = [shown.min(0) - (head / 2, head), shown.max(0) + head / 2]
    (left, top), (right, bottom) = np.clip(corners, 0, picture.size).tolist()
    return _Found(
        (left, top, right, bottom),
        body.score,
        _MIX @ points,
        _MIX @ seen,
        _MIX @ body.depths,
        square=body.square,
    )
