"""Grammars, failures, claims and questions, with a scripted model."""

import pytest
from fakes import Robot, allows, of_kind, speech, table, talk, turns

from nicol_core.skills import STOPPED, HaltError

REACH = "The lemon is out of my reach."


def grammar_for(text, *names):
    conversation, llm = talk(Robot(*names), *["No."] * 3)
    turns(conversation, text)
    return llm.grammars[0]


def test_the_grammar_binds_a_clear_request_to_its_tags_in_order():
    grammar = grammar_for("Before you give me the pear, show me the lemon", "lemon", "pear")
    assert allows(grammar, "<point(lemon)> <give(pear)> Enjoy (they look hungry)!")
    for reply in ("<give(pear)> <point(lemon)> Ok.", "<point(lemon)> Ok.", "Here you are."):
        assert not allows(grammar, reply)


def test_the_grammar_forces_no_wrong_object_when_the_right_one_is_absent():
    grammar = grammar_for("Give me the hammer", "lemon")
    assert allows(grammar, "I have none.") and allows(grammar, "<give(hammer)> Here.")
    assert not allows(grammar, "<give(lemon)> Here.")


def test_the_grammar_leaves_talk_free_and_the_arms_still():
    grammar = grammar_for("My aunt gave me a lemon.", "lemon")
    assert allows(grammar, "<express(happiness)> How kind!")
    assert not any(
        allows(grammar, f"<{tag}> Ok.") for tag in ("give(lemon)", "point(user)", "wave()")
    )


def test_an_odd_name_stays_text_in_the_grammar():
    name = 'the "best" \\ é'
    assert allows(grammar_for("Give me everything", name), f"<give({name})> Here.")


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
    conversation, llm = talk(robot, *["Sure. <give(pear)> <give(lemon)> Here they are."] * 2)
    assert speech(turns(conversation, "Give me the pear and the lemon")) == "Sure. Here they are."
    assert robot.calls == ["<give(pear)>", "<give(lemon)>", "<give(lemon)>"]
    assert allows(llm.grammars[1], "<give(lemon)> Now.") and allows(llm.grammars[1], "Sorry, no.")


@pytest.mark.parametrize(("retries", "tries"), [(0, 1), (2, 3)])
def test_tries_are_bounded_and_then_code_gives_the_reason(retries, tries):
    robot = Robot("lemon", failures=[REACH] * 9)
    conversation, _ = talk(robot, *["<give(lemon)> Here."] * 9, retries=retries)
    assert speech(turns(conversation, "Give me the lemon")) == REACH and len(robot.calls) == tries


def test_an_explanation_without_the_reason_is_completed():
    conversation, _ = talk(Robot("lemon"), "<give(hammer)> Here.", "Oh well.")
    assert speech(turns(conversation, "Hi")) == "Oh well. I see no hammer on the table."


def test_an_arm_that_has_halted_says_why_and_does_not_start_again_by_itself():
    robot = Robot("lemon", failures=[HaltError("Your hand is in my way.")])
    conversation, llm = talk(robot, *["<give(lemon)> Here."] * 3)
    assert speech(turns(conversation, "Give me the lemon")) == "Your hand is in my way."
    assert len(robot.calls) == len(llm.asked) == 1


def test_nothing_is_tried_again_after_a_stop():
    robot = Robot("lemon", failures=[STOPPED])
    turns(talk(robot, *["<give(lemon)>"] * 3)[0], "Give me the lemon")
    assert len(robot.calls) == 1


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
        "Once I opened the door, I put the fun in function.",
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
    assert speech(events) == "I see a lemon." and "The table holds a lemon." in llm.asked[1]
    assert [event["text"] for event in of_kind(events, "rejected")] == [reply]
    stubborn, _ = talk(Robot("lemon"), *[reply] * 9)
    assert speech(turns(stubborn, text)) == "The table holds a lemon."


