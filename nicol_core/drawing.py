"""Draws boxes and skeletons into pictures."""

import itertools
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from PIL import Image, ImageDraw, ImageFont

_COLOURS = ("#ffd400", "#00e0ff", "#ff7ad9", "#7dff5c", "#ff9447", "#b9a3ff")
_CHAINS = (
    ("left_shoulder", "right_shoulder"),
    ("left_hip", "right_hip"),
    ("left_ear", "left_eye", "nose", "right_eye", "right_ear"),
    *(
        [f"{side}_{part}" for part in parts]
        for side in ("left", "right")
        for parts in (("shoulder", "elbow", "wrist", "index"), ("shoulder", "hip", "knee", "ankle"))
    ),
)


@dataclass(frozen=True)
class LabelledBox:
    name: str  # Boxes of one name share a colour.
    caption: str
    corners: Sequence[float]  # left, top, right and bottom, as shares of the picture


def bones(keypoints: Collection[str]) -> list[tuple[str, str]]:
    """The pairs among them that a skeleton joins."""
    pairs = (pair for chain in _CHAINS for pair in itertools.pairwise(chain))
    return [(one, other) for one, other in pairs if one in keypoints and other in keypoints]


def draw_boxes(picture: Image.Image, boxes: Sequence[LabelledBox]) -> None:
    """Captions lie over all boxes, and the first on top."""
    size = _type_size(picture)
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(size)
    colours = dict(zip(sorted({box.name for box in boxes}), itertools.cycle(_COLOURS)))
    placed = [(box, _pixels(picture, box.corners)) for box in boxes]
    for box, corners in placed:
        pen.rectangle(corners, outline=colours[box.name], width=size // 6)
    for box, (left, top, _, _) in reversed(placed):
        text = f" {' '.join(box.caption.split())} "
        length, height = pen.textlength(text, font), 1.25 * size
        x, y = max(0, min(left, picture.width - length)), max(0, top - height)
        pen.rectangle((x, y, x + length, y + height), fill=colours[box.name])
        pen.text((x, y), text, "black", font)


def draw_skeleton(picture: Image.Image, keypoints: Mapping[str, Sequence[float]]) -> None:
    """Each keypoint is x and y, as shares of the picture."""
    pen, width = ImageDraw.Draw(picture), _type_size(picture) // 4
    for one, other in bones(keypoints):
        pen.line(_pixels(picture, [*keypoints[one], *keypoints[other]]), _COLOURS[1], width)
    for x, y in (_pixels(picture, point) for point in keypoints.values()):
        pen.ellipse((x - width, y - width, x + width, y + width), "white")


def _type_size(picture: Image.Image) -> int:
    return max(12, max(picture.size) // 50)


def _pixels(picture: Image.Image, shares: Sequence[float]) -> list[float]:
    return [share * side for share, side in zip(shares, itertools.cycle(picture.size))]
