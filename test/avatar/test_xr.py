"""The avatar's conversation, in the real scenes, with a scripted model."""

import asyncio
import dataclasses
import functools
import itertools
import math

import numpy as np
import pytest
from fakes import ScriptedLlm, now, of_kind, settings, speech, turns
from scipy.spatial.transform import Rotation

from nicol_avatar.body import AvatarBody
from nicol_avatar.layout import AvatarPose
from nicol_avatar.scenes import load_scene, parse_scene
from nicol_bench.virtual_time import run_virtually
from nicol_bench.xr.cases import GoalState
from nicol_bench.xr.crowd import crowded_world
from nicol_chat.scene.view import BUDGET, scene_text, tokens_in
from nicol_chat.turns.conversation import Conversation
from nicol_core.skills import Parameter, Skill

scene = functools.cache(load_scene)
COLOURS = ("blue", "green", "red", "yellow")


def synonyms(question):
    return "yes" if "plane" in question and question.endswith("Thing: white aircraft") else "no"


def avatar(name, *replies, plans=None, instant=True, **changes):
    """With `plans`, the model plans first, as the local one does."""
    body = AvatarBody(scene(name) if isinstance(name, str) else name, instant)
    llm = ScriptedLlm(*replies, plans=plans or (), asides=synonyms)
    mode = "inline" if plans is None else "first"
    chosen = settings(**{"persona": "avatar", "avatar": True, "plan": mode} | changes)
    return Conversation(chosen, body, llm=llm, clock=now), llm, body


def planned(name, *plans, start=None):
    """The world after a turn for each plan, and the events of the last."""
    conversation, _, body = avatar(name, plans=plans)
    if start:
        body.world.stand(start)
    return body.world, turns(conversation, *["Go on."] * len(plans))


def actions(events):
    """With ids in place of names."""
    return [
        f"{e['name']}({', '.join([*e['object_ids'], *e['args'][len(e['object_ids']) :]])})"
        for e in of_kind(events, "action")
    ]


def stacked(world, *colours):
    return not GoalState(stack=tuple(f"{colour}-cube" for colour in colours)).unmet(world, False)


def stands_at(world, place):
    return not GoalState(at=tuple(world.places[place].at)).unmet(world, False)


def tower(colours, order="bottom first"):
    return f"stack({order}, {', '.join(f'{colour} cube' for colour in colours)})"


def walled(*walls):
    return parse_scene({"version": 1, "walls": [{"points": points} for points in walls]})


@pytest.mark.parametrize(
    ("plan", "expected", "pose"),
    [
        ("walk(forward, 3.05)", ["MoveBy(0, 3.05)"], (3.05, 0, 0)),
        ("walk(forward, 2 m); walk(back, 0.5m)", ["MoveBy(0, 2)", "MoveBy(0, -0.5)"], (1.5, 0, 0)),
        ("walk(back, -1)", ["MoveBy(0, -1)"], (-1, 0, 0)),
        ("walk(left, 0.5); turn(right, 180)", ["MoveBy(-0.5, 0)", "RotateBy(180)"], (0, 0.5, 180)),
        ("walk(right, 0.5); turn(left, 30)", ["MoveBy(0.5, 0)", "RotateBy(-30)"], (0, -0.5, 30)),
        ("turn(left, -90); walk(forward, 0.5)", ["RotateBy(-90)", "MoveBy(0, 0.5)"], (0, 0.5, 90)),
        ("MoveBy(0, 2); RotateBy(-30)", ["MoveBy(0, 2)", "RotateBy(-30)"], (2, 0, 30)),
    ],
)
def test_walks_and_turns_go_the_way_that_they_name(plan, expected, pose):
    world, events = planned("corridor", plan)
    assert actions(events) == expected
    heading = math.degrees(world.pose.heading) % 360
    assert (world.pose.x, world.pose.y, heading) == pytest.approx(pose, abs=0.02)


@pytest.mark.parametrize("metres", ["far", "ten feet", "nan", "inf"])
def test_a_walk_without_a_distance_ends_the_plan(metres):
    _, events = planned("corridor", f"walk(forward, {metres}); turn(left, 90)")
    assert (speech(events), actions(events)) == ("I need a distance in metres.", [])


