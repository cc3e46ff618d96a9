"""The simulator as a body, in virtual time, with a sight that is off by a centimetre."""

import math
import time
from collections.abc import Callable, Coroutine
from dataclasses import replace
from typing import Any

import numpy as np

from nicol_actions.arms.arms import Arms
from nicol_actions.arms.planner import Planner
from nicol_actions.sight import User
from nicol_actions.timing import Limits
from nicol_app.bench.motion.tables import Table
from nicol_app.bench.virtual import run_virtually
from nicol_core.body import Group, Joints, Trajectory
from nicol_core.scene import TableObject
from nicol_core.skills import SkillError
from nicol_drivers.sim.world import TIMESTEP, World

POSITION_ERROR = 0.01  # m, in a random direction on the table, anew at each look

_SETTLING = 2.0  # s


class Rig:
    dry_run, simulated = False, True

    def __init__(
        self, table: Table, planner: Planner, limits: Limits, random: np.random.Generator
    ) -> None:
        self.world, self._random = World([]), random
        self.world.set_objects(table.things, table.yaws)
        self.world.advance(_SETTLING)
        self.arms = Arms(self, self, User(time.monotonic), planner, limits)
        self.contacts: set[tuple[str, str]] = set()
        self.sent: list[Trajectory] = []
        self.postures: list[Joints] = []  # at the start of each trajectory
        self.planning = self.seconds = self._asked = 0.0
        self._seen = self._look()

    def run(self, skill: Callable[[], Coroutine[Any, Any, None]]) -> str:
        """What the robot says of a failure. The records are of this skill alone."""
        self.contacts, self.sent, self.postures, self.seconds = set(), [], [], 0.0
        self._asked = time.perf_counter()
        try:
            run_virtually(skill(), self._advance)
        except SkillError as error:
            if not self.sent:
                self.planning = time.perf_counter() - self._asked
            return str(error)
        finally:
            took = self.seconds
            self._advance(_SETTLING)
            self.seconds = took
        return ""

    def joints(self) -> Joints:
        return self.world.joints()

    def send(self, group: Group, trajectory: Trajectory) -> None:
        if not self.sent:
            self.planning = time.perf_counter() - self._asked
        self.sent.append(trajectory)
        self.postures.append(self.joints())
        self.world.follow(trajectory)

    def hold(self, group: Group) -> None:
        self.world.hold(group.joints)

    def objects(self) -> list[TableObject]:
        return self._seen

    def unnamed(self) -> list[TableObject]:
        return []

    def changes(self) -> list[TableObject]:
        return []

    async def next_look(self) -> list[TableObject]:
        self._seen = self._look()
        return self._seen

    def _look(self) -> list[TableObject]:
        seen = []
        for thing in self.world.boxes():
            (x, y, z), angle = thing.position, self._random.uniform(0, math.tau)
            off = x + POSITION_ERROR * math.cos(angle), y + POSITION_ERROR * math.sin(angle), z
            seen.append(replace(thing, position=off))
        return seen

    def _advance(self, seconds: float) -> None:
        self.seconds += seconds
        steps = math.ceil(seconds / TIMESTEP)
        for _ in range(steps):
            if self.world.asleep:
                break
            self.world.advance(seconds / steps)
            self.contacts |= self.world.contacts()
