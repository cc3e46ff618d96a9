"""Where the avatar can walk: obstacles as rectangles on the floor, and routes between them."""

import itertools
import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from nicol_avatar.layout import Point, Scene
from nicol_avatar.solids import WALL, Array, Mask, Solids, slabs

RADIUS = 0.25  # m that the avatar keeps from everything
STEP_HEIGHT, BODY_HEIGHT = 0.06, 1.8  # It walks over what is lower and under what is higher.

_CELL = 0.1
_PADDING = RADIUS + _CELL * 0.71  # around a cell's centre, so that the way to the next is free
_COMFORT = 0.55  # m that it keeps from everything where there is room
_BORDER = 3.0  # m of floor around what the scene holds
_DETOUR = 4.0  # m around the straight line in which a way is looked for first


@dataclass(frozen=True)
class Hit:
    distance: float
    owner: int | None  # None for the edge of the floor
    along: Array  # the direction of the side that is hit


def extent(scene: Scene, solids: Solids) -> tuple[Array, Array]:
    """The corners of the floor."""
    spots = [(scene.start.x, scene.start.y), *(place.at for place in scene.places)]
    points = np.vstack([solids.low[:, :2], solids.high[:, :2], spots])
    return points.min(0) - _BORDER, points.max(0) + _BORDER


