"""One look at the table: what of it shows, and where a box lies in the world."""

import math
from functools import cached_property

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.ndimage import binary_dilation

from nicol_core.body import HOLLOW, SIDES, Array, is_cupped
from nicol_core.camera import Lens
from nicol_core.kinematics import Kinematics
from nicol_core.scene import TABLE_X, TABLE_Y, TABLE_Z, Vector, on_table

Mask = NDArray[np.bool_]

CELL = 0.01  # m; the table top is mapped in squares of this side
_XS, _YS = (np.arange(low + CELL / 2, high, CELL) for low, high in (TABLE_X, TABLE_Y))
CELLS = np.dstack([*np.meshgrid(_XS, _YS, indexing="ij"), np.full((len(_XS), len(_YS)), TABLE_Z)])

_STEPS, _NUDGE = 4, 0.03
# The px of misfit that weigh as much as being e times too long, and e times too tall.
_LYING, _UPRIGHT = (2.5, 7.0), (5.0, 8.0)
_THINNEST, _USUAL_HEIGHT, _UPRIGHT_HEIGHT = 0.01, 0.07, 0.18  # m
_LARGEST = 0.45  # m; a wider box is the table itself or several things
_HEADROOM = 0.15  # m above the table that the detector is shown
_HELD = 0.1  # m from the hollow of a hand
_REGION = 48  # squares along each side of the picture
_EDGE = 2  # px; a box this near the picture's edge is cut off
_COLLISION_SHAPES = np.array([0, 0, 0, 1, 0, 0], np.uint8)
_TURN = np.linspace(0, 2 * np.pi, 24, endpoint=False)
_BALL = np.vstack(
    [
        np.c_[np.cos(_TURN) * np.cos(up), np.sin(_TURN) * np.cos(up), np.full(24, np.sin(up))]
        for up in np.linspace(-np.pi / 2, np.pi / 2, 13)
    ]
)


