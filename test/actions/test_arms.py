"""Planning and moving the arms, against the physics. Time is virtual."""

import asyncio
import json
import math
from dataclasses import replace

import numpy as np
import pytest
from fakes import run_virtually
from PIL import Image
from rig import SETTINGS, Rig, miss, things

from nicol_actions.arms import pushes
from nicol_actions.arms.distance import Swept
from nicol_actions.arms.hand import fingertips
from nicol_actions.arms.passage import Obstacle
from nicol_actions.arms.plan import FLAT
from nicol_actions.arms.planner import MotionPlanner
from nicol_actions.arms.pushes import strokes
from nicol_actions.arms.workspace import Workspace, box_around
from nicol_actions.motion import move
from nicol_actions.timing import Limits, timed
from nicol_actions.wave import wave
from nicol_bench.__main__ import run as bench
from nicol_bench.motion import reach, run
from nicol_bench.motion.tables import TrialTable, random_tables
from nicol_core.body import ARMS, HEAD, REST, SIDES
from nicol_core.errors import NicolError
from nicol_core.kinematics import Kinematics
from nicol_core.scene import SEATED_FACE, TableObject
from nicol_core.skills import HaltError, SkillError
from nicol_drivers.sim import props

pytestmark = pytest.mark.slow

LEFT = ARMS["left"]


def shifts(rig, before):
    return np.subtract(*([o.position for o in each] for each in (rig.objects(), before)))


@pytest.mark.models
@pytest.mark.parametrize(
    ("name", "x", "y"),
    [
        ("lemon", 0.5, 0.0),
        ("apple", 0.62, 0.5),
        ("banana", 0.48, -0.42),
        ("red bowl", 0.6, 0.3),
        ("tomato soup can", 0.41, -0.2),
    ],
)
def test_give_pushes_only_that_object_towards_the_user(name, x, y):
    rig = Rig((name, x, y), ("pear", 0.6, y - 0.25 if y > 0 else y + 0.25))
    before = rig.objects()
    rig.run(rig.arms.push(before[0]))
    pushed, other = shifts(rig, before)
    assert 0.1 < pushed[0] < 0.22 and abs(pushed[1]) < 0.05 and abs(pushed[2]) < 0.02
    assert np.linalg.norm(other) < 0.005 and rig.at_rest() and rig.touched() == {"prop0"}
    assert y == 0 or rig.sent[0].joints == ARMS["left" if y > 0 else "right"].joints


@pytest.mark.parametrize("other", [("apple", 0.63, 0.1), ("apple", 0.35, 0.0)])
def test_a_push_finds_its_way_past_a_neighbour(other):
    rig = Rig(("lemon", 0.5, 0), other)
    before = rig.objects()
    rig.run(rig.arms.push(before[0]))
    pushed, neighbour = shifts(rig, before)
    assert pushed[0] > 0.1 and np.linalg.norm(neighbour) < 0.002 and rig.touched() == {"prop0"}


def test_a_long_thing_is_given_room_to_turn():
    pen = TableObject("1", "pen", (0.5, 0.0, 0.81), (0.2, 0.05, 0.02))
    ball = TableObject("2", "ball", (0.66, 0.15, 0.83), (0.07,) * 3)
    assert strokes(pen, [ball])[0].heading[1] < 0 == strokes(pen, [])[0].heading[1]


@pytest.mark.parametrize(
    ("objects", "reason"),
    [
        ([("lemon", 0.9, 0)], "already on your side"),
        ([("lemon", 0.78, 0.93)], "reach"),
        ([("lemon", 0.5, 0), ("apple", 0.62, 0.01)], "apple is in the way"),
        ([("lemon", 0.55, 0), ("apple", 0.46, 0)], "hitting the apple"),
    ],
)
def test_an_impossible_push_is_refused_before_anything_moves(objects, reason):
    rig = Rig(*objects)
    with pytest.raises(SkillError, match=reason):
        rig.run(rig.arms.push(rig.objects()[0]))
    assert rig.sent == []


def test_a_thing_without_a_name_is_in_the_way_too():
    rig = Rig(("lemon", 0.5, 0))
    rig.unnamed = lambda: [TableObject("9", "", (0.62, 0.0, 0.83), (0.06, 0.06, 0.06))]
    with pytest.raises(SkillError, match="Something on the table is in the way of the lemon"):
        rig.run(rig.arms.push(rig.objects()[0]))


