"""The adapter for ros2_control, against controllers that keep Jazzy's rules."""

import contextlib
import subprocess
import sys
import time

import numpy as np
import pytest
from controllers import RosRobot, TrajectoryController
from geometry_msgs.msg import PolygonStamped
from nicol_interfaces.action import Step
from nicol_interfaces.msg import BodyState
from rclpy.action import ActionClient
from sensor_msgs.msg import JointState
from stack import ask, everywhere, ros_node, until
from std_msgs.msg import Empty
from std_srvs.srv import SetBool

from nicol_core.body import ARMS, GROUPS, HANDS, HEAD, REST, Trajectory
from nicol_core.errors import NicolError
from nicol_core.profiles import load_profile, write_profile
from nicol_core.ros.messages import seconds
from nicol_core.ros.runtime import LATCHED, SENSOR
from nicol_drivers.ros2_control.mapping import read_robot_map
from nicol_drivers.ros2_control.robot import ControlledRobot
from nicol_drivers.ros2_control.start import prepare

pytestmark = pytest.mark.ros

LEFT, HAND = ARMS["left"], HANDS["left"]
# Its own names, one controller for the left arm with its hand and a lift, and no right hand.
THEIRS = {name: f"my_{name}" for name in REST}
SETTINGS = {f"{group.name}_joints": [THEIRS[name] for name in group.joints] for group in GROUPS} | {
    "left_arm_topic": "/left/joint_trajectory",
    "left_hand_topic": "/left/joint_trajectory",
    "left_hand_joints": [*(THEIRS[name] for name in HAND.joints), "lift"],
    "right_hand_topic": "",
    "arm_speed": 1.8,
}


def theirs(*groups):
    return {THEIRS[name]: REST[name] for group in groups for name in reversed(group.joints)}


POSTURES = {
    "/left/joint_trajectory": {"lift": 0.3} | theirs(HAND, LEFT),
    "/right_arm_controller/joint_trajectory": theirs(ARMS["right"]),
    "/head_controller/joint_trajectory": theirs(HEAD),
}


def profile_with(**changes):
    profile = load_profile()
    profile["ros2_control"] |= SETTINGS | changes
    return profile


def swing(group, angle, duration):
    """Of each joint from rest, with minimum jerk."""
    phase = np.linspace(0, 1, round(duration / 0.04) + 1)[1:]
    share = phase**3 * (10 - 15 * phase + 6 * phase**2)
    return Trajectory(group.joints, phase * duration, np.add(group.rest, angle * share[:, None]))


class Rig:
    """The adapter and the stand-in without ROS, on a clock of their own."""

    def __init__(self, **changes):
        self.now, self.broadcasting, self.losing, self.sag = 0.0, True, 0, 0.0
        self.controllers = {topic: TrajectoryController(each) for topic, each in POSTURES.items()}
        self.left = self.controllers["/left/joint_trajectory"]
        settings = read_robot_map(profile_with(**changes)["ros2_control"])
        self.robot = ControlledRobot(settings, self._send, lambda: self.now)
        self.run(0.01)

    def run(self, duration):
        for _ in range(round(duration / 0.01)):
            self.now += 0.01
            for controller in self.controllers.values():
                controller.advance(self.now)
                assert not controller.rejected
                if self.broadcasting:
                    sagged = {n: a - self.sag for n, a in controller.posture().items()}
                    self.robot.measure(sagged, self.now)

    def angles(self, group):
        posture = {n: a for each in self.controllers.values() for n, a in each.posture().items()}
        return np.array([posture[THEIRS[name]] for name in group.joints])

    def _send(self, topic, command):
        self.losing -= 1
        if self.losing < 0:
            points = [*zip(command.times, command.positions, command.velocities, strict=True)]
            self.controllers[topic].receive(command.joints, points, self.now)


@pytest.mark.parametrize(
    ("names", "points"),
    [
        ("a", [(1, [0], [])]),
        ("ac", [(1, [0, 0], [])]),
        ("ab", []),
        ("ab", [(1, [0, 0], [0, 0.001])]),
        ("ab", [(1, [0, 0], []), (1, [0, 0], [])]),
        ("ab", [(1, [0, 0], [0])]),
    ],
)
def test_the_stand_in_is_as_strict_as_the_controller(names, points):
    controller = TrajectoryController({"a": 0, "b": 0})
    controller.receive(names, points, 0.0)
    assert controller.rejected and not controller.taken


def test_parts_of_one_controller_keep_to_their_own_trajectories():
    rig, arm, hand, misses = Rig(), swing(LEFT, 0.8, 2.0), swing(HAND, 1.0, 1.0), []
    rig.robot.follow(LEFT, arm)
    for step in range(1, 220):
        rig.run(0.01)
        if step == 53:
            rig.robot.follow(HAND, hand)
        misses += [*rig.angles(LEFT) - LEFT.pick(arm.at(step / 100))]
        misses += [*rig.angles(HAND) - HAND.pick(hand.at(step / 100 - 0.53))]
    assert np.abs(misses).max() < 0.003
    assert rig.angles(LEFT) == pytest.approx(arm.positions[-1])
    assert rig.left.posture()["lift"] == pytest.approx(0.3)


