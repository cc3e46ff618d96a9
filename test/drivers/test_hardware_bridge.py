"""The driver's logic and roslibpy, against the stand-in rosbridge in real time."""

import asyncio
import time

import numpy as np
import pytest
from hardware_standin import TRAINED, Rosbridge
from yarl import URL

from nicol_core.body import ARMS, GROUPS, HEAD, REST, Trajectory
from nicol_core.errors import NicolError
from nicol_core.profiles import load_profile
from nicol_core.settings.hardware import NicolSettings
from nicol_drivers.nicol import bridge as bridge_module
from nicol_drivers.nicol import probe
from nicol_drivers.nicol import robot as robot_module
from nicol_drivers.nicol.robot import NicolRobot
from nicol_drivers.nicol.start import prepare

LEFT = ARMS["left"]


@pytest.fixture
def bridge():
    with Rosbridge() as running:
        yield running


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(robot_module, "_RETRY", 0.1)
    monkeypatch.setattr(robot_module, "_INCIDENT", 0.3)


def profile_for(port, **changes):
    profile = load_profile()
    profile["nicol"] |= {"port": port, "timeout": 5.0, **changes}
    return profile


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.02)


def shift(group, by, seconds):
    points = np.array([group.rest, np.add(group.rest, by)])
    return Trajectory(group.joints, np.array([0.0, seconds]), points)


def drive(bridge, scenario, **changes):
    """Runs `scenario(robot, faults, warnings)` on a robot that has connected."""

    async def run():
        faults, warnings = [], []
        settings = NicolSettings(**profile_for(bridge.port, **changes)["nicol"])
        robot = NicolRobot(settings, faults.append, warnings.append)
        assert faults[0]
        async with asyncio.TaskGroup() as tasks:
            running = tasks.create_task(robot.run())
            await until(lambda: not faults[-1])
            faults[:] = [""]
            await scenario(robot, faults, warnings)
            running.cancel()

    asyncio.run(run())


async def under_way(robot, bridge):
    robot.follow(LEFT, shift(LEFT, 0.45, 100))
    await until(lambda: len(bridge.calls) > 2)


async def stays_quiet(bridge):
    calls = len(bridge.calls)
    await asyncio.sleep(0.6)
    return len(bridge.calls) == calls


def test_starting_reads_the_posture_sends_nothing_and_slows_the_planners(bridge, tmp_path):
    async def inside_a_loop():  # as under `ros2 launch`
        return probe.read_posture(profile)

    profile = profile_for(bridge.port)
    profile["gaze"]["speed"] = 0.3
    assert asyncio.run(inside_a_loop()) == pytest.approx(REST)
    assert prepare(profile, tmp_path).nodes[0][0] == "nicol"
    assert (profile["arms"]["speed"], profile["gaze"]["speed"]) == (0.105, 0.3)
    assert bridge.operations == {"subscribe"}


@pytest.mark.slow
def test_a_missing_bridge_or_topic_is_told_in_one_line(bridge, dead_url, monkeypatch):
    with pytest.raises(NicolError, match=r"^.*come on /left/arm/actuator_states\. Start.*\Z"):
        probe.read_posture(profile_for(bridge.port, left_arm="/left/arm"))
    monkeypatch.setattr(bridge_module, "_PATIENCE", 0.3)
    with pytest.raises(NicolError, match=r"^No rosbridge answers at 127[^\n]*roslaunch[^\n]*$"):
        probe.read_posture(profile_for(URL(dead_url).port))


@pytest.mark.slow
def test_every_group_and_every_face_reaches_the_robot(bridge):
    async def scenario(robot, faults, _):
        wanted = {}
        for number, group in enumerate(GROUPS):
            by = 0.01 * number + 0.005 * np.arange(1, len(group.joints) + 1)
            robot.follow(group, trajectory := shift(group, by, 1))
            wanted |= trajectory.at(1)
        await until(lambda: robot.measured == pytest.approx(wanted, abs=1e-5))
        assert bridge.joints() == pytest.approx(wanted, abs=1e-3)
        for emotion in TRAINED:
            robot.express(emotion)
            await until(lambda shown=emotion: bridge.face == shown)
        assert not any(faults)

    drive(bridge, scenario)


@pytest.mark.slow
def test_after_a_lost_connection_only_the_face_is_sent_again(bridge):
    async def scenario(robot, faults, _):
        await under_way(robot, bridge)
        bridge.go_down()
        await until(lambda: "no connection" in faults[-1])
        with pytest.raises(NicolError, match="no connection"):
            robot.follow(LEFT, shift(LEFT, 0.1, 1))
        robot.express("sadness")
        bridge.calls.clear()
        bridge.listen()
        await until(lambda: bridge.face == "sadness" and not faults[-1])
        assert await stays_quiet(bridge) and len(bridge.calls) == 1

    drive(bridge, scenario)


@pytest.mark.slow
def test_one_silent_arm_stops_the_other_and_total_silence_renews_the_connection(
    bridge, monkeypatch
):
    async def scenario(robot, faults, _):
        await under_way(robot, bridge)
        bridge.silent = {"/right/open_manipulator_p/actuator_states"}
        await until(lambda: "cannot feel my right arm" in faults[-1])
        robot.take_fresh()
        await asyncio.sleep(0.2)
        assert await stays_quiet(bridge)
        assert "l_joint1" in (fresh := robot.take_fresh()) and "r_joint1" not in fresh
        bridge.silent = set(bridge.topics)
        await until(lambda: bridge.connections > 1)
        bridge.silent = set()
        await until(lambda: not faults[-1])
        assert await stays_quiet(bridge)

    monkeypatch.setattr(robot_module, "_SILENCE", 0.1)
    drive(bridge, scenario, timeout=1.5)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("answer", "logged"),
    [
        ({"values": {"is_planned": False}, "result": True}, "refused"),
        ({"values": "Service does\nnot exist", "result": False}, "Service does not exist"),
        ("never", "did not answer"),
    ],
)
def test_a_goal_that_fails_is_the_last(bridge, answer, logged):
    async def scenario(robot, faults, warnings):
        bridge.answer = answer
        robot.follow(LEFT, shift(LEFT, 0.45, 100))
        await until(lambda: any("My left arm did not move" in fault for fault in faults))
        await until(lambda: not faults[-1])
        assert logged in warnings[-1] and await stays_quiet(bridge) and len(bridge.calls) == 1

    drive(bridge, scenario)


@pytest.mark.slow
def test_a_slow_bridge_has_one_goal_at_a_time_so_a_hold_leaves_no_queue(bridge):
    async def scenario(robot, *_):
        bridge.delay = 0.4
        await under_way(robot, bridge)
        robot.hold(LEFT.joints)
        calls = len(bridge.calls)
        await asyncio.sleep(1.2)
        assert len(bridge.calls) <= calls + 1 and not bridge.left.moving(time.monotonic() + 0.4)

    drive(bridge, scenario)


def test_a_dry_run_keeps_its_plan_until_the_real_limb_is_moved(bridge):
    async def scenario(robot, *_):
        robot.express("anger")
        robot.follow(HEAD, trajectory := shift(HEAD, 0.1, 0.2))
        await until(lambda: robot.posture == pytest.approx(REST | trajectory.at(1)))
        assert robot.measured == pytest.approx(REST)
        bridge.head.put([0.3, -0.4], time.monotonic())
        await until(lambda: HEAD.pick(robot.posture) == pytest.approx([-0.4, 0.3]))
        assert bridge.operations == {"subscribe"}

    drive(bridge, scenario, dry_run=True)