@pytest.mark.parametrize("place", [(math.nan, 0, 0.8), (1e300, 0, 0.8)])
def test_a_place_that_is_none_is_refused(place):
    rig = Rig()
    with pytest.raises(SkillError, match="cannot tell where"):
        rig.run(rig.arms.point_at(place, "it"))


def test_no_part_of_an_arm_enters_the_users_zone():
    rig = Rig(("lemon", 0.55, 0.2), zone=[0.55, -2, 0, 3, 2, 3])
    with pytest.raises(SkillError, match="reaching into your space"):
        rig.run(rig.arms.push(rig.objects()[0]))
    rig.run(rig.arms.point_at((0.85, 0.3, 0.83), "it"))
    kinematics = Kinematics()
    for posture in rig.sent[0].positions:
        kinematics.set(LEFT.named(posture))
        assert fingertips(kinematics, "left")[0] < 0.55


@pytest.mark.parametrize("zone", [[1, 0, 0, 1, 2, 2], [0, -2, 0, 3, 2, 3]])
def test_a_zone_without_room_inside_or_outside_is_refused(zone):
    with pytest.raises(NicolError, match="user_zone"):
        MotionPlanner(zone)


def test_the_check_knows_table_frame_head_both_arms_and_obstacles():
    box = Obstacle("the box", (0.5, 0.3, 1.0), (0.2, 0.2, 0.2))
    space, random, found = Workspace([box]), np.random.default_rng(0), set()
    assert not any(space.touched(side, np.r_[ARMS[side].rest, FLAT]) for side in SIDES)
    for posture in random.uniform(*space.limits(LEFT.joints), (4000, 8)):
        found.update(space.touched("left", np.r_[posture, FLAT]))
    assert found >= {box, "the table", "the frame", "my head", "my body", "my other arm"}


@pytest.mark.parametrize("link", ["link3", "link4", "link5", "link6", "forearm", "palm", "Itip"])
def test_every_link_is_held_against_obstacles(link):
    space = Workspace([])
    (shape, *_) = np.flatnonzero(space.model.geom_bodyid == space.model.body(f"l_{link}").id)
    box = Obstacle("a speck", tuple(space.data.geom_xpos[shape]), (0.002,) * 3)
    assert Workspace([box]).touched("left", np.r_[LEFT.rest, FLAT]).keys() == {box}


def test_a_way_is_found_around_a_tall_thing():
    rig = Rig()
    point, kinematics = (0.8, 0.0, 0.83), Kinematics()
    planner = MotionPlanner(SETTINGS.user_zone)
    straight = planner.point(point, "it", [])
    kinematics.set(ARMS[straight.side].named(straight.legs[0].path[:, :8].mean(axis=0)))
    x, y, z = fingertips(kinematics, straight.side)
    vase = TableObject("v", "vase", (x, y, 0.9), (0.05, 0.05, z - 0.79))
    around = planner.point(point, "it", [vase])
    assert around.side == straight.side and len(around.legs[0].path) > 2
    rig.objects = lambda: [vase]
    rig.run(rig.arms.point_at(point, "it"))
    assert rig.at_rest() and not rig.touched()


class Detour:
    """A router that goes by way of one posture."""

    def __init__(self, change):
        self.change, self.passages = change, []

    def route(self, passage):
        self.passages.append(passage)
        start = ARMS[passage.side].pick(passage.start)
        return np.array([start, (start + passage.goal) / 2 + self.change, passage.goal])


def test_another_planners_way_is_followed_only_if_it_passes_the_check():
    rig = Rig(("lemon", 0.5, 0.3), router=(router := Detour([0, 0, 0, 0, 0, 2, 0, 0])))
    rig.run(rig.arms.point_at((0.7, 0.3, 0.83), "it"))
    assert rig.sent[0].positions[:, 5].max() > 1.5
    assert [box.name for box in router.passages[0].obstacles] == ["your space", "the lemon"]
    for change in ([0, 0, 0, 0, 0, 9, 0, 0], [math.nan] * 8):
        rig = Rig(router=Detour(change))
        with pytest.raises(SkillError):
            rig.run(rig.arms.point_at((0.7, 0.3, 0.83), "it"))
        assert rig.sent == []


