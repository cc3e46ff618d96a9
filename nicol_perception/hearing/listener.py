"""Follows a live microphone: reports words while they are spoken, and decides when a turn ends."""

import asyncio
import contextlib
import math
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from nicol_core.audio import SPEECH_RATE, Samples, Sound
from nicol_core.hearing import Heard, Kind, says_stop
from nicol_core.settings.perception import HearingSettings
from nicol_perception.hearing.crowd import Crowd
from nicol_perception.hearing.engine import FULL_WINDOW
from nicol_perception.hearing.faint import FaintSounds
from nicol_perception.hearing.microphone import Microphone
from nicol_perception.hearing.transcript import repeats, sounds_finished
from nicol_perception.hearing.utterances import Segmenter, Utterance

# In seconds.
_PAUSE = 0.09  # after which the utterance is read, in case it is over
_END = 0.35  # of silence after words that sound finished
_READING = 0.8  # of voice between readings at least; each takes the whole utterance again
_URGENT_READING = 0.35  # while it is unknown whether the robot is being interrupted
_RECENT = 3.0  # of a long utterance, searched for a stop between its readings
_STREAM_ENDED = 1.0  # without sound
_AFTER_STOP = 0.2  # for the order to reach every node before the utterance starts a turn
_MOST_WAITING = 8  # utterances


@dataclass(eq=False)
class _Reading:
    utterance: Utterance
    ignored: bool  # but for an order to stop
    echoed: list[str]  # what the robot said that may be in it
    text: str = ""
    read: float = 0.0  # s of its voice that the text covers
    checked: float = 0.0  # s of its voice that were searched for a stop
    whole: bool = False  # whether the voice had paused by then
    reported: str = ""
    voiced: float = 0.0
    last_voice: float = 0.0  # on the clock
    stopped: float = -math.inf  # when it ordered a stop


