"""The simulator as a body, in virtual time, with a sight that is off by a centimetre."""

import math
import time
from collections.abc import Callable, Coroutine
from dataclasses import replace
from typing import Any

import numpy as np

from nicol_actions.arms.arms import PlannedArms
from nicol_actions.arms.planner import MotionPlanner
from nicol_actions.sight import User
from nicol_actions.timing import Limits
from nicol_bench.motion.tables import TrialTable
from nicol_bench.virtual_time import run_virtually
from nicol_core.body import Group, Joints, Trajectory
from nicol_core.scene import TableObject
from nicol_core.settings.actions import Grasping
from nicol_core.shape import shape_around
from nicol_core.skills import SkillError
from nicol_core.supports import with_supports
from nicol_drivers.sim.world import TIMESTEP, World

POSITION_ERROR = 0.01  # m, in a random direction on the table, anew at each look

_SETTLING = 2.0  # s


class SimulatedRobot:
    dry_run, simulated = False, True

    def __init__(
        self,
        table: TrialTable,
        planner: MotionPlanner,
        limits: Limits,
        random: np.random.Generator,
        grasping: Grasping = "simulated",
    ) -> None:
        self.world, self._random = World([]), random
        self.world.set_objects(table.things, table.yaws)
        self.world.advance(_SETTLING)
        self.user = User(time.monotonic)
        self.arms = PlannedArms(self, self, self.user, planner, limits, grasping=grasping)
        self.contacts: set[tuple[str, str]] = set()
        self.sent: list[Trajectory] = []
        self.postures: list[Joints] = []  # at the start of each trajectory
        self.planning = self.seconds = self._asked = 0.0
        self.remark = ""  # of the last skill, if it has worked
        self._seen = self._look()

    def run(self, skill: Callable[[], Coroutine[Any, Any, object]]) -> str:
        """What the robot says of a failure. The records are of this skill alone."""
        self.contacts, self.sent, self.postures, self.seconds = set(), [], [], 0.0
        self._asked, self.remark = time.perf_counter(), ""
        try:
            self.remark = str(run_virtually(skill(), self._advance) or "")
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

    def truth(self) -> list[TableObject]:
        """The true objects, with boxes and shapes."""
        world = self.world
        return [
            replace(thing, shape=shape_around(world.corners(thing.id), world.is_hollow(thing.id)))
            for thing in world.boxes()
        ]

    def touching(self, identity: str | int) -> set[str]:
        """The bodies that an object touches now."""
        pairs = self.world.contacts()
        return {each for pair in pairs if identity in pair for each in pair if each != identity}

    def _look(self) -> list[TableObject]:
        """Like the eye, it does not show what hangs in a hand."""
        seen = []
        for thing in self.truth():
            if (bodies := self.touching(thing.id)) and all(
                b.startswith(("l_", "r_")) for b in bodies
            ):
                continue
            angle = self._random.uniform(0, math.tau)
            error = POSITION_ERROR * np.array([math.cos(angle), math.sin(angle), 0.0])
            position, centre = (
                tuple((at + error).tolist()) for at in (thing.position, thing.solid.centre)
            )
            seen.append(
                replace(thing, position=position, shape=replace(thing.solid, centre=centre))
            )
        return with_supports(seen)

    def _advance(self, seconds: float) -> None:
        self.seconds += seconds
        steps = math.ceil(seconds / TIMESTEP)
        for _ in range(steps):
            if self.world.asleep:
                break
            self.world.advance(seconds / steps)
            self.contacts |= self.world.contacts()
