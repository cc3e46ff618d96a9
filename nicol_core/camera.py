"""A pinhole camera, placed in the world."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nicol_core.body import Array


@dataclass(frozen=True)
class Lens:
    """Intrinsics in pixels, with (0, 0) at the top left corner of the picture."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float


@dataclass(frozen=True)
class Camera:
    lens: Lens
    position: Array  # (3,)
    rotation: Array  # (3, 3) of the optical frame: x right, y down, z ahead

    def ray(self, u: float, v: float) -> Array:
        """The unit direction in the world that a pixel looks along."""
        lens = self.lens
        direction = self.rotation @ [(u - lens.cx) / lens.fx, (v - lens.cy) / lens.fy, 1.0]
        return np.asarray(direction / np.linalg.norm(direction))

    def on_plane(self, u: float, v: float, z: float) -> Array | None:
        """Where a pixel's ray meets the horizontal plane at height z, if it does."""
        direction = self.ray(u, v)
        if direction[2] > -1e-6 or z >= self.position[2]:
            return None
        return np.asarray(self.position + direction * (z - self.position[2]) / direction[2])

    def sees(self, point: ArrayLike, margin: float = 0.0) -> bool:
        """Whether a point lies in the picture, at least `margin` pixels from its edge."""
        x, y, depth = self.rotation.T @ (np.asarray(point) - self.position)
        if depth <= 0:
            return False
        lens = self.lens
        u, v = lens.fx * x / depth + lens.cx, lens.fy * y / depth + lens.cy
        return bool(margin <= u <= lens.width - margin and margin <= v <= lens.height - margin)
