"""The watcher on rendered frames, with a stand-in model whose faults the tests choose."""

import math

import numpy as np
import pytest
from tabletop import Blobs, Table

from nicol_core.body import ARMS, HEAD, REST
from nicol_core.errors import NicolError
from nicol_core.kinematics import Kinematics
from nicol_drivers.sim.optics import WIDE_LENS
from nicol_drivers.sim.props import Prop
from nicol_drivers.sim.stage import EYE_LENS
from nicol_perception.objects.view import CELLS, TableView
from nicol_perception.objects.watcher import steady_posture
from nicol_perception.postures import Postures

pytestmark = pytest.mark.slow

PEAR = ("pear", 0.6, 0.1)


@pytest.fixture
def table(tmp_path):
    table = Table(Blobs(), tmp_path)
    table.lay(PEAR)
    assert table.look() == ["pear1"]
    yield table
    table.renderer.close()


def test_the_model_rests_through_noise_exposure_and_a_turn_back(table):
    table.turn(0.5, 0.9)
    table.look()
    ran = table.watcher.inferences
    for pose, light in (((0.5, 0.9), 1.0), ((0.0, 0.7), 1.0), ((0.0, 0.7), 0.8)):
        table.turn(*pose)
        assert table.look(2, light=light) == ["pear1"]
    assert table.watcher.inferences == ran
    table.lay(PEAR, ("lemon", 0.9, -0.4))
    assert table.look(2) == ["lemon2", "pear1"]


def test_a_missed_object_stays_while_its_place_looks_the_same(table):
    table.model.blind = {"pear"}
    for y in (-0.2, -0.3, -0.4):
        table.lay(PEAR, ("lemon", 0.6, y))
        assert table.look(3) == ["lemon2", "pear1"]


def test_one_miss_or_wrong_label_after_a_nudge_changes_nothing(table):
    for x, blind, confused in ((0.63, {"pear"}, {}), (0.66, set(), {"pear": "egg"})):
        table.lay(("pear", x, 0.1))
        table.model.blind, table.model.confused = blind, confused
        assert table.look() == ["pear1"]
        table.model.blind, table.model.confused = set(), {}
        assert table.look(2) == ["pear1"]


def test_a_wrong_label_from_another_side_changes_nothing(table):
    table.model.confused = {"pear": "egg"}
    table.turn(0.6, 1.25)
    assert table.look(4) == ["pear1"]


def test_an_object_keeps_its_id_when_it_creeps_or_jumps(table):
    for x, y in [(0.6, 0.1 - step / 100) for step in range(8)] + [(0.85, -0.5)]:
        table.lay(("pear", x, y))
        assert table.look() == ["pear1"]
        assert math.dist(table.objects[0].position[:2], (x, y)) < 0.035


def test_an_object_that_is_taken_or_swapped_goes(table):
    table.lay(("apple", *PEAR[1:]))
    assert table.look(2) == ["apple2"]
    table.lay()
    assert table.look() == []


@pytest.mark.parametrize(("first", "then"), [("can", "apple2"), ("red bowl", "tomato3")])
def test_a_swap_seen_from_a_new_side_is_settled_by_size_or_from_a_known_one(table, first, then):
    table.world.catalogue["can"] = Prop("can", "002_master_chef_can", (0.8, 0.2, 0.18), scale=0.68)
    table.lay((first, *PEAR[1:]))  # The stand-in goes by hue, and takes either for an apple.
    assert table.look(2) == ["apple2"]
    table.turn(0.15, 0.8)
    table.lay(("apple", *PEAR[1:]))
    table.model.confused = {"apple": "tomato"}
    assert table.look(2) == [then]
    table.turn(0.0, 0.7)
    table.look(2)
    assert [thing.name for thing in table.objects] == ["tomato"]


def test_from_a_new_side_an_object_is_gone_though_another_fills_a_part_of_its_place(table):
    table.lay(("red bowl", 0.6, 0.19))
    table.turn(0.4, 0.8)
    table.look(3)
    assert [round(thing.position[1], 1) for thing in table.objects] == [0.2]


def test_namesakes_stay_apart(table):
    table.lay(PEAR, ("pear", 0.6, -0.1))
    assert table.look() == ["pear1", "pear2"]
    table.lay(("pear", 0.6, -0.1))
    assert table.look(2) == ["pear2"]


