"""Speech to text: chooses Whisper's window and prompt, and keeps only real words."""

from collections.abc import Sequence

import numpy as np

from nicol_core.audio import SPEECH_RATE, Samples, Sound
from nicol_core.hearing import says_stop
from nicol_core.settings.perception import HearingSettings
from nicol_perception.hearing.engine import FULL_WINDOW, Engine
from nicol_perception.hearing.transcript import doubtful, loops, speech_in, words_of
from nicol_perception.hearing.utterances import Segmenter
from nicol_perception.hearing.vad import SileroVad

# Whisper needs silence after the speech: to find the end of the text, and to make fewer errors.
_SHORTEST_WINDOW = 8.0  # s
_STRETCH, _HASTY_STRETCH = 3.0, 1.5  # the window, in lengths of the speech
_MOST_NAMES = 20
_ALWAYS_LIKELY = "Hello. Stop!"  # Among names alone, these become "below" and "stuff".
_LIKELY_IN = {"de": "Hallo. Stopp! Halt!"}
_ONE_WORD = 1.8  # s, with the silence around it
_MAY_BE_STOP = 0.02  # the chance from which such a word halts a moving arm


class Recogniser:
    def __init__(self, engine: Engine, settings: HearingSettings) -> None:
        self.names: Sequence[str] = ()  # of the objects, which are then heard more readily
        self.expects_stop = False  # An arm is moving.
        self._engine, self._settings = engine, settings

    def transcribe(self, samples: Samples, whole: bool = True) -> str:
        """A doubtful reading of a part that is not `whole` is dropped, since more is to come."""
        names = ", ".join(list(dict.fromkeys(self.names))[:_MOST_NAMES])
        prompt = self._prompt(names)
        window = FULL_WINDOW
        if self._settings.short_window:
            seconds = len(samples) / SPEECH_RATE * (_STRETCH if whole else _HASTY_STRETCH)
            window = min(window, max(_SHORTEST_WINDOW, seconds))
        guess = self._engine(samples, window, prompt)
        one_word = whole and len(samples) <= _ONE_WORD * SPEECH_RATE
        if self.expects_stop and one_word and guess.stop >= _MAY_BE_STOP:
            return "Stop!"
        looped = loops(guess.text) and not says_stop(guess.text)  # People do repeat that.
        if not whole and (looped or doubtful(guess)):
            return ""
        if looped and window < FULL_WINDOW:
            guess = self._engine(samples, FULL_WINDOW, prompt)
        copied = names.count(",") > 1 and words_of(guess.text) in map(words_of, (names, prompt))
        return "" if copied else speech_in(guess)

    def _prompt(self, names: str) -> str:
        settings = self._settings
        if not settings.bias:
            return ""
        likely = f"{names}. {_ALWAYS_LIKELY}" if names else ""
        if not settings.translate and settings.language not in ("en", "auto"):
            likely = _LIKELY_IN.get(settings.language, "")  # English would draw it to English.
        return f"{settings.wake_name}. {likely}".strip() if settings.wake_name else likely

    def transcribe_recording(self, recording: Sound) -> str:
        """Only the voiced parts reach Whisper, which invents words for noise and silence."""
        segmenter = Segmenter(SileroVad(), self._settings.silence)
        parts: list[Samples] = []
        for utterance in segmenter.feed(recording.for_speech()):
            samples = utterance.samples()
            if parts and len(parts[-1]) + len(samples) <= FULL_WINDOW * SPEECH_RATE:
                samples = np.concatenate([parts.pop(), samples])
            parts.append(samples)
        return " ".join(filter(None, map(self.transcribe, parts)))
