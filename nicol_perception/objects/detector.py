"""Names the boxes in a picture: by example where an object is known, and otherwise by text."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nicol_core.errors import NicolError
from nicol_perception.objects.boxes import covered
from nicol_perception.objects.examples import Examples
from nicol_perception.objects.owlvit import OwlVit

_LEAST_LIKENESS = 0.85  # cosine; views of a known object reach 0.87, the rest stays under 0.8
_SAME_THING = 0.7  # share of the smaller box


@dataclass(frozen=True)
class Detection:
    name: str
    score: float
    box: tuple[float, float, float, float]  # left, top, right, bottom in pixels


class Detector:
    def __init__(
        self, model: OwlVit, vocabulary: Sequence[str], examples: Examples | None, threshold: float
    ) -> None:
        if not vocabulary:
            raise NicolError("The vocabulary needs at least one name.")
        self._model = model
        self._vocabulary = list(vocabulary)
        self._texts = model.embed_texts([f"a photo of a {name}" for name in vocabulary])
        self._examples = examples
        self._threshold = threshold

    def __call__(self, picture: NDArray[np.uint8]) -> list[Detection]:
        proposals = self._model.propose(picture)
        scores = proposals.scores(self._texts)
        names = [self._vocabulary[index] for index in scores.argmax(axis=1)]
        rankings = [(names, scores.max(axis=1), self._threshold)]
        if self._examples:
            rankings.insert(0, (*self._examples.match(proposals.embeddings), _LEAST_LIKENESS))
        kept: list[Detection] = []
        for names, ranking, least in rankings:
            for index in np.argsort(-ranking)[: np.count_nonzero(ranking >= least)]:
                box = tuple(proposals.boxes[index].tolist())
                if not np.any(covered(box, [each.box for each in kept]) > _SAME_THING):
                    kept.append(Detection(names[index], float(ranking[index]), box))
        return kept