@pytest.mark.parametrize(
    ("text", "reply"),
    [
        ("Look at the table", "I see a ripe lemon and a bowl."),
        ("Look at the table", "I see a few things, and a person."),
        ("Look at the table", "I do not see a vase."),
        ("Look at the table", "There is a lemon on the table, which is a fruit."),
        ("Can you help?", "I see a way."),
        ("Do you see what I mean?", "There is a joke in it."),
    ],
)
def test_what_is_on_the_table_or_not_about_it_may_be_seen(text, reply):
    assert speech(turns(talk(Robot("lemon", "red bowl"), reply, reply)[0], text)) == reply


@pytest.mark.parametrize(
    ("text", "reply", "allowed"),
    [
        ("What did you give me?", "I gave you the lemon.", True),
        ("What did you give me?", "You gave me the lemon.", False),
        ("Did you give me the pear?", "Yes, I gave you the lemon.", False),
        ("Can you point at the one you gave me?", "<point(lemon)> There.", True),
        ("What did you give me, and can you point at the pear?", "<point(pear)> A lemon.", True),
    ],
)
def test_asked_about_a_deed_it_speaks_of_itself_and_may_still_act(text, reply, allowed):
    conversation, llm = talk(Robot("lemon", "pear"), "<give(lemon)> Here.", *["Well."] * 3)
    turns(conversation, "Give me the lemon", text)
    assert allows(llm.grammars[1], reply) == allowed


def test_a_claim_waits_for_the_action_that_makes_it_true_and_may_be_recalled():
    conversation, _ = talk(
        Robot("lemon"), "Here is the lemon. <give(lemon)>", "I gave you the lemon."
    )
    events = turns(conversation, "Give me the lemon")
    assert [event["event"] for event in events] == ["heard", "action", "say", "done"]
    assert speech(turns(conversation, "What did you do?")) == "I gave you the lemon."


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("Don't give me the red cup", None),
        ("Give me the green cup", None),
        ("Give me the hammer", ["physical"]),
        ("Give me the cup", None),
        ("Give me the blue cup", None),
    ],
)
def test_a_model_without_a_grammar_is_held_to_the_request(text, facts):
    robot = Robot("red cup", "blue cup")
    assert speech(turns(talk(robot, *["<give(red cup)> Here."] * 3, facts=facts)[0], text))
    assert robot.calls == []


def test_an_ambiguous_request_gets_a_question_that_names_the_candidates():
    question = "Do you mean the red cup or the blue cup?"
    conversation, llm = talk(Robot("red cup", "blue cup"), question, "Which?")
    assert speech(turns(conversation, "Give me the cup")) == question
    assert allows(llm.grammars[0], question) and not allows(llm.grammars[0], "<give(red cup)> Ok.")
    conversation.reset()
    assert speech(turns(conversation, "Give me the cup")) == f"Which? {question}"


@pytest.mark.parametrize(
    "answer", ["The blue one", "blue", "Not the red one", "the second", "On my right."]
)
def test_the_answer_completes_the_whole_request(answer):
    reply = "<give(blue cup)> <point(pen)> There."
    conversation, llm = talk(Robot("red cup", "blue cup", "pen"), "Red cup or blue cup?", reply)
    turns(conversation, "Give me the cup and then point at the pen", answer)
    assert allows(llm.grammars[1], reply) and not allows(llm.grammars[1], "Fine.")


def test_namesakes_stay_distinct():
    conversation, llm = talk(Robot("cup", "cup"), "Which?", "<give(cup 2)> Here.")
    assert "the cup on your left or the cup on your right?" in speech(
        turns(conversation, "Pass the cup")
    )
    action = of_kind(turns(conversation, "The right one"), "action")[0]
    assert (action["args"], action["object_ids"]) == (["cup"], ["cup-2"])
    assert allows(llm.grammars[1], "<give(cup 2)> Here.")


@pytest.mark.parametrize(
    ("text", "tag"),
    [
        ("Now give it to me", "give(lemon)"),
        ("No, I meant the pear", "point(pear)"),
        ("Pass me the other one", "give(pear)"),
        ("Pass me the thing you pointed at", "give(lemon)"),
    ],
)
def test_words_refer_back_to_the_last_turn(text, tag):
    conversation, llm = talk(Robot("lemon", "pear"), "<point(lemon)>", f"<{tag}>")
    turns(conversation, "Point at the lemon", text)
    assert allows(llm.grammars[1], f"<{tag}> Ok.") and not allows(llm.grammars[1], "Ok.")


