"""What the conversation makes of sight: gestures, teaching, colours and a fresh look."""

import asyncio
import re
from dataclasses import replace

import pytest
from fakes import Robot, allows, of_kind, run_virtually, speech, table, talk, turns

from nicol_chat.llm.port import LlmError
from nicol_chat.turns.activity import ActivityTracker
from nicol_core.errors import NicolError
from nicol_core.scene import parse_objects

WAVES = "The user waves at me."


def play(*script):
    """Calls each function at its second, and returns what they gave."""

    async def at(second, function):
        await asyncio.sleep(second)
        result = function()
        return await result if asyncio.iscoroutine(result) else result

    async def everything():
        return await asyncio.gather(*(at(*step) for step in script))

    return run_virtually(everything())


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
    assert allows(llm.grammars[0], "Hello! <wave()>") and allows(llm.grammars[0], "Hi.")
    assert not allows(llm.grammars[0], "Hello! <give(pear)>")
    assert llm.asked[0].count(WAVES) == 1 and llm.asked[1] == "How are you?"
    assert all(part.endswith("]") for part in llm.asked[0].replace("] ", "]\n").splitlines())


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
    conversation, llm = talk(robot, question, "Hello!", "<give(blue cup)> Here.")
    play(
        (0, lambda: conversation.turn("Give me the cup")),
        (5, conversation.greet),
        (10, lambda: conversation.turn("Blue")),
    )
    assert robot.calls == ["<give(blue cup)>"] and not allows(llm.grammars[-1], "Nice.")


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
    for deed in ("left a coin", "has left", "has arrived at the table", "has left"):
        conversation.add_status(f"The user {deed}.")
    play((second, lambda: conversation.turn("Hello")))
    assert llm.asked == [f"[There is nothing on the table.] {told}"]


def given(robot, llm):
    """The objects whose giving the last grammar allows, if it allows nothing else."""
    assert not allows(llm.grammars[-1], "Nice.")
    names = [thing.name for thing in robot.objects]
    return [name for name in names if allows(llm.grammars[-1], f"<give({name})> Here.")]


@pytest.mark.parametrize(
    ("pointings", "meant"),
    [
        ([(7, "key-1")], "key"),
        ([(7, "key-1"), (8, "pen-1")], "pen"),
        ([(9, "key-1"), (10.8, "pen-1")], "pen"),
        ([(9, "key-1"), (11.5, "pen-1")], "key"),
        ([(2, "key-1")], "plum"),
    ],
)
def test_that_one_is_the_newest_pointing_unless_that_is_stale(pointings, meant):
    robot = Robot("key", "pen", "plum")
    conversation, llm = talk(robot, "Purple.", f"<give({meant})> Here.")
    conversation.see_user(True)
    play(
        (0, lambda: conversation.turn("Is the plum sweet?")),
        *((at, lambda id_=id_: conversation.see_pointing([id_])) for at, id_ in pointings),
        (10, lambda: conversation.turn("Give me that one")),
    )
    assert given(robot, llm) == [meant] and robot.calls == [f"<give({meant})>"]
    assert (f"[The user points at the {meant}.]" in llm.asked[-1]) == (meant != "plum")


def test_a_turn_that_waited_keeps_the_pointing_that_went_with_its_words():
    robot = Robot("key", "pen")
    conversation, llm = talk(robot, [20, "Well."], "<give(key)> Here.")
    play(
        (0, lambda: conversation.turn("How are you?")),
        (1, lambda: conversation.see_pointing(["key-1"])),
        (2, lambda: conversation.turn("Give me this")),
        (19, lambda: conversation.see_pointing(["pen-1"])),
    )
    assert given(robot, llm) == ["key"]


@pytest.mark.parametrize(
    ("seen", "text", "seconds"),
    [(True, "What is this?", 2), (True, "That is a nice joke", 1), (False, "What is this?", 1)],
)
def test_only_words_that_need_a_finger_wait_for_one(seen, text, seconds):
    conversation, _ = talk(Robot("key"), "Well.", facts=[])
    conversation.see_user(seen)
    assert turns(conversation, text)[-1]["t"] == seconds


