"""Editing the simulated table, and the model that the page draws. Time is virtual."""

import itertools
import json
import math
import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from nicol_console.stage_model import LAYING_AREA, prop_model, stage_model
from nicol_core.body import EYE_FRAME, HEAD, REST, Trajectory
from nicol_core.camera import Camera
from nicol_core.errors import NicolError
from nicol_core.kinematics import Kinematics
from nicol_core.scene import TABLE_Z, TableObject
from nicol_drivers.sim.placing import MARGIN
from nicol_drivers.sim.props import MAX_PROPS, PROPS
from nicol_drivers.sim.stage import EYE_LENS
from nicol_drivers.sim.world import World

pytestmark = pytest.mark.slow

TABLE = (("banana", 0.52, 0.38), ("pear", 0.55, 0.13), ("lemon", 0.52, -0.1))


@pytest.fixture
def world():
    world = World([])
    world.set_objects([TableObject("", name, (x, y, 0)) for name, x, y in TABLE], [1.0, 0.0, 0.0])
    world.advance(10)  # A lemon rocks for some seconds.
    return world


def test_ids_last_and_are_not_used_again(world):
    banana, _, lemon = world.poses()
    world.remove_object("prop1")
    apple = world.add_object("Apple", 0.7, 0.0)
    world.remove_object(apple)
    bowl = world.add_object("red_bowl", 0.7, 0.0)
    assert len({"prop0", "prop1", "prop2", apple, bowl}) == 5
    for now, before in zip(world.poses(), (banana, lemon), strict=False):
        assert (now.id, now.attributes) == (before.id, before.attributes)
        assert now.position == pytest.approx(before.position, abs=1e-5)
    assert [(each.id, each.name) for each in world.truth()[2:]] == [(bowl, "red bowl")]


def test_a_moved_object_keeps_its_turn_and_the_eye_gets_a_new_picture(world):
    def turn():
        return np.array(world.poses()[0].attributes[0].removeprefix("orientation: ").split(), float)

    before, snapshot = turn(), world.snapshot()
    assert before == pytest.approx([math.cos(0.5), 0, 0, math.sin(0.5)], abs=0.1)
    world.move_object("prop0", 0.7, -0.4)
    assert not world.snapshot().same_as(snapshot)
    world.advance(2)
    assert world.truth()[0].position[:2] == pytest.approx((0.7, -0.4), abs=0.002)
    assert turn() == pytest.approx(before, abs=0.02) and world.asleep


def test_edits_leave_a_running_trajectory_alone(world):
    undisturbed = World([])
    for each in (world, undisturbed):
        each.follow(Trajectory(HEAD.joints, np.array([2.0]), np.array([[1.0, 0.2]])))
    for edit in (
        lambda: world.add_object("apple", 0.7, 0.0),
        lambda: world.move_object("prop2", 0.7, -0.3),
        lambda: world.remove_object("prop0"),
        lambda: None,
    ):
        edit()
        for each in (world, undisturbed):
            each.advance(0.302)
        assert world.joints() == pytest.approx(undisturbed.joints(), abs=3e-3)
    assert world.joints()["joint_head_z"] > 0.5


@pytest.mark.parametrize(
    ("edit", "arguments", "reason"),
    [
        ("add_object", ("piano", 0.7, 0), "no 'piano'; it has apple"),
        ("add_object", ("apple", 0.55, 0.17), "the pear is in the way"),
        ("add_object", ("lemon", 0.52, -0.1), "the other lemon is in the way"),
        ("add_object", ("apple", 0.05, 0), "the robot is in the way"),
        ("add_object", ("apple", 0.95, 0.95), "frame is in the way"),
        ("add_object", ("apple", 1.2, 0), "off the table"),
        ("move_object", ("prop2", 0.55, 0.13), "the pear is in the way"),
        ("move_object", ("prop2", 0.5, -0.99), "off the table"),
        ("move_object", ("prop2", math.nan, 0), "off the table"),
        ("move_object", ("face_link", 0.7, 0), "no object with the id"),
        ("remove_object", ("",), "no object with the id"),
    ],
)
def test_a_refused_edit_says_why_and_changes_nothing(world, edit, arguments, reason):
    poses, snapshot = world.poses(), world.snapshot()
    with pytest.raises(NicolError, match=reason):
        getattr(world, edit)(*arguments)
    assert world.poses() == poses and world.snapshot().same_as(snapshot) and world.asleep
    assert world.add_object("apple", 0.8, 0) == "prop3"


def test_a_full_table_takes_no_more():
    world = World([TableObject("", "lemon", (0.6, 0.09 * n - 0.9, 0)) for n in range(MAX_PROPS)])
    with pytest.raises(NicolError, match=f"at most {MAX_PROPS}"):
        world.add_object("lemon", 0.8, 0)


def test_every_prop_stays_on_the_table_at_its_edge():
    world = World([])
    for names in (list(PROPS)[::2], list(PROPS)[1::2]):
        world.set_objects([])
        for n, name in enumerate(names):
            world.add_object(name, 1 - MARGIN, 0.23 * n - 0.8)
        world.advance(1.5)
        assert [each.name for each in world.truth() if each.position[2] > TABLE_Z] == names


def test_the_resting_eye_sees_where_new_objects_go():
    kinematics = Kinematics()
    kinematics.set(REST)
    camera = Camera(EYE_LENS, kinematics.position(EYE_FRAME), kinematics.rotation(EYE_FRAME))
    for x, y in itertools.product(*LAYING_AREA.values()):
        assert camera.sees(np.array([x, y, TABLE_Z]), 30)


def test_the_pages_model_has_the_robots_kinematics():
    model, kinematics = json.loads(json.dumps(stage_model())), Kinematics()
    angles = dict(zip(REST, np.random.default_rng(0).uniform(0, 0.7, len(REST)), strict=True))
    kinematics.set(angles)
    poses = {"world": (np.zeros(3), Rotation.identity())}
    for joint in model["joints"]:
        place, turn = poses[joint["parent"]]
        place, turn = (
            place + turn.apply(joint["xyz"]),
            turn * Rotation.from_euler("xyz", joint["rpy"]),
        )
        if joint["axis"]:
            angle = angles[joint["mimic"] or joint["name"]]
            turn *= Rotation.from_rotvec(np.multiply(joint["axis"], angle))
        poses[joint["child"]] = place, turn
        assert place == pytest.approx(kinematics.position(joint["child"]), abs=1e-6)
    assert poses.keys() == model["links"].keys()


def test_a_broken_description_and_an_unknown_prop_are_named(tmp_path, monkeypatch):
    (tmp_path / "half.urdf").write_text("<robot")
    monkeypatch.setenv("NICOL_URDF", str(tmp_path / "half.urdf"))
    with pytest.raises(NicolError, match=r"half\.urdf"):
        stage_model()
    with pytest.raises(NicolError, match="no 'piano'"):
        prop_model("piano")
    assert prop_model("Red_Bowl")["radius"] == pytest.approx(0.08, abs=0.005)


def test_the_console_starts_without_mujoco():
    code = "import sys, nicol_console.stage_model; sys.exit('mujoco' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
