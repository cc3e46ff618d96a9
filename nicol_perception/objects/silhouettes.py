"""The outline of one thing, cut from what lies around it by colour."""

import itertools

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage
from scipy.spatial.distance import cdist

from nicol_core.body import Array
from nicol_perception.objects.boxes import overlap
from nicol_perception.objects.portraits import CloseUp, cut_out, with_margin

_SIDE = 96  # px
_LEVELS = 20  # of 255, by which a pixel differs from all of the ground
_GROUND_STEP = 5  # px between samples along the edge
_SHADOW_TINT, _DARKEST_SHADOW = 0.1, 0.4  # shares of the light
_SHORT, _SLACK = 0.08, 1.5  # share of the box, and px, by which it may be too large
_SAME_BOX = 0.6  # intersection over union with the detector's


def silhouette(
    picture: NDArray[np.uint8], box: ArrayLike, close_up: CloseUp | None
) -> Array | None:
    """Points (n, 2) on its edge, in px of the picture; None if it does not stand out."""
    part = cut_out(picture, box, close_up)
    part.thumbnail((_SIDE, _SIDE))
    rgb, corners = np.asarray(part, float), with_margin(picture, box)
    ground = np.vstack([rgb[0], rgb[-1], rgb[:, 0], rgb[:, -1]])
    differs = cdist(rgb.reshape(-1, 3), ground[::_GROUND_STEP]).min(axis=1) > _LEVELS
    dimming = (rgb + 1) / (np.median(ground, axis=0) + 1)
    shaded = (np.ptp(dimming, axis=2) < _SHADOW_TINT) & (dimming.min(axis=2) > _DARKEST_SHADOW)
    shaded &= dimming.max(axis=2) < 1
    scale, differs = np.ptp(corners, axis=0) / part.size, differs.reshape(shaded.shape)
    for mask in (differs & ~shaded, differs):  # A grey thing passes for a shadow.
        blobs, count = ndimage.label(ndimage.binary_opening(mask))
        if count:
            blob = blobs == np.bincount(blobs.ravel())[1:].argmax() + 1
            edge = np.argwhere(blob & ~ndimage.binary_erosion(blob))[:, ::-1]
            points = corners[0] + (edge + 0.5) * scale
            if overlap(box, np.r_[points.min(axis=0), points.max(axis=0)])[0] > _SAME_BOX:
                return _filling(points, np.reshape(box, (2, 2)))
    return None


def _filling(points: Array, box: Array) -> Array:
    """A part in the colour of the ground, such as a can's lid, is still within the box."""
    middle, size = box.mean(axis=0), np.ptp(box, axis=0)
    for axis, end in itertools.product((0, 1), (0, 1)):
        outermost = points[:, axis].max() if end else points[:, axis].min()
        if (outermost - box[end, axis]) * (-1 if end else 1) > _SHORT * size[axis] + _SLACK:
            added = middle.copy()
            added[axis] = box[end, axis]
            points = np.vstack([points, added])
    return points
