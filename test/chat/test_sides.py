"""A side in a plan must come from the user's words."""

import pytest
from fakes import Robot, speech, talk, turns

from nicol_core.scene import TABLE_Z, TableObject

FURTHEST = "give(cup [on user's right] [farthest from robot])"


def given(plan, words, side, earlier=()):
    """The ids that were given, and the speech. The far cup is on the user's left."""
    robot = Robot()
    robot.objects = [
        TableObject("far", "cup", (0.75, -0.3, TABLE_Z)),
        TableObject("near", "cup", (0.45, 0.3, TABLE_Z)),
    ]
    plans = [*["talk"] * len(earlier), plan]

    def answer(asked):
        return side if "Which side" in asked else "yes"

    conversation, _ = talk(robot, "Well.", "Well.", plans=plans, asides=answer)
    events = turns(conversation, *earlier, words)
    actions = [event for event in events if event["event"] == "action" and event["ok"]]
    return [identity for each in actions for identity in each["object_ids"]], speech(events)


@pytest.mark.parametrize(
    ("words", "side", "cup"),
    [
        ("Give me the cup that is furthest away from you.", "none", "far"),
        ("On my right, give me the cup furthest from you.", "right", "near"),
    ],
)
def test_a_side_narrows_a_description_only_if_the_user_has_named_it(words, side, cup):
    assert given(FURTHEST, words, side)[0] == [cup]


def test_a_side_that_nobody_has_named_never_chooses_alone():
    cups, said = given("give(cup [on user's right])", "Give me the cup at the back.", "none")
    assert not cups and said.endswith("?")


def test_a_side_is_not_checked_for_the_only_object_of_its_name():
    robot = Robot("pear", "apple")
    conversation, llm = talk(robot, "Well.", plans=["give(pear [on user's left])"])
    turns(conversation, "Can I have the red one? No wait, the green pear.")
    assert robot.calls == ["<give(pear)>"] and not llm.questions


def test_a_side_that_may_come_from_an_earlier_turn_is_asked_about():
    earlier = ["I wonder about those on my right, hmm, what to do"]
    cups, said = given(FURTHEST, "Give me the cup furthest from you.", "none", earlier)
    assert not cups and said.endswith("?")
