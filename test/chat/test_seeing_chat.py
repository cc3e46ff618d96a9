"""What the conversation makes of sight: gestures, teaching, colours and a fresh look."""

from dataclasses import replace

import pytest
from fakes import Robot, of_kind, play, run_virtually, speech, table, talk, turns

from nicol_chat.llm.port import LlmError
from nicol_chat.turns.activity import ActivityTracker
from nicol_core.errors import NicolError
from nicol_core.gestures import SENTENCES
from nicol_core.scene import parse_objects

WAVES = "The user waves at me."
GIVE_THAT = "<give(thing [pointed at])> Here."


def kinds(events):
    return [event.get("reason", event["event"]) for event in events]


@pytest.mark.parametrize("status_at", [0, 1.1, 5])
def test_a_wave_is_answered_without_words_and_told_once(status_at):
    conversation, llm = talk(Robot("pear"), "Hello! <wave()>", "Fine.")
    _, events, _ = play(
        (status_at, lambda: conversation.add_status(WAVES)),
        (1, conversation.greet),
        (20, lambda: conversation.turn("How are you?")),
    )
    assert kinds(events) == ["say", "action", "finished"]
    assert llm.asked[0].count(WAVES) == 1 and llm.asked[1] == "How are you?"
    assert all(part.endswith("]") for part in llm.asked[0].replace("] ", "]\n").splitlines())


@pytest.mark.parametrize("tags", ["<give(pear)>", "<after(1, seconds)> <give(pear)>"])
def test_a_greeting_touches_no_object_now_or_later(tags):
    conversation, _ = talk(robot := Robot("pear"), f"Hello! {tags}", "Well.")
    events, *_ = play((0, conversation.greet), (5, conversation.rest), (30, lambda: None))
    assert speech(events) == "Hello!" and of_kind(events, "rejected") and not robot.calls


def test_a_model_that_plans_first_greets_at_once_and_needs_no_plan():
    conversation, _ = talk(robot := Robot("pear"), [3, "How can I help?"], plans=[])
    events = run_virtually(conversation.greet())
    assert robot.spoken[0] == (0, "Hello!") and robot.calls == ["<wave()>"]
    assert speech(events) == "Hello! How can I help?" and events[-1]["reason"] == "finished"


def test_a_wave_is_not_answered_in_a_turn_or_soon_after_a_greeting_or_a_stop():
    conversation, _ = talk(Robot(), [2, "Fine."], "Hello!", "Hello again!", [5, "So."], "Hi!")
    _, *answers, _, _, stopped, _, after_needless_stop = play(
        (0, lambda: conversation.turn("How are you?")),
        *((second, conversation.greet) for second in (1, 5, 5.1, 9, 30)),
        (49, lambda: conversation.turn("Well?")),
        (50, conversation.stop),
        (51, conversation.greet),
        (70, conversation.stop),
        (71, conversation.greet),
    )
    assert [speech(each) for each in answers] == ["", "Hello!", "", "", "Hello again!"]
    assert stopped == [] and speech(after_needless_stop) == "Hi!"


@pytest.mark.parametrize("second", [0, 1])
def test_the_users_turn_does_not_wait_for_a_greeting_that_is_being_worded(second):
    conversation, _ = talk(Robot(), *[[60, "Hello!"]] * second, "Fine.")
    greeting, answer = play((0, conversation.greet), (second, lambda: conversation.turn("Well?")))
    assert kinds(greeting) == ["interrupted"]
    assert speech(answer) == "Fine." and answer[-1]["t"] == 1


def test_a_stop_ends_a_greeting_and_its_wave():
    conversation, _ = talk(Robot(), "Hello! <wave()>")
    events, _ = play((0, conversation.greet), (2, conversation.stop))
    assert (events[-1]["reason"], events[-1]["t"]) == ("stopped", 2)


def test_a_greeting_shows_as_activity_and_ends_even_if_the_model_fails():
    shown = []
    activity = ActivityTracker(shown.append)
    conversation, _ = talk(Robot(), [LlmError("It is down.")])
    events = run_virtually(conversation.greet(activity.begin))
    activity.follow(events[-1])
    assert kinds(events) == ["error", "failed"] and shown == ["idle", "thinking", "idle"]


