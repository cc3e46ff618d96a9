"""What can be seen from a point: first what is not behind the viewer, then by ray casts."""

import itertools
import math

import numpy as np

from nicol_avatar.solids import BOX, Array, Indices, Mask, Solids

# Where rays are aimed in a part that reaches from -1 to 1. Each round is for what is still unseen.
_GRID = np.array(list(itertools.product((-1.0, 0.0, 1.0), repeat=3)))
_CENTRE, _CORNERS = np.zeros((1, 3)), _GRID[np.abs(_GRID).sum(1) == 3]
_BETWEEN = _GRID[np.isin(np.abs(_GRID).sum(1), (1, 2))]
_LARGE = 0.06  # Of its distance: half a part this large gets the last round.
_WIDEST = 24  # So many parts are tried first, since they hide the most.
_PAIRS = 200_000  # of a part and a ray at a time, which bounds the memory


class Sight:
    def __init__(self, solids: Solids, eye: Array, heading: float, opaque: Mask) -> None:
        self._solids, self._eye, self._heading = solids, eye, heading
        self._forward = np.array([math.cos(heading), math.sin(heading), 0.0])
        offset, reach = solids.centre - eye, (solids.high - solids.low) / 2
        ahead = offset @ self._forward + reach @ np.abs(self._forward) > 0
        self._rows = rows = np.flatnonzero(opaque & ahead)
        # The bearings and slopes between which each part lies, and how near it comes.
        offset, reach = offset[rows], reach[rows]
        distance, radius = np.hypot(*offset[:, :2].T), np.hypot(*reach[:, :2].T)
        spread = np.arcsin(np.minimum(radius / np.maximum(distance, 1e-9), 1))
        spread[distance <= radius] = math.tau
        bearing = self._bearings(offset)
        self._left, self._right = bearing + spread, bearing - spread
        self._near, far = np.maximum(distance - radius, 1e-9), distance + radius
        bottom, top = offset[:, 2] - reach[:, 2], offset[:, 2] + reach[:, 2]
        self._bottom = bottom / np.where(bottom < 0, self._near, far)
        self._top = top / np.where(top > 0, self._near, far)
        order = np.argsort(-spread)
        self._tiers = (order[:_WIDEST], order[_WIDEST:])

    def things(self) -> Indices:
        """Those of which some point can be seen."""
        solids = self._solids
        seen = np.zeros(len(solids.lows), bool)
        rows = self._rows[solids.owner[self._rows] >= 0]
        for aims in (_CENTRE, _CORNERS, _BETWEEN):
            rows = rows[~seen[solids.owner[rows]]]
            if aims is _BETWEEN:
                distance = np.linalg.norm(solids.centre[rows] - self._eye, axis=1)
                rows = rows[solids.half[rows].max(1) > _LARGE * distance]
            inset = np.where(solids.shape[rows] == BOX, 0.95, 0.56)[:, None]  # to stay inside
            arms = solids.axes[rows] * (solids.half[rows] * inset)[:, None, :]
            rays = (solids.centre[rows] - self._eye)[:, None] + aims @ arms.transpose(0, 2, 1)
            rays, targets = rays.reshape(-1, 3), np.repeat(rows, len(aims))
            # Each ray ends where it meets its part, since a part may be sunk into another.
            rays *= np.clip(solids.hits(targets, self._eye, rays), 1e-6, 1)[:, None]
            seen[solids.owner[targets[self._clear(rays, solids.owner[targets])]]] = True
        return np.flatnonzero(seen)

    def points(self, points: Array) -> Indices:
        return self._clear(points - self._eye, np.full(len(points), -2))

    def _clear(self, rays: Array, owners: Indices) -> Indices:
        """The rays that point ahead and meet nothing but their owner."""
        bearings, lengths = self._bearings(rays), np.maximum(np.hypot(*rays[:, :2].T), 1e-9)
        slopes = rays[:, 2] / lengths
        clear = np.flatnonzero(rays @ self._forward > -1e-6)
        clear = clear[np.argsort(bearings[clear])]
        for tier in self._tiers:
            # With the rays in order of bearing, each part can hide only one run of them.
            first = np.searchsorted(bearings[clear], self._right[tier])
            counts = np.searchsorted(bearings[clear], self._left[tier], "right") - first
            hidden = np.zeros(len(rays), bool)
            for batch in np.array_split(np.arange(len(tier)), counts.sum() // _PAIRS + 1):
                part, runs = np.repeat(tier[batch], counts[batch]), counts[batch]
                shift = np.repeat(first[batch] - np.cumsum(runs) + runs, runs)
                ray = clear[np.arange(len(part)) + shift]
                slope = slopes[ray]
                close = np.flatnonzero((self._bottom[part] <= slope) & (slope <= self._top[part]))
                part, ray = part[close], ray[close]
                rows = self._rows[part]
                close = np.flatnonzero(
                    (self._near[part] < lengths[ray])
                    & (self._solids.owner[rows] != owners[ray])
                    & ~hidden[ray]
                )
                ray = ray[close]
                hidden[ray[self._solids.hits(rows[close], self._eye, rays[ray]) < 1 - 1e-6]] = True
            clear = clear[~hidden[clear]]
        return clear

    def _bearings(self, offsets: Array) -> Array:
        turned = np.arctan2(offsets[:, 1], offsets[:, 0]) - self._heading
        return np.asarray((turned + math.pi) % math.tau - math.pi)
