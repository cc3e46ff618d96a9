"""The nodes of the robot. The `nicol` command and the launch files both start them from here."""

import errno
import importlib
import os
import socket
import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from nicol_app.bodies import DRIVERS
from nicol_app.llm import use_local_llm
from nicol_app.models import prepare_models
from nicol_app.study.settings import prepare_log
from nicol_core.body import HEAD
from nicol_core.errors import NicolError
from nicol_core.keep import begin_run
from nicol_core.profiles import Profile, write_profile
from nicol_drivers.camera.sources import check_source
from nicol_drivers.sound.devices import check_devices
from nicol_drivers.start import Driver

# Name, module, and niceness: what a person waits for comes first for the CPU.
_NODES = (
    ("console", "nicol_app.console.node", 0),
    ("sound", "nicol_drivers.sound.node", 0),
    ("camera", "nicol_drivers.camera.node", 5),
    ("llm", "nicol_chat.llm.node", 2),
    ("objects", "nicol_perception.objects.node", 12),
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
_DEFAULT_ENVIRONMENT = {
    "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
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
    return _DEFAULT_ENVIRONMENT | dict(os.environ)


def robot_graph(body: str, profile: Profile, folder: Path) -> list[Process]:
    """Fetch what the robot needs, and write its parameter file into `folder`."""
    local = not profile["chat_manager"]["llm"]
    microphone, speaker = profile["sound"]["microphone"], profile["sound"]["speaker"]
    check_devices(microphone, speaker)
    if camera := profile["camera"]["source"]:
        check_source(camera)
    _check_console(profile)
    logged = prepare_log(body, profile)
    if avatar := body == "avatar":
        drivers = [_avatar(profile)]
    else:
        _check_motion(profile)
        drivers = [_driver(package, profile, folder) for package in DRIVERS[body]]
    prepare_models(profile, sight=not avatar)
    environment = node_environment() | begin_run()
    for driver in drivers:
        environment |= driver.environment
    if local:
        environment |= use_local_llm(profile)
    needed = {"llm": local, "sound": bool(microphone or speaker), "camera": bool(camera)}
    needed["recorder"] = logged
    needed |= dict.fromkeys(_OF_THE_ROBOT if avatar else (), False)
    nodes = [node for driver in drivers for node in driver.nodes]
    nodes += [node for node in _NODES if needed.get(node[0], True)]
    names = [name for name, _, _ in nodes]
    profile["console"] |= {
        "nodes": names,
        "microphone": not microphone,
        "speaker": not speaker,
        "camera": not (camera or avatar),
        "engaged_only": profile["asr"]["engaged_only"] and profile["asr"]["mode"] != "push_to_talk",
        "push_to_talk": profile["asr"]["mode"] == "push_to_talk",
    }
    profile["chat_manager"]["wait_for"] = [name for name in names if name != "chat_manager"]
    profile["camera"]["wait_for"] = [name for name in names if name != "camera"]
    return _processes(nodes, profile, folder, environment, "".join(d.namespace for d in drivers))


def some_nodes(names: Collection[str], profile: Profile, folder: Path) -> list[Process]:
    """Of the simulated robot, without fetching anything."""
    nodes = [each for each in (*_driver("sim", profile, folder).nodes, *_NODES) if each[0] in names]
    return _processes(nodes, profile, folder, node_environment(), "")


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
    from nicol_app.console.access import LOOPBACK, open_access

    console = profile["console"]
    access = open_access(console["address"], console["certificate"])
    for address in [LOOPBACK, *(access.addresses if access else ())]:
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        try:
            with socket.create_server((address, console["port"]), family=family) as probe:
                console["port"] = probe.getsockname()[1]
        except OSError as error:
            if error.errno == errno.EADDRNOTAVAIL:
                raise NicolError(f"This machine does not have the address {address}.") from None
            raise NicolError(
                f"Cannot use port {console['port']}: {os.strerror(error.errno or 0)}. "
                "Choose another with --port."
            ) from None
    if access:
        print(*access.links(console["port"]), sep="\n", file=sys.stderr, flush=True)


def _check_motion(profile: Profile) -> None:
    """Its libraries would slow the refusals that come before it."""
    from nicol_actions.arms import moveit
    from nicol_actions.arms.planner import Planner
    from nicol_actions.arms.settings import ArmSettings
    from nicol_actions.timing import Limits

    settings = ArmSettings(**profile["arms"])
    Planner(settings.user_zone)
    Limits(profile["gaze"]["speed"]).check(HEAD, "gaze.speed")
    if settings.planner == "moveit":
        moveit.check()


def _processes(
    nodes: Sequence[tuple[str, str, int]],
    profile: Profile,
    folder: Path,
    environment: dict[str, str],
    namespace: str,
) -> list[Process]:
    write_profile(profile, parameters := folder / "parameters.yaml")
    arguments = ["--ros-args", "--params-file", str(parameters), "--disable-external-lib-logs"]
    arguments += ["-r", f"__ns:={namespace}"] if namespace else []
    return [
        # -P keeps the working directory off the import path.
        Process(name, ["nice", f"-n{nice}", sys.executable, "-Pm", module, *arguments], environment)
        for name, module, nice in nodes
    ]
