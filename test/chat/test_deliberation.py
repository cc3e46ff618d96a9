"""Tasks of several steps: worked inline as in ReAct, or planned with conditions."""

import asyncio

import pytest
from fakes import Robot, allows, of_kind, speech, table, talk, turns

from nicol_bench.virtual_time import run_virtually
from nicol_chat.understanding.plan import plan_grammar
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


def planning(robot, *plans, **changes):
    """Without hints, so that every plan is the script's and none the encoder's."""
    return talk(robot, "So.", "Well.", plans=plans, hints=False, asides=lambda _: "no", **changes)


@pytest.mark.parametrize("mode", ["auto", "never", "always"])
def test_an_ordinary_turn_is_a_single_request(mode):
    robot = Robot("lemon", "apple")
    conversation, llm = talk(robot, "<give(lemon)> Enjoy.", deliberate=mode)
    assert speech(turns(conversation, "Give me the lemon.")) == "Enjoy."
    assert (robot.calls, len(llm.prompts), llm.planning) == (["<give(lemon)>"], 1, [])
    assert ("thought" in llm.asked[0]) == (mode == "always")


@pytest.mark.parametrize(
    ("after", "right"),
    [(["apple", "lemon"], "<give(lemon)>"), (["apple", "cup"], "<point(apple)>")],
)
def test_a_capable_model_decides_once_it_knows_what_the_look_has_found(after, right):
    robot = Lab("apple", after=after)
    conversation, llm = talk(robot, f"{LOOK} <give(apple)> Enjoy.", f"(Now I know.) {right} So.")
    events = turns(conversation, EITHER)
    assert robot.calls == ["<look(table)>", right]
    kinds = [event["event"] for event in events]
    assert kinds == ["heard", "thought", "action", "thought", "action", "say", "done"]
    assert f"the {after[1]} was added" in llm.asked[1]
    first, second = llm.prompts
    assert second[: len(first)] == first and second[-2].content == LOOK


@pytest.mark.parametrize(
    ("after", "right"),
    [(["apple", "lemon"], "<give(lemon)>"), (["apple", "cup"], "<point(apple)>")],
)
def test_a_planned_condition_is_decided_by_what_the_look_finds(after, right):
    robot = Lab("apple", after=after)
    conversation, llm = planning(robot, "look(table); seen(lemon); give(lemon); else; point(apple)")
    events = turns(conversation, EITHER)
    assert robot.calls == ["<look(table)>", right] and len(llm.planning) == 1
    assert "lemon" in of_kind(events, "thought")[0]["text"]


@pytest.mark.parametrize(
    ("test", "holds"),
    [
        ("lemon, 2", True),
        ("lemon, 3", False),
        ("red cup", True),
        ("blue cup", False),
        ("cup [right of apple]", True),
        ("cup [left of apple]", False),
        ("banana", False),
    ],
)
def test_counts_colours_and_places_are_computed(test, holds):
    robot = Robot("lemon", "lemon", "apple", "red cup")
    conversation, _ = planning(robot, f"seen({test}); point(apple)")
    turns(conversation, "Point at the apple if that is so.")
    assert robot.calls == (["<point(apple)>"] if holds else [])


def test_a_condition_that_cannot_be_read_moves_nothing():
    robot = Robot("lemon", "apple")
    conversation, _ = planning(robot, "seen(lemon, ripe); give(lemon)")
    turns(conversation, "If the lemon is ripe, give it to me.")
    assert robot.calls == []


def test_what_is_not_in_sight_is_looked_for():
    robot = Lab("apple", after=["apple", "key"])
    conversation, _ = talk(robot, LOOK, "(Found it.) <give(key)> Here is the key.")
    turns(conversation, "Look for my key and give it to me.")
    assert robot.calls == ["<look(table)>", "<give(key)>"]


def test_a_result_is_checked_after_the_action_which_is_not_done_again():
    robot = Lab("lemon", "cup", after=["cup"])
    replies = [f"<point(cup)> {LOOK} It is still there.", "<point(cup)> Yes, it is gone."]
    conversation, llm = talk(robot, *replies)
    events = turns(conversation, "Point at the cup and check that the lemon is gone.")
    assert robot.calls == ["<point(cup)>", "<look(table)>"]
    assert "lemon was removed" in llm.asked[1] and speech(events) == "Yes, it is gone."


def test_a_planner_that_asks_to_plan_again_is_told_the_observation():
    robot = Lab("lemon")
    conversation, llm = planning(robot, "weigh(lemon); again; point(lemon)", "give(lemon)")
    turns(conversation, "Give me the lemon if it is light.")
    assert robot.calls == ["<weigh(lemon)>", "<give(lemon)>"]
    assert "It weighs 80 grams." in llm.planning[1][-1].content


@pytest.mark.parametrize(
    ("answer", "plan", "calls"),
    [("Yes, it is.", "give(lemon)", ["<give(lemon)>"]), ("What is a lemon?", "talk", [])],
)
def test_a_question_ends_the_turn_and_its_answer_resumes_the_task(answer, plan, calls):
    robot = Robot("lemon", "apple")
    conversation, llm = planning(robot, "GetFeedback(Is the lemon ripe?); give(lemon)", plan)
    events = turns(conversation, "If the lemon is ripe, give it to me.")
    assert speech(events) == "Is the lemon ripe?" and events[-1]["reason"] == "finished"
    assert of_kind(events, "action")[-1]["name"] == "GetFeedback" and not robot.calls
    turns(conversation, answer)
    assert robot.calls == calls and "give it to me" in llm.planning[1][-3].content


