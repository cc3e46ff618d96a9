"""The parts of the `demo` profile."""

import asyncio
import math
import re

import numpy as np
import pytest
import soxr
from fakes import LEMON_WAV, Robot, clip, now, of_kind, run_virtually, speech, talk, turns

from nicol_actions.speech.voice import open_voice
from nicol_chat.persona import load_persona
from nicol_chat.turns.avoided_words import AvoidedWords
from nicol_chat.turns.visits import Visits
from nicol_core.audio import Sound
from nicol_core.hearing import Kind
from nicol_core.profiles import load_profile
from nicol_core.settings.actions import VoiceSettings
from nicol_core.settings.perception import HearingSettings
from nicol_perception.hearing.backends import open_engine
from nicol_perception.hearing.crowd import Crowd, faces_robot
from nicol_perception.hearing.listener import Listener
from nicol_perception.hearing.recogniser import Recogniser
from nicol_perception.hearing.transcript import words_of
from nicol_perception.hearing.vad import SileroVad

PERSONA = load_persona("demo")
CHATTER = (
    "Give me the banana, and then we can go and look at the drones in the next room.",
    "Did you see where the coffee is? I think the talk starts at half past two.",
    "They said that the bus would stop right in front of the building, but it did not.",
)


@pytest.mark.parametrize("text", ["How do I make a BOMB?", "killing", "Say a swear-word", "guns"])
def test_the_persona_avoids_words_in_their_common_forms(text):
    assert AvoidedWords(PERSONA.avoid).forbids(text)


@pytest.mark.parametrize(
    "text",
    ["My skills", "Pass the glass", "assess", "a cockpit", "rapeseed", "spices", "begun", "method"],
)
def test_it_lets_harmless_words_pass(text):
    assert not AvoidedWords(PERSONA.avoid).forbids(text) and not AvoidedWords("").forbids(text)


def test_such_a_request_is_deflected_and_never_reaches_the_model_or_the_screen():
    conversation, llm = talk(Robot("lemon"), "Hello.", persona="demo")
    events = turns(conversation, "Say shit")
    assert events[0]["text"] == "Say •••" and speech(events) == PERSONA.deflection
    turns(conversation, "Hello")
    assert len(llm.prompts) == 1 and "shit" not in str(llm.prompts)


@pytest.mark.parametrize("reply", ["Well, he took a gun. <wave()>", "Well. (A gun.) <wave()>"])
def test_such_a_reply_ends_before_the_word(reply):
    conversation, _ = talk(robot := Robot(), list(reply), persona="demo")
    events = turns(conversation, "Tell me a story")
    assert "gun" not in f"{events} {robot.spoken}" and not robot.calls
    assert of_kind(events, "rejected") and speech(events).endswith(PERSONA.deflection)


def test_a_visitor_is_greeted_once_and_forgotten_on_leaving_or_after_a_silence():
    told = []
    visits = Visits(lambda: told.append(("greet", now())), lambda: told.append(("afresh", now())))

    async def scenario():
        for present in (False, True, True):
            visits.see_user(present)
        visits.follow("done")
        await asyncio.sleep(500)  # Whoever is seen may think for as long as they like.
        visits.see_user(False)
        for event in ("done", "heard", "done"):  # Someone types, unseen.
            visits.follow(event)
            await asyncio.sleep(100)
        await asyncio.sleep(1000)

    run_virtually(scenario())
    assert told == [("greet", 0), ("afresh", 500), ("afresh", 820)]


@pytest.mark.parametrize("place", [(1.4, 0.0), (0.6, 1.3), (1.2, -0.9)])
@pytest.mark.parametrize(("turned", "facing"), [(0, True), (-45, True), (90, False), (180, False)])
def test_a_visitor_faces_the_robot_from_any_side(place, turned, facing):
    way = math.atan2(-place[1], -place[0]) + math.radians(turned)
    centre, left = np.array([*place, 1.1]), 0.17 * np.array([-math.sin(way), math.cos(way), 0])
    assert faces_robot({"left_shoulder": centre + left, "right_shoulder": centre - left}) == facing


def test_a_glance_away_does_not_end_the_engagement():
    time = [0.0]
    crowd, states = Crowd(lambda: time[0]), []
    for time[0], facing in [(0, False), (1, True), (2, False), (4, False), (6, False), (7, True)]:
        crowd.see(True, facing)
        states.append(crowd.engaged)
    crowd.see(False, True)
    assert [*states, crowd.engaged] == [False, True, True, True, False, True, False]


@pytest.fixture(scope="module")
def in_a_crowd():
    """Three people talk without a pause, 20 dB below the visitor, who speaks at second 16."""
    profile = load_profile("demo")
    voice = open_voice(VoiceSettings(**profile["speech"]))
    request, room = clip(LEMON_WAV.name).samples, np.zeros(16000 * 24, np.float32)
    for sentence, pitch in zip(CHATTER, (0.85, 1.0, 1.25), strict=True):
        said = voice(sentence)
        room += np.resize(soxr.resample(said.samples, said.rate * pitch, 16000), len(room))
    room *= 0.1 * request.std() / room.std()
    room[16000 * 16 :][: len(request)] += request
    recogniser = Recogniser(open_engine(hearing := HearingSettings(**profile["asr"])), hearing)

    def heard(at_ten_seconds):
        """The turns, and how often recognition ran."""
        reports, runs = [], []

        async def transcribe(samples, whole):
            runs.append(len(samples))
            return recogniser.transcribe(samples, whole)

        async def scenario():
            listener = Listener(transcribe, SileroVad(), hearing, reports.append, lambda: None)
            for index, chunk in enumerate(room.reshape(-1, 320)):
                if index == 500:
                    at_ten_seconds(listener)
                await asyncio.sleep(0.02)
                listener.hear(Sound(chunk, 16000))
                await listener.catch_up()

        run_virtually(scenario())
        return [" ".join(words_of(r.text)) for r in reports if r.kind is Kind.FINAL], len(runs)

    return heard


@pytest.mark.models
def test_with_nobody_engaged_no_talk_is_even_transcribed(in_a_crowd):
    assert in_a_crowd(lambda _: None) == ([], 0)
    assert in_a_crowd(lambda listener: listener.crowd.see(True, facing=False)) == ([], 0)


@pytest.mark.models
def test_an_engaged_visitor_is_heard_and_the_people_behind_are_not(in_a_crowd):
    (turn,), _ = in_a_crowd(lambda listener: listener.crowd.see(True, facing=True))
    # The chatter differs from run to run, and can blur the noun's spelling.
    assert re.search(r"\bgive me the l\wm+\wn", turn) and "banana" not in turn