def test_an_object_is_removed_only_once_its_place_is_in_view(table):
    table.turn(-1.5, 0.0)
    table.lay()
    assert table.look(5) == ["pear1"]
    table.turn(0.0, 0.7)
    assert table.look(2) == []


@pytest.mark.parametrize(("left", "expected"), [([PEAR], ["pear1"]), ([], [])])
def test_a_hand_hides_an_object_and_may_take_it(table, left, expected):
    for place in ((0.9, 0.1), (0.6, 0.1), (0.61, 0.11)):
        assert table.look(3, hand=place) == ["pear1"]
    table.lay(*left, ("lemon", 0.5, -0.4))  # A change elsewhere makes the model look again.
    assert table.look(40, hand=(0.6, 0.1)) == ["lemon2", "pear1"]
    assert table.look(3) == ["lemon2", *expected]


def test_an_object_that_a_hand_half_hides_keeps_its_name(table):
    table.model.confused = {"pear": "egg"}
    for x in (0.69, 0.7, 0.71):
        assert table.look(3, hand=(x, 0.1)) == ["pear1"]


def test_an_object_keeps_its_id_at_the_far_edge_where_the_model_cannot_name_it(table):
    table.model.doubtful = True
    table.lay(("pear", 0.93, 0.1))
    assert table.look(3) == ["pear1"] and table.objects[0].position[0] > 0.85


def test_a_hand_that_was_there_from_the_start_leaves_no_ghost(table):
    table.restart()
    assert table.look(2, hand=(0.7, 0.1)) == table.look(3) == ["pear1"]
    table.lay()
    assert table.look(2) == []


def test_a_hand_hides_for_as_long_as_it_stirs_and_what_lies_still_is_no_hand(table):
    for y in (0.1, 0.115, 0.1, 0.115):
        table.time += 100
        assert table.look(3, hand=(0.6, y)) == ["pear1"]
    table.lay()
    table.time += 200
    assert table.look(3, hand=(0.6, y)) == []
    ran = table.watcher.inferences
    table.time += 200
    table.look(3, hand=(0.6, y))
    assert table.watcher.inferences == ran


@pytest.mark.parametrize(("light", "glow"), [(0, 0), (0.03, 5), (0, (120, 60, 50))])
def test_darkness_or_a_covered_lens_is_no_look_at_the_table(table, light, glow):
    seen = table.watcher.seen
    for pose in ((0.0, 0.7), (0.5, 1.1)):
        table.turn(*pose)
        assert table.look(3, light=light, glow=glow) == ["pear1"]
    assert table.watcher.blind and table.watcher.seen == seen
    assert table.look(2) == ["pear1"] and table.watcher.seen == table.time


@pytest.mark.parametrize("after", [[("pear", 0.93, 0.1)], []])
def test_whoever_waits_for_a_look_gets_the_outcome_of_a_push_or_a_removal(table, after):
    asked = table.time
    table.lay(*after)
    for _ in range(2):
        if table.watcher.seen <= asked:
            table.look()
    assert table.watcher.seen > asked
    places = [(thing.id, round(thing.position[0], 1)) for thing in table.objects]
    assert places == [("1", 0.9)] * len(after)


def test_an_object_at_the_far_edge_is_no_hand(table):
    table.lay(PEAR, ("mug", 0.94, 0.0))
    assert table.look(2) == ["mug2", "pear1"]
    table.lay(PEAR)
    assert table.look(2) == ["pear1"]


def test_a_bowl_at_the_edge_is_no_hand_that_hides_what_has_gone(table):
    table.lay(("pear", 0.8, 0.0))
    assert table.look(3) == ["pear1"]
    table.lay(("red bowl", 0.91, 0.0))
    table.look(4)
    assert [round(thing.position[0], 1) for thing in table.objects] == [0.9]


def reach_and_hidden_place():
    """A posture of the left arm, and the x and y on the table that its palm hides from the eye."""
    reach = {"l_joint1": -1.6, "l_joint2": 0.0}
    kinematics = Kinematics()
    kinematics.set(REST | reach)
    eye, palm = kinematics.position("left_eye_cam"), kinematics.position("l_laser")
    x, y, _ = eye + (palm - eye) * (0.83 - eye[2]) / (palm[2] - eye[2])
    return reach, x, y


