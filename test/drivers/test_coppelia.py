"""The CoppeliaSim driver against the stand-in: moving, seeing, the table, and interruptions."""

import asyncio
import contextlib
import math

import numpy as np
import pytest
from coppelia_rig import driving, go, table, until
from coppelia_scene import EYE_AHEAD, HOME, RUNNING, STOPPED
from coppelia_server import StandIn

from nicol_core.body import ARMS, EYE_FRAME, HANDS, HEAD, REST, Trajectory
from nicol_core.camera import Camera
from nicol_core.errors import NicolError
from nicol_core.kinematics import Kinematics, mimicked_joints
from nicol_core.scene import TABLE_Z
from nicol_drivers.coppelia import simulator
from nicol_drivers.coppelia.face import draw_face
from nicol_drivers.coppelia.steering import JointTargets
from nicol_drivers.coppelia.table import ROOT
from nicol_drivers.sim.props import PROPS

pytestmark = pytest.mark.slow

ARM = ARMS["left"]
DEFAULT = ["banana", "pear", "lemon", "red bowl"]


async def more(items, count):
    goal = len(items) + count
    await until(lambda: len(items) >= goal)


@pytest.mark.parametrize(("protocol", "scene"), [(1, "nicol_hri.ttt"), (2, "nicol.ttt")])
def test_a_stopped_scene_starts_and_its_robot_moves_sees_and_smiles(protocol, scene):
    async def scenario():
        async with driving(server.port, width=320, height=240) as (robot, watcher):
            await until(lambda: watcher.is_at(HOME | HEAD.named(HEAD.rest)))
            assert watcher.states[-1].keys() == REST.keys()
            goals = {group: group.rest for group in ARMS.values()} | {HEAD: (0.2, 0.9)}
            goals |= dict.fromkeys(HANDS.values(), (0.5, 0.2, 0.4, 0.6, 0.8))
            posture = {n: a for group, goal in goals.items() for n, a in group.named(goal).items()}
            for group, goal in goals.items():
                go(robot, group, goal, 1.0)
            robot.set_objects(table(("lemon", 0.6, 0.25)))
            robot.express("happiness")
            await until(lambda: watcher.is_at(posture) and watcher.objects)
            await more(watcher.pictures, 2)
            # The stand-in's own angles show a wrong sign or scale, which reading back would not.
            followers = {name: posture[leader] for name, leader in mimicked_joints().items()}
            for name, angle in (posture | followers).items():
                assert server.sim.angle(name) == pytest.approx(angle, abs=0.02), name

            (rgb, lens), ours = watcher.pictures[-1], Kinematics()
            assert rgb.shape == (240, 320, 3)
            assert math.degrees(2 * math.atan(lens.cx / lens.fx)) == pytest.approx(110)
            ours.set(posture)
            axes = ours.rotation(EYE_FRAME)
            camera = Camera(lens, ours.position(EYE_FRAME) + EYE_AHEAD * axes[:, 2], axes)
            yellow = np.argwhere(rgb[..., 1] > 2.5 * rgb[..., 2].astype(float) + 10)
            where = camera.project(watcher.objects[0].position)[0]
            assert yellow.mean(axis=0)[::-1] + 0.5 == pytest.approx(where, abs=2)

            (face,) = server.sim.named_things("face_link_visual")
            smile = np.asarray(draw_face("happiness", "idle"))
            await until(lambda: np.array_equal(server.sim.textures[face.texture], smile))
            assert (len(server.sim.textures), server.sim.named_things("Plane")) == (1, [])
            assert (server.refusals, watcher.warnings) == ([], [])

    with StandIn(protocol, scene) as server:
        asyncio.run(scenario())


def test_a_smile_has_its_corners_up_and_every_look_differs():
    looks = [(emotion, "idle") for emotion in ("neutral", "happiness", "sadness", "anger")]
    looks += [("surprise", "speaking"), ("neutral", "listening"), ("neutral", "thinking")]
    assert len({draw_face(*look).tobytes() for look in looks}) == len(looks)
    rows, columns = np.nonzero(np.asarray(draw_face("happiness", "idle"))[128:].min(axis=2) < 255)
    assert rows[columns.argmin()] < rows[abs(columns - 128).argmin()]


