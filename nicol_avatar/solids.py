"""Every part of a scene in arrays, so that a question about all of them is one operation."""

import copy
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from nicol_avatar.layout import SHAPES, WALL_THICKNESS, Part, Scene

Array = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

BOX, SPHERE, CYLINDER = range(len(SHAPES))
WALL = -1  # as an owner

_OVERHANG = WALL_THICKNESS / 2 - 0.002


class Solids:
    """One row for each part: those of the things in their order, and then the walls."""

    def __init__(self, groups: Sequence[Sequence[Part]], walls: Sequence[Part] = ()) -> None:
        self.parts = [*(part for group in groups for part in group), *walls]
        counts = [len(group) for group in groups]
        self._starts = np.cumsum([0, *counts])
        self.owner: Indices = np.repeat([*range(len(groups)), WALL], [*counts, len(walls)])
        self.shape: Indices = np.array([SHAPES.index(p.shape) for p in self.parts], np.intp)
        self._half = np.reshape([part.size for part in self.parts], (-1, 3)) / 2
        self._offset = np.reshape([part.offset for part in self.parts], (-1, 3)).astype(float)
        turns = np.reshape([part.turn for part in self.parts], (-1, 3))
        self._turn = Rotation.from_euler("xyz", turns).as_matrix().reshape(-1, 3, 3)
        self.centre: Array = self._offset.copy()
        self.half: Array = self._half.copy()
        self.axes: Array = self._turn.copy()  # Its columns are the part's own axes.
        # The boxes along the world's axes, around each part and around each thing.
        self.low, self.high = np.zeros((2, len(self.parts), 3))
        self.lows, self.highs = np.zeros((2, len(groups), 3))

    @classmethod
    def of(cls, scene: Scene) -> "Solids":
        solids = cls([thing.parts for thing in scene.things], _walls(scene))
        if scene.things:
            rows = slice(0, solids._starts[-1])
            owner = solids.owner[rows]
            rotation = np.array([yaw(thing.heading) for thing in scene.things])[owner]
            position = np.array([thing.position for thing in scene.things])[owner]
            solids.centre[rows] = position + np.einsum("nij,nj->ni", rotation, solids._offset[rows])
            solids.axes[rows] = rotation @ solids._turn[rows]
        solids._measure(slice(None))
        if scene.things:
            solids.lows = np.minimum.reduceat(solids.low[rows], solids._starts[:-1])
            solids.highs = np.maximum.reduceat(solids.high[rows], solids._starts[:-1])
        return solids

    def copy(self) -> "Solids":
        twin = copy.copy(self)
        for name in ("centre", "half", "axes", "low", "high", "lows", "highs"):
            setattr(twin, name, getattr(self, name).copy())
        return twin

    def rows(self, thing: int) -> slice:
        return slice(self._starts[thing], self._starts[thing + 1])

    def bounds(self, thing: int) -> tuple[Array, Array]:
        return self.lows[thing].copy(), self.highs[thing].copy()

    def put(self, thing: int, position: Array, rotation: Array, scale: float) -> None:
        rows = self.rows(thing)
        self.centre[rows] = position + scale * self._offset[rows] @ rotation.T
        self.axes[rows] = rotation @ self._turn[rows]
        self.half[rows] = scale * self._half[rows]
        self._measure(rows)
        self.lows[thing], self.highs[thing] = self.low[rows].min(0), self.high[rows].max(0)

    def lift(self, thing: int, by: float) -> None:
        for each in (self.centre, self.low, self.high):
            each[self.rows(thing), 2] += by
        self.lows[thing, 2] += by
        self.highs[thing, 2] += by

    def top_at(self, x: float, y: float, among: Mask) -> tuple[float, int]:
        """The height and the owner of the highest part over a point; of the floor, 0 and -1."""
        low, high = self.low, self.high
        rows = np.flatnonzero(among & (low[:, 0] <= x) & (x <= high[:, 0]))
        rows = rows[(low[rows, 1] <= y) & (y <= high[rows, 1])]
        if len(rows):  # The box around a turned part covers more than the part does.
            above = np.tile([x, y, high[rows, 2].max() + 1], (len(rows), 1))
            rows = rows[np.isfinite(self.hits(rows, above, np.array([[0.0, 0.0, -1.0]])))]
        if not len(rows):
            return 0.0, -1
        row = rows[high[rows, 2].argmax()]
        return float(high[row, 2]), int(self.owner[row])

    def hits(self, rows: Indices, origins: Array, rays: Array) -> Array:
        """For pairs of a part and a ray, after how many of its lengths it enters, or infinity.

        MuJoCo casts each ray against every part, which is too slow for a thousand things.
        """
        frames = self.frames(rows)
        start = np.einsum("nij,nj->in", frames, origins - self.centre[rows])
        step = np.einsum("nij,nj->in", frames, np.broadcast_to(rays, (len(rows), 3)))
        return entries(self.shape[rows], start, step)

    def frames(self, rows: Indices) -> Array:
        """Matrices into the coordinates in which each part reaches from -1 to 1."""
        return np.asarray(self.axes[rows].transpose(0, 2, 1) / self.half[rows, :, None])

    def _measure(self, rows: slice) -> None:
        arms = np.abs(self.axes[rows] * self.half[rows, None, :])
        shape = self.shape[rows, None]
        reach = np.select(
            [shape == BOX, shape == SPHERE],
            [arms.sum(2), np.linalg.norm(arms, axis=2)],
            np.hypot(arms[..., 0], arms[..., 1]) + arms[..., 2],
        )
        self.low[rows], self.high[rows] = self.centre[rows] - reach, self.centre[rows] + reach


