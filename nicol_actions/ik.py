"""Inverse kinematics of one link: Gauss-Newton steps within the joint limits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import mujoco
import numpy as np

from nicol_core.body import Array, Group
from nicol_core.kinematics import Kinematics

_LIMIT_MARGIN = 0.02  # rad
_STAY = 0.01  # cost of a radian from the seed, in the units of the weights
_DAMPING = 0.02  # likewise, of a radian in one step
_LONGEST_STEP, _CONVERGED = 0.3, 2e-3  # rad
_MOST_STEPS = 40


class Goal(Protocol):
    def miss(self, position: Array, rotation: Array) -> tuple[Array, Array]:
        """The residuals (n,) in that pose of the link, and their slopes (n, 6) by its twist."""


@dataclass(frozen=True)
class PositionTask:
    """A point of the link is at a point of the world. The weight is for a metre."""

    local: Array
    world: Array
    weight: float

    def miss(self, position: Array, rotation: Array) -> tuple[Array, Array]:
        lever = rotation @ self.local
        return self.weight * (position + lever - self.world), self.weight * _slopes(lever)


@dataclass(frozen=True)
class OrientationTask:
    """An axis of the link has a direction. The weights are for the axes of the world."""

    local: Array
    world: Array
    weights: tuple[float, float, float]

    def miss(self, position: Array, rotation: Array) -> tuple[Array, Array]:
        axis, weights = rotation @ self.local, np.array(self.weights)
        return weights * (axis - self.world), weights[:, None] * _slopes(axis, moves=0.0)


@dataclass(frozen=True)
class Ray:
    """A ray of the link passes through a point of the world. The weight is for a radian."""

    origin: Array
    heading: Array
    world: Array
    weight: float

    def miss(self, position: Array, rotation: Array) -> tuple[Array, Array]:
        start, heading = position + rotation @ self.origin, rotation @ self.heading
        distance = max(float(np.linalg.norm(self.world - start)), 0.05)
        end, scale = start + distance * heading, self.weight / distance
        sideways = np.eye(3) - np.outer(heading, heading)
        return scale * (end - self.world), scale * sideways @ _slopes(end - position)


def solve(
    kinematics: Kinematics, group: Group, link: str, seed: Array, goals: Sequence[Goal]
) -> Array:
    """The posture near `seed` that best meets the goals. It leaves `kinematics` in that posture."""
    lower, upper = kinematics.limits(group.joints)
    lower, upper = lower + _LIMIT_MARGIN, upper - _LIMIT_MARGIN
    posture, count = np.clip(seed, lower, upper), len(seed)
    ridge, scratch = (_STAY**2 + _DAMPING**2) * np.eye(count), np.zeros((count, count + 7))
    for _ in range(_MOST_STEPS):
        kinematics.set_group(group, posture)
        pose = kinematics.position(link), kinematics.rotation(link)
        residuals, by_twist = zip(*(goal.miss(*pose) for goal in goals), strict=True)
        slopes = np.concatenate(by_twist) @ kinematics.jacobian(link, group)
        gradient = slopes.T @ np.concatenate(residuals) + _STAY**2 * (posture - seed)
        step = np.zeros(count)
        least = np.maximum(lower - posture, -_LONGEST_STEP)
        most = np.minimum(upper - posture, _LONGEST_STEP)
        mujoco.mju_boxQP(step, scratch, None, slopes.T @ slopes + ridge, gradient, least, most)
        posture = posture + step
        if np.abs(step).max() < _CONVERGED:
            break
    kinematics.set_group(group, posture)
    return posture


def direction(start: Array, end: Array) -> Array:
    """A unit vector, or zero between points that coincide."""
    return np.asarray((end - start) / (np.linalg.norm(end - start) or 1.0))


def _slopes(lever: Array, moves: float = 1.0) -> Array:
    """The Jacobian of the lever's end, by the link's linear and angular velocity."""
    x, y, z = lever.tolist()
    return np.array([[moves, 0, 0, 0, z, -y], [0, moves, 0, -z, 0, x], [0, 0, moves, y, -x, 0]])