def test_the_eyes_go_to_the_object_before_the_hand_and_then_to_where_it_goes():
    rig = Rig(("lemon", 0.5, 0.2))
    rig.run(rig.arms.push(lemon := rig.objects()[0]))
    (first, start), (_, end) = rig.glances
    assert (first, start) == (0, lemon.position)
    assert math.dist(end, rig.objects()[0].position) < 0.05


def test_a_push_that_misses_is_reported():
    rig = Rig(("lemon", 0.5, 0.3))
    wrong = [replace(rig.objects()[0], position=(0.5, -0.2, 0.83))]
    rig.objects = lambda: wrong
    with pytest.raises(SkillError, match="hardly moved"):
        rig.run(rig.arms.push(wrong[0]))


def test_a_push_whose_outcome_is_not_seen_must_not_be_tried_again():
    rig = Rig(("lemon", 0.5, 0.3))

    async def nothing():
        return []

    rig.next_look = nothing
    with pytest.raises(HaltError, match="cannot see where it went"):
        rig.run(rig.arms.push(rig.objects()[0]))


def test_an_object_that_has_gone_is_not_pushed():
    rig = Rig(("lemon", 0.5, 0))
    lemon = rig.objects()[0]
    rig.world.set_objects([])
    with pytest.raises(SkillError, match="cannot see the lemon"):
        rig.run(rig.arms.push(lemon))
    assert rig.sent == []


def test_a_dry_run_claims_nothing():
    rig = Rig()
    rig.dry_run = True
    with pytest.raises(SkillError, match="dry run"):
        rig.run(rig.arms.point_at((0.6, 0, 0.8), "it"))
    assert rig.sent and rig.at_rest()


@pytest.mark.parametrize(
    "point", [(0.3, 0, 0.83), (0.85, 0.7, 0.83), (0.5, -0.5, 0.83), SEATED_FACE]
)
def test_the_finger_points_at_the_target(point):
    plan, kinematics = MotionPlanner(SETTINGS.user_zone).point(point, "it", []), Kinematics()
    (arm, hand), posture = plan.groups, plan.legs[0].path[-1]
    kinematics.set(arm.named(posture[:8]) | hand.named(posture[8:]))
    knuckle, tip = (kinematics.position(f"{plan.side[0]}_I{p}") for p in ("proximal", "tip"))
    assert miss(knuckle, tip, point) < 0.005


def test_a_finger_that_stays_bent_has_not_pointed():
    rig = Rig()
    joints = rig.joints
    rig.joints = lambda: joints() | {"l_jointI1": 0.2, "l_jointI2": 0.2}
    with pytest.raises(SkillError, match="finger was off"):
        rig.run(rig.arms.point_at((0.8, 0.3, 0.83), "it"))


@pytest.mark.parametrize("after", [0.8, 2.0, 3.0, 4.0])
def test_a_cancelled_push_holds_still_and_the_next_goal_works(after):
    rig = Rig(("lemon", 0.45, 0.1))

    async def scenario():
        task = asyncio.create_task(rig.arms.push(rig.objects()[0]))
        while not rig.sent:
            await asyncio.sleep(0.1)
        await asyncio.sleep(after)
        task.cancel()
        await asyncio.sleep(0.1)
        held = rig.joints()
        await asyncio.sleep(2)
        assert not rig.at_rest() and rig.joints() == pytest.approx(held, abs=0.005)
        await rig.arms.point_at(SEATED_FACE, "you")

    rig.run(scenario())
    assert rig.at_rest() and rig.touched() <= {"prop0"}


def block(name, x, y, size=(0.07, 0.07, 0.07)):
    return TableObject(name, name, (x, y, 0.8 + size[2] / 2), size)