def test_a_greeting_leaves_the_robots_question_open():
    robot = Robot("red cup", "blue cup")
    question = "Do you mean the red cup or the blue cup?"
    plans = ["give(cup)", "give(blue cup)"]
    conversation, llm = talk(robot, "Welcome.", "Enjoy.", plans=plans, hints=False)
    play(
        (0, lambda: conversation.turn("Give me the cup")),
        (5, conversation.greet),
        (20, lambda: conversation.turn("Blue")),
    )
    assert (
        robot.calls == ["<wave()>", "<give(blue cup)>"] and question in llm.planning[-1][-1].content
    )


def test_the_paper_answers_no_wave():
    assert run_virtually(talk(Robot(), profile="paper")[0].greet()) == []


@pytest.mark.parametrize(
    ("second", "told"),
    [
        (5, "[The door is open.] [The user left a coin.] [The user has left.] Hello"),
        (600, "[A while ago: The door is open.] [A while ago: The user left a coin.] Hello"),
    ],
)
def test_statuses_are_neither_contradictory_nor_stale(second, told):
    conversation, llm = talk(Robot(), "Hello!")
    conversation.add_status("The door is open.")
    conversation.add_status("The user left a coin.")
    for gesture in ("leave", "arrive", "leave"):
        conversation.add_status(SENTENCES[gesture])
    play((second, lambda: conversation.turn("Hello")))
    assert llm.asked == [f"[There is nothing on the table.] {told}"]


@pytest.mark.parametrize(
    ("pointings", "meant"),
    [
        ([(7, "key-1")], "key"),
        ([(7, "key-1"), (8, "pen-1")], "pen"),
        ([(9, "key-1"), (10.8, "pen-1")], "pen"),
        ([(9, "key-1"), (11.5, "pen-1")], "key"),
        ([(2, "key-1")], None),
    ],
)
def test_that_one_is_the_newest_pointing_unless_that_is_stale(pointings, meant):
    robot = Robot("key", "pen", "plum")
    conversation, llm = talk(robot, "Purple.", GIVE_THAT)
    conversation.see_user(True)
    play(
        (0, lambda: conversation.turn("Is the plum sweet?")),
        *((at, lambda id_=id_: conversation.see_pointing([id_])) for at, id_ in pointings),
        (10, lambda: conversation.turn("Give me that one")),
    )
    assert robot.calls == ([f"<give({meant})>"] if meant else [])
    assert ("[The user points at" in llm.asked[-1]) == bool(meant)
    assert not meant or f"[The user points at the {meant}.]" in llm.asked[-1]


def test_a_turn_that_waited_keeps_the_pointing_that_went_with_its_words():
    robot = Robot("key", "pen")
    conversation, _ = talk(robot, [20, "Well."], GIVE_THAT)
    play(
        (0, lambda: conversation.turn("How are you?")),
        (1, lambda: conversation.see_pointing(["key-1"])),
        (2, lambda: conversation.turn("Give me this")),
        (19, lambda: conversation.see_pointing(["pen-1"])),
    )
    assert robot.calls == ["<give(key)>"]


@pytest.mark.parametrize(
    ("seen", "text", "seconds"),
    [(True, "What is this?", 2), (True, "Give me the lemon", 1), (False, "What is this?", 1)],
)
def test_words_that_may_need_a_finger_wait_for_one_while_a_user_is_seen(seen, text, seconds):
    conversation, _ = talk(Robot("lemon"), "Well.")
    conversation.see_user(seen)
    assert turns(conversation, text)[-1]["t"] == seconds


def test_a_gesture_takes_the_place_of_an_older_sentence():
    robot = Robot("key", "pen")
    conversation, llm = talk(robot, "A pen.")
    conversation.add_status("The user points at the key.")
    play(
        (1, lambda: conversation.see_pointing(["pen-1"])),
        (2, lambda: conversation.turn("What is this?")),
    )
    assert "at the key" not in llm.asked[0] and "[The user points at the pen.]" in llm.asked[0]


def test_an_unclear_pointing_gets_a_question_that_names_its_candidates():
    robot = Robot("key", "pen", "plum")
    conversation, llm = talk(robot, GIVE_THAT, "<give(plum)>")
    conversation.see_pointing(["key-1", "plum-1"])
    assert speech(turns(conversation, "Give me that one")) == "Do you mean the key or the plum?"
    assert "points at the key or the plum" in llm.asked[0] and not robot.calls
    turns(conversation, "The plum")
    assert robot.calls == ["<give(plum)>"]


