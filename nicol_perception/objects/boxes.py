"""Arithmetic on boxes, given as left, top, right, bottom."""

import numpy as np
from numpy.typing import ArrayLike

from nicol_core.body import Array


def overlap(box: ArrayLike, boxes: ArrayLike) -> Array:
    """Intersection over union of one box with each of (n, 4)."""
    shared, one, many = _areas(box, boxes)
    return np.asarray(shared / np.maximum(one + many - shared, 1e-9))


def covered(box: ArrayLike, boxes: ArrayLike) -> Array:
    """The share of the smaller box that one box has in common with each of (n, 4)."""
    shared, one, many = _areas(box, boxes)
    return np.asarray(shared / np.maximum(np.minimum(one, many), 1e-9))


def area(boxes: ArrayLike) -> Array:
    """The area of one box, or of each of (n, 4)."""
    corners = np.asarray(boxes, float)
    return np.asarray((corners[..., 2:] - corners[..., :2]).prod(axis=-1))


def _areas(box: ArrayLike, boxes: ArrayLike) -> tuple[Array, Array, Array]:
    one, many = np.asarray(box, float), np.asarray(boxes, float).reshape(-1, 4)
    sides = np.minimum(one[2:], many[:, 2:]) - np.maximum(one[:2], many[:, :2])
    shared = sides.clip(min=0).prod(axis=1)
    return shared, area(one), area(many)
