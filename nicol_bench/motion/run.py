"""Runs the parts of the benchmark, and holds their figures against the targets."""

import math
import statistics
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from nicol_actions.arms.planner import MotionPlanner
from nicol_actions.timing import Limits
from nicol_bench.motion.reach import draw, reachable
from nicol_bench.motion.rig import SimulatedRobot
from nicol_bench.motion.tables import fits_hand, handling_tables, random_tables
from nicol_bench.motion.trials import (
    Trial,
    side_with_room,
    try_give,
    try_pick,
    try_point,
    try_put,
)
from nicol_bench.objects.meshes import read_meshes
from nicol_bench.result import Result, at_least, at_most
from nicol_bench.scripted_user import beside_nodes
from nicol_core.errors import NicolError
from nicol_core.picture_output import check_output, new_picture
from nicol_core.profiles import Profile
from nicol_core.settings.actions import ArmSettings
from nicol_drivers.sim.props import Prop

_SEED = 2028
_STOPS = 20
_MESHES = "pick of meshes"
_ROUND = ("apple", "baseball", "lemon", "orange", "pear")
_METHOD = (
    "Each table has 3 to 6 of the nine familiar objects, turned at random and at least 15 cm "
    "apart, with 15 cm free before the one to give. What is picked or put, the bowl and what it "
    "is put beside lie at x 0.36 to 0.66 and |y| up to 0.5; the side is one with room for it. "
    "Beside is on that side within 35 degrees, with at most 4 cm between the outlines. "
    "The arms know each object's true shape, shifted "
    "by 1 cm in a random direction. A refusal is a failure. A contact is unintended unless it is "
    "of an object with the table, or of what is moved with the hand or with the bowl that it is "
    "put in. Planning is from the request "
    "to the first trajectory. Stop: the `sim` and `arms` nodes alone, in real time, from the call "
    "of the service to the first joint state within 0.005 rad of where every joint stays."
)
_LEAST = {
    "point": 0.98,
    "give": 0.97,
    "pick": 0.9,
    "put in": 0.85,
    "put beside": 0.85,
    _MESHES: 0.75,
}
_LEAST_PUSHED = 0.9


def bench_motion(profile: Profile, tables: int, output: Path | None, folder: Path | None) -> Result:
    check_output(output)
    settings = ArmSettings(**profile["arms"])
    if settings.planner != "builtin":
        raise NicolError("This benchmark measures only `planner: builtin`.")
    meshes = [prop for prop in read_meshes(folder, ()) if fits_hand(prop)] if folder else []
    if folder and not meshes:
        raise NicolError(f"None of the meshes in {folder} fits the hand.")
    planner = MotionPlanner(settings.user_zone)
    trials = try_tables(planner, settings, tables, _SEED)
    picture = draw(reachable(planner), trials)
    if grasps := settings.grasp != "never":
        trials += try_handling(planner, settings, tables, _SEED, meshes)
    stops = list(beside_nodes(profile, ("sim", "arms"), "motion.stopper", str(min(tables, _STOPS))))
    picture.save(output := output or new_picture("reach", ".png"))
    print(f"The map of reach is {output}", file=sys.stderr)
    by_kind = {kind: some for kind in _LEAST if (some := [t for t in trials if t["trial"] == kind])}
    deeds = {kind: _figures(some) for kind, some in by_kind.items()}
    deeds["point"]["median_miss_cm"] = _median(by_kind["point"], "miss_cm")
    deeds["give"]["median_moved_cm"] = _median(by_kind["give"], "moved_cm")
    deeds["give"]["success_of_round"] = _success(
        [t for t in by_kind["give"] if t["name"] in _ROUND]
    )
    if grasps:
        deeds["put beside"]["median_gap_cm"] = _median(by_kind["put beside"], "gap_cm")
    contacts = sum(bool(each["contacts"]) for each in trials)
    figures = {
        "tables": tables,
        **deeds,
        "trials_with_unintended_contact": contacts,
        "peak": {key: max(each[key] for each in trials) for key in ("speed", "acceleration")},
        "map": str(output),
    }
    least = _LEAST if grasps else _LEAST | {"give": _LEAST_PUSHED}
    targets = [
        *(
            at_least(f"success of {kind}", each["success"], least[kind])
            for kind, each in deeds.items()
        ),
        at_most("trials with unintended contact", contacts, 0),
        at_most("objects off the table", sum(each["fallen"] for each in trials), 0),
        at_most(
            "failures claimed as success", sum(d["failed_but_claimed"] for d in deeds.values()), 0
        ),
        *(
            at_most(f"median planning of {kind}, in ms", each["median_planning_ms"], 300)
            for kind, each in deeds.items()
        ),
        *(
            at_most(f"median seconds of {kind}", deeds[kind]["median_seconds"] or math.inf, 12)
            for kind in deeds
            if kind.startswith("put")
        ),
    ]
    if stops:  # A profile may be too slow for any.
        slowest = max(each["ms"] for each in stops)
        figures["stop"] = {
            "trials": len(stops),
            "median_ms": _median(stops, "ms"),
            "slowest_ms": slowest,
        }
        targets.append(at_most("slowest stop, in ms", slowest, 100))
    return Result(figures, targets, trials + stops, _METHOD)


