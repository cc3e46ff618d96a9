"""The objects that users have taught: a folder with a file for each lesson.

A lesson keeps its picture, so it outlives the model that it was learned with.
"""

import base64
import contextlib
import io
import json
import math
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from nicol_core.body import Array
from nicol_core.errors import NicolError
from nicol_core.files import read_text
from nicol_core.scene import plain_name
from nicol_perception.objects.boxes import overlap
from nicol_perception.objects.examples import Appearance
from nicol_perception.objects.portraits import PortraitModel, portrait
from nicol_perception.objects.proposals import Floats, ObjectModel, unit
from nicol_perception.objects.sighting import Sighting
from nicol_perception.objects.vocabulary import check_name

MAX_LESSONS = 200
_VERSION = 1
_MOST_BYTES = 5_000_000
_PRIVATE = 0o600  # A lesson holds a picture.
_WIDEST = 960  # px


@dataclass(frozen=True)
class Lesson:
    name: str
    look: Appearance
    file: Path | None  # a visitor's has none


class Lessons:
    def __init__(
        self,
        folder: Path,
        model: ObjectModel,
        warn: Callable[[str], None],
        portraits: PortraitModel | None = None,
    ) -> None:
        """A file that cannot be read is left alone, with a warning."""
        self._folder, self._model, self._portraits = folder, model, portraits
        self.all: list[Lesson] = []  # the oldest first
        for file in sorted(f for f in folder.glob("[!.]*") if f.suffix.lower() == ".json"):
            try:
                self.all.append(self._read(file))
                with contextlib.suppress(OSError):  # It may be another user's, or read-only.
                    file.chmod(file.stat().st_mode & _PRIVATE)
            except (NicolError, OSError, ValueError, KeyError, TypeError, RecursionError) as error:
                warn(f"Skipped the taught object in {file}: {error!r}")

    @cached_property
    def _shape(self) -> tuple[int, ...]:
        return self._model.embed_names(["thing"]).shape[1:]

    @property
    def looks(self) -> list[tuple[str, Appearance]]:
        return [(lesson.name, lesson.look) for lesson in self.all]

    def called(self, name: str) -> list[Lesson]:
        return [lesson for lesson in self.all if plain_name(lesson.name) == plain_name(name)]

    def add(self, name: str, seen: Sighting, keep: bool = True) -> Lesson:
        if len(self.all) >= MAX_LESSONS:
            raise NicolError(f"I can keep only {MAX_LESSONS} lessons; let me forget something.")
        self.all.append(Lesson(name, seen.look, self._write(name, seen) if keep else None))
        return self.all[-1]

    def _write(self, name: str, seen: Sighting) -> Path:
        height, width, _ = seen.picture.shape
        embeddings = {self._model.name: seen.look.embedding.tolist()}
        if self._portraits and seen.look.portrait is not None:
            embeddings[self._portraits.name] = seen.look.portrait.tolist()
        content = {
            "version": _VERSION,
            "name": name,
            "colour": seen.look.colour,
            "span": seen.look.span,
            "embeddings": embeddings,
            "box": (seen.proposal.boxes[0] / [width, height, width, height]).tolist(),
            "picture": _table_only(seen),
        }
        file = self._folder / f"{time.time_ns()}.json"
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            (partial := file.with_suffix(".partial")).touch(_PRIVATE)
            with partial.open("w") as sink:
                json.dump(content, sink)
                sink.flush()
                os.fsync(sink.fileno())
            partial.replace(file)
        except OSError as error:
            raise NicolError(f"I could not store that: {error.strerror}.") from None
        return file

    def remove(self, lesson: Lesson) -> None:
        try:
            if lesson.file:
                lesson.file.unlink(missing_ok=True)
        except OSError as error:
            raise NicolError(f"I could not erase that: {error.strerror}.") from None
        self.all.remove(lesson)

    def _read(self, file: Path) -> Lesson:
        content = json.loads(read_text(file, _MOST_BYTES))
        if content["version"] != _VERSION:
            raise ValueError(f"this release reads version {_VERSION}")
        if self._model.name in content["embeddings"]:
            embedding = np.array(content["embeddings"][self._model.name], np.float32)
        else:
            embedding = self._embed(content["picture"], content["box"])
        span = float(content["span"])
        usable = np.isfinite(embedding).all() and embedding.any() and math.isfinite(span)
        if embedding.shape != self._shape or not usable:
            raise ValueError("its numbers are damaged")
        look = Appearance(unit(embedding), str(content["colour"]), span, self._portrait(content))
        return Lesson(check_name(str(content["name"])), look, file)

    def _portrait(self, content: dict[str, Any]) -> Floats | None:
        if not self._portraits:
            return None
        if stored := content["embeddings"].get(self._portraits.name):
            shape = self._portraits.embed_names(["ball"]).shape[1:]
            return unit(np.array(stored, np.float32).reshape(shape))
        return self._portraits.embed_picture(
            portrait(*_decoded(content["picture"], content["box"]))
        )

    def _embed(self, picture: str, shares: list[float]) -> Floats:
        rgb, box = _decoded(picture, shares)
        proposals = self._model.propose(rgb, rgb.max(axis=2) > 8)
        fit = overlap(box, proposals.boxes)
        # Several patches draw the same box. One speaks for the object; the rest look like any
        # background, which the mean of all stands for.
        ordinary = proposals.embeddings @ proposals.embeddings.mean(axis=0)
        return np.asarray(
            proposals.embeddings[np.where(fit >= 0.7 * fit.max(), ordinary, 9).argmin()]
        )


def _decoded(picture: str, shares: list[float]) -> tuple[NDArray[np.uint8], Array]:
    """A lesson's picture, and its box in pixels."""
    rgb = np.asarray(Image.open(io.BytesIO(base64.b64decode(picture))).convert("RGB"))
    return rgb, (np.reshape(shares, (2, 2)) * rgb.shape[1::-1]).ravel()


def _table_only(seen: Sighting) -> str:
    """The picture as a JPEG in base64. The room is blacked out, and with it whoever sits there."""
    picture = Image.fromarray(seen.picture)
    picture.thumbnail((_WIDEST, _WIDEST))
    region = Image.fromarray(seen.region).resize(picture.size)
    jpeg = io.BytesIO()
    Image.composite(picture, Image.new("RGB", picture.size), region).save(jpeg, "JPEG", quality=92)
    return base64.b64encode(jpeg.getvalue()).decode()
