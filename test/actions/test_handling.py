"""Picking and putting, against the physics. Time is virtual, and sight is 1 cm off."""

import math
from dataclasses import replace

import mujoco
import numpy as np
import pytest
from handling_rig import (
    BOWL,
    LEMON,
    PEAR,
    at_rest,
    do,
    interrupted,
    interrupted_put,
    is_held,
    place,
)
from rig import SETTINGS, things

from nicol_actions.arms import hand
from nicol_actions.arms.arms import PlannedArms
from nicol_actions.arms.places import related
from nicol_actions.arms.planner import MotionPlanner
from nicol_actions.catalogue import skills_of
from nicol_actions.sight import User
from nicol_actions.skills import FINGERS_DOWN, Orientation
from nicol_actions.timing import Limits
from nicol_bench.motion.rig import SimulatedRobot
from nicol_bench.motion.tables import TrialTable
from nicol_bench.motion.trials import try_give, try_pick, try_put
from nicol_core.kinematics import Kinematics
from nicol_core.profiles import load_profile
from nicol_core.scene import TABLE_Z
from nicol_drivers.sim.props import PROPS
from nicol_drivers.sim.world import World

pytestmark = pytest.mark.slow


def lay(*objects, grasping="simulated"):
    table = TrialTable(things(*objects), [0.0] * len(objects), 0)
    planner, random = MotionPlanner(SETTINGS.user_zone), np.random.default_rng(0)
    return SimulatedRobot(table, planner, Limits.of(SETTINGS), random, grasping)


def stop(rig):
    return lambda running: (running.cancel(), rig.world.hold())


def restart_arms(rig):
    rig.arms = PlannedArms(
        rig, rig, User(lambda: 0.0), MotionPlanner(SETTINGS.user_zone), Limits.of(SETTINGS)
    )


@pytest.mark.parametrize("name", ["apple", "banana", "jello box", "tomato soup can", "strawberry"])
def test_a_thing_is_lifted_by_contact_alone_and_stays_in_the_hand(name):
    rig = lay((name, 0.5, 0.25), LEMON)
    trial = try_pick(rig, 0)
    assert trial["ok"] and not trial["contacts"] and rig.remark.endswith("is in my hand.")
    rig.world.advance(20)
    assert is_held(rig)
    ties = set(rig.world.snapshot().model.eq_type.tolist())
    assert ties <= {int(mujoco.mjtEq.mjEQ_JOINT)}  # No weld.


@pytest.mark.models
def test_containers_are_hollow_and_nothing_else_is():
    assert {name for name, prop in PROPS.items() if prop.hollow} == {"red bowl", "mug"}


def test_a_thing_goes_into_the_bowl_and_back_out_of_it():
    rig = lay(LEMON, BOWL)
    before, trial = place(rig), try_put(rig, 0, "in", 1)
    assert trial["ok"] and not trial["contacts"] and trial["seconds"] < 13 and at_rest(rig)
    assert rig.remark == "The lemon is in the red bowl." and place(rig)[2] < TABLE_Z + 0.045
    assert do(rig, "put", 0, "in", 1) == "The lemon is in the red bowl already." and not rig.sent
    assert do(rig, "put_back", 0).endswith("is back.") and math.dist(place(rig), before) < 0.04


@pytest.mark.parametrize(
    ("relation", "way"),
    [("left_of", (0, -1)), ("right_of", (0, 1)), ("in_front_of", (1, 0)), ("behind", (-1, 0))],
)
def test_sides_are_those_of_the_user(relation, way):
    rig = lay(("lemon", 0.45, 0.45), ("orange", 0.55, 0.13))
    trial = try_put(rig, 0, relation, 1)
    assert trial["nearly"] and not trial["contacts"] and not trial["said"]
    assert (place(rig, 0) - place(rig, 1))[:2] @ way > 0.06


def test_a_thing_is_put_on_a_flat_one_which_then_cannot_be_taken():
    rig = lay(("wooden block", 0.5, 0.35), ("jello box", 0.55, 0.1))
    assert try_put(rig, 0, "on", 1)["ok"]
    assert do(rig, "grasp", 1) == "The wooden block is on the jello box." and not rig.sent


def test_a_thing_changes_hands_in_the_middle_if_no_arm_reaches_both_places():
    rig = lay(("apple", 0.6, 0.55), ("red bowl", 0.6, -0.55))
    assert try_put(rig, 0, "in", 1)["ok"]
    assert {trajectory.joints[0][0] for trajectory in rig.sent} == {"l", "r"}


