"""A WAV file whose time is the log's."""

import os
import struct
from pathlib import Path

import numpy as np
import soxr

from nicol_app.study.logfile import PRIVATE
from nicol_core.audio import SPEECH_RATE, Sound, check_rate

_HEADER = struct.Struct("<4sI4s4sIHHIIHH4sI")
_WIDTH = 2  # bytes of a sample
_MOST_SAMPLES = (2**32 - 1 - _HEADER.size) // _WIDTH  # 37 hours
_SLACK = round(0.25 * SPEECH_RATE)  # by which a microphone's messages may be early or late


class Soundtrack:
    """It is a whole file after each call, which `wave` and libsndfile offer only for appending.

    Silence is a hole in the file, so an hour of it takes neither time nor, on most disks, room.
    """

    def __init__(self, path: Path) -> None:
        """One that exists is continued."""
        self._file = os.open(path, os.O_RDWR | os.O_CREAT, PRIVATE)
        self._length = max(0, os.fstat(self._file).st_size - _HEADER.size) // _WIDTH
        self._rate = 0
        self._resampler: soxr.ResampleStream | None = None

    def hear(self, sound: Sound, ended: float) -> None:
        """A microphone's next stretch. Its samples stay in one piece while it keeps time."""
        if sound.rate != self._rate or not self._resampler:
            check_rate(sound.rate)
            self._rate = sound.rate
            self._resampler = soxr.ResampleStream(sound.rate, SPEECH_RATE, 1)
        sound = Sound(np.asarray(self._resampler.resample_chunk(sound.samples)), SPEECH_RATE)
        due = round(ended * SPEECH_RATE) - len(sound.samples)
        if due - self._length > _SLACK or not self._length:
            self._put(sound, max(due, 0))
        elif self._length - due <= _SLACK or len(sound.audible()):  # It catches up in a pause.
            self._put(sound, self._length)

    def play(self, sound: Sound, began: float) -> None:
        """A sentence of the voice, which waits for the one before it."""
        start = max(self._length, round(began * SPEECH_RATE))
        self._put(Sound(sound.for_speech(), SPEECH_RATE), start)

    def cut(self, time: float) -> None:
        """What lies after this was never played."""
        self._end_at(min(self._length, round(time * SPEECH_RATE)))

    def close(self) -> None:
        os.close(self._file)

    def _put(self, sound: Sound, start: int) -> None:
        if start + len(sound.samples) > _MOST_SAMPLES:
            raise OSError(0, "A WAV file holds at most 37 hours")
        data, place = sound.pcm16(), _HEADER.size + start * _WIDTH
        while data:
            written = os.pwrite(self._file, data, place)
            data, place = data[written:], place + written
        self._end_at(start + len(sound.samples))

    def _end_at(self, length: int) -> None:
        self._length, size = length, length * _WIDTH
        mono_pcm = (16, 1, 1, SPEECH_RATE, SPEECH_RATE * _WIDTH, _WIDTH, 8 * _WIDTH)
        riff = (b"RIFF", _HEADER.size - 8 + size, b"WAVE")
        os.ftruncate(self._file, _HEADER.size + size)
        os.pwrite(self._file, _HEADER.pack(*riff, b"fmt ", *mono_pcm, b"data", size), 0)
