"""Failures, claims and questions, with a scripted model that writes speech and tags."""

import pytest
from fakes import Robot, allows, of_kind, speech, table, talk, turns

from nicol_chat.llm.port import LlmError
from nicol_core.skills import STOPPED, HaltError

REACH = "The lemon is out of my reach."


def test_the_grammar_holds_a_tag_to_its_form_and_forces_no_object():
    conversation, llm = talk(Robot("lemon"), "No.")
    turns(conversation, "Give me the hammer")
    for reply in ("I have none.", "<give(hammer)> Here.", "<give(cup [on my left])> (Hm.) Ok."):
        assert allows(llm.grammars[0], reply)
    for reply in ("<give hammer>", "<give(hammer) Here.", "give<hammer>"):
        assert not allows(llm.grammars[0], reply)


def test_a_failure_ends_the_reply_and_the_model_explains():
    robot = Robot("lemon", "pear", failures=[REACH])
    first = "Sure. (Easy.) <give(lemon)> Here it is. <point(pear)>"
    conversation, llm = talk(robot, first, "Sorry, I can't reach it.")
    assert speech(turns(conversation, "Give me the lemon")) == "Sure. Sorry, I can't reach it."
    assert robot.calls == ["<give(lemon)>"] and REACH in llm.asked[1]
    assert llm.prompts[1][:-2] == llm.prompts[0]
    assert llm.prompts[1][-2].content == "Sure. (Easy.) <give(lemon)>"


def test_the_model_may_try_again_but_not_repeat_what_worked():
    robot = Robot("lemon", "pear", failures=[None, "It slipped."])
    conversation, _ = talk(robot, *["Sure. <give(pear)> <give(lemon)> Here they are."] * 2)
    assert speech(turns(conversation, "Give me the pear and the lemon")) == "Sure. Here they are."
    assert robot.calls == ["<give(pear)>", "<give(lemon)>", "<give(lemon)>"]


@pytest.mark.parametrize(("retries", "tries"), [(0, 1), (2, 3)])
def test_tries_are_bounded_and_then_code_gives_the_reason(retries, tries):
    robot = Robot("lemon", failures=[REACH] * 9)
    conversation, _ = talk(robot, *["<give(lemon)> Here."] * 9, retries=retries)
    assert speech(turns(conversation, "Give me the lemon")) == REACH and len(robot.calls) == tries


@pytest.mark.parametrize("reply", ["(Oh well.)", "<express(sadness)>", "Here is the hammer."])
def test_code_gives_the_reason_if_the_model_says_nothing_true(reply):
    conversation, _ = talk(Robot("lemon"), "<give(hammer)> Here.", *[reply] * 3)
    assert speech(turns(conversation, "Hi")) == "I see no hammer on the table."


def test_code_gives_the_reason_if_the_model_breaks_down():
    conversation, _ = talk(Robot("lemon", failures=[REACH]), "<give(lemon)>", [LlmError("Down.")])
    assert speech(turns(conversation, "Give me the lemon")).startswith(REACH)


def test_an_arm_that_has_halted_says_why_and_does_not_start_again_by_itself():
    robot = Robot("lemon", failures=[HaltError("Your hand is in my way.")])
    conversation, llm = talk(robot, *["<give(lemon)> Here."] * 3)
    assert speech(turns(conversation, "Give me the lemon")) == "Your hand is in my way."
    assert len(robot.calls) == len(llm.asked) == 1


def test_nothing_is_tried_again_after_a_stop():
    robot = Robot("lemon", failures=[STOPPED])
    turns(talk(robot, *["<give(lemon)>"] * 3)[0], "Give me the lemon")
    assert len(robot.calls) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "reply"),
    [
        ("Give me the lemon", "Here you go!"),
        ("Give me the lemon", "I have given you the lemon."),
        ("Give me the lemon", "<give(lemon)> Here is the pear."),
        ("Give me the lemon", "I've handed over the lemon."),
        ("Give me the lemon", "No problem I picked the lemon up."),
        ("Give me the lemon", "The lemon has been given to you."),
        ("Give me the lemon", "<look(lemon)> Here you go."),
        ("Give me the lemon", "<give(lemon)> I gave you the lemon and the pear."),
        ("Hello", "I gave you the hammer."),
        ("Hello", "I am pointing to you."),
        ("Hello", "I showed you the pear."),
        ("Hello", "I pointed at the pear."),
        ("Dance for me", "<dance()> I danced for you."),
    ],
)
def test_a_false_claim_is_never_spoken(text, reply):
    events = turns(talk(Robot("lemon", "pear"), reply, "Sorry, that was not done.")[0], text)
    assert speech(events) == "Sorry, that was not done."
    assert of_kind(events, "rejected")[-1]["text"] == reply.split("> ")[-1]


@pytest.mark.parametrize(
    "reply",
    [
        "Here is a poem about a lemon.",
        "I am looking at a lemon.",
        "Here is a lemon fact.",
        "I am giving you a hint.",
        "I have not given you the lemon.",
    ],
)
def test_other_sentences_pass(reply):
    assert speech(turns(talk(Robot("lemon"), reply)[0], "Talk about the lemon")) == reply


