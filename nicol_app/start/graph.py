"""The nodes of the robot. The `nicol` command and the launch files both start them from here."""

import importlib
import os
import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from nicol_app.start.layout import WHOLE, NodeLayout
from nicol_app.start.llm import use_local_llm
from nicol_app.start.models import prepare_models
from nicol_app.start.options import DRIVERS
from nicol_app.start.ports import free_port
from nicol_app.study.preparation import prepare_log
from nicol_core import network
from nicol_core.errors import NicolError
from nicol_core.profiles import Profile, write_profile
from nicol_core.restart_state import begin_run
from nicol_drivers.camera.sources import check_source
from nicol_drivers.sound.devices import check_devices
from nicol_drivers.start import Driver

# Name, module, and niceness: what a person waits for comes first for the CPU.
_NODES = (
    ("console", "nicol_console.node", 0),
    ("sound", "nicol_drivers.sound.node", 0),
    ("camera", "nicol_drivers.camera.node", 5),
    ("llm", "nicol_chat.llm.node", 2),
    # It waits for turns by itself. Behind the model, it would starve during the memory's summaries.
    ("objects", "nicol_perception.objects.node", 1),
    ("people", "nicol_perception.people.node", 5),
    ("asr", "nicol_perception.hearing.node", 0),
    ("speech", "nicol_actions.speech.node", 0),
    ("face", "nicol_actions.face.node", 0),
    ("gaze", "nicol_actions.gaze.node", 0),
    ("arms", "nicol_actions.arms.node", 0),
    ("recorder", "nicol_app.study.node", 2),
    ("chat_manager", "nicol_chat.node", 0),
)
_OF_THE_ROBOT = ("camera", "objects", "people", "face", "gaze", "arms")
_CONDITIONS = {
    "llm": "without the URL of another server",
    "sound": "with a microphone or a speaker",
    "camera": "with a camera.source",
    "recorder": "with a recorder.folder",
    "eye": "with an eye.source or an eye.topic",
}
# These drivers call on the robot as they prepare, which a machine without such nodes need not.
_SETS_UP = {
    "nicol": ("nicol", "arms", "gaze"),
    "ros2_control": ("ros2_control", "arms", "gaze", "eye"),
}
_DEFAULT_ENVIRONMENT = {
    "AIOHTTP_NOSENDFILE": "1",  # Over TLS, a tab that closes would log a traceback.
    "OMP_WAIT_POLICY": "passive",
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONUNBUFFERED": "1",
}


@dataclass(frozen=True)
class Process:
    name: str
    command: list[str]
    environment: dict[str, str]


def node_environment() -> dict[str, str]:
    return _DEFAULT_ENVIRONMENT | dict(os.environ) | network.dds_environment(os.environ)


def node_names(body: str) -> list[str]:
    """Every node that a robot with this body can have."""
    absent = _OF_THE_ROBOT if body == "avatar" else ()
    return [*DRIVERS.get(body, [body]), *(name for name, _, _ in _NODES if name not in absent)]


def robot_graph(
    body: str, profile: Profile, folder: Path, layout: NodeLayout = WHOLE, restarts: bool = True
) -> list[Process]:
    """Fetch what the layout's nodes need, and write their parameter file into `folder`."""
    layout.check(node_names(body))
    microphone, speaker = profile["sound"]["microphone"], profile["sound"]["speaker"]
    camera, local = profile["camera"]["source"], not profile["chat_manager"]["llm"]
    if layout.starts("sound"):
        check_devices(microphone, speaker)
    if camera and layout.starts("camera"):
        check_source(camera)
    if layout.starts("console"):
        _check_console(profile)
    drivers = _drivers(body, profile, folder, layout)
    needed = {"llm": local, "sound": bool(microphone or speaker), "camera": bool(camera)}
    needed["recorder"] = layout.starts("recorder") and prepare_log(body, profile)
    nodes = [node for driver in drivers for node in driver.nodes]
    nodes += [node for node in _NODES if node[0] in node_names(body) and needed.get(node[0], True)]
    nodes = [node for node in nodes if layout.starts(node[0])]
    here = [name for name, _, _ in nodes]
    _check_started(here, layout)
    environment = node_environment()
    if local and {"llm", "chat_manager"} & set(here):
        environment |= use_local_llm(profile, "llm" in here, "chat_manager" in here)
    prepare_models(profile, here)
    environment |= begin_run() if restarts else {}
    for driver in drivers:
        environment |= driver.environment
    names = [*here, *layout.remote]
    profile["console"] |= {
        "nodes": names,
        "scene": profile[body]["scene"] if body in ("sim", "coppelia") else "",
        "study": profile["recorder"]["folder"] if "recorder" in here else "",
        "microphone": not (microphone and "sound" in names),
        "speaker": not (speaker and "sound" in names),
        "camera": not ("camera" in names or body == "avatar"),
        "engaged_only": profile["asr"]["engaged_only"] and profile["asr"]["mode"] != "push_to_talk",
        "push_to_talk": profile["asr"]["mode"] == "push_to_talk",
    }
    for waiting in ("chat_manager", "camera"):  # ROS takes no empty list.
        profile[waiting]["wait_for"] = [name for name in names if name != waiting] or [""]
    namespace = layout.namespace or "".join(driver.namespace for driver in drivers)
    # Another starter may have the rest of the robot, and the same folder.
    file = folder / (f"parameters-{here[0]}.yaml" if layout.only else "parameters.yaml")
    arguments = ros_arguments(profile, file, namespace)
    _tell_reach(layout, environment)
    return _processes(nodes, arguments, environment)


