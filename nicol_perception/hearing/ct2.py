"""Whisper on CTranslate2, whose encoder also takes less than the 30 s that it was trained on."""

import json
import string
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import softmax

from nicol_core.audio import SPEECH_RATE, Samples
from nicol_core.device import cpu_threads
from nicol_core.errors import NicolError
from nicol_perception.hearing.engine import Guess

_TOKENS_PER_SECOND = 8  # twice what fast speech needs; a decoder that loops is cut there
_OF_NUMERALS = frozenset(string.digits + "$£€¥₹₩¢%‰°#½¼¾")
_MOST_TOKENS = 448  # with the prompt


class Ct2Whisper:
    def __init__(self, folder: Path, device: str, language: str, translate: bool) -> None:
        import ctranslate2
        from faster_whisper.feature_extractor import FeatureExtractor
        from tokenizers import Tokenizer

        self._model = ctranslate2.models.Whisper(
            str(folder),
            device=device,
            compute_type="int8",
            intra_threads=cpu_threads(),
        )
        self._cpu = ctranslate2.Device.cpu
        self._storage = ctranslate2.StorageView.from_array
        self._features = FeatureExtractor(feature_size=self._model.n_mels)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._language, self._translate = language, translate
        if not self._model.is_multilingual and language not in ("en", "auto"):
            raise NicolError(f"This Whisper model knows only English, not {language!r}.")
        if language != "auto" and not (
            len(language) <= 3 and self._tokenizer.token_to_id(f"<|{language}|>")
        ):
            raise NicolError(f"Whisper knows no language {language!r}; use auto, en, de, ...")
        self._end = self._tokenizer.token_to_id("<|endoftext|>")
        self._stops = [
            self._tokenizer.encode(word, add_special_tokens=False).ids[0]
            for word in (" Stop", " stop", " STOP")
        ]
        # Brackets are let through: without them Whisper spells a cough out as words.
        usual = json.loads((folder / "config.json").read_bytes())["suppress_ids"]
        self._suppressed = [
            each for each in usual if not set(self._tokenizer.decode([each])) & set("[]()*♪")
        ]
        # Numbers are written as they were spoken, not now in digits and now in words. Signs that
        # go with digits must go too, or Whisper writes "$$$$" for "twenty dollars".
        self._suppressed += [
            each for each in range(self._end) if set(self._tokenizer.decode([each])) & _OF_NUMERALS
        ]

    def __call__(self, samples: Samples, window: float, prompt: str) -> Guess:
        # The encoder halves the frames, of which there is one for every 160 samples.
        padded = np.zeros(int(window * SPEECH_RATE) // 320 * 320, np.float32)
        padded[: len(samples)] = samples[: len(padded)]
        features = np.ascontiguousarray(self._features(padded, padding=0)[None], np.float32)
        encoded = self._model.encode(self._storage(features))
        opening = self._opening(encoded, prompt)
        longest = 8 + round(_TOKENS_PER_SECOND * len(samples) / SPEECH_RATE)
        (result,) = self._model.generate(
            encoded,
            [opening],
            beam_size=1,
            # It generates at most half of this, less the opening.
            max_length=min(_MOST_TOKENS, 2 * (len(opening) + longest)),
            suppress_tokens=self._suppressed,
            return_scores=True,
            return_no_speech_prob=True,
            return_logits_vocab=True,
        )
        text = self._tokenizer.decode(
            [each for each in result.sequences_ids[0] if each < self._end]
        )
        stop = self._chance_of_stop(result.logits[0][0]) if result.logits[0] else 0.0
        return Guess(text.strip(), result.scores[0], result.no_speech_prob, stop)

    def _chance_of_stop(self, first_logits: Any) -> float:
        logits = np.array(first_logits.to_device(self._cpu), np.float32).ravel()
        return float(softmax(logits)[self._stops].sum())

    def _opening(self, encoded: object, prompt: str) -> list[int]:
        task = []
        if self._model.is_multilingual:
            language = f"<|{self._language}|>"
            if self._language == "auto":
                language = self._model.detect_language(encoded)[0][0][0]
            foreign = self._translate and language != "<|en|>"
            task = [language, "<|translate|>" if foreign else "<|transcribe|>"]
        special = ["<|startofprev|>", "<|startoftranscript|>", *task, "<|notimestamps|>"]
        previous, *opening = map(self._tokenizer.token_to_id, special)
        # A name may look like a control token.
        words = self._tokenizer.encode(f" {prompt}", add_special_tokens=False).ids
        words = [each for each in words if each < self._end][: _MOST_TOKENS // 4]
        return [previous, *words, *opening] if prompt else opening
