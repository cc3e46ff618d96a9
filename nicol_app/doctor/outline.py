"""Draws the table where a camera should see it."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from nicol_core.body import Array
from nicol_core.camera import Camera
from nicol_core.errors import NicolError
from nicol_core.scene import TABLE_X, TABLE_Y, TABLE_Z

_SIDE = 1280  # px, the longer one of the result
_CELL = 0.1  # m
_SAMPLES = 400  # along a line, which the lens bends
_LEAP = 40  # px between two samples, at a pole of the calibration
_EDGE, _GRID = (255, 0, 200, 255), (0, 120, 255, 110)


def draw_table(rgb: NDArray[np.uint8], camera: Camera) -> Image.Image:
    scale = _SIDE / max(rgb.shape[:2])
    size = round(rgb.shape[1] * scale), round(rgb.shape[0] * scale)
    camera = Camera(camera.lens.scaled(*size), camera.position, camera.rotation)
    picture = Image.fromarray(rgb).resize(size, Image.Resampling.BICUBIC)
    pen, font = ImageDraw.Draw(picture, "RGBA"), ImageFont.load_default(15)
    xs, ys = (
        np.linspace(low, high, round((high - low) / _CELL) + 1) for low, high in (TABLE_X, TABLE_Y)
    )
    if not any(camera.sees((x, y, TABLE_Z)) for x in xs for y in ys):
        raise NicolError("The table is not in the eye's view; turn the head towards it.")
    lines = [(x in TABLE_X, (x, TABLE_Y[0]), (x, TABLE_Y[1])) for x in xs]
    lines += [(y in TABLE_Y, (TABLE_X[0], y), (TABLE_X[1], y)) for y in ys]
    for edge, start, end in sorted(lines):
        pixels = camera.project(np.linspace((*start, TABLE_Z), (*end, TABLE_Z), _SAMPLES))
        for piece in _pieces(pixels):
            pen.line(piece.ravel().tolist(), _EDGE if edge else _GRID, 2 if edge else 1)
    # For a ruler on the table.
    labels = [(x, 0.0, f"x {x:.1f}") for x in xs[::2]]
    labels += [(0.7, y, f"y {y:+.1f}") for y in ys[2:-1:4] if abs(y) > _CELL / 2]
    for x, y, text in labels:
        if camera.sees((x, y, TABLE_Z)):
            u, v = camera.project((x, y, TABLE_Z))[0]
            pen.ellipse((u - 2, v - 2, u + 2, v + 2), _EDGE)
            pen.text((u + 5, v + 2), text, "white", font, stroke_width=2, stroke_fill="black")
    return picture


def _pieces(pixels: Array) -> list[Array]:
    """The parts of a line for which the calibration holds, and that lie near the picture."""
    near = np.abs(pixels).max(axis=1) < 2 * _SIDE
    joined = near[1:] & near[:-1] & (np.abs(np.diff(pixels, axis=0)).max(axis=1) < _LEAP)
    return [piece for piece in np.split(pixels, np.flatnonzero(~joined) + 1) if len(piece) > 1]
