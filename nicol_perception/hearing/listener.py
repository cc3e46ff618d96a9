"""Waits for the next utterance in a live stream of sound."""

import asyncio

import soxr

from nicol_core.audio import SPEECH_RATE, Sound, check_rate
from nicol_perception.hearing.recogniser import Recogniser

_STREAM_ENDED = 1.0  # s without sound


async def next_utterance(recogniser: Recogniser, stream: asyncio.Queue[Sound]) -> tuple[str, float]:
    """The first utterance that holds words, and the seconds since it ended."""
    clock = asyncio.get_running_loop().time
    segmenter = recogniser.segmenter()
    rate, resampler = 0, None
    while True:
        try:
            async with asyncio.timeout(_STREAM_ENDED if resampler else None):
                sound = await stream.get()
        except TimeoutError:
            utterances, resampler, ended = segmenter.finish(), None, clock() - _STREAM_ENDED
        else:
            if resampler is None or sound.rate != rate:
                check_rate(rate := sound.rate)
                resampler = soxr.ResampleStream(rate, SPEECH_RATE, 1)
            utterances = segmenter.feed(resampler.resample_chunk(sound.samples))
            ended = clock() - recogniser.silence
        for utterance in utterances:
            if text := await asyncio.to_thread(recogniser.transcribe, utterance):
                return text, clock() - ended
