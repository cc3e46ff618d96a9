"""The geometry of a hand, in the frame of its palm."""

import numpy as np

from nicol_actions.ik import Ray, direction
from nicol_core.body import Array, Side
from nicol_core.kinematics import Kinematics

FINGERTIPS = np.array([-0.03, 0.15, 0.0])  # the leading edge of the flat hand
ALONG, ACROSS = np.array([0.0, 1.0, 0.0]), np.array([0.0, 0.0, 1.0])  # the fingers


def palm(side: Side) -> str:
    return f"{side[0]}_palm"


def fingertips(kinematics: Kinematics, side: Side) -> Array:
    """In the world."""
    link = palm(side)
    return np.asarray(kinematics.position(link) + kinematics.rotation(link) @ FINGERTIPS)


def index_finger(kinematics: Kinematics, side: Side) -> tuple[Array, Array]:
    """Its last joint and its heading, in the world."""
    knuckle, tip = (kinematics.position(f"{side[0]}_I{part}") for part in ("proximal", "tip"))
    return tip, direction(knuckle, tip)


def aim(kinematics: Kinematics, side: Side, target: Array) -> Ray:
    """For the index finger, bent as it is now."""
    (tip, heading), turned = index_finger(kinematics, side), kinematics.rotation(palm(side)).T
    return Ray(turned @ (tip - kinematics.position(palm(side))), turned @ heading, target, 1.0)


def pointing_miss(kinematics: Kinematics, side: Side, target: Array) -> tuple[float, float]:
    """How far the index finger's ray passes from a point, and how far off that point is, in m."""
    tip, heading = index_finger(kinematics, side)
    offset = target - tip
    beside = offset - max(float(offset @ heading), 0.0) * heading
    return float(np.linalg.norm(beside)), float(np.linalg.norm(offset))
