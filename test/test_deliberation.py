import asyncio

import pytest
from fakes import Robot, allows, of_kind, speech, table, talk, turns
from nicol_chat.grammar import forced
from nicol_chat.language.conditions import Stage, stages

from nicol_app.bench.virtual import run_virtually
from nicol_chat.wording import plain
from nicol_core.scene import TableObject
from nicol_core.skills import skill

LOOK = "(I look at the table first.) <look(table)>"
EITHER = "If there is a lemon, give it to me, otherwise point at the apple."


@skill(example="<weigh(cup)>")
async def weigh(arms, target: TableObject) -> str:
    """Find out how heavy an object is."""


@skill(example="<shove(cup, 5)>")
async def shove(arms, target: TableObject, centimetres: float) -> None:
    """Shove an object aside."""


class Lab(Robot):
    """Has two more skills. A look shows the table as `after`."""

    def __init__(self, *names, after=None, **keys):
        super().__init__(*names, **keys)
        self.skills, self.after = [*self.skills, weigh, shove], after

    async def act(self, call):
        await super().act(call)
        if call.name == "look" and self.after:
            self.objects = table(*self.after)
        return "It weighs 80 grams." if call.name == "weigh" else None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (EITHER, [Stage("give it to me", "there is a lemon", "point at the apple")]),
        ("if you see a key show me", [Stage("show me", "you see a key")]),
        ("Pass the cup unless it is gone.", [Stage("", "it is gone", "pass the cup")]),
        (
            "Is there a pen? If so, pass it. If not, wave.",
            [Stage("pass it", "there is a pen", "wave")],
        ),
        (
            "Wave, and check whether the cup is there.",
            [Stage("wave"), Stage("", "the cup is there")],
        ),
        ("Pass the cup if you can.", [Stage("pass the cup if you can")]),
    ],
)
def test_an_utterance_is_split_at_its_conditions(text, expected):
    assert stages(plain(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Give me the lemon.",
        "Give me the lemon, if it's not too much trouble.",
        "If the earth is round, why do we not fall off?",
        "Check whether 7 is prime.",
        "Find the lemon and give it to me.",
    ],
)
def test_an_ordinary_turn_is_the_same_single_request_as_without_deliberation(text):
    sent = []
    for mode in ("auto", "never"):
        conversation, llm = talk(Robot("lemon", "apple"), "Well.", deliberate=mode)
        turns(conversation, text)
        sent.append((llm.prompts, llm.grammars))
    assert sent[0] == sent[1] and len(sent[0][0]) == 1


@pytest.mark.parametrize(
    ("after", "seen", "right", "wrong"),
    [
        (["apple", "lemon"], "I see the lemon.", "<give(lemon)>", "<point(apple)>"),
        (["apple", "cup"], "I see no lemon.", "<point(apple)>", "<give(lemon)>"),
    ],
)
def test_a_condition_is_decided_by_what_the_look_finds(after, seen, right, wrong):
    robot = Lab("apple", after=after)
    conversation, llm = talk(robot, LOOK, f"({seen}) {right} There.", facts=[])
    events = turns(conversation, EITHER)
    assert robot.calls == ["<look(table)>", right]
    kinds = [event["event"] for event in events]
    assert kinds == ["heard", "thought", "action", "thought", "action", "say", "done"]
    assert f"[Observation: {seen}]" in llm.asked[1]
    assert allows(llm.grammars[0], LOOK) and not allows(llm.grammars[0], "<look(table)>")
    assert allows(llm.grammars[1], f"({seen}) {right} There.")
    assert not allows(llm.grammars[1], f"({seen}) {wrong} There.")
    assert not allows(llm.grammars[0], "(There is a lemon.) <look(table)>")
    assert not allows(llm.grammars[1], f"(I see a hat.) {right} There.")


