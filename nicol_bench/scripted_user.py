"""Runs a benchmark's own node beside the simulated robot."""

import json
import subprocess
import sys
from collections.abc import Collection, Iterator
from typing import Any

from nicol_app.start.domain import own_domain
from nicol_app.start.graph import node_environment, some_nodes
from nicol_app.start.robot import running_robot
from nicol_app.start.supervisor import Supervisor
from nicol_core.errors import NicolError
from nicol_core.profiles import Profile, load_profile

Line = dict[str, Any]


def beside_robot(profile: Profile, module: str, *arguments: str) -> Iterator[Line]:
    """The lines of JSON that the node writes. It has the default table and the room to itself."""
    profile |= {node: load_profile()[node] for node in ("sim", "sound", "camera")}
    profile["console"]["port"] = 0
    with running_robot("sim", profile) as (supervisor, _):
        yield from _lines(supervisor, module, arguments)


def beside_nodes(
    profile: Profile, names: Collection[str], module: str, *arguments: str
) -> Iterator[Line]:
    """Like `beside_robot`, but beside only some nodes, which need no model."""
    profile["sim"] = load_profile()["sim"]
    with own_domain() as folder, Supervisor(some_nodes(names, profile, folder), folder) as nodes:
        yield from _lines(nodes, module, arguments)


def _lines(supervisor: Supervisor, module: str, arguments: Collection[str]) -> Iterator[Line]:
    command = [sys.executable, "-Pm", f"nicol_bench.{module}", *arguments]
    command += ["--ros-args", "--disable-external-lib-logs"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=node_environment()) as user:
        try:
            for line in user.stdout or ():
                if deaths := supervisor.deaths():
                    raise NicolError(deaths[0])
                yield json.loads(line)
            if user.wait():
                cause = [*supervisor.deaths(), "The cause is above."][0]
                raise NicolError(f"The scripted user could not finish. {cause}")
        finally:
            user.terminate()