@pytest.mark.parametrize("pushed", [0.06, 0.155])
def test_after_a_stop_the_arm_leaves_a_tall_thing_standing_that_it_hides(monkeypatch, pushed):
    hull = props.PROPS["tomato soup can"].hull
    monkeypatch.setattr(props.Prop, "hull", hull * (1, 1, 2.6))
    rig = Rig(("tomato soup can", 0.5, 0.2))
    seen = rig.objects()
    rig.objects = lambda: seen

    async def scenario():
        task = asyncio.create_task(rig.arms.push(seen[0]))
        while rig.world.boxes()[0].position[0] < 0.5 + pushed and not task.done():
            await asyncio.sleep(0.02)
        task.cancel()
        await asyncio.sleep(2)
        left = rig.world.boxes()[0].position
        await rig.arms.point_at((0.8, 0.0, 0.8), "it")
        return left

    left = rig.run(scenario())
    assert rig.at_rest() and left[2] > 0.9
    assert math.dist(left, rig.world.boxes()[0].position) < 0.01


def test_a_stopped_hand_does_not_go_deeper_into_what_it_is_near():
    planner, lemon = MotionPlanner(SETTINGS.user_zone), block("lemon", 0.55, 0.2)
    stroke = next(leg for leg in planner.push(lemon, []).legs if leg.gaze).path[0]
    joints = REST | LEFT.named(stroke[:8])
    for x in np.arange(0.35, 0.5, 0.002):  # until it just grazes the back of the hand
        space = Workspace([box := box_around(glass := block("glass", x, 0.2))])
        if space.touched("left", stroke):
            break
    plan = planner.come_back(["left"], joints, [glass])
    postures = np.vstack([leg.postures() for leg in plan.legs])
    assert max(space.touched("left", each).get(box, -1) for each in postures) < 0.003


def test_one_arm_makes_way_for_the_other_and_a_barred_way_back_is_named():
    planner, vase = MotionPlanner(SETTINGS.user_zone), block("vase", 0.48, 0.52, (0.08, 0.08, 0.35))
    joints = dict(REST)
    for y in (0.5, -0.5):
        plan = planner.point((0.8, y, 0.8), "it", [])
        joints |= ARMS[plan.side].named(plan.legs[0].path[-1, :8])
    assert planner.come_back(SIDES, joints, [vase]).side == "right"
    with pytest.raises(SkillError, match="bring my left arm back without hitting the vase"):
        planner.come_back(["left"], joints, [vase])


def test_an_arm_that_was_stopped_near_rest_keeps_to_the_checked_curve():
    rig = Rig()
    rig.world._build([], REST | LEFT.named(np.add(LEFT.rest, 0.045)), [])
    rig.world.hold()
    rig.run(rig.arms.point_at(point := (0.8, 0.3, 0.83), "it"))
    start, end = MotionPlanner(SETTINGS.user_zone).point(point, "it", []).legs[0].path[:, :8]
    checked = np.linspace(start, end, 1000)
    out = rig.sent[-4].positions
    assert max(np.abs(checked - each).max(axis=1).min() for each in out) < 0.005


def test_a_hopeless_push_is_given_up_after_a_few_searches(monkeypatch):
    searches, transit = [], pushes.transit
    monkeypatch.setattr(pushes, "transit", lambda *a: searches.append(a) or transit(*a))
    vases = [block("vase", 0.48, y, (0.08, 0.08, 0.35)) for y in (0.52, -0.52)]
    with pytest.raises(SkillError, match="hitting the vase"):
        MotionPlanner(SETTINGS.user_zone).push(block("lemon", 0.5, 0.1), vases)
    assert len(searches) == 4


def test_a_thing_that_lies_on_another_is_avoided_up_to_its_top():
    box = box_around(TableObject("a", "apple", (0.5, 0.0, 1.0), (0.07, 0.07, 0.07)))
    assert box.centre[2] + box.size[2] / 2 == pytest.approx(1.05)


def test_the_room_for_a_hand_counts_from_the_rim_of_what_is_pushed():
    plan = MotionPlanner(SETTINGS.user_zone).push(block("bowl", 0.5, 0.2, (0.16, 0.16, 0.06)), [])
    hand = np.add(plan.lane[-1], (0.18, 0, 0)).tolist()
    assert Swept(plan, Kinematics()).distance([hand]) == pytest.approx(0.1, abs=0.005)