def test_the_example_comes_before_the_task_and_stays_out_of_history():
    conversation, llm = talk(Robot("lemon"), LOOK, "(It is there.) <give(lemon)> There.", "Hi.")
    turns(conversation, EITHER, "Hello")
    first, second, later = llm.prompts
    assert second[: len(first)] == first and "stapler is there" in first[-5].content
    assert not any("stapler is there" in message.content for message in later)
    assert later[-2].content == "(It is there.) <give(lemon)> There."


def test_a_model_without_a_grammar_cannot_act_on_a_condition_that_has_failed():
    robot = Robot("apple")
    conversation, _ = talk(
        robot, f"{LOOK} <give(apple)>", "<give(apple)> I see no lemon.", facts=[]
    )
    events = turns(conversation, "If there is a lemon, give me the apple.")
    assert robot.calls == ["<look(table)>"] and len(of_kind(events, "rejected")) == 2


@pytest.mark.parametrize(
    ("test", "holds"),
    [
        ("there are more than two fruits", False),
        ("there are two fruits", True),
        ("the cup is red", True),
        ("the cup is not red", False),
        ("the lemon is a fruit", True),
        ("the lemon is on my left", True),
        ("the cup is left of the lemon", False),
        ("the banana is gone", True),
    ],
)
def test_counts_colours_kinds_and_places_are_computed(test, holds):
    facts = ["lemon fruit", "apple fruit"]
    conversation, llm = talk(Robot("lemon", "apple", "red cup"), LOOK, "So.", facts=facts)
    turns(conversation, f"If {test}, point at the apple.")
    thought = forced(llm.grammars[1])
    assert allows(llm.grammars[1], f"{thought}<point(apple)> There.") == holds


def test_what_is_not_in_sight_is_looked_for():
    robot = Lab("apple", after=["apple", "key"])
    conversation, _ = talk(robot, LOOK, "(Found it.) <give(key)> Here is the key.")
    turns(conversation, "Look for my key and give it to me.")
    assert robot.calls == ["<look(table)>", "<give(key)>"]


def test_a_result_is_checked_after_the_action():
    robot = Lab("lemon", after=["cup"])
    conversation, llm = talk(robot, "(I give it.) <give(lemon)> There.", LOOK, "Yes, it is gone.")
    turns(conversation, "Give me the lemon and check that it is gone.")
    assert robot.calls == ["<give(lemon)>", "<look(table)>"]
    assert allows(llm.grammars[2], "Yes, it is.") and not allows(llm.grammars[2], "No, it is not.")


@pytest.mark.parametrize(
    ("answer", "reply", "calls"),
    [
        ("Yes, it is.", "(It is ripe.) <give(lemon)> There.", ["<give(lemon)>"]),
        ("No.", "(It is not.) <point(apple)> That one.", ["<point(apple)>"]),
        ("What is a lemon?", "A fruit.", []),
    ],
)
def test_a_question_ends_the_turn_and_its_answer_resumes_the_task(answer, reply, calls):
    robot = Robot("lemon", "apple")
    conversation, llm = talk(robot, LOOK, reply, facts=[])
    events = turns(conversation, "If the lemon is ripe, give it to me, or else point at the apple.")
    assert speech(events) == "Is the lemon ripe?" and events[-1]["reason"] == "finished"
    assert of_kind(events, "action")[-1]["name"] == "GetFeedback"
    turns(conversation, answer)
    assert robot.calls[1:] == calls and allows(llm.grammars[1], reply)


def test_the_model_may_ask_a_question_of_its_own():
    robot = Robot("lemon", "apple")
    replies = ['<GetFeedback("Sweet or sour?")> <give(apple)>', "(Sour.) <give(lemon)>", "Enjoy."]
    conversation, llm = talk(robot, *replies, deliberate="always")
    assert speech(turns(conversation, "Give me a snack.")) == "Sweet or sour?" and not robot.calls
    assert speech(turns(conversation, "Sour")) == "Enjoy."
    assert robot.calls == ["<give(lemon)>"] and "[Observation: Done.]" in llm.asked[2]


