"""Folders of labelled photos in COCO's format, and COCO's average precision."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any, Protocol

import numpy as np

from nicol_core.body import Array
from nicol_core.errors import NicolError
from nicol_core.files import read_text

MAX_BYTES = 50_000_000  # COCO's val2017 has 20 MB.
_MOST_DETECTIONS = 100  # of one category in one photo

Box = tuple[float, float, float, float]  # left, top, right, bottom in pixels


@dataclass(frozen=True)
class Label:
    name: str
    box: Box
    crowd: bool  # many in one box
    area: float  # px² of the outline, or else of the box
    keypoints: tuple[tuple[float, ...], ...] = ()  # x, y, and 0 unlabelled, 1 hidden or 2 visible


@dataclass(frozen=True)
class CocoPhoto:
    path: Path
    labels: tuple[Label, ...]
    source: str = ""  # such as coco_val2017


class CocoDetection(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def score(self) -> float: ...
    @property
    def box(self) -> Box: ...


def read_coco(folder: Path) -> list[CocoPhoto]:
    """The photos that `annotations.json` lists, which lie beside it or in `images`."""
    if not folder.is_dir():
        raise NicolError(f"{folder} is not a folder.")
    path = next((p for p in folder.iterdir() if p.name.lower() == "annotations.json"), None)
    if not path:
        raise NicolError(f"{folder} holds no annotations.json in COCO's format.")
    try:
        photos = _photos(json.loads(read_text(path, MAX_BYTES)), folder)
    except (json.JSONDecodeError, RecursionError) as error:
        raise NicolError(f"{path} is not valid JSON: {error}.") from None
    except (ValueError, OverflowError, OSError) as error:
        raise NicolError(f"{path}: {error}.") from None
    if not photos:
        raise NicolError(f"{path} lists no image.")
    return photos


def category_names(photos: Sequence[CocoPhoto]) -> list[str]:
    """The categories that have a box to find, in alphabetical order."""
    return sorted({label.name for photo in photos for label in photo.labels if not label.crowd})


def ap50(photos: Sequence[CocoPhoto], detections: Sequence[Sequence[CocoDetection]]) -> float:
    """Average precision at an IoU of 0.5, from 0 to 1, as the mean over `category_names`."""
    if not (names := category_names(photos)):
        raise NicolError("No photo has a labelled box.")
    return float(np.mean([_average_precision(name, photos, detections) for name in names]))


def overlap(box: Box, label: Label) -> float:
    """Intersection over union; for a crowd, the share of `box` that lies in it."""
    left, top = map(max, box[:2], label.box[:2])
    right, bottom = map(min, box[2:], label.box[2:])
    if right <= left or bottom <= top:
        return 0.0
    common = (right - left) * (bottom - top)
    return common / (box_area(box) + (0 if label.crowd else box_area(label.box) - common))


def box_area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def _average_precision(
    name: str, photos: Sequence[CocoPhoto], detections: Sequence[Sequence[CocoDetection]]
) -> float:
    judged: list[tuple[float, bool]] = []
    wanted = 0
    for photo, found in zip(photos, detections, strict=True):
        labels = [label for label in photo.labels if label.name == name]
        free = [label for label in labels if not label.crowd]
        wanted += len(free)
        ranked = sorted((one for one in found if one.name == name), key=lambda one: -one.score)
        for one in ranked[:_MOST_DETECTIONS]:
            overlaps = [overlap(one.box, label) for label in free]
            if max(overlaps, default=0) >= 0.5:
                del free[int(np.argmax(overlaps))]
                judged.append((one.score, True))
            elif not any(label.crowd and overlap(one.box, label) >= 0.5 for label in labels):
                judged.append((one.score, False))
    hits = np.cumsum([hit for _, hit in sorted(judged, key=lambda pair: -pair[0])])
    precision: Array = hits / np.arange(1, len(hits) + 1)
    levels = np.linspace(0, 1, 101)
    return float(np.mean([precision[hits / wanted >= level].max(initial=0) for level in levels]))


def _photos(content: object, folder: Path) -> list[CocoPhoto]:
    images, categories = _by_id(content, "images"), _by_id(content, "categories")
    labels: dict[object, list[Label]] = {key: [] for key in images}
    for entry in _field(content, "annotations", list):
        image, category = (_field(entry, key, int | str) for key in ("image_id", "category_id"))
        if image not in images or category not in categories:
            raise ValueError(f"image {image!r} or category {category!r} is used but not listed")
        labels[image].append(_label(entry, _field(categories[category], "name", str)))
    return [
        CocoPhoto(
            _locate(folder, _field(image, "file_name", str)),
            tuple(labels[key]),
            str(image.get("source") or ""),
        )
        for key, image in images.items()
    ]


def _label(entry: dict[str, Any], name: str) -> Label:
    box, points = _numbers(entry, "bbox"), _numbers(entry, "keypoints")
    if len(box) != 4 or min(box[2:]) < 0:
        raise ValueError(f"`bbox` must be x, y, width and height in {_excerpt(entry)}")
    if len(points) % 3:
        raise ValueError(f"`keypoints` must be x, y and visibility each in {_excerpt(entry)}")
    x, y, width, height = box
    area = entry.get("area")
    return Label(
        name,
        (x, y, x + width, y + height),
        entry.get("iscrowd") in (1, "1"),
        area if isinstance(area, int | float) and 0 < area < math.inf else width * height,
        tuple(tuple(points[k : k + 3]) for k in range(0, len(points), 3)),
    )


def _locate(folder: Path, name: str) -> Path:
    relative = PureWindowsPath(name)  # It takes both kinds of slash.
    if relative.anchor or ".." in relative.parts:
        raise ValueError(f"the image {name!r} lies outside the folder")
    for base in (folder, folder / "images"):
        if (path := base.joinpath(*relative.parts)).is_file():
            return path
    raise ValueError(f"the image {name!r} is neither beside it nor in images/")


def _by_id(content: object, key: str) -> dict[int | str, dict[str, Any]]:
    entries = _field(content, key, list)
    by_id = {_field(entry, "id", int | str): entry for entry in entries}
    if len(by_id) < len(entries):
        raise ValueError(f"two {key} have the same id")
    return by_id


def _field(entry: object, key: str, kind: Any) -> Any:
    if not isinstance(entry, dict) or not isinstance(entry.get(key), kind):
        raise ValueError(f"`{key}` is missing or of the wrong type in {_excerpt(entry)}")
    return entry[key]


def _numbers(entry: dict[str, Any], key: str) -> list[float]:
    values = _field(entry, key, list | None) if key in entry else None
    if not all(isinstance(value, int | float) and math.isfinite(value) for value in values or ()):
        raise ValueError(f"`{key}` must hold numbers in {_excerpt(entry)}")
    return [float(value) for value in values or ()]


def _excerpt(entry: object) -> str:
    text = json.dumps(entry)
    return text if len(text) <= 100 else f"{text[:100]}..."
