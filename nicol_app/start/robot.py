"""`nicol sim`, `nicol coppelia` and `nicol robot`: every node, on one of the bodies."""

import contextlib
import json
import os
import sys
import threading
import time
import webbrowser
from collections.abc import Iterator
from http.client import HTTPConnection, HTTPException
from typing import NoReturn

from nicol_app.start.domain import own_domain
from nicol_app.start.graph import robot_graph
from nicol_app.start.layout import WHOLE, NodeLayout
from nicol_app.start.supervisor import Supervisor
from nicol_core.errors import NicolError
from nicol_core.profiles import Profile


def run_robot(body: str, profile: Profile, browser: bool, layout: NodeLayout = WHOLE) -> NoReturn:
    """Runs until KeyboardInterrupt."""
    # Without a screen, Python would start a text browser in this terminal.
    browser &= bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
    with running_robot(body, profile, browser, layout) as (supervisor, url):
        _tell(f"{f'NICOL is ready at {url}. ' if url else ''}Press Ctrl-C to stop.")
        while True:
            time.sleep(0.25)
            for line in [*supervisor.deaths(), *supervisor.revive()]:
                _tell(line)


@contextlib.contextmanager
def running_robot(
    body: str, profile: Profile, browser: bool = False, layout: NodeLayout = WHOLE
) -> Iterator[tuple[Supervisor, str]]:
    """The robot once it is ready, and the address of its console if that runs here."""
    with own_domain(layout) as folder:
        profile["console"]["logs"] = str(folder)
        with Supervisor(robot_graph(body, profile, folder, layout), folder) as nodes:
            if not layout.starts("console"):
                _tell(f"Starting the nodes without a console (logs in {folder})")
                yield nodes, ""
                return
            url = f"http://127.0.0.1:{profile['console']['port']}"
            _tell(f"Starting NICOL at {url} (logs in {folder})")
            for name in _becoming_ready(nodes, profile["console"]["port"]):
                if name == "console" and browser:  # It shows how the others get on.
                    threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
            yield nodes, url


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