def test_the_model_may_ask_a_question_of_its_own():
    robot = Robot("lemon", "apple")
    replies = ['<GetFeedback("Sweet or sour?")> <give(apple)>', "(Sour.) <give(lemon)> Enjoy."]
    conversation, llm = talk(robot, *replies, deliberate="always")
    assert speech(turns(conversation, "Give me a snack.")) == "Sweet or sour?" and not robot.calls
    assert speech(turns(conversation, "Sour")) == "Enjoy."
    assert robot.calls == ["<give(lemon)>"] and "Sweet or sour?" in llm.prompts[1][-2].content


def test_an_observation_ends_a_fast_reply_and_goes_back_to_the_model():
    conversation, llm = talk(Lab("lemon"), "<weigh(lemon)> It is a kilo.", "(Light.) 80 grams.")
    events = turns(conversation, "Weigh the lemon.")
    assert speech(events) == "80 grams." and llm.asked[1] == "[Observation: It weighs 80 grams.]"
    assert of_kind(events, "action")[0]["message"] == "It weighs 80 grams."


def test_after_a_plan_the_model_speaks_knowing_the_observation():
    conversation, llm = planning(Lab("lemon"), "weigh(lemon)")
    turns(conversation, "Weigh the lemon.")
    assert llm.asked[0].endswith("[Observation: It weighs 80 grams.]")


def test_at_the_step_limit_it_says_that_it_has_not_finished():
    robot = Lab("apple", after=["apple", "lemon"])
    conversation, _ = talk(robot, LOOK, steps=1)
    assert speech(turns(conversation, EITHER)) == "I have not finished after 1 step."
    assert robot.calls == ["<look(table)>"]


def test_a_planner_that_never_comes_to_an_end_meets_the_step_limit():
    robot = Robot("apple")
    conversation, llm = planning(robot, *["look(table); again"] * 9, steps=4)
    assert speech(turns(conversation, EITHER)) == "I have not finished after 4 steps."
    assert len(robot.calls) == len(llm.planning) == 2


def test_a_failure_within_a_task_is_explained_and_ends_it():
    robot = Lab("cup", after=["lemon"], failures=[None, "The lemon is out of my reach."])
    replies = [LOOK, "(There.) <give(lemon)> Here you go.", "Sorry, it is out of my reach."]
    conversation, _ = talk(robot, *replies)
    events = turns(conversation, "If there is a lemon, give it to me. Then check that it is gone.")
    assert speech(events) == "Sorry, it is out of my reach." and len(robot.calls) == 2


def test_a_stop_ends_the_task():
    robot = Lab("cup", after=["lemon"])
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


def test_each_step_has_a_vote_of_its_own():
    robot = Lab("lemon", "apple")
    first, second = ["<weigh(lemon)>"] * 2, ["<give(apple)>", "<give(lemon)>", "<give(lemon)> So."]
    conversation, llm = talk(robot, *first, *second, votes=3)
    turns(conversation, "Give me the lemon if it is light.")
    assert robot.calls == ["<weigh(lemon)>", "<give(lemon)>"] and len(llm.prompts) == 5


@pytest.mark.parametrize(
    ("plans", "calls"),
    [
        (["point(apple)", "give(lemon)", "give(lemon)"], ["<give(lemon)>"]),
        (["give(lemon)", "give(lemon)"], ["<give(lemon)>"]),
        (["give(lemon)", "point(apple)", "talk"], []),
    ],
)
def test_the_commonest_plan_wins_and_without_one_the_user_is_asked(plans, calls):
    robot = Robot("lemon", "apple")
    conversation, llm = planning(robot, *plans, votes=3)
    events = turns(conversation, "I could use something sour.")
    assert (robot.calls, len(llm.planning)) == (calls, len(plans))
    assert speech(events).endswith("?") == (not calls)


def test_a_number_is_part_of_the_prompt_the_grammar_and_the_call():
    robot = Lab("cup")
    conversation, llm = talk(robot, "<shove(cup, centimetres=-2.5)> So.")
    turns(conversation, "Shove the cup by five centimetres.")
    assert "<shove(object, centimetres" in llm.prompts[0][0].content
    assert allows(plan_grammar([shove]), "shove(cup, -2.5)")
    assert not allows(plan_grammar([shove]), "shove(cup, five)")
    assert robot.calls == ["<shove(cup, -2.5)>"]


@pytest.mark.parametrize("number", ["far", "nan", "1e9", "5 inches", "1.2.3", "12345678"])
def test_what_is_no_plain_number_moves_nothing(number):
    robot = Lab("cup")
    conversation, _ = talk(robot, f"<shove(cup, {number})>")
    rejected = of_kind(turns(conversation, "Shove the cup."), "rejected")
    assert not robot.calls and "must be a number" in rejected[0]["reason"]
