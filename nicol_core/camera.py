"""A calibrated camera, placed in the world."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from nicol_core.body import Array

COEFFICIENTS = 14  # of distortion, at most

_NEWTON_STEPS = 20
_RADII = np.tan(np.radians(np.arange(0, 87, 0.2)))  # at which a calibration is checked
_BEARINGS = np.linspace(-np.pi, np.pi, 25)  # likewise, around the axis
_GLITCH = 8  # so many of the radii


@dataclass(frozen=True)
class Lens:
    """Intrinsics in pixels, with (0, 0) at the top left corner of the picture."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()  # OpenCV's: k1, k2, p1, p2, k3 to k6, s1 to s4, τx, τy

    def scaled(self, width: int, height: int) -> "Lens":
        """The lens for the same view at another resolution."""
        if (width, height) == (self.width, self.height):
            return self
        x, y = width / self.width, height / self.height
        return Lens(
            width, height, self.fx * x, self.fy * y, self.cx * x, self.cy * y, self.distortion
        )

    def pixels(self, slopes: ArrayLike) -> Array:
        """Pixels (n, 2) of the directions (x / z, y / z); NaN where the calibration fails."""
        slopes = np.asarray(slopes, float).reshape(-1, 2)
        if not any(self.distortion):
            return np.asarray(slopes * [self.fx, self.fy] + [self.cx, self.cy])
        with np.errstate(all="ignore"):
            pixels = self._distorted(slopes) * [self.fx, self.fy] + [self.cx, self.cy]
            return np.asarray(np.where(self._leeway(slopes) >= 1, pixels, np.nan))

    def slopes(self, pixels: ArrayLike) -> Array:
        """The inverse of `pixels`."""
        pixels = np.asarray(pixels, float).reshape(-1, 2)
        goal = (pixels - [self.cx, self.cy]) / [self.fx, self.fy]
        if not any(self.distortion):
            return np.asarray(goal)
        slopes, step = goal.copy(), 1e-6
        with np.errstate(all="ignore"):
            for _ in range(_NEWTON_STEPS):
                slopes *= np.minimum(1, 0.999 * self._leeway(slopes))
                here = self._distorted(slopes)
                (a, c), (b, d) = (
                    (self._distorted(slopes + nudge) - here).T / step for nudge in np.eye(2) * step
                )
                x, y = (goal - here).T
                if not np.any(missed := np.hypot(x, y) > 1e-6):
                    break
                slopes += (np.array([d * x - b * y, a * y - c * x]) / (a * d - b * c)).T
        return np.where(missed[:, None], np.nan, slopes)

    def _distorted(self, slopes: Array) -> Array:
        padded = (*self.distortion, *[0.0] * COEFFICIENTS)[:COEFFICIENTS]
        k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4, tau_x, tau_y = padded
        x, y = slopes.T
        r2 = x * x + y * y
        radial = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)))
        u = x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x) + r2 * (s1 + r2 * s2)
        v = y * radial + 2 * p2 * x * y + p1 * (r2 + 2 * y * y) + r2 * (s3 + r2 * s4)
        # Where the ray through (u, v) meets a sensor that is tilted by the two angles.
        (sin_x, sin_y), (cos_x, cos_y) = np.sin([tau_x, tau_y]), np.cos([tau_x, tau_y])
        depth = sin_y * u - cos_y * sin_x * v + cos_y * cos_x
        return np.stack([cos_x * u / depth, (cos_y * v - sin_x * sin_y * u) / depth], axis=1)

    def _leeway(self, slopes: Array) -> Array:
        """The factors (n, 1) by which slopes could grow and stay within the reach."""
        x, y = slopes.T
        return np.asarray(np.interp(np.arctan2(y, x), _BEARINGS, self._reach) / np.hypot(x, y))[
            :, None
        ]

    @cached_property
    def _reach(self) -> Array:
        """For each bearing, the slope past which the model turns back and shows the unseen."""
        reach = []
        for way in np.c_[np.cos(_BEARINGS), np.sin(_BEARINGS)]:
            with np.errstate(all="ignore"):
                bent = self._distorted(np.outer(_RADII, way)) @ way
            # A rational fit often has a pole right beside a zero, even inside the picture.
            windows = sliding_window_view(np.pad(bent, _GLITCH, "edge"), 2 * _GLITCH + 1)
            bent = np.median(windows, axis=1)
            fallen = np.r_[bent < 0.99 * np.maximum.accumulate(bent), True].argmax()
            reach.append(_RADII[bent[: max(fallen, 1)].argmax()])
        return np.array(reach)


@dataclass(frozen=True)
class Camera:
    lens: Lens
    position: Array  # (3,)
    rotation: Array  # (3, 3) of the optical frame: x right, y down, z ahead

    def rays(self, pixels: ArrayLike) -> Array:
        """The unit directions (n, 3) in the world that pixels (n, 2) look along, or NaN."""
        slopes = self.lens.slopes(pixels)
        directions = np.c_[slopes, np.ones(len(slopes))] @ self.rotation.T
        return np.asarray(directions / np.linalg.norm(directions, axis=1, keepdims=True))

    def on_plane(self, pixels: ArrayLike, z: float) -> Array:
        """Where the pixels' rays meet the horizontal plane at height z; NaN if they do not."""
        rays = self.rays(pixels)
        with np.errstate(all="ignore"):
            lengths = (z - self.position[2]) / rays[:, 2:]
            return np.where((lengths > 0) & (lengths < 1e6), self.position + rays * lengths, np.nan)

    def project(self, points: ArrayLike) -> Array:
        """Pixels (n, 2) of points (n, 3); NaN for those behind the camera."""
        local = (np.asarray(points, float).reshape(-1, 3) - self.position) @ self.rotation
        depth = np.where(local[:, 2:] > 1e-9, local[:, 2:], np.nan)
        return self.lens.pixels(local[:, :2] / depth)

    def field(self, depth: float) -> Array:
        """The corners (5, 3) of a pyramid that lies in the picture, from the lens to that depth."""
        lens, shares = self.lens, np.linspace(0, 1, 21)[:, None]
        centre = np.array([lens.cx, lens.cy])
        edges = [(0, lens.cy), (lens.cx, 0), (lens.width, lens.cy), (lens.cx, lens.height)]
        slopes = lens.slopes([centre + shares * (edge - centre) for edge in edges])
        (left, top), (right, bottom) = np.nanmin(slopes, axis=0), np.nanmax(slopes, axis=0)
        far = depth * np.array([(x, y, 1) for x in (left, right) for y in (top, bottom)])
        return np.vstack([self.position, self.position + far @ self.rotation.T])

    def sees(self, point: ArrayLike, margin: float = 0.0) -> bool:
        """Whether a point lies in the picture, at least `margin` pixels from its edge."""
        (u, v), lens = self.project(point)[0], self.lens
        return bool(margin <= u <= lens.width - margin and margin <= v <= lens.height - margin)