@pytest.mark.parametrize(
    ("plan", "place"),
    [
        ("walk(forward, end)", "end-1"),
        ("MoveTo(end of the first corridor)", "end-1"),
        ("walk(forward, end); turn(right, 90); walk(forward, end)", "end-2"),
        ("MoveTo(painting); turn(right, 90); MoveTo(door); turn(left, 90); follow", "end-3"),
        ("follow", "end-3"),
        ("walk(forward, end); turn(right, 90); walk(forward, door)", "end-2"),
        ("MoveTo(end of corridor); turn(right, 90); MoveTo(end of corridor)", "end-2"),
        ("follow; turn(left, 180); follow", "start"),
    ],
)
def test_the_corridors_are_walked(plan, place):
    world, events = planned("corridor", plan)
    assert stands_at(world, place) and all(event["ok"] for event in of_kind(events, "action"))
    assert speech(events).startswith(("I moved", "I am at"))


def test_without_places_the_end_is_still_one_move():
    world, events = planned(walled([[-1, 1], [9, 1], [9, -1], [-1, -1]]), "walk(forward, end)")
    assert len(actions(events)) == 1 and world.pose.x > 7.5


def test_at_a_fork_it_asks_which_way():
    left, right = ([[-1, y], [7, y], [7, 6 * y], [9, 6 * y], [9, 0]] for y in (1, -1))
    world, events = planned(walled(left, right), "follow")
    assert speech(events).endswith("left or right?") and world.pose.x > 7.5


def test_a_way_that_goes_round_and_round_is_given_up():
    outer, inner = ([[-a, -a], [8 + a, -a], [8 + a, 8 + a], [-a, 8 + a], [-a, -a]] for a in (1, -1))
    assert "not reached an end" in speech(planned(walled(outer, inner), "follow")[1])


def test_it_looks_around_for_what_it_has_not_seen_yet():
    world, events = planned("corridor", "MoveTo(door)", start=AvatarPose(12, -2, math.pi / 2))
    assert actions(events) == ["RotateBy(180)", "MoveTo(door)"] and stands_at(world, "end-2")


def test_the_model_judges_whether_a_name_is_another_word_for_a_thing():
    _, events = planned("aircraft", "ScaleObject(plane, 2)")
    assert actions(events) == ["ScaleObject(aircraft, 2)"]


def test_what_no_look_finds_leaves_it_facing_as_before():
    world, events = planned("corridor", "MoveTo(door); walk(forward, 2)")
    assert (speech(events), actions(events)) == ("I see no door here.", ["RotateBy(180)"] * 2)
    assert (world.pose.x, math.cos(world.pose.heading)) == pytest.approx((0, 1))


@pytest.mark.parametrize(("thing", "done"), [("plant", "MoveTo(plant)"), ("door", "RotateBy(-90)")])
def test_a_condition_is_decided_by_what_is_in_view(thing, done):
    _, events = planned("corridor", f"seen({thing}); MoveTo({thing}); else; turn(left, 90)")
    assert actions(events) == [done]


def test_a_question_ends_the_turn_and_the_planner_reads_it_with_the_answer():
    plans = ["GetFeedback(Left or right?); turn(right, 45)", "turn(left, 45); walk(forward, 0.5)"]
    conversation, llm, _ = avatar("corridor", plans=plans)
    events = turns(conversation, "Turn 45 degrees and walk half a metre.")
    assert speech(events) == "Left or right?"
    assert [each["name"] for each in of_kind(events, "action")] == ["GetFeedback"]
    assert actions(turns(conversation, "To the left.")) == ["RotateBy(-45)", "MoveBy(0, 0.5)"]
    task, _, answer = (message.content for message in llm.planning[1][-3:])
    assert "walk half a metre" in task and "Left or right?" in answer


def test_a_new_conversation_drops_the_question():
    conversation, llm, _ = avatar("corridor", plans=["GetFeedback(Whither?)", "turn(right, 90)"])
    turns(conversation, "Turn 47 degrees")
    conversation.reset()
    assert actions(turns(conversation, "Turn right")) == ["RotateBy(90)"]
    assert "47" not in str(llm.planning[1]) and "Whither" not in str(llm.planning[1])


PUTS = (
    "put(green cube, on, blue cube)",
    "put(green cube, under, red cube)",
    "put(yellow cube, on, red cube)",
)