def entries(shape: Indices, start: Array, step: Array) -> Array:
    """Compute `Solids.hits` in the parts' own frames. `start` and `step` are (3, n)."""
    enter, leave = slabs(start.T, step.T, 1.0)
    if len(curved := np.flatnonzero((shape != BOX) & (enter <= leave))):
        start, step, ball = start.take(curved, 1), step.take(curved, 1), shape[curved] == SPHERE
        start[2] *= ball
        step[2] *= ball
        a, b = (step * step).sum(0) + 1e-18, (start * step).sum(0)
        square = b * b - a * ((start * start).sum(0) - 1)
        root = np.sqrt(np.maximum(square, 0))
        enter[curved] = np.where(square < 0, np.inf, np.maximum(enter[curved], (-b - root) / a))
        leave[curved] = np.minimum(leave[curved], (root - b) / a)
    return np.where((enter <= leave) & (leave > 0), np.maximum(enter, 0), np.inf)


def slabs(start: Array, step: Array, half: Array | float) -> tuple[Array, Array]:
    """Where lines enter and leave boxes around the origin. The last axis is that of space."""
    inverse = 1 / np.where(np.abs(step) < 1e-12, 1e-12, step)
    middle, spread = -start * inverse, half * np.abs(inverse)
    first, last = middle - spread, middle + spread
    enter, leave = first[..., 0], last[..., 0]
    for axis in range(1, first.shape[-1]):  # much faster than a reduction over so short an axis
        enter, leave = np.maximum(enter, first[..., axis]), np.minimum(leave, last[..., axis])
    return enter, leave


def part_bounds(parts: Sequence[Part]) -> tuple[Array, Array]:
    solids = Solids([parts])
    solids.put(0, np.zeros(3), np.eye(3), 1.0)
    return solids.bounds(0)


def yaw(angle: float) -> Array:
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def _walls(scene: Scene) -> list[Part]:
    """Each end reaches into its corner, unless a wall goes straight on: the two would flicker."""
    lines = np.reshape([(wall.start, wall.end) for wall in scene.walls], (-1, 2, 2))
    along = lines[:, 1] - lines[:, 0]
    along = along / np.linalg.norm(along, axis=1, keepdims=True)
    leaving = np.stack([np.c_[lines[:, 0], along], np.c_[lines[:, 1], -along]], 1).round(6).tolist()
    known = {tuple(end) for ends in leaving for end in ends}
    parts = []
    for wall, line, (dx, dy), ends in zip(scene.walls, lines, along, leaving, strict=True):
        back, on = (0.0 if (x, y, -u, -v) in known else _OVERHANG for x, y, u, v in ends)
        x, y = line.mean(0) + (on - back) / 2 * np.array([dx, dy])
        size = (math.dist(*line) + back + on, WALL_THICKNESS, scene.height)
        turn = (0.0, 0.0, math.atan2(dy, dx))
        parts.append(Part("box", size, (x, y, scene.height / 2), turn, wall.colour))
    return parts
