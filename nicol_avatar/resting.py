"""Where things come to rest. There is no physics: a thing never tips over."""

import dataclasses

import numpy as np

from nicol_avatar.floor import RADIUS
from nicol_avatar.layout import Thing
from nicol_avatar.solids import WALL, Array, Mask
from nicol_avatar.world import AvatarWorld

_TOUCH = 0.004  # m by which boxes may overlap
_GAP = 0.03  # m between things that are put side by side
_SPOTS = 41  # along each side of a surface, at most


def settle(world: AvatarWorld, riders: list[str]) -> None:
    """Put each, from the bottom up, on the highest thing under it."""
    solids = world.solids
    settled = world.around() & (solids.owner != WALL)
    settled &= ~np.isin(solids.owner, [world.index[each] for each in riders])
    for identity in riders:
        state, index = world.states[identity], world.index[identity]
        underside = solids.lows[index, 2]
        # What it has rested on may have grown past its underside.
        under = (solids.high[:, 2] <= underside + _TOUCH) | (
            solids.owner == world.index.get(state.on)
        )
        top, owner = solids.top_at(state.position[0], state.position[1], settled & under)
        low, high = solids.lows[index, :2] + _TOUCH, solids.highs[index, :2] - _TOUCH
        beneath = (solids.low[:, :2] < high).all(1) & (solids.high[:, :2] > low).all(1)
        ledges = np.flatnonzero(settled & under & beneath & (solids.high[:, 2] > top + _TOUCH))
        ledges = ledges[solids.high[ledges, 2] <= underside + _TOUCH]
        if len(ledges):  # Its edge catches on something beside its centre.
            row = ledges[solids.high[ledges, 2].argmax()]
            top, owner = float(solids.high[row, 2]), int(solids.owner[row])
        position = state.position + np.array([0, 0, top - underside])
        on = world.scene.things[owner].id if owner >= 0 else ""
        world.put(identity, dataclasses.replace(state, position=position, on=on))
        settled[solids.rows(index)] = True


def struck(world: AvatarWorld, low: Array, high: Array, among: Mask) -> set[int]:
    """The owners of the parts that reach into a box."""
    solids = world.solids
    inside = (solids.low < high - _TOUCH).all(1) & (solids.high > low + _TOUCH).all(1)
    rows = np.flatnonzero(among & inside)
    # The box around a slanting wall covers much more than the wall, so also along its own axes.
    axes = solids.axes[rows]
    apart = np.abs(np.einsum("nji,nj->ni", axes, (low + high) / 2 - solids.centre[rows]))
    reach = np.einsum("nji,j->ni", np.abs(axes), (high - low) / 2) + solids.half[rows]
    return set(solids.owner[rows[(apart < reach - _TOUCH).all(1)]].tolist())


def spot_on(world: AvatarWorld, thing: Thing, size: Array) -> Array | None:
    """A free point for the middle of the underside of a box, on the widest level of a thing."""
    solids = world.solids
    rows = np.arange(len(solids.owner))[solids.rows(world.index[thing.id])]
    spans = solids.high[rows] - solids.low[rows]
    for row in rows[np.lexsort((-solids.high[rows, 2], -(spans[:, 0] * spans[:, 1]).round(3)))]:
        centre, top = solids.centre[row, :2], solids.high[row, 2]
        play = np.maximum((solids.high[row] - solids.low[row] - size)[:2] / 2 - _GAP, 0)
        # On a small top, only the middle is tried.
        points = _grid(centre, np.where(play > size[:2] / 2, play, 0.0))
        above = np.c_[points, np.full(len(points), top + 1)]
        drop = solids.hits(np.full(len(points), row), above, np.array([[0.0, 0.0, -1.0]]))
        points = points[drop < 1 + max(_GAP, spans[row - rows[0], 2] / 2)]
        if (spot := _first_free(world, points, top, size, _ahead(world, 0.7))) is not None:
            return spot
    return None


def spot_on_floor(world: AvatarWorld, size: Array, near: Array | None = None) -> Array | None:
    """A free place on the floor, near a point or else before the avatar's feet."""
    side = world.eye[:2] if near is None else near  # of any wall
    near = _ahead(world, 0.7 + size[:2].max() / 2) if near is None else near
    points = _grid(near, np.array([1.5, 1.5]))
    points = points[world.floor().open_to(points, side)]
    points = points[(np.abs(points - world.eye[:2]) > size[:2] / 2 + RADIUS + _GAP).any(1)]
    points = points[((world.edges[0] < points) & (points < world.edges[1])).all(1)]
    return _first_free(world, points, 0.0, size, near)


def _first_free(
    world: AvatarWorld, points: Array, top: float, size: Array, near: Array
) -> Array | None:
    points = points[np.argsort(np.linalg.norm(points - near, axis=1), kind="stable")]
    around = world.around()
    for gap in (_GAP, 0.0):
        half = np.array([size[0] / 2 + gap, size[1] / 2 + gap, 0])
        for x, y in points:
            spot = np.array([x, y, top])
            if not struck(world, spot - half, spot + half + [0, 0, size[2]], around):
                return spot
    return None


def _grid(centre: Array, half: Array) -> Array:
    counts = np.minimum(2 * (half // _GAP).astype(int) + 1, _SPOTS)
    xs, ys = (np.linspace(-h, h, n) if n > 1 else [0.0] for h, n in zip(half, counts, strict=True))
    return np.asarray(centre + np.stack(np.meshgrid(xs, ys), -1).reshape(-1, 2))


def _ahead(world: AvatarWorld, distance: float) -> Array:
    heading = world.pose.heading
    return np.asarray(world.eye[:2] + distance * np.array([np.cos(heading), np.sin(heading)]))
