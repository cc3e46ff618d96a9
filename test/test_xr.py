"""The avatar's conversation, in the real scenes, with a scripted model."""

import asyncio
import dataclasses
import functools

import pytest
from fakes import ScriptedLlm, allows, now, of_kind, settings, speech, turns
from nicol_chat.language.amounts import with_digits

from nicol_app.bench.virtual import run_virtually
from nicol_app.bench.xr.body import AvatarBody
from nicol_app.bench.xr.cases import Goal
from nicol_app.bench.xr.crowd import crowded_world
from nicol_avatar.layout import Pose
from nicol_avatar.scenes import load_scene, parse_scene
from nicol_chat.scene.view import BUDGET, scene_text, tokens_in
from nicol_chat.turns.conversation import Conversation
from nicol_core.skills import Parameter, Skill

scene = functools.cache(load_scene)
SYNONYMS = ["aircraft plane", "cube block", "blue sky"]


def avatar(name, *replies, obeys=True, instant=True, **changes):
    """If the model `obeys`, it is the local one; otherwise a server without grammars or odds."""
    body = AvatarBody(scene(name) if isinstance(name, str) else name, instant)
    llm = ScriptedLlm(*replies, facts=SYNONYMS if obeys else None)
    llm.obeys = obeys
    chosen = settings(**{"persona": "avatar", "avatar": True, "steps": 20} | changes)
    return Conversation(chosen, body, llm=llm, clock=now), llm, body


def actions(events):
    """With ids in place of names."""
    return [
        f"{e['name']}({', '.join([*e['object_ids'], *e['args'][len(e['object_ids']) :]])})"
        for e in of_kind(events, "action")
    ]


def stacked(body, colours):
    return not Goal(stack=tuple(f"{c}-cube" for c in colours.split())).unmet(body.world, False)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("one hundred and eighty degrees", "180 degrees"),
        ("a meter and a half, then 2,5m", "1.5 meter , then 2.5 m"),
        ("three quarters of a turn", "270 degrees turn"),
        ("-45° and 150%, x2", "-45 degrees and 150 percent , times 2"),
        ("half as big", "0.5 as big"),
        ("the red one in the third corridor", "the red one in the third corridor"),
    ],
)
def test_amounts_become_digits(text, expected):
    assert with_digits(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Go to the end of the corridor.", ["MoveTo(end-1)"]),
        ("Walk ten feet", ["MoveBy(0, 3.048)"]),
        ("Step 50 cm to the left and turn around", ["MoveBy(-0.5, 0)", "RotateBy(180)"]),
        ("Turn left at the plant.", ["MoveTo(plant)", "RotateBy(-90)"]),
        ("Before you turn left, go to the bench.", ["MoveTo(bench)", "RotateBy(-90)"]),
        ("Take the next right.", ["MoveTo(end-1)", "RotateBy(90)"]),
        ("Go right to the end.", ["MoveTo(end-1)"]),
        ("Go to the door.", ["MoveTo(end-1)", "MoveTo(door)"]),
        ("Face the plant, but do not go there.", ["RotateTo(plant)"]),
        ("MoveBy(0, 2); RotateBy(-30)", ["MoveBy(0, 2)", "RotateBy(-30)"]),
        (
            "If you see a door, go to it, otherwise turn left.",
            ["GetEnvironment()", "RotateBy(-90)"],
        ),
    ],
)
def test_a_walk_that_the_words_settle_needs_no_model(text, expected):
    conversation, _, _ = avatar("corridor")
    assert actions(turns(conversation, text)) == expected


def test_without_places_the_end_is_still_one_move():
    walls = [{"points": [[-1, 1], [9, 1], [9, -1], [-1, -1]]}]
    conversation, _, body = avatar(parse_scene({"version": 1, "walls": walls}))
    assert len(actions(turns(conversation, "Go to the end of the corridor."))) == 1
    assert body.world.pose.x > 7.5


@pytest.mark.parametrize("obeys", [True, False])
def test_a_turn_without_a_side_asks_which_way_and_the_answer_resumes_the_task(obeys):
    replies = ["(Left.) <RotateBy(-45)>", "(On.) <MoveBy(0, 0.5)>"]
    conversation, _, _ = avatar("corridor", *replies, obeys=obeys)
    events = turns(conversation, "Turn 45 degrees and walk half a metre.")
    assert speech(events) == "Which way should I turn, left or right?"
    assert [each["name"] for each in of_kind(events, "action")] == ["GetFeedback"]
    assert actions(turns(conversation, "To the left.")) == ["RotateBy(-45)", "MoveBy(0, 0.5)"]


def test_giving_up_is_acknowledged_without_the_model():
    conversation, _, _ = avatar("corridor")
    events = turns(conversation, "Turn 90 degrees", "Never mind.")
    assert speech(events) == "All right." and not actions(events)
    assert actions(turns(conversation, "Turn 90 degrees", "Forget it, go to the plant")) == [
        "MoveTo(plant)"
    ]


