"""Chooses the speech synthesis back end that the settings name."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from nicol_actions.speech.coqui_voice import Coqui, coqui_folder
from nicol_actions.speech.piper_voice import DEFAULT_VOICE, Piper, piper_folder
from nicol_actions.speech.pronunciation import Pronunciation
from nicol_core.audio import SPEECH_RATE, Sound
from nicol_core.device import on_device, torch_sees_gpu
from nicol_core.settings.actions import VoiceSettings


def fetch_voice(settings: VoiceSettings) -> None:
    """Check the voice's name and get the weights, without loading them."""
    _weights(settings)


def open_voice(settings: VoiceSettings) -> Callable[[str], Sound]:
    """Text without a letter or digit gives an empty sound."""
    folder = _weights(settings)

    def load_coqui(device: str) -> Coqui:
        coqui = Coqui(folder, device, settings.voice, settings.speed)
        if device == "cuda":
            coqui("Hello.")
        return coqui

    voice: Callable[[str], Sound]
    if settings.backend == "coqui-tts":
        voice = on_device(settings.device, "PyTorch", torch_sees_gpu, load_coqui)
    else:
        voice = Piper(folder, settings.device, settings.speed, settings.language)
    nothing = Sound(np.zeros(0, np.float32), SPEECH_RATE)
    spoken = settings.language or settings.voice or DEFAULT_VOICE
    english = settings.backend == "coqui-tts" or spoken.startswith("en")
    spell_out: Callable[[str], str] = Pronunciation() if english else str
    return lambda text: voice(spell_out(text)) if any(map(str.isalnum, text)) else nothing


def _weights(settings: VoiceSettings) -> Path:
    if settings.backend == "coqui-tts":
        return coqui_folder(settings.voice)
    return piper_folder(settings.voice)
