"""The geometry of a hand, in the frame of its palm."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from nicol_actions.ik import Ray, direction
from nicol_core.body import HANDS, HOLLOW, Array, Joints, Side
from nicol_core.kinematics import Kinematics
from nicol_core.shape import Shape

FINGERTIPS = np.array([-0.03, 0.15, 0.0])  # the leading edge of the flat hand
ALONG, ACROSS = np.array([0.0, 1.0, 0.0]), np.array([0.0, 0.0, 1.0])  # the fingers


@dataclass(frozen=True)
class PalmPose:
    """The position and orientation of a palm, in the world."""

    position: Array
    rotation: Array  # (3, 3)

    @property
    def heading(self) -> float:
        """The direction of the fingers, from x towards y."""
        x, y, _ = self.rotation @ ALONG
        return math.atan2(y, x)

    @property
    def hollow(self) -> Array:
        """The middle of what the hand holds."""
        return np.asarray(self.position + self.rotation @ HOLLOW)

    def raised(self, height: float) -> "PalmPose":
        return PalmPose(self.position + np.array([0, 0, height]), self.rotation)

    def moved_with(self, before: Shape, after: Shape) -> "PalmPose":
        turn = Rotation.from_euler("z", after.heading - before.heading).as_matrix()
        return PalmPose(after.centre + turn @ (self.position - before.centre), turn @ self.rotation)

    def apart(self, other: "PalmPose") -> tuple[float, float]:
        """The distance to another pose, in m at the hollow of the hand, and in rad."""
        cosine = (np.trace(self.rotation.T @ other.rotation) - 1) / 2
        return math.dist(self.hollow, other.hollow), math.acos(np.clip(cosine, -1, 1))


def pose(kinematics: Kinematics, side: Side) -> PalmPose:
    return PalmPose(kinematics.position(palm(side)), kinematics.rotation(palm(side)))


def motors(joints: Joints, side: Side) -> Array:
    """A body may report each joint of a finger. Then their mean is what the tendon has pulled."""
    thumb, *fingers = HANDS[side].joints
    curls = [[joints.get(name[:-1] + link, joints[name]) for link in "123"] for name in fingers]
    return np.asarray(np.r_[joints[thumb], np.mean(curls, axis=1)])


def palm(side: Side) -> str:
    return f"{side[0]}_palm"


def fingertips(kinematics: Kinematics, side: Side) -> Array:
    """The fingertips' positions in the world."""
    link = palm(side)
    return np.asarray(kinematics.position(link) + kinematics.rotation(link) @ FINGERTIPS)


def index_finger(kinematics: Kinematics, side: Side) -> tuple[Array, Array]:
    """The index finger's last joint and its heading, in the world."""
    knuckle, tip = (kinematics.position(f"{side[0]}_I{part}") for part in ("proximal", "tip"))
    return tip, direction(knuckle, tip)


def aim(kinematics: Kinematics, side: Side, target: Array) -> Ray:
    """The ray along the index finger, bent as it is now."""
    (tip, heading), turned = index_finger(kinematics, side), kinematics.rotation(palm(side)).T
    return Ray(turned @ (tip - kinematics.position(palm(side))), turned @ heading, target, 1.0)


def pointing_miss(kinematics: Kinematics, side: Side, target: Array) -> tuple[float, float]:
    """How far the index finger's ray passes from a point, and how far off that point is, in m."""
    tip, heading = index_finger(kinematics, side)
    offset = target - tip
    beside = offset - max(float(offset @ heading), 0.0) * heading
    return float(np.linalg.norm(beside)), float(np.linalg.norm(offset))