class Listener:
    def __init__(
        self,
        transcribe: Callable[[Samples, bool], Awaitable[str]],
        vad: Callable[[Samples], float],
        settings: HearingSettings,
        report: Callable[[Heard], None],
        stop: Callable[[], None],
    ) -> None:
        """`transcribe` is told whether the samples are whole. `stop` halts the robot."""
        self.robot_busy = False  # with a turn
        self.robot_acts = False
        self._transcribe, self._report, self._stop = transcribe, report, stop
        self._early, self._mode = settings.early, settings.mode
        self._on_button = settings.mode == "push_to_talk"
        self._held = False
        self._clock = asyncio.get_running_loop().time
        self.microphone = Microphone(self._clock)
        self._vad, self._muted = vad, False
        self.crowd = Crowd(self._clock) if settings.engaged_only else None
        self._segmenter = Segmenter(self._voice, math.inf if self._on_button else settings.silence)
        self._readings: deque[_Reading] = deque()
        self._faint = FaintSounds()
        self._news = asyncio.Event()

    @property
    def waiting(self) -> bool:
        """Whether it waits for someone to be engaged, as is whoever holds the button."""
        return bool(self.crowd and not (self.crowd.engaged or self._held))

    def mute(self, muted: bool) -> None:
        """An utterance that is under way is dropped."""
        self._muted = muted
        if muted and self._readings:
            for reading in self._readings:
                reading.ignored = True
            self._segmenter.finish()
            self._report(Heard(Kind.NOISE))
            self._news.set()

    def hear(self, sound: Sound) -> None:
        samples = self.microphone.clean(sound)
        if self._muted or (self._on_button and not self._held):
            return
        for utterance in self._segmenter.feed(samples):
            if len(self._readings) >= _MOST_WAITING:
                del self._readings[1]
            ignored = (self.robot_busy and self._mode == "half_duplex") or self.waiting
            if not ignored and not self._readings:
                self._report(Heard(Kind.VOICE))
            self._readings.append(_Reading(utterance, ignored, []))
        if self._readings or not self.robot_acts:
            self._faint.drop()
        for reading in self._readings:
            if reading.voiced != reading.utterance.voiced:
                reading.voiced = reading.utterance.voiced
                lag = reading.utterance.quiet + self.microphone.held_back / SPEECH_RATE
                reading.last_voice = self._clock() - lag
                reading.echoed = list(dict.fromkeys([*reading.echoed, *self.microphone.echoed]))
        self._news.set()

    def press(self, held: bool) -> None:
        """The push-to-talk button, which is optional in the other modes."""
        released, self._held = self._held and not held, held
        if released:
            self._segmenter.finish()
            self._news.set()

    async def run(self) -> None:
        while True:
            self._news.clear()
            await self.catch_up()
            await self._await_news()

    async def catch_up(self) -> None:
        """Does all that the sound so far calls for."""
        while self._readings and await self._advance(self._readings[0]):
            pass
        if (faint := self._faint.take()) is not None:
            echoed, text = self.microphone.echoed, await self._transcribe(faint, True)
            if says_stop(text) and not repeats(text, echoed):
                self._stop()

    def _voice(self, frame: Samples) -> float:
        """With nobody engaged, words are only searched for a stop, and only during a turn."""
        voice = self._vad(frame)
        if self.crowd and not self._held and not self.crowd.stands_out(frame, self.robot_busy):
            voice = 0.0
        self._faint.hear(frame, voice)
        return voice if self.robot_busy or not self.waiting else 0.0

    async def _await_news(self) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_STREAM_ENDED if self._readings else None):
                await self._news.wait()
            return
        self._segmenter.finish()

    async def _advance(self, reading: _Reading) -> bool:
        """Does what is due, if anything."""
        utterance, unread = reading.utterance, reading.utterance.voiced - reading.read
        if utterance.over or (self._early and utterance.quiet >= _PAUSE):
            if unread or not reading.whole:
                await self._read(reading, whole=True)
                return True
            finished = not reading.text or sounds_finished(reading.text)
            if utterance.over or (finished and utterance.quiet >= _END and not self._held):
                await self._end(reading)
                return True
            return False
        urgent = self.robot_busy and not reading.text
        due = max(_URGENT_READING if urgent else _READING, reading.read / 3)
        if self._early and not utterance.quiet and unread >= due:
            await self._read(reading, whole=False)
            return True
        if self._early and self.robot_busy and utterance.voiced - reading.checked >= _READING:
            reading.checked = utterance.voiced  # In long talk, a stop cannot wait for all of it.
            self._heed(reading, await self._text(reading, False, last=_RECENT))
            return True
        return False

    async def _read(self, reading: _Reading, whole: bool) -> None:
        reading.read = reading.checked = reading.utterance.voiced
        reading.whole = whole
        last_voice, text = reading.last_voice, await self._text(reading, whole)
        reading.text = text if whole else text or reading.text
        self._heed(reading, text)
        if text and text != reading.reported and not reading.ignored:
            reading.reported = text
            self._report(Heard(Kind.PARTIAL, text, self._clock() - last_voice))

    def _heed(self, reading: _Reading, text: str) -> None:
        if says_stop(text) and reading.stopped < 0:
            reading.stopped = self._clock()
            self._stop()

    async def _text(self, reading: _Reading, whole: bool, last: float = FULL_WINDOW) -> str:
        samples = reading.utterance.samples()[-int(last * SPEECH_RATE) :]
        text = await self._transcribe(samples, whole)
        return "" if repeats(text, reading.echoed) else text

    async def _end(self, reading: _Reading) -> None:
        reading.utterance.over = True
        await asyncio.sleep(max(0.0, reading.stopped + _AFTER_STOP - self._clock()))
        self._readings.popleft()
        if not reading.ignored:
            kind = Kind.FINAL if reading.text else Kind.NOISE
            self._report(Heard(kind, reading.text, self._clock() - reading.last_voice))
        if self._readings and not self._readings[0].ignored:
            self._report(Heard(Kind.VOICE))
