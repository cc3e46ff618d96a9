"""Chooses the speech recognition back end that the settings name."""

import ctypes
import sys
from pathlib import Path

import numpy as np

from nicol_core.audio import SPEECH_RATE
from nicol_core.device import on_device, torch_sees_gpu
from nicol_core.models import require_extra
from nicol_core.settings.perception import HearingSettings
from nicol_perception.hearing.ct2 import Ct2Whisper
from nicol_perception.hearing.engine import FULL_WINDOW, Engine
from nicol_perception.hearing.openai_whisper import OpenAiWhisper, checkpoint_file
from nicol_perception.hearing.weights import whisper_folder


def fetch_engine(settings: HearingSettings) -> None:
    """Check the settings and get the weights, without loading them."""
    _weights(settings)


def open_engine(settings: HearingSettings) -> Engine:
    weights = _weights(settings)
    original = settings.backend == "openai-whisper"

    def load(device: str) -> Engine:
        kind = OpenAiWhisper if original else Ct2Whisper
        engine: Engine = kind(weights, device, settings.language, settings.translate)
        if device == "cuda":
            engine(np.zeros(SPEECH_RATE, np.float32), FULL_WINDOW, "")
        return engine

    if original:
        return on_device(settings.device, "PyTorch", torch_sees_gpu, load)
    return on_device(settings.device, "CTranslate2", _ctranslate2_sees_gpu, load)


def _weights(settings: HearingSettings) -> Path:
    if settings.backend == "openai-whisper":
        require_extra("openai-whisper", "whisper")
        return checkpoint_file(settings.model)
    return whisper_folder(settings.model)


def _ctranslate2_sees_gpu() -> bool:
    import ctranslate2

    if not ctranslate2.get_cuda_device_count():
        return False
    _preload_cublas()
    return True


def _preload_cublas() -> None:
    """CTranslate2 opens cuBLAS by name, and NVIDIA's wheel is not on the library path."""
    for folder in sys.path:
        if (library := Path(folder, "nvidia/cublas/lib/libcublas.so.12")).is_file():
            ctypes.CDLL(str(library))
            return
