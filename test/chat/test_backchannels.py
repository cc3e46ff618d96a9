"""What does not cut the robot off, on a virtual clock."""

import pytest
from fakes import Robot, of_kind, speech, talk
from turn_rig import converse

from nicol_core.hearing import Heard, Kind

VOICE = Heard(Kind.VOICE)
STORY = "One two three four. Five six."


@pytest.mark.parametrize("words", ["Yeah.", "Okay.", "Mm-hm.", "Oh, I see.", "Ach so."])
def test_a_listeners_word_neither_silences_the_robot_nor_gets_an_answer(words):
    robot = Robot()
    (events,) = converse(talk(robot, STORY)[0], "Count", 0.7, words)
    assert robot.spoken == [(0, "One two three four."), (1, "Five six.")]
    assert events[-1]["reason"] == "finished"


@pytest.mark.parametrize("words", ["Yeah, but why?", "Okay, enough.", "Oh no.", "Sorry?"])
def test_words_that_take_the_turn_cut_it_off(words):
    first, second = converse(talk(Robot(), STORY, "Well.")[0], "Count", 0.7, words)
    assert (first[-1]["reason"], speech(first), speech(second)) == (
        "interrupted",
        "One two",
        "Well.",
    )


def test_yeah_over_a_question_is_its_answer():
    conversation, _ = talk(Robot(), "Do you like pears?", "Good.")
    assert speech(converse(conversation, "Ask me", 0.7, "Yeah.")[-1]) == "Good."


@pytest.mark.parametrize("end", [Heard(Kind.NOISE), Heard(Kind.FINAL, "Yeah.")])
def test_after_a_false_interruption_it_goes_on_where_it_was(end):
    robot = Robot()
    script = "Count", 0.7, VOICE, Heard(Kind.PARTIAL, "The cat"), 2, end
    (events,) = converse(talk(robot, STORY)[0], *script)
    assert robot.spoken == [(0, "One two three four."), (2.7, "three four."), (3.7, "Five six.")]
    assert speech(events) == STORY and events[-1]["reason"] == "finished"


@pytest.mark.parametrize(("end", "calls"), [(Heard(Kind.NOISE), 2), (Heard(Kind.FINAL, "Hey"), 1)])
def test_no_further_action_begins_while_it_is_unclear_whether_the_user_interrupts(end, calls):
    robot = Robot("lemon", "pear")
    conversation, _ = talk(robot, "<give(lemon)> <give(pear)>", "Yes?")
    script = "Give me both", 1, VOICE, Heard(Kind.PARTIAL, "Hey"), 9, end
    actions = of_kind(converse(conversation, *script)[0], "action")
    assert [action["t"] for action in actions] == [5, 15][:calls]


def test_a_stop_ends_a_paused_turn():
    robot = Robot()
    conversation, _ = talk(robot, STORY)
    pause = VOICE, Heard(Kind.PARTIAL, "The cat"), lambda _: conversation.stop()
    (events,) = converse(conversation, "Count", 0.7, *pause, 1, Heard(Kind.NOISE))
    assert events[-1]["reason"] == "stopped" and len(robot.spoken) == 1