def test_a_gesture_takes_the_place_of_an_older_sentence():
    robot = Robot("key", "pen")
    conversation, llm = talk(robot, "A pen.", "<give(pen)> Here.")
    conversation.add_status("The user points at the key.")
    play(
        (1, lambda: conversation.see_pointing(["pen-1"])),
        (2, lambda: conversation.turn("What is this?")),
        (30, lambda: conversation.turn("Give it to me")),
    )
    assert "at the key" not in llm.asked[0] and given(robot, llm) == ["pen"]


@pytest.mark.parametrize("text", ["Give me that one", "Can I have this?", "What is that?"])
def test_an_unclear_pointing_gets_a_question_that_names_its_candidates(text):
    robot = Robot("key", "pen", "plum")
    conversation, llm = talk(robot, "Hm.", "Well.")
    conversation.see_pointing(["key-1", "plum-1"])
    assert speech(turns(conversation, text)).endswith("Do you mean the key or the plum?")
    turns(conversation, "The plum")
    assert allows(llm.grammars[-1], "Well.") == text.startswith("What")


@pytest.mark.parametrize("ids", [[], ["gone-1"]])
def test_a_pointing_at_a_bare_place_does_not_mean_an_earlier_object(ids):
    robot = Robot("key", "pen")
    conversation, llm = talk(robot, "Yes.", "<give(key)> Here.", "Sorry, I see nothing like that.")
    turns(conversation, "Is the key old?")
    conversation.see_pointing(ids)
    assert of_kind(turns(conversation, "Give me that one"), "rejected") and not robot.calls
    assert "points at an empty place" in llm.asked[1]


THINGS = ["stress ball", "cube", "coin", "mug", "lemon", "banana", "key", "apple", "fruit", "pen"]
FACTS = [f"{thing} object" for thing in THINGS] + ["lemon fruit", "sister physical"]


def taught(text, pointed=None):
    """The tags for learning and forgetting that the grammar begins with."""
    conversation, llm = talk(Robot("apple", "banana", "lemon"), *["Well."] * 3, facts=FACTS)
    if pointed:
        conversation.see_pointing([pointed])
    turns(conversation, text)
    found = re.findall(r'"<(learn|forget)\("\) \("(.*?)"\)', llm.grammars[0])
    assert (
        len(found) == len(re.findall("<learn|<forget", llm.grammars[0]))
        or "can't" in llm.grammars[0]
    )
    assert not found or not allows(llm.grammars[0], "Well.")
    return " ".join(f"{skill}({name})" for skill, name in found)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("This is my stress ball", "learn(stress ball)"),
        ("That's a fidget cube.", "learn(fidget cube)"),
        ("this one is called Bob", "learn(Bob)"),
        ("Call this my lucky coin!", "learn(lucky coin)"),
        ("Could you remember this as Anna’s mug, please?", "learn(Anna's mug)"),
        ("That's not an apple, it's my stress ball", "learn(stress ball)"),
        ("No, that isn't an apple. It's a lemon.", "learn(lemon)"),
        ("Look, these are my keys. Do you like them?", "learn(keys)"),
        ("Hi NICOL, this here is my new pen and I love it", "learn(pen)"),
        ("Let's call it Bob", ""),
        ("Let's call this Mr Bean", "learn(Mr Bean)"),
        ("Forget my stress ball", "forget(stress ball)"),
        ("Can you forget about Bob?", "forget(Bob)"),
        ("Please forget the name lucky coin.", "forget(lucky coin)"),
    ],
)
def test_a_lesson_binds_the_reply_to_its_tag(text, expected):
    assert taught(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "This is my friend Anna",
        "This is Anna",
        "this is my sister",
        "This is a great day",
        "That is a good idea",
        "This is my first visit",
        "Is this a pen?",
        "That's a pen, right?",
        "That's a pity",
        "This is my favourite",
        "That's a nice mug",
        "This is a banana",
        "That's a ripe banana",
        "This is my lemon",
        "That's not a pen",
        "It's a coin",
        "She said, this is my mug",
        "If I say so, this is my mug",
        "This is my mug. Just kidding!",
        "Let's call it a day",
        "I call that a success",
        "That's called irony",
        "I want to learn about mugs",
        "Learn to juggle",
        "Forget it",
        "Forget what I said",
        "Forget my question",
        "Don't forget my stress ball",
        "I always forget my keys",
        "Forget the lemon, give me the banana",
    ],
)
def test_ordinary_talk_teaches_nothing(text):
    assert taught(text) == ""


