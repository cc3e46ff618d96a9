"""Tells a listener's "yeah" or "mm-hm" from words that take the turn, in English and German.

It is a logistic regression on words and their letters, made by `training/backchannels.py`.
"""

import functools
import itertools
import json

from nicol_chat.understanding.encoder import WEIGHTS as FOLDER
from nicol_chat.wording import words_of

WEIGHTS = FOLDER / "backchannels.json"

_MOST_WORDS = 5


def features(text: str) -> list[str]:
    """Every word also counts as `word`, so that one that is new weighs against a backchannel."""
    words = words_of(text)
    pairs = [" ".join(pair) for pair in itertools.pairwise(["^", *words, "$"])]
    letters = [f"#{f'^{word}$'[at : at + 3]}" for word in words for at in range(len(word))]
    return ["bias", *["word"] * len(words), *(f"={word}" for word in words), *pairs, *letters]


def is_backchannel(text: str) -> bool:
    if not 0 < len(words_of(text)) <= _MOST_WORDS:
        return False
    return sum(_weights().get(name, 0.0) for name in features(text)) > 0


@functools.cache
def _weights() -> dict[str, float]:
    return dict(json.loads(WEIGHTS.read_bytes()))