class Floor:
    """Holds the obstacles as they were when it was made."""

    def __init__(self, solids: Solids, edges: tuple[Array, Array], held: int | None = None) -> None:
        self._low, self._high = edges
        blocking = (solids.high[:, 2] > STEP_HEIGHT) & (solids.low[:, 2] < BODY_HEIGHT)
        rows = np.flatnonzero(blocking & (solids.owner != held))
        self._owner, self._centre = solids.owner[rows], solids.centre[rows, :2]
        self._walls = self._owner == WALL
        # Each rectangle lies along the longest of its part's axes, as seen from above.
        arms = (solids.axes[rows] * solids.half[rows, None, :])[:, :2]
        longest = arms[np.arange(len(rows)), :, np.linalg.norm(arms, axis=1).argmax(1)]
        x, y = (longest / np.linalg.norm(longest, axis=1, keepdims=True)).T
        # A wall's, along its own x axis.
        x, y = np.where(self._walls, solids.axes[rows, :2, 0].T, [x, y])
        self._axes = np.array([[x, y], [-y, x]]).transpose(2, 0, 1)  # as rows
        self._half = np.abs(self._axes @ arms).sum(2)

    def occupant(self, point: Point | Array, margin: float = RADIUS) -> int | None:
        """The owner of what is within the margin of a point."""
        rows = np.flatnonzero(self._clearance(np.asarray(point)) < margin)
        return int(self._owner[rows[0]]) if len(rows) else None

    def nearest_wall(self, point: Array, within: float) -> float | None:
        """The direction of the nearest wall, in radians."""
        clearance = np.where(self._walls, self._clearance(point), np.inf)
        if clearance.min(initial=np.inf) > within:
            return None
        x, y = self._axes[clearance.argmin(), 0]
        return math.atan2(y, x)

    def ahead(
        self, start: Array, direction: Array, margin: float = RADIUS, walls_only: bool = False
    ) -> Hit:
        """What ends a straight walk. What is too near already only keeps it from going nearer."""
        clearance = self._clearance(start)
        half = self._half + np.minimum(margin, clearance - 1e-6)[:, None]
        local, step = self._local(start), self._axes @ direction
        enter, leave = slabs(local, step, half)
        met = (enter <= leave) & (enter >= 0) & (clearance > 0) & (self._walls | (not walls_only))
        middle, half_floor = (self._low + self._high) / 2, (self._high - self._low) / 2
        edge = max(float(slabs(start - middle, direction, half_floor - RADIUS)[1]), 0.0)
        if not met.any() or enter[met].min() > edge:
            return Hit(edge, None, np.array([-direction[1], direction[0]]))
        row = np.flatnonzero(met)[enter[met].argmin()]
        side = (np.abs(local[row] + enter[row] * step[row]) - half[row]).argmax()
        return Hit(float(enter[row]), int(self._owner[row]), self._axes[row, 1 - side])

    def clear(self, start: Array, end: Array, margin: float = RADIUS) -> bool:
        length = float(np.linalg.norm(end - start))
        return length < 1e-9 or self.ahead(start, (end - start) / length, margin).distance >= length

    def open_to(self, points: Array, target: Array) -> Mask:
        """The points from which no wall is in the way.

        What is sunk into one is on its nearer side.
        """
        free = np.ones(len(points), bool)
        span = np.linalg.norm(target - points, axis=1).max(initial=0)
        for row in np.flatnonzero(self._walls & (self._clearance(target) < span)):
            axes = self._axes[row].T
            start, step = (points - self._centre[row]) @ axes, (target - points) @ axes
            enter, leave = slabs(start, step, np.array([self._half[row, 0], 1e-6]))
            free &= (enter > leave) | (leave > 1 - 1e-9) | (leave < 0)
        return free

    def route(
        self, start: Array, low: Array, high: Array, near: float, far: float
    ) -> list[Array] | None:
        """The corners of a way to `near` a rectangle, or else as near as it gets within `far`."""
        target = (low + high) / 2

        def gap(points: Array) -> Array:
            return np.asarray(np.linalg.norm(points - np.clip(points, low, high), axis=-1))

        line = np.linspace(start, target, int(math.dist(start, target) / 0.02) + 2)
        end = line[np.argmax(gap(line) <= near + 1e-9)]
        if self.clear(start, end) and self.open_to(end[None], target)[0]:
            return [start, end]
        around = (np.minimum(start, low) - _DETOUR, np.maximum(start, high) + _DETOUR)
        whole = (self._low, self._high)
        best: list[Array] | None = None
        for corners in (around, whole):
            points, costs, before = self._spread(start, *corners)
            cells = np.flatnonzero(np.isfinite(costs) & (gap(points) <= far))
            cells = cells[self.open_to(points[cells], target)]
            if len(cells):
                gaps = gap(points[cells])
                cells = cells[gaps <= max(near, gaps.min() + _CELL / 2)]
                chain = [cells[costs[cells].argmin()]]
                while before[chain[-1]] >= 0:
                    chain.append(before[chain[-1]])
                way = [start, *points[chain[::-1]]]
                if not near and self.clear(way[-1], target):
                    way.append(target)
                best = self._straighten(way)
                if gap(best[-1]) <= near + RADIUS + _COMFORT:
                    break
        return best

    def _spread(self, start: Array, low: Array, high: Array) -> tuple[Array, Array, Array]:
        """The cells of a window, the cost of the way to each, and the cell before it."""
        low, high = np.maximum(low, self._low + RADIUS), np.minimum(high, self._high - RADIUS)
        xs, ys = (np.arange(a, b, _CELL) for a, b in zip(low, high, strict=True))
        grid = np.stack(np.meshgrid(xs, ys, indexing="ij"), -1)
        room = np.full(grid.shape[:2], _COMFORT)
        reach = np.einsum("nij,ni->nj", np.abs(self._axes), self._half + _COMFORT)
        firsts = np.maximum((self._centre - reach - low) / _CELL, 0).astype(int)
        lasts = np.minimum((self._centre + reach - low) / _CELL + 2, room.shape).astype(int)
        for row in np.flatnonzero((firsts < lasts).all(1)):
            patch = np.s_[firsts[row, 0] : lasts[row, 0], firsts[row, 1] : lasts[row, 1]]
            beyond = np.abs((grid[patch] - self._centre[row]) @ self._axes[row].T) - self._half[row]
            room[patch] = np.minimum(room[patch], np.maximum(beyond[..., 0], beyond[..., 1]))
        points, free = grid.reshape(-1, 2), room >= _PADDING
        index, toll = np.arange(room.size).reshape(room.shape), np.where(room < _COMFORT, 2.0, 1.0)
        edges = []
        for here, there, length in (
            (np.s_[:-1], np.s_[1:], 1.0),
            (np.s_[:, :-1], np.s_[:, 1:], 1.0),
            (np.s_[:-1, :-1], np.s_[1:, 1:], math.sqrt(2)),
            (np.s_[:-1, 1:], np.s_[1:, :-1], math.sqrt(2)),
        ):
            both = free[here] & free[there]
            edges.append((length * toll[here][both], index[here][both], index[there][both]))
        weights, sources, sinks = map(np.concatenate, zip(*edges, strict=True))
        graph = sparse.csr_array((weights, (sources, sinks)), shape=(room.size, room.size))
        away = np.linalg.norm(points - start, axis=1)
        nearby = np.flatnonzero(free.ravel() & (away < 1.0))
        for cell in nearby[np.argsort(away[nearby])]:
            if self.clear(start, points[cell]):
                costs, before = csgraph.dijkstra(graph, False, cell, return_predecessors=True)
                return points, costs, before
        return points, np.full(room.size, np.inf), np.full(room.size, -1.0)

    def _straighten(self, way: list[Array]) -> list[Array]:
        corners = [way[0]]
        for last, point in itertools.pairwise(way[1:]):
            margin = min(_COMFORT - _CELL, self._clearance(point).min(initial=np.inf) - 1e-6)
            if not self.clear(corners[-1], point, max(margin, RADIUS)):
                corners.append(last)
        return [*corners, way[-1]]

    def _local(self, point: Array) -> Array:
        return np.asarray(np.einsum("nij,nj->ni", self._axes, point - self._centre))

    def _clearance(self, point: Array) -> Array:
        return np.asarray((np.abs(self._local(point)) - self._half).max(1))
