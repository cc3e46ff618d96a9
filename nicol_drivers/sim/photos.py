"""Labelled pictures of props on random tables, for teaching a detector and for scoring it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import TracebackType
from typing import Self

import numpy as np
from numpy.typing import NDArray

from nicol_core.body import EYE_FRAME, HEAD, Array, Joints, Trajectory
from nicol_core.camera import Camera, Lens
from nicol_core.errors import NicolError
from nicol_core.kinematics import Kinematics
from nicol_core.scene import TABLE_Z, TableObject
from nicol_drivers.sim.decors import random_decor
from nicol_drivers.sim.optics import WIDE_LENS, Optics, noisy
from nicol_drivers.sim.props import OwnObject, Prop
from nicol_drivers.sim.render import Renderer
from nicol_drivers.sim.stage import EYE_LENS, Decor
from nicol_drivers.sim.world import Snapshot, World

Box = tuple[float, float, float, float]  # left, top, right, bottom in pixels

_NEAREST, _FURTHEST = (0.25, -0.58), (0.9, 0.58)  # corners of the part that is laid
_AHEAD, _DOWN = ([-0.25, 0.65], [0.25, 0.95]), ([-0.65, 0.9], [0.65, 1.27])  # yaw and pitch
_STEEP = 0.3  # share of the pictures
_CORNERS = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (0, 0.8)])
_GAP = 0.02  # m
_TRIES = 200
_BARE = 0.2  # share of the tables that look as the simulator's does by default


@dataclass(frozen=True)
class Photo:
    picture: NDArray[np.uint8]
    lens: Lens
    joints: Joints
    truth: list[TableObject]
    boxes: list[tuple[str, Box]]  # with the names, of the props that it shows whole
    close_up: Callable[[Array, int], NDArray[np.uint8]]  # as the eye's driver gives it


class Studio:
    """A simulated table to lay and to photograph. OpenGL ties it to one thread."""

    def __init__(self, seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self.world = World([])
        self._renderer, self._kinematics = Renderer(), Kinematics()
        self._choice = [Optics(EYE_LENS), Optics(WIDE_LENS)]
        self.optics = self._choice[0]

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        self._renderer.close()

    def shoot(self, props: Sequence[Prop], places: Sequence[tuple[float, float]] = ()) -> Photo:
        """These props with random light, surface, lens and head pose, and else in random places."""
        random, world = self.random, self.world
        self.decorate()
        head = random.uniform(*(_DOWN if random.random() < _STEEP and not places else _AHEAD))
        world.follow(Trajectory(HEAD.joints, np.array([0.3]), head[None]))
        world.advance(0.6)
        things = list(map(_placed, props, places)) or self.spread(props)
        world.set_objects(things, list(random.uniform(-np.pi, np.pi, len(props))))
        world.advance(0.4)
        snapshot = world.snapshot()
        bodies, boxes = self.optics.labels(self._renderer.bodies(snapshot)), []
        for thing in world.truth():
            shown = bodies == snapshot.model.body(thing.id).id
            if shown.any() and shown[1:-1, 1:-1].sum() == shown.sum():
                rows, columns = np.nonzero(shown)
                box = (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)
                boxes.append((thing.name, box))
        return Photo(
            self.picture(),
            self.optics.lens,
            world.joints(),
            world.truth(),
            boxes,
            self.close_ups(snapshot),
        )

    def close_ups(self, snapshot: Snapshot) -> Callable[[Array, int], NDArray[np.uint8]]:
        optics, noise = self.optics, np.random.default_rng(0)  # They leave the tables as they are.

        def close_up(box: Array, side: int) -> NDArray[np.uint8]:
            return noisy(self._renderer.close_up(snapshot, optics.undistorted(box), side), noise)

        return close_up

    def decorate(self) -> None:
        """Choose random light and a table surface for the next scene."""
        self.world.decor = Decor() if self.random.random() < _BARE else random_decor(self.random)
        self.optics = self._choice[self.random.integers(len(self._choice))]

    def picture(self) -> NDArray[np.uint8]:
        return self.optics.picture(self._renderer.picture(self.world.snapshot()), self.random)

    def spread(self, props: Sequence[Prop], among: Sequence[OwnObject] = ()) -> list[OwnObject]:
        """Random places in view, at which the props touch no other."""
        self._kinematics.set(self.world.joints())
        eye = (self._kinematics.position(EYE_FRAME), self._kinematics.rotation(EYE_FRAME))
        camera = Camera(self.optics.lens, *eye)
        for _ in range(_TRIES):
            things = list(among)
            for prop in props:
                for x, y in self.random.uniform(_NEAREST, _FURTHEST, (50, 2)):
                    corners = [x, y, TABLE_Z] + _CORNERS * prop.radius
                    if all(camera.sees(corner, 4) for corner in corners) and all(
                        np.hypot(x - other.position[0], y - other.position[1])
                        > prop.radius + other.prop.radius + _GAP
                        for other in things
                    ):
                        things.append(_placed(prop, (x, y)))
                        break
            if len(things) == len(among) + len(props):
                return things[len(among) :]
        raise NicolError(f"These do not fit into one view: {', '.join(p.name for p in props)}.")


def _placed(prop: Prop, place: tuple[float, float]) -> OwnObject:
    return OwnObject(prop.name, prop.name, (*place, TABLE_Z), prop=prop)
