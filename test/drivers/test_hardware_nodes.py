"""The `nicol` node under the real `arms` node, over DDS, against the stand-in."""

import time

import numpy as np
import pytest
from hardware_rig import Rig
from hardware_standin import Rosbridge
from sensor_msgs.msg import JointState
from stack import until
from std_msgs.msg import String
from trajectory_msgs.msg import JointTrajectory

from nicol_core.body import ARMS, HEAD, REST, Trajectory
from nicol_core.ros import messages
from nicol_core.ros.runtime import LATCHED, SENSOR, STREAM
from nicol_core.scene import TableObject

pytestmark = pytest.mark.ros

LEMON = TableObject("1", "lemon", (0.5, 0.25, 0.83), (0.06, 0.06, 0.06))
BRISK = {"arm_speed": 1.0, "hand_speed": 1.0, "timeout": 5.0}


def no_more_calls(bridge):
    time.sleep(0.5)  # for one that is on its way
    calls = len(bridge.calls)
    time.sleep(1.0)
    return len(bridge.calls) == calls


def test_it_moves_only_between_an_operators_enabling_and_a_stop_or_restart(tmp_path):
    with Rosbridge() as bridge, Rig(bridge, tmp_path, [LEMON], **BRISK) as rig:
        head = rig.node.create_publisher(JointTrajectory, HEAD.topic, STREAM)
        turn = Trajectory(HEAD.joints, np.ones(1), np.array([[0.5, 0.5]]))
        until(lambda: head.get_subscription_count() == 2)
        head.publish(messages.write_trajectory(turn))
        assert "operator" in until(rig.begin("point", LEMON)).message
        assert no_more_calls(bridge) and not bridge.calls

        rig.watching = False
        rig.enable()
        time.sleep(2)  # for the last report to grow stale
        assert "No camera" in until(rig.begin("point", LEMON)).message and not bridge.calls

        rig.watching = True
        result = until(rig.begin("point", LEMON), 120)
        assert result.ok, result.message

        result = rig.begin("point", LEMON)
        until(lambda: ARMS["left"].from_rest(bridge.joints()) > 0.1)
        rig.stop()
        assert not until(result).ok and until(lambda: rig.state.disabled)
        assert "operator" in until(rig.begin("point", LEMON)).message and no_more_calls(bridge)

        rig.enable()
        rig.kill("nicol")
        rig.start("nicol")
        until(lambda: "operator" in rig.state.refusal)
        assert no_more_calls(bridge)


def test_a_dry_run_shows_the_plan_and_sends_nothing(tmp_path):
    with Rosbridge() as bridge, Rig(bridge, tmp_path, [LEMON], dry_run=True, **BRISK) as rig:
        real, planned, node = [], [], rig.node
        node.create_subscription(JointState, "joint_states", real.append, SENSOR)
        node.create_subscription(JointState, "body/planned_joint_states", planned.append, SENSOR)
        node.create_publisher(String, "expression", LATCHED).publish(String(data="happiness"))
        until(lambda: real and planned)
        assert "dry run" in until(rig.begin("point", LEMON), 120).message

        shoulder = [messages.read_joints(state).get("l_joint2", -0.8) for state in planned]
        assert np.ptp(shoulder) > 0.05
        for joints in map(messages.read_joints, list(real)):
            assert joints == pytest.approx({name: REST[name] for name in joints})
        assert bridge.operations == {"subscribe"}


def test_nothing_moves_before_the_wrists_have_been_checked(tmp_path):
    with Rosbridge() as bridge, Rig(bridge, tmp_path, [], checked=False) as rig:
        until(lambda: "checked my wrists" in rig.state.refusal)
        assert not bridge.calls