def some_nodes(names: Collection[str], profile: Profile, folder: Path) -> list[Process]:
    """The processes of some nodes of the simulated robot, without fetching anything."""
    nodes = [each for each in (*_driver("sim", profile, folder).nodes, *_NODES) if each[0] in names]
    return _processes(nodes, ros_arguments(profile, folder / "parameters.yaml"), node_environment())


def ros_arguments(profile: Profile, file: Path, namespace: str = "") -> list[str]:
    """Writes the profile to `file`, which they name."""
    try:
        write_profile(profile, file)
    except OSError as error:
        raise NicolError(f"Cannot write {file}: {error.strerror}.") from None
    arguments = ["--ros-args", "--params-file", str(file), "--disable-external-lib-logs"]
    return arguments + (["-r", f"__ns:={namespace}"] if namespace else [])


def _drivers(body: str, profile: Profile, folder: Path, layout: NodeLayout) -> list[Driver]:
    if body == "avatar":
        return [_avatar(profile)]
    if layout.starts("arms") or layout.starts("gaze"):
        _check_motion(profile)
    if not layout.starts("eye"):  # Its camera is elsewhere. Its mounting counts here too.
        profile["eye"] |= {"source": "", "calibration": ""}
    return [
        _driver(package, profile, folder)
        for package in DRIVERS[body]
        if package not in _SETS_UP or any(map(layout.starts, _SETS_UP[package]))
    ]


def _driver(package: str, profile: Profile, folder: Path) -> Driver:
    driver: Driver = importlib.import_module(f"nicol_drivers.{package}.start").prepare(
        profile, folder
    )
    return driver


def _avatar(profile: Profile) -> Driver:
    from nicol_avatar.start import check

    profile["console"]["suggestions"] = check(profile["avatar"]["scene"]) or [""]
    profile["asr"]["engaged_only"] = False  # It has no camera to see anyone with.
    return Driver((("avatar", "nicol_avatar.node", 0),))


def _check_console(profile: Profile) -> None:
    """Chooses a port if it is 0, and prints the links for other machines."""
    from nicol_app.start.console_access import LOOPBACK, open_access

    console = profile["console"]
    access = open_access(console["address"], console["certificate"])
    for address in [LOOPBACK, *(access.addresses if access else ())]:
        console["port"] = free_port(address, console["port"], "--port or console.port")
    if access:
        print(*access.links(console["port"]), sep="\n", file=sys.stderr, flush=True)


def _check_motion(profile: Profile) -> None:
    """Imports late, since its libraries would slow the refusals that come before it."""
    from nicol_actions.arms import moveit
    from nicol_actions.arms.planner import MotionPlanner
    from nicol_core.settings.actions import ArmSettings

    settings = ArmSettings(**profile["arms"])
    MotionPlanner(settings.user_zone)
    if settings.planner == "moveit":
        moveit.check()


def _check_started(nodes: Collection[str], layout: NodeLayout) -> None:
    for name in layout.only:
        if name not in nodes:
            raise NicolError(f"The {name} node runs only {_CONDITIONS[name]}.")
    if not nodes:
        raise NicolError("No node is left to start.")


def _tell_reach(layout: NodeLayout, environment: dict[str, str]) -> None:
    if (reach := network.reach(environment)) != network.LOOPBACK:
        cause = "ROS_STATIC_PEERS" if reach == network.PEERS else f"{network.SETTING}={reach}"
        line = f"With {cause}, anyone on the network can use the robot."
    elif layout.remote:
        line = f"To find {', '.join(layout.remote)} on another machine, set ROS_STATIC_PEERS."
    else:
        return
    print(line, file=sys.stderr, flush=True)


def _processes(
    nodes: Sequence[tuple[str, str, int]], arguments: list[str], environment: dict[str, str]
) -> list[Process]:
    return [
        # -P keeps the working directory off the import path.
        Process(name, ["nice", f"-n{nice}", sys.executable, "-Pm", module, *arguments], environment)
        for name, module, nice in nodes
    ]
