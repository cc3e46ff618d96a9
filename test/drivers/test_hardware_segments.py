"""Goals for the stand-in's controllers on a virtual clock, and the robot's names and units."""

import math
import random

import numpy as np
import pytest
from hardware_rig import off_path
from hardware_standin import AFTER_ARM, ARM, HAND_ONLY, Nicol

from nicol_core.body import ARMS, HANDS, HEAD, REST, Trajectory
from nicol_core.errors import NicolError
from nicol_core.profiles import load_profile
from nicol_core.settings.hardware import NicolSettings
from nicol_drivers.nicol.segments import Segments
from nicol_drivers.nicol.wiring import limbs

DEFAULTS = load_profile()["nicol"]
LEFT, HAND = ARMS["left"], HANDS["left"]
GEARS = np.array([1] * 6 + [4] * 2)
FINGERS = np.array([0.1, 0.2, 0.3, 0.4, 0.5])


def settings(**changes):
    return NicolSettings(**DEFAULTS | changes)


def eased(group, offsets, seconds, bow=0.0):
    """From rest with minimum jerk. `bow` bends the path, by the last joint."""
    phase = np.linspace(0, 1, int(seconds / 0.04) + 1)[1:]
    share = phase**3 * (10 - 15 * phase + 6 * phase**2)
    positions = group.rest + share[:, None] * np.asarray(offsets)
    positions[:, -1] += bow * np.sin(np.pi * share)
    return Trajectory(group.joints, phase * seconds, positions)


def shoulder(offset, seconds, bow=0.0):
    return eased(LEFT, [offset, *[0] * 7], seconds, bow)


class Bench:
    def __init__(self, part="left", jitter=0.0, **changes):
        self.robot, self.now, self._jitter = Nicol(), 0.0, jitter
        self.controller = getattr(self.robot, part)
        chosen = settings(**changes)
        self.segments = Segments(limbs(chosen)[("head", "left").index(part)], chosen)
        self._random = random.Random(1)

    def measured(self):
        blocked = self.controller.blocked
        position = self.controller.at(self.now) if blocked is None else blocked
        return self.segments.limb.read({"name": self.controller.names, "position": position})

    def follow(self, group, trajectory):
        self.segments.follow(group, trajectory, self.measured(), self.now)

    def run(self, seconds):
        end = self.now + seconds
        while self.now < end:
            delay = self._jitter * self._random.random() ** 3
            if goal := self.segments.next(self.measured(), self.now):
                self.robot.call(goal.service, goal.request, self.now + delay)
                self.segments.answered(delay)
            self.now = max(self.segments.due, self.now + delay)

    def history(self, derivative=0):
        """In the motors' units, but for the wrists, which are in the joints'."""
        values = np.array([self.controller.at(t, derivative) for t in np.arange(0, self.now, 0.03)])
        values[:, 6:8] /= 4
        return values


@pytest.mark.parametrize("speed", [0.105, 0.5])
def test_an_arm_keeps_to_a_curved_path_and_to_its_time(speed):
    bench, seconds = Bench(arm_speed=speed), 1.875 / speed
    bench.follow(LEFT, path := shoulder(1.0, seconds, bow=0.2))
    bench.run(seconds / 2)
    assert bench.measured() == pytest.approx(bench.measured() | path.at(bench.now), abs=0.03)
    bench.run(seconds / 2 + 0.5)
    assert LEFT.pick(bench.measured()) == pytest.approx(path.positions[-1], abs=1e-6)
    assert np.abs(off_path(bench.history()[:, :8], path.positions)).max() < 0.01 * speed


@pytest.mark.parametrize("jitter", [0.0, 0.03, 0.5])
@pytest.mark.parametrize("segment", [0.2, 0.4, 2.0])
def test_no_trajectory_and_no_delay_makes_it_faster_than_its_setting(jitter, segment):
    bench = Bench(jitter=jitter, segment=segment)
    zigzag = np.array([LEFT.rest] * 5) + np.outer([0, 0.3, -0.1, 0.1, 0.05], np.ones(8))
    bench.follow(LEFT, Trajectory(LEFT.joints, np.arange(5) / 1000, zigzag))
    bench.follow(HAND, Trajectory(HAND.joints, np.zeros(1), np.full((1, 5), 1.5)))
    while bench.segments.running:
        bench.run(1)
    bench.run(segment)
    speeds = np.abs(bench.history(1))
    assert 0.08 < speeds[:, :8].max() <= 0.105 and speeds[:, 8:].max() / 4 <= 0.8
    assert LEFT.pick(bench.measured()) == pytest.approx(zigzag[-1])


