"""Prepares a robot for a launch file, in the Python that has our libraries.

`python -m nicol_app.start.launch_plan COMMAND ARGUMENTS_AS_JSON` answers with one line of JSON.
It then holds the locks and the run's folder until its standard input ends.
"""

import contextlib
import dataclasses
import json
import os
import signal
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from nicol_app.start.options import DRIVERS, apply_options, launch_options, read_layout
from nicol_app.start.refusals import REFUSALS, explain
from nicol_core.paths import urdf_file, user_path


@contextlib.contextmanager
def _planned(command: str, given: Mapping[str, str]) -> Iterator[dict[str, object]]:
    from nicol_app.start.domain import own_domain
    from nicol_app.start.graph import robot_graph
    from nicol_app.start.llm import chosen_profile

    chosen = {o.name: o.read(text) for o in launch_options(command) if (text := given.get(o.name))}
    profile = chosen_profile(chosen, avatar=command == "avatar")
    body = apply_options(command, profile, chosen)
    layout = read_layout(body, profile, chosen)
    with own_domain(layout) as folder:
        processes = robot_graph(body, profile, folder, layout)
        plan: dict[str, object] = {"tf": None, "url": None}
        if layout.starts("console"):
            plan["url"] = f"http://127.0.0.1:{profile['console']['port']}"
        if body in DRIVERS and layout.starts(body) and chosen.get("tf", True):
            shared = processes[0].environment
            urdf = user_path(shared.get("NICOL_URDF") or str(urdf_file()))
            arguments = _tf_arguments(urdf, layout.namespace, folder)
            plan["tf"] = {"arguments": arguments, "environment": shared}
        yield plan | {"processes": [dataclasses.asdict(each) for each in processes]}


def _tf_arguments(urdf: Path, namespace: str, folder: Path) -> list[str]:
    from nicol_app.start.graph import ros_arguments

    description = {"robot_state_publisher": {"robot_description": urdf.read_text()}}
    # Two robots have the same frames, so each keeps its tree in its own namespace.
    own = ["-r", "/tf:=tf", "-r", "/tf_static:=tf_static"]
    return [*ros_arguments(description, folder / "tf.yaml", namespace), *own]


def main() -> None:
    answer = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # What a library prints is no part of the answer.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with _planned(sys.argv[1], json.loads(sys.argv[2])) as plan:
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # The nodes are to end first.
            print(json.dumps(plan), file=answer, flush=True)
            sys.stdin.read()
    except REFUSALS as error:
        print(json.dumps({"refusal": explain(error)}), file=answer, flush=True)
    except KeyboardInterrupt:
        pass


if __name__ == "__main__":
    main()
