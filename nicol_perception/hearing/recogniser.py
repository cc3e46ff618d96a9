"""Speech to text with Whisper."""

import os

import numpy as np

from nicol_core.audio import Samples, Sound
from nicol_perception.hearing.utterances import Segmenter, SileroVad
from nicol_perception.hearing.weights import whisper_folder


class Recogniser:
    def __init__(self, model: str, silence: float) -> None:
        from faster_whisper import WhisperModel

        self.silence = silence
        self._whisper = WhisperModel(
            str(whisper_folder(model)),
            device="cpu",
            compute_type="int8",
            cpu_threads=min(4, len(os.sched_getaffinity(0))),
        )

    def segmenter(self) -> Segmenter:
        """For a new stream."""
        return Segmenter(SileroVad(), self.silence)

    def transcribe(self, utterance: Samples) -> str:
        segments, _ = self._whisper.transcribe(
            utterance, language="en", beam_size=1, condition_on_previous_text=False
        )
        return " ".join("".join(segment.text for segment in segments).split())

    def transcribe_recording(self, recording: Sound) -> str:
        """Only the voiced parts reach Whisper, which invents words for noise and silence."""
        segmenter = self.segmenter()
        utterances = segmenter.feed(recording.for_speech()) + segmenter.finish()
        return self.transcribe(np.concatenate(utterances)) if utterances else ""