def test_holding_one_part_lets_the_other_go_on():
    rig = Rig()
    rig.robot.follow(LEFT, arm := swing(LEFT, 0.8, 2.0))
    rig.robot.follow(HAND, swing(HAND, 1.0, 2.0))
    rig.run(1.0)
    rig.robot.hold(HAND.joints)
    rig.run(1.1)
    assert rig.angles(HAND) == pytest.approx(0.5)
    assert rig.angles(LEFT) == pytest.approx(arm.positions[-1])


@pytest.mark.parametrize("lost", [0, 2])
def test_a_stop_is_one_point_at_the_measured_position_and_is_repeated(lost):
    rig = Rig()
    rig.robot.follow(LEFT, swing(LEFT, 0.8, 2.0))
    rig.run(1.0)
    there, rig.losing = rig.angles(LEFT), 3 * lost
    rig.robot.hold(REST.keys())
    for _ in range(10):
        rig.run(0.04)
        rig.robot.repeat_holds()
    assert [len(points) for points in rig.left.taken[1:]] == [1] * (3 - lost)
    rig.run(2.0)
    assert rig.angles(LEFT) == pytest.approx(there)


def test_only_a_stop_holds_what_we_have_not_moved():
    rig = Rig()
    rig.robot.hold(HEAD.joints)
    rig.robot.release()
    assert not any(each.taken for each in rig.controllers.values())
    rig.robot.hold(REST.keys())
    assert all(each.taken for each in rig.controllers.values())


def test_without_joint_states_it_holds_where_it_should_be_and_takes_no_orders():
    rig, arm = Rig(), swing(LEFT, 0.8, 4.0)
    rig.robot.follow(LEFT, arm)
    rig.run(0.9)
    rig.broadcasting = False
    rig.run(1.1)
    rig.robot.measure(rig.left.posture(), 0.91)  # a driver that repeats itself
    assert rig.robot.silent()
    rig.robot.hold(REST.keys())
    rig.run(2.0)
    assert rig.angles(LEFT) == pytest.approx(LEFT.pick(arm.at(2.0)))
    with pytest.raises(NicolError, match="no fresh state"):
        rig.robot.follow(LEFT, arm)


def test_a_state_that_repeats_its_stamp_is_no_sign_of_life():
    rig = Rig()
    rig.broadcasting = False
    for stamp, silent in ((7.0, False), (7.0, True), (0.0, False), (0.0, False)):
        rig.run(1.1)
        rig.robot.measure(rig.left.posture(), stamp)
        assert ("lift" in rig.robot.silent()) == silent


def test_an_idle_joint_neither_sinks_nor_leaps_back():
    rig = Rig()
    rig.sag = 0.005
    for _ in range(20):
        rig.run(0.6)
        rig.robot.follow(HAND, swing(HAND, 0.0, 0.5))
    rig.run(0.6)
    assert rig.left.posture()["lift"] == pytest.approx(0.295)
    moved = rig.left.posture() | {"lift": 0.6}
    rig.left.receive([*moved], [(0.5, [*moved.values()], [])], rig.now)
    rig.run(0.6)
    rig.robot.follow(HAND, swing(HAND, 0.0, 0.5))
    rig.run(0.6)
    assert rig.left.posture()["lift"] == pytest.approx(0.595)


def test_what_is_too_fast_or_begins_with_a_leap_is_not_sent():
    rig = Rig(arm_speed=0.2)
    leap = Trajectory(LEFT.joints, np.array([0.0, 9.0]), np.add([LEFT.rest] * 2, 0.3))
    for trajectory in (swing(LEFT, 0.8, 2.0), leap):
        with pytest.raises(NicolError, match="faster than the limit"):
            rig.robot.follow(LEFT, trajectory)
    assert not rig.left.taken
    rig.robot.follow(LEFT, swing(LEFT, 0.8, 7.5))
    assert rig.left.taken


def test_an_absent_hand_is_pretended_but_an_absent_head_never_turns():
    rig = Rig(head_topic="")
    rig.robot.follow(HANDS["right"], swing(HANDS["right"], 1.0, 1.0))
    with pytest.raises(NicolError, match="no head"):
        rig.robot.follow(HEAD, swing(HEAD, 0.2, 1.0))
    rig.run(1.1)
    assert rig.robot.news() == REST | HANDS["right"].named((1.0,) * 5)
    assert rig.robot.news() == {}


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"left_arm_topic": ""}, "left_arm_topic must be a full ROS name"),
        ({"head_topic": "head/joint_trajectory"}, "head_topic must be a full ROS name"),
        ({"namespace": "/"}, "namespace must be a full ROS name"),
        ({"joint_states": ["/nicol_chat/joint_states"]}, "among our own topics"),
        ({"head_joints": ["pan"]}, "a name for each of joint_head_z, joint_head_y"),
        ({"head_joints": ["pan", "lift"]}, "lift more than once"),
    ],
)
def test_a_mistake_in_the_settings_is_named(changes, words, tmp_path):
    with pytest.raises(NicolError, match=words):
        prepare(profile_with(**changes), tmp_path)