def test_a_pointing_tells_a_correction_from_what_is_known():
    assert taught("This is penlike", "apple-1") == ""
    assert taught("This is a lemon", "apple-1") == "learn(lemon)"
    assert taught("This is a lemon", "lemon-1") == taught("That's a fruit", "lemon-1") == ""


def test_the_guessing_game_teaches_nothing():
    robot = Robot("key", "plum")
    conversation, llm = talk(robot, "Is it the key?", "<learn(mug)> Oh.", facts=FACTS)
    turns(conversation, "Guess which object I am thinking of", "No, that's my mug")
    assert not robot.calls and "learn" not in llm.grammars[-1]


@pytest.mark.parametrize("profile", ["default", "paper"])
@pytest.mark.parametrize(
    ("text", "tag", "calls"),
    [
        ("This is my stress ball", "<learn(My Stress_Ball)>", ["<learn(stress ball)>"]),
        ("This is my stress ball", "<learn(grenade)>", []),
        ("This is my stress ball", "<forget(stress ball)>", []),
        ("I like your mug", "<learn(mug)>", []),
        ("Forget it", "<forget(it)>", []),
    ],
)
def test_a_model_without_a_grammar_learns_only_what_it_was_taught(profile, text, tag, calls):
    robot = Robot("apple")
    queries = ["Yes."] * 3 * (profile == "paper")
    conversation, _ = talk(robot, *queries, f"{tag} Well.", "Sorry.", profile=profile)
    events = turns(conversation, text)
    assert robot.calls == calls and bool(of_kind(events, "rejected")) != bool(calls)


def test_a_lesson_is_confirmed_only_once_it_has_worked_and_can_be_completed_by_pointing():
    robot = Robot("apple", failures=["I cannot tell which one you mean."])
    reply = "I will remember that. <learn(mug)> Thanks."
    conversation, llm = talk(robot, reply, "Sorry, which do you mean?", reply, facts=FACTS)
    assert speech(turns(conversation, "This is my mug")) == "Sorry, which do you mean?"
    assert "which one you mean" in llm.asked[1] and "learn" not in llm.grammars[1]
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
    conversation, llm = talk(robot, reply, facts=FACTS)
    turns(conversation, "This is my mug. Give it to me.")
    assert allows(llm.grammars[0], reply) and robot.calls == ["<learn(mug)>", "<give(mug)>"]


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
        ("the one that is blue", "mug"),
        ("something pink", "red bowl"),
        ("the red one", "red bowl"),
        ("the pink bowl", "red bowl"),
        ("the orange", "orange"),
        ("the yellow one", "orange"),
        ("the yellow pear", "pear"),
        ("the yellow fruit", "orange"),
        ("the blue fruit", "pear"),
        ("the green container", "mug"),
    ],
)
def test_seen_colours_resolve_and_so_do_their_neighbours(phrase, meant):
    robot, facts = coloured(*FRUIT), ["pear fruit", "orange fruit", "mug container"]
    conversation, llm = talk(robot, f"<give({meant})> Here.", facts=facts)
    events = turns(conversation, f"Give me {phrase}")
    assert given(robot, llm) == [meant] and of_kind(events, "action")[0]["args"] == [meant]