@pytest.mark.parametrize(
    ("text", "reply"),
    [
        ("Watch, do you see on the table?", "I see a vase."),
        ("What else do you see?", "I can also see a lemon and a blue stapler."),
        ("Hello", "There is a vase on the table."),
        ("Hello", "The table holds a vase and a lemon."),
    ],
)
def test_what_is_not_on_the_table_is_not_said_to_be_seen(text, reply):
    conversation, llm = talk(Robot("lemon"), reply, "I see a lemon.")
    events = turns(conversation, text)
    assert speech(events) == "I see a lemon." and len(llm.asked) == 2
    assert [event["text"] for event in of_kind(events, "rejected")] == [reply]
    stubborn, _ = talk(Robot("lemon"), *[reply] * 9)
    said = speech(turns(stubborn, text))
    assert said and reply not in said


@pytest.mark.parametrize(
    ("text", "reply"),
    [
        ("Look at the table", "I see a lemon and a bowl."),
        ("Look at the table", "I see a few things, and a person."),
        ("Look at the table", "I do not see a vase."),
        ("Look at the table", "There is a lemon on the table, which is a fruit."),
        ("Can you help?", "I see a way."),
        ("Do you see what I mean?", "There is a joke in it."),
    ],
)
def test_what_is_on_the_table_or_not_about_it_may_be_seen(text, reply):
    assert speech(turns(talk(Robot("lemon", "red bowl"), reply, reply)[0], text)) == reply


@pytest.mark.parametrize("reply", ["I don't have a lemon.", "There is no lemon here."])
def test_what_is_on_the_table_is_not_said_to_be_missing(reply):
    assert speech(turns(talk(Robot("lemon"), *[reply] * 9)[0], "Hello")) == "I can see the lemon."


def test_a_claim_waits_for_the_action_that_makes_it_true_and_may_be_recalled():
    conversation, _ = talk(
        Robot("lemon"), "Here is the lemon. <give(lemon)>", "I gave you the lemon."
    )
    events = turns(conversation, "Give me the lemon")
    assert [event["event"] for event in events] == ["heard", "action", "say", "done"]
    assert speech(turns(conversation, "What did you do?")) == "I gave you the lemon."


@pytest.mark.parametrize(
    "target", ["green cup", "hammer", "cup", "cup [behind hammer]", "cup [nice]"]
)
def test_a_tag_that_fits_no_single_object_moves_nothing(target):
    robot = Robot("red cup", "blue cup")
    events = turns(talk(robot, *[f"<give({target})> Here."] * 3)[0], "Give me that")
    assert speech(events) and "Here." not in speech(events) and robot.calls == []


def test_an_ambiguous_tag_gets_a_question_that_names_the_candidates_and_the_model_knows_it():
    robot, question = Robot("red cup", "blue cup"), "Do you mean the red cup or the blue cup?"
    conversation, llm = talk(robot, "<give(cup)> Here.", "<give(blue cup)> Here.")
    assert speech(turns(conversation, "Give me the cup")) == question and not robot.calls
    turns(conversation, "The second")
    assert question in llm.asked[1] and robot.calls == ["<give(blue cup)>"]


def test_namesakes_stay_distinct():
    conversation, _ = talk(Robot("cup", "cup"), "<give(cup)>", "<give(cup 2)> Here.")
    assert "the cup on your left or the cup on your right?" in speech(
        turns(conversation, "Pass the cup")
    )
    action = of_kind(turns(conversation, "The right one"), "action")[0]
    assert (action["args"], action["object_ids"]) == (["cup"], ["cup-2"])


@pytest.mark.parametrize(
    ("target", "meant"), [("thing [same]", "lemon"), ("thing [other]", "pear")]
)
def test_a_tag_refers_back_to_the_last_turn(target, meant):
    robot = Robot("lemon", "pear")
    conversation, _ = talk(robot, "<point(lemon)>", f"<give({target})>")
    turns(conversation, "Point at the lemon", "Now give me one")
    assert robot.calls == ["<point(lemon)>", f"<give({meant})>"]


def test_it_is_absent_once_it_has_been_taken_away():
    robot = Robot("lemon", "pear")
    conversation, _ = talk(robot, "<point(lemon)>", *["<give(thing [same])>"] * 3)
    turns(conversation, "Point at the lemon")
    robot.objects = table("pear")
    turns(conversation, "Give it to me")
    assert robot.calls == ["<point(lemon)>"]


@pytest.mark.parametrize("status", ["The user points at cup-2.", "The user points at cup 2"])
def test_that_one_is_what_the_user_points_at(status):
    conversation, _ = talk(Robot("cup", "cup", "pen"), "<give(thing [pointed at])>")
    conversation.add_status(status)
    assert of_kind(turns(conversation, "Give me that one"), "action")[0]["object_ids"] == ["cup-2"]


@pytest.mark.parametrize("name", ["teddy bear", "phone charger"])
def test_the_first_word_of_a_name_is_asked_about(name):
    robot, word = Robot("teddy bear", "phone charger"), name.split()[0]
    events = turns(talk(robot, f"<give({word})>")[0], f"Give me the {word}")
    assert speech(events) == f"Do you mean the {name}?" and robot.calls == []