def test_a_flood_of_trajectories_does_not_hurry_the_head():
    bench = Bench("head")
    for _ in range(40):
        bench.follow(HEAD, Trajectory(HEAD.joints, np.zeros(1), np.array([[1.5, 0.2]])))
        bench.run(0.05)
    assert bench.controller.at(bench.now) == pytest.approx([0.2, 1.5], abs=0.01)  # pitch first
    assert np.abs(bench.history(1)).max() <= 0.5


@pytest.mark.parametrize("speed", [0.105, 0.5])
def test_a_held_arm_gets_no_further_goal_and_rests_nearby_on_its_path(speed):
    bench = Bench(arm_speed=speed)
    bench.follow(LEFT, path := shoulder(1.0, 1.875 / speed, bow=0.2))
    bench.run(path.times[-1] / 2)
    bench.segments.hold(LEFT.joints)
    # The worst moment is just as a goal has left.
    calls, held = len(bench.robot.calls), bench.controller.at(bench.controller.curves[-1].began)[:8]
    bench.run(5)
    travel = np.abs(bench.history()[:, 0].max() - held[0])
    assert len(bench.robot.calls) == calls and 0.2 * speed < travel < 0.3 * speed
    assert np.abs(off_path([LEFT.pick(bench.measured())], path.positions)).max() < 1e-6


def test_a_hand_goes_on_alone_once_its_held_arm_has_come_to_rest():
    bench = Bench()
    bench.follow(LEFT, shoulder(0.2, 4))
    bench.follow(HAND, eased(HAND, FINGERS, 4))
    bench.run(2)
    bench.segments.hold(LEFT.joints)
    bench.robot.calls.clear()
    bench.run(4)
    assert {service.rpartition("path")[2] for service, _ in bench.robot.calls} == {"_hand_only"}
    assert HAND.pick(bench.robot.joints(bench.now)) == pytest.approx(FINGERS, abs=1e-4)


def test_a_held_hand_stays_while_its_arm_goes_on():
    bench = Bench()
    bench.follow(LEFT, shoulder(0.2, 4))
    bench.follow(HAND, eased(HAND, FINGERS, 4))
    bench.run(2)
    bench.segments.hold(HAND.joints)
    last = bench.robot.calls[-1][1]["joint_position"]["position"][8:]
    bench.run(4)
    assert bench.controller.at(bench.now)[[0, *range(8, 13)]] == pytest.approx([-1.15, *last])


def test_both_services_move_the_same_fingers():
    with_arm, alone = Bench(), Bench()
    with_arm.follow(LEFT, shoulder(0.1, 3))
    for bench, order in ((with_arm, ARM + AFTER_ARM), (alone, HAND_ONLY)):
        bench.follow(HAND, eased(HAND, FINGERS, 2))
        bench.run(4)
        assert bench.robot.calls[-1][1]["joint_position"]["joint_name"] == order
        motors = 4 * np.array([0.3, 0.5, 0.4, 0.1, 0.2]) - math.pi
        assert bench.controller.at(bench.now)[8:] == pytest.approx(motors, abs=1e-3)
        assert HAND.pick(bench.measured()) == pytest.approx(FINGERS)


def test_an_arm_that_something_else_has_moved_keeps_its_fingers_and_starts_where_it_is():
    bench = Bench()
    bench.follow(LEFT, shoulder(0.1, 2))
    bench.run(4)
    bench.controller.put(moved := np.array([*(LEFT.rest * GEARS), 1, 1, 1, -1.5, 0.3]), bench.now)
    bench.follow(LEFT, shoulder(-0.1, 2))
    bench.run(0.05)
    assert bench.robot.calls[-1][1]["joint_position"]["position"] == pytest.approx(moved, abs=0.01)


