"""Physics engines collide convex shapes, so a container is cut into a floor and bits of wall."""

import itertools

import numpy as np
import trimesh
from scipy import ndimage
from scipy.spatial import ConvexHull

from nicol_core.body import Array
from nicol_drivers.sim.meshes import Mesh

_SAMPLES = 40_000
_CELLS = 32  # along each side of the view from above
_LEAST_DEPTH, _LEAST_WIDTH = 0.012, 0.04  # m of a hollow
_SECTORS, _BANDS = 12, 2
_OVERLAP = 0.002  # m between neighbouring pieces
_LEAST_POINTS = 10


def hollow_pieces(mesh: Mesh) -> list[Array]:
    """The corners (n, 3) of each convex piece, or none if the mesh would hold no water."""
    surface = trimesh.Trimesh(mesh.vertices, mesh.faces, process=False)
    points = np.asarray(trimesh.sample.sample_surface(surface, _SAMPLES, seed=0)[0])
    if (bottom := _bottom_of_hollow(points)) is None:
        return []
    x, y, z = (points - bottom).T
    turn, radius = np.arctan2(y, x), np.hypot(x, y)
    pieces = [points[z < _OVERLAP]]
    for middle in np.linspace(0, 2 * np.pi, _SECTORS, endpoint=False):
        off = np.abs(np.angle(np.exp(1j * (turn - middle))))
        sector = (off - np.pi / _SECTORS) * radius < _OVERLAP
        for low, high in itertools.pairwise(np.linspace(_OVERLAP, z.max(), _BANDS + 1)):
            pieces.append(points[sector & (low <= z) & (z <= high + _OVERLAP)])
    return [
        each[ConvexHull(each, qhull_options="QJ").vertices]
        for each in pieces
        if len(each) >= _LEAST_POINTS
    ]


def _bottom_of_hollow(points: Array) -> Array | None:
    """The middle of the floor of the largest pool that rain would leave."""
    least, extent = points.min(axis=0), np.ptp(points, axis=0)
    cell = extent[:2] / (_CELLS - 1)
    tops = np.full((_CELLS + 2, _CELLS + 2), least[2])
    rows, columns = 1 + np.rint((points[:, :2] - least[:2]) / cell).astype(int).T
    np.maximum.at(tops, (rows, columns), points[:, 2])
    water = np.pad(np.full((_CELLS, _CELLS), tops.max()), 1, constant_values=least[2])
    for _ in range(2 * _CELLS):  # It runs off over the lowest rim.
        water = np.maximum(ndimage.minimum_filter(water, 3), tops)
    pools, count = ndimage.label((water - tops > _LEAST_DEPTH) & (tops > least[2]))
    if not count:
        return None
    pool = pools == np.bincount(pools.ravel())[1:].argmax() + 1
    if pool.sum() * cell.prod() < _LEAST_WIDTH**2:
        return None
    middle = least[:2] + (np.argwhere(pool).mean(axis=0) - 1) * cell
    return np.asarray(np.r_[middle, np.percentile(tops[pool], 10)])
