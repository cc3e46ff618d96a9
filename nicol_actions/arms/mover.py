"""What all deeds of the arms share: looking, planning, playing, and coming back to rest."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from nicol_actions.arms.grip import Grip, GripState
from nicol_actions.arms.hand import motors
from nicol_actions.arms.plan import CUPPED, MotionPlan
from nicol_actions.arms.planner import MotionPlanner
from nicol_actions.arms.player import PersonClearance, Player, TableChangedError
from nicol_actions.arms.pushed import Pushed
from nicol_actions.motion import at_rest, move_fingers
from nicol_actions.sight import Sight, User, all_things, look_again
from nicol_actions.timing import Limits
from nicol_core.body import ARMS, CARRYING, HANDS, SIDES, Body, Joints, Side, is_cupped
from nicol_core.scene import TableObject, Vector
from nicol_core.skills import HaltError, SkillError

_GAZE_LEAD = 0.25  # s
_ARRIVED, _OPEN = 0.05, 0.1  # rad

T = TypeVar("T")


class SlipError(HaltError):
    """The fingers no longer feel what they held."""


class Mover:
    def __init__(
        self,
        body: Body,
        sight: Sight,
        user: User,
        planner: MotionPlanner,
        limits: Limits,
        glance: Callable[[Vector], object],
        grips: GripState,
    ) -> None:
        self.body, self.user, self.planner, self.grips = body, user, planner, grips
        self.glance = glance
        self.table_in_doubt = False
        self.pushed: Pushed | None = None  # until the arm is back at rest
        self._sight, self._limits = sight, limits
        self._player = Player(body, sight, user, limits, glance)
        self._working = PersonClearance(user.seen_parts, 0.12, 0.08, "Your hand is in my way.")
        self._table_changed = False
        self._planned_on: tuple[TableObject, ...] = ()
        self._left: TableObject | None = None  # what the hand has let go of, until it is at rest

    def things(self) -> list[TableObject]:
        """What lies on the table, as well as the robot knows."""
        seen = all_things(self._sight)
        if self.pushed:
            return self.pushed.among(seen)
        known = self._left or (self.grips.grip and self.grips.grip.thing)
        others = [each for each in seen if not known or each.id != known.id]
        return [*others, self._left] if self._left else others

    async def locate(self, target: TableObject) -> TableObject:
        """A hand that was stopped on its way hides things, so it is brought back for a look."""
        if await self.come_to_rest() or self.table_in_doubt:
            self.glance(target.position)
            await self.look(f"I cannot get a new look at the {target.name}.")
        return find(target, self.things(), f"I cannot see the {target.name} any more.")

    async def look(self, otherwise: str) -> list[TableObject]:
        named = await look_again(self._sight, otherwise)
        self.table_in_doubt = False
        return named + self._sight.unnamed()

    async def plan(self, make: Callable[[list[TableObject]], T]) -> T:
        """From here on, `play` halts for what has changed on the table."""
        self._planned_on = tuple(all_things(self._sight))
        return await asyncio.to_thread(make, self.things())

    async def prepare(self, focus: Vector) -> None:
        """The eyes go first, so that the user can tell where the hand will go."""
        self.body.joints()  # A body that cannot move says so before anything else.
        self.glance(focus)
        await asyncio.sleep(_GAZE_LEAD)

    async def play(
        self,
        plan: MotionPlan,
        target: TableObject | None = None,
        berth: PersonClearance | None = None,
    ) -> list[Joints]:
        grip = self.grips.grip

        def follow(joints: Joints, stroke: bool) -> None:
            if self.pushed and stroke:
                self.pushed.follow(joints)
            if grip and grip.lifted and grip.grasp.side == plan.side and not self.grips.felt():
                raise self.slip(grip)

        plan = replace(plan, table=self._planned_on)
        try:
            return await self._player.play(plan, berth or self._working, target, follow)
        except TableChangedError:
            self._table_changed = self.table_in_doubt = True
            raise

    def slip(self, grip: Grip) -> SlipError:
        """The thing has fallen somewhere under the hand, and is no newcomer when it shows there."""
        self.leave(self.grips.dropped(grip))
        return SlipError(f"The {grip.thing.name or 'thing'} slipped from my fingers.")

    def leave(self, thing: TableObject) -> None:
        self._left, self.table_in_doubt = thing, True

    async def open_hand(self, side: Side) -> None:
        self.table_in_doubt = True
        await move_fingers(self.body, side, np.array(CUPPED), self._limits)

    def own_up(self) -> None:
        if self.body.dry_run:
            raise HaltError("This is a dry run, so I only showed the movement on the screen.")

    async def see_changes(self) -> None:
        """Take in the table again after a halt for something new, which the next way must pass."""
        if self._table_changed:
            await look_again(self._sight, "I cannot get a new look at the table.")
            self._table_changed = False

    async def come_to_rest(self) -> bool:
        """Whether an arm had to move. One that holds something waits at the side with it."""
        body, grip = self.body, self.grips.felt()
        busy = grip and grip.grasp.side
        away = [
            side
            for side in SIDES
            if side != busy and not (at_rest(body, ARMS[side]) and at_rest(body, HANDS[side]))
        ]
        moved = bool(away)
        await self.see_changes()
        if grip and not self._is_aside(grip):
            await self._bring_aside(grip)
            moved = True
        for side in [side for side in away if is_cupped(side, body.joints())]:
            await self._withdraw(side)
            away.remove(side)
        while away:
            plan = await self.plan(
                partial(self.planner.come_back, tuple(away), body.joints(), grip=grip)
            )
            if self.pushed:  # It is no newcomer when it shows from behind the hand.
                plan = self.pushed.beside(plan)
            await self.play(plan)
            away.remove(plan.side)
        self.pushed = self._left = None
        return moved

    def _is_aside(self, grip: Grip) -> bool:
        side = grip.grasp.side
        return bool(np.abs(ARMS[side].pick(self.body.joints()) - CARRYING[side]).max() < _ARRIVED)

    async def _bring_aside(self, grip: Grip) -> None:
        self.grips.take(grip := replace(grip, offered=False))
        joints = self.body.joints()
        delivery = await self.plan(lambda t: self.planner.fetcher(t).deliver(grip, joints, None))
        await self.play(delivery.plan)

    async def _withdraw(self, side: Side) -> None:
        """A hand that is around something opens, and rises straight up."""
        if (closing := self.grips.grip) and not closing.lifted:
            self.grips.take(None)
        if motors(self.body.joints(), side)[1:].max() > _OPEN:
            await self.open_hand(side)
        joints = self.body.joints()
        try:
            plan = await self.plan(lambda t: self.planner.fetcher(t).withdraw(side, joints))
        except SkillError:  # It names what bars the way, if there is no other.
            plan = await self.plan(partial(self.planner.come_back, (side,), joints))
        if self._left:
            plan = replace(plan, lane=(self._left.position,), girth=max(self._left.size) / 2)
        await self.play(plan)


def find(target: TableObject, objects: list[TableObject], otherwise: str) -> TableObject:
    for thing in objects:
        if thing.id == target.id:
            return replace(thing, name=target.name)  # Sight may have none for it.
    raise SkillError(otherwise)
