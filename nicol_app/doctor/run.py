"""Runs the checks side by side, each in a process of its own.

So a library that is missing, crashes or hangs spoils only its own line.
"""

import contextlib
import multiprocessing
import os
import pkgutil
import signal
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

from nicol_app.doctor.checkup import Absent, Checkup
from nicol_app.start.options import apply_options
from nicol_core.errors import NicolError
from nicol_core.profiles import load_profile

# Names, and the function in this package that checks each. It takes the Visit, and returns what it
# has found, or raises Absent, or a NicolError with the remedy. Those of one row share a process.
CHECKS: tuple[Mapping[str, str], ...] = (
    {"python": "install:check_python"},
    {"libraries": "install:check_libraries"},
    {"profile": "install:check_profile"},
    {"ros": "ros:check_ros"},
    {"rendering": "machine:check_rendering"},
    {"memory": "machine:check_memory"},
    {"disk": "machine:check_disk"},
    {"gpu": "machine:check_gpu"},
    {"port": "machine:check_port"},
    {"language": "models:check_language"},
    {"hearing": "models:check_hearing"},
    {"voice": "models:check_voice"},
    {"people": "models:check_people"},
    {"objects": "models:check_objects", "taught": "data:check_taught"},
    {"llm server": "llm:check_server"},
    {"microphone": "devices:check_microphone", "speaker": "devices:check_speaker"},  # one card
    {"camera": "devices:check_camera"},
    {"data": "data:check_folder", "remembered": "data:check_remembered", "log": "data:check_log"},
    {"coppelia": "coppelia:check_simulator"},
    {
        "settings": "robot:check_settings",
        "robot": "robot:check_posture",
        "calibration": "robot:check_calibration",
        "eye": "robot:check_picture",
        "table": "robot:check_table",
    },
)
OK, MEND, NOTHING = "ok", "MEND", "--"
REINSTALL = "Use ./run, or pip install '.[local-llm,robot]'."

_PATIENCE = 60.0  # s for all of them


@dataclass(frozen=True)
class Finding:
    mark: str
    name: str
    words: str


def run_doctor(options: Mapping[str, Any]) -> int:
    """1 if something needs mending."""
    width, faults = max(len(name) for row in CHECKS for name in row), 0
    for finding in examine(_visit(options), CHECKS):
        words = "".join(c if c.isprintable() else " " for c in finding.words)
        print(f"{finding.mark:4}  {finding.name:{width}}  {words}", flush=True)
        faults += finding.mark == MEND
    print(f"{faults} to mend." if faults else "Nothing to mend.")
    return int(bool(faults))


def _visit(options: Mapping[str, Any]) -> Checkup:
    try:
        profile = load_profile(options["profile"])
    except NicolError:  # Its own check tells why.
        profile = load_profile()
    coppelia = options.get("coppelia") or options.get("sim_port") is not None
    apply_options("robot", profile, {**options, "host": None if coppelia else options.get("host")})
    if coppelia:
        apply_options("coppelia", profile, options)
    chat = profile["chat_manager"]
    chat["persona"] = options.get("persona") or chat["persona"]
    chat["llm"] = options.get("llm") or chat["llm"]
    if options.get("model"):
        (chat if chat["llm"] else profile["llm"])["model"] = options["model"]
    return Checkup(profile, {**options, "coppelia": coppelia})


def examine(
    visit: Checkup, rows: Sequence[Mapping[str, str]], patience: float = _PATIENCE
) -> Iterator[Finding]:
    """Yield the findings in the order of `rows`."""
    context, deadline, started = (
        multiprocessing.get_context("fork"),
        time.monotonic() + patience,
        [],
    )
    sys.stdout.flush()
    with contextlib.ExitStack() as stack:
        for row in rows:
            source, sink = context.Pipe(duplex=False)
            with sink:
                (process := context.Process(target=_work, args=(visit, row, sink))).start()
            stack.enter_context(source)
            stack.callback(process.join)
            stack.callback(process.kill)
            started.append((row, source, process))
        for row, source, process in started:
            lost = ""
            for name in row:
                if lost:
                    yield Finding(NOTHING, name, f"Not checked; mend {lost} first.")
                elif not source.poll(max(0.0, deadline - time.monotonic())):
                    lost = name
                    yield Finding(MEND, name, f"It hangs: there is no result after {patience:g} s.")
                else:
                    try:
                        yield source.recv()
                    except EOFError:
                        process.join()
                        lost, status = name, process.exitcode or 0
                        cause = signal.strsignal(-status) if status < 0 else f"status {status}"
                        yield Finding(MEND, name, f"A library has crashed ({cause}). {REINSTALL}")


def _work(visit: Checkup, row: Mapping[str, str], sink: Connection) -> None:
    with open(os.devnull, "w") as nowhere:  # noqa: PTH123  Drivers chatter.
        for stream in (1, 2):
            os.dup2(nowhere.fileno(), stream)
    for name, check in row.items():
        mark, words = _outcome(visit, check)
        sink.send(Finding(mark, name, words))


def _outcome(visit: Checkup, check: str) -> tuple[str, str]:
    try:
        return OK, pkgutil.resolve_name(f"{__package__}.{check}")(visit)
    except Absent as absent:
        return NOTHING, str(absent)
    except NicolError as error:
        return MEND, str(error)
    except ImportError as error:
        return MEND, f"A library does not load ({str(error)[:200]}). {REINSTALL}"
    except Exception as error:  # A broken install can fail in any way.
        return MEND, f"The check has failed with {repr(error)[:200]}. {REINSTALL}"
