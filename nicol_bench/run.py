"""Runs one benchmark and prints its result."""

import argparse
import dataclasses
import functools
import json
from collections.abc import Callable, Coroutine
from typing import Any

from nicol_app.start.text_chat import open_chat
from nicol_bench import CASES
from nicol_bench.chat_analysis import bench_chat
from nicol_bench.grounding import bench_grounding
from nicol_bench.grounding_cases import read_cases
from nicol_bench.guess import bench_guess
from nicol_bench.result import Result, Subject
from nicol_core.profiles import Profile


def _measure(profile: Profile, arguments: argparse.Namespace) -> Result:
    """The benchmarks of the conversation run without the extras that the others import."""
    if arguments.name == "asr":
        from nicol_bench.asr import bench_asr

        return bench_asr(profile, arguments.folder, arguments.noise)
    if arguments.name == "stop":
        from nicol_bench.stop import bench_stop

        return bench_stop(profile, arguments.folder)
    if arguments.name == "latency":
        from nicol_bench.latency.run import bench_latency

        return bench_latency(profile, arguments.trials, arguments.alone, arguments.peer)
    if arguments.name == "objects":
        from nicol_bench.objects.run import bench_objects

        return bench_objects(profile, arguments.folders, arguments.tables, arguments.minutes)
    if arguments.name == "motion":
        from nicol_bench.motion.run import bench_motion

        return bench_motion(profile, arguments.tables, arguments.output, arguments.meshes)
    if arguments.name == "people":
        from nicol_bench.people import bench_people

        return bench_people(profile, arguments.folder)
    if arguments.name == "gestures":
        from nicol_bench.gestures import bench_gestures

        return bench_gestures(arguments.file)
    if arguments.name == "memory":
        from nicol_bench.memory import bench_memory

        return bench_memory(profile, arguments.turns)
    if arguments.name == "soak":
        from nicol_bench.soak.run import bench_soak

        return bench_soak(profile, arguments.minutes)
    if arguments.name == "xr":
        from nicol_bench.xr.run import bench_xr

        return bench_xr(profile, arguments.file, arguments.scenario)
    bench: Callable[[Subject], Coroutine[Any, Any, Result]]
    if arguments.name == "grounding":
        cases = read_cases(arguments.file or CASES / "grounding.jsonl")
        bench = functools.partial(bench_grounding, cases=cases)
    else:
        repeated = bench_chat if arguments.name == "chat" else bench_guess
        bench = functools.partial(repeated, trials=arguments.trials)
    with open_chat(profile) as (chat, runner):
        return runner.run(bench(Subject(chat)))


def _model(profile: Profile, name: str) -> str | None:
    """The one that a benchmark measures. Gestures and motion pass through none."""
    if name in ("gestures", "motion"):
        return None
    if name in ("asr", "stop", "objects", "people"):
        node = profile["asr" if name == "stop" else name]
        return str(node["model"] or node["backend"])
    return str(profile["chat_manager" if profile["chat_manager"]["llm"] else "llm"]["model"])


def run_bench(profile: Profile, arguments: argparse.Namespace) -> int:
    """A missed target is a result, not a fault: the exit status stays 0."""
    model = _model(profile, arguments.name)  # A run changes the profile.
    result = _measure(profile, arguments)
    if arguments.json:
        content = dataclasses.asdict(result)
        header = {
            "version": 1,
            "name": arguments.name,
            "profile": arguments.profile,
            "model": model,
        }
        print(json.dumps(header | content.pop("figures") | content))
        return 0
    for name, value in result.figures.items():
        shown = (
            ", ".join(f"{k} {v}" for k, v in value.items()) if isinstance(value, dict) else value
        )
        print(f"{name.replace('_', ' ')}: {shown}")
    for each in result.targets:
        print(
            f"{'MET' if each.met else 'MISSED'}: {each.name} {each.value:g}, target {each.target:g}"
        )
    print(result.method)
    return 0
