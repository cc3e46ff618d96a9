"""Learns the way from loudspeaker to microphone, and tells the echo in a frame from the rest.

Each frequency has a Kalman filter over the last frames played. With the full covariance it
learns within a syllable or two, and knows how much echo it may have missed in the meantime.
What it predicts is subtracted, and what it may have missed is masked. WebRTC's AEC3 in its
place, even when told the delay, often mutes a person who speaks over the robot's first words.
"""

from collections import deque

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft
from scipy.ndimage import uniform_filter1d

from nicol_core.audio import Samples

Spectra = NDArray[np.complex64]  # frequency is the last axis
Powers = NDArray[np.float32]  # by frequency

FRAME, HOP = 1152, 384  # samples: 72 and 24 ms
_TAPS = 10  # frames, a hop apart
_AHEAD = 1  # of them comes before the strongest arrival
BEFORE = (_TAPS - 1 - _AHEAD) * HOP  # samples played before a frame that bear on it
SPAN = FRAME + (_TAPS - 1) * HOP  # samples played that bear on a frame

_TAPER = (np.sin(np.pi * np.arange(FRAME) / FRAME) ** 2).astype(np.float32)
_OVERLAP = 3 / 8 * FRAME / HOP  # the sum of the squared tapers at any sample
_BINS = FRAME // 2 + 1
_RADIANS = np.linspace(0, np.pi, _BINS, dtype=np.float32)  # per sample
_TINY = 1e-9

# The power expected of each tap in an unknown room, from the latest arrival to the earliest.
_PROFILE = np.append(0.5 * 0.46 ** np.arange(_TAPS - _AHEAD - 1)[::-1], [1, 0.1]).astype(np.float32)
_CHANGE = 5e-4  # of the path's power, expected in each frame
_MISFIT = 0.03  # of the echo's amplitude; more means that the path has changed
_CHANCE = 4.0  # standard deviations of a misfit, which a person's voice may cause
_MEMORY = 0.6  # share of the evidence of a misfit that outlasts a frame
_UNMODELLED = 0.003  # of the echo's power, left at the same frequency
_DISTORTION = 0.003  # of the echo's power, spread over all frequencies by the loudspeaker
_DECAY = 0.6  # share of the power of reverberation that outlasts a frame
_MARGIN = 2.0  # on the echo that may be left, in looking for someone else
_VOICE = 3.0  # times the echo that may be left, which must be someone else
_HANGOVER = 8  # frames for which they still count as speaking
_FAINTEST = 0.3  # times the echo that may be left, below which they no longer do


def _spectra(samples: Samples) -> Spectra:
    return np.asarray(fft.rfft(sliding_window_view(samples, FRAME)[::HOP] * _TAPER))


def _power(spectra: Spectra) -> Powers:
    return np.square(abs(spectra), dtype=np.float32)


def _blur(power: Powers) -> Powers:
    return np.convolve(power, np.array([0.25, 0.5, 0.25], np.float32), "same")


def all_of(heard: Samples) -> Samples:
    """Take the whole frame for echo, which silences it."""
    return np.asarray(heard * _TAPER**2 / _OVERLAP, np.float32)


