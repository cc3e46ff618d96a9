"""The second reading of an order for a tower, with scripted facts."""

import pytest
from fakes import ScriptedLlm, now, settings, turns

from nicol_avatar.body import AvatarBody
from nicol_avatar.scenes import load_scene
from nicol_bench.xr.cases import GoalState
from nicol_chat.llm.port import Decision, Token
from nicol_chat.turns.conversation import Conversation
from nicol_chat.understanding.towers import fitting_orders

PLAN = "stack(bottom first, red cube, green cube, blue cube)"
FACTS = "green cube lowest; red cube highest; blue cube under red cube"


@pytest.mark.parametrize(
    ("facts", "orders"),
    [
        ("a on b; b on c; c on d", ["dcba"]),
        ("a lowest; b highest; c above d", ["adcb"]),
        ("a lowest; b on a; c on b; rest", ["abcd"]),
        ("a under b; c on b", ["abc"]),
        ("a on b; c on d", ["badc", "dcba"]),
        ("a highest; b on a", []),
    ],
)
def test_code_finds_the_orders_that_fit(facts, orders):
    assert ["".join(each) for each in fitting_orders(facts.split("; "), "abcd")] == orders


def built(plan, chance, facts):
    body = AvatarBody(load_scene("cubes"), True)
    llm = ScriptedLlm(plans=[Decision(plan, [Token(plan, chance)])], asides=[facts])
    chosen = settings(persona="avatar", avatar=True, plan="first")
    turns(Conversation(chosen, body, llm=llm, clock=now), "Build it.")
    return body.world, llm.questions


@pytest.mark.parametrize(
    ("chance", "facts", "colours"),
    [
        (0.3, FACTS, ["green", "blue", "red"]),
        (0.3, "red cube highest; blue cube on red cube", ["red", "green", "blue"]),
        (0.95, FACTS, ["red", "green", "blue"]),
    ],
)
def test_only_facts_that_allow_one_order_overrule_an_unsure_plan(chance, facts, colours):
    world, _ = built(PLAN, chance, facts)
    assert not GoalState(stack=tuple(f"{colour}-cube" for colour in colours)).unmet(world, False)


def test_a_plan_that_builds_no_tower_is_not_read_as_one():
    _, questions = built("put(red cube, on, table); put(blue cube, on, table)", 0.1, "no")
    assert len(questions) == 1 and "build a tower" in questions[0]
