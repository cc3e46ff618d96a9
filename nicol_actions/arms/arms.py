"""Carries out the plans, watches for people in their way, and checks that they have worked."""

import asyncio
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from nicol_actions.arms.distance import Swept
from nicol_actions.arms.hand import pointing_miss
from nicol_actions.arms.plan import Leg, Plan
from nicol_actions.arms.planner import Planner
from nicol_actions.arms.pushed import Pushed
from nicol_actions.motion import at_rest, move
from nicol_actions.sight import Sight, User, look_again
from nicol_actions.timing import Limits
from nicol_core.body import ARMS, HANDS, SIDES, Body, Joints
from nicol_core.kinematics import Kinematics
from nicol_core.scene import TableObject, Vector
from nicol_core.skills import HaltError, SkillError

_WATCH_PERIOD = 0.05  # s
_GAZE_LEAD = 0.25  # s
_PATIENCE = 2.0  # s for a hand to leave the way; it may just have pointed at the object
_GIVEN = 0.08  # m that an object must be seen to have moved; two looks each have an error
_OFF_LANE = 0.1  # m from the end of its lane; a round thing rolls on a little
_MOVED = 0.06  # m between two looks, beyond their errors
_AIMED, _AIMED_FAR = 0.03, 0.1  # m, or else rad
_ON_PATH, _ASIDE = 0.02, 0.1  # rad between the arm and the start of a leg


