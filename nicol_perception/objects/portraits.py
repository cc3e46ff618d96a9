"""A portrait is the picture of one thing by itself, as sharp as the camera has it."""

import functools
from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageOps

from nicol_core.body import Array
from nicol_perception.objects.proposals import Floats

# For a box in shares of a frame and a longest side: that part of it, if it is to be had.
CloseUp = Callable[[Array, int], NDArray[np.uint8] | None]

SIDE, _SOFT = 224, 96  # px
_MARGIN = 0.07  # of the box's longer side, all around it
_SLACK = 2.5  # px more, by which a detector's box may be off


class PortraitModel(Protocol):
    @property
    def name(self) -> str: ...

    def embed_picture(self, rgb: NDArray[np.uint8]) -> Floats:
        """A unit vector (d,)."""

    def embed_names(self, names: Sequence[str]) -> Floats:
        """Unit vectors (m, d)."""

    def logits(self, pictures: Floats, names: Floats) -> Floats:
        """The log-odds (..., m) that each name fits."""


def fetched_once(close_up: CloseUp) -> CloseUp:
    """Cache the close-ups for one frame."""
    fetch = functools.cache(lambda box, side: close_up(np.array(box), side))
    return lambda box, side: fetch(tuple(box.tolist()), side)


def with_margin(picture: NDArray[np.uint8], box: ArrayLike, margin: float = _MARGIN) -> Array:
    """The corners (2, 2) of what `cut_out` shows."""
    corners, size = np.reshape(box, (2, 2)), np.array(picture.shape[1::-1])
    room = margin * np.ptp(corners, axis=0).max() + _SLACK
    widened = corners + np.array([[-room], [room]])
    return np.asarray(np.clip(widened, [[0], [1]], [size - 1, size]))


def cut_out(
    picture: NDArray[np.uint8],
    box: ArrayLike,
    close_up: CloseUp | None = None,
    side: int = SIDE,
    margin: float = _MARGIN,
) -> Image.Image:
    """The box and a margin, from a close-up if there is one and it can be sharper."""
    corners, size = with_margin(picture, box, margin), np.array(picture.shape[1::-1])
    if close_up and (sharp := close_up((corners / size).ravel(), side)) is not None:
        return Image.fromarray(sharp)
    extent = np.ptp(corners, axis=0)
    width, height = np.rint(extent * side / extent.max()).clip(min=1).astype(int).tolist()
    left, top, right, bottom = corners.ravel().tolist()
    part = (left, top, right, bottom)
    return Image.fromarray(picture).resize((width, height), Image.Resampling.BICUBIC, part)


def portrait(
    picture: NDArray[np.uint8],
    box: ArrayLike,
    close_up: CloseUp | None = None,
    squeeze: Array | None = None,
) -> NDArray[np.uint8]:
    """Square. Beside a long thing it shows the colour of the ground, and not the neighbours.

    `squeeze` (2, 2) is applied to it; see `View.squeeze`.
    """
    part, squeeze = cut_out(picture, box, close_up), np.eye(2) if squeeze is None else squeeze
    rgb, size = np.asarray(part), np.array(part.size)
    ground = np.median(np.vstack([rgb[0], rgb[-1], rgb[:, 0], rgb[:, -1]]), axis=0)
    # Between the extent of the box's corners and that of a round thing within it.
    extent = (np.abs(squeeze) @ size + np.linalg.norm(squeeze * size, axis=1)) / 2
    back = np.linalg.inv(squeeze) * extent.max() / SIDE
    mapping = np.c_[back, size / 2 - back @ [SIDE / 2, SIDE / 2]]
    square = part.transform(
        (SIDE, SIDE),
        Image.Transform.AFFINE,
        mapping.ravel().tolist(),
        Image.Resampling.BICUBIC,
        fillcolor=tuple(ground.astype(int).tolist()),
    )
    return np.asarray(square)


def softened(rgb: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Mirrored and blurred, so that other details mislead the model than the first time."""
    return np.asarray(ImageOps.mirror(Image.fromarray(rgb)).resize((_SOFT, _SOFT)))
