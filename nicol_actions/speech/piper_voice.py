"""Text to sound with Piper."""

import json
import re
from pathlib import Path

import numpy as np

from nicol_core.audio import Sound
from nicol_core.errors import NicolError
from nicol_core.models import download, stored

DEFAULT_VOICE = "en_US-john-medium"


def piper_folder(voice: str) -> Path:
    """Holds `voice.onnx` and `voice.json` for a name such as `en_US-john-medium`."""
    voice = voice or DEFAULT_VOICE
    match = re.fullmatch(r"(([a-z]+)_[A-Z]+)-(\w+)-(\w+)", voice)
    if not match:
        raise NicolError(f"{voice!r} is not the name of a Piper voice, such as {DEFAULT_VOICE}.")
    locale, language, speaker, quality = match.groups()
    model = f"{language}/{locale}/{speaker}/{quality}/{voice}.onnx"

    def build(target: Path, scratch: Path) -> None:
        download("rhasspy/piper-voices", [model, f"{model}.json"], scratch)
        (scratch / model).rename(target / "voice.onnx")
        (scratch / f"{model}.json").rename(target / "voice.json")

    return stored(f"piper-{voice}-1", build)


class Piper:
    def __init__(self, folder: Path, device: str, speed: float, language: str = "") -> None:
        """With a `language` that is not its own, the voice speaks that one, with an accent."""
        from piper import PiperConfig, PiperVoice, SynthesisConfig

        from nicol_core.onnx import open_session

        config = PiperConfig.from_dict(json.loads((folder / "voice.json").read_bytes()))
        config.espeak_voice = language or config.espeak_voice
        session = open_session(folder / "voice.onnx", device=device)
        self._piper = PiperVoice(config=config, session=session)
        self._style = SynthesisConfig(length_scale=config.length_scale / speed, volume=0.9)

    def __call__(self, text: str) -> Sound:
        chunks = [chunk.audio_float_array for chunk in self._piper.synthesize(text, self._style)]
        samples = np.concatenate([np.zeros(0, np.float32), *chunks], dtype=np.float32)
        return Sound(samples, self._piper.config.sample_rate)