@pytest.mark.parametrize(
    "plan",
    [
        tower(COLOURS),
        tower(reversed(COLOURS), "top first"),
        *("; ".join(puts) for puts in itertools.permutations(PUTS)),
    ],
)
def test_a_tower_is_built_from_the_bottom_however_it_is_described(plan):
    world, events = planned("cubes", plan)
    assert stacked(world, *COLOURS) and len(actions(events)) == 6
    assert speech(events) == "The yellow cube is on the red cube."


@pytest.mark.slow
@pytest.mark.parametrize("colours", list(itertools.permutations(COLOURS)), ids=" ".join)
def test_a_tower_is_rebuilt_in_any_order(colours):
    assert stacked(planned("cubes", tower(COLOURS), tower(colours))[0], *colours)


@pytest.mark.parametrize(
    ("second", "colours"),
    [
        ("put(red cube, on, blue cube)", ("blue", "red")),
        ("put(green cube, on, red cube)", ("red", "green")),
    ],
)
def test_of_two_places_that_exclude_each_other_the_later_holds(second, colours):
    assert stacked(planned("cubes", f"put(red cube, on, green cube); {second}")[0], *colours)


def test_what_is_held_or_in_place_is_not_taken_again():
    plans = ["TakeObject(red cube)", "put(red cube, on, blue cube)"]
    assert actions(planned("cubes", *plans)[1]) == ["PlaceObject(blue-cube)"]
    _, events = planned("cubes", *plans, plans[1])
    assert (actions(events), speech(events)) == ([], "The red cube is on the blue cube.")


def test_the_cubes_of_a_tower_may_be_chosen_by_their_places():
    world, _ = planned("cubes", "stack(top first, cube [on my left], cube [on my right])")
    assert stacked(world, "yellow", "red")


def attitude(world):
    """The aircraft's front and top, in the scene's frame."""
    return world.states["aircraft"].rotation[:, [0, 2]].T


def directions(*vectors):
    return pytest.approx(np.array([each / np.linalg.norm(each) for each in vectors]), abs=0.03)


def with_aircraft(steps):
    return steps.replace("(", "(aircraft, ")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("steps", "front", "top"),
    [
        ("spin(right, 90)", (0, -1, 0), (0, 0, 1)),
        ("spin(left, 45)", (1, 1, 0), (0, 0, 1)),
        ("tilt(up, 45)", (1, 0, 1), (-1, 0, 1)),
        ("tilt(down, -45)", (1, 0, -1), (1, 0, 1)),
        ("roll(left, 90)", (1, 0, 0), (0, 1, 0)),
        ("roll(right, 45)", (1, 0, 0), (0, -1, 1)),
        ("spin(left, 90); tilt(up, 45)", (0, 1, 1), (0, -1, 1)),
        ("spin(left, 45); roll(right, 180)", (1, 1, 0), (0, 0, -1)),
        ("spin(right, 45); tilt(up, 180)", (-1, 1, 0), (0, 0, -1)),
        ("aim(front, towards me)", (-1, 0, 0), (0, 0, 1)),
        ("aim(back, left)", (0, -1, 0), (0, 0, 1)),
        ("aim(left side, down)", (1, 0, 0), (0, 1, 0)),
        ("aim(right side, towards me)", (0, -1, 0), (0, 0, 1)),
        ("aim(underside, up)", (1, 0, 0), (0, 0, -1)),
        ("aim(front, up); aim(front, down)", (0, 0, -1), (-1, 0, 0)),
        ("aim(front, up); aim(front, away)", (1, 0, 0), (0, 0, 1)),
        ("spin(right, 45); aim(front, up)", (0, 0, 1), (-1, 1, 0)),
        ("spin(left, 45); aim(top, down)", (1, 1, 0), (0, 0, -1)),
        ("tilt(up, 30); aim(front, towards me)", (-1, 0, 0), (0, 0, 1)),
        ("tilt(down, 30); aim(front, left)", (0, 1, 0), (0, 0, 1)),
    ],
)
@pytest.mark.parametrize("heading", [0, 90, -130])
def test_rotations_are_about_the_things_own_axes_and_directions_are_the_viewers(
    steps, front, top, heading
):
    """`front` and `top` are as the viewer sees them, who stands behind the aircraft."""
    conversation, _, body = avatar("aircraft", plans=[with_aircraft(steps)])
    world, viewer = body.world, Rotation.from_euler("z", heading, degrees=True)
    state = world.states["aircraft"]
    world.put("aircraft", dataclasses.replace(state, rotation=viewer.as_matrix()))
    world.stand(
        AvatarPose(*(state.position - viewer.apply([2.3, 0, 0]))[:2], math.radians(heading))
    )
    turns(conversation, "Go on.")
    assert attitude(world) == directions(*viewer.apply([front, top]))


