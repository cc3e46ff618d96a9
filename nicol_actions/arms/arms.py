"""Carries out the planned movements, and looks whether a push has worked."""

import asyncio
from typing import Protocol

import numpy as np

from nicol_actions.arms.planner import LEAST_PUSH, Plan, plan_point, plan_push, plan_return
from nicol_actions.motion import move
from nicol_core.body import ARMS, HANDS, SIDES, Body
from nicol_core.scene import TableObject, Vector
from nicol_core.skills import SkillError

_AT_REST = 0.06  # rad
_LOOK_TIMEOUT = 20.0  # s


class Sight(Protocol):
    def objects(self) -> list[TableObject]:
        """The table as last seen."""

    async def next_look(self) -> list[TableObject]:
        """The table as seen in a picture taken after this call."""


class Arms:
    def __init__(self, body: Body, sight: Sight, speed: float) -> None:
        self._body = body
        self._sight = sight
        self._speed = speed

    async def point_at(self, point: Vector, name: str) -> None:
        await self._from_rest(
            await asyncio.to_thread(plan_point, point, name, self._sight.objects())
        )

    async def push(self, target: TableObject) -> None:
        # A hand that was stopped in mid-push hides the object that it has moved.
        if await self._come_to_rest():
            target = await self._find_again(target, f"I cannot see the {target.name} any more.")
        objects = self._sight.objects()
        target = next((thing for thing in objects if thing.id == target.id), target)
        await self._from_rest(await asyncio.to_thread(plan_push, target, objects))
        after = await self._find_again(
            target, f"I pushed the {target.name}, but I cannot see where it went."
        )
        if after.position[0] - target.position[0] < LEAST_PUSH / 2:
            raise SkillError(f"I tried to push the {target.name}, but it hardly moved.")

    async def _find_again(self, target: TableObject, otherwise: str) -> TableObject:
        try:
            seen = await asyncio.wait_for(self._sight.next_look(), _LOOK_TIMEOUT)
        except TimeoutError:
            seen = []
        for thing in seen:
            if thing.id == target.id:
                return thing
        raise SkillError(otherwise)

    async def _come_to_rest(self) -> bool:
        """Whether an arm had to move."""
        moved = False
        for side in SIDES:
            joints = self._body.joints()
            if np.abs(ARMS[side].pick(joints) - ARMS[side].rest).max() > _AT_REST:
                objects = self._sight.objects()
                await self._play(await asyncio.to_thread(plan_return, side, joints, objects))
                moved = True
        return moved

    async def _from_rest(self, plan: Plan) -> None:
        await self._come_to_rest()
        await self._play(plan)

    async def _play(self, plan: Plan) -> None:
        for leg in plan.legs:
            paths = {ARMS[plan.side]: leg.path[1:], HANDS[plan.side]: np.array(leg.hand)}
            await move(self._body, paths, self._speed * leg.pace)
            await asyncio.sleep(leg.pause)
