"""The solid that explains a silhouette: a ball or egg, a standing cylinder, or a box.

One picture leaves the height open. So each kind of solid has usual proportions, which weigh in.
"""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.distance import cdist

from nicol_core.body import Array
from nicol_core.camera import Camera
from nicol_core.shape import Shape, shape_around

# The vocabulary's containers, by their last word, with their usual height as a share of the width.
_CONTAINERS = {
    **{"plate": 0.1, "tray": 0.1, "pan": 0.2, "dish": 0.25, "bowl": 0.35, "basket": 0.5},
    **{"pot": 0.7, "bucket": 0.9, "mug": 0.9, "cup": 1.0, "glass": 1.5, "vase": 2.0},
}
# Likewise, those that mostly stand on a round base.
_STANDING = {"can": 1.45, "jar": 1.4, "candle": 2.0, "bottle": 3.0}
_DIRECTIONS = 24
_STEPS, _NUDGE = 6, 0.02
_WORST = 0.2  # of the silhouette's radius, by which the best solid may miss it
_THINNEST, _LONGEST = 0.005, 0.45  # m
_BAY, _SLENDER = 0.2, 1.7  # A bent thing has a bay so deep, and is so long, as shares of its width.
_SLANT = 0.75  # Seen from the side, its height adds to its width; this share of that is its own.

_TURN = np.linspace(0, math.tau, _DIRECTIONS, endpoint=False)
_WAYS = np.array([np.cos(_TURN), np.sin(_TURN)])


def _rings(*levels: tuple[float, float]) -> Array:
    """The points of a solid, from heights and radii, within a cube of side 2."""
    return np.vstack([np.c_[radius * _WAYS.T, np.full(_DIRECTIONS, z)] for z, radius in levels])


@dataclass(frozen=True)
class _Kind:
    points: Array
    height: Callable[[float], float]  # as a share of the width, given the length as one
    firmness: float  # the misfit that weighs as much as being e times too tall
    circular: bool = False
    round: bool = True
    domed: bool = False
    handicap: float = 0.0  # misfit; with more freedom, a kind fits more silhouettes by chance


_CYLINDER = _rings((-1, 1), (1, 1))
_BOWL = _rings((-1, 0.5), (0, 0.85), (1, 1))
_SOLID_KINDS = (
    _Kind(
        _rings(*((math.sin(a), math.cos(a)) for a in np.linspace(-math.pi / 2, math.pi / 2, 11))),
        lambda length: float(np.clip(1.25 - 0.22 * length, 0.6, 1.0)),
        firmness=0.3,
        domed=True,
    ),
    _Kind(_CYLINDER, lambda _: 1.2, firmness=0.015, circular=True, handicap=0.004),
    _Kind(
        np.array([*itertools.product((-1.0, 1.0), repeat=3)]),
        lambda _: 0.8,
        firmness=0.02,
        round=False,
        handicap=0.008,
    ),
)


def is_container(name: str) -> bool:
    return name.rpartition(" ")[2] in _CONTAINERS


def fitted_solid(outline: Array, camera: Camera, base: float, name: str) -> Shape | None:
    """The best solid for an outline (n, 2) in px, of a thing that rests at the height `base`."""
    depth = _CONTAINERS.get(name.rpartition(" ")[2])
    kinds: tuple[_Kind, ...] = _SOLID_KINDS
    if tall := _STANDING.get(name.rpartition(" ")[2]):
        kinds += (_Kind(_CYLINDER, lambda _: tall, 0.08, circular=True, handicap=-0.05),)
    if depth:
        kinds = (_Kind(_BOWL if depth < 0.6 else _CYLINDER, lambda _: depth, 0.2, circular=True),)
    flat = camera.on_plane(outline, base + 0.025)[:, :2]
    if not np.isfinite(flat).all():
        return None
    if not (depth or tall) and (bent := _bent_solid(flat, base)):
        return bent
    axes = np.linalg.svd(flat - flat.mean(axis=0), full_matrices=False)[2]
    extents = np.ptp(flat @ axes.T, axis=0).clip(min=_THINNEST)
    first = np.r_[flat.mean(axis=0), extents, math.atan2(axes[0, 1], axes[0, 0])]
    fits = [
        _fit(kind, outline, camera, base, first + np.r_[0, 0, 0, 0, turn], bool(depth))
        for kind in kinds
        for turn in ((0.0,) if kind.round else (0.0, 0.5, -0.5))
    ]
    misfit, shape = min(fits, key=lambda each: each[0])
    credible = min(shape.size) > _THINNEST and max(shape.size) < _LONGEST
    return shape if misfit < _WORST and credible else None


