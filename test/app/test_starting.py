"""What `ros2 launch` and `ros2 run` start, without those tools."""

import contextlib
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from nicol_interfaces.msg import NodeState
from rclpy.parameter_client import AsyncParameterClient
from stack import ros_node, until

pytestmark = pytest.mark.ros

ROOT = Path(__file__).parents[2]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NICOL_CACHE", str(tmp_path))


@contextlib.contextmanager
def planned(command="sim", **given):
    start = [sys.executable, "-Pm", "nicol_app.start.launch_plan", command, json.dumps(given)]
    with subprocess.Popen(start, **PIPES) as planner:
        yield json.loads(planner.stdout.readline())
        assert planner.communicate(timeout=60) == (b"", b"")


def parameters(arguments, node):
    file = Path(arguments[arguments.index("--params-file") + 1])
    return yaml.safe_load(file.read_text())[f"/**/{node}"]["ros__parameters"]


def test_a_launch_holds_its_nodes_and_its_folder_until_it_ends():
    given = {"only": "sim,console,chat_manager", "namespace": "lab", "port": "0"}
    with planned(**given, remember="True", llm="http://127.0.0.1/v1") as plan:
        sim, _, chat = plan["processes"]
        assert parameters(chat["command"], "chat_manager")["memory"] == "keep"
        assert plan["url"].endswith(f":{parameters(sim['command'], 'console')['port']}")
        tf = plan["tf"]["arguments"]
        assert "<robot" in parameters(tf, "robot_state_publisher")["robot_description"]
        assert "__ns:=/lab" in tf and "__ns:=/lab" in sim["command"]
        assert (run := Path(sim["environment"]["NICOL_RUN"])).is_dir()
        with planned(**given) as second:
            assert "already runs in /lab" in second["refusal"]
    assert not run.exists()
    with planned(only="sim", namespace="lab", tf="false") as plan:
        assert (plan["tf"], plan["url"]) == (None, None)


@pytest.mark.parametrize(
    ("command", "given", "cause"),
    [
        ("sim", {"profile": "nope"}, "profiles: default"),
        ("sim", {"remember": "maybe"}, "neither true nor false"),
        ("robot", {"without": "sim"}, "no node 'sim'"),
        ("avatar", {"scene": "nope", "only": "avatar"}, "corridor"),
    ],
)
def test_a_launch_is_refused_in_one_line(command, given, cause):
    with planned(command, **given) as plan:
        assert cause in plan["refusal"] and "\n" not in plan["refusal"]


def test_the_launch_files_need_none_of_our_libraries():
    code = "import nicol_app.start.options, nicol_core.paths as p; print(p.config_dir())"
    bare = subprocess.run([sys.executable, "-ESc", code], cwd=ROOT, **PIPES)
    assert bare.stdout.strip() == os.fsencode(ROOT / "config"), bare.stderr


def alone(name, *arguments):
    command = [sys.executable, "-m", "nicol_app.start.standalone", name, *arguments]
    return subprocess.Popen(command, **PIPES)


def test_a_node_runs_alone_with_its_arguments_but_not_twice():
    arguments, states = ["--ros-args", "-r", "__ns:=/alone", "-p", "linger:=7"], []
    with ros_node() as node, alone("gaze", *arguments) as gaze:
        try:
            node.create_subscription(NodeState, "/alone/nodes", states.append, 10)
            until(lambda: states or gaze.poll() is not None)
            assert (states[0].name, states[0].pid) == ("gaze", gaze.pid)
            client = AsyncParameterClient(node, "/alone/gaze")
            until(client.services_are_ready)
            (linger,) = until(lambda: until(client.get_parameters(["linger"]).result).values)
            assert linger.double_value == 7.0
            with alone("gaze", *arguments) as second:
                assert b"The gaze node already runs" in second.communicate(timeout=60)[1]
        finally:
            gaze.send_signal(signal.SIGINT)
    assert gaze.returncode == 0


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("gaze", ["--ros-args", "-p", "sped:=1.0"], "speed"),
        ("gaze", ["--help"], "--ros-args -p"),
        ("gaze", ["--ros-args", "--params-file", "absent.yaml"], "absent.yaml"),
        ("eye", [], "eye.source"),
        ("chat_manager", ["--ros-args", "-p", "llm:=nowhere"], "must be a URL"),
    ],
)
def test_a_lone_node_is_refused_in_one_line(name, arguments, cause):
    with alone(name, *arguments) as process:
        (line,) = process.communicate(timeout=60)[1].decode().splitlines()
    assert process.returncode == 1 and cause in line