def test_a_new_order_or_a_new_conversation_drops_the_question():
    conversation, _, _ = avatar("corridor")
    assert actions(turns(conversation, "Turn 90 degrees", "Go to the plant")) == ["MoveTo(plant)"]
    turns(conversation, "Turn 45 degrees")
    conversation.reset()
    assert actions(turns(conversation, "Turn right")) == ["RotateBy(90)"]


@pytest.mark.parametrize(
    "texts",
    [
        ["Put yellow on red, red on green and green on blue."],
        ["From top to bottom: yellow, red, green, blue."],
        ["Put green on blue. Before you set yellow on red, set red on green."],
        ["Blue at the bottom, yellow on top, and green and red in between."],
        ["Stack green, red and yellow on the blue block."],
        ["Start with the sky-coloured cube, then green, red, and the remaining one."],
        ["Stack all cubes.", "Blue, green, red, yellow."],
        ["Stack red, yellow, green and blue.", "Now stack blue, green, red and yellow."],
        ["Put green on blue.", "Take the cube.", "The red one", "Put it on top", "Yellow on red"],
    ],
)
def test_a_tower_is_built_from_the_bottom_however_it_is_described(texts):
    conversation, _, body = avatar("cubes")
    turns(conversation, *texts)
    assert stacked(body, "blue green red yellow")


@pytest.mark.parametrize(
    ("text", "front", "top", "scale"),
    [
        ("Turn the plane so that it faces me, and halve it.", (-1, 0, 0), (0, 0, 1), 0.5),
        ("Yaw it 90 degrees left, then raise the nose by 45.", (0, 1, 1), (0, -1, 1), 1),
        ("Turn the aircraft 45 degrees to the right and point it up.", (0, 0, 1), (-1, 1, 0), 1),
        ("Lay it on its left side and make it 50% bigger.", (1, 0, 0), (0, 1, 0), 1.5),
        ("Swing the plane round until it faces me.", (-1, 0, 0), (0, 0, 1), 1),
        ("Turn model 90 degrees right.", (0, -1, 0), (0, 0, 1), 1),
        ("Make it three times smaller.", (1, 0, 0), (0, 0, 1), 1 / 3),
        ("Double it. Then set it to 150% of its original size.", (1, 0, 0), (0, 0, 1), 1.5),
    ],
)
def test_rotations_and_factors_are_computed(text, front, top, scale):
    conversation, _, body = avatar("aircraft")
    turns(conversation, text)
    assert not Goal(object="aircraft", front=front, top=top, scale=scale).unmet(body.world, False)


def test_directions_are_those_of_the_viewer():
    conversation, _, body = avatar("aircraft")
    body.world.stand(Pose(2.3, -3, 1.5708))
    turns(conversation, "Make the aircraft face me.")
    assert not Goal(object="aircraft", front=(0, -1, 0)).unmet(body.world, False)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Take the purple cube.", "I see no purple cube."),
        ("Put the red ball on the blue cube.", "I see no red ball."),
        ("Take the table and turn left.", "I cannot take the table. So I stop here."),
        ("Make the red cube 100 times bigger.", "The red cube must stay between"),
        ("Turn left. " * 200, "That is too much at once."),
    ],
)
def test_what_cannot_be_done_is_said_and_nothing_else_is_done(text, said):
    conversation, _, _ = avatar("cubes")
    events = turns(conversation, text)
    assert speech(events).startswith(said)
    assert not any(event["ok"] for event in of_kind(events, "action"))


def test_the_model_chooses_what_an_unknown_verb_means_among_what_fits():
    reply = "(To nab is to take.) <TakeObject(red-cube)>"
    conversation, llm, body = avatar("cubes", reply)
    turns(conversation, "Nab the red cube, and put it on the blue one.")
    assert stacked(body, "blue red")
    for other in ("<MoveTo(red-cube)>", "Sorry, I cannot nab."):
        assert allows(llm.grammars[0], f"(Let me see.) {other}")
    assert not allows(llm.grammars[0], "(Let me see.) <TakeObject(blue-cube)>")


def test_a_skill_without_rules_is_offered_to_the_model():
    async def ring(_, target):
        return "It rings."

    conversation, llm, body = avatar("corridor", "(So I ring.) <RingBell(bench)>")
    body.skills = [*body.skills, Skill("RingBell", "Ring.", "", (Parameter("at", True),), ring)]
    assert speech(turns(conversation, "Ring at the bench.")) == "It rings."
    assert allows(llm.grammars[0], "(So I ring.) <RingBell(bench)>")


