"""The robot's voice, sent through simulated rooms into its own microphone."""

import tracemalloc
from functools import cache

import numpy as np
import pytest
from fakes import CASES
from scipy.signal import fftconvolve

from nicol_core.audio import SPEECH_RATE, Sound, read_sound
from nicol_perception.hearing.echo import EchoCanceller
from nicol_perception.hearing.vad import SileroVad

NOISE = 0.001


def count(seconds):
    return round(seconds * SPEECH_RATE)


@cache
def sentence():
    with (CASES / "give-me-the-lemon.wav").open("rb") as file:
        return read_sound(file, 10).samples


def clause():
    return sentence()[::-1][-count(0.7) :]


def person():
    """Another voice: the recording backwards, and higher."""
    return Sound(sentence()[::-1].copy(), 23_000).for_speech()


def at(seconds, samples, length):
    track = np.zeros(count(length), np.float32)
    part = samples[: len(track) - count(seconds)]
    track[count(seconds) : count(seconds) + len(part)] = part
    return track


def noise(length):
    return np.random.default_rng(0).normal(0, NOISE, count(length)).astype(np.float32)


def room(seed, samples, gain=0.5):
    """Clipped by the loudspeaker, with an RT60 of up to 0.4 s."""
    random = np.random.default_rng(seed)
    fading = np.linspace(0, -3, count(random.uniform(0.1, 0.4)))
    response = random.normal(size=len(fading)) * 10**fading
    response *= random.uniform(0.3, 1.2) / np.linalg.norm(response)
    response[0] = 1
    response *= gain / np.linalg.norm(response)
    return fftconvolve(samples.clip(-0.6, 0.6), response)[: len(samples)].astype(np.float32)


def hear(microphone, plays, chunk=320, flush=None, canceller=None):
    """`plays` maps seconds to samples. Checks what is held back on the way."""
    canceller = canceller or EchoCanceller()
    plays, parts, returned = dict(plays), [], 0
    for start in range(0, len(microphone), chunk):
        for due in [due for due in plays if count(due) <= start]:
            canceller.play(Sound(plays.pop(due), SPEECH_RATE))
        if flush is not None and start <= count(flush) < start + chunk:
            canceller.flush()
        parts.append(canceller.clean(microphone[start : start + chunk]))
        returned += len(parts[-1])
        assert 0 <= min(start + chunk, len(microphone)) - returned <= count(0.25)
    cleaned = np.concatenate(parts)
    assert cleaned.dtype == np.float32
    assert len(cleaned) == len(microphone)
    return cleaned


def decibels(samples, reference):
    return 10 * np.log10(np.sum(samples**2) / np.sum(reference**2) + 1e-12)


def reply(seed):
    """A clause, a gap and a sentence, with a delay that jitters: the plays and their echo."""
    random = np.random.default_rng(seed)
    delay, jitter = random.uniform(0.06, 1.14), random.uniform(-0.06, 0.06)
    played = at(0.2 + delay, clause(), 5) + at(1.2 + delay + jitter, sentence(), 5)
    return {0.2: clause(), 1.2: sentence()}, room(seed, played, random.uniform(0.1, 1))


@pytest.mark.parametrize("delay", [0, 0.3, 1.2])
def test_the_first_sentence_ever_is_removed_whatever_its_delay(delay):
    echo = room(1, at(delay, sentence(), 4))
    assert decibels(hear(echo + noise(4), {0: sentence()}), echo) < -25


