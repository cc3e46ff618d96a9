"""What the user says, in a voice that is not the robot's."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from nicol_core.audio import SPEECH_RATE, Samples, Sound
from nicol_perception.hearing.transcript import words_of

USER_VOICE, USER_SPEED = "en_US-ljspeech-medium", 0.85

TABLE = ("banana", "lemon", "pear", "red bowl")  # of the default scene
GREETING = "Hello there."
# By turns a question and a request for an arm. A bar is a pause in mid-sentence.
REQUESTS = (
    ("question", "What is your name?"),
    ("action", "Point at the pear."),
    ("question", "What is the opposite of cold?"),
    ("action", "Please give me the lemon."),
    ("question", "What do you see on the table?"),
    ("action", "Could you show me where the red bowl is?"),
    ("question", "I was wondering whether you could tell me the capital of France."),
    ("action", "Can you point to | the banana?"),
    ("question", "How are you today?"),
    ("action", "I am hungry, so hand me the pear please."),
    ("question", "Do you have legs?"),
    ("action", "Point at the lemon."),
    ("question", "Tell me something about | the moon."),
    ("action", "Pass me the banana."),
    ("question", "How many arms do you have?"),
    ("action", "Now point at the red bowl."),
)
LONG_ANSWERS = ("Introduce yourself.", "Why is the sea salty?", "Explain why the leaves are green.")
INTERRUPTION = "Sorry, what day comes after Monday?"
LONG_MOTION = "Wave your hand, please."
STOP = "Stop!"

_TAKES = 10
_HISS = 0.004  # in which a take must still be understood
_PAUSE = 0.8  # s


def record_script(
    voice: Callable[[str], Sound], transcribe: Callable[[Sound], str], path: Path
) -> None:
    """Both profiles get the same recordings, each from its first audible sample to its last.

    The voice slurs a word at random, so a take that is misheard is made again.
    """

    random = np.random.default_rng(0)

    def trimmed(text: str) -> Samples:
        samples = voice(text).for_speech() * np.float32(0.5)
        audible = Sound(samples, SPEECH_RATE).audible()
        return samples[audible[0] : audible[-1] + 1]

    def spoken(text: str) -> Samples:
        before, _, after = text.partition(" | ")
        if not after:
            return trimmed(text)
        pause = np.zeros(int(_PAUSE * SPEECH_RATE), np.float32)
        return np.concatenate([trimmed(f"{before},"), pause, trimmed(after)])

    def clearly(text: str) -> Samples:
        for _ in range(_TAKES):
            samples = spoken(text)
            padded = np.pad(samples, 8000)
            noisy = padded + random.normal(0, _HISS, len(padded)).astype(np.float32)
            if words_of(transcribe(Sound(noisy, SPEECH_RATE))) == words_of(text):
                break
        return samples

    texts = [GREETING, *(text for _, text in REQUESTS), *LONG_ANSWERS]
    clips = {text: clearly(text) for text in [*texts, INTERRUPTION, LONG_MOTION, STOP]}
    np.savez(path, allow_pickle=False, **clips)
