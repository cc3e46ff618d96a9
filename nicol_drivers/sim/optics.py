"""What a real camera does to the simulator's perfect picture."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import map_coordinates

from nicol_core.body import Array
from nicol_core.camera import Lens
from nicol_drivers.sim.stage import EYE_LENS

# Barrel distortion, over a field of view just inside that of the simulated eye.
WIDE_LENS = Lens(640, 480, 262.0, 262.0, 323.0, 237.0, (0.0, 0.0, 1e-3, -1e-3, 0.0, 0.09))
_NOISE = 2.0  # levels of 255


def noisy(rgb: NDArray[Any], random: np.random.Generator) -> NDArray[np.uint8]:
    levels = rgb + _NOISE * random.standard_normal(rgb.shape, np.float32)
    return np.asarray(levels.round().clip(0, 255), np.uint8)


class Optics:
    def __init__(self, lens: Lens) -> None:
        self.lens = lens
        rows, columns = np.indices((lens.height, lens.width)) + 0.5
        source = EYE_LENS.pixels(lens.slopes(np.c_[columns.ravel(), rows.ravel()])) - 0.5
        self._source = source.T[::-1].reshape(2, lens.height, lens.width)

    def picture(self, rgb: NDArray[np.uint8], random: np.random.Generator) -> NDArray[np.uint8]:
        """The picture through the lens, and with a sensor's noise."""
        levels = rgb.astype(np.float32)
        if self.lens != EYE_LENS:
            planes = np.moveaxis(levels, 2, 0)
            levels = np.dstack(
                [map_coordinates(p, self._source, order=1, mode="nearest") for p in planes]
            )
        return noisy(levels, random)

    def undistorted(self, box: Array) -> Array:
        """Where a box, in shares of the picture, lies in that of the perfect lens."""
        corners = np.reshape(box, (2, 2)) * [self.lens.width, self.lens.height]
        pixels = EYE_LENS.pixels(self.lens.slopes(corners))
        return np.asarray(pixels / [EYE_LENS.width, EYE_LENS.height]).ravel()

    def labels(self, labels: NDArray[np.int32]) -> NDArray[np.int32]:
        return np.asarray(map_coordinates(labels, self._source, order=0, mode="nearest"))
