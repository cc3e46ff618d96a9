"""The MoveIt adapter against a fake of moveit_py, and its SRDF against the URDF."""

import itertools
import json
import sys
from pathlib import Path
from xml.etree import ElementTree

import mujoco
import numpy as np
import pytest
from stack import alive

from nicol_actions.arms.moveit import check
from nicol_actions.arms.moveit.router import MoveItRouter
from nicol_actions.arms.moveit.srdf import srdf
from nicol_actions.arms.passage import Obstacle, Passage
from nicol_actions.arms.planner import MotionPlanner
from nicol_core.body import ARMS, HANDS, REST
from nicol_core.errors import NicolError
from nicol_core.kinematics import Kinematics
from nicol_core.paths import config_dir, urdf_file
from nicol_core.profiles import load_profile
from nicol_core.scene import TableObject
from nicol_core.skills import SkillError

pytestmark = pytest.mark.ros

SRDF = config_dir() / "moveit/nicol.srdf"
ZONE = load_profile()["arms"]["user_zone"]
LEMON = TableObject(1, "lemon", (0.5, 0.2, 0.83), (0.06, 0.06, 0.06))


@pytest.fixture(scope="module")
def fake(tmp_path_factory):
    """Returns the last request that the fake has had."""
    file = tmp_path_factory.mktemp("moveit") / "request.json"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(Path(__file__).parents[1] / "fake_moveit"), prepend=":")
        patch.setenv("FAKE_MOVEIT", str(file))
        yield lambda: json.loads(file.read_text())


@pytest.fixture(scope="module")
def router(fake):
    yield (opened := MoveItRouter())
    opened.close()
    assert not alive(fake()["pid"])


def passage(side="left", start=REST, boxes=()):
    return Passage(side, start, np.add(ARMS[side].rest, np.arange(8) / 20), boxes)


def test_the_srdf_is_that_of_the_urdf():
    assert SRDF.read_text() == srdf(), "Write it again with the command in its first lines."


def test_moveit_checks_what_our_model_checks_and_finds_our_plans_free():
    kinematics = Kinematics()
    model = kinematics.model
    disabled = {
        frozenset((each.get("link1"), each.get("link2")))
        for each in ElementTree.parse(SRDF).iter("disable_collisions")
    }
    links = {geom: model.body(body).name for geom, body in enumerate(model.geom_bodyid)}
    assert set().union(*disabled) == {links[geom] for geom in np.flatnonzero(model.geom_contype)}
    checked = []
    for a, b in itertools.combinations(np.flatnonzero(model.geom_contype), 2):
        if links[a] != links[b] and frozenset((links[a], links[b])) not in disabled:
            checked.append((a, b))
        else:
            assert not model.geom_contype[a] & model.geom_conaffinity[b]
    planner = MotionPlanner(ZONE)
    for plan in (planner.point((0.6, -0.3, 0.8), "it", []), planner.push(LEMON, [LEMON])):
        for posture in (leg.path[-1] for leg in plan.legs):
            arm, hand = ARMS[plan.side].named(posture[:8]), HANDS[plan.side].named(posture[8:])
            kinematics.set(REST | arm | hand)
            for a, b in checked:
                distance = mujoco.mj_geomDistance(model, kinematics.data, a, b, 0.001, None)
                assert distance > 0, (links[a], links[b])


@pytest.mark.parametrize("side", ["left", "right"])
def test_a_route_has_the_arms_order_and_only_its_corners(router, fake, side):
    start = REST | {"joint_head_z": 0.4, "l_jointI1": 1.0}
    boxes = (
        Obstacle("the pear", (0.5, 0, 0.8), (1, 2, 3)),
        Obstacle("the pear", (0.6, 0, 0.8), (1, 1, 1)),
    )
    path = router.route(asked := passage(side, start, boxes))
    rest = np.array(ARMS[side].rest)
    assert path == pytest.approx(np.array([rest, (rest + asked.goal) / 2 + 0.01, asked.goal]))
    assert fake()["start"].items() >= start.items()
    assert fake()["boxes"] == [[*box.centre, *box.size] for box in boxes]
    router.route(passage(side))
    assert fake()["boxes"] == []


def test_the_parameters_reach_moveits_node_with_their_types(router, fake):
    router.route(passage())
    parameters = fake()["parameters"]
    assert parameters["robot_description"] == urdf_file().read_text()
    assert parameters["robot_description_semantic"] == SRDF.read_text()
    (pipeline,) = parameters["planning_pipelines.pipeline_names"]
    assert parameters["plan_request_params.planning_pipeline"] == pipeline
    planner = parameters["plan_request_params.planner_id"]
    assert parameters[f"{pipeline}.planner_configs.{planner}.type"] == "geometric::RRTConnect"
    for group in ("l_arm", "r_arm"):
        assert planner in parameters[f"{pipeline}.{group}.planner_configs"]
    assert type(parameters["plan_request_params.planning_time"]) is float


def test_a_start_just_beyond_a_limit_is_planned_from(router):
    assert router.route(passage("right", REST | {"r_joint1": -0.002}))[0, 0] == -0.002


def test_the_planner_points_by_way_of_it(router):
    plan = MotionPlanner(ZONE, router).point(LEMON.position, "the lemon", [LEMON])
    assert len(plan.legs[0].path) == 3


def test_no_way_and_a_crash_are_refusals_and_the_next_request_works(router):
    for x, words in ((-1, "cannot find a free way"), (-2, "does not answer")):
        with pytest.raises(SkillError, match=words):
            router.route(passage(boxes=(Obstacle("it", (x, 0, 0), (1, 1, 1)),)))
    assert len(router.route(passage())) == 3


def test_a_moveit_that_is_missing_or_does_not_start_is_told_of(fake, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "moveit.planning", None)
    with pytest.raises(NicolError, match="apt-get install ros-jazzy-moveit"):
        check()
    (tmp_path / "moveit.py").write_text("raise SystemExit(1)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    with pytest.raises(NicolError, match="MoveIt did not start"):
        MoveItRouter()
