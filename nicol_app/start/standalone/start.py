"""Turns this process into one node of the graph."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NoReturn

from nicol_app.start.domain import own_domain
from nicol_app.start.graph import robot_graph, ros_arguments
from nicol_app.start.llm import check_chat
from nicol_app.start.options import DRIVERS, read_layout
from nicol_chat.llm.client import check_url
from nicol_core.errors import NicolError
from nicol_core.profiles import Profile, load_profile, write_profile

# A profile names no device by default, but whoever starts these nodes wants one.
_DEVICES = {"sound": {"microphone": "default", "speaker": "default"}, "camera": {"source": "0"}}


def become(name: str, arguments: list[str], namespace: str, given: Mapping[str, Any]) -> NoReturn:
    """`namespace` and `given` are what ROS has read from `arguments`."""
    profile, defaults = _profile(name, given), load_profile()
    chosen = {
        key: each for key, each in profile.get(name, {}).items() if each != defaults[name][key]
    }
    if name in _DEVICES and not chosen.keys() & _DEVICES[name].keys():
        profile[name] |= _DEVICES[name]
    if name == "chat_manager":
        check_chat(profile)
        if url := profile[name]["llm"]:
            check_url(url)
    body = name if name in (*DRIVERS, "avatar") else "nicol" if name == "eye" else "sim"
    layout = read_layout(body, profile, {"namespace": namespace, "only": (name,)})
    with own_domain(layout) as folder:
        (process,) = robot_graph(body, profile, folder, layout, restarts=False)
        # The last value of a parameter counts: the user's choices beat what the graph fills in.
        last = ros_arguments({name: chosen}, folder / f"chosen-{name}.yaml") if chosen else []
        split = process.command.index("--ros-args")
        command = [*process.command[:split], *arguments, *process.command[split:], *last]
        os.execvpe(command[0], command, process.environment)


def _profile(name: str, given: Mapping[str, Any]) -> Profile:
    """The parameters are checked as those of any profile."""
    with tempfile.TemporaryDirectory() as folder:
        write_profile({name: dict(given)} if given else {}, file := Path(folder, "given.yaml"))
        try:
            return load_profile(str(file))
        except NicolError as error:
            raise NicolError(str(error).removeprefix(f"{file}: ")) from None