def test_a_refusal_after_the_change_of_hands_says_where_the_thing_is_now():
    rig = lay(("apple", 0.6, 0.55), ("red bowl", 0.6, -0.55))
    look = rig.next_look

    async def bowl_out_of_reach():
        _, bowl = await look()
        rig.objects()[1] = bowl.put(bowl.solid.resting_at(0.93, -0.8, TABLE_Z))
        return rig.objects()

    rig.next_look = bowl_out_of_reach
    assert do(rig, "put", 0, "in", 1) == (
        "I have set the apple down in the middle, for my other hand. "
        "I cannot reach far enough to put the apple in the red bowl."
    )


@pytest.mark.parametrize("too_low", [0.003, 0.005, 0.01])
def test_a_thing_that_is_seen_too_low_is_grasped_at_the_same_height(too_low):
    lemon, bowl = lay(("lemon", 0.52, 0.0), BOWL).truth()

    def palm_height(bottom):
        seen = lemon.put(lemon.solid.resting_at(0.52, 0.0, bottom))
        fetcher = MotionPlanner(SETTINGS.user_zone).fetcher([seen, bowl])
        return fetcher.fetch(seen, related(seen, "in", bowl)).grip.grasp.pose.position[2]

    assert palm_height(TABLE_Z - too_low) == pytest.approx(palm_height(TABLE_Z - 0.002))


def test_two_things_change_places():
    rig = lay(("apple", 0.5, -0.15), PEAR)
    apple, pear = place(rig, 0), place(rig, 1)
    assert do(rig, "swap", 0, 1) == "The apple and the pear have changed places."
    assert math.dist(place(rig, 0), pear) < 0.05 and math.dist(place(rig, 1), apple) < 0.05


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("grasp", 2), "The red bowl is too wide for my hand."),
        (("put", 0, "in", 1), "I see no opening in the pear."),
        (("put", 0, "on", 1), "The lemon would roll or slide off the pear."),
        (("put", 0, "next_to", 0), "I cannot put the lemon next to itself."),
        (("put_back", 0), "I have not moved the lemon, so I know no place for it."),
        (("grasp", 3), "The apple is out of my reach."),
        (("swap", 0, 2), "The red bowl is too wide for my hand."),
        (("release",), "My hands are empty."),
    ],
)
def test_what_cannot_be_done_is_refused_before_anything_moves(arguments, words):
    rig = lay(LEMON, PEAR, BOWL, ("apple", 0.93, 0.8))
    assert do(rig, *arguments) == words and not rig.sent


def test_give_lifts_over_what_is_in_the_way_and_pushes_what_is_too_wide():
    rig = lay(LEMON, ("apple", 0.66, -0.1), ("red bowl", 0.5, 0.3))
    assert all(t["ok"] and not t["contacts"] for t in (try_give(rig, 0), try_give(rig, 2)))
    assert place(rig, 0)[0] > 0.68


def test_a_thing_is_held_out_until_the_user_has_it():
    rig = lay(LEMON)
    assert do(rig, "hold_out", 0).endswith("tell me when you have it.")
    assert is_held(rig) and place(rig)[0] > 0.68
    assert do(rig, "release") == "I have let go of the lemon." and at_rest(rig)


def test_a_thing_that_is_taken_from_the_hand_is_no_longer_held():
    rig = lay(LEMON)
    do(rig, "hold_out", 0)
    rig.world.remove_object("prop0")
    rig.world.advance(1)
    assert rig.arms.held() is None and do(rig, "release") == "My hands are empty." and at_rest(rig)


def test_a_slip_is_noticed_said_and_tried_once_more():
    rig = lay(LEMON, BOWL)
    said = interrupted_put(
        rig,
        0.1,
        lambda _: rig.world.move_object("prop0", 0.5, 0.1),
    )
    assert said == "The lemon slipped at first, but now it is in the red bowl."
    assert rig.touching("prop0") == {"prop1"}


def test_what_would_stand_on_the_table_in_the_hand_is_refused():
    rig = lay(("tomato soup can", 0.5, 0.2))
    (can,) = rig.objects()
    tall = replace(can.solid, size=(0.07, 0.07, 0.25)).resting_at(0.5, 0.2, TABLE_Z)
    rig.objects()[:] = [can.put(tall)]
    assert do(rig, "grasp", 0) == "The tomato soup can is too tall for me to hold up."
    assert not rig.sent


def test_what_is_too_heavy_is_tried_twice_and_then_only_pushed():
    rig = lay(LEMON)
    rig.world.catalogue["lead"] = replace(PROPS["wooden block"], name="lead", given_mass=4.0)
    rig.world.set_objects(things(("lead", 0.5, 0.2)))
    rig.run(rig.next_look)
    assert do(rig, "grasp", 0) == "The lead slipped from my fingers twice."
    assert at_rest(rig) and rig.arms.held() is None
    assert do(rig, "give", 0).endswith("So I have pushed it to you.")