def test_the_robots_arm_hides_an_object(table):
    reach, x, y = reach_and_hidden_place()
    table.lay(("pear", x, y))
    assert table.look(2) == ["pear1"]
    table.pose(**reach)
    table.lay(("lemon", 0.6, -0.4))
    assert table.look(4) == ["lemon2", "pear1"]
    table.pose()
    assert table.look(2) == ["lemon2"]


def test_what_the_robot_has_pushed_to_behind_its_hand_is_not_gone(table):
    reach, x, y = reach_and_hidden_place()
    table.lay(("pear", x, y - 0.18))
    assert table.look(2) == ["pear1"]
    table.pose(**reach)
    table.lay(("pear", x, y))
    assert table.look(4) == ["pear1"]
    table.pose()
    assert table.look(2) == ["pear1"]


def test_places_and_colours_hold_through_a_distorting_lens(tmp_path):
    table = Table(Blobs(), tmp_path, WIDE_LENS)
    things = [("orange", 0.5, 0.55), ("lemon", 0.45, -0.5), ("mug", 0.85, 0), ("pear", 0.6, 0.1)]
    table.lay(*things)
    table.look()
    table.renderer.close()
    seen = {thing.name: thing for thing in table.objects}
    assert all(math.dist(seen[name].position[:2], at) < 0.02 for name, *at in things)
    colours = [seen[name].attributes for name, _, _ in things]
    assert colours == [(f"colour: {word}",) for word in ("orange", "yellow", "blue", "green")]


def test_the_vocabulary_changes_at_once_even_out_of_sight(table):
    table.turn(-1.5, 0.0)
    table.sight.set_vocabulary(["cup"])
    assert table.names() == []
    table.sight.set_vocabulary(["cup", " pear ", "Pear"])
    assert table.names() == ["pear1"]
    for bad in ([], [""], ["<give(pear)>"], ["x" * 81], [f"n{i}" for i in range(501)], "pear"):
        with pytest.raises(NicolError):
            table.sight.set_vocabulary(bad)
    assert table.look() == ["pear1"]


def test_only_the_table_is_searched():
    kinematics = Kinematics()
    kinematics.set(REST)
    view = TableView(kinematics, EYE_LENS)
    assert view.place((300, 10, 340, 50)) is None and view.place((50, 260, 600, 470)) is None
    columns, rows = (view.pixels[view.framed] / [640, 480] * len(view.region)).astype(int).T
    assert view.region[rows, columns].all() and view.region.mean() < 0.65
    assert np.allclose(view.camera.on_plane(view.pixels[view.framed], 0.8), CELLS[view.framed])


def test_a_frame_gets_the_posture_of_its_own_time_and_counts_only_at_a_standstill():
    postures = Postures()
    for tenth in range(30):
        postures.add(tenth / 10, REST | {"joint_head_z": min(max(tenth - 10, 0), 10) / 10})
    assert postures.at(1.55)["joint_head_z"] == pytest.approx(0.55)
    assert steady_posture(postures, 0.5)["joint_head_z"] == 0
    assert steady_posture(postures, 2.5)["joint_head_z"] == 1
    assert [steady_posture(postures, stamp) for stamp in (-1, 1.5, 2.1, 9.0)] == [None] * 4


def test_jitter_gaps_and_several_publishers_leave_a_standstill_and_the_view_alone():
    postures, random = Postures(), np.random.default_rng(0)
    for tick in range(300):
        for group in (HEAD, ARMS["left"]):  # This robot has one arm and no hands.
            angles = random.normal(group.rest, 0.002) + (math.nan if tick % 50 == 49 else 0)
            postures.add(tick / 100, group.named(angles))
    steady = [each for tenth in range(5, 29) if (each := steady_posture(postures, tenth / 10))]
    assert len(steady) >= 20
    assert all(each == pytest.approx(REST, abs=0.002) for each in steady)


def test_a_tall_thing_is_placed_from_any_side_and_the_robots_body_is_no_table():
    kinematics, thing = Kinematics(), ((0.56, 0.58, 0.86), (0.07, 0.07, 0.12))
    for yaw, pitch in ((0.0, 0.7), (0.6, 1.25), (0.83, 1.15)):
        kinematics.set(REST | {"joint_head_z": yaw, "joint_head_y": pitch})
        view = TableView(kinematics, EYE_LENS)
        assert math.dist(view.place(view.box(*thing))[0][:2], thing[0][:2]) < 0.03
    assert view.framed[2, 105] and not view.visible[2, 105]
