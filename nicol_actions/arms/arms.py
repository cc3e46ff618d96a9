"""What the arms can do: each deed is planned, played, and checked to have worked."""

import asyncio
import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from nicol_actions.arms.distance import Swept
from nicol_actions.arms.hand import pointing_miss
from nicol_actions.arms.plan import Plan
from nicol_actions.arms.planner import Planner
from nicol_actions.arms.player import Berth, Player, TableChangedError, lies_still
from nicol_actions.arms.pushed import Pushed
from nicol_actions.motion import at_rest
from nicol_actions.sight import Sight, User, all_things, look_again
from nicol_actions.timing import Limits
from nicol_core.body import ARMS, HANDS, SIDES, Body, Joints
from nicol_core.kinematics import Kinematics
from nicol_core.scene import TableObject, Vector
from nicol_core.skills import HaltError, SkillError

_GAZE_LEAD = 0.25  # s
_GIVEN = 0.08  # m that an object must be seen to have moved; two looks each have an error
_OFF_LANE = 0.1  # m from the end of its lane; a round thing rolls on a little
_AIMED, _AIMED_FAR = 0.03, 0.1  # m, or else rad


class Arms:
    def __init__(
        self,
        body: Body,
        sight: Sight,
        user: User,
        planner: Planner,
        limits: Limits,
        glance: Callable[[Vector], object] = lambda _: None,
    ) -> None:
        self._body, self._sight, self._user = body, sight, user
        self._planner, self._glance = planner, glance
        self._player = Player(body, sight, user, limits, glance)
        self._kinematics = Kinematics()
        self._working = Berth(user.seen_parts, 0.12, 0.08, "Your hand is in my way.")
        self._facing = Berth(
            user.parts, 0.3, 0.2, "You are too close to my arm for me to point at you."
        )
        self._table_in_doubt = self._table_changed = False
        self._pushed: Pushed | None = None  # until the arm is back at rest

    def doubt_table(self) -> None:
        """A stop may leave the head turned away for long, so the next push looks first."""
        self._table_in_doubt = True

    async def point_at(self, point: Vector, name: str, target: TableObject | None = None) -> None:
        await self._come_to_rest()
        await self._prepare(point)
        plan = await self._plan(partial(self._planner.point, point, name))
        await self._point(plan, point, name, self._working, target)

    async def point_at_object(self, target: TableObject) -> None:
        name, target = f"the {target.name}", await self._locate(target)
        await self.point_at(target.position, name, target)
        unsure = f"I pointed, but I cannot see whether {name} was still there."
        if not lies_still(target, await self._look(unsure)):
            raise HaltError(f"I pointed at where {name} was, but it has been moved.")

    async def point_at_user(self) -> None:
        await self._come_to_rest()
        await self._prepare(face := self._user.face())
        parts, berth, kinematics = self._user.parts(), self._facing, Kinematics()

        def check(plan: Plan) -> None:
            if Swept(plan, kinematics).distance(parts) < berth.to_begin:
                raise SkillError(berth.refusal)

        plan = await self._plan(partial(self._planner.point, face, "you", check=check))
        await self._point(plan, face, "you", berth)

    async def move_hand(self, *points: Vector) -> None:
        await self._come_to_rest()
        plan = await self._plan(partial(self._planner.gesture, points))
        await self._play(plan, self._working)
        self._own_up()

    async def push(self, target: TableObject) -> None:
        target = await self._locate(target)
        await self._prepare(target.position)
        try:
            plan = await self._plan(partial(self._planner.push, target))
        except SkillError as refusal:  # What was in the way may have been taken away just now.
            seen = self._things()
            await look_again(self._sight, str(refusal))
            if self._things() == seen:
                raise
            target = await self._locate(target)
            plan = await self._plan(partial(self._planner.push, target))
        self._table_in_doubt, self._pushed = True, Pushed(target, plan, self._kinematics)
        await self._play(plan, self._working, target)
        self._pushed = None
        self._own_up()
        lost = f"I pushed the {target.name}, but I cannot see where it went."
        try:
            after = _find(target, await self._look(lost), lost)
        except SkillError:
            raise HaltError(lost) from None  # It may have worked, so there is no second push.
        self._table_in_doubt = False
        if (moved := after.position[0] - target.position[0]) < _GIVEN:
            result = "hardly moved" if moved < _GIVEN / 2 else "moved only a little"
            raise SkillError(f"I tried to push the {target.name}, but it {result}.")
        if math.dist(after.position[:2], plan.lane[-1][:2]) > _OFF_LANE:
            raise HaltError(f"The {target.name} is not where my hand took it.")

    async def clear_view(self) -> None:
        await self._come_to_rest()

    async def _locate(self, target: TableObject) -> TableObject:
        """A hand that was stopped on its way hides things, so it is brought back for a look."""
        if await self._come_to_rest() or self._table_in_doubt:
            self._glance(target.position)
            await look_again(self._sight, f"I cannot get a new look at the {target.name}.")
            self._table_in_doubt = False
        return _find(target, all_things(self._sight), f"I cannot see the {target.name} any more.")

    async def _look(self, otherwise: str) -> list[TableObject]:
        return await look_again(self._sight, otherwise) + self._sight.unnamed()

    async def _plan(self, make: Callable[[list[TableObject]], Plan]) -> Plan:
        table = tuple(all_things(self._sight))
        return replace(await asyncio.to_thread(make, self._things()), table=table)

    def _things(self) -> list[TableObject]:
        seen = all_things(self._sight)
        return self._pushed.among(seen) if self._pushed else seen

    async def _prepare(self, focus: Vector) -> None:
        """The eyes go first, so that the user can tell where the hand will go."""
        self._body.joints()  # A body that cannot move says so before anything else.
        self._glance(focus)
        await asyncio.sleep(_GAZE_LEAD)

    async def _point(
        self, plan: Plan, point: Vector, name: str, berth: Berth, target: TableObject | None = None
    ) -> None:
        self._kinematics.set((await self._play(plan, berth, target))[0])
        self._own_up()
        miss, distance = pointing_miss(self._kinematics, plan.side, np.array(point))
        if miss > max(_AIMED, _AIMED_FAR * distance):
            raise SkillError(f"I tried to point at {name}, but my finger was off.")

    def _own_up(self) -> None:
        if self._body.dry_run:
            raise HaltError("This is a dry run, so I only showed the movement on the screen.")

    async def _come_to_rest(self) -> bool:
        """Whether an arm had to move."""
        body = self._body
        away = [s for s in SIDES if not (at_rest(body, ARMS[s]) and at_rest(body, HANDS[s]))]
        moved = bool(away)
        if self._table_changed:  # The way back must pass what is new.
            await look_again(self._sight, "I cannot get a new look at the table.")
            self._table_changed = False
        while away:
            plan = await self._plan(partial(self._planner.come_back, tuple(away), body.joints()))
            if self._pushed:  # It is no newcomer when it shows from behind the hand.
                plan = self._pushed.beside(plan)
            await self._play(plan, self._working)
            away.remove(plan.side)
        self._pushed = None
        return moved

    async def _play(
        self, plan: Plan, berth: Berth, target: TableObject | None = None
    ) -> list[Joints]:
        def follow(joints: Joints) -> None:
            if self._pushed:
                self._pushed.follow(joints)

        try:
            return await self._player.play(plan, berth, target, follow)
        except TableChangedError:
            self._table_changed = self._table_in_doubt = True
            raise


def _find(target: TableObject, objects: list[TableObject], otherwise: str) -> TableObject:
    for thing in objects:
        if thing.id == target.id:
            return replace(thing, name=target.name)  # Sight may have none for it.
    raise SkillError(otherwise)
