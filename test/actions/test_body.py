"""The URDF, the physics, and the head. Time is virtual."""

import asyncio
from typing import get_args

import numpy as np
import pytest
from fakes import cases
from rig import Rig, miss

from nicol_core.body import HEAD, Emotion, Trajectory
from nicol_core.errors import NicolError
from nicol_core.kinematics import Kinematics
from nicol_core.scene import SEATED_FACE
from nicol_drivers.leds import leds
from nicol_drivers.sim.world import World


@pytest.mark.parametrize("case", cases("forward-kinematics.jsonl"))
def test_the_urdf_matches_the_published_kinematics_to_a_millimetre(case):
    kinematics = Kinematics()
    kinematics.set(case["joints"])
    for frame, position in case["positions"].items():
        assert np.linalg.norm(kinematics.position(frame) - position) < 0.001, frame


def test_the_head_looks_at_a_point_and_later_back_at_the_table():
    rig, kinematics, point = Rig(), Kinematics(), (0.6, 0.4, 0.83)

    async def scenario():
        await rig.head().look_at(point)
        await asyncio.sleep(1)
        kinematics.set(rig.joints())
        await asyncio.sleep(5)

    rig.run(scenario())
    assert miss(*(kinematics.position(f"head_tool{i}_link") for i in (0, 1)), point) < 0.02
    assert rig.at_rest()


def test_a_driver_takes_a_groups_joints_in_any_order_but_not_some_of_them():
    turned = Trajectory(HEAD.joints[::-1], np.array([1.0]), np.array([[0.5, 0.1]]))
    assert turned.of(HEAD).positions.tolist() == [[0.1, 0.5]]
    with pytest.raises(NicolError, match="each of"):
        Trajectory(HEAD.joints[:1], np.array([1.0]), np.array([[0.5]])).of(HEAD)


@pytest.mark.parametrize(
    ("joints", "times", "positions"),
    [
        (("tail",), [1], [[0]]),
        (("l_joint1",), [], []),
        (("l_joint1",), [1, 1], [[0], [0]]),
        (("l_joint1",), [1], [[np.nan]]),
    ],
)
def test_the_simulator_refuses_a_bad_trajectory(joints, times, positions):
    with pytest.raises(NicolError):
        World([]).follow(Trajectory(joints, np.array(times), np.array(positions)))


def test_physics_sleeps_when_nothing_moves():
    world = Rig(("lemon", 0.5, 0), ("baseball", 0.5, 0.3)).world
    world.advance(10)  # A lemon rocks for some seconds.
    assert world.asleep


def test_each_emotion_looks_different():
    assert len({leds(emotion).tobytes() for emotion in get_args(Emotion)}) == 5


def test_a_stopped_head_stays_until_it_is_resumed():
    rig = Rig()

    async def scenario():
        head = rig.head()
        await head.look_at(SEATED_FACE)
        head.show("acting")
        head.stop()
        head.show("listening")  # to the rest of "Stop!"
        head.show("idle")
        await asyncio.sleep(10)
        assert not rig.at_rest()
        head.show("thinking")
        head.show("idle")
        await asyncio.sleep(2)

    rig.run(scenario())
    assert rig.at_rest()


def test_a_stop_said_to_an_idle_robot_leaves_it_looking_at_the_table():
    rig = Rig()

    async def scenario():
        head = rig.head()
        head.show("listening")
        await asyncio.sleep(1)
        head.stop()
        head.show("idle")
        await asyncio.sleep(2)

    rig.run(scenario())
    assert rig.at_rest()


def test_the_head_attends_to_the_user_and_to_what_is_spoken_of():
    rig, kinematics, lemon = Rig(), Kinematics(), (0.6, 0.4, 0.83)

    async def off(point):
        await asyncio.sleep(1.5)
        kinematics.set(rig.joints())
        return miss(*(kinematics.position(f"head_tool{i}_link") for i in (0, 1)), point)

    async def scenario():
        head = rig.head()
        head.show("listening")
        assert await off(SEATED_FACE) < 0.05
        head.show("thinking")
        assert await off(SEATED_FACE) > 0.15
        head.glance_at(lemon)
        head.show("speaking")
        assert await off(lemon) < 0.02
        await asyncio.sleep(3)
        assert await off(SEATED_FACE) < 0.05
        head.show("idle")
        await asyncio.sleep(2)

    rig.run(scenario())
    assert rig.at_rest()
