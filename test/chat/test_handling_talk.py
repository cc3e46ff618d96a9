"""Plans that pick and put, and what the robot says of where things are."""

from dataclasses import replace

import pytest
from fakes import Robot, speech, table, talk, turns

from nicol_app.start.text_chat import ImaginedRobot
from nicol_chat.llm.port import Decision, Token
from nicol_chat.memory.deeds import deed
from nicol_chat.understanding.encoder import encoder
from nicol_chat.understanding.plan import step
from nicol_chat.understanding.putting import with_an_object_as_place
from nicol_chat.understanding.quick import asks_what_sight_knows
from nicol_core.skills import Remark


class Handy(Robot):
    async def act(self, call):
        await super().act(call)
        await ImaginedRobot.act(self, call)


def chat(*plans, robot=None):
    robot = robot or Handy("lemon", "pear", "red bowl")
    return robot, *talk(robot, *["Well."] * 9, plans=plans, hints=False)


def test_the_robot_and_its_planner_know_what_is_held_and_what_is_in_the_bowl():
    inside, held = "where(thing [in bowl])", "where(thing [in your hand])"
    _, conversation, llm = chat(inside, held, "put(lemon, in, bowl); pick(pear)", inside, held)
    said = [speech(turns(conversation, "Go on")) for _ in range(5)]
    assert said[:2] == ["I see no object in the red bowl.", "My hands are empty."]
    assert said[3:] == ["The lemon is in the red bowl.", "I am holding the pear."]
    assert "holding pear; lemon inside red bowl" in "".join(m.content for m in llm.planning[-1])


@pytest.mark.parametrize(
    ("words", "known"),
    [
        ("What is in the bowl?", True),
        ("What are you holding?", True),
        ("What is in the box?", False),
        ("What is written on the bowl?", False),
    ],
)
def test_the_picture_model_is_not_asked_for_what_sight_tracks(words, known):
    bowl, box = table("red bowl", "jello box")
    things = [bowl.put(replace(bowl.solid, hollow=True)), box]
    assert asks_what_sight_knows(encoder().read("request", words), things) == known


@pytest.mark.parametrize(
    ("words", "calls"), [("Put it down again.", ["<release()>"]), ("Put it in the box.", [])]
)
def test_a_place_that_the_planner_has_made_up_is_planned_again(words, calls):
    robot = Handy("lemon")
    conversation, _ = talk(robot, "Well.", plans=["put(lemon, in, box)", "release"])
    turns(conversation, words)
    assert robot.calls == calls


@pytest.mark.parametrize(
    ("words", "place", "answer"),
    [
        ("What do you see?", "inside bowl", "I count 2: the lemon and the bowl."),
        ("Tell me what you see.", "in hand", "I count 2: the lemon and the bowl."),
        ("What is in the bowl?", "inside bowl", "I see no object in the bowl."),
        ("What are you holding?", "in hand", "My hands are empty."),
    ],
)
def test_only_a_question_about_contents_is_answered_with_them(words, place, answer):
    plans = [f"where(thing [{place}])", "count(thing)"]
    conversation, _ = talk(Handy("lemon", "bowl"), "Well.", plans=plans)
    assert speech(turns(conversation, words)) == answer


def test_to_put_a_thing_in_front_of_the_user_is_to_give_it():
    robot = Handy("lemon")
    conversation, _ = talk(robot, "Well.", plans=["put(lemon, in_front_of, user)"])
    turns(conversation, "Set the lemon down in front of me.")
    assert robot.calls == ["<give(lemon)>"]


def test_everything_goes_into_the_bowl_but_the_bowl():
    robot, conversation, _ = chat("put(thing [all], in, bowl)")
    turns(conversation, "Tidy up")
    assert sorted(robot.calls) == ["<put(lemon, in, red bowl)>", "<put(pear, in, red bowl)>"]


def test_what_is_in_the_bowl_can_be_asked_for_by_its_place():
    robot, conversation, _ = chat("put(pear, in, bowl)", "give(thing [inside bowl])")
    turns(conversation, "In it goes", "Give me what is in there")
    assert robot.calls[-1] == "<give(pear)>"


def test_a_remark_of_the_arms_is_said_as_it_is():
    class Slipping(Robot):
        async def act(self, call):
            await super().act(call)
            return Remark("The lemon slipped at first, but now it is in my hand.")

    _, conversation, llm = chat("pick(lemon)", robot=Slipping("lemon"))
    assert speech(turns(conversation, "Lift it")).endswith("but now it is in my hand.")
    assert not llm.prompts


