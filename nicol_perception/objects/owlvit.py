"""OWL-ViT: every patch of a picture proposes a box, embedded in the same space as text."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from tokenizers import Tokenizer

from nicol_core.onnx import open_session
from nicol_perception.objects.weights import IMAGE_SIZE, owlvit_folder

Floats = NDArray[np.float32]

_MEAN = np.array([0.48145466, 0.4578275, 0.40821073], np.float32)
_DEVIATION = np.array([0.26862954, 0.26130258, 0.27577711], np.float32)


@dataclass(frozen=True)
class Proposals:
    """The 576 candidates of one picture."""

    boxes: Floats  # (n, 4): left, top, right, bottom in pixels
    embeddings: Floats  # (n, 512), unit length
    shift: Floats  # (n, 1)
    scale: Floats  # (n, 1)

    def scores(self, texts: Floats) -> Floats:
        """Probability (n, m) that each candidate shows each of m embedded texts."""
        logits = (self.embeddings @ texts.T + self.shift) * self.scale
        return np.asarray(np.exp(-np.logaddexp(0, -logits)), np.float32)


class OwlVit:
    def __init__(self) -> None:
        self._folder = owlvit_folder()
        self._session = open_session(self._folder / "image.onnx")

    def embed_texts(self, texts: Sequence[str]) -> Floats:
        """Unit vectors (m, 512). The text model is needed rarely, so it is not kept in memory."""
        tokenizer = Tokenizer.from_file(str(self._folder / "tokenizer.json"))
        ids = np.array([encoding.ids for encoding in tokenizer.encode_batch(list(texts))])
        (states,) = open_session(self._folder / "text.onnx").run(None, {"ids": ids})
        return unit(states[np.arange(len(ids)), ids.argmax(axis=1)])  # The end token is highest.

    def propose(self, rgb: NDArray[np.uint8]) -> Proposals:
        square = Image.fromarray(rgb).resize((IMAGE_SIZE, IMAGE_SIZE), Image.Resampling.BICUBIC)
        pixels = (np.asarray(square, np.float32) / 255 - _MEAN) / _DEVIATION
        boxes, embeddings, shift, scale = self._session.run(
            None, {"pixels": pixels.transpose(2, 0, 1)[None]}
        )
        centre, half = boxes[:, :2], boxes[:, 2:] / 2
        height, width = rgb.shape[:2]
        corners = np.hstack([centre - half, centre + half]) * [width, height, width, height]
        return Proposals(corners, unit(embeddings), shift, scale)


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32)
