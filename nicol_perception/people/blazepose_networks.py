"""Two detectors, which guess where a body is, and BlazePose's landmarks of one body.

Points are complex numbers, x + iy in pixels, so that one product turns and scales them.
"""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.special import expit

from nicol_core.body import Array
from nicol_core.errors import NicolError
from nicol_core.models import brief

Points = NDArray[np.complex128]

_MARGIN = 1.25  # of a body's square over its circle, as in training
_HIPS, _TOP = 3.6j, -1.3j  # of a usual body's circle, in widths of the face from its centre
_OUTPUTS = 39  # 33 landmarks, then the centre and the top of the body's circle, and four unused
_PEAK = 3  # cells of the heat map on each side of a landmark that may correct it


@dataclass(frozen=True)
class Square:
    centre: complex
    side: complex  # its upper edge, from left to right

    @classmethod
    def around(cls, hips: complex, top: complex) -> "Square":
        """The square in which a person stands upright, from the circle that holds them."""
        return cls(hips, 2j * _MARGIN * (top - hips))

    def place(self, shares: Array) -> Points:
        """Where in the picture these (..., 2) shares of the square's width and height are."""
        return self.centre + self.side * (shares[..., 0] - 0.5 + 1j * (shares[..., 1] - 0.5))

    def cut(self, picture: Image.Image, size: int) -> NDArray[np.float32]:
        """(size, size, 3) from 0 to 1, black beyond the picture."""
        step, corner = self.side / size, self.centre - self.side * (0.5 + 0.5j)
        if (factor := min(int(abs(step)), max(picture.size))) > 1:  # against aliasing
            picture, step, corner = picture.reduce(factor), step / factor, corner / factor
        matrix = (step.real, -step.imag, corner.real, step.imag, step.real, corner.imag)
        cut = picture.transform(
            (size, size), Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR
        )
        return np.asarray(cut, np.float32) / np.float32(255)


@dataclass(frozen=True)
class DetectedHead:
    score: float
    centre: complex
    body: Square


@dataclass(frozen=True)
class Landmarks:
    score: float
    points: Points  # (33,) in BlazePose's order
    confidences: Array  # that each is in the square and not hidden
    depths: Array  # m
    square: Square  # in which to look next


class _Network:
    def __init__(self, file: Path, size: int, outputs: int) -> None:
        from ai_edge_litert.interpreter import Interpreter

        try:
            with _quiet():
                self._runtime = Interpreter(str(file), num_threads=1)
                self._runtime.allocate_tensors()
        except (ValueError, RuntimeError) as error:
            raise NicolError(f"Cannot load {file}: {brief(error)}") from None
        source = self._runtime.get_input_details()[0]
        results = sorted(self._runtime.get_output_details(), key=lambda result: result["name"])
        if tuple(source["shape"]) != (1, size, size, 3) or len(results) != outputs:
            raise NicolError(f"{file} is not the network that its name says.")
        self._input, self._outputs = source["index"], [result["index"] for result in results]
        self._size = size

    def _run(self, pixels: NDArray[np.float32]) -> list[Array]:
        self._runtime.set_tensor(self._input, pixels[None])
        self._runtime.invoke()
        return [self._runtime.get_tensor(index)[0] for index in self._outputs]


class AnchorDetector(_Network, ABC):
    def __init__(self, file: Path, size: int, grids: Sequence[tuple[int, int]]) -> None:
        """Each grid is its cells across, and the anchors in each cell."""
        super().__init__(file, size, 2)
        self._anchors = np.array(
            [
                ((column + 0.5) / cells, (row + 0.5) / cells)
                for cells, anchors in grids
                for row, column, _ in np.ndindex(cells, cells, anchors)
            ]
        )

    def __call__(self, picture: Image.Image, view: Square, least: float) -> list[DetectedHead]:
        raw, logits = self._run(2 * view.cut(picture, self._size) - 1)
        scores = expit(logits[:, 0])
        kept = scores >= least
        # The centre and the size of a box around the face, then some points.
        shares = raw.reshape(len(raw), -1, 2)[kept] / self._size
        points = view.place(shares + self._anchors[kept, None])
        widths, scores = np.abs(view.side * shares[:, 1, 0]), scores[kept]
        heads = []
        while len(scores):
            best = scores.argmax()
            same = abs(points[:, 0] - points[best, 0]) <= widths[best] / 2
            mean = np.average(points[same], 0, scores[same])
            heads.append(DetectedHead(float(scores[best]), mean[0], self._body(mean, widths[best])))
            points, widths, scores = points[~same], widths[~same], scores[~same]
        return heads

    @abstractmethod
    def _body(self, points: Points, width: float) -> Square: ...


class PersonDetector(AnchorDetector):
    """BlazePose's own. It sees people from any side, but few at once, and not in close-ups."""

    def __init__(self, file: Path) -> None:
        super().__init__(file, 224, [(28, 2), (14, 2), (7, 6)])

    def _body(self, points: Points, width: float) -> Square:
        return Square.around(points[2], points[3])


class FaceDetector(AnchorDetector):
    def __init__(self, file: Path) -> None:
        super().__init__(file, 192, [(48, 1)])

    def _body(self, points: Points, width: float) -> Square:
        return Square.around(points[0] + _HIPS * width, points[0] + _TOP * width)


class BodyReader(_Network):
    def __init__(self, file: Path) -> None:
        super().__init__(file, 256, 5)

    def __call__(self, picture: Image.Image, square: Square) -> Landmarks:
        raw, score, _, heat, world = self._run(square.cut(picture, self._size))
        raw = raw.reshape(_OUTPUTS, 5).astype(float)  # x, y, z, and logits: visible, present
        points = square.place(_sharpen(raw[:, :2] / self._size, heat))
        return Landmarks(
            float(score[0]),
            points[:33],
            expit(raw[:33, 3:].min(1)),
            world.reshape(_OUTPUTS, 3)[:33, 2].astype(float),
            Square.around(points[33], points[34]),
        )


def _sharpen(shares: Array, heat: Array) -> Array:
    """Moves each landmark to the centre of the heat near it, where there is a clear peak."""
    cells = len(heat)
    for k, (column, row) in enumerate((shares * cells).astype(int)):
        if 0 <= column < cells and 0 <= row < cells:
            rows, columns = (
                np.arange(max(at - _PEAK, 0), min(at + _PEAK + 1, cells)) for at in (row, column)
            )
            near = expit(heat[rows[:, None], columns, k])
            if near.max() >= 0.5:
                shares[k] = np.array([near.sum(0) @ columns, near.sum(1) @ rows]) / near.sum()
                shares[k] /= cells
    return shares


@contextmanager
def _quiet() -> Iterator[None]:
    """LiteRT announces its delegate on standard error, and has no switch for that."""
    saved = os.dup(2)
    try:
        with Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
