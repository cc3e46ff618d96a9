"""`nicol sim`, `nicol coppelia` and `nicol robot`: every node, on one of the bodies."""

import contextlib
import importlib
import json
import os
import sys
import threading
import time
import webbrowser
from collections.abc import Iterator
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import NoReturn

from filelock import FileLock, Timeout

from nicol_app.graph import robot_graph
from nicol_app.supervisor import Supervisor
from nicol_core.errors import NicolError
from nicol_core.paths import cache_dir
from nicol_core.profiles import Profile


def run_robot(body: str, profile: Profile, browser: bool) -> NoReturn:
    """Runs until KeyboardInterrupt."""
    # Without a screen, Python would start a text browser in this terminal.
    browser &= bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
    with running_robot(body, profile, browser) as (supervisor, url):
        _tell(f"NICOL is ready at {url}. Press Ctrl-C to stop.")
        while True:
            time.sleep(0.25)
            for line in [*supervisor.deaths(), *supervisor.revive()]:
                _tell(line)


@contextlib.contextmanager
def running_robot(
    body: str, profile: Profile, browser: bool = False
) -> Iterator[tuple[Supervisor, str]]:
    """The robot once it is ready, and the address of its console."""
    with own_domain() as folder:
        profile["console"]["logs"] = str(folder)
        with Supervisor(robot_graph(body, profile, folder), folder) as nodes:
            url = f"http://127.0.0.1:{profile['console']['port']}"
            _tell(f"Starting NICOL at {url} (logs in {folder})")
            for name in _becoming_ready(nodes, profile["console"]["port"]):
                if name == "console" and browser:  # It shows how the others get on.
                    threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
            yield nodes, url


@contextlib.contextmanager
def own_domain() -> Iterator[Path]:
    """The folder for the logs, while no other robot of this user runs on the ROS domain."""
    try:
        # The bare source folder imports too, so ask for a generated class.
        importlib.import_module("nicol_interfaces.action._step")
    except ImportError as error:
        raise NicolError(f"ROS 2 or nicol_interfaces is missing ({error}); use ./run.") from None
    domain = os.environ.get("ROS_DOMAIN_ID") or "0"
    if not domain.isdecimal() or int(domain) > 232:
        raise NicolError(f"ROS_DOMAIN_ID must be 0 to 232, not {domain!r}.")
    folder = cache_dir() / "logs" / f"domain-{int(domain)}"
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / "lock").acquire(blocking=False)
    except Timeout:
        raise NicolError(
            f"A robot already runs on ROS domain {domain}; stop it, or set another ROS_DOMAIN_ID."
        ) from None
    with lock:
        yield folder


def _becoming_ready(supervisor: Supervisor, port: int) -> Iterator[str]:
    told: set[str] = set()
    while True:
        if deaths := supervisor.deaths():
            raise NicolError(deaths[0])
        connection = HTTPConnection("127.0.0.1", port, timeout=5)
        try:
            connection.request("GET", "/api/state")
            state = json.load(connection.getresponse())
        except (OSError, HTTPException):
            state = {"ready": False, "nodes": {}}
        finally:
            connection.close()
        for name, node in state["nodes"].items():
            if node["state"] == "ready" and name not in told:
                told.add(name)
                _tell(f"  [{len(told)}/{len(state['nodes'])}] {name}")
                yield name
        if state["ready"]:
            return
        time.sleep(0.5)


def _tell(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