def test_every_prop_lies_still_and_a_second_run_leaves_no_duplicates():
    everything = [(name, 0.35 + i % 3 * 0.25, -0.8 + i // 3 * 0.3) for i, name in enumerate(PROPS)]

    async def scenario():
        async with driving(server.port) as (robot, watcher):
            with pytest.raises(NicolError, match="has no 'piano'"):
                robot.set_objects(table(("piano", 0.5, 0.0)))
            robot.set_objects(table(*everything))
            await until(lambda: watcher.sees(list(PROPS)))
            settled = server.sim.time + 1
            await until(lambda: server.sim.time > settled)
            for thing, (name, x, y) in zip(watcher.objects, everything, strict=True):
                assert thing.position[:2] == pytest.approx((x, y), abs=0.02), name
                assert TABLE_Z < thing.position[2] < TABLE_Z + 0.06, name
            assert server.sim.named_things("lemon")[0].mass == pytest.approx(PROPS["lemon"].mass)
        async with driving(server.port, scene="default") as (robot, watcher):
            await until(lambda: watcher.sees(DEFAULT))
            shapes = [thing for thing in list(server.sim.things.values()) if thing.meshes]
            assert (len(server.sim.named_things(ROOT)), len(shapes)) == (1, 2 * len(DEFAULT))
            robot.set_objects([])
            await until(lambda: watcher.sees([]))
            assert not server.sim.named_things(ROOT)

    with StandIn(2) as server:
        asyncio.run(scenario())


def test_the_user_pauses_stops_and_opens_other_scenes():
    async def scenario():
        sim = server.sim
        async with driving(server.port, scene="default") as (robot, watcher):
            await until(lambda: watcher.sees(DEFAULT))
            go(robot, ARM, ARM.rest, 30)
            await until(lambda: sim.angle("l_joint2") < -0.005)
            sim.pauseSimulation()
            await until(lambda: watcher.says(simulator.PAUSED))
            with pytest.raises(NicolError, match="paused"):
                go(robot, ARM, ARM.rest)
            sim.startSimulation()
            await until(lambda: watcher.says(""))
            target = sim.targets["l_joint2"]
            await more(watcher.states, 5)
            assert sim.targets["l_joint2"] == pytest.approx(target, abs=0.002)  # It did not go on.

            robot.set_objects(table(("apple", 0.5, 0.0)))
            sim.stopSimulation()
            await until(lambda: watcher.says(simulator.STOPPED) and sim.state == STOPPED)
            heard, asked = len(watcher.states), server.calls.count("sim.getNamedStringParam")
            await until(lambda: server.calls.count("sim.getNamedStringParam") > asked + 1)
            assert (sim.state, len(watcher.states)) == (STOPPED, heard)
            with pytest.raises(NicolError, match="stopped"):
                robot.set_objects([])
            sim.startSimulation()
            await until(lambda: sim.named_things("apple") and watcher.says(""))

            sim.stopSimulation()
            await until(lambda: sim.state == STOPPED)
            server.between_frames(sim.loadScene, "empty.ttt")
            await until(lambda: watcher.says(simulator.NO_ROBOT))
            server.between_frames(sim.loadScene, "nicol.ttt")  # with other handles, signs and hands
            await until(lambda: sim.named_things("apple") and sim.angle("joint_head_y") > 0.69)

    with StandIn(1) as server:
        asyncio.run(scenario())


def test_a_stall_keeps_the_table_and_a_restart_on_the_other_protocol_is_followed():
    async def scenario():
        with contextlib.ExitStack() as servers:
            first = servers.enter_context(StandIn(2))
            async with driving(first.port, scene="default", timeout=2.0) as (robot, watcher):
                await until(lambda: watcher.sees(DEFAULT))
                (lemon,) = first.sim.named_things("lemon")
                first.frozen = True
                await until(lambda: watcher.says(simulator.GONE))
                with pytest.raises(NicolError, match="no connection"):
                    go(robot, ARM, ARM.rest)
                first.frozen, watcher.objects = False, []
                await until(lambda: watcher.says("") and watcher.sees(DEFAULT))
                assert first.sim.named_things("lemon")[0] is lemon

                servers.close()
                second = servers.enter_context(StandIn(1, port=first.port))
                second.sim.explicit = False
                await until(lambda: second.sim.named_things("red_bowl") and watcher.says(""))
                assert second.sim.state == RUNNING
                await more(watcher.pictures, 1)
                go(robot, ARM, ARM.rest)
                await until(lambda: watcher.is_at(ARM.named(ARM.rest)))

    asyncio.run(scenario())


@pytest.mark.parametrize("protocol", [1, 2])
def test_joints_and_holds_get_through_while_a_picture_is_stuck_on_the_way(protocol):
    stuck = []

    async def relay(reader, writer):
        async def copy(source, sink, most):
            while data := await source.read(1 << 16):
                if len(data) > most:
                    stuck.append(data)
                    await asyncio.Future()
                sink.write(data)

        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", server.port)
        with contextlib.closing(writer), contextlib.closing(far_writer):
            await asyncio.gather(copy(reader, far_writer, math.inf), copy(far_reader, writer, 8000))

    async def scenario():
        network = await asyncio.start_server(relay, "127.0.0.1", 0)
        port = network.sockets[0].getsockname()[1]
        async with driving(port, width=160, height=120) as (robot, watcher):
            await until(lambda: stuck)
            go(robot, ARM, ARM.rest, 8)
            await until(lambda: watcher.states[-1]["l_joint2"] < -0.05)
            robot.hold(REST.keys())
            last, commands = server.sim.targets["l_joint2"], "sim.setJointTargetPosition"
            await more(watcher.states, 3)
            sent = server.calls.count(commands)
            await more(watcher.states, 5)
            assert server.calls.count(commands) == sent
            assert server.sim.angle("l_joint2") == pytest.approx(last, abs=0.03)
            assert not watcher.pictures
        network.close()

    with StandIn(protocol) as server:
        asyncio.run(scenario())


def steer(speed, frames, follows=1.0):
    """A joint that is sent 1 rad in 1 s, in a simulation at `speed` times real time."""
    angle, steering = 0.0, JointTargets(HOME, 0.0, 0.0)
    steering.follow(Trajectory(("l_joint2",), np.array([1.0]), np.array([[1.0]])))
    for frame in range(1, frames + 1):
        target = steering.targets(0.05 * frame).get("l_joint2", angle)
        steering.measure(HOME | {"l_joint2": angle}, 0.05 * frame * speed)
        angle += min(target - angle, 0.05 * follows)
    return steering, angle, target


@pytest.mark.parametrize(("speed", "reached"), [(4.0, 0.5), (1.0, 0.5), (0.5, 0.25), (0.0, 0.0)])
def test_a_trajectory_is_no_faster_than_real_time_or_the_simulation(speed, reached):
    assert steer(speed, 10)[2] == pytest.approx(reached, abs=0.051)


@pytest.mark.parametrize("follows", [1.0, 0.3])
def test_a_hold_stops_a_joint_where_it_is_however_far_it_lags(follows):
    steering, angle, target = steer(1.0, 10, follows)
    steering.hold(["l_joint2"])
    assert steering.targets(0.55).get("l_joint2", target) == pytest.approx(angle)
    assert steering.targets(5.0) == {}
