"""The whole robot in real time, with a visitor who changes its table."""

import json
import sys
from collections.abc import Sequence
from typing import Any

from nicol_bench.scripted_user import beside_robot
from nicol_core.profiles import Profile
from nicol_core.scene import TableObject
from nicol_drivers.sim.photos import Studio
from nicol_drivers.sim.props import FAMILIAR

_SEED = 2027
_KINDS = ("lay", "add", "move", "remove", "swap")


def visit(profile: Profile, minutes: float) -> list[dict[str, Any]]:
    scenes = _scenes(rounds=max(1, min(4, round(minutes))))
    trials = []
    for trial in beside_robot(profile, "objects.visitor", json.dumps(scenes), str(60 * minutes)):
        print(*trial.values(), file=sys.stderr, flush=True)
        trials.append(trial)
    return trials


def _scenes(rounds: int) -> list[tuple[str, list[dict[str, Any]]]]:
    scenes: list[tuple[str, list[dict[str, Any]]]] = []
    with Studio(_SEED) as studio:
        for _ in range(rounds):
            *names, added, swapped = [
                FAMILIAR[name] for name in studio.random.permutation(list(FAMILIAR))[:7]
            ]
            laid = studio.spread(names)
            more = laid + studio.spread([added], laid)
            moved = more[1:] + studio.spread(names[:1], more)
            fewer = moved[1:]
            other = fewer[1:] + studio.spread([swapped], fewer[1:])
            scenes += zip(_KINDS, map(_listed, (laid, more, moved, fewer, other)), strict=True)
    return scenes


def _listed(things: Sequence[TableObject]) -> list[dict[str, Any]]:
    return [{"name": each.name, "x": each.position[0], "y": each.position[1]} for each in things]