def test_an_observation_ends_a_fast_reply_and_goes_back_to_the_model():
    conversation, llm = talk(Lab("lemon"), "<weigh(lemon)> It is a kilo.", "(Light.) 80 grams.")
    events = turns(conversation, "Weigh the lemon.")
    assert speech(events) == "80 grams." and llm.asked[1] == "[Observation: It weighs 80 grams.]"
    assert of_kind(events, "action")[0]["message"] == "It weighs 80 grams."


def test_at_the_step_limit_it_says_that_it_has_not_finished():
    robot = Robot("lemon")
    conversation, _ = talk(robot, LOOK, steps=1)
    assert speech(turns(conversation, EITHER)) == "I have not finished after 1 step."
    assert robot.calls == ["<look(table)>"]


def test_a_failure_within_a_task_is_explained_and_ends_it():
    robot = Robot("lemon", failures=[None, "The lemon is out of my reach."])
    replies = [LOOK, "(There.) <give(lemon)> Here you go.", "Sorry, it is out of my reach."]
    conversation, _ = talk(robot, *replies)
    events = turns(conversation, "If there is a lemon, give it to me. Then check that it is gone.")
    assert speech(events) == "Sorry, it is out of my reach." and len(robot.calls) == 2


def test_a_stop_ends_the_task():
    robot = Robot("lemon")
    conversation, llm = talk(robot, LOOK, "(There.) <give(lemon)> There.")

    async def run():
        asyncio.get_running_loop().call_later(2, conversation.stop)
        return await conversation.turn(EITHER)

    events = run_virtually(run())
    assert events[-1]["reason"] == "stopped" and not of_kind(events, "action")[0]["ok"]
    assert len(llm.prompts) == 1


def test_the_commonest_action_wins_the_vote_and_sampling_ends_once_it_must():
    robot = Robot("lemon", "apple")
    samples = [
        "(A.) <point(apple)> So.",
        *[f"({w}.) <give(Lemon)> So." for w in ("Be", "Ce", "De")],
    ]
    conversation, llm = talk(robot, *samples, deliberate="always", votes=5)
    events = turns(conversation, "I could use something sour.")
    assert robot.calls == ["<give(lemon)>"] and of_kind(events, "thought")[0]["text"] == "Be."
    assert len(llm.prompts) == 4


def test_a_number_is_part_of_the_prompt_the_grammar_and_the_call():
    robot = Lab("cup")
    conversation, llm = talk(robot, "<shove(cup, centimetres=-2.5)> So.", facts=[])
    turns(conversation, "Shove the cup by five centimetres.")
    assert "<shove(object, centimetres=number)>" in llm.prompts[0][0].content
    assert allows(llm.grammars[0], "<shove(cup, 5)> So.")
    assert not allows(llm.grammars[0], "<shove(cup, five)> So.")
    assert robot.calls == ["<shove(cup, -2.5)>"]


@pytest.mark.parametrize("number", ["far", "nan", "1e9", "5 inches", "1.2.3", "12345678"])
def test_what_is_no_plain_number_moves_nothing(number):
    robot = Lab("cup")
    conversation, _ = talk(robot, f"<shove(cup, {number})>")
    rejected = of_kind(turns(conversation, "Shove the cup."), "rejected")
    assert not robot.calls and "must be a number" in rejected[0]["reason"]


@pytest.mark.parametrize(
    ("question", "bound"),
    [
        ("What is on the table?", True),
        ("What do you see?", True),
        ("Please list the objects.", True),
        ("What fruit is on the table?", False),
    ],
)
def test_asked_for_everything_it_can_leave_nothing_out(question, bound):
    conversation, llm = talk(Robot("knife", "apple", "knife"), "So.")
    turns(conversation, question)
    assert allows(llm.grammars[0], "I see 2 knives and an apple.")
    assert allows(llm.grammars[0], "I see an apple.") != bound
