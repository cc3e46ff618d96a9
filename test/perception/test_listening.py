"""The live listener, with levels for words: each 0.1 of level is another word."""

import asyncio
import dataclasses
import itertools

import numpy as np
import pytest
from fakes import now, run_virtually

from nicol_core.audio import Sound
from nicol_core.hearing import Heard, Kind
from nicol_core.profiles import load_profile
from nicol_core.settings.perception import HearingSettings
from nicol_perception.hearing.audience import Audience
from nicol_perception.hearing.engine import Guess
from nicol_perception.hearing.listener import Listener
from nicol_perception.hearing.recogniser import Recogniser
from nicol_perception.hearing.transcript import loops, repeats, sounds_finished, speech_in
from nicol_perception.hearing.waking import WakeGate

WORDS = ["", "Give me the", "lemon", "", "Stop", "Hello"]  # The third is a cough.
GIVE, LEMON, COUGH, STOP, HELLO = 0.1, 0.2, 0.3, 0.4, 0.5


def hearing(profile="default", **changes):
    return dataclasses.replace(HearingSettings(**load_profile(profile)["asr"]), **changes)


def listen(*script, rate=16000, cost=0.2, **changes):
    """Reports with their times. The script has (level, seconds), and functions of the listener."""
    reports = []

    async def transcribe(samples, whole):
        await asyncio.sleep(cost)
        runs = itertools.groupby(np.round(samples * 10).astype(int))
        text = " ".join(WORDS[n] for n, run in runs if len(list(run)) > 1000 and WORDS[n])
        return text and f"{text}."

    async def scenario():
        listener = Listener(
            transcribe,
            lambda frame: float(frame.mean() > 0.05),
            hearing(**changes),
            lambda heard: reports.append((heard.kind.name, heard.text, now())),
            lambda: reports.append(("STOP", "", now())),
        )
        running = asyncio.create_task(listener.run())
        for item in script:
            if callable(item):
                item(listener)
                continue
            for _ in range(round(item[1] / 0.02)):
                await asyncio.sleep(0.02)
                listener.hear(Sound(np.full(rate // 50, item[0], np.float32), rate))
        await asyncio.sleep(60)
        assert not running.done()

    run_virtually(scenario())
    return reports


def only(kind, reports):
    return [(text, time) for name, text, time in reports if name == kind]


def busy(state):
    return lambda listener: setattr(listener, "robot_busy", state)


def around(seconds):
    return pytest.approx(seconds, abs=0.1)


@pytest.mark.parametrize("rate", [8000, 16000, 44100, 48000])
def test_finished_words_end_a_turn_soon_and_are_partial_before(rate):
    reports = listen((GIVE, 0.9), (LEMON, 0.3), (0, 3), rate=rate)
    assert [(name, text) for name, text, _ in reports] == [
        ("VOICE", ""),
        ("PARTIAL", "Give me the."),
        ("PARTIAL", "Give me the lemon."),
        ("FINAL", "Give me the lemon."),
    ]
    assert 1.2 + 0.3 < reports[-1][2] < 1.2 + 0.55


def test_the_paper_waits_for_its_silence_and_only_then_recognises():
    reports = listen((HELLO, 1), (0, 3), profile="paper")
    assert only("FINAL", reports) == [("Hello.", around(1 + 1.2 + 0.2))]


def test_a_pause_in_mid_sentence_does_not_end_the_turn_but_a_long_one_does():
    assert len(only("FINAL", listen((GIVE, 0.7), (0, 1.2), (LEMON, 0.5), (0, 2)))) == 1
    assert only("FINAL", listen((GIVE, 0.7), (0, 3))) == [("Give me the.", around(2.2))]


def test_a_cough_gives_no_words_and_a_click_nothing_at_all():
    assert [name for name, _, _ in listen((HELLO, 0.06), (0, 2), (COUGH, 0.6), (0, 2))] == [
        "VOICE",
        "NOISE",
    ]


def test_a_stream_that_ends_in_mid_speech_ends_the_utterance():
    assert only("FINAL", listen((HELLO, 0.5))) == [("Hello.", around(1.7))]


def test_a_slow_recogniser_loses_no_utterance():
    reports = listen((HELLO, 0.5), (0, 2), (LEMON, 0.5), (0, 2), cost=4)
    assert [text for text, _ in only("FINAL", reports)] == ["Hello.", "lemon."]


def test_stop_is_ordered_once_and_before_the_utterance_is_over():
    reports = listen(busy(True), (STOP, 0.5), (HELLO, 2), (0, 1))
    assert only("STOP", reports) == [("", around(0.55))]


def test_a_stop_in_long_talk_does_not_wait_for_all_of_it_to_be_read():
    reports = listen(busy(True), (HELLO, 16), (STOP, 0.4), (HELLO, 6), mode="half_duplex")
    assert 16 < only("STOP", reports)[0][1] < 17.5


def test_half_duplex_hears_only_stop_during_a_turn():
    script = busy(True), (HELLO, 1), (0, 1), (STOP, 0.5), (0, 1), busy(False), (LEMON, 0.3), (0, 1)
    reports = listen(*script, mode="half_duplex")
    assert [name for name, _, _ in reports] == ["STOP", "VOICE", "PARTIAL", "FINAL"]


def test_push_to_talk_hears_from_press_to_release_whatever_the_pauses():
    def button(held):
        return lambda listener: listener.press(held)

    script = (STOP, 1), button(True), (HELLO, 0.5), (0, 3), (LEMON, 0.5), button(False), (STOP, 2)
    reports = listen(*script, mode="push_to_talk")
    assert only("FINAL", reports) == [("Hello lemon.", around(5.2))] and not only("STOP", reports)


@pytest.mark.parametrize(
    ("continuous", "timeout", "text", "seconds", "told"),
    [(False, 0, "Hi", 5, 4), (False, 1.5, "", 2, 2), (False, 3.5, "Hi", 5, 4), (True, 4, "", 9, 4)],
)
def test_a_timeout_counts_until_an_utterance_begins(continuous, timeout, text, seconds, told):
    async def scenario():
        audience, heard = Audience(), []
        script = {
            1: Heard(Kind.VOICE),
            2: Heard(Kind.NOISE),
            3: Heard(Kind.VOICE),
            5: Heard(Kind.FINAL, "Hi"),
        }
        for time, each in script.items():
            asyncio.get_running_loop().call_later(time, audience.tell, each)
        result = await audience.listen(heard.append, continuous, timeout)
        return result.text, now(), len(heard)

    assert run_virtually(scenario()) == (text, seconds, told)


@pytest.mark.parametrize(
    ("written", "speech"),
    [
        ("[Coughing]", ""),
        ("*knock knock*", ""),
        ("(door creaks", ""),
        ("Ahem. Uh, hmm.", ""),
        ("Thanks for watching!", ""),
        ("you", ""),
        ("Thank you.", "Thank you."),
        ("(coughs) Yes.", "Yes."),
    ],
)
def test_only_real_words_count(written, speech):
    assert speech_in(Guess(written, -0.5, 0.2)) == speech


@pytest.mark.parametrize(
    ("text", "finished"),
    [
        ("Give me the lemon.", True),
        ("Look at me.", True),
        ("What are you looking at?", True),
        ("Yes!", True),
        ("Can you give me?", False),
        ("Point at the.", False),
        ("The lemon and.", False),
        ("Tell me something about.", False),
        ("What are you talking about?", True),
        ("I want the big...", False),
        ("The lemon,", False),
    ],
)
def test_whether_words_sound_finished(text, finished):
    assert sounds_finished(text) == finished


@pytest.mark.parametrize(
    ("text", "echo"),
    [
        ("Do you mean", True),
        ("you mean the red cap or the blue cup", True),
        ("The blue cup.", False),
        ("Yes.", False),
        ("Not the red cup or the blue cup!", False),
        ("I would like to have the red cup.", False),
    ],
)
def test_the_robots_words_are_told_from_an_answer_made_of_them(text, echo):
    assert repeats(text, ["Do you mean the red cup or the blue cup?", "Say yes."]) == echo


def test_a_copy_of_the_prompt_is_no_speech():
    recogniser = Recogniser(lambda samples, window, prompt: Guess(prompt, -0.3, 0.2), hearing())
    recogniser.names = ["pear", "cup", "pen"]
    assert recogniser.transcribe(np.zeros(16000)) == ""


def test_a_short_window_that_loops_falls_back_and_names_are_the_prompt():
    asked = []

    def engine(samples, window, prompt):
        asked.append((window, prompt))
        return Guess("Give me the pear. " * (1 if window == 30 else 3), -0.1, 0.0)

    recogniser = Recogniser(engine, hearing())
    recogniser.names = ["pear", "red bowl", "pear"]
    assert recogniser.transcribe(np.zeros(16000)) == "Give me the pear."
    assert asked[0][0] < asked[1][0] == 30 and "pear, red bowl." in asked[0][1]
    assert loops("Hello there. " * 3) and not loops("No, no, no. It is very, very big.")
    Recogniser(engine, hearing("paper")).transcribe(np.zeros(16000))
    assert asked[2:] == [(30, "")]


def finals(reports):
    return [text for kind, text, _ in reports if kind == "FINAL"]


def test_muting_drops_the_running_utterance_and_all_until_it_ends():
    script = [(HELLO, 0.6), lambda ear: ear.mute(True), (GIVE, 1), (0, 2), (STOP, 1)]
    reports = listen(*script, lambda ear: ear.mute(False), (0, 1), (LEMON, 0.6), (0, 2))
    assert finals(reports) == ["lemon."] and "STOP" not in [kind for kind, *_ in reports]


def test_a_held_button_outlasts_a_pause_and_counts_as_being_engaged():
    press, release = (lambda ear: ear.press(True)), (lambda ear: ear.press(False))
    script = [(HELLO, 0.6), (0, 2), press, (HELLO, 0.6), (0, 1), (LEMON, 0.6), release]
    assert finals(listen(*script, engaged_only=True)) == ["Hello lemon."]


def test_with_nobody_engaged_a_stop_still_counts_during_a_turn():
    script = [(0, 1), lambda ear: setattr(ear, "robot_busy", True), (STOP, 0.6), (0, 2)]
    assert [kind for kind, *_ in listen(*script, engaged_only=True)] == ["STOP"]


@pytest.mark.parametrize(("acting", "stops"), [(True, 1), (False, 0)])
def test_a_stop_too_short_for_an_utterance_halts_a_moving_arm(acting, stops):
    script = (
        lambda listener: setattr(listener, "robot_acts", acting),
        (0, 1),
        (STOP, 0.08),
        (0, 2),
    )
    assert [kind for kind, _, _ in listen(*script)] == ["STOP"] * stops


@pytest.mark.parametrize(
    ("moving", "seconds", "text"), [(True, 1, "Stop!"), (False, 1, "Stuff."), (True, 3, "Stuff.")]
)
def test_one_word_that_may_be_stop_is_that_while_an_arm_moves(moving, seconds, text):
    recogniser = Recogniser(lambda *_: Guess("Stuff.", -0.3, 0.0, stop=0.05), hearing())
    recogniser.expects_stop = moving
    assert recogniser.transcribe(np.zeros(16000 * seconds, np.float32)) == text


def test_with_a_wake_name_it_hears_from_its_name_to_the_end_of_that_conversation():
    reports, time = [], [0.0]
    gate = WakeGate("NICOL", reports.append, lambda: time[0])

    def hears(text, at):
        time[0], reports[:] = at, []
        for heard in (Heard(Kind.VOICE), Heard(Kind.PARTIAL, "So"), Heard(Kind.FINAL, text)):
            gate.hear(heard)
        return bool(reports) and (reports[0].kind, reports[-1].text) == (Kind.VOICE, text)

    assert not hears("That works nicely.", 0)
    assert hears("What is that, Nicole?", 10) and hears("And that?", 100) and hears("Why?", 200)
    assert not hears("Let us go.", 400)
    assert hears("Nickel, hello.", 410)
    gate.sleep()
    assert not hears("Hello.", 420)