def test_from_the_side_it_is_still_the_nose_that_rises():
    side = AvatarPose(2.3, -3, math.pi / 2)
    for steps, front, top in (
        ("tilt(up, 45)", (1, 0, 1), (-1, 0, 1)),
        ("aim(front, towards me)", (0, -1, 0), (0, 0, 1)),
    ):
        world, _ = planned("aircraft", with_aircraft(steps), start=side)
        assert attitude(world) == directions(front, top)


OBLIQUE = with_aircraft("spin(left, 25); tilt(up, 40); roll(right, 70)")


def test_an_oblique_attitude_is_that_of_yaw_pitch_and_roll():
    expected = Rotation.from_euler("ZYX", [25, -40, 70], degrees=True).apply([[1, 0, 0], [0, 0, 1]])
    assert attitude(planned("aircraft", OBLIQUE)[0]) == directions(*expected)


@pytest.mark.parametrize(
    ("part", "own"), [("back", (-1, 0, 0)), ("top", (0, 0, 1)), ("right side", (0, -1, 0))]
)
@pytest.mark.parametrize(
    ("way", "goal"), [("towards me", (-1, 0, 0)), ("left", (0, 1, 0)), ("down", (0, 0, -1))]
)
def test_any_part_is_aimed_any_way_from_an_oblique_attitude(part, own, way, goal):
    world, _ = planned("aircraft", OBLIQUE, f"aim(aircraft, {part}, {way})")
    assert world.states["aircraft"].rotation @ own == pytest.approx(goal, abs=0.03)


def test_what_points_that_way_already_is_left_alone():
    _, events = planned("aircraft", "aim(aircraft, front, away)")
    assert not actions(events) and "already" in speech(events)


def test_rotating_and_scaling_go_together():
    world, _ = planned("aircraft", with_aircraft("aim(front, towards me); ScaleObject(0.5)"))
    assert not GoalState(object="aircraft", front=(-1, 0, 0), scale=0.5).unmet(world, False)


@pytest.mark.parametrize(
    ("plan", "said"),
    [
        ("TakeObject(purple cube)", "Do you mean the blue cube?"),
        ("put(red ball, on, blue cube)", "I see no red ball"),
        ("put(red cube, on, red cube)", "I cannot place the red cube on itself."),
        ("put(cube, on, red cube)", "Do you mean"),
        (tower(["red", "blue", "black"]), "I see no black cube"),
        (tower(["red", "blue", "red"]), "For a tower I need two or more things"),
        ("TakeObject(table); turn(left, 90)", "I cannot take the table."),
        ("ScaleObject(red cube, 100)", "The red cube must stay between"),
        ("TakeObject(red cube); PlaceObject(blue", "Sorry, I did not understand"),
    ],
)
def test_what_cannot_be_done_is_said_and_nothing_is_done_but_to_look_around(plan, said):
    world, events = planned("cubes", plan)
    assert speech(events).startswith(said)
    done = actions([event for event in events if event.get("ok")])
    assert done == (["RotateBy(180)"] * 2 if "I see no" in said else [])
    assert not world.held


def test_a_plan_ends_at_the_step_limit():
    conversation, _, _ = avatar("cubes", plans=["; ".join(["turn(left, 10)"] * 20)], steps=3)
    events = turns(conversation, "Turn left. " * 20)
    assert (len(actions(events)), speech(events)) == (3, "I have not finished after 3 steps.")


def test_a_further_skill_of_the_engine_is_offered_to_the_planner():
    async def ring(_, target):
        return "It rings."

    conversation, llm, body = avatar("corridor", plans=["RingBell(bench)"])
    bell = Skill("RingBell", "Ring.", "<RingBell(gate)>", (Parameter("at", True),), ring)
    body.skills = [*body.skills, bell]
    assert speech(turns(conversation, "Ring at the bench.")) == "It rings."
    assert "RingBell" in str(llm.planning[0])


def test_a_capable_model_is_told_what_each_step_has_shown():
    replies = ["(Yes.) <TakeObject(red cube)> Done!", "<PlaceObject(green-cube)>", "It is there."]
    conversation, llm, body = avatar("cubes", *replies)
    events = turns(conversation, "Put the red cube on the green cube.")
    assert "[Observation: I hold the red cube.]" in llm.asked[1]
    assert "[Observation: The red cube is on the green cube.]" in llm.asked[2]
    assert stacked(body.world, "green", "red") and speech(events) == "It is there."