@pytest.mark.parametrize(
    ("name", "arguments", "ids", "text"),
    [
        ("put", ["lemon", "left_of", "pear"], [1, 2], "I put the lemon left of the pear."),
        ("swap", ["lemon", "pear"], [1, 2], "I swapped the lemon and the pear."),
        ("pick", ["lemon"], [1], "I picked up the lemon."),
        ("hold_out", ["lemon"], [1], "I held out the lemon."),
    ],
)
def test_a_deed_is_remembered_in_plain_words(name, arguments, ids, text):
    (entry,) = deed({"name": name, "args": arguments, "object_ids": ids, "ok": True})
    assert entry.text == text


def test_two_things_of_which_the_user_has_named_neither_are_asked_about():
    robot = Handy("tennis ball", "lemon", "baseball")
    conversation, _ = talk(robot, plans=["swap(tennis ball, lemon)"])
    events = turns(conversation, "Switch the two balls around")
    assert speech(events) == "Shall I swap the tennis ball and the lemon?" and not robot.calls


def doubtfully(plan):
    return Decision(plan, tokens=(Token(plan, 0.2),))


def yes_for(*words):
    return lambda asked: "yes" if any(word in asked for word in words) else "no"


def test_all_of_a_name_that_one_thing_has_is_planned_again_in_the_users_words():
    robot = Handy("pear", "mug", "lemon", "red bowl")
    plans = ["put(pear [all], in, bowl)", "put(fruit [all], in, bowl)"]
    conversation, llm = talk(robot, "Well.", plans=plans, asides=yes_for("pear", "lemon"))
    said = speech(turns(conversation, "Put all the fruit in the bowl"))
    assert robot.calls == ["<put(pear, in, red bowl)>", "<put(lemon, in, red bowl)>"]
    assert said.startswith("The pear and the lemon, sure.")
    assert plans[1] in llm.plan_grammars[1] and "pear" not in llm.plan_grammars[1]


@pytest.mark.parametrize("confirmed", [True, False])
def test_a_doubted_group_gets_a_second_opinion_and_else_is_asked_about_as_a_whole(confirmed):
    robot = Handy("pear", "mug", "lemon", "red bowl")
    asides = yes_for("Thing: pear", "Thing: lemon", *(["put all the fruit"] if confirmed else []))
    plans = [doubtfully("put(fruit [all], in, red bowl)")]
    conversation, _ = talk(robot, "Well.", plans=plans, asides=asides)
    said = speech(turns(conversation, "Put the fruit in the bowl"))
    assert len(robot.calls) == (2 if confirmed else 0)
    assert confirmed or said == "Shall I put the pear and the lemon in the red bowl?"


@pytest.mark.parametrize(
    ("plan", "cups", "calls"),
    [
        ("swap(orange, mug)", ["Thing: mug"], ["<swap(orange, mug)>"]),
        ("swap(orange, red bowl)", ["Thing: mug", "and the mug"], ["<swap(orange, mug)>"]),
        ("swap(orange, cup)", ["Thing: mug", "and the mug"], ["<swap(orange, mug)>"]),
        ("swap(orange, cup)", [], []),
        ("swap(orange, red bowl)", [], []),
    ],
)
def test_an_object_that_the_user_has_not_named_must_answer_to_their_word(plan, cups, calls):
    robot = Handy("orange", "red bowl", "mug")
    conversation, _ = talk(robot, "Well.", plans=[plan], asides=yes_for(*cups))
    turns(conversation, "Switch the orange with the cup.")
    assert robot.calls == calls


def test_a_missing_thing_is_not_replaced_by_the_one_that_it_should_lie_beside():
    robot = Handy("notebook", "banana")
    conversation, _ = talk(robot, "Well.", plans=["give(notebook)"], asides=yes_for("notebook"))
    words = "I forgot my student card near to the notebook. You can give it me?"
    assert speech(turns(conversation, words)) == "Shall I hand over the notebook?"
    assert not robot.calls


@pytest.mark.parametrize(("word", "calls"), [("dinosaur", []), ("automobile", ["<pick(toy car)>"])])
def test_the_one_object_of_a_deed_must_answer_to_the_users_word(word, calls):
    robot = Handy("toy car", "lemon")
    conversation, _ = talk(robot, "Well.", plans=["pick(toy car)"], asides=yes_for("automobile"))
    turns(conversation, f"Pick up the {word}!")
    assert robot.calls == calls


def test_a_guess_at_what_lies_between_two_things_is_never_confirmed_by_the_words_alone():
    robot = Handy("bowl", "salt shaker", "glass", "spoon")
    conversation, _ = talk(robot, plans=[doubtfully("give(spoon)")], asides=yes_for("spoon"))
    events = turns(conversation, "Give me the object between the bowl and the glass.")
    assert speech(events) == "Shall I hand over the spoon?" and not robot.calls