def _bent_solid(flat: Array, base: float) -> Shape | None:
    """The solid for an outline (n, 2) on the table that has a bay, as a banana's or a hammer's has.

    No convex solid explains that. Such a thing lies, and is about as high as it is thick.
    """
    shape = shape_around(np.c_[flat, np.zeros(len(flat))])
    length, width, _ = shape.size
    if width < _THINNEST or not _SLENDER * width < length < _LONGEST:
        return None
    bay = float(cdist(flat[ConvexHull(flat).simplices].mean(axis=1), flat).min(axis=1).max())
    if bay < _BAY * width:
        return None
    size = (length, width, max(_SLANT * (width - bay), _THINNEST))
    return replace(shape, size=size, round=True, domed=True).resting_at(*shape.centre[:2], base)


def _fit(
    kind: _Kind, outline: Array, camera: Camera, base: float, first: Array, hollow: bool
) -> tuple[float, Shape]:
    """`first` is a guess at x, y, length, width and heading."""
    extents = (outline @ _WAYS).max(axis=0)
    scale = float(np.ptp(outline @ _WAYS, axis=0).mean()) / 2 * math.sqrt(_DIRECTIONS)
    span, width = first[2:4].mean(), first[3]
    sizes = np.array([width if kind.circular else first[2], width, width * kind.height(1.0)])

    def solid(guess: Array) -> tuple[Array, Array, float]:
        size = sizes * np.exp(guess[2:5])
        size[0] = size[1] if kind.circular else size[0]
        return np.r_[first[:2] + span * guess[:2], base + size[2] / 2], size, first[4] + guess[5]

    def misfits(guesses: Array) -> Array:
        clouds, odd = [], []
        for centre, size, heading in map(solid, guesses):
            cos, sin = math.cos(heading), math.sin(heading)
            clouds.append(
                centre + kind.points * size / 2 @ [[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]
            )
            narrow = min(size[:2])
            odd.append(math.log(size[2] / narrow / kind.height(max(size[:2]) / narrow)))
        pixels = camera.project(np.vstack(clouds)).reshape(len(guesses), -1, 2)
        apart = ((pixels @ _WAYS).max(axis=1) - extents) / scale
        return np.asarray(np.c_[apart, kind.firmness * np.array(odd)])

    guess = np.zeros(6)
    for _ in range(_STEPS):  # Gauss-Newton, damped, since a round thing has no heading.
        here, *nudged = np.nan_to_num(misfits(guess + _NUDGE * np.eye(7, 6, -1)), nan=1.0)
        slopes = (np.array(nudged) - here) / _NUDGE
        guess -= np.linalg.solve(slopes @ slopes.T + 1e-4 * np.eye(6), slopes @ here).clip(
            -0.4, 0.4
        )
    centre, size, heading = solid(guess)
    if size[1] > size[0]:
        size[:2], heading = size[1::-1].copy(), heading + math.pi / 2
    misfit = float(np.linalg.norm(np.nan_to_num(misfits(guess[None]), nan=1.0)))
    shape = Shape(
        tuple(centre.tolist()), tuple(size.tolist()), float(heading), kind.round, hollow, kind.domed
    )
    return misfit + kind.handicap, shape
