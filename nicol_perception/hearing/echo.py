"""Takes the robot's own voice out of what the microphone hears.

Times are counts of samples at SPEECH_RATE on the microphone's timeline.
"""

import numpy as np

from nicol_core.audio import SPEECH_RATE, Samples, Sound
from nicol_perception.hearing.alignment import BLOCK, STEP, Playback, excerpt, whiten
from nicol_perception.hearing.echo_path import BEFORE, FRAME, HOP, SPAN, EchoPath, all_of

_HELD = round(0.25 * SPEECH_RATE) - HOP  # so that an echo is found before any of it is returned
_TAIL = round(0.4 * SPEECH_RATE)  # of reverberation
_STOPPING = round(0.08 * SPEECH_RATE)  # which may still be played after a flush
_FITS = 0.6  # of the expected echo, without which the path is learnt anew
_QUEUED = 64  # sounds at most, which matters when no microphone moves time on


def _tame(samples: Samples) -> Samples:
    """A wild sample would overflow the filter for good."""
    return np.nan_to_num(samples).clip(-2, 2)


class EchoCanceller:
    """Cancels the echo for one microphone stream. Not thread-safe."""

    def __init__(self) -> None:
        self._playbacks: list[Playback] = []
        self._now = 0  # the end of what was heard
        self._heard = np.zeros(0, np.float32)  # the last samples as they came
        self._held = np.zeros(0, np.float32)  # the last samples, partly cleaned
        self._ready = np.zeros(0, np.float32)  # from before a gap
        self._frame = self._block = 0  # where cancelling and searching go on
        self._queued_until = 0
        self._delay: int | None = None  # the last that was found
        self._path: EchoPath | None = None
        self._checked: dict[Playback, int] = {}  # the delays at which the path was tried
        self._echoing = False

    @property
    def echoing(self) -> bool:
        """Whether echo may have been in the samples last returned."""
        return self._echoing

    def play(self, sound: Sound) -> None:
        """The loudspeaker starts on this about now, or after what is still queued."""
        samples = _tame(sound.for_speech())
        if not len(samples):
            return
        if not self._playbacks:
            self._frame, self._block = self._now - FRAME + HOP, self._now - BLOCK
        self._playbacks.append(Playback(samples, max(self._now, self._queued_until)))
        self._queued_until = self._playbacks[-1].end
        del self._playbacks[:-_QUEUED]

    def flush(self) -> None:
        """What has not yet been played is dropped."""
        for playback in self._playbacks:
            playback.cut(self._now + _STOPPING)
        self._playbacks = [playback for playback in self._playbacks if len(playback.samples)]
        self._queued_until = self._now

    def skip(self, seconds: float) -> None:
        """That much time passed with no microphone samples."""
        gap = round(seconds * SPEECH_RATE)
        if gap <= 0:
            return
        self._cancel(until=self._now)
        self._ready = np.concatenate([self._ready, self._held])
        self._heard = self._held = self._held[:0]
        self._now += gap
        self._frame, self._block = self._now - FRAME + HOP, self._now
        for playback in self._playbacks:
            playback.forget(self._now)  # The length of a gap is not known to the sample.
        self._retire()

    def clean(self, samples: Samples) -> Samples:
        """Take the next samples at SPEECH_RATE; return the stream without echo, as far as known.

        Up to 0.25 s is held back while echo may come, and nothing otherwise.
        """
        self._echoing = bool(self._playbacks or len(self._ready))
        parts, self._ready = [self._ready], self._ready[:0]
        if self._playbacks:
            samples = _tame(samples)
        while len(samples) and self._playbacks:
            # Each step comes at a fixed time, however the stream is cut into chunks.
            count = HOP - (self._now - self._frame) % HOP
            parts.append(self._advance(samples[:count]))
            samples = samples[count:]
        if not self._playbacks:
            parts += [self._held, samples]
            self._held = self._held[:0]
            self._hear(samples)
        return np.concatenate(parts)

    def _hear(self, samples: Samples) -> None:
        self._now += len(samples)
        self._heard = np.concatenate([self._heard, samples])[-2 * _HELD :]

    def _advance(self, samples: Samples) -> Samples:
        self._hear(samples)
        self._held = np.concatenate([self._held, samples])
        if (self._now - self._frame) % HOP:
            return samples[:0]
        if self._block + BLOCK <= self._now:
            self._search()
        awaited = any(playback.awaited(self._now) for playback in self._playbacks)
        self._cancel(until=self._now - (_HELD if awaited else FRAME - 1))
        done = max(0, len(self._held) - (self._now - self._frame))
        cleaned, self._held = self._held[:done], self._held[done:]
        self._retire()
        return cleaned

    def _retire(self) -> None:
        self._playbacks = [p for p in self._playbacks if self._frame < p.heard_until + _TAIL]
        self._checked = {p: d for p, d in self._checked.items() if p in self._playbacks}

    def _search(self) -> None:
        block = whiten(self._microphone(self._block, BLOCK))
        after = 0
        for playback in self._playbacks:
            if playback.start < self._now and self._block < playback.heard_until:
                playback.search(block, self._block, self._delay, after)
            if playback.delay is not None:
                self._delay, after = playback.delay, playback.end + playback.delay
        self._block += STEP

    def _cancel(self, until: int) -> None:
        """Clean the frames that start before this time."""
        while self._frame < until:
            played = self._loudspeaker(self._frame - BEFORE, SPAN)
            if played.any():
                heard = self._microphone(self._frame, FRAME)
                if self._now - len(self._heard) <= self._frame <= self._now - FRAME:
                    echo = self._checked_path().echo(heard, played)
                else:  # A frame that reaches into a gap would teach a wrong path.
                    echo = all_of(heard)
                held_from = self._now - len(self._held)
                self._held -= excerpt(echo, held_from - self._frame, len(self._held))
            self._frame += HOP

    def _checked_path(self) -> EchoPath:
        """The path learnt so far, unless a newly found echo shows that it no longer holds."""
        arrived = {
            p: p.delay
            for p in self._playbacks
            if p.delay is not None and p.start + p.delay < self._frame + FRAME
        }
        if self._path is None or not arrived.items() <= self._checked.items():
            self._checked |= arrived
            start = self._now - _HELD
            heard = self._microphone(start, _HELD)
            played = self._loudspeaker(start - BEFORE, _HELD + SPAN - FRAME)
            if self._path and (fit := self._path.fit(heard, played)) > _FITS:
                self._path.loosen(0.01 + 3 * abs(1 - fit))  # The head may have turned since.
            else:
                direct = played[BEFORE : BEFORE + _HELD]
                self._path = EchoPath(gain=min(float(heard @ heard / (direct @ direct + 1e-3)), 10))
        return self._path

    def _microphone(self, start: int, length: int) -> Samples:
        return _tame(excerpt(self._heard, start - self._now + len(self._heard), length))

    def _loudspeaker(self, start: int, length: int) -> Samples:
        """What was played, at the time of its echo."""
        played = np.zeros(length, np.float32)
        for playback in self._playbacks:
            if playback.delay is not None:
                played += excerpt(playback.samples, start - playback.start - playback.delay, length)
        return played
