"""The live listener with the real models, in a room where the robot's voice comes back."""

import asyncio

import numpy as np
import pytest
import soxr
from fakes import LEMON_WAV, clip, run_virtually

from nicol_core.audio import Sound
from nicol_core.hearing import Kind
from nicol_core.profiles import load_profile
from nicol_core.settings.perception import HearingSettings
from nicol_perception.hearing.backends import open_engine
from nicol_perception.hearing.listener import Listener
from nicol_perception.hearing.recogniser import Recogniser
from nicol_perception.hearing.transcript import words_of
from nicol_perception.hearing.vad import SileroVad

pytestmark = pytest.mark.models

SETTINGS = HearingSettings(**load_profile()["asr"])
VOICE = np.tile(clip(LEMON_WAV.name).samples, 2)
ENDS = 1 + len(VOICE) / 16000


@pytest.fixture(scope="module")
def recogniser():
    return Recogniser(open_engine(SETTINGS), SETTINGS)


def heard(recogniser, *sources, robot_speaks=False, rate=16000):
    """All words reported, and those of each turn. A source is its time and its samples."""
    room = np.random.default_rng(0).normal(0, 0.001, 16000 * 9).astype(np.float32)
    for time, samples in sources:
        room[int(time * 16000) :][: len(samples)] += samples
    reports = []

    async def transcribe(samples, whole):
        return recogniser.transcribe(samples, whole)

    async def scenario():
        listener = Listener(transcribe, SileroVad(), SETTINGS, reports.append, lambda: None)
        for index, chunk in enumerate(soxr.resample(room, 16000, rate).reshape(-1, rate // 50)):
            if index == 50 and robot_speaks:
                listener.microphone.play(Sound(VOICE, 16000), "Give me the lemon. " * 2)
                listener.robot_busy = True
            await asyncio.sleep(0.02)
            listener.hear(Sound(chunk, rate))
            await listener.catch_up()

    run_virtually(scenario())
    turns = [" ".join(words_of(each.text)) for each in reports if each.kind is Kind.FINAL]
    return [each.text for each in reports if each.text], turns


def echo():
    response = np.random.default_rng(1).normal(0, 0.01, 3000) * np.exp(-np.arange(3000) / 500)
    response[0] = 0.4
    return np.convolve(VOICE, response).astype(np.float32)


@pytest.mark.parametrize("rate", [8000, 44100, 48000])
def test_a_real_thank_you_passes_at_any_rate(recogniser, rate):
    assert heard(recogniser, (1, clip("thank-you.flac").samples), rate=rate)[1] == ["thank you"]


def test_knocks_give_no_words(recogniser):
    time = np.arange(3200) / 16000
    knock = (0.8 * np.sin(2 * np.pi * 180 * time) * np.exp(-40 * time)).astype(np.float32)
    assert heard(recogniser, *((1 + 0.25 * n, knock) for n in range(5))) == ([], [])


@pytest.mark.parametrize("delay", [0.05, 1.0])
def test_its_own_voice_is_not_heard_and_a_yes_right_after_is(recogniser, delay):
    own = (1 + delay, echo())
    assert heard(recogniser, own, robot_speaks=True) == ([], [])
    yes = (ENDS + 0.1, clip("yes.flac").samples)
    assert heard(recogniser, own, yes, robot_speaks=True)[1] == ["yes"]


def test_the_first_word_spoken_over_the_robot_is_kept(recogniser):
    sources = (1.1, echo()), (2.2, clip("dont-take-it.flac").samples)
    assert heard(recogniser, *sources, robot_speaks=True)[1] == ["don't take it"]
