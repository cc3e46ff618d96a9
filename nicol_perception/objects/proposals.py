"""What every open-vocabulary model gives: boxes, embedded in the same space as text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Proposals:
    """The candidates of one picture. Several may draw the same box."""

    boxes: Floats  # (n, 4): left, top, right, bottom in pixels
    embeddings: Floats  # (n, d), unit length
    shift: Floats  # (n, 1)
    scale: Floats  # (n, 1)

    @staticmethod
    def joined(parts: Sequence["Proposals"]) -> "Proposals":
        columns = zip(*((e.boxes, e.embeddings, e.shift, e.scale) for e in parts), strict=True)
        return Proposals(*map(np.vstack, columns))

    def only(self, chosen: int | NDArray[np.bool_]) -> "Proposals":
        rows = chosen if isinstance(chosen, np.ndarray) else [chosen]
        return Proposals(
            self.boxes[rows], self.embeddings[rows], self.shift[rows], self.scale[rows]
        )

    def scores(self, texts: Floats) -> Floats:
        """Probability (n, m) that each candidate shows each of m embedded texts."""
        logits = (self.embeddings @ texts.T + self.shift) * self.scale
        return np.asarray(np.exp(-np.logaddexp(0, -logits)), np.float32)


class ObjectModel(Protocol):
    @property
    def name(self) -> str:
        """The name of the weights. Embeddings of one model mean nothing to another."""

    def embed_names(self, names: Sequence[str]) -> Floats:
        """Unit vectors (m, d) for the names of things."""

    def propose(self, rgb: NDArray[np.uint8], region: NDArray[np.bool_] | None = None) -> Proposals:
        """`region` is a mask of any size over the picture; the model may skip the rest."""


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32)
