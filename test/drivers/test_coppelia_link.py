"""The stand-in against the makers' clients, and our connection and start-up against it."""

import asyncio
import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import cbor2
import numpy as np
import pytest
import zmq
from coppelia_rig import settings
from coppelia_scene import EYE_AHEAD, HOME, STOPPED
from coppelia_server import StandIn

from nicol_core.body import EYE_FRAME
from nicol_core.errors import NicolError
from nicol_core.kinematics import Kinematics
from nicol_core.paths import cache_dir
from nicol_drivers.coppelia.link import CallError, Link, SilenceError
from nicol_drivers.coppelia.rig import find_rig
from nicol_drivers.coppelia.start import prepare

CLIENTS = {1: "0.0.4", 2: "2.0.4"}


def prepared(folder, port, **changes):
    return prepare({"coppelia": vars(settings(port, **changes))}, folder)


def with_link(server, work, **changes):
    async def run():
        async with Link(settings(server.port, **changes)) as link:
            return await work(link)

    return asyncio.run(run())


@pytest.fixture(scope="session")
def makers():
    """Runs coppelia_makers.py with a client. The two share a name, so each has its own folder."""

    def run(version, port):
        folder = cache_dir() / "coppelia-clients" / version
        if not folder.is_dir():
            folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder.parent) as work:
                pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target"]
                client = f"coppeliasim-zmqremoteapi-client=={version}"
                subprocess.run([*pip, f"{work}/client", client], check=True)
                Path(work, "client").rename(folder)
        script = [sys.executable, Path(__file__).parents[1] / "coppelia_makers.py", str(port)]
        environment = os.environ | {"PYTHONPATH": str(folder)}
        return subprocess.run(script, env=environment, capture_output=True, text=True, timeout=120)

    return run


@pytest.mark.slow
@pytest.mark.parametrize("protocol", CLIENTS)
def test_the_makers_client_drives_the_stand_in_and_their_other_one_cannot(makers, protocol):
    with StandIn(protocol, frame=0.01) as server:
        wrong = makers(CLIENTS[3 - protocol], server.port)
        right = makers(CLIENTS[protocol], server.port)
    assert wrong.returncode
    assert ("version does not match" if protocol == 2 else "KeyError: 'ret'") in wrong.stderr
    assert right.returncode == 0, right.stderr
    found = json.loads(right.stdout)
    assert "does not exist" in found.pop("refusal")
    assert found == {
        "pitch": pytest.approx(-0.5, abs=0.01),
        "seconds": pytest.approx(1.0, abs=0.11),
        "running": True,
        "image": [64 * 48 * 3, [64, 48], True],
        "absent": -1,
    }


@pytest.mark.parametrize("protocol", [1, 2])
def test_the_protocol_is_detected_and_a_refusal_spoils_no_other_answer(protocol):
    async def work(link):
        assert link.protocol == protocol
        unknown, loose, extra, state, nothing = await link.attempt(
            [
                ("sim.getJointPos", 10),
                ("sim.getJointPosition", "10"),
                ("sim.getSimulationState", 1),
                ("sim.getSimulationState",),
                ("sim.getNamedStringParam", "unset"),
            ]
        )
        assert all(isinstance(each, CallError) for each in (unknown, loose, extra))
        assert (state, nothing) == (STOPPED, None)
        with pytest.raises(CallError, match=r"refused .*: object does not [^_]*$"):
            await link.at_once([("sim.getObjectUid", 9999)])

    with StandIn(protocol) as server:
        with_link(server, work)


@pytest.mark.parametrize("oddities", [["_*repeat*_"] * 2, ["onEvent"], ["_*wait*_", "_*repeat*_"]])
def test_call_backs_keep_the_answers_in_order_and_leave_no_lock(oddities):
    async def work(link):
        server.oddities += oddities
        calls = [("sim.getObject", f"/l_joint{number}") for number in range(1, 9)]
        handles = await link.at_once(calls)
        assert not server.oddities
        assert handles == [server.sim.getObject(path) for _, path in calls]
        assert not any(client.locks for client in list(server._clients.values()))

    with StandIn(2) as server:
        with_link(server, work)


@pytest.mark.parametrize("protocol", [1, 2])
def test_a_cycle_falls_between_two_steps_however_long_it_is(protocol):
    async def work(link):
        await link.call("sim.startSimulation")
        times = await link.at_once([("sim.getSimulationTime",)] * 400)
        assert (len(times), len(set(times))) == (400, 1)
        link.protocol = 3 - protocol  # as after a restart with the other version
        with pytest.raises(SilenceError, match="Another version"):
            await link.at_once([("sim.getSimulationTime",)])

    with StandIn(protocol) as server:
        with_link(server, work)


