"""Starts the robot as a user does, keeps it busy, and sums up."""

import asyncio
import dataclasses
import itertools
import statistics
import sys
import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import aiohttp
import numpy as np

from nicol_actions.speech.voice import open_voice
from nicol_bench.latency import script
from nicol_bench.result import Result, at_most
from nicol_bench.soak.machine import Machine
from nicol_bench.soak.page import Page
from nicol_bench.soak.visitor import STUCK, Trial, Visitor
from nicol_core.audio import Samples
from nicol_core.errors import NicolError
from nicol_core.profiles import Profile, load_profile, write_profile
from nicol_core.settings.actions import VoiceSettings

_ROUND = ("question", "action", "stop", "scene", "question", "interruption", "action")
_KILLS = (0.2, 0.65)  # of the time; a restart would hide a leak, so the end has none
_IDLE = 20.0  # s
_METHOD = (
    "A page with an open microphone asks questions and for actions, stops the arm, speaks over the "
    "robot and changes the table. From a fifth to two thirds of the time, a node is killed in "
    "mid-motion in every second episode. Memory is the PSS of all processes after each: "
    "the median of the last fifth over that of the first. The start is the second of two, and the "
    "load is measured after it, with no page open."
)


def bench_soak(profile: Profile, minutes: float) -> Result:
    if minutes < 1:
        raise NicolError("--minutes must be at least 1.")
    defaults = load_profile()
    profile |= {node: defaults[node] for node in ("sim", "sound", "camera", "console")}
    profile["console"]["port"] = 0
    profile["asr"] |= {"mode": "open", "engaged_only": False}
    if profile["chat_manager"]["memory"] == "keep":  # The user's file stays out of it.
        profile["chat_manager"]["memory"] = "conversation"
    voice = VoiceSettings(**defaults["speech"])
    voice = dataclasses.replace(voice, voice=script.USER_VOICE, speed=script.USER_SPEED)
    clip = open_voice(voice)(script.INTERRUPTION).for_speech() * np.float32(0.5)
    with tempfile.TemporaryDirectory() as folder:
        write_profile(profile, file := Path(folder, "soak.yaml"))
        print("Starting the robot twice; missing models are fetched first.", file=sys.stderr)
        orphans = Machine(file, output := Path(folder, "output")).close()
        machine = Machine(file, output)
        try:
            machine.load(_IDLE / 2)  # in which it finishes what it does after a start
            figures = {"start_s": round(machine.start_seconds, 1), "idle_load": machine.load(_IDLE)}
            trials, unfinished = asyncio.run(_visit(machine, {script.INTERRUPTION: clip}, minutes))
        finally:
            orphans += machine.close()
    return summed_up(figures, trials, unfinished, orphans)


async def _visit(
    machine: Machine, clips: Mapping[str, Samples], minutes: float
) -> tuple[list[Trial], int]:
    """The trials, and how many turns the page has seen begin and never end."""
    clock = asyncio.get_running_loop().time
    trials: list[Trial] = []
    began, episodes = clock(), itertools.cycle(_ROUND)
    async with aiohttp.ClientSession(machine.url) as session:
        visitor = Visitor(page := Page(session), clips)
        background = [asyncio.create_task(each) for each in (page.stay_open(), page.room.run())]
        while (done := (clock() - began) / (60 * minutes)) < 1:
            kills = _KILLS[0] < done < _KILLS[1] and len(trials) % 2 == 0
            kind = "kill" if kills else next(episodes)
            trial = {"kind": kind, "at": round(done, 3), **await getattr(visitor, kind)()}
            trials.append(trial | {"memory_mb": await asyncio.to_thread(machine.megabytes)})
            mark = "FAIL" if trial["faults"] else "ok  "
            print(mark, *filter(None, trials[-1].values()), file=sys.stderr, flush=True)
        await page.until(lambda _: not page.unfinished)
        for task in background:
            task.cancel()
    return trials, len(page.unfinished)


def summed_up(
    figures: dict[str, Any], trials: Sequence[Trial], unfinished: int, orphans: int
) -> Result:
    first, last = (
        statistics.median(trial["memory_mb"] for trial in part)
        for part in (
            [trial for trial in trials if trial["at"] < 0.2],
            [trial for trial in trials if trial["at"] > 0.8] or trials[-1:],
        )
    )
    most = max(trial["memory_mb"] for trial in trials)
    faults = Counter(fault for trial in trials for fault in trial["faults"])
    kills = [trial for trial in trials if trial["kind"] == "kill"]
    others = [trial for trial in trials if trial["kind"] != "kill"]
    return Result(
        figures
        | {
            "episodes": dict(Counter(trial["kind"] for trial in trials)),
            "faults": dict(faults) or 0,
            "misnamed_objects": sum(len(trial.get("misnamed", ())) for trial in trials),
            "restart_s": {each["node"]: each["restart_s"] for each in kills if "node" in each},
            "memory_mb": {"first": round(first), "last": round(last), "most": round(most)},
        },
        [
            at_most("stuck turns", faults[STUCK] + unfinished, 0),
            at_most("kills with a fault", sum(bool(each["faults"]) for each in kills), 0),
            at_most("other episodes with a fault", sum(bool(t["faults"]) for t in others), 0),
            at_most("orphan processes", orphans, 0),
            at_most("change of memory, in per cent", round(abs(100 * last / first - 100), 1), 10),
            at_most("most memory, in MB", round(most), 7000),
            at_most("idle load, in per cent of one core", figures["idle_load"], 40),
            at_most("warm start, in seconds", figures["start_s"], 45),
        ],
        list(trials),
        _METHOD,
    )