def test_an_arm_comes_to_rest_untouched_from_wherever_it_is_left():
    space, random, tried = Workspace([]), np.random.default_rng(0), 0
    for posture in random.uniform(*space.limits(LEFT.joints), (12, 8)):
        if not space.touched("left", np.r_[posture, FLAT]) and fingertips(space, "left")[2] > 0.9:
            rig, tried = Rig(), tried + 1
            rig.world._build([], REST | LEFT.named(posture), [])
            rig.world.hold()
            rig.run(rig.arms.move_hand((0.55, -0.4, 1.3)))
            assert rig.at_rest() and not rig.touched()
    assert tried >= 4


@pytest.mark.parametrize(
    ("when", "outcome"), [("always", "in my way"), ("pushing", "came close"), ("at first", None)]
)
def test_a_hand_in_the_lane_halts_a_push_or_delays_it(when, outcome):
    rig, hand = Rig(("lemon", 0.5, 0.2)), (0.68, 0.2, 0.84)

    async def report():
        while True:
            early = asyncio.get_running_loop().time() < 1
            there = {"always": True, "pushing": len(rig.glances) > 1, "at first": early}[when]
            rig.user.see(SEATED_FACE, hand if there else (1.0, -0.3, 0.85))
            await asyncio.sleep(0.07)

    async def scenario():
        reporting = asyncio.create_task(report())
        try:
            await rig.arms.push(rig.objects()[0])
        except HaltError as error:
            return str(error)
        finally:
            await asyncio.sleep(2)
            reporting.cancel()

    said, moved = rig.run(scenario()), rig.objects()[0].position[0] - 0.5
    assert (outcome in said and moved < 0.02) if outcome else (said is None and moved > 0.1)
    assert bool(rig.sent) == (when != "always")


def test_a_body_that_does_not_follow_is_noticed():
    rig = Rig()
    rig.send = lambda group, trajectory: None
    with pytest.raises(SkillError, match="could not finish"):
        rig.run(rig.arms.point_at(SEATED_FACE, "you"))


def test_an_arm_that_leaves_its_path_is_held():
    rig = Rig()
    joints = rig.joints
    rig.joints = lambda: joints() | ({"l_joint4": 0.3} if joints()["l_joint6"] > 0.5 else {})
    with pytest.raises(SkillError, match="off my path"):
        rig.run(move(rig, [LEFT], np.add(LEFT.rest, [0, 0, 0, 0, 0, 2, 0, 0]), Limits(1.8)))
    rig.world.advance(2)
    assert joints()["l_joint6"] < 0.7


def test_when_joint_states_end_the_arm_holds_where_it_really_is():
    rig, last = Rig(), {}

    def joints():
        if asyncio.get_running_loop().time() < 1:
            return rig.world.joints()
        last.update(rig.world.joints())
        raise SkillError("No joint states.")

    rig.joints = joints
    with pytest.raises(SkillError):
        rig.run(move(rig, [LEFT], np.add(LEFT.rest, [0, 0, 0, 0, 0, 2, 0, 0]), Limits(1.8)))
    rig.world.advance(2)
    assert last["l_joint6"] > 0.5 and rig.world.joints() == pytest.approx(last, abs=0.01)


@pytest.mark.parametrize("limits", [Limits(1.0, 100.0), Limits(100.0, 1.0)])
def test_a_trajectory_keeps_to_its_limits_through_a_corner_and_ends_gently(limits):
    path = np.array([[0, 0], [1, 0.2], [1.0, 1]])
    trajectory = timed([HEAD], path, limits)[HEAD]
    speeds = np.diff(trajectory.positions, axis=0) / trajectory.times[0]
    jolts = np.diff(speeds, axis=0) / trajectory.times[0]
    used = max(np.abs(speeds).max() / limits.speed, np.abs(jolts).max() / limits.acceleration)
    assert 0.7 < used <= 1.001 and np.abs(speeds[[0, -1]]).max() < 0.02
    assert trajectory.positions.max() <= 1 + 1e-9


def test_wave_swings_a_raised_hand_and_returns_to_rest():
    rig = Rig(("lemon", 0.55, -0.3))
    kinematics, tips = Kinematics(), []

    def watch(seconds):
        rig.world.advance(seconds)
        kinematics.set(rig.joints())
        tips.append(kinematics.position("r_Itip").copy())

    run_virtually(wave.function(rig.arms), watch)
    raised = np.array([tip for tip in tips if tip[2] > 1.3])
    assert np.ptp(raised[:, 1]) > 0.18 and rig.at_rest()
    with pytest.raises(SkillError, match=r"x 2.00, y 0.00, z 1.20, my right hand .* cm short"):
        rig.run(rig.arms.move_hand((2.0, 0.0, 1.2)))


