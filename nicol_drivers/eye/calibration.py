"""Reads the calibration files that ROS's camera_calibration and OpenCV write."""

import contextlib
import math
from pathlib import Path
from typing import Any

from nicol_core.camera import COEFFICIENTS, Lens
from nicol_core.errors import NicolError
from nicol_core.files import read_yaml

_MODELS = ("plumb_bob", "rational_polynomial")
_MODEL_KEYS = ("distortion_model", "camera_model", "model_type", "model")
_COUNTS = (0, 4, 5, 8, 12, COEFFICIENTS)  # of coefficients, as OpenCV takes them
_SAME_SHAPE = 0.01  # share by which two aspect ratios may differ, for rounding


def read_calibration(path: Path) -> Lens:
    content = read_yaml(path)
    try:
        return _lens(content)
    except NicolError as error:
        raise NicolError(f"{path}: {error}") from None


def fitted(lens: Lens, width: int, height: int) -> Lens:
    """The lens for a picture of that size.

    One of another shape is a crop that nothing describes.
    """
    if abs(width * lens.height / (height * lens.width) - 1) > _SAME_SHAPE:
        raise NicolError(
            f"The calibration is for {lens.width} x {lens.height} pixels, but the picture has the "
            f"shape of {width} x {height}; calibrate the camera in the mode that it is used in."
        )
    return lens.scaled(width, height)


def _lens(content: dict[Any, Any]) -> Lens:
    matrix = _matrix(content, "camera_matrix")
    width, height = (_side(content, key) for key in ("image_width", "image_height"))
    if not any(matrix[:6]):
        raise NicolError("camera_matrix is empty, so the camera has not been calibrated.")
    if len(matrix) != 9 or [matrix[3], *matrix[6:]] != [0, 0, 0, 1]:
        raise NicolError("camera_matrix must be the nine numbers fx, 0, cx, 0, fy, cy, 0, 0, 1.")
    fx, _, cx, _, fy, cy = matrix[:6]
    if min(fx, fy) <= 0 or not (0 < cx < width and 0 < cy < height):
        raise NicolError(f"camera_matrix does not fit a picture of {width} x {height} pixels.")
    distortion = _matrix(content, "distortion_coefficients")[:COEFFICIENTS]
    if len(distortion) not in _COUNTS:
        raise NicolError(
            f"distortion_coefficients has {len(distortion)} numbers, not 4, 5, 8, 12 or 14."
        )
    _check_model(content, len(distortion))
    # ROS counts from the centre of the first pixel.
    return Lens(width, height, fx, fy, cx + 0.5, cy + 0.5, distortion if any(distortion) else ())


def _check_model(content: dict[Any, Any], coefficients: int) -> None:
    """Older files have no model, or have it under another key."""
    named = [content[key] for key in _MODEL_KEYS if content.get(key)]
    if content.get("fisheye_model") or content.get("fisheye"):  # as OpenCV's sample writes it
        named = ["fisheye"]
    if named and str(named[0]).strip().lower() not in _MODELS:
        known = " or ".join(_MODELS)
        raise NicolError(f"the distortion model {named[0]!r} is unsupported; use {known}.")
    if not named and coefficients == 4:
        raise NicolError(
            "four coefficients may be those of a fisheye model, which is unsupported. If they are "
            "not, add `distortion_model: plumb_bob`."
        )


def _matrix(content: dict[Any, Any], key: str) -> tuple[float, ...]:
    section = content.get(key)
    data = section.get("data") if isinstance(section, dict) else None
    if not isinstance(data, list):
        raise NicolError(f"{key} with its `data` is missing; is it camera_calibration's YAML file?")
    return tuple(_number(key, each) for each in data)


def _side(content: dict[Any, Any], key: str) -> int:
    if key not in content:
        raise NicolError(f"{key} is missing.")
    pixels = _number(key, content[key])
    if not pixels.is_integer() or not 0 < pixels < 2**16:
        raise NicolError(f"{key} must be a whole number of pixels, not {content[key]!r}.")
    return int(pixels)


def _number(key: str, value: object) -> float:
    with contextlib.suppress(ValueError):
        if math.isfinite(number := float(str(value))):
            return number
    raise NicolError(f"{key} holds {str(value)[:40]!r}, which is not a number.")