@pytest.mark.models
@pytest.mark.parametrize("seed", range(6))
def test_no_speech_is_left_of_a_reply(seed):
    def voiced_frames(samples):
        vad = SileroVad()
        frames = samples[: len(samples) // 512 * 512].reshape(-1, 512)
        return sum(vad(frame) >= 0.5 for frame in frames)

    plays, echo = reply(seed)
    assert voiced_frames(echo + noise(5)) > 30
    assert voiced_frames(hear(echo + noise(5), plays)) < 4


def test_queued_sounds_follow_one_another_at_any_rate():
    canceller = EchoCanceller()
    sounds = [Sound(sentence(), 22_050), Sound(clause(), 12_000)]
    for sound in sounds:
        canceller.play(sound)
    echo = room(2, at(0.4, np.concatenate([sound.for_speech() for sound in sounds]), 4))
    assert decibels(hear(echo + noise(4), {}, canceller=canceller), echo) < -25


@pytest.mark.parametrize("seed", range(3))
def test_a_person_who_speaks_over_the_robot_is_kept_from_the_first_word(seed):
    echo = room(seed, at(0.5, clause(), 4) + at(1.54, sentence(), 4))
    voice = at(1.8, person() / 2, 4)
    error = hear(echo + voice + noise(4), {0: clause(), 1: sentence()}) - voice
    first = slice(count(1.8), count(2.2))
    assert decibels(error, voice) < -10
    assert decibels(error[first], voice[first]) < -6


def test_an_answer_is_kept_while_a_late_echo_still_arrives():
    ended = len(sentence()) / SPEECH_RATE
    echo = room(3, at(1, sentence(), 4))
    voice = at(ended + 0.1, person() / 2, 4)
    assert decibels(hear(echo + voice + noise(4), {0: sentence()}) - voice, voice) < -8


def test_a_room_that_changed_between_sentences_is_learnt_again():
    echo = room(4, at(0.2, sentence(), 5)) + room(5, at(2.2, sentence(), 5), gain=0.9)
    assert decibels(hear(echo + noise(5), {0: sentence(), 2: sentence()}), echo) < -25


def test_a_drifting_clock_is_followed():
    speech = np.concatenate([sentence(), sentence()[::-1], sentence()])
    echo = room(6, at(0.2, Sound(speech, SPEECH_RATE + 3).for_speech(), 7))
    assert decibels(hear(echo + noise(7), {0: speech}), echo) < -25


def test_without_an_echo_a_person_passes_unchanged_while_the_robot_speaks():
    microphone = at(0.3, person(), 4) + noise(4)
    assert np.array_equal(hear(microphone, {0: sentence()}), microphone)


def test_while_nothing_plays_samples_pass_at_once_and_unchanged():
    canceller = EchoCanceller()
    canceller.play(Sound(np.zeros(0, np.float32), 22_050))
    canceller.flush()
    for samples in (person(), person()[:1], person()[:0]):
        assert np.array_equal(canceller.clean(samples), samples)
        assert not canceller.echoing


def test_the_result_does_not_depend_on_the_chunks():
    microphone = room(7, at(0.3, clause(), 2)) + noise(2)
    whole = hear(microphone, {0: clause()}, chunk=len(microphone))
    assert np.array_equal(hear(microphone, {0: clause()}, chunk=77), whole)


@pytest.mark.parametrize(("gain", "until"), [(0.5, 0.7 + 0.5), (0, 0.7 + 1.2)])
def test_echoing_lasts_until_the_latest_possible_echo_has_faded(gain, until):
    canceller = EchoCanceller()
    canceller.play(Sound(clause(), SPEECH_RATE))
    returned = echoing = 0
    for chunk in (room(8, at(0.5, clause(), 3), gain) + noise(3)).reshape(-1, 320):
        returned += len(canceller.clean(chunk))
        echoing = returned if canceller.echoing else echoing
    assert count(until + 0.3) < echoing < count(until + 0.8)


def test_what_was_flushed_is_not_expected():
    echo = room(9, at(0.3, sentence()[: count(0.6)], 3))
    voice = at(1.3, person(), 3)
    microphone = echo + voice + noise(3)
    cleaned = hear(microphone, {0: sentence(), 0.1: sentence()}, flush=0.6)
    assert decibels(cleaned[: count(1.3)], echo) < -15  # The moment of the cut is not known.
    assert np.array_equal(cleaned[count(1.35) :], microphone[count(1.35) :])


def test_the_echo_is_found_again_after_a_gap_of_uncertain_length():
    speech = np.concatenate([sentence(), sentence()[::-1], sentence()])
    echo = room(10, at(0.2, speech, 7))
    before, after = np.split(echo + noise(7), [count(2), count(2.5)])[::2]
    canceller = EchoCanceller()
    canceller.play(Sound(speech, SPEECH_RATE))
    first = canceller.clean(before)
    canceller.skip(0.47)
    cleaned = np.concatenate([first, canceller.clean(after)])
    assert len(cleaned) == len(before) + len(after)
    assert decibels(cleaned, echo) < -25


def test_a_long_gap_outlasts_the_echo():
    canceller = EchoCanceller()
    canceller.play(Sound(sentence(), SPEECH_RATE))
    canceller.skip(3600)
    assert np.array_equal(canceller.clean(person()), person())
    assert not canceller.echoing


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("wild", [np.nan, np.inf, 1e30, 0])
def test_wild_samples_do_not_spoil_the_next_sentence(wild):
    echo = room(11, at(0.1, clause(), 3) + at(1.6, clause(), 3))
    microphone, spoilt = echo + noise(3), clause().copy()
    microphone[count(0.4) : count(0.6)] = spoilt[100] = wild
    cleaned = hear(microphone, {0: spoilt, 1.5: clause()})
    assert np.isfinite(cleaned).all()
    assert decibels(cleaned[count(1.5) :], echo[count(1.5) :]) < -20


def test_memory_is_bounded_when_no_microphone_is_heard():
    canceller, sound = EchoCanceller(), Sound(clause()[:1000], SPEECH_RATE)
    tracemalloc.start()
    try:
        for _ in range(200):
            canceller.play(sound)
        assert tracemalloc.get_traced_memory()[0] < 20e6
    finally:
        tracemalloc.stop()