@pytest.mark.parametrize("confirmed", [True, False])
def test_holding_out_needs_a_second_opinion_if_the_words_sound_like_later(confirmed):
    robot = Handy("scissors", "envelope")
    asides = yes_for(*(["hold out the scissors"] if confirmed else []))
    conversation, _ = talk(robot, "Well.", plans=["hold_out(scissors)"], asides=asides)
    turns(conversation, "I'll probably ask you for the scissors later, but not yet.")
    assert robot.calls == (["<hold_out(scissors)>"] if confirmed else [])


def test_a_doubted_place_that_nobody_has_named_gives_way_to_putting_back():
    robot = Handy("tomato", "red bowl")
    plans = [doubtfully("put(tomato, in, red bowl)"), "restore(tomato)"]
    conversation, _ = talk(robot, "Well.", plans=plans, asides=yes_for("tomato back where"))
    turns(conversation, "Now return the tomato to its original spot.")
    assert robot.calls == ["<restore(tomato)>"]


@pytest.mark.parametrize(("thing", "moves"), [("lemon", True), ("pear", False)])
def test_a_doubt_about_it_is_settled_only_for_the_thing_that_was_last_moved(thing, moves):
    robot = Handy("lemon", "pear")
    plans = [doubtfully(f"restore({thing})")]
    conversation, _ = talk(robot, "Well.", "Well.", plans=plans, asides=yes_for("put it back"))
    turns(conversation, "Give me the lemon.", "It looked better before. Move it back, please.")
    assert robot.calls[1:] == ([f"<restore({thing})>"] if moves else [])


@pytest.mark.parametrize(
    ("words", "plan", "moved"),
    [
        ("Take the lemon out of the bowl.", "put(lemon, next_to, red bowl)", 1),
        ("Now take them both out.", "restore(lemon); restore(pear)", 2),
        ("Take the lemon out and leave it on the table.", "put(lemon, on, table)", 1),
        ("Take it out.", "restore(lemon)", 0),
        ("Put the lemon next to the fig.", "restore(lemon)", 0),
    ],
)
def test_a_doubt_over_where_to_set_down_does_not_hold_up_taking_out(words, plan, moved):
    robot = Handy("lemon", "pear", "fig", "red bowl")
    plans = ["put(lemon, in, red bowl); put(pear, in, red bowl)", doubtfully(plan)]
    conversation, _ = talk(robot, "Well.", "Well.", plans=plans, asides=yes_for())
    turns(conversation, "Put the lemon and the pear in the bowl", words)
    assert len(robot.calls[2:]) == moved


def test_a_question_about_several_like_steps_names_all_their_objects():
    robot = Handy("pear", "mug", "banana")
    conversation, _ = talk(robot, plans=[doubtfully("give(pear); give(banana)")], asides=yes_for())
    said = speech(turns(conversation, "Give me all of the fruit."))
    assert said == "Shall I hand over the pear and the banana?" and not robot.calls


def test_a_second_opinion_that_cannot_know_who_they_are_settles_no_doubt():
    robot = Handy("pear", "mug", "banana")
    plans = [doubtfully("give(pear); give(mug)")]
    conversation, _ = talk(robot, "Well.", plans=plans, asides=yes_for("hand over"))
    events = turns(conversation, "Point at the pear.", "Now give me both of them.")
    assert speech(events) == "Shall I hand over the pear and the mug?"


def test_a_table_that_is_an_object_is_a_place_like_any_other():
    put = step("put", "cube, on, table")
    assert with_an_object_as_place(put, table("cube", "table")) == put


def test_the_table_as_a_place_means_setting_down():
    robot = Handy("lemon", "red bowl")
    conversation, _ = talk(robot, "Well.", "Well.", plans=["put(lemon, on, table)"])
    turns(conversation, "Pick up the lemon.", "thats enough, put it dwon")
    assert robot.calls[1:] == ["<release()>"]


def test_a_place_that_the_planner_has_worked_out_gives_way_to_the_true_old_one():
    robot = Handy("lemon", "mug")
    plans = ["put(lemon, left_of, mug)", "put(lemon, right_of, mug)"]
    conversation, _ = talk(robot, "Well.", "Well.", plans=plans, asides=yes_for("put it back"))
    turns(conversation, "Put the lemon left of the mug", "Put it back where it was.")
    assert robot.calls[1:] == ["<restore(lemon)>"]


def test_the_whole_table_is_told_in_the_users_order_without_the_model():
    _, conversation, llm = chat("where(table)")
    said = speech(turns(conversation, "What do you see?"))
    assert said == "From your left to your right, I see the lemon, the pear and the red bowl."
    assert not llm.prompts