def test_a_model_without_a_grammar_is_offered_each_step_and_may_go_its_own_way():
    replies = ["(Yes.) <TakeObject(red cube)> Done!", "<PlaceObject(green-cube)>", "It is there."]
    conversation, llm, body = avatar("cubes", *replies, obeys=False)
    events = turns(conversation, "Put the red cube on the blue cube.")
    assert "I suggest <TakeObject(red-cube)>" in llm.asked[0]
    assert "[Observation: I hold the red cube.]" in llm.asked[1]
    assert "[Observation: The red cube is on the green cube.]" in llm.asked[2]
    assert stacked(body, "green red") and speech(events) == "It is there."


@pytest.mark.parametrize(
    "claim",
    [
        "Done.",
        "I have placed the red cube.",
        "The red cube is now on the blue cube.",
        "I am holding the red cube.",
        "We turned left.",
    ],
)
def test_it_never_claims_what_was_not_done(claim):
    conversation, _, _ = avatar("cubes", claim, obeys=False, retries=0)
    events = turns(conversation, "Put the red cube on the blue cube.")
    assert speech(events) == "I have not done that."
    assert of_kind(events, "rejected")[0]["text"] == claim


def test_it_may_tell_of_an_earlier_turn_but_not_of_the_wrong_side():
    conversation, _, _ = avatar("corridor", "I turned left.", "I turned right.")
    assert speech(turns(conversation, "Turn left.", "What did you do?")) == "I turned left."
    assert speech(turns(conversation, "What did you do?")) == "I have not done that."


def test_without_hints_the_model_works_alone_up_to_the_step_limit():
    replies = ["(I look.) <GetEnvironment()> I see a cat.", *["(A step.) <MoveBy(0, 1)>"] * 2]
    conversation, llm, body = avatar("corridor", *replies, hints=False, steps=3)
    events = turns(conversation, "Go to the end.")
    assert llm.asked[1].startswith("[Observation: I see, left to right: bench")
    assert speech(events) == "I have not finished after 3 steps."
    assert body.world.pose.x == pytest.approx(2)
    assert all(allows(llm.grammars[0], each) for each in (replies[1], "(I go.) <MoveTo(end-1)>"))
    assert not allows(llm.grammars[0], "(I go.) <MoveTo(door)>")


def test_with_deliberation_off_it_is_one_reply():
    reply = "<TakeObject(red-cube)> <PlaceObject(blue-cube)> Done."
    conversation, llm, body = avatar("cubes", reply, deliberate="never")
    assert speech(turns(conversation, "Put red on blue.")) == "Done."
    assert stacked(body, "blue red") and allows(llm.grammars[0], reply)


def test_what_was_seen_earlier_can_be_asked_about_and_gone_to():
    conversation, llm, _ = avatar("corridor", "Behind us.")
    turns(conversation, "Go to the end.", "Where is the bench?")
    scene_told, fact = llm.asked[0].split("Where is the bench?")
    assert "bench" not in scene_told and "I saw earlier: bench (brown, 8.3 m behind)" in fact
    assert actions(turns(conversation, "Go back to it.")) == ["MoveTo(bench)"]


def test_it_is_told_what_the_user_has_changed_and_not_what_it_did_itself():
    conversation, llm, body = avatar("cubes", "Hello.", "The blue one.")
    turns(conversation, "Put red on green.", "Hello!")
    state = body.world.states["blue-cube"]
    body.world.put("blue-cube", dataclasses.replace(state, position=state.position * [1.2, 1, 1]))
    turns(conversation, "What changed?")
    assert "not by me" not in llm.asked[0] and "[Moved, not by me: the blue cube.]" in llm.asked[1]


def test_a_stop_ends_the_walk_and_the_rest_of_the_task():
    conversation, llm, body = avatar("cubes", "Hello.", instant=False)

    async def run():
        asyncio.get_running_loop().call_later(0.3, conversation.stop)
        return await conversation.turn("Turn left, then turn around.")

    events = run_virtually(run())
    assert events[-1]["reason"] == "stopped" and actions(events) == ["RotateBy(-90)"]
    assert 0 < body.world.pose.heading < 1
    turns(conversation, "Hello")
    assert llm.prompts[0][-2].content == "<RotateBy(-90)>" and "not by me" not in llm.asked[0]


def test_an_operator_can_name_things_by_their_ids():
    conversation, _, body = avatar("cubes")
    run_virtually(conversation.perform("<TakeObject(red-cube)> <PlaceObject(table)> Done."))
    assert body.world.states["red-cube"].on == "table" and not body.world.held


def test_the_scene_text_holds_only_what_is_visible():
    text = scene_text(AvatarBody(scene("corridor")).view)
    assert "plant (green, 7 m ahead)" in text and "Places: end-1 (end of the first" in text
    assert "door" not in text and "end-2" not in text


@pytest.mark.parametrize("budget", [BUDGET, 80, 30])
def test_a_thousand_objects_fit_the_budget_and_are_all_counted(budget):
    view = crowded_world().view()
    text = scene_text(view, budget)
    listed = sum(f"{thing.id} (" in text or f"{thing.id}," in text for thing in view.objects)
    assert tokens_in(text) <= budget and str(len(view.objects) - listed) in text
