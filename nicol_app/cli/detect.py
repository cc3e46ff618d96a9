"""`nicol detect`: the objects in a photo."""

import json
import sys
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from nicol_core.drawing import LabelledBox, draw_boxes
from nicol_core.errors import NicolError
from nicol_core.picture_output import check_output, new_picture
from nicol_core.pictures import read_picture
from nicol_core.profiles import Profile

if TYPE_CHECKING:  # The model's libraries would slow a refusal.
    from nicol_perception.objects.detector import Detection

_LONGEST_SIDE = 8192  # px of the picture with boxes; JPEG and viewers have their limits


@dataclass(frozen=True)
class _Found:
    label: str
    score: float
    box: tuple[int, int, int, int]  # x, y, width, height in pixels


def run_detect(
    profile: Profile, image: Path, labels: str | None, as_json: bool, output: Path | None
) -> int:
    names = profile["objects"]["vocabulary"] if labels is None else _split(labels)
    rgb = read_picture(image)
    if output or not as_json:
        check_output(output, image)
    from nicol_perception.objects.backends import open_detector

    found = _clipped(open_detector(profile["objects"], names)(rgb), rgb.shape[1], rgb.shape[0])
    if as_json:
        print(json.dumps([asdict(each) for each in found]))
    else:
        print("\n".join(map(_line, found)) or "Nothing was found.")
    if output or not as_json:
        picture, output = _drawn(rgb, found), output or new_picture(f"{image.stem[:50]}-boxes")
        picture.save(output, quality=90)
        print(f"The picture with boxes is {output}", file=sys.stderr)
    return 0


def _split(labels: str) -> list[str]:
    names = [" ".join(part.split()) for part in labels.split(",") if part.strip()]
    if not names:
        raise NicolError("--labels needs at least one name, as in --labels 'cup,red bowl'.")
    return list(dict.fromkeys(names))


def _clipped(detections: Iterable["Detection"], width: int, height: int) -> list[_Found]:
    """The best first."""
    found = []
    for each in sorted(detections, key=lambda each: -each.score):
        # Whole pixels, so that x + width never passes the edge by a rounding error.
        left, top, right, bottom = (
            round(min(max(float(value), 0), most))
            for value, most in zip(each.box, (width, height) * 2, strict=True)
        )
        if left < right and top < bottom:
            box = (left, top, right - left, bottom - top)
            found.append(_Found(each.name, round(float(each.score), 4), box))
    return found


def _line(found: _Found) -> str:
    x, y, width, height = found.box
    return f"{found.score:.2f}  {found.label}: {width} x {height} px at {x}, {y}"


def _drawn(rgb: NDArray[np.uint8], found: Sequence[_Found]) -> Image.Image:
    picture = Image.fromarray(rgb)
    picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    shape, boxes = np.tile(rgb.shape[1::-1], 2), []
    for each in found:
        x, y, width, height = each.box
        corners = np.divide((x, y, x + width, y + height), shape).tolist()
        boxes.append(LabelledBox(each.label, f"{each.label} {each.score:.2f}", corners))
    draw_boxes(picture, boxes)
    return picture