@pytest.mark.parametrize("ids", [[], ["gone-1"]])
def test_a_pointing_at_a_bare_place_does_not_mean_an_earlier_object(ids):
    robot = Robot("key", "pen")
    conversation, llm = talk(robot, "Yes.", GIVE_THAT, "Sorry, I see nothing like that.")
    turns(conversation, "Is the key old?")
    conversation.see_pointing(ids)
    assert of_kind(turns(conversation, "Give me that one"), "rejected") and not robot.calls
    assert "points at a bare place" in llm.asked[1]


@pytest.mark.parametrize("profile", ["default", "paper"])
@pytest.mark.parametrize(
    ("text", "tag", "calls"),
    [
        ("This is my Stress Ball!", "<learn(stress ball)>", ["<learn(stress ball)>"]),
        ("This is my stress ball", "<learn(grenade)>", []),
        ("Forget my stress ball", "<forget(stress ball)>", ["<forget(stress ball)>"]),
        ("Forget it", "<forget(stress ball)>", []),
        ("This is my mugshot", "<learn(mug)>", []),
    ],
)
def test_only_a_name_that_the_user_has_said_is_learned_or_forgotten(profile, text, tag, calls):
    robot = Robot("apple")
    queries = ["Yes."] * 3 * (profile == "paper")
    conversation, _ = talk(robot, *queries, f"{tag} Well.", "Sorry.", profile=profile)
    events = turns(conversation, text)
    assert robot.calls == calls and bool(of_kind(events, "rejected")) != bool(calls)


def test_a_lesson_is_confirmed_only_once_it_has_worked_and_can_be_completed_by_pointing():
    robot = Robot("apple", failures=["I cannot tell which one you mean."])
    reply = "I have done it. <learn(mug)> Thanks."
    conversation, llm = talk(robot, reply, "Sorry, which do you mean?", reply)
    assert speech(turns(conversation, "This is my mug")) == "Sorry, which do you mean?"
    assert "which one you mean" in llm.asked[1]
    conversation.see_pointing(["apple-1"])
    assert kinds(turns(conversation, "This one")) == ["heard", "action", "say", "say", "finished"]


def test_talk_of_learning_is_no_claim():
    conversation, _ = talk(Robot(), "I have learned a lot.")
    assert speech(turns(conversation, "How was school?")) == "I have learned a lot."


class Looking(Robot):
    """Each look or lesson ends with the next of its tables."""

    def __init__(self, first, *later):
        super().__init__(*first)
        self.later = [table(*names) for names in later]

    async def act(self, call):
        await super().act(call)
        if call.name != "give" and self.later:
            self.objects = self.later.pop(0)


def test_what_was_just_taught_can_be_asked_for_in_the_same_breath():
    robot, reply = Looking(["apple", "key"], ["mug", "key"]), "<learn(mug)> <give(mug)> Here."
    conversation, _ = talk(robot, reply)
    turns(conversation, "This is my mug. Give it to me.")
    assert robot.calls == ["<learn(mug)>", "<give(mug)>"]


def coloured(*things):
    robot = Robot()
    robot.objects = [
        replace(thing, attributes=(f"colour: {colour}",))
        for thing, (_, colour) in zip(table(*(name for name, _ in things)), things, strict=True)
    ]
    return robot


FRUIT = [("pear", "green"), ("orange", "yellow"), ("red bowl", "pink"), ("mug", "blue")]


@pytest.mark.parametrize(
    ("phrase", "meant"),
    [
        ("the green one", "pear"),
        ("pink thing", "red bowl"),
        ("the red one", "red bowl"),
        ("the pink bowl", "red bowl"),
        ("the orange", "orange"),
        ("the yellow one", "orange"),
        ("the yellow pear", "pear"),
    ],
)
def test_seen_colours_resolve_and_so_do_their_neighbours(phrase, meant):
    conversation, _ = talk(coloured(*FRUIT), f"<give({phrase})> Here.")
    events = turns(conversation, f"Give me {phrase}")
    assert [action["args"] for action in of_kind(events, "action")] == [[meant]]


