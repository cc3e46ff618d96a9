"""Finds named things in an ordinary photo, of which neither camera nor table is known."""

import itertools
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from nicol_perception.objects.boxes import overlap
from nicol_perception.objects.colour import colour_of
from nicol_perception.objects.examples import Appearance
from nicol_perception.objects.naming import Name, Namer
from nicol_perception.objects.portraits import portrait
from nicol_perception.objects.proposals import Floats, ObjectModel, Proposals

_SAME_THING = 0.5  # intersection over union
_LEAST_LIKENESS = 0.88  # stricter than on the table, where the size must fit too
_MOST = 100
_PORTRAITS = 12  # of the best boxes; the weaker ones are too small or unclear to gain by one
_TILE, _CUT_OFF = 0.62, 0.02  # shares of a side: of the picture, and of a tile


@dataclass(frozen=True)
class Detection:
    name: str
    score: float
    box: tuple[float, float, float, float]  # left, top, right, bottom in pixels


class Detector:
    def __init__(self, model: ObjectModel, namer: Namer) -> None:
        self._model, self._namer = model, namer

    def __call__(self, picture: NDArray[np.uint8]) -> list[Detection]:
        """The best score first."""
        namer, proposals = self._namer, self._proposals(picture)
        table = namer.scores(proposals)
        names, scores = [namer.vocabulary[i] for i in table.argmax(axis=1)], table.max(axis=1)
        known = self._recognised(picture, proposals)
        for index, name in known.items():
            names[index], scores[index] = name.text, name.score
        kept = _distinct(proposals.boxes, scores, namer.threshold)
        if namer.by_portrait:
            for index in [each for each in kept if each not in known][:_PORTRAITS]:
                pictured = namer.by_portrait.model.embed_picture(
                    portrait(picture, proposals.boxes[index])
                )
                # Both models have a say in the name, and the portrait's can only lower the score.
                both = np.sqrt(table[index] * scores[index] * namer.by_portrait.shares(pictured))
                names[index], scores[index] = namer.vocabulary[both.argmax()], both.max()
        found = [
            Detection(names[index], float(scores[index]), tuple(proposals.boxes[index].tolist()))
            for index in kept
            if scores[index] >= namer.threshold
        ]
        return sorted(found, key=lambda each: -each.score)

    def _proposals(self, picture: NDArray[np.uint8]) -> Proposals:
        """The proposals of the whole picture and, for small things, of four overlapping tiles."""
        parts = [self._model.propose(picture)]
        size = np.array(picture.shape[1::-1])
        tile = (_TILE * size).astype(int)
        corners = (
            itertools.product((0, 1), repeat=2) if self._namer.by_portrait and tile.all() else ()
        )
        for corner in map(np.array, corners):
            (left, top), (width, height) = (origin := corner * (size - tile)), tile
            part = self._model.propose(picture[top : top + height, left : left + width])
            inner_gaps = np.where(corner, part.boxes[:, :2], tile - part.boxes[:, 2:])
            whole = part.only((inner_gaps > _CUT_OFF * tile).all(axis=1))
            parts.append(replace(whole, boxes=whole.boxes + np.tile(origin, 2)))
        return Proposals.joined(parts)

    def _recognised(self, picture: NDArray[np.uint8], proposals: Proposals) -> dict[int, Name]:
        """The names given by lessons and examples."""
        known = {}
        for index in np.flatnonzero(self._namer.familiar(proposals)).tolist():
            colour = colour_of(picture, proposals.boxes[index])
            name = self._namer.recognise(Appearance(proposals.embeddings[index], colour))
            if name.score >= _LEAST_LIKENESS and (entry := self._namer.entry(name.text)):
                known[index] = Name(entry, name.score)
        return known


def _distinct(boxes: Floats, scores: Floats, threshold: float) -> list[int]:
    """The best box of each thing, the best first."""
    kept: list[int] = []
    for index in np.argsort(-scores)[: np.count_nonzero(scores >= threshold)].tolist():
        if len(kept) < _MOST and not np.any(overlap(boxes[index], boxes[kept]) > _SAME_THING):
            kept.append(index)
    return kept
