"""Checks the settings, and that the robot answers to them, before anything starts."""

import subprocess
import sys
from pathlib import Path

from nicol_core.body import ARMS, EYE_FRAME, HEAD
from nicol_core.errors import NicolError
from nicol_core.profiles import Profile, write_profile
from nicol_drivers.ros2_control.mapping import read_robot_map
from nicol_drivers.start import Driver

_NODE = "nicol_drivers.ros2_control.node"


def prepare(profile: Profile, folder: Path) -> Driver:
    settings = read_robot_map(profile["ros2_control"])
    for node, group in (("arms", ARMS["left"]), ("gaze", HEAD)):
        profile[node]["speed"] = min(profile[node]["speed"], settings.speeds[group])
    if all(part.group != HEAD for part in settings.parts):
        profile["gaze"]["attentive"] = False
    if not profile["eye"]["source"]:  # In our namespace, the robot's camera must be passed on.
        profile["eye"]["topic"] = profile["eye"]["topic"] or f"/{EYE_FRAME}"
    _probe(profile, settings.namespace, folder / "probe.yaml")
    return Driver((("ros2_control", _NODE, 0),), namespace=settings.namespace)


def _probe(profile: Profile, namespace: str, file: Path) -> None:
    """The node itself listens for the robot, and sends it nothing."""
    write_profile({"ros2_control": profile["ros2_control"] | {"probe": True}}, file)
    arguments = ["--params-file", str(file), "-r", f"__ns:={namespace}"]
    probe = subprocess.run(
        [sys.executable, "-Pm", _NODE, "--ros-args", *arguments, "--disable-external-lib-logs"],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if probe.returncode:
        last = probe.stderr.strip().rpartition("\n")[2]
        raise NicolError(last or f"The search for the robot ended with status {probe.returncode}.")