class TableView:
    def __init__(self, kinematics: Kinematics, lens: Lens) -> None:
        """`kinematics` holds the posture in which the picture was taken."""
        self.camera = kinematics.eye(lens)
        self.pixels = self.camera.project(CELLS).reshape(*CELLS.shape[:2], 2)  # of each cell
        within = (self.pixels >= 1) & (self.pixels < [lens.width - 1, lens.height - 1])
        self.framed: Mask = np.asarray(within.all(axis=2))
        self.behind_robot = _behind_robot(kinematics, self.camera.position) & self.framed
        self.visible: Mask = self.framed & ~self.behind_robot

    @cached_property
    def region(self) -> Mask:
        """The part of the picture in which something on the table can show."""
        lens, steps = self.camera.lens, (np.arange(_REGION) + 0.5) / _REGION
        pixels = np.dstack(np.meshgrid(steps * lens.width, steps * lens.height))
        heights = TABLE_Z + np.linspace(0, _HEADROOM, 3)
        x, y, _ = np.array([self.camera.on_plane(pixels, z) for z in heights]).T
        over = (TABLE_X[0] <= x) & (x <= TABLE_X[1]) & (TABLE_Y[0] <= y) & (y <= TABLE_Y[1])
        return np.asarray(over.any(axis=1).reshape(_REGION, _REGION))

    def under(self, box: ArrayLike) -> Mask:
        """The cells that a box covers."""
        corners = np.asarray(box)
        return np.asarray(((self.pixels >= corners[:2]) & (self.pixels <= corners[2:])).all(2))

    def cut_off(self, box: ArrayLike) -> bool:
        corners, lens = np.asarray(box), self.camera.lens
        room = [*corners[:2], lens.width - corners[2], lens.height - corners[3]]
        return not np.min(room) >= _EDGE

    def box(self, position: Vector, size: Vector) -> Array:
        """The image box around the ellipsoid of that centre and size; NaN if that is behind the
        camera.
        """
        pixels = self.camera.project(np.add(position, _BALL * np.divide(size, 2)))
        return np.hstack([pixels.min(axis=0), pixels.max(axis=0)])

    def span(self, box: ArrayLike, position: Vector) -> float:
        """How large what fills the box is at that distance, in m."""
        left, top, right, bottom = np.asarray(box, float)
        u, v = (left + right) / 2, (top + bottom) / 2
        a, b, c, d = self.camera.rays([(left, v), (right, v), (u, top), (u, bottom)])
        return math.sqrt(np.linalg.norm(np.cross(a - b, c - d))) * math.dist(
            position, self.camera.position
        )

    def squeeze(self, box: ArrayLike) -> Array:
        """What (2, 2) makes a ball in that box round. Off its axis, a wide lens draws an egg."""
        centre = np.reshape(box, (2, 2)).mean(axis=0)
        here, *beside = self.camera.rays(centre + np.array([(0, 0), (1, 0), (0, 1)]))
        if not np.isfinite(slopes := np.array(beside) - here).all():
            return np.eye(2)
        axes, angles, _ = np.linalg.svd(slopes, full_matrices=False)
        return np.asarray(axes * angles / angles.max() @ axes.T)

    def place(self, box: ArrayLike, upright: bool = False) -> tuple[Vector, Vector] | None:
        """Centre and size of an ellipsoid that rests on the table and fills the box, if any."""
        corners = np.asarray(box, float)
        x, y, z = self.camera.on_plane((corners[:2] + corners[2:]) / 2, TABLE_Z + 0.03)[0]
        if not _THINNEST < (span := self.span(box, (x, y, z))) < _LARGEST:
            return None
        pixel = self.camera.lens.width / 640

        def body(guess: Array) -> tuple[Vector, Vector]:
            depth, width, height = (span * np.exp(guess[2:])).tolist()
            across, along = (span * guess[:2]).tolist()
            return (x + across, y + along, TABLE_Z + height / 2), (depth, width, height)

        def misfit(guess: Array) -> Array:
            """One picture leaves the shape open. Small things are round, and long ones lie."""
            depth, width, height = guess[2:]
            usual = min(depth, width, math.log(_USUAL_HEIGHT / span))
            usual = math.log(_UPRIGHT_HEIGHT / span) if upright else usual
            shape = np.array([depth - width, height - usual]) * (_UPRIGHT if upright else _LYING)
            return np.hstack([(self.box(*body(guess)) - corners) / pixel, shape])

        guess = np.zeros(5)
        for _ in range(_STEPS):  # Gauss-Newton; SciPy's solvers take three times as long.
            here, *nudged = (misfit(guess + each) for each in np.eye(6, 5, -1) * _NUDGE)
            if np.isnan([here, *nudged]).any():
                return None
            guess -= np.linalg.lstsq((np.array(nudged) - here).T / _NUDGE, here)[0].clip(-0.7, 0.7)
        position, size = body(guess)
        return (position, size) if max(size) < _LARGEST and on_table(*position[:2]) else None


def _behind_robot(kinematics: Kinematics, eye: Array) -> Mask:
    model, targets = kinematics.model, CELLS[1::2, 1::2]
    rays = (targets - eye).ravel()
    count = len(rays) // 3
    geoms, distances = np.zeros(count, np.int32), np.zeros(count)
    head = model.body("face_link").id
    mujoco.mj_multiRay(
        model,
        kinematics.data,
        eye,
        rays,
        _COLLISION_SHAPES,
        1,
        head,
        geoms,
        distances,
        None,
        count,
        3.0,
    )
    hidden = ((geoms >= 0) & (distances < 0.99)).reshape(targets.shape[:2])
    for side in SIDES:
        if is_cupped(side, kinematics.joints()):  # What it holds is not on the table.
            palm = f"{side[0]}_palm"
            held = kinematics.position(palm) + kinematics.rotation(palm) @ HOLLOW - eye
            ways = (targets - eye) / np.linalg.norm(targets - eye, axis=2, keepdims=True)
            hidden |= np.linalg.norm(np.cross(ways, held), axis=2) < _HELD
    # What is drawn, and what is built, is a little larger than its collision shape.
    return np.asarray(binary_dilation(hidden.repeat(2, 0).repeat(2, 1), iterations=3))
