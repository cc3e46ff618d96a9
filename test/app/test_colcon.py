"""A colcon workspace. The build tools among the ROS wheels stand in for a ROS install."""

import os
import signal
import subprocess
import sys
import tomllib
import venv
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import pytest
from nicol_interfaces.msg import NodeState
from stack import ros_node, until

from nicol_app.start.graph import node_names
from nicol_app.start.options import DRIVERS, OPTIONS

pytestmark = pytest.mark.ros

ROOT = Path(__file__).parents[2]
NODES = {name for body in (*DRIVERS, "avatar") for name in node_names(body)}
COLCON = ["colcon-bash", "colcon-defaults", "colcon-library-path", "colcon-ros"]


def test_each_command_has_a_launch_file():
    assert {path.name for path in (ROOT / "launch").glob("*.py")} == {
        f"{command}.launch.py" for command in OPTIONS
    }


def test_the_manifest_names_each_interface_package_that_is_imported():
    lines = (line for path in ROOT.glob("nicol_*/**/*.py") for line in path.read_text().split("\n"))
    imported = {line.split()[1].split(".")[0] for line in lines if line.startswith("from ")}
    interfaces = {name for name in imported if name.endswith(("_msgs", "_srvs", "_interfaces"))}
    declared = {each.text for each in ElementTree.parse(ROOT / "package.xml").iter("exec_depend")}
    assert "std_msgs" in interfaces
    assert interfaces - declared <= {"moveit_msgs", "shape_msgs"}  # of the optional planner


def stand_in_for_ros(prefix):
    """The environment that sourcing it would give. Its Python has none of our libraries."""
    build = tomllib.loads((ROOT / "nicol_interfaces/pyproject.toml").read_text())["build-system"]
    venv.create(prefix, symlinks=True)
    kept = {k: v for k, v in os.environ.items() if not k.endswith(("PYTHONPATH", "LIBRARY_PATH"))}
    pip = [sys.executable, "-m", "pip", "--python", prefix / "bin/python", "install", "--quiet"]
    subprocess.run([*pip, "--no-compile", "cmake", *COLCON, *build["requires"]], check=True)
    (libraries,) = prefix.glob("lib/python*/site-packages")
    return kept | {
        "PATH": f"{prefix}/bin:{os.environ['PATH']}",
        "AMENT_PREFIX_PATH": str(prefix),
        "CMAKE_PREFIX_PATH": str(prefix),
        "LD_LIBRARY_PATH": ":".join(map(str, [prefix / "lib", *libraries.glob("ros_*.libs")])),
    }


@pytest.mark.models
def test_colcon_builds_both_packages_and_a_node_runs_from_its_install(tmp_path):
    environment, source = stand_in_for_ros(tmp_path / "ros"), tmp_path / "checkout"
    source.mkdir()
    for path in ROOT.iterdir():
        if path.name[0] != "." and path.name not in ("build", "install", "log"):
            subprocess.run(["cp", "-a", path, source], check=True)
    (source / ".ros-python").write_text(f"{sys.executable}\n")  # as `./run setup` does
    repair = f"-DCMAKE_PROJECT_INCLUDE={source}/nicol_interfaces/wheels.cmake"
    python = f"-DPython3_EXECUTABLE={tmp_path}/ros/bin/python"
    build = ["colcon", "build", "--cmake-args", repair, python, "-DBUILD_TESTING=OFF"]
    subprocess.run(build, cwd=source, env=environment, check=True)

    prefix = source / "install/nicol_chat"
    assert {path.name for path in (prefix / "lib/nicol_chat").iterdir()} == NODES
    assert (prefix / "share/nicol_chat/launch/sim.launch.py").is_file()
    script = f'. {source}/install/local_setup.bash && exec {prefix}/lib/nicol_chat/face "$@"'
    command = ["bash", "-c", script, "-", "--ros-args", "-r", "__ns:=/built"]
    environment.pop("_ROS_WHEELS_BOOTSTRAP_COMPLETE", None)
    states = []
    with ros_node() as node, subprocess.Popen(command, cwd="/", env=environment) as face:
        try:
            node.create_subscription(NodeState, "/built/nodes", states.append, 10)
            until(lambda: face.poll() is not None or any(s.state == s.READY for s in states))
            assert face.poll() is None
            assert (
                f"{source}/install/nicol_interfaces" in Path(f"/proc/{face.pid}/maps").read_text()
            )
        finally:
            face.send_signal(signal.SIGINT)
    assert face.returncode == 0
