"""Our own small model. In a few ms it labels a sentence, and marks the objects that it names.

`training/train.py` makes it. Four heads read what users say, and one what the robot is about to.
"""

import functools
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from tokenizers import Tokenizer

from nicol_core.onnx import open_session

WEIGHTS = Path(__file__).parent / "weights"
MOST_TOKENS = 64
OUTSIDE, BEGINS, INSIDE = range(3)  # a token's place in the name of an object


@dataclass(frozen=True)
class Reading:
    chances: Mapping[str, float]  # by label
    names: tuple[str, ...]
    whole: bool  # false if the text was too long to be read to its end

    @property
    def label(self) -> str:
        return max(self.chances, key=self.chances.__getitem__)

    @property
    def chance(self) -> float:
        return self.chances[self.label]


class Encoder:
    def __init__(self, folder: Path = WEIGHTS) -> None:
        self._session = open_session(folder / "encoder.onnx", threads=1)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MOST_TOKENS)
        about = json.loads((folder / "labels.json").read_bytes())
        self._labels: dict[str, list[str]] = about["labels"]
        self.skills: list[str] = about["skills"]  # those that the robot had in the training data

    def read(
        self, head: Literal["request", "personal", "closer", "move", "claim"], text: str
    ) -> Reading:
        tokens = self._tokenizer.encode(text)
        logits, marks = self._session.run([head, "marks"], {"ids": np.array([tokens.ids])})
        chances = np.exp(logits[0] - logits[0].max())
        chances /= chances.sum()
        spans: list[list[int]] = []
        inside = False
        for (start, end), mark in zip(tokens.offsets, marks[0].argmax(axis=1), strict=True):
            if start == end:  # the marks of the text's beginning and end
                continue
            if inside and (mark == INSIDE or (start == spans[-1][1] and text[start].isalnum())):
                spans[-1][1] = end
            elif inside := mark != OUTSIDE:
                spans.append([start, end])
        names = tuple(text[start:end] for start, end in spans)
        labelled = dict(zip(self._labels[head], chances.tolist(), strict=True))
        return Reading(labelled, names, whole=not tokens.overflowing)


@functools.cache
def encoder() -> Encoder:
    return Encoder()
