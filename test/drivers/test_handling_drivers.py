"""Picking and putting through each driver, on its stand-in."""

import asyncio
import time

import numpy as np
import pytest
from controllers import TrajectoryController
from coppelia_rig import driving, go, table, until
from coppelia_server import StandIn
from handling_rig import BOWL, LEMON, at_rest, do, interrupted_put, is_held
from hardware_standin import Nicol
from rig import SETTINGS, things

from nicol_actions.arms.arms import PlannedArms
from nicol_actions.arms.planner import MotionPlanner
from nicol_actions.sight import User
from nicol_actions.timing import Limits
from nicol_bench.motion.rig import SimulatedRobot
from nicol_bench.motion.tables import TrialTable
from nicol_bench.motion.trials import try_put
from nicol_core.body import ARMS, GROUPS, REST, Trajectory
from nicol_core.profiles import load_profile
from nicol_core.scene import TABLE_Z
from nicol_core.settings.hardware import NicolSettings
from nicol_core.supports import with_supports
from nicol_drivers.nicol.segments import Segments
from nicol_drivers.nicol.wiring import limbs
from nicol_drivers.ros2_control.mapping import read_robot_map
from nicol_drivers.ros2_control.robot import ControlledRobot

pytestmark = pytest.mark.slow

TICK = 0.01  # s


class NicolDriver:
    def __init__(self, profile):
        settings = NicolSettings(**profile["nicol"])
        self.speed = min(settings.arm_speed, settings.hand_speed)
        self.robot, self.limbs = Nicol(), [Segments(each, settings) for each in limbs(settings)]

    def follow(self, group, trajectory, measured, now):
        (limb,) = (each for each in self.limbs if group in each.limb.groups)
        limb.follow(group, trajectory, measured, now)

    def hold(self, names):
        for limb in self.limbs:
            limb.hold(names)

    def targets(self, measured, now):
        for limb in self.limbs:
            if now >= limb.due and (goal := limb.next(measured, now)):
                self.robot.call(goal.service, goal.request, now)
        return self.robot.joints(now)


class Ros2ControlDriver:
    def __init__(self, profile):
        settings, self.now = read_robot_map(profile["ros2_control"]), 0.0
        self.speed = settings.speeds[ARMS["left"]]
        self.controllers = {
            part.topic: TrajectoryController({name: REST[name] for name in part.joints})
            for part in settings.parts
        }
        self.robot = ControlledRobot(settings, self._send, lambda: self.now)

    def follow(self, group, trajectory, measured, now):
        self.robot.follow(group, trajectory)

    def hold(self, names):
        self.robot.hold(names)

    def targets(self, measured, now):
        self.now = now
        self.robot.measure(measured, now)
        for controller in self.controllers.values():
            controller.advance(now)
            assert not controller.rejected
        return {n: a for each in self.controllers.values() for n, a in each.posture().items()}

    def _send(self, topic, command):
        points = [*zip(command.times, command.positions, command.velocities, strict=True)]
        self.controllers[topic].receive(command.joints, points, self.now)


class DrivenRig(SimulatedRobot):
    """The stand-ins have ideal servos, so here their angles are the targets of MuJoCo's."""

    def __init__(self, driver, *objects):
        self.driver, self.now = driver, 0.0
        limits = Limits(driver.speed)
        laid = TrialTable(things(*objects), [0.0] * len(objects), 0)
        super().__init__(laid, MotionPlanner(SETTINGS.user_zone), limits, np.random.default_rng(0))
        self._advance(TICK)

    def send(self, group, trajectory):
        self.sent.append(trajectory)
        self.driver.follow(group, trajectory, self.joints(), self.now)

    def hold(self, group):
        self.driver.hold(group.joints)

    def _advance(self, seconds):
        for _ in range(steps := max(round(seconds / TICK), 1)):
            self.now += seconds / steps
            targets = self.driver.targets(self.joints(), self.now)
            goal = np.array([[targets[name] for name in REST]])
            self.world.follow(Trajectory(tuple(REST), np.array([TICK]), goal))
            super()._advance(seconds / steps)


@pytest.fixture(params=[NicolDriver, Ros2ControlDriver])
def rig(request):
    return DrivenRig(request.param(load_profile()), LEMON, BOWL)


def test_a_thing_goes_into_the_bowl(rig):
    trial = try_put(rig, 0, "in", 1)
    assert (trial["said"], trial["contacts"], trial["ok"]) == ("", [], True) and at_rest(rig)


def test_a_stop_keeps_the_grip(rig):
    interrupted_put(
        rig,
        0.09,
        lambda running: (running.cancel(), rig.driver.hold(REST.keys())),
    )
    rig.run(lambda: asyncio.sleep(5))
    assert is_held(rig)
    assert do(rig, "release") == "The lemon is down again." and at_rest(rig)


class CoppeliaBody:
    """In real time. The stand-in's truth stands in for sight."""

    dry_run, simulated = False, True

    def __init__(self, robot, watcher, known):
        self._robot, self._watcher, self._known = robot, watcher, known
        self.send, self.unnamed, self.changes = robot.follow, list, list

    def joints(self):
        return self._watcher.states[-1]

    def hold(self, group):
        self._robot.hold(group.joints)

    def objects(self):
        moved = [
            thing.put(thing.solid.resting_at(x, y, z - thing.solid.size[2] / 2))
            for thing, now in zip(self._known, self._watcher.objects, strict=True)
            for x, y, z in [now.position]
        ]
        return with_supports([each for each in moved if each.position[2] < TABLE_Z + 0.1])

    async def next_look(self):
        await asyncio.sleep(1.5)
        return self.objects()


def test_in_coppelia_a_thing_is_held_through_a_stop_and_put_into_the_hollow_bowl():
    planner = MotionPlanner(SETTINGS.user_zone)
    laid = TrialTable(things(LEMON, BOWL), [0.0, 0.0], 0)
    known = SimulatedRobot(laid, planner, Limits.of(SETTINGS), np.random.default_rng(0)).truth()

    async def scenario():
        async with driving(server.port) as (robot, watcher):
            for group in GROUPS:
                go(robot, group, group.rest, 1.0)
            await until(lambda: watcher.is_at(REST))
            robot.set_objects(table(LEMON, BOWL))
            await until(lambda: watcher.objects)
            body = CoppeliaBody(robot, watcher, known)
            arms = PlannedArms(body, body, User(time.monotonic), planner, Limits.of(SETTINGS))
            lemon, bowl = await body.next_look()
            assert await arms.grasp(lemon) == "The lemon is in my hand."
            robot.hold(REST.keys())
            assert len(await body.next_look()) == 1 and arms.held()
            assert await arms.put(lemon, "in", bowl) == "The lemon is in the red bowl."
            assert body.objects()[0].position[2] < TABLE_Z + 0.045 and not server.refusals

    with StandIn(2) as server:
        asyncio.run(scenario())
