"""Mono sound, and reading it from files."""

import itertools
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from nicol_core.errors import NicolError

Samples = NDArray[np.float32]  # -1 to 1

SPEECH_RATE = 16_000  # Hz, which the speech models expect
RATES = range(4_000, 384_001)  # Hz, which are accepted

_AUDIBLE = 0.01
# FFmpeg's demuxers for recordings. Among its others are playlists, which open files and URLs.
_FORMATS = "wav,w64,aiff,au,caf,flac,ogg,mp3,aac,amr,mov,matroska,asf"


@dataclass(frozen=True)
class Sound:
    samples: Samples
    rate: int  # Hz

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate

    @classmethod
    def from_pcm16(cls, data: bytes, rate: int) -> "Sound":
        return cls((np.frombuffer(data, "<i2") / 32768).astype(np.float32), rate)

    def audible(self) -> NDArray[np.intp]:
        """The indices of the samples that are louder than silence."""
        return np.flatnonzero(np.abs(self.samples) > _AUDIBLE)

    def pcm16(self) -> bytes:
        return bytes((self.samples.clip(-1, 1) * 32767).astype("<i2").tobytes())

    def for_speech(self) -> Samples:
        """The samples at SPEECH_RATE."""
        import soxr

        check_rate(self.rate)
        return np.asarray(soxr.resample(self.samples, self.rate, SPEECH_RATE), np.float32)


def check_rate(rate: int) -> None:
    if rate not in RATES:
        raise NicolError(f"The sample rate is {rate} Hz; it must be {RATES[0]} to {RATES[-1]} Hz.")


def read_sound(file: BinaryIO, longest: float) -> Sound:
    """Decode a recording of at most `longest` seconds to mono at SPEECH_RATE."""
    import av

    blocks, count = [], 0
    try:
        with av.open(file, "r", options={"format_whitelist": _FORMATS}) as source:
            stream = source.streams.audio[0]
            check_rate(stream.rate)
            resampler = av.AudioResampler("flt", rate=SPEECH_RATE)
            for frame in itertools.chain(source.decode(stream), [None]):
                for block in resampler.resample(frame):
                    blocks.append(block.to_ndarray().reshape(block.samples, -1))
                    count += block.samples
                if count > longest * SPEECH_RATE:
                    raise NicolError(f"The recording is longer than {longest:.0f} seconds.")
    except (av.FFmpegError, IndexError, ValueError):
        raise NicolError("This is not a readable WAV, FLAC, Ogg, MP3, M4A or WebM file.") from None
    if not count:
        raise NicolError("The recording is empty.")
    return Sound(_mono(np.nan_to_num(np.concatenate(blocks).astype(np.float32))), SPEECH_RATE)


def _mono(channels: Samples) -> Samples:
    """The mean of (samples, channels). A channel of opposite polarity would cancel the loudest."""
    loudest = channels[:, np.square(channels).sum(axis=0).argmax()]
    polarities = np.where(loudest @ channels < 0, -1, 1).astype(np.float32)
    return np.asarray((channels * polarities).mean(axis=1))