def try_tables(planner: MotionPlanner, settings: ArmSettings, count: int, seed: int) -> list[Trial]:
    random, trials = np.random.default_rng(seed), []
    for table in tqdm(random_tables(count, seed), "Pointing and giving", count, mininterval=5):
        rig = SimulatedRobot(table, planner, Limits.of(settings), random, settings.grasp)
        trials += [try_point(rig, table.shown), try_give(rig, 0)]
    return trials


def try_handling(
    planner: MotionPlanner,
    settings: ArmSettings,
    count: int,
    seed: int,
    meshes: Sequence[Prop] = (),
) -> list[Trial]:
    """Each deed gets the table as it was laid."""
    random, trials = np.random.default_rng(seed), []
    rig = partial(SimulatedRobot, planner=planner, limits=Limits.of(settings), random=random)
    for table in tqdm(handling_tables(count, seed), "Picking and putting", count, mininterval=5):
        trials += [try_pick(rig(table), 0), try_put(rig(table), 0, "in", 1)]
        beside = rig(table)
        trials.append(try_put(beside, 0, side_with_room(beside, 0, 2, random), 2))
    if meshes:
        for table in tqdm(handling_tables(count, seed, meshes), "Meshes", count, mininterval=5):
            trials.append(try_pick(rig(table), 0) | {"trial": _MESHES})
    return trials


def _figures(trials: Sequence[Trial]) -> dict[str, Any]:
    planning = [each["planning_ms"] for each in trials]
    failed = [each for each in trials if not each["ok"] and not each["said"]]
    return {
        "success": _success(trials),
        "refused": sum(each["refused"] for each in trials),
        "slipped": sum(each["slipped"] for each in trials),
        # With a gap of up to 8 cm, "It is left of the pear" is still true.
        "failed_but_claimed": sum(not each.get("nearly") for each in failed),
        "only_too_far_apart": sum(bool(each.get("nearly")) for each in failed),
        "worked_but_denied": sum(each["ok"] and bool(each["said"]) for each in trials),
        "median_planning_ms": statistics.median(planning),
        "p95_planning_ms": round(float(np.percentile(planning, 95))),
        "median_seconds": _median(trials, "seconds"),
    }


def _success(trials: Sequence[Trial]) -> float | None:
    return round(statistics.fmean(each["ok"] for each in trials), 3) if trials else None


def _median(trials: Sequence[Trial], key: str) -> float | None:
    values = [each[key] for each in trials if not each.get("refused")]
    return round(statistics.median(values), 2) if values else None
