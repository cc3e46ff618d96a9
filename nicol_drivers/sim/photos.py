"""Labelled pictures of the props on random tables, for teaching a detector what they look like."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from nicol_core.body import HEAD, Trajectory
from nicol_core.scene import TABLE_Z, TableObject
from nicol_drivers.sim.props import PROPS
from nicol_drivers.sim.render import Renderer
from nicol_drivers.sim.world import World

Box = tuple[float, float, float, float]  # left, top, right, bottom in pixels

_SPOTS = [(x, y) for x in (0.44, 0.66, 0.88) for y in (-0.5, -0.25, 0.0, 0.25, 0.5)]


def labelled_photos(count: int, seed: int) -> Iterator[tuple[NDArray[np.uint8], dict[str, Box]]]:
    """Each picture comes with the box of every prop that it shows whole."""
    random = np.random.default_rng(seed)
    world, renderer = World([]), Renderer("eye")
    try:
        for _ in range(count):
            spots = random.permutation(_SPOTS) + random.uniform(-0.025, 0.025, (len(_SPOTS), 2))
            things = [
                TableObject(name, name, (x, y, TABLE_Z))
                for name, (x, y) in zip(PROPS, spots, strict=False)
            ]
            world.set_objects(things, list(random.uniform(-np.pi, np.pi, len(things))))
            head = HEAD.rest + random.uniform([-0.25, -0.05], [0.25, 0.25])
            world.follow(Trajectory(HEAD.joints, np.array([0.3]), head[None]))
            world.advance(1.0)
            snapshot = world.snapshot()
            bodies = renderer.bodies(snapshot)
            boxes = {}
            for thing in world.truth():
                shown = bodies == snapshot.model.body(thing.id).id
                if shown.any() and shown[1:-1, 1:-1].sum() == shown.sum():
                    rows, columns = np.nonzero(shown)
                    left, top, right, bottom = columns.min(), rows.min(), columns.max(), rows.max()
                    boxes[thing.name] = (left, top, right + 1, bottom + 1)
            yield renderer.picture(snapshot), boxes
    finally:
        renderer.close()