@dataclass(frozen=True)
class _Berth:
    """The room left to a person, in m. The gap between the two is for noise in their position."""

    parts: Callable[[], Sequence[Vector]]
    to_begin: float
    to_go_on: float
    refusal: str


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
        self._planner, self._limits, self._glance = planner, limits, glance
        self._kinematics = Kinematics()
        self._working = _Berth(user.seen_parts, 0.12, 0.08, "Your hand is in my way.")
        self._facing = _Berth(
            user.parts, 0.3, 0.2, "You are too close to my arm for me to point at you."
        )
        self._table_in_doubt = False
        self._pushed: Pushed | None = None  # until the arm is back at rest

    def doubt_table(self) -> None:
        """A stop may leave the head turned away for long, so the next push looks first."""
        self._table_in_doubt = True

    async def point_at(self, point: Vector, name: str) -> None:
        await self._prepare(point)
        plan = await asyncio.to_thread(self._planner.point, point, name, self._things())
        await self._point(plan, point, name, self._working)

    async def point_at_object(self, target: TableObject) -> None:
        name, target = f"the {target.name}", await self._locate(target)
        await self._prepare(point := target.position)
        plan = await asyncio.to_thread(self._planner.point, point, name, self._things())
        await self._point(plan, point, name, self._working, target)
        unsure = f"I pointed, but I cannot see whether {name} was still there."
        if not _lies_still(target, await look_again(self._sight, unsure)):
            raise HaltError(f"I pointed at where {name} was, but it has been moved.")

    async def point_at_user(self) -> None:
        await self._prepare(face := self._user.face())
        parts, berth, kinematics = self._user.parts(), self._facing, Kinematics()

        def check(plan: Plan) -> None:
            if Swept(plan, kinematics).distance(parts) < berth.to_begin:
                raise SkillError(berth.refusal)

        plan = await asyncio.to_thread(self._planner.point, face, "you", self._things(), check)
        await self._point(plan, face, "you", berth)

    async def move_hand(self, *points: Vector) -> None:
        self._body.joints()
        plan = await asyncio.to_thread(self._planner.gesture, points, self._things())
        await self._come_to_rest()
        await self._play(plan, self._working)
        self._own_up()

    async def push(self, target: TableObject) -> None:
        target = await self._locate(target)
        await self._prepare(target.position)
        try:
            plan = await asyncio.to_thread(self._planner.push, target, self._things())
        except SkillError as refusal:  # What was in the way may have been taken away just now.
            seen = self._things()
            await look_again(self._sight, str(refusal))
            if self._things() == seen:
                raise
            target = await self._locate(target)
            plan = await asyncio.to_thread(self._planner.push, target, self._things())
        self._table_in_doubt, self._pushed = True, Pushed(target, plan, self._kinematics)
        await self._play(plan, self._working, target)
        self._pushed = None
        self._own_up()
        lost = f"I pushed the {target.name}, but I cannot see where it went."
        try:
            after = _find(target, await look_again(self._sight, lost), lost)
        except SkillError:
            raise HaltError(lost) from None  # It may have worked, so there is no second push.
        self._table_in_doubt = False
        if (moved := after.position[0] - target.position[0]) < _GIVEN:
            result = "hardly moved" if moved < _GIVEN / 2 else "moved only a little"
            raise SkillError(f"I tried to push the {target.name}, but it {result}.")
        if math.dist(after.position[:2], plan.lane[-1][:2]) > _OFF_LANE:
            raise HaltError(f"The {target.name} is not where my hand took it.")

    async def _locate(self, target: TableObject) -> TableObject:
        """A hand that was stopped on its way hides things, so it is brought back for a look."""
        if await self._come_to_rest() or self._table_in_doubt:
            self._glance(target.position)
            await look_again(self._sight, f"I cannot get a new look at the {target.name}.")
            self._table_in_doubt = False
        return _find(target, self._sight.objects(), f"I cannot see the {target.name} any more.")

    def _things(self) -> list[TableObject]:
        seen = self._sight.objects() + self._sight.unnamed()
        return self._pushed.among(seen) if self._pushed else seen

    async def _prepare(self, focus: Vector) -> None:
        """The eyes go first, so that the user can tell where the hand will go."""
        self._body.joints()  # A body that cannot move says so before anything else.
        self._glance(focus)
        await asyncio.sleep(_GAZE_LEAD)

    async def _point(
        self, plan: Plan, point: Vector, name: str, berth: _Berth, target: TableObject | None = None
    ) -> None:
        await self._come_to_rest()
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
        while away:
            known = tuple(away), body.joints(), self._things()
            plan = await asyncio.to_thread(self._planner.come_back, *known)
            await self._play(plan, self._working)
            away.remove(plan.side)
        self._pushed = None
        return moved

    async def _play(
        self, plan: Plan, berth: _Berth, target: TableObject | None = None
    ) -> list[Joints]:
        """The measured posture after each leg.

        The arm holds if a person comes near its way, or if the target is seen to have been moved
        before the hand is there.
        """
        swept, clock = Swept(plan, self._kinematics), asyncio.get_running_loop().time
        deadline = clock() + _PATIENCE
        while swept.distance(berth.parts()) < berth.to_begin:
            if clock() > deadline:
                raise HaltError(berth.refusal)
            await asyncio.sleep(_WATCH_PERIOD)
        reached = []
        for index, leg in enumerate(plan.legs):
            playing = asyncio.create_task(self._play_leg(plan, leg))
            try:
                while not playing.done():
                    if swept.distance(berth.parts(), index) < berth.to_go_on:
                        raise HaltError("You came close to my arm, so I stopped it.")
                    if target and index == 0 and not _lies_still(target, self._sight.objects()):
                        raise HaltError(f"The {target.name} has been moved, so I stopped.")
                    await asyncio.wait([playing], timeout=_WATCH_PERIOD)
                    if leg.gaze and self._pushed:
                        self._pushed.follow(self._body.joints())
                reached.append(await playing)
            except HaltError as halt:  # The body words its faults for an arm that is at rest.
                raise HaltError(str(halt).replace("I will not move", "I stopped")) from None
            finally:
                playing.cancel()
                await asyncio.wait([playing])
        return reached

    async def _play_leg(self, plan: Plan, leg: Leg) -> Joints:
        aside = np.abs(ARMS[plan.side].pick(self._body.joints()) - leg.path[0, :8]).max()
        if aside > _ASIDE:
            raise HaltError("My arm is not where I left it, so I stopped.")
        if aside > _ON_PATH:  # Setting out from here, the hand would pass beside the checked curve.
            await move(self._body, plan.groups, leg.path[:1], self._limits)
        if leg.gaze:
            self._glance(leg.gaze)
        limits = replace(self._limits, speed=self._limits.speed * leg.pace)
        await move(self._body, plan.groups, leg.path[1:], limits)
        await asyncio.sleep(leg.pause)
        return self._body.joints()


def _lies_still(target: TableObject, objects: Sequence[TableObject]) -> bool:
    return any(
        thing.id == target.id and math.dist(thing.position[:2], target.position[:2]) < _MOVED
        for thing in objects
    )


def _find(target: TableObject, objects: list[TableObject], otherwise: str) -> TableObject:
    for thing in objects:
        if thing.id == target.id:
            return thing
    raise SkillError(otherwise)
