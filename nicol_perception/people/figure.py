"""A person in the world. Lengths are those of an average adult, whatever the person's size."""

from dataclasses import dataclass

import numpy as np

from nicol_core.body import Array, Side
from nicol_core.camera import Camera
from nicol_perception.people.pose import KEYPOINTS, Pose

INDEX = {name: index for index, name in enumerate(KEYPOINTS)}
SHOULDERS = [INDEX["left_shoulder"], INDEX["right_shoulder"]]
UP = np.array([0.0, 0.0, 1.0])
SEEN = 0.5

_HIPS = [INDEX["left_hip"], INDEX["right_hip"]]
_FACE = [index for name, index in INDEX.items() if name.endswith(("nose", "eye", "ear"))]
_SKULL = [INDEX["head_top"], INDEX["neck"]]
_SHOULDER_WIDTH = 0.35  # m, from joint to joint
_FACE_HEIGHT = 0.2  # m above the shoulders
_LONGEST_NECK, _LONGEST_TRUNK = 0.28, 0.55  # m from the shoulders to the face, and to the hips
_GUESSED = 0.3  # confidence that will do for a shoulder, which a raised arm often hides


@dataclass(frozen=True)
class Figure:
    """Keypoints that are not seen are NaN.

    One camera measures depth badly. So `flat` holds only what it measures well: where the
    keypoints appear on the upright plane through the shoulders that faces the camera.
    """

    time: float  # s
    viewpoint: Array  # (3,) of the camera
    points: Array  # (KEYPOINTS, 3) in the world
    flat: Array  # (KEYPOINTS, 2) m from between the shoulders: to the person's left, and up
    depths: Array | None  # (KEYPOINTS,) as in `Outline`; `points` holds guesses besides

    @property
    def centre(self) -> Array:
        return np.asarray(self.points[SHOULDERS].mean(axis=0))

    @property
    def face(self) -> Array:
        return _face(self.points)

    @property
    def flat_face(self) -> Array:
        return _face(self.flat)

    def before_face(self, side: Side) -> float:
        """How much nearer the model says that a wrist is, in m; NaN if it does not."""
        if self.depths is None or not known(self.points[INDEX["nose"]]):
            return np.nan
        return float(self.depths[INDEX["nose"]] - self.depths[INDEX[f"{side}_wrist"]])

    def at(self, side: Side, part: str) -> Array:
        """A keypoint, or `hand`: the knuckles if the model has them, and else the wrist."""
        return _part(self.points, side, part)

    def flat_at(self, side: Side, part: str) -> Array:
        return _part(self.flat, side, part)


@dataclass(frozen=True)
class Outline:
    """A pose on the upright plane that faces the camera from 1 m, and how far it really is."""

    viewpoint: Array
    offsets: Array  # (KEYPOINTS, 3) from the camera
    distance: float  # m, level
    depths: Array | None  # (KEYPOINTS,) m further from the camera than the shoulders

    @property
    def centre(self) -> Array:
        """The point between the shoulders."""
        return np.asarray(self.viewpoint + self.distance * self.offsets[SHOULDERS].mean(axis=0))


def outline(pose: Pose, camera: Camera) -> Outline | None:
    """The person's outline, or None unless both shoulders show."""
    seen = pose.confidences > SEEN
    seen[SHOULDERS] = pose.confidences[SHOULDERS] > _GUESSED
    rays = np.full((len(KEYPOINTS), 3), np.nan)
    if not seen[SHOULDERS].all():
        return None
    rays[seen] = camera.rays(pose.points[seen])
    depths = None if pose.depths is None else pose.depths - pose.depths[SHOULDERS].mean()
    turned = 0.0 if depths is None else min(float(np.ptp(depths[SHOULDERS])) / _SHOULDER_WIDTH, 0.8)
    with np.errstate(all="ignore"):
        ahead = rays @ unit(rays[SHOULDERS].mean(axis=0) * [1, 1, 0])
        offsets = rays / np.where(ahead > 0.1, ahead, np.nan)[:, None]
        left, right = offsets[SHOULDERS]
        centre = (left + right) / 2
        # Turning and leaning only shorten what is seen, so each part bounds the distance.
        bounds = [
            _SHOULDER_WIDTH * np.sqrt(1 - turned**2) / np.linalg.norm(left - right),
            _LONGEST_NECK / np.linalg.norm(_head(offsets) - centre),
            _LONGEST_TRUNK / np.linalg.norm(offsets[_HIPS].mean(axis=0) - centre),
        ]
    distance = float(np.fmin.reduce(bounds))
    return Outline(camera.position, offsets, distance, depths) if np.isfinite(distance) else None


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9))


def length(vector: Array) -> float:
    return float(np.linalg.norm(vector))


def known(point: Array) -> bool:
    return bool(np.isfinite(point).all())


def _head(points: Array) -> Array:
    features = points[_FACE][np.isfinite(points[_FACE, 0])]
    return np.asarray((features if len(features) else points[_SKULL]).mean(axis=0))


def _face(points: Array) -> Array:
    usual = points[SHOULDERS].mean(axis=0) + _FACE_HEIGHT * UP[-points.shape[1] :]
    return head if known(head := _head(points)) else np.asarray(usual)


def _part(points: Array, side: Side, part: str) -> Array:
    if part != "hand":
        return np.asarray(points[INDEX[f"{side}_{part}"]])
    knuckles = (_part(points, side, "index") + _part(points, side, "little")) / 2
    return knuckles if known(knuckles) else _part(points, side, "wrist")
