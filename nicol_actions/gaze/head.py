"""Turns the head: where a skill asks, to what the robot speaks of, and else to user or table."""

import asyncio
import contextlib
import functools
from collections.abc import AsyncIterator, Callable

import numpy as np

from nicol_actions.gaze.pursuit import pursue
from nicol_actions.ik import Ray, solve
from nicol_actions.motion import at_rest, move
from nicol_actions.sight import Sight, User, look_again
from nicol_actions.timing import Limits
from nicol_core.body import ARMS, HEAD, Activity, Array, Body
from nicol_core.kinematics import Kinematics
from nicol_core.scene import Vector
from nicol_core.skills import SkillError

# Yaw and pitch in rad. Rest shows the far half of the table; each of the others, a near quarter.
SWEEP = ((0.6, 1.25), (-0.6, 1.25), HEAD.rest)

_NEAR = 0.05  # rad
_FROM_USER = {"listening": (0.0, 0.0), "thinking": (0.2, -0.12), "speaking": (0.0, 0.0)}  # rad
_NO_SIGHT = "I could not look over the table, because my sight does not answer."


class Head:
    def __init__(
        self, body: Body, sight: Sight, user: User, speed: float, linger: float, attentive: bool
    ) -> None:
        """Unless it is `attentive`, only skills turn it from the table."""
        self._body, self._sight, self._user = body, sight, user
        self._speed, self._linger, self._attentive = speed, linger, attentive
        self._kinematics = Kinematics()
        self._limits = self._kinematics.limits(HEAD.joints)
        self._facing = functools.lru_cache(1)(self._solve)
        self._activity: Activity = "idle"
        self._turning: asyncio.Task[None] | None = None  # of its own accord
        self._looking = False  # for a skill
        self._lingers_until = 0.0
        self._followed: Callable[[], Vector] | None = None  # while it lingers
        self._glancing = self._stopped = False
        self.other_camera = False  # It sees the user, so the eye need not.

    async def look_at(self, *points: Vector) -> None:
        async with self._for_skill(self._linger):
            for point in points:
                await self._move(self._facing(tuple(point)))

    async def look_at_user(self) -> None:
        await self._follow(self._user.face)

    async def look_at_hand(self) -> None:
        await self._follow(self._user.hand)

    async def sweep(self) -> None:
        async with self._for_skill(linger=0.0):
            *sides, last = map(np.array, SWEEP)
            here = HEAD.pick(self._body.joints())
            if here[0] < -_NEAR:  # The nearer side comes first.
                sides.reverse()
            for pose in (*sides, last):
                await self._move(pose)
                await look_again(self._sight, _NO_SIGHT)

    def glance_at(self, point: Vector) -> None:
        if self._attentive and np.isfinite(point).all():
            self._turn(np.array(HEAD.rest) if self._keeps_watch else self._facing(point))

    def show(self, activity: Activity) -> None:
        """After a stop, the head holds until the user speaks anew or a turn begins."""
        before, self._activity = self._activity, activity
        if activity == "thinking" or (activity == "listening" and before == "idle"):
            self._stopped, self._lingers_until = False, 0.0
        if asyncio.get_running_loop().time() < self._lingers_until and not self._glancing:
            return  # It turns by itself when that is over.
        if not self._glancing or activity not in ("speaking", "acting"):
            self._turn()

    def stop(self) -> None:
        self._stopped = self._activity != "listening"  # That ends with sight back on the table.
        self._lingers_until = 0.0
        if self._turning:
            self._turning.cancel()

    @property
    def _keeps_watch(self) -> bool:
        """A real arm moves only while hand and user both show, as they do with the head at rest."""
        return not (self._body.simulated or self.other_camera)

    async def _follow(self, point: Callable[[], Vector]) -> None:
        async with self._for_skill(self._linger):
            await self._move(self._facing(point()))
            self._followed = point

    @contextlib.asynccontextmanager
    async def _for_skill(self, linger: float) -> AsyncIterator[None]:
        """A skill that fails gives the head back at once; one that is cancelled leaves it still."""
        self._looking, self._stopped = True, False
        self._lingers_until, self._followed, self._glancing = 0.0, None, False
        try:
            try:
                if self._turning:
                    self._turning.cancel()
                    await asyncio.wait([self._turning])
                yield
            finally:
                self._looking = False
        except SkillError:
            self._turn()
            raise
        self._lingers_until = asyncio.get_running_loop().time() + linger
        self._turn()

    def _turn(self, glance: Array | None = None) -> None:
        if not self._looking and not self._stopped:
            self._glancing = glance is not None
            if self._turning:
                self._turning.cancel()  # Its order to hold goes out before the new task starts.
            self._turning = asyncio.create_task(self._settle(glance))

    async def _settle(self, glance: Array | None) -> None:
        with contextlib.suppress(SkillError):  # Nobody asked for this, so nobody awaits a report.
            if glance is not None:
                await self._reach(glance)
                await asyncio.sleep(self._linger)
                self._glancing = False
            until = self._lingers_until
            if (point := self._followed) and asyncio.get_running_loop().time() < until:
                await pursue(self._body, lambda: self._facing(point()), self._speed, until)
            await asyncio.sleep(until - asyncio.get_running_loop().time())
            on_guard = self._keeps_watch and not all(at_rest(self._body, a) for a in ARMS.values())
            if self._attentive and not on_guard and (aside := _FROM_USER.get(self._activity)):
                await pursue(self._body, lambda: self._beside_user(aside), self._speed)
            else:
                await self._reach(np.array(HEAD.rest))  # This shows the most of the table.

    async def _reach(self, pose: Array) -> None:
        if np.abs(HEAD.pick(self._body.joints()) - pose).max() > _NEAR:
            await self._move(pose)

    async def _move(self, pose: Array) -> None:
        await move(self._body, [HEAD], pose, Limits(self._speed))

    def _beside_user(self, aside: tuple[float, float]) -> Array:
        return np.clip(self._facing(self._user.face()) + aside, *self._limits)

    def _solve(self, point: Vector) -> Array:
        ahead = Ray(np.zeros(3), np.array([1.0, 0.0, 0.0]), np.array(point), 1.0)
        return solve(self._kinematics, HEAD, "head_tool0_link", np.array(HEAD.rest), [ahead])
