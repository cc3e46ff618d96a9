"""What known objects look like: their image embeddings, averaged over labelled pictures."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nicol_core.errors import NicolError
from nicol_perception.objects.boxes import overlap
from nicol_perception.objects.owlvit import Floats, OwlVit, unit

_VERSION = 1


class Examples:
    def __init__(self, labels: Sequence[str], embeddings: Floats) -> None:
        """One label for each row of `embeddings`."""
        self._labels, self._embeddings = np.array(labels), embeddings
        self.names = sorted(set(labels))
        means = np.array([embeddings[self._labels == name].mean(axis=0) for name in self.names])
        self._directions = unit(means)
        # Two red things can be nearer each other than two views of one. So the nearest average
        # is found in a metric that discounts how views differ (shrunk linear discriminants).
        spread = embeddings - means[[self.names.index(label) for label in labels]]
        covariance = spread.T @ spread / len(spread)
        covariance += (np.diag(covariance).mean() + 1e-9) * np.eye(len(covariance))
        self._weights = np.linalg.solve(covariance, means.T)
        self._offsets = -0.5 * (self._weights.T * means).sum(axis=1)

    def match(self, embeddings: Floats) -> tuple[list[str], Floats]:
        """For each embedding the likeliest name, and the cosine to the nearest average."""
        best = (embeddings @ self._weights + self._offsets).argmax(axis=1)
        return [self.names[index] for index in best], (embeddings @ self._directions.T).max(axis=1)

    @classmethod
    def from_photos(
        cls, model: OwlVit, photos: Iterable[tuple[NDArray[np.uint8], Mapping[str, ArrayLike]]]
    ) -> "Examples":
        """`photos` are RGB pictures, each with a box for each name."""
        labels, embeddings = [], []
        for picture, boxes in photos:
            proposals = model.propose(picture)
            # Several patches draw the same box. One speaks for the object; the rest look like any
            # background, which the mean of all patches stands for.
            ordinary = proposals.embeddings @ proposals.embeddings.mean(axis=0)
            for name, box in boxes.items():
                fitting = np.flatnonzero(overlap(box, proposals.boxes) > 0.6)
                if len(fitting):
                    labels.append(name)
                    embeddings.append(proposals.embeddings[fitting[ordinary[fitting].argmin()]])
        return cls(labels, np.array(embeddings))

    def write(self, path: Path) -> None:
        np.savez(path, version=_VERSION, labels=self._labels, embeddings=self._embeddings)

    @classmethod
    def read(cls, path: Path) -> "Examples":
        try:
            with np.load(path) as content:
                if content["version"] != _VERSION:
                    raise ValueError(f"this release reads version {_VERSION}")
                return cls(content["labels"].tolist(), content["embeddings"])
        except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
            raise NicolError(f"Cannot read the example embeddings {path}: {error}") from None