@pytest.mark.parametrize("phrase", ["the red pear", "the black one"])
def test_a_colour_that_is_far_off_fits_nothing(phrase):
    robot = coloured(*FRUIT)
    conversation, _ = talk(robot, "<give(pear)> Here.", "Sorry.", facts=["pear"])
    turns(conversation, f"Give me {phrase}")
    assert not robot.calls


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("What colour is the pear?", ["pear is green"]),
        ("Is the pear red?", ["pear is green"]),
        ("Which one is blue?", ["mug is blue"]),
        ("Describe the objects", ["pear is green", "mug is blue"]),
        ("Why is the sky blue?", []),
        ("What is on the table?", []),
    ],
)
def test_the_model_is_told_colours_where_they_matter(text, told):
    conversation, llm = talk(coloured(("pear", "green"), ("mug", "blue")), "Well.")
    turns(conversation, text)
    assert re.findall(r"\w+ is (?:green|blue)", llm.asked[0].replace(text, "")) == told


def test_a_colour_is_said_only_to_tell_namesakes_apart():
    robot = coloured(("cup", "red"), ("cup", "blue"), ("lemon", "yellow"))
    question = "Do you mean the red cup or the blue cup?"
    conversation, llm = talk(robot, question, "<give(cup 2)> Here.", "<give(lemon)> Here.")
    assert speech(turns(conversation, "Give me the cup")) == question
    assert allows(llm.grammars[0], question)
    assert of_kind(turns(conversation, "Blue"), "action")[0]["object_ids"] == ["cup-2"]
    llm.obeys = True
    assert speech(turns(conversation, "Give me the lemon")).startswith("The lemon, ")


def test_another_light_is_no_news():
    robot = coloured(("pear", "green"))
    conversation, llm = talk(robot, *["Yes."] * 5, profile="paper")
    turns(conversation, "Hello")
    asked, robot.objects = len(llm.asked), coloured(("pear", "yellow")).objects
    turns(conversation, "Hello")
    assert len(llm.asked) == asked + 1 and "green" not in str(llm.prompts)


@pytest.mark.parametrize(("question", "left"), [("Is it green?", "pear"), ("Is it orange?", "key")])
def test_the_guessing_game_goes_by_seen_colours(question, left):
    robot = coloured(*FRUIT[:1], ("lemon", "yellow"), ("key", "orange"), ("mug", "blue"))
    conversation, llm = talk(robot, question, "Well.", facts=["lemon green"])
    turns(conversation, "Guess which object I am thinking of", "Yes")
    assert f"It could be the {left}." in llm.asked[-1]


def test_a_colour_among_the_given_attributes_names_the_object():
    at = {"name": "cup", "x": 0, "y": 0}
    named, seen = parse_objects([at | {"attributes": {"colour": "red"}}, at | {"colour": "Red"}])
    assert (named.full_name, seen.full_name, seen.colour) == ("red cup", "cup", "red")
    with pytest.raises(NicolError, match="one word"):
        parse_objects([at | {"colour": 3}])


@pytest.mark.parametrize("text", ["Look at the table", "Look around", "What do you see now?"])
@pytest.mark.parametrize("after", ["key", "pen"])
def test_words_after_a_look_are_about_the_table_that_it_found(text, after):
    robot, reply = Looking(["key"], [after]), "<look(table)> I see a key."
    conversation, llm = talk(robot, reply, "I see a pen.")
    assert speech(turns(conversation, text)) == f"I see a {after}."
    assert allows(llm.grammars[0], reply) and robot.calls == ["<look(table)>"]
    assert after == "key" or (
        "pen was added" in llm.asked[1] and llm.prompts[1][-2].content == "<look(table)>"
    )


def test_the_rest_of_a_request_is_read_again_after_a_look():
    robot = Looking(["key"], ["key", "pen"])
    conversation, llm = talk(robot, "<look(table)> No pen.", "<give(pen)> Here.")
    turns(conversation, "Look at the table and give me the pen")
    assert given(robot, llm) == ["pen"] and robot.calls == ["<look(table)>", "<give(pen)>"]


def test_without_retries_code_says_what_a_look_found():
    conversation, _ = talk(Looking(["key"], ["pen"]), "<look(table)> A key.", retries=0)
    assert speech(turns(conversation, "Look around")) == "The table holds a pen."