@pytest.mark.parametrize(
    ("offsets", "complaint"),
    [([0.3, 0.31], "from where the arm is"), ([0.0, 2.0], "l_joint1 beyond its limits")],
)
def test_a_far_start_or_a_point_beyond_the_limits_is_refused_and_holds(offsets, complaint):
    bench = Bench()
    bench.follow(LEFT, shoulder(0.1, 2))
    points = LEFT.rest + np.outer(offsets, np.eye(8)[0])
    with pytest.raises(NicolError, match=complaint):
        bench.follow(LEFT, Trajectory(LEFT.joints, np.array([30.0, 60.0]), points))
    bench.run(3)
    assert not bench.robot.calls


def test_a_point_just_beyond_a_limit_ends_at_the_limit():
    bench = Bench("head")
    bench.follow(HEAD, eased(HEAD, [0, 0.65], 3))
    bench.run(4)
    assert bench.history()[:, 0].max() == pytest.approx(1.282, abs=0.002)


def test_goals_wait_for_a_blocked_arm_and_then_give_up():
    bench = Bench()
    bench.controller.blocked = bench.controller.at(0)
    bench.follow(LEFT, shoulder(1.0, 18))
    with pytest.raises(NicolError, match="left_arm is blocked"):
        bench.run(10)
    assert bench.segments.goals["l_joint1"] - REST["l_joint1"] < 0.1


def test_states_are_read_by_name_or_else_in_the_order_of_goals():
    arm, names = limbs(settings())[1], ARM + AFTER_ARM
    values = [*LEFT.rest, -1.0, -0.5, 0.0, 0.5, 1.0]
    joints = arm.read({"name": names, "position": values})
    assert joints["l_jointM1"] == pytest.approx(math.pi / 4)
    shuffled = {"name": ["extra", *(f"l_{n}" for n in names[::-1])], "position": [9, *values[::-1]]}
    assert arm.read(shuffled) == joints
    assert arm.read({"name": [], "position": values}) == joints
    assert arm.read({"name": [*ARM, *"abcde"], "position": values}) == joints


@pytest.mark.parametrize(
    ("state", "complaint"),
    [
        ({"name": [*ARM, *HAND_ONLY[:4], "jointLR1"], "position": [0] * 13}, "nicol.arm_joints"),
        ({"name": ARM, "position": LEFT.rest}, "has 8 positions"),
        ({"name": ARM + AFTER_ARM, "position": [-77.0] + [0] * 12}, "joint1 outside"),
        ({"name": ARM + AFTER_ARM, "position": [0] * 12 + [None]}, "jointT1 outside"),
        ({"name": ARM + AFTER_ARM, "position": [0] * 7 + [3.8] + [0] * 5}, "wrist_ratio"),
        ({"data": 1}, "does not carry joint states"),
    ],
)
def test_states_that_could_be_misread_are_refused(state, complaint):
    with pytest.raises(NicolError, match=complaint):
        limbs(settings())[1].read(state)


def test_the_units_of_wrist_and_fingers_are_settings():
    arm = limbs(settings(wrist_ratio=4.0, hand_closed=[0.0, 1.0, 2.0, 3.0, -1.0]))[1]
    joints = LEFT.named(LEFT.rest) | HAND.named([math.pi / 2] * 5)
    sent = arm.whole.goal(joints, 1.0).request["joint_position"]
    assert sent["position"][6:] == pytest.approx([1.2, 0, 2, -1, 3, 0, 1])
    assert arm.read({"name": [], "position": sent["position"]}) == pytest.approx(joints)


@pytest.mark.parametrize(
    "change",
    [
        {"host": "ws://nicol:9090"},
        {"left_arm": "/right/open_manipulator_p"},
        {"head_service": ""},
        {"arm_joints": ARM},
        {"hand_open": [3.1415] * 5},
    ],
)
def test_a_bad_setting_is_named(change):
    with pytest.raises(NicolError, match=f"nicol.{next(iter(change))}"):
        settings(**change)
