"""Names a thing: as it was taught, else by the examples that it resembles, else by text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from nicol_core.scene import plain_name
from nicol_perception.objects.examples import Appearance, Examples
from nicol_perception.objects.portraits import PortraitModel, softened
from nicol_perception.objects.proposals import Floats, Proposals, unit
from nicol_perception.objects.vocabulary import Texts, check_vocabulary

# OWL-ViT has no score for being an object at all; these stand in for one.
_ANYTHING = ("object", "thing", "toy", "ball", "tool")
_BODY = ("human hand", "human arm", "finger", "sleeve")
_AS_TAUGHT = 0.72  # cosine to a single view
_BODY_SCORE = 0.08
# What a portrait's name must beat, or a plain ball would be an egg.
_VAGUE = ("ball", "smooth plastic ball", "box", "toy", "tool", "human hand", "robot arm")
# Words that the model takes more widely than people do.
_GLOSSES = {
    "cup": "plastic cup",
    "egg": "chicken egg",
    "mug": "mug with a handle",
    "soda can": "soft drink can",
}
_FITS, _SURELY_FITS = -5.2, -1.0  # log-odds
_LEAST_SHARE, _SURE_SHARE = 0.33, 0.7  # among all the names
_POSSIBLE_SHARE, _MOST_OTHERS = 0.05, 3  # for the runners-up of a name that is not sure
_AS_EXAMPLE = 0.91  # cosine between two portraits
_OF_KIND = 0.84  # likewise, for a lesson, whose stored picture is coarse


@dataclass(frozen=True)
class Name:
    text: str = ""  # empty if nothing fits
    score: float = 0.0
    doubtful: bool = False
    fit: float = math.inf  # log-odds, if it is by the text of the name
    others: tuple[str, ...] = ()  # that may fit too, if it is not sure

    @property
    def by_looks(self) -> bool:
        """Whether it is from a lesson or from examples, or the detector's own."""
        return self.fit == math.inf

    @property
    def sure(self) -> bool:
        return bool(self.text) and not self.doubtful


class PortraitNamer:
    """Chooses among the names for a portrait. Even the best of them may not fit."""

    def __init__(self, model: PortraitModel, vocabulary: Sequence[str]) -> None:
        self.model, self._vocabulary = model, vocabulary
        self._names = model.embed_names([*(_GLOSSES.get(e, e) for e in vocabulary), *_VAGUE])

    def shares(self, portrait: Floats) -> Floats:
        """For each name, the chance that it is the one. The vague words take the rest."""
        return np.asarray(
            softmax(self.model.logits(portrait, self._names))[: len(self._vocabulary)]
        )

    def name(self, portrait: Floats) -> Name:
        best = int((shares := self.shares(portrait)).argmax())
        fit, share = float(self.model.logits(portrait, self._names)[best]), float(shares[best])
        likeliest = np.argsort(-shares)[:_MOST_OTHERS]
        others = tuple(self._vocabulary[i] for i in likeliest if shares[i] >= _POSSIBLE_SHARE)
        if fit < _FITS or share < _LEAST_SHARE:
            return Name(fit=min(fit, _FITS), others=others)
        doubtful = fit < _SURELY_FITS or share < _SURE_SHARE
        return Name(self._vocabulary[best], share, doubtful, fit, others[1:] if doubtful else ())


class Namer:
    def __init__(
        self,
        texts: Texts,
        vocabulary: Sequence[str],
        threshold: float,
        examples: Examples | None = None,
        taught: Sequence[tuple[str, Appearance]] = (),
        portraits: PortraitModel | None = None,
    ) -> None:
        """An example counts if the vocabulary has its name, or its noun: "bowl" for a red bowl.

        With `portraits`, that model names what has a portrait, and the examples may be its own.
        """
        self.vocabulary = check_vocabulary(vocabulary)
        self.threshold, self.examples = threshold, examples
        self.by_portrait = PortraitNamer(portraits, self.vocabulary) if portraits else None
        self._of_portraits = bool(examples and portraits and examples.model == portraits.name)
        embedded = texts([*self.vocabulary, *_ANYTHING, *_BODY])
        self._texts, self._anything, self._body = np.split(
            embedded, [len(self.vocabulary), len(embedded) - len(_BODY)]
        )
        self._taught = [(name, look, self._example(look, _OF_KIND).text) for name, look in taught]

    def entry(self, name: str) -> str:
        """The entry of the vocabulary that a name falls under, if any."""
        fitting = [
            e for e in self.vocabulary if f" {plain_name(name)}".endswith(f" {plain_name(e)}")
        ]
        return max(fitting, key=len, default="")

    def scores(self, proposals: Proposals) -> Floats:
        """(proposals, vocabulary), by text alone."""
        return proposals.scores(self._texts)

    def objectness(self, proposals: Proposals) -> Floats:
        """It does not depend on the vocabulary, so neither does what is tracked."""
        return np.asarray(proposals.scores(self._anything).max(axis=1))

    def is_body(self, one: Proposals) -> bool:
        rivals = max(self.scores(one).max(), self.objectness(one).max(), _BODY_SCORE)
        return bool(one.scores(self._body).max() > rivals)

    def familiar(self, proposals: Proposals) -> NDArray[np.bool_]:
        """The proposals that `recognise` may know, once it has their colour and size."""
        embeddings = proposals.embeddings
        near = np.zeros(len(embeddings), bool)
        if self.examples and not self._of_portraits:
            near |= self.examples.near(embeddings)
        for _, seen, _ in self._taught:
            near |= embeddings @ seen.embedding >= _AS_TAUGHT
        return near

    def recognise(self, look: Appearance) -> Name:
        """Name a thing by picture alone."""
        example = self._example(look)
        # An apple that was taught as Bob makes no soup can a Bob, however near the two are.
        taught = [
            Name(name, look.likeness(seen))
            for name, seen, kind in self._taught
            if example.text in ("", kind)
        ]
        best = max(reversed(taught), key=lambda name: name.score, default=Name())
        if best.score >= _AS_TAUGHT:
            return best
        return example if self.entry(example.text) else Name()

    def portray(self, picture: NDArray[np.uint8], look: Appearance) -> Floats | None:
        """The embedding of a portrait. One that gives no sure name is joined by a second."""
        if not (by_portrait := self.by_portrait):
            return None
        first = by_portrait.model.embed_picture(picture)
        if by_portrait.name(first).sure or self.recognise(replace(look, portrait=first)).text:
            return first
        return unit(first + by_portrait.model.embed_picture(softened(picture)))

    def name(self, look: Appearance, one: Proposals) -> Name:
        """`one` holds the thing's proposal alone."""
        if (known := self.recognise(look)).text:
            return known
        if self.by_portrait and look.portrait is not None:
            return self.by_portrait.name(look.portrait)
        scores = self.scores(one)[0]
        best = Name(self.vocabulary[scores.argmax()], float(scores.max()))
        # Of many names one always scores a little. It must fit better than "thing" or "ball" does.
        return (
            best if best.score >= max(self.threshold, 0.999 * self.objectness(one)[0]) else Name()
        )

    def _example(self, look: Appearance, least: float = _AS_EXAMPLE) -> Name:
        if not self.examples:
            return Name()
        if not self._of_portraits:
            return Name(*self.examples.match(look))
        if look.portrait is None:
            return Name()
        nearest = Name(*self.examples.nearest(replace(look, embedding=look.portrait)))
        return nearest if nearest.score >= least else Name()