@pytest.fixture(scope="module")
def node():
    with ros_node() as running:
        yield running


@pytest.fixture(scope="module")
def robot(node):
    return RosRobot(node, POSTURES)


def test_the_start_tells_of_a_robot_that_is_not_there(robot, tmp_path):
    with pytest.raises(NicolError, match=r"^Nobody publishes /elsewhere\. Check"):
        prepare(profile_with(joint_states=["/elsewhere"], timeout=0.1), tmp_path)


def test_the_defaults_are_slow_and_take_the_eye_from_the_robot(node, tmp_path):
    profile = load_profile()
    profile["ros2_control"] |= {"joint_states": ["/plain"], "timeout": 60.0}
    plain = RosRobot(node, {f"/{g.topic}": g.named(g.rest) for g in GROUPS}, "/plain")
    assert prepare(profile, tmp_path).namespace == "/nicol_chat"
    assert (profile["arms"]["speed"], profile["gaze"]["speed"]) == (0.2, 0.5)
    assert profile["eye"]["topic"] == "/left_eye_cam"
    assert not any(each.taken for each in plain.controllers.values())
    plain.broadcasting = False


@contextlib.contextmanager
def started(profile, folder, *modules):
    write_profile(profile, file := folder / "parameters.yaml")
    arguments = [
        "--params-file",
        str(file),
        "-r",
        "__ns:=/nicol_chat",
        "--disable-external-lib-logs",
    ]
    with contextlib.ExitStack() as stack:
        processes = []
        for module in modules:
            command = [sys.executable, "-m", module, "--ros-args", *arguments]
            processes.append(stack.enter_context(subprocess.Popen(command)))
            stack.callback(processes[-1].terminate)
        yield processes


def test_the_arm_node_points_with_it_and_every_end_holds_it(node, robot, tmp_path):
    states, joints = [], []
    node.create_subscription(BodyState, "/nicol_chat/body/state", states.append, LATCHED)
    node.create_subscription(JointState, "/nicol_chat/joint_states", joints.append, SENSOR)
    stop = node.create_publisher(Empty, "/nicol_chat/stop", 1)
    steps = ActionClient(node, Step, "/nicol_chat/arms/step")
    enabler = node.create_client(SetBool, "/nicol_chat/body/enable")

    def answer(future):
        until(future.done)
        return future.result()

    def point():
        goal = Step.Goal(kind=Step.Goal.ACTION, name="point", args=["table"])
        return ask(node, answer(ask(node, steps.send_goal_async, goal)).get_result_async)

    def enable():
        until(lambda: answer(ask(node, enabler.call_async, SetBool.Request(data=True))).success)
        until(lambda: not states[-1].refusal)

    def under_way():
        """A refusal that is still on its way to the arm node only costs a try."""
        while True:
            before, result = [*robot.posture().values()], point()

            def moved(before=before):
                return [*robot.posture().values()] != pytest.approx(before, abs=0.1)

            until(lambda result=result: result.done() or moved())
            if not result.done():
                return result

    def is_held():
        last = [each.taken for each in robot.controllers.values() if each.taken]
        return all(len(taken[-1]) == 1 for taken in last) and not robot.moving()

    watched = node.create_publisher(PolygonStamped, "/nicol_chat/user/watched", 1)
    node.create_timer(0.3, lambda: watched.publish(everywhere()))
    modules = ("nicol_drivers.ros2_control.node", "nicol_actions.arms.node")
    with started(profile_with(timeout=60.0), tmp_path, *modules) as (adapter, _):
        until(lambda: states and joints and steps.server_is_ready() and enabler.service_is_ready())
        assert set(joints[-1].name) == set(REST)
        assert seconds(joints[-1].header.stamp) > time.time() - 600  # and not the robot's clock
        until(lambda: "operator" in answer(point()).result.message)
        assert not any(each.taken for each in robot.controllers.values())

        enable()
        assert answer(under_way()).result.ok
        assert robot.posture() == pytest.approx(
            {n: a for each in POSTURES.values() for n, a in each.items()}, abs=0.05
        )

        result = under_way()
        stop.publish(Empty())
        assert not answer(result).result.ok
        until(lambda: is_held() and states[-1].disabled)

        enable()
        robot.broadcasting = False
        until(lambda: "cannot feel" in states[-1].refusal)
        robot.broadcasting = True
        until(lambda: "operator" in states[-1].refusal)

        enable()
        under_way()
        adapter.terminate()
        assert adapter.wait(60) == 0
        until(is_held)
    assert not any(each.rejected for each in robot.controllers.values())