@pytest.mark.parametrize("restarts", ["nothing", "the arms", "the simulator", "everything"])
def test_a_stop_keeps_the_grip_and_the_thing_can_be_put_down(restarts, tmp_path, monkeypatch):
    if restarts != "everything":
        monkeypatch.setenv("NICOL_RUN", str(tmp_path))
    rig = lay(LEMON, BOWL)
    before = place(rig)
    interrupted_put(
        rig,
        0.09,
        stop(rig),
    )
    if restarts == "the simulator":
        state, rig.world = rig.world.state(), World([])
        rig.world.resume(state)
    elif restarts != "nothing":
        restart_arms(rig)
    rig.world.advance(10)
    assert is_held(rig) and rig.arms.held()
    assert do(rig, "release").endswith("is down again.") and at_rest(rig)
    assert rig.touching("prop0") == {"base_link"}
    assert restarts == "everything" or math.dist(place(rig), before) < 0.04


def test_after_a_stop_around_a_thing_the_hand_opens_and_leaves_it():
    rig = lay(LEMON)
    before = place(rig)
    closing = lambda: rig.joints()["r_jointM1"] + rig.joints()["l_jointM1"] > 0.2  # noqa: E731
    interrupted(rig, lambda: rig.arms.grasp(rig.objects()[0]), closing, stop(rig))
    do(rig, "clear_view")
    assert at_rest(rig) and math.dist(place(rig), before) < 0.04


def test_the_other_hand_points_and_a_second_thing_replaces_the_first():
    rig = lay(LEMON, PEAR)
    do(rig, "grasp", 0)
    assert do(rig, "point_at_object", 1) == "" and is_held(rig, 0)
    assert do(rig, "grasp", 1) == "The pear is in my hand."
    assert is_held(rig, 1) and rig.touching("prop0") == {"base_link"}


def test_a_hand_that_comes_near_stops_a_carry_and_the_grip_stays():
    rig = lay(LEMON, BOWL)
    said = interrupted_put(
        rig,
        0.06,
        lambda _: rig.user.see((1.4, 0, 1.2), tuple(np.add(place(rig), (0.1, 0, 0)))),
    )
    assert said == "You came close to my arm, so I stopped it." and is_held(rig)


def test_a_real_body_grasps_only_once_that_is_turned_on():
    rig = lay(LEMON)
    rig.simulated = False
    assert do(rig, "grasp", 0).startswith("Grasping is switched off") and not rig.sent
    assert load_profile()["arms"]["grasp"] == "simulated"


def test_the_paper_only_pushes():
    grasping = load_profile("paper")["arms"]["grasp"]
    rig = lay(LEMON, grasping=grasping)
    assert try_give(rig, 0)["ok"] and max(joints["r_jointT0"] for joints in rig.postures) < 0.1
    assert {"pick", "put"}.isdisjoint(each.name for each in skills_of("arms", grasping=False))


@pytest.mark.parametrize("height", [0.03, 0.1, 0.25])
def test_a_labs_skill_can_tap_above_a_thing(height):
    rig = lay(PEAR)
    (pear,) = rig.truth()
    point = (*pear.position[:2], pear.solid.top + height)
    assert rig.run(lambda: rig.arms.move_hand(point)) == "" and at_rest(rig)
    (kinematics := Kinematics()).set(rig.postures[-1])
    assert math.dist(hand.fingertips(kinematics, "left"), point) < 0.01


def test_a_refusal_names_the_point_and_what_it_would_hit_unless_that_is_to_be_touched():
    rig = lay(PEAR)
    (pear,) = rig.truth()
    point = (0.55, 0.13, pear.solid.top + 0.005)
    said = rig.run(lambda: rig.arms.move_hand(point, orientation=FINGERS_DOWN))
    assert said == "I cannot move my hand to x 0.55, y 0.13, z 0.87 without hitting the pear."
    assert not rig.run(lambda: rig.arms.move_hand(point, orientation=FINGERS_DOWN, touching=pear))


def test_a_labs_skill_can_grasp_turn_and_release():
    rig = lay(("wooden block", 0.5, 0.3))

    async def show():
        await rig.arms.grasp(rig.objects()[0])
        await rig.arms.carry((0.55, 0.2, 1.1), Orientation(fingers=(1, 0, 0), palm=(0, -1, 0)))
        assert math.dist(place(rig), (0.55, 0.2, 1.1)) < 0.03
        await rig.arms.carry((0.6, 0.1, TABLE_Z + 0.04))
        await rig.arms.release()

    assert rig.run(show) == "" and math.dist(place(rig)[:2], (0.6, 0.1)) < 0.04 and at_rest(rig)
