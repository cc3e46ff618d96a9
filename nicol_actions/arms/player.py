"""Plays a plan on the body, and holds the arm when a person or the table says so."""

import asyncio
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from nicol_actions.arms.distance import Swept
from nicol_actions.arms.hand import fingertips
from nicol_actions.arms.plan import Leg, MotionPlan
from nicol_actions.motion import move, move_fingers
from nicol_actions.sight import Sight, User, all_things
from nicol_actions.timing import Limits
from nicol_core.body import ARMS, Body, Joints
from nicol_core.kinematics import Kinematics
from nicol_core.scene import TableObject, Vector
from nicol_core.skills import HaltError

_WATCH_PERIOD = 0.05  # s
_PATIENCE = 2.0  # s for a hand to leave the way; it may just have pointed at the object
_HEAD_TURN = 6.0  # s for a slow head to bring the user into view
_MOVED = 0.06  # m between two looks, beyond their errors
_NEWCOMER = 0.02  # m between the way and something that has come on to the table
_ROLLS, _ROLLS_AHEAD = 0.1, 0.06  # m by which a pushed object may leave its lane, and the hand
_ON_PATH, _ASIDE = 0.02, 0.1  # rad between the arm and the start of a leg
_UNWATCHED = "No camera shows me both you and the way of my hand, so I am holding still."


@dataclass(frozen=True)
class PersonClearance:
    """The room left to a person, in m. The gap between the two is for noise in their position."""

    parts: Callable[[], Sequence[Vector]]
    to_begin: float
    to_go_on: float
    refusal: str


class TableChangedError(HaltError):
    """The plan was made for another table."""


class Player:
    def __init__(
        self,
        body: Body,
        sight: Sight,
        user: User,
        limits: Limits,
        glance: Callable[[Vector], object],
    ) -> None:
        self._body, self._sight, self._user = body, sight, user
        self._limits, self._glance = limits, glance
        self._kinematics = Kinematics()

    async def play(
        self,
        plan: MotionPlan,
        berth: PersonClearance,
        target: TableObject | None = None,
        follow: Callable[[Joints, bool], None] = lambda *_: None,
    ) -> list[Joints]:
        """The measured posture after each leg. `follow` is also told whether it is pushing."""
        swept = Swept(plan, self._kinematics)
        await _wait_for(lambda: self._is_watched(swept), _HEAD_TURN, _UNWATCHED)
        await _wait_for(
            lambda: swept.distance(berth.parts()) >= berth.to_begin, _PATIENCE, berth.refusal
        )
        self._check_table(plan, swept, 0, target)
        reached = []
        for index, leg in enumerate(plan.legs):
            playing = asyncio.create_task(self._play_leg(plan, leg))
            try:
                while not playing.done():
                    if not self._is_watched(swept):
                        raise HaltError(_UNWATCHED)
                    if swept.distance(berth.parts(), index) < berth.to_go_on:
                        raise HaltError("You came close to my arm, so I stopped it.")
                    self._check_table(plan, swept, index, target)
                    await asyncio.wait([playing], timeout=_WATCH_PERIOD)
                    follow(self._body.joints(), bool(leg.gaze))
                reached.append(await playing)
            finally:
                playing.cancel()
                await asyncio.wait([playing])
        return reached

    def _is_watched(self, swept: Swept) -> bool:
        harmless = self._body.simulated or self._body.dry_run
        return harmless or self._user.is_watched(swept.hand_way)

    def _check_table(
        self, plan: MotionPlan, swept: Swept, leg: int, target: TableObject | None
    ) -> None:
        changes = self._sight.changes()
        arrives = next((index for index, each in enumerate(plan.legs) if each.gaze), 1)
        if target and leg < arrives:
            left = any(change.id == target.id for change in changes)
            if left or not lies_still(target, all_things(self._sight)):
                raise TableChangedError(f"The {target.name} has been moved, so I stopped.")
        newcomers = [change for change in changes if not change.id]
        newcomers += [
            thing
            for thing in all_things(self._sight)
            if not (thing.held or lies_still(thing, plan.table))
        ]
        for new in newcomers:
            if swept.distance([new.position], leg) - max(new.size) / 2 > _NEWCOMER:
                continue
            if (target and leg < arrives) or not self._is_pushed(new, plan, plan.legs[leg]):
                raise TableChangedError("Something has come into my way, so I stopped.")

    def _is_pushed(self, thing: TableObject, plan: MotionPlan, leg: Leg) -> bool:
        """Whether it may be what the hand pushes or has pushed, and is nothing ahead of that."""
        if all(math.dist(thing.position, place) > plan.girth + _ROLLS for place in plan.lane):
            return False
        if not leg.gaze:
            return True
        self._kinematics.set(self._body.joints())
        ahead = thing.position[0] - fingertips(self._kinematics, plan.side)[0]
        return bool(ahead < 2 * plan.girth + _ROLLS_AHEAD)

    async def _play_leg(self, plan: MotionPlan, leg: Leg) -> Joints:
        aside = np.abs(ARMS[plan.side].pick(self._body.joints()) - leg.path[0, :8]).max()
        if aside > _ASIDE:
            raise HaltError("My arm is not where I left it, so I stopped.")
        if leg.moves == "fingers":
            await move_fingers(self._body, plan.side, leg.path[-1, 8:], self._limits)
            return self._body.joints()
        groups, path = (
            (plan.groups[:1], leg.path[:, :8]) if leg.moves == "arm" else (plan.groups, leg.path)
        )
        if aside > _ON_PATH:  # Setting out from here, the hand would pass beside the checked curve.
            await move(self._body, groups, path[:1], self._limits)
        if leg.gaze:
            self._glance(leg.gaze)
        limits = replace(self._limits, speed=self._limits.speed * leg.pace)
        await move(self._body, groups, path[1:], limits)
        await asyncio.sleep(leg.pause)
        return self._body.joints()


def lies_still(target: TableObject, objects: Sequence[TableObject]) -> bool:
    return any(
        thing.id == target.id and math.dist(thing.position[:2], target.position[:2]) < _MOVED
        for thing in objects
    )


async def _wait_for(condition: Callable[[], bool], patience: float, refusal: str) -> None:
    clock = asyncio.get_running_loop().time
    deadline = clock() + patience
    while not condition():
        if clock() > deadline:
            raise HaltError(refusal)
        await asyncio.sleep(_WATCH_PERIOD)