def test_beside_an_orange_a_peach_of_that_colour_is_not_the_orange():
    robot = coloured(("peach", "orange"), ("orange", "orange"))
    turns(talk(robot, "<give(orange)> Here.")[0], "Give me the orange")
    assert robot.calls == ["<give(orange)>"]


@pytest.mark.parametrize("phrase", ["the red pear", "the black one"])
def test_a_colour_that_is_far_off_fits_nothing(phrase):
    robot = coloured(*FRUIT)
    conversation, _ = talk(robot, f"<give({phrase})> Here.", "Sorry.")
    turns(conversation, f"Give me {phrase}")
    assert not robot.calls


def test_the_model_is_told_the_colours_once():
    conversation, llm = talk(coloured(("pear", "green"), ("mug", "blue")), "Well.", "Well.")
    turns(conversation, "What colour is the pear?", "And the mug?")
    assert "mug blue, pear green" in llm.asked[0] and llm.asked[1] == "And the mug?"


def test_a_colour_is_said_only_to_tell_namesakes_apart():
    robot = coloured(("cup", "red"), ("cup", "blue"), ("lemon", "yellow"))
    question = "Do you mean the red cup or the blue cup?"
    plans = ["give(cup)", "give(blue cup)", "give(lemon)"]
    conversation, _ = talk(robot, "Enjoy.", "Enjoy.", plans=plans, hints=False)
    assert speech(turns(conversation, "Give me the cup")) == question
    assert of_kind(turns(conversation, "Blue"), "action")[0]["object_ids"] == ["cup-2"]
    assert speech(turns(conversation, "Give me the lemon")).startswith("The lemon, ")


def test_another_light_is_no_news():
    robot = coloured(("pear", "green"))
    conversation, llm = talk(robot, *["Yes."] * 5, profile="paper")
    turns(conversation, "Hello")
    asked, robot.objects = len(llm.asked), coloured(("pear", "yellow")).objects
    turns(conversation, "Hello")
    assert len(llm.asked) == asked + 1 and "green" not in str(llm.prompts)


@pytest.mark.parametrize(("answer", "guess"), [("yes", "pear"), ("no", "key")])
def test_the_guessing_game_goes_by_seen_colours(answer, guess):
    robot = coloured(("pear", "green"), ("lime", "green"), ("key", "orange"), ("mug", "blue"))
    conversation, _ = talk(robot, plans=["guess"], hints=False)
    assert speech(turns(conversation, "Guess which object I am thinking of")).endswith(
        "Is it green?"
    )
    assert speech(turns(conversation, answer)) == f"Is it the {guess}?"


def test_a_colour_among_the_given_attributes_names_the_object():
    at = {"name": "cup", "x": 0, "y": 0}
    named, seen = parse_objects([at | {"attributes": {"colour": "red"}}, at | {"colour": "Red"}])
    assert (named.full_name, seen.full_name, seen.colour) == ("red cup", "cup", "red")
    with pytest.raises(NicolError, match="one word"):
        parse_objects([at | {"colour": 3}])


@pytest.mark.parametrize("after", ["key", "pen"])
def test_words_after_a_look_are_about_the_table_that_it_found(after):
    robot, reply = Looking(["key"], [after]), "<look(table)> I see a key."
    conversation, llm = talk(robot, reply, "I see a pen.")
    assert speech(turns(conversation, "Look around")) == f"I see a {after}."
    assert robot.calls == ["<look(table)>"]
    assert after == "key" or (
        "pen was added" in llm.asked[1] and llm.prompts[1][-2].content == "<look(table)>"
    )


def test_the_rest_of_a_request_is_read_again_after_a_look():
    robot = Looking(["key"], ["key", "pen"])
    conversation, _ = talk(robot, "<look(table)> No pen.", "<give(pen)> Here.")
    turns(conversation, "Look at the table and give me the pen")
    assert robot.calls == ["<look(table)>", "<give(pen)>"]


def test_a_look_that_finds_a_change_takes_a_step_and_no_retry():
    replies = ["<look(table)> A key.", "A pen."]
    conversation, _ = talk(Looking(["key"], ["pen"]), *replies, retries=0)
    assert speech(turns(conversation, "Look around")) == "A pen."
    conversation, _ = talk(Looking(["key"], ["pen"]), *replies, steps=1)
    assert speech(turns(conversation, "Look around")) == "I have not finished after 1 step."