def test_it_is_absent_once_it_has_been_taken_away():
    robot = Robot("lemon", "pear")
    conversation, _ = talk(robot, "<point(lemon)>", *["<give(pear)>"] * 3)
    turns(conversation, "Point at the lemon")
    robot.objects = table("pear")
    turns(conversation, "Give it to me")
    assert robot.calls == ["<point(lemon)>"]


@pytest.mark.parametrize("status", ["The user points at cup-2.", "The user is pointing at cup 2"])
def test_that_one_is_what_the_user_points_at(status):
    conversation, _ = talk(Robot("cup", "cup", "pen"), "<give(that one)>")
    conversation.add_status(status)
    assert of_kind(turns(conversation, "Give me that one"), "action")[0]["object_ids"] == ["cup-2"]


def test_a_guessing_game_narrows_by_the_answers_and_then_ends():
    robot = Robot("pen", "key", "cup", "fig", "plum")
    replies = ["Is it a fruit?", "Is it the fig?", "Is it the plum?", "Hooray!", "Hello."]
    conversation, llm = talk(robot, *replies, facts=["fig fruit", "plum fruit"])
    turns(conversation, "Guess which object I have in mind", "Yes.", "No.", "Yes!", "Hi")
    guesses = [
        [n for n in ("pen", "fig", "plum") if allows(g, f"Is it the {n}?")] for g in llm.grammars
    ]
    assert guesses[1:3] == [["fig", "plum"], ["plum"]]
    assert llm.asked[3:] == ["Yes! [I have guessed it: the plum.]", "Hi"]


@pytest.mark.parametrize("text", ["Yes or no, is this one a fruit?", "Guess which object is sour"])
def test_a_question_starts_no_game(text):
    assert allows(grammar_for(text, "lemon", "pear"), "The lemon.")


def test_the_first_of_two_and_a_slip_of_the_tongue_are_understood():
    replies = ["<point(pen)>", "<point(key)>", "<give(pen)>", "<give(cup)>"]
    conversation, llm = talk(Robot("pen", "key", "cup"), *replies)
    turns(conversation, "Show the pen", "Show the key", "Give me the first of those two")
    turns(conversation, "Oops, slip of the tongue, it should have been the cup")
    assert all(allows(g, f"{tag} Ok.") for g, tag in zip(llm.grammars, replies, strict=True))


@pytest.mark.parametrize(("word", "calls"), [("teddy", ["<give(teddy bear)>"]), ("phone", [])])
def test_the_first_word_of_a_name_will_do_only_if_it_is_short_for_it(word, calls):
    robot = Robot("teddy bear", "phone charger")
    turns(talk(robot, *[f"<give({word})>"] * 3, facts=["teddy short"])[0], f"Give me the {word}")
    assert robot.calls == calls


def test_only_a_deed_that_no_skill_fits_can_be_declined_by_its_verb():
    assert allows(grammar_for("Peel the lemon", "lemon"), "<peel(lemon)> Sorry, I can't peel.")
    assert not allows(grammar_for("Send the lemon my way", "lemon"), "<send()> Sorry, I can't go.")


def test_a_question_about_a_change_is_followed_by_the_change():
    robot = Robot("lemon", "pear")
    conversation, llm = talk(robot, "Hi.", "The pear.")
    turns(conversation, "Hello")
    robot.objects = table("lemon")
    turns(conversation, "What is missing?")
    assert llm.asked[1].endswith("What is missing? [Gone from the table: the pear.]")


def test_naming_the_object_is_no_reason():
    robot = Robot("lemon", failures=[REACH])
    conversation, _ = talk(robot, "<give(lemon)>", "Sorry, I can't give you the lemon.")
    assert speech(turns(conversation, "Give me the lemon")).endswith(REACH)
