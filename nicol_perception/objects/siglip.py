"""SigLIP 2: embeds the picture of one thing in the same space as text."""

import contextlib
import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from tokenizers import Tokenizer

from nicol_core.onnx import open_session
from nicol_perception.objects.proposals import Floats, unit
from nicol_perception.objects.siglip_weights import (
    GRID,
    PATCH_SIZE,
    REPOSITORY,
    TEXT_LENGTH,
    siglip_folder,
)

_SCALE, _BIAS = 112.67, -16.77  # the checkpoint's logit_scale and logit_bias
_PROMPTS = (
    "a photo of a {}.",
    "this is a photo of {}.",
    "a {} on a table.",
    "a {} on a table, seen from above",
)


class Siglip:
    name = REPOSITORY

    def __init__(self, device: str = "auto") -> None:
        self._folder, self._device = siglip_folder(device), device
        self._session = open_session(self._folder / "image.onnx", device=device)

    def embed_picture(self, rgb: NDArray[np.uint8]) -> Floats:
        side = GRID * PATCH_SIZE
        square = np.asarray(Image.fromarray(rgb).resize((side, side), Image.Resampling.BICUBIC))
        patches = square.reshape(GRID, PATCH_SIZE, GRID, PATCH_SIZE, 3).swapaxes(1, 2)
        levels = patches.reshape(GRID**2, -1).astype(np.float32) / 127.5 - 1
        return unit(self._session.run(None, {"patches": levels})[0][0])

    def embed_names(self, names: Sequence[str]) -> Floats:
        texts = [each.format(name.lower()) for name in names for each in _PROMPTS]
        return unit(self._embed_texts(texts).reshape(len(names), len(_PROMPTS), -1).mean(axis=1))

    def logits(self, pictures: Floats, names: Floats) -> Floats:
        return np.asarray(_SCALE * pictures @ names.T + _BIAS, np.float32)

    def _embed_texts(self, texts: Sequence[str]) -> Floats:
        """Each takes 40 ms, after 2 s of loading, and so is kept on the disk."""
        known = {}
        for text in texts:
            with contextlib.suppress(OSError, ValueError, EOFError):
                known[text] = np.load(self._file(text))
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            for text, embedding in zip(new, self._embed(new), strict=True):
                known[text] = embedding
                with contextlib.suppress(OSError):  # The store may be read-only.
                    self._file(text).parent.mkdir(exist_ok=True)
                    np.save(self._file(text), embedding)
        return np.array([known[text] for text in texts])

    def _file(self, text: str) -> Path:
        return self._folder / "texts" / f"{hashlib.sha256(text.encode()).hexdigest()[:24]}.npy"

    def _embed(self, texts: Sequence[str]) -> Iterator[Floats]:
        tokenizer = Tokenizer.from_file(str(self._folder / "tokenizer.json"))
        tokenizer.enable_truncation(TEXT_LENGTH)
        tokenizer.enable_padding(length=TEXT_LENGTH, pad_id=0)
        vectors = np.load(self._folder / "tokens.npy", mmap_mode="r")
        session = open_session(self._folder / "text.onnx", device=self._device)
        for encoding in tokenizer.encode_batch(texts):
            tokens = vectors[encoding.ids].astype(np.float32)
            yield unit(session.run(None, {"tokens": tokens})[0][0])
