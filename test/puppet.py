"""A seated person made of keypoints, who moves as told, and a pose model that sees only that."""

import numpy as np

from nicol_core.body import EYE_FRAME, HEAD
from nicol_core.camera import Camera
from nicol_core.kinematics import Kinematics
from nicol_core.settings.perception import PeopleSettings
from nicol_drivers.sim.stage import EYE_LENS
from nicol_perception.people.figure import INDEX, unit
from nicol_perception.people.pose import KEYPOINTS, Pose
from nicol_perception.people.webcam import separate_camera

SEAT = np.array([1.45, 0.0, 1.05])  # between the shoulders
WEBCAM = separate_camera(PeopleSettings(), 640, 480)
_KINEMATICS = Kinematics()

# A hand is its wrist (ahead of, outward from and above the middle of the shoulders), and the
# direction of its fingers.
LAP = (0.25, 0.15, -0.42, 1, 0, 0)
LYING = (0.42, 0.18, -0.21, 1, 0, 0)
RAISED = (0.22, 0.3, 0.08, 0, 0, 1)

_FIXED = {
    "nose": (0.09, 0, 0.18),
    "eye": (0.07, 0.03, 0.22),
    "ear": (0, 0.075, 0.2),
    "head_top": (0, 0, 0.33),
    "neck": (0, 0, 0.05),
    "shoulder": (0, 0.175, 0),
    "hip": (0, 0.1, -0.5),
}
_FINGERS = ("index", "little", "thumb")
# What each kind of model lacks, and whether it has depths.
MODELS = {
    "full": (("head_top",), True),
    "coco": (("head_top", "neck", *_FINGERS), False),
    "14": (("nose", "eye", "ear", *_FINGERS), False),
}


def eye(yaw=0.0, pitch=HEAD.rest[1]):
    _KINEMATICS.set(HEAD.named((yaw, pitch)))
    return Camera(EYE_LENS, _KINEMATICS.position(EYE_FRAME), _KINEMATICS.rotation(EYE_FRAME))


def body(right=LAP, left=LAP, at=SEAT, size=1.0):
    """Keypoints in the world."""
    points = np.full((len(KEYPOINTS), 3), np.nan)
    for side, sign, hand in (("left", -1, left), ("right", 1, right)):
        wrist, fingers = np.array(hand[:3], float), unit(np.array(hand[3:], float))
        parts = _FIXED | {"wrist": wrist, "elbow": _elbow(wrist, fingers)}
        for name, along, aside in zip(
            _FINGERS, (0.09, 0.08, 0.05), (-0.02, 0.02, -0.04), strict=True
        ):
            parts[name] = wrist + along * fingers + [0, aside, 0]
        for part, place in parts.items():
            index = INDEX.get(part, INDEX.get(f"{side}_{part}"))
            points[index] = at + size * np.array(place) * [-1, sign, 1]
    return points


def _elbow(wrist, fingers, upper=0.29, lower=0.26):
    """Hanging down, or out if the fingers point inward."""
    shoulder = np.array(_FIXED["shoulder"])
    axis, reach = unit(wrist - shoulder), min(np.linalg.norm(wrist - shoulder), upper + lower)
    along = (upper**2 - lower**2 + reach**2) / (2 * reach)
    sag = np.array([0, 0.3 + 4 * min(fingers[1], 0) ** 4, -1.0])
    bend = np.sqrt(max(upper**2 - along**2, 0))
    return shoulder + along * axis + bend * unit(sag - (sag @ axis) * axis)


def moving(*keys):
    """A hand at each time, from pairs of a time and a hand. It eases from one to the next."""
    times, hands = [key[0] for key in keys], np.array([key[1] for key in keys], float)

    def hand(time):
        index, share = divmod(np.interp(time, times, range(len(keys))), 1)
        start, end = hands[int(index)], hands[min(int(index) + 1, len(keys) - 1)]
        return start + (end - start) * (1 - np.cos(np.pi * share)) / 2

    return hand


def holding(hand, start=1.0, seconds=2.0, rest=LAP):
    return moving(
        (start, rest),
        (start + 0.5, hand),
        (start + 0.5 + seconds, hand),
        (start + 1 + seconds, rest),
    )


def waving(hand=RAISED, start=1.0, seconds=2.5, hertz=1.6, width=0.2):
    up = holding(hand, start, seconds)

    def wave(time):
        phase = np.clip(time - start - 0.5, 0, seconds) * hertz * 2 * np.pi
        return up(time) + np.sin(phase) * np.array([0, width / 2, 0, 0, 0.4, 0])

    return wave


def pointing(target, side="right", style=0.2):
    """The hand on the line to the target from the eyes (style 0) or from the shoulder (1)."""
    goal = (np.array(target) - SEAT) * [-1, 1 if side == "right" else -1, 1]
    shoulder, eyes = np.array(_FIXED["shoulder"]), np.array([0.07, 0, 0.21])
    start = eyes + style * (shoulder - eyes)
    line = start + np.outer(np.linspace(0.2, 1, 200), goal - start)
    wrist = line[np.abs(np.linalg.norm(line - shoulder, axis=1) - 0.52).argmin()]
    return (*wrist, *(goal - wrist))


def seen(points, camera, model="full", rng=None):
    """As a pose model would give them; with `rng`, with its jitter. None if it is out of view."""
    lacks, deep = MODELS[model]
    pixels, ranges = camera.project(points), np.linalg.norm(points - camera.position, axis=1)
    inside = ((pixels >= 0) & (pixels <= [camera.lens.width, camera.lens.height])).all(axis=1)
    if not inside[[INDEX["nose"], INDEX["left_shoulder"], INDEX["right_shoulder"]]].all():
        return None
    inside &= [not name.endswith(lacks) for name in KEYPOINTS]
    depths = np.nan_to_num(ranges - ranges[INDEX["left_hip"]])
    if rng:
        pixels = pixels + rng.normal(0, 0.006 * camera.lens.fx / ranges[0], pixels.shape)
        depths = depths + rng.normal(0, 0.02, depths.shape)
    box = (*pixels[inside].min(axis=0), *pixels[inside].max(axis=0))
    return Pose(box, 0.9, np.nan_to_num(pixels), inside * 0.9, depths if deep else None)


class SeeingModel:
    """Gives `poses`, whatever the picture, and counts its runs."""

    def __init__(self):
        self.poses, self.finds, self.follows = [], 0, 0

    def find(self, rgb):
        self.finds += 1
        return self.poses

    def follow(self, rgb, last):
        self.follows += 1
        near = [p for p in self.poses if np.abs(p.points[0] - last.points[0]).max() < 40]
        return near[0] if near else None
