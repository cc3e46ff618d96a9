"""What known objects look like: their image embeddings, averaged over labelled pictures."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from statistics import fmean
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from nicol_core.errors import NicolError
from nicol_perception.objects.proposals import Floats, unit

_VERSION = 1
_LEAST_LIKENESS = 0.78  # cosine to the average
_SPAN_MARGIN = 1.08  # times larger or smaller than an example
_LEAST_SHARE = 0.04  # of the examples that must have the colour and the size; one may be a fluke


@dataclass(frozen=True, eq=False)
class Appearance:
    """An embedding with colour and size.

    To a model, a strawberry can be a small apple and any ball is any other. Hence the rest.
    """

    embedding: Floats  # (d,), unit length
    colour: str
    span: float = 0.0  # m, the square root of its box's area at its distance; zero if unknown
    portrait: Floats | None = None  # the embedding of its sharp picture, by the model that names

    def likeness(self, other: "Appearance", margin: float = 1.35) -> float:
        """The cosine, or zero if colour or size say that it is something else."""
        sized = not (self.span and other.span) or 1 / margin < self.span / other.span < margin
        return float(self.embedding @ other.embedding) if sized and self.same_colour(other) else 0.0

    def same_colour(self, other: "Appearance") -> bool:
        return self.colour == other.colour or {self.colour, other.colour} in _ALIKE


# Other light turns one into the other.
_ALIKE = [{"white", "grey"}, {"grey", "black"}, {"orange", "brown"}, {"red", "pink"}]


class Examples:
    def __init__(self, model: str, labelled: Sequence[tuple[str, Appearance]]) -> None:
        self.model, self._labelled = model, labelled
        self.names = sorted({name for name, _ in labelled})
        self._seen = [[look for label, look in labelled if label == name] for name in self.names]
        groups = [np.array([look.embedding for look in looks]) for looks in self._seen]
        means = np.array([group.mean(axis=0) for group in groups])
        self._directions = unit(means)
        # Two red things can be nearer each other than two views of one. So the nearest average
        # is found in a metric that discounts how views differ (shrunk linear discriminants).
        spread = np.vstack([group - mean for group, mean in zip(groups, means, strict=True)])
        covariance = spread.T @ spread / len(spread)
        covariance += (np.diag(covariance).mean() + 1e-9) * np.eye(len(covariance))
        self._weights = np.linalg.solve(covariance, means.T)
        self._offsets = -0.5 * (self._weights.T * means).sum(axis=1)

    def near(self, embeddings: Floats) -> NDArray[np.bool_]:
        """Which of the embeddings can match at all."""
        return np.asarray((embeddings @ self._directions.T).max(axis=1) >= _LEAST_LIKENESS)

    def match(self, look: Appearance) -> tuple[str, float]:
        """The likeliest name whose examples have that colour and size, and the cosine to it."""
        for index in np.argsort(-(look.embedding @ self._weights + self._offsets)):
            likeness = float(self._directions[index] @ look.embedding)
            fitting = (look.likeness(seen, _SPAN_MARGIN) > 0 for seen in self._seen[index])
            if likeness >= _LEAST_LIKENESS and fmean(fitting) >= _LEAST_SHARE:
                return self.names[index], likeness
        return "", 0.0

    def nearest(self, look: Appearance) -> tuple[str, float]:
        """The name of the one view that is most like it, and the cosine to that."""
        return max(
            ((name, look.likeness(seen)) for name, seen in self._labelled), key=itemgetter(1)
        )

    def write(self, path: Path) -> None:
        labels, looks = zip(*self._labelled, strict=True)
        np.savez(
            path,
            version=_VERSION,
            model=self.model,
            labels=labels,
            embeddings=[look.embedding for look in looks],
            colours=[look.colour for look in looks],
            spans=[look.span for look in looks],
        )

    @classmethod
    def read(cls, path: Path) -> "Examples":
        try:
            with np.load(path) as content:
                if content["version"] != _VERSION:
                    raise ValueError(f"this release reads version {_VERSION}")
                columns = (content[key].tolist() for key in ("labels", "colours", "spans"))
                rows = zip(unit(content["embeddings"]), *columns, strict=True)
                labelled = [(name, Appearance(vector, *rest)) for vector, name, *rest in rows]
                return cls(str(content["model"]), labelled)
        except (OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile) as error:
            raise NicolError(f"Cannot read the example embeddings {path}: {error}") from None