def test_a_capable_model_may_use_the_geometry_too():
    conversation, llm, body = avatar("corridor", "(To the end.) <follow()>", "We are there.")
    assert speech(turns(conversation, "Go all the way.")) == "We are there."
    assert stands_at(body.world, "end-3") and "[Observation: I moved" in llm.asked[1]
    assert "<follow()>" in llm.prompts[0][0].content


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
    conversation, _, _ = avatar("cubes", claim, retries=0)
    events = turns(conversation, "Put the red cube on the blue cube.")
    assert speech(events) == "I have not done that."
    assert of_kind(events, "rejected")[0]["text"] == claim


def test_it_may_tell_of_an_earlier_turn():
    conversation, llm, _ = avatar("corridor", "I turned left.", plans=["turn(left, 90)", "talk"])
    assert speech(turns(conversation, "Turn left.", "What did you do?")) == "I turned left."
    assert "RotateBy(-90)" in llm.prompts[0][-3].content


def test_without_hints_the_model_works_alone_up_to_the_step_limit():
    replies = ["(I look.) <GetEnvironment()> I see a cat.", *["(A step.) <MoveBy(0, 1)>"] * 2]
    conversation, llm, body = avatar("corridor", *replies, hints=False, steps=3)
    events = turns(conversation, "Go to the end.")
    assert "I see, left to right: bench" in llm.asked[0]
    assert speech(events) == "I have not finished after 3 steps."
    assert body.world.pose.x == pytest.approx(2)
    assert "<follow()>" not in llm.prompts[0][0].content


def test_a_capable_model_cannot_go_to_what_it_has_never_seen():
    conversation, llm, body = avatar("corridor", "(I go.) <MoveTo(door)>", "Where is that?")
    assert not actions(turns(conversation, "Go to the door.")) and body.world.pose.x == 0
    assert "I see no door" in llm.asked[1]


def test_with_deliberation_off_it_is_one_reply():
    reply = "<TakeObject(red-cube)> <PlaceObject(blue-cube)> Done."
    conversation, llm, body = avatar("cubes", reply, deliberate="never")
    assert speech(turns(conversation, "Put red on blue.")) == "Done."
    assert stacked(body.world, "blue", "red") and len(llm.prompts) == 1


def test_what_was_seen_earlier_can_be_asked_about_and_gone_to():
    plans = ["MoveTo(end-1)", "where(bench)", "MoveTo(bench)"]
    conversation, llm, _ = avatar("corridor", "Behind us.", plans=plans)
    turns(conversation, "Go to the end.", "Where is the bench?")
    scene_told, fact = llm.asked[0].split("Where is the bench?")
    assert "bench" not in scene_told and "bench (brown, 8.3 m behind)" in fact
    assert actions(turns(conversation, "Go back to it.")) == ["MoveTo(bench)"]


def test_it_is_told_what_the_user_has_changed_and_not_what_it_did_itself():
    plans = ["put(red cube, on, green cube)", "talk", "talk"]
    conversation, llm, body = avatar("cubes", "Hello.", "The blue one.", plans=plans)
    turns(conversation, "Put red on green.", "Hello!")
    state = body.world.states["blue-cube"]
    body.world.put("blue-cube", dataclasses.replace(state, position=state.position * [1.2, 1, 1]))
    turns(conversation, "What changed?")
    assert "not by me" not in llm.asked[0] and "[Moved, not by me: the blue cube.]" in llm.asked[1]


def test_a_stop_ends_the_walk_and_the_rest_of_the_task():
    plans = ["turn(left, 90); turn(right, 180)", "talk"]
    conversation, llm, body = avatar("cubes", "Hello.", plans=plans, instant=False)

    async def run():
        asyncio.get_running_loop().call_later(0.3, conversation.stop)
        return await conversation.turn("Turn left, then turn around.")

    events = run_virtually(run())
    assert events[-1]["reason"] == "stopped" and actions(events) == ["RotateBy(-90)"]
    assert 0 < body.world.pose.heading < 1
    turns(conversation, "Hello")
    stopped = llm.prompts[0][-3].content
    assert "Turn left" in stopped and "Done" not in stopped and "not by me" not in llm.asked[0]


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
