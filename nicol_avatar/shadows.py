"""Shadows as flattened copies of the parts. MuJoCo's own more than double the time of a picture."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nicol_avatar.layout import Colour
from nicol_avatar.solids import BOX, Array, Indices, Solids

MAX_SHADOWS = 300  # of the nearest parts

_SLANT = np.array([-0.16, -0.24])  # m along the floor for each metre of height
_FLAT = 1e-4
_ABOVE = 0.0015  # m over what it falls on
_SHADE = 0.76
_SURFACE = 0.2  # m; half the width of the smallest top that shows a shadow


@dataclass(frozen=True)
class Shadow:
    row: int  # of the part
    centre: Array
    axes: Array  # not orthogonal
    colour: Array


def cast_shadows(solids: Solids, rows: Indices, eye: Array, floor: Colour) -> Iterator[Shadow]:
    """Each falls on the highest level top that has room for all of it, or else on the floor."""
    level = (solids.shape[rows] == BOX) & (np.abs(solids.axes[rows, 2, 2]) > 0.9999)
    tops = rows[level & (solids.half[rows, :2].min(1) > _SURFACE)]
    tops, rows = (
        each[np.argsort(np.linalg.norm(solids.centre[each] - eye, axis=1))[:MAX_SHADOWS]]
        for each in (tops, rows)
    )
    heights = np.append(solids.high[tops, 2], 0.0)
    low, high = solids.low[rows, None], solids.high[rows, None]
    # For each part and each top: whether the corners of the shadow are on the top.
    fits = low[..., 2] > heights[:-1] - 0.005
    for x, y in ((low, low), (low, high), (high, low), (high, high)):
        for z in (low, high):
            corner = np.stack([x[..., 0], y[..., 1]], -1) - solids.centre[tops, :2]
            corner += (z[..., 2] - heights[:-1])[..., None] * _SLANT
            local = np.einsum("tji,rtj->rti", solids.axes[tops, :2, :2], corner)
            fits &= (np.abs(local) <= solids.half[tops, :2]).all(-1)
    chosen = np.where(np.c_[fits, np.ones(len(rows), bool)], heights, -1).argmax(1)
    flatten = np.array([[1, 0, _SLANT[0]], [0, 1, _SLANT[1]], [0, 0, _FLAT]])
    for row, top in zip(rows, chosen, strict=True):
        x, y, z = solids.centre[row]
        centre = np.array([*([x, y] + (z - heights[top]) * _SLANT), heights[top] + _ABOVE])
        paint = solids.parts[tops[top]].colour if top < len(tops) else floor
        yield Shadow(row, centre, flatten @ solids.axes[row], _SHADE * np.array(paint))