@pytest.mark.models
def test_the_benchmarks_tables_are_as_it_says():
    for table in random_tables(30, seed=1):
        places = [thing.position[:2] for thing in table.things]
        assert 3 <= len(places) <= 6 and 0.4 <= places[0][0] <= 0.62 and abs(places[0][1]) <= 0.5
        assert all(math.dist(a, b) >= 0.15 for i, a in enumerate(places) for b in places[:i])


def test_the_benchmark_sees_a_refusal_and_a_contact(monkeypatch):
    table = TrialTable(things(("lemon", 0.5, 0), ("apple", 0.6, 0)), [0, 0], 0)
    monkeypatch.setattr(run, "random_tables", lambda *_: [table])

    class Blind(MotionPlanner):
        def push(self, target, objects):
            return super().push(target, [])

        def point(self, *_, **__):
            raise SkillError("No.")

    pushing = replace(SETTINGS, grasp="never")
    point, give = run.try_tables(Blind(SETTINGS.user_zone), pushing, 1, seed=1)
    assert (point["ok"], point["refused"], point["said"]) == (False, True, "No.")
    assert ("prop0", "prop1") in give["contacts"]


@pytest.mark.ros
def test_the_benchmark_scores_draws_and_stops_through_ros(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(reach, "_CELL", 0.25)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    picture = tmp_path / "reach.png"
    assert bench(["motion", "--tables", "2", "--json", "--output", str(picture)]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["point"]["success"] == 1 and result["give"]["median_moved_cm"] > 10
    assert result["pick"]["success"] == result["put in"]["success"] == 1
    assert result["trials_with_unintended_contact"] == 0 and result["stop"]["median_ms"] > 0
    assert result["peak"]["speed"] <= 1.8 and result["peak"]["acceleration"] <= 6
    assert Image.open(picture).width > 500


@pytest.mark.parametrize("skill", ["push", "point_at_object"])
@pytest.mark.parametrize(("seen", "words"), [(True, "so I stopped"), (False, "where")])
def test_an_object_that_is_moved_away_as_the_arm_sets_out_is_no_success(skill, seen, words):
    rig = Rig(("lemon", 0.5, 0.0))
    (lemon,) = rig.objects()
    if not seen:  # until the look after the motion
        rig.objects = lambda: [lemon]

        async def next_look():
            return rig.world.boxes()

        rig.next_look = next_look

    async def meddle():
        asyncio.get_running_loop().call_later(0.6, rig.world.move_object, lemon.id, 0.75, 0.4)
        await getattr(rig.arms, skill)(lemon)

    with pytest.raises(HaltError, match=words):
        rig.run(meddle())


def test_a_lane_is_looked_at_again_before_it_is_called_blocked():
    rig = Rig(("lemon", 0.5, 0), ("apple", 0.62, 0.01))
    known = rig.objects()
    rig.world.remove_object(known[1].id)
    rig.objects = lambda: list(known)

    async def next_look():
        known[:] = rig.world.boxes()
        return known

    rig.next_look = next_look
    rig.run(rig.arms.push(known[0]))
    assert rig.world.boxes()[0].position[0] > 0.6


@pytest.mark.parametrize("simulated", [False, True])
def test_only_a_simulated_body_may_be_late_with_its_joints(simulated):
    rig = Rig()
    rig.simulated, rest = simulated, rig.joints()
    rig.joints = lambda: rest if asyncio.get_running_loop().time() < 6 else rig.world.joints()
    motion = move(rig, [LEFT], np.add(LEFT.rest, [0, 0, 0, 0, 0, 1, 0, 0]), Limits(1.8))
    if simulated:
        rig.run(motion)
        assert not all(abs(rig.world.joints()[name] - rest[name]) < 0.9 for name in rest)
    else:
        with pytest.raises(HaltError, match="could not finish"):
            rig.run(motion)