class EchoPath:
    def __init__(self, gain: float) -> None:
        """`gain` is a first guess at the power heard over the power played."""
        self._weights = np.zeros((_TAPS, _BINS), np.complex64)
        self._covariance = np.zeros((_TAPS, _TAPS, _BINS), np.complex64)
        self._variances = self._covariance.reshape(-1, _BINS)[:: _TAPS + 1]
        self._variances += gain * _PROFILE[:, None]
        self._played = np.zeros(SPAN, np.float32)
        self._taps = _spectra(self._played)
        self._other = np.zeros(_BINS, np.float32)  # power of all that is not echo
        self._reverberation = np.zeros(_BINS, np.float32)
        self._misfit = np.zeros(3)  # its sum, weight and variance over the last frames
        self._voice: deque[float] = deque(maxlen=_HANGOVER)  # its power, or 0, by frame

    def fit(self, heard: Samples, played: Samples) -> float:
        """How much of the echo that it expects is there, from about 0 to about 1.

        `played` starts BEFORE `heard`, and has SPAN - FRAME more samples.
        """
        taps = sliding_window_view(_spectra(played), _TAPS, axis=0)
        echo, sound = np.einsum("fbt,tb->fb", taps, self._weights), _spectra(heard)
        weight = 1 / (_power(sound - echo) + _power(echo) + _TINY)
        agreed = np.sum(weight * (sound * echo.conj()).real)
        return float(agreed / (np.sum(weight * _power(echo)) + _TINY))

    def loosen(self, share: float) -> None:
        """Expect that this share of the path's power has changed."""
        power = uniform_filter1d(_power(self._weights).sum(axis=0), 31).clip(0)
        self._variances += share * _PROFILE[:, None] * power

    def echo(self, heard: Samples, played: Samples) -> Samples:
        """What to take from a FRAME that was heard, tapered to be added up a HOP apart.

        `played` is the SPAN that starts BEFORE the frame, once its delay is allowed for.
        """
        taps = self._move_on(played)
        sound = fft.rfft(heard * _TAPER)
        echo = (taps * self._weights).sum(axis=0)
        rest = sound - echo
        self._reverberation = np.maximum(_power(echo), _DECAY * self._reverberation)
        beyond = _UNMODELLED * _blur(self._reverberation) + _DISTORTION * self._reverberation.mean()
        doubt = self._learn(taps, rest, beyond)
        self._follow(echo, rest, doubt)
        kept = self._mask(_power(rest), missed=_blur(doubt) + beyond)
        # An echo that was predicted but did not come must not be added by its subtraction.
        kept *= np.minimum(1, abs(sound) / (abs(rest) + _TINY))
        return np.asarray(fft.irfft(sound - kept * rest) * _TAPER / _OVERLAP, np.float32)

    def _move_on(self, played: Samples) -> Spectra:
        if np.array_equal(played[:-HOP], self._played[HOP:]):
            self._taps[:-1] = self._taps[1:]
            self._taps[-1] = fft.rfft(played[-FRAME:] * _TAPER)
        else:
            self._taps = _spectra(played)
        self._played = played
        return self._taps

    def _learn(self, taps: Spectra, rest: Spectra, beyond: Powers) -> Powers:
        """One step of the filter. Returns the power by which its prediction may have erred."""
        direction = np.zeros_like(taps)
        for column, tap in zip(self._covariance, taps.conj(), strict=True):
            direction += column * tap
        doubt: Powers = (taps * direction).real.sum(axis=0).clip(0)

        # Whatever else is heard slows the learning, so a person's voice does not spoil the path.
        power, known = _power(rest) + _TINY, self._other + beyond + _TINY
        other = _blur(power * np.maximum(known / (known + doubt), 1 - doubt / power) ** 2)
        self._other = np.maximum(other, (self._other + other) / 2)
        # The 1.001 keeps the covariance positive in single precision.
        scale = (1.001 * doubt + 2 * self._other + beyond + _TINY) ** -0.5
        direction *= scale
        self._weights += direction * (scale * rest)
        for column, factor in zip(self._covariance, direction.conj(), strict=True):
            column -= direction * factor
        return doubt

    def _follow(self, echo: Spectra, rest: Spectra, doubt: Powers) -> None:
        """A rest that resembles the echo shows a change of the path; a person's voice does not."""
        trust = 1 / (_power(rest) + _power(echo) + doubt + _TINY)
        likeness, weight = trust * rest * echo.conj(), trust * _power(echo)

        # A clock that drifts, or a delay between two samples, turns all phases together.
        shift = float(_RADIANS @ likeness.imag / (_RADIANS**2 @ weight + 10))
        self._weights *= np.exp(0.5j * shift * _RADIANS)

        sure = _power(echo) > 2 * doubt
        self._misfit *= _MEMORY, _MEMORY, _MEMORY**2
        self._misfit += likeness.real @ sure, weight @ sure, likeness.real**2 @ sure
        total, weights, variance = self._misfit
        misfit = (abs(total) - _CHANCE * variance**0.5) / (weights + 1)
        if misfit > _MISFIT:
            self.loosen(float(misfit) - _MISFIT)
        self._variances += _CHANGE * _power(self._weights)

    def _mask(self, rest: Powers, missed: Powers) -> Powers:
        """The share to keep of each frequency.

        Even faint remains of a voice pass for speech, so nothing is kept unless there is more.
        """
        share = missed / (_blur(rest) + _TINY)
        other = float((1 - _MARGIN * share).clip(0) ** 2 @ rest)
        self._voice.append(other if other > _VOICE * missed.sum() else 0.0)
        # Noise in a pause of the robot must not let through its next, much louder word.
        if max(self._voice) > _FAINTEST * missed.sum():
            return (1 - share).clip(0)
        return np.zeros_like(share)
