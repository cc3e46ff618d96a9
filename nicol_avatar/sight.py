"""What can be seen from a point: first what is not behind the viewer, then by ray casts."""

import itertools

import numpy as np

from nicol_avatar.solids import BOX, Array, Indices, Mask, Solids, entries, yaw

# Where rays are aimed in a part that reaches from -1 to 1. Each round is for what is still unseen.
_GRID = np.array(list(itertools.product((-1.0, 0.0, 1.0), repeat=3)))
_CENTRE, _CORNERS = np.zeros((1, 3)), _GRID[np.abs(_GRID).sum(1) == 3]
_BETWEEN = _GRID[np.isin(np.abs(_GRID).sum(1), (1, 2))]
_LARGE = 0.06  # Of its distance: half a part this large gets the last round.
_PAIRS = 12_000  # of a part and a ray at a time; rays that one batch stops are spared the next
_NOBODY = -2


class AvatarSight:
    def __init__(self, solids: Solids, eye: Array, heading: float, opaque: Mask) -> None:
        self._solids, self._eye, self._viewer = solids, eye, yaw(heading)
        # From here on, x is forward and y is left of the eye.
        centre = (solids.centre - eye) @ self._viewer
        arms = self._viewer.T @ (solids.axes * solids.half[:, None, :])
        reach = np.abs(arms).sum(2)
        rows = np.flatnonzero(opaque & (centre[:, 0] + reach[:, 0] > 0))
        # The bearings and slopes between which each part lies, and how near it comes.
        low, high = (centre - reach)[rows].T, (centre + reach)[rows].T
        depths = np.maximum([low[0], high[0]], 1e-9)
        right, left = np.arctan2(low[1], depths).min(0), np.arctan2(high[1], depths).max(0)
        near = np.hypot(depths[0], np.clip(0, low[1], high[1]))
        far = np.hypot(depths[1], np.maximum(-low[1], high[1]))
        bottom = low[2] / np.where(low[2] < 0, near, far)
        top = high[2] / np.where(high[2] > 0, near, far)
        order = np.argsort((right - left) * (np.arctan(top) - np.arctan(bottom)))  # largest first
        self._right, self._left = right[order] - 1e-5, left[order] + 1e-5
        self._bottom, self._top, self._near = bottom[order], top[order], near[order]
        rows = rows[order]
        self._centre, self._arms = centre[rows], arms[rows]
        self._owner, self._shape = solids.owner[rows], solids.shape[rows]
        frames = solids.frames(rows) @ self._viewer
        self._frames = np.ascontiguousarray(frames.transpose(1, 2, 0))
        self._starts = np.einsum("nij,nj->in", frames, -self._centre).copy()

    def things(self) -> Indices:
        """The things of which some point can be seen."""
        seen = np.zeros(len(self._solids.lows), bool)
        parts = np.flatnonzero(self._owner >= 0)
        for aims in (_CENTRE, _CORNERS, _BETWEEN):
            parts = parts[~seen[self._owner[parts]]]
            if aims is _BETWEEN:
                half = np.linalg.norm(self._arms[parts], axis=1).max(1)
                parts = parts[half > _LARGE * np.linalg.norm(self._centre[parts], axis=1)]
            inset = np.where(self._shape[parts] == BOX, 0.95, 0.56)  # to stay inside
            points = (
                self._centre[parts, :, None] + inset[:, None, None] * self._arms[parts] @ aims.T
            )
            rays, targets = points.transpose(1, 0, 2).reshape(3, -1), np.repeat(parts, len(aims))
            ahead = np.flatnonzero(rays[0] > -1e-6)
            rays, targets = rays.take(ahead, 1), targets[ahead]
            # Each ray ends where it meets its part, since a part may be sunk into another.
            rays *= np.clip(self._hits(targets, rays), 1e-6, 1)
            seen[self._owner[targets[self._clear(rays, self._owner[targets])]]] = True
        return np.flatnonzero(seen)

    def points(self, points: Array) -> Indices:
        rays = ((points - self._eye) @ self._viewer).T
        ahead = np.flatnonzero(rays[0] > -1e-6)
        return np.sort(ahead[self._clear(rays[:, ahead], np.full(len(ahead), _NOBODY))])

    def _clear(self, rays: Array, owners: Indices) -> Indices:
        """The rays, of shape (3, n), that meet nothing but their owner."""
        bearings, lengths = np.arctan2(rays[1], rays[0]), np.maximum(np.hypot(*rays[:2]), 1e-9)
        slopes, clear, done = rays[2] / lengths, np.argsort(bearings), 0
        while done < len(self._owner) and len(clear):
            # With the rays in order of bearing, each part can hide only one run of them.
            batch, ordered = slice(done, done + 256), bearings[clear]
            first = np.searchsorted(ordered, self._right[batch])
            runs = np.searchsorted(ordered, self._left[batch]) - first
            count = max(1, int(np.searchsorted(np.cumsum(runs), _PAIRS)))
            first, runs = first[:count], runs[:count]
            batch, done = slice(done, done + count), done + count
            ray = clear[np.arange(runs.sum()) + np.repeat(first - np.cumsum(runs) + runs, runs)]
            slope = slopes[ray]
            close = np.flatnonzero(
                (np.repeat(self._bottom[batch], runs) <= slope)
                & (slope <= np.repeat(self._top[batch], runs))
                & (np.repeat(self._near[batch], runs) < lengths[ray])
            )
            part, ray = np.repeat(np.arange(batch.start, done), runs)[close], ray[close]
            met = self._hits(part, rays.take(ray, 1)) < 1 - 1e-6
            hidden = np.zeros(len(lengths), bool)
            hidden[ray[met & (self._owner[part] != owners[ray])]] = True
            clear = clear[~hidden[clear]]
        return clear

    def _hits(self, parts: Indices, rays: Array) -> Array:
        steps = np.einsum("ijn,jn->in", self._frames.take(parts, 2), rays)
        return entries(self._shape[parts], self._starts.take(parts, 1), steps)
