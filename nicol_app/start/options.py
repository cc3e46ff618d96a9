"""The commands that start a whole robot, and their options, for the CLI and `ros2 launch` alike."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

from nicol_app.start.layout import NodeLayout, read_names, read_namespace
from nicol_core.errors import NicolError

if TYPE_CHECKING:  # The launch files import this module, in a Python without our libraries.
    from nicol_core.profiles import Profile

# The packages of nicol_drivers that each body needs.
DRIVERS = {
    "sim": ("sim",),
    "coppelia": ("coppelia",),
    "nicol": ("nicol", "eye"),
    "ros2_control": ("ros2_control", "eye"),
}


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise NicolError(f"{text!r} is not a port from 0 to 65535.")
    return int(text)


def _driver(text: str) -> str:
    if text not in ("nicol", "ros2_control"):
        raise NicolError(f"The driver is nicol or ros2_control, not {text!r}.")
    return text


def _flag(text: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise NicolError(f"{text!r} is neither true nor false.")
    return text.lower() == "true"


@dataclass(frozen=True)
class Option:
    name: str
    setting: str  # the NODE.KEY that it overrides
    metavar: str  # empty for a flag
    help: str
    read: Callable[[str], object] = str


_DEVICE = "a sound device, by part of its name or `default`, in place of the browser"
_EVERYWHERE = (
    Option("port", "console.port", "N", "of the console (default 8750)", _port),
    Option("address", "console.address", "IP", "to serve it on, with HTTPS and a token"),
    Option("microphone", "sound.microphone", "NAME", _DEVICE),
    Option("speaker", "sound.speaker", "NAME", _DEVICE),
    Option("log", "recorder.folder", "DIR", "log each conversation in this folder"),
    Option("record", "recorder.record", "KINDS", "audio, video or audio,video, beside the log"),
    Option("namespace", "", "NAME", "the ROS namespace of every node", read_namespace),
    Option("without", "", "A,B", "nodes to leave out", read_names),
    Option("only", "", "A,B", "the only nodes to start", read_names),
    Option("remote", "", "A,B", "nodes that run elsewhere: wait for them", read_names),
)
_SHARED = (
    *_EVERYWHERE,
    Option("camera", "camera.source", "SOURCE", "a webcam (0, /dev/video2) or video, for the user"),
)
OPTIONS = {
    "sim": (*_SHARED, Option("scene", "sim.scene", "NAME_OR_FILE", "the objects on the table")),
    "avatar": (
        *_EVERYWHERE,
        Option("engine", "avatar.engine", "NAME", "mujoco (default) or external"),
    ),
    "coppelia": (
        *_SHARED,
        Option("host", "coppelia.host", "HOST", "where CoppeliaSim runs (default: here)"),
        Option("sim_port", "coppelia.port", "N", "of its remote API (default 23000)", _port),
        Option("scene", "coppelia.scene", "NAME_OR_FILE", "objects to lay on the table"),
    ),
    "robot": (
        *_SHARED,
        Option("driver", "", "NAME", "nicol (default) or ros2_control", _driver),
        Option("host", "nicol.host", "HOST", "where NICOL's rosbridge runs (default: here)"),
        Option("bridge_port", "nicol.port", "N", "of rosbridge (default 9090)", _port),
        Option("dry_run", "nicol.dry_run", "", "plan and show, but send nothing", _flag),
        Option("eye", "eye.source", "SOURCE", "the USB camera in the left eye (0, /dev/video2)"),
        Option("calibration", "eye.calibration", "FILE", "its ROS calibration file"),
    ),
}


def launch_options(command: str) -> list[Option]:
    """The options in `OPTIONS`, and those that the command line declares by itself."""
    return [
        Option("profile", "", "NAME_OR_FILE", "settings to use (default: default)"),
        Option("llm", "", "URL", "an OpenAI-compatible base URL; its key goes in NICOL_LLM_KEY"),
        Option("model", "", "NAME", "the model on that server; without llm, a local one"),
        Option("language", "", "CODE", "of the conversation, such as de"),
        Option("persona", "", "NAME_OR_FILE", "who the robot is"),
        Option("remember", "", "", "true keeps the memory across restarts", _flag),
        Option("scene", "", "SCENE", "cubes (default), corridor, aircraft or a file")
        if command == "avatar"
        else Option("tf", "", "", "false leaves out robot_state_publisher", _flag),
        *OPTIONS[command],
    ]


def read_layout(body: str, profile: "Profile", chosen: Mapping[str, Any]) -> NodeLayout:
    given = {each.name: chosen[each.name] for each in fields(NodeLayout) if chosen.get(each.name)}
    if body == "ros2_control":  # The robot's own topics lie in the root, so ours cannot.
        ours = profile["ros2_control"]
        ours["namespace"] = given.get("namespace", ours["namespace"])
        given["namespace"] = read_namespace(ours["namespace"])
    return NodeLayout(**given)


def apply_options(command: str, profile: "Profile", chosen: Mapping[str, object]) -> str:
    """Write the chosen options into the profile, and return the body that they select."""
    from nicol_core.settings.registry import find_setting

    body = str(chosen.get("driver") or "nicol") if command == "robot" else command
    for option in OPTIONS[command]:
        if option.setting and (value := chosen.get(option.name)) is not None:
            node, key = option.setting.split(".")
            if node in DRIVERS and node != body:
                raise NicolError(f"The option {option.name} is only for the driver {node}.")
            profile[node][key] = find_setting(node, key).read(value)
    return body
