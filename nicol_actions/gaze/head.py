"""Turns the head to a point, and back to the table a little later."""

import asyncio
import contextlib

import numpy as np

from nicol_actions.ik import direction, solve
from nicol_actions.motion import at_rest, move
from nicol_core.body import HEAD, Array, Body
from nicol_core.kinematics import Kinematics
from nicol_core.scene import Vector
from nicol_core.skills import SkillError


class Head:
    def __init__(self, body: Body, speed: float, linger: float) -> None:
        self._body = body
        self._speed = speed
        self._linger = linger
        self._kinematics = Kinematics()
        self._returning: asyncio.Task[None] | None = None
        self._looking = False

    async def look_at(self, *points: Vector) -> None:
        self._looking = True
        try:
            if self._returning:
                self._returning.cancel()
                await asyncio.wait([self._returning])
            for point in points:
                await move(self._body, {HEAD: self._facing(np.array(point))}, self._speed)
        finally:
            self._looking = False
        self._returning = asyncio.create_task(self._return(self._linger))

    def stop(self) -> None:
        if self._returning:
            self._returning.cancel()

    def resume(self) -> None:
        """Turn back to the table, if a stop or a failure has left the head elsewhere."""
        if not self._looking and (self._returning is None or self._returning.done()):
            self._returning = asyncio.create_task(self._return(0))

    async def _return(self, delay: float) -> None:
        """Only the resting pose shows the whole table."""
        await asyncio.sleep(delay)
        with contextlib.suppress(SkillError):  # Nobody asked for this, so nobody awaits a report.
            if not at_rest(self._body, HEAD):
                await move(self._body, {HEAD: np.array(HEAD.rest)}, self._speed)

    def _facing(self, point: Array) -> Array:
        def error() -> Array:
            between_eyes = self._kinematics.position("head_tool0_link")
            ahead = self._kinematics.rotation("head_tool0_link")[:, 0]
            return ahead - direction(between_eyes, point)

        return solve(self._kinematics, HEAD, np.array(HEAD.rest), error)
