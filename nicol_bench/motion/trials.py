"""One deed on a table, scored by what the physics shows."""

import math
from collections.abc import Collection
from typing import Any

import numpy as np

from nicol_actions.arms.hand import pointing_miss
from nicol_actions.arms.places import free_places, related
from nicol_actions.skills import Relation
from nicol_bench.motion.rig import SimulatedRobot
from nicol_core.body import ARMS, SIDES
from nicol_core.kinematics import Kinematics
from nicol_core.scene import TABLE_Z, TableObject, on_table

Trial = dict[str, Any]

_AIMED, _GIVEN = 0.03, 0.10  # m
_LIFTED, _BESIDE = 0.05, 0.04  # m; the second is between outlines
_SIDES: tuple[Relation, ...] = ("next_to", "left_of", "right_of", "in_front_of", "behind")
_ASKEW = math.radians(35)
_GROUND = "base_link"
_HAND = ("palm", "proximal", "middle", "tip", "thumb_base")


def try_point(rig: SimulatedRobot, index: int) -> Trial:
    seen, truth = rig.objects()[index], rig.world.boxes()[index]
    said = rig.run(lambda: rig.arms.point_at(seen.position, f"the {seen.name}"))
    miss = None
    if rig.postures:
        (kinematics := Kinematics()).set(shown := rig.postures[-1])  # as it sets out for rest
        side = max(SIDES, key=lambda each: ARMS[each].from_rest(shown))
        miss = round(100 * pointing_miss(kinematics, side, np.array(truth.position))[0], 2)
    ok = miss is not None and miss <= 100 * _AIMED
    return _trial("point", rig, truth, ok, said, ()) | {"miss_cm": miss}


def try_give(rig: SimulatedRobot, index: int) -> Trial:
    before = rig.world.truth()[index]
    said = rig.run(lambda: rig.arms.give(rig.objects()[index]))
    x, y, z = rig.world.truth()[index].position
    moved = x - before.position[0]
    ok = moved >= _GIVEN and on_table(x, y) and z > TABLE_Z
    return _trial("give", rig, before, ok, said, [before.id]) | {"moved_cm": round(100 * moved, 1)}


def try_pick(rig: SimulatedRobot, index: int) -> Trial:
    before = rig.world.truth()[index]
    said = rig.run(lambda: rig.arms.grasp(rig.objects()[index]))
    lifted = rig.world.truth()[index].position[2] - before.position[2] > _LIFTED
    ok = lifted and any(body.endswith(_HAND) for body in rig.touching(before.id))
    return _trial("pick", rig, before, ok, said, [before.id])


def side_with_room(
    rig: SimulatedRobot, index: int, anchor: int, random: np.random.Generator
) -> Relation:
    """A random one at which no other object takes up the place, be it within reach or not."""
    things = rig.truth()
    thing, others = things[index], things[:index] + things[index + 1 :]
    for number in map(int, random.permutation(len(_SIDES))):
        if any(free_places(related(thing, _SIDES[number], things[anchor]), thing.solid, others)):
            return _SIDES[number]
    return _SIDES[0]


def try_put(rig: SimulatedRobot, index: int, relation: Relation, anchor: int) -> Trial:
    before, seen = rig.world.truth()[index], rig.objects()
    said = rig.run(lambda: rig.arms.put(seen[index], relation, seen[anchor]))
    thing, by = rig.truth()[index], rig.truth()[anchor]
    if relation in ("in", "on"):
        ok = by.id in (bodies := rig.touching(thing.id)) and _GROUND not in bodies
        return _trial(f"put {relation}", rig, before, ok, said, [before.id], by.id)
    (x, y, _), gap = np.subtract(thing.solid.centre, by.solid.centre), by.solid.gap(thing.solid)
    ahead = {"left_of": -y, "right_of": y, "in_front_of": x, "behind": -x}.get(relation, math.inf)
    there = bool(ahead > math.hypot(x, y) * math.cos(_ASKEW)) and _GROUND in rig.touching(thing.id)
    trial = _trial("put beside", rig, before, there and gap <= _BESIDE, said, [before.id])
    return trial | {"gap_cm": round(100 * gap, 1), "nearly": there and gap <= 2 * _BESIDE}


def _trial(
    kind: str,
    rig: SimulatedRobot,
    thing: TableObject,
    ok: bool,
    said: str,
    moved: Collection[object],
    support: object = None,
) -> Trial:
    def intended(one: str, other: str) -> bool:
        lies = one.startswith("prop") and other == _GROUND
        return lies or (one in moved and (other == support or other.endswith(_HAND)))

    contacts = [pair for pair in rig.contacts if not (intended(*pair) or intended(*pair[::-1]))]
    speeds = [np.diff(each.positions, axis=0) / each.times[0] for each in rig.sent]
    jolts = [np.diff(v, axis=0) / each.times[0] for v, each in zip(speeds, rig.sent, strict=True)]
    return {
        "trial": kind,
        "name": thing.name,
        "x": round(thing.position[0], 3),
        "y": round(thing.position[1], 3),
        "ok": ok,
        "refused": not rig.sent,
        "said": said,
        "slipped": "slipped" in said + rig.remark,
        "fallen": sum(each.position[2] < TABLE_Z for each in rig.world.truth()),
        "contacts": sorted(contacts),
        "planning_ms": round(1000 * rig.planning),
        "seconds": round(rig.seconds, 1),
        "speed": round(max((float(np.abs(each).max()) for each in speeds), default=0.0), 2),
        "acceleration": round(max((float(np.abs(each).max()) for each in jolts), default=0.0), 2),
    }
