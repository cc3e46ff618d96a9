"""What hearing needs of a speech recognition back end."""

from dataclasses import dataclass
from typing import Protocol

from nicol_core.audio import Samples

FULL_WINDOW = 30.0  # s, on which Whisper was trained


@dataclass(frozen=True)
class Guess:
    text: str
    logprob: float  # mean over its tokens
    no_speech: float  # the probability that nothing was said
    stop: float = 0.0  # that its first word is "stop", if the back end tells


class Engine(Protocol):
    def __call__(self, samples: Samples, window: float, prompt: str) -> Guess:
        """Decode up to FULL_WINDOW seconds at SPEECH_RATE, greedily and without timestamps.

        The samples are padded to `window` seconds, where the back end can choose.
        `prompt` is text that seems to come before, and so makes its words likelier.
        """