def test_a_simulator_that_falls_silent_times_out():
    async def work(link):
        link._settings, server.frozen = settings(server.port, timeout=0.2), True
        while True:
            await link.call("sim.getSimulationTime")

    with StandIn() as server, pytest.raises(SilenceError, match="does not answer"):
        with_link(server, work)


def test_no_simulator_is_one_clear_line(tmp_path):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        port = held.getsockname()[1]
        with pytest.raises(NicolError, match=f"does not answer at 127.0.0.1:{port}. Start it"):
            prepared(tmp_path, port, timeout=0.3)


@pytest.mark.parametrize("reply", [b"", b"\xff\xff", cbor2.dumps([1]), cbor2.dumps({"a": 1})])
def test_another_service_on_the_port_is_told_apart(tmp_path, reply):
    with zmq.Context() as context, context.socket(zmq.REP) as other:
        port = other.bind_to_random_port("tcp://127.0.0.1")
        thread = threading.Thread(target=lambda: (other.recv(), other.send(reply)))
        thread.start()
        with pytest.raises(NicolError, match="is not CoppeliaSim's remote API"):
            prepared(tmp_path, port)
        thread.join()


@pytest.mark.parametrize(
    ("scene", "changes", "message"),
    [
        ("empty.ttt", {}, "has no NICOL: /joint_head_z is missing. Open nicol_hri.ttt"),
        ("nicol_hri.ttt", {"fingers": "motors"}, "has no /l_jointT00. Set coppelia.fingers"),
        ("nicol_hri.ttt", {"eye": "webcam"}, "has no 'webcam'"),
        ("nicol_hri.ttt", {"eye": "/l_joint1"}, "is not a vision sensor"),
        ("nicol_hri.ttt", {"scene": "picnic"}, "picnic"),
    ],
)
def test_a_scene_that_does_not_fit_is_refused(tmp_path, scene, changes, message):
    with StandIn(2, scene) as server, pytest.raises(NicolError, match=message):
        prepared(tmp_path, server.port, **changes)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"host": "127.0.0.1:23000"}, "--sim-port"),
        ({"host": ""}, "not a host"),
        ({"finger_motors": ["a", "b"]}, "five different"),
        ({"finger_range": [1.0, 1.0]}, "two different"),
    ],
)
def test_bad_settings_are_refused(changes, message):
    with pytest.raises(NicolError, match=message):
        settings(**{"port": 1} | changes)


@pytest.mark.parametrize("yaw", [0.0, -1.5])
@pytest.mark.parametrize(("scene", "sign"), [("nicol_hri.ttt", -1), ("nicol.ttt", 1)])
def test_the_sign_of_the_pitch_is_read_from_the_scene_unless_it_is_set(scene, sign, yaw):
    async def work(link):
        rigs = [await find_rig(link, settings(1, head_pitch=way)) for way in ("auto", "down", "up")]
        return [rig.drives["joint_head_y"].scale for rig in rigs]

    with StandIn(1, scene, posture=HOME | {"joint_head_z": yaw}) as server:
        assert with_link(server, work) == [sign, 1, -1]


def test_the_eye_is_where_the_scene_has_it_and_nothing_is_started(tmp_path, monkeypatch, capsys):
    async def as_in_ros_launch():
        return prepared(tmp_path, server.port)

    with StandIn(posture=HOME | {"joint_head_z": 0.4, "joint_head_y": 0.3}) as server:
        driver = asyncio.run(as_in_ros_launch())
    assert server.sim.state == STOPPED
    assert not capsys.readouterr().err
    ours = Kinematics()
    monkeypatch.setenv("NICOL_URDF", driver.environment["NICOL_URDF"])
    theirs = Kinematics()
    ours.set({})
    theirs.set({})
    shift = theirs.position(EYE_FRAME) - ours.position(EYE_FRAME)
    assert np.allclose(shift, [EYE_AHEAD, 0, 0], atol=1e-4)
    assert np.allclose(theirs.rotation(EYE_FRAME), ours.rotation(EYE_FRAME), atol=1e-4)


def test_a_robot_that_was_moved_in_the_scene_is_reported(tmp_path, capsys):
    with StandIn() as server:
        matrix = server.sim.getObjectMatrix
        server.sim.getObjectMatrix = lambda *of: np.add(matrix(*of), np.eye(12)[3] * 0.3).tolist()
        prepared(tmp_path, server.port)
    told = capsys.readouterr().err
    assert "/r_joint8 is 30 cm from where" in told
    assert "so sight will miss" in told
