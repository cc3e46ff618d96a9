"""The avatar's own motion. Time is the event loop's; cancelling leaves it where it is."""

import asyncio
import itertools
import math
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from nicol_avatar.layout import AvatarPose, Place, Thing
from nicol_avatar.solids import WALL, Array, yaw
from nicol_avatar.stride import length, plan_stride
from nicol_avatar.world import AvatarWorld, gaze_axes
from nicol_core.scene import TableObject, plain_name
from nicol_core.skills import SkillError

T = TypeVar("T")

REACH = 1.1  # m from its feet, as seen from above
MAX_DEGREES = 720.0

_FRAME = 1 / 30  # s
_SPEED = 2.0  # m/s
_LONGEST_WALK = 12.0  # s; it hurries on a longer way
_TURN_RATE = math.radians(110)  # a second
_STAND = (0.9, 1.2)  # m from what it has walked to; the taller that is, the farther
_NEAR_ENOUGH = 3.0  # m from what it cannot get nearer to
_IN_VIEW = math.radians(35)
_BY_A_WALL = 1.6  # m
_LOOK_AHEAD = 1.2  # m along its way, so that it turns before a corner
_PITCH = (math.radians(-45), math.radians(35))
_DIRECTIONS = {"left": (0, 1, 0), "right": (0, -1, 0), "back": (-1, 0, 0)}
_DIRECTIONS |= {"up": (0, 0, 1), "down": (0, 0, -1)}


class Avatar:
    def __init__(self, world: AvatarWorld, instant: bool = False) -> None:
        self.world, self._instant = world, instant

    def find(self, target: TableObject) -> Thing | Place:
        """Find a thing by its id, or without one by a name that only it has."""
        known: dict[str, Thing | Place] = {**self.world.things, **self.world.places}
        if str(target.id) in known:
            return known[str(target.id)]
        name = plain_name(target.name)
        named = [e for e in known.values() if name in (plain_name(e.name), plain_name(e.id))]
        if target.id != "" or not named:
            raise SkillError(f"There is no {str(target.id) or target.name} in this scene.")
        if len(named) > 1:
            raise SkillError(f"There is more than one {target.name}; I need its id.")
        return named[0]

    async def move_to(self, item: Thing | Place) -> str:
        world = self.world
        self._refuse_held(item)
        low, high = world.bounds(item)
        near = 0.0 if isinstance(item, Place) else float(np.clip(high[2] - low[2], *_STAND))
        way = await self.way_to(low, high, near, _NEAR_ENOUGH)
        if way is None:
            raise SkillError(f"I find no way to {world.called(item)}.")
        if isinstance(item, Thing):
            heading, pitch = self._aim(way[-1], (low + high) / 2)
            await self.walk(way, _square(world, way[-1], heading), pitch)
        else:
            dx, dy = way[-1] - way[-2]
            arriving = math.atan2(dy, dx) if length(way) > 0.1 else world.pose.heading
            heading = _square(world, way[-1], arriving) if item.heading is None else item.heading
            await self.walk(way, heading, world.scene.start.pitch)
        return f"I am at {world.called(item)}."

    async def move_by(self, right: float, forward: float) -> str:
        world, distance = self.world, math.hypot(right, forward)
        if distance < 0.01:
            raise SkillError("That is no distance to move.")
        heading, floor, start = world.pose.heading, world.floor(), world.eye[:2]
        direction = yaw(heading)[:2, :2] @ [forward / distance, -right / distance]
        stride = await self._think(lambda: plan_stride(floor, start, direction, distance))
        obstacle = ""
        if hit := stride.obstacle:
            obstacle = "the edge of the floor" if hit.owner is None else "a wall"
            if hit.owner is not None and hit.owner != WALL:
                obstacle = world.called(world.scene.things[hit.owner])
            if stride.distance < 0.05:
                return f"I did not move: I am already before {obstacle}."
        followed = not np.allclose(stride.direction, direction)
        if followed and forward > 0 and not right:
            heading = math.atan2(stride.direction[1], stride.direction[0])
        pitch = world.pose.pitch if stride.distance < 1 else world.scene.start.pitch
        await self.walk(stride.way, heading, pitch, look_ahead=False)
        moved = f"I moved {round(stride.distance, 2 if stride.distance < 1 else 1):g} m"
        if followed:
            moved += " along the wall"
        return f"{moved} and stopped before {obstacle}." if obstacle else f"{moved}."

    async def rotate_to(self, item: Thing | Place) -> str:
        self._refuse_held(item)
        world = self.world
        heading, pitch = self._aim(world.eye[:2], np.mean(world.bounds(item), axis=0))
        pitch = pitch if isinstance(item, Thing) else world.scene.start.pitch
        await self._turn(math.remainder(heading - world.pose.heading, math.tau), pitch)
        return f"I face {world.called(item)}."

    async def rotate_by(self, degrees: float) -> str:
        if not 0 < abs(degrees) <= MAX_DEGREES:
            raise SkillError(f"A turn must be more than 0 and at most {MAX_DEGREES:g} degrees.")
        await self._turn(-math.radians(degrees), self.world.scene.start.pitch)
        return f"I turned {abs(degrees):g} degrees to the {'right' if degrees > 0 else 'left'}."

    def raycast(self, direction: str) -> str:
        pose = self.world.pose
        ray = gaze_axes(pose)[:, 0]
        if direction != "forward":
            ray = yaw(pose.heading) @ _DIRECTIONS[direction]
        hit = self.world.cast(ray)
        return f"The ray hits {hit[0]} after {hit[1]:.1f} m." if hit else "The ray hits nothing."

    async def approach(self, low: Array, high: Array, what: str) -> None:
        """Get a box within reach and into the picture. If it is, left and right stay the same."""
        pose, centre = self.world.pose, (low + high) / 2
        way = await self.way_to(low, high, REACH, REACH)
        if way and length(way) > 0:  # If it walks at all, then not to the limit of its reach.
            way = await self.way_to(low, high, 0.6, REACH)
        if way is None:
            raise SkillError(f"I cannot get within reach of {what}.")
        heading, pitch = self._aim(way[-1], centre)
        aside = max(abs(math.remainder(heading - pose.heading, math.tau)), abs(pitch - pose.pitch))
        if length(way) > 0 or aside > _IN_VIEW:
            await self.walk(way, heading, pitch)

    async def way_to(self, low: Array, high: Array, near: float, far: float) -> list[Array] | None:
        floor, start = self.world.floor(), self.world.eye[:2]
        return await self._think(lambda: floor.route(start, low[:2], high[:2], near, far))

    async def walk(
        self, way: list[Array], heading: float, pitch: float, look_ahead: bool = True
    ) -> None:
        """Walk along the corners of a way, to end with this gaze."""
        world, total = self.world, length(way)
        marks = np.cumsum([0, *(math.dist(a, b) for a, b in itertools.pairwise(way))])
        xs, ys = np.transpose(way)

        def at(distance: float) -> tuple[float, float]:
            return float(np.interp(distance, marks, xs)), float(np.interp(distance, marks, ys))

        def course(distance: float) -> float:
            (x0, y0), (x1, y1) = at(min(distance, total - 0.01)), at(distance + _LOOK_AHEAD)
            return math.atan2(y1 - y0, x1 - x0)

        look_ahead = look_ahead and total > _LOOK_AHEAD
        if look_ahead:
            turn = math.remainder(course(0) - world.pose.heading, math.tau)
            await self._turn(turn, world.pose.pitch)
        before = world.pose
        turn = math.remainder(heading - before.heading, math.tau)

        def show(done: float) -> None:
            gaze = course(done * total) if look_ahead else before.heading + done * turn
            tilt = before.pitch + done * (pitch - before.pitch)
            world.stand(AvatarPose(*at(done * total), gaze, tilt))

        seconds = min(total / _SPEED, _LONGEST_WALK) + 0.3 if total else 0.0
        turning = max(abs(turn), abs(pitch - before.pitch)) / _TURN_RATE
        await self.animate(seconds if look_ahead else max(seconds, turning), show)
        await self._turn(math.remainder(heading - world.pose.heading, math.tau), pitch)

    async def animate(self, seconds: float, show: Callable[[float], None]) -> None:
        """Call `show` with a fraction that eases from 0 to 1."""
        clock = asyncio.get_running_loop().time
        began = clock()
        while not self._instant and (passed := clock() - began) < seconds:
            show((1 - math.cos(math.pi * passed / seconds)) / 2)
            await asyncio.sleep(_FRAME)
        show(1.0)

    async def _turn(self, angle: float, pitch: float) -> None:
        before = self.world.pose
        tilt = pitch - before.pitch

        def show(done: float) -> None:
            heading = before.heading + done * angle
            self.world.stand(AvatarPose(before.x, before.y, heading, before.pitch + done * tilt))

        sweep = max(abs(angle), abs(tilt))
        await self.animate(sweep / _TURN_RATE + 0.2 if sweep > 0.01 else 0.0, show)

    async def _think(self, plan: Callable[[], T]) -> T:
        """Plan in a thread.

        In a large scene a route takes a while, in which a stop must still be heard.
        """
        return plan() if self._instant else await asyncio.to_thread(plan)

    def _aim(self, feet: Array, target: Array) -> tuple[float, float]:
        """The heading and the pitch of a look at a point."""
        dx, dy, dz = target - [*feet, self.world.eye[2]]
        heading = math.atan2(dy, dx) if math.hypot(dx, dy) > 0.05 else self.world.pose.heading
        return heading, float(np.clip(math.atan2(dz, math.hypot(dx, dy)), *_PITCH))

    def _refuse_held(self, item: Thing | Place) -> None:
        if item.id == self.world.held:
            raise SkillError(f"I am holding {self.world.called(item)}.")


def _square(world: AvatarWorld, feet: Array, heading: float) -> float:
    """The heading, turned along or across a wall nearby, if that is close: "turn left" is meant
    from there.
    """
    wall = world.floor().nearest_wall(feet, _BY_A_WALL)
    skew = 0.0 if wall is None else math.remainder(wall - heading, math.pi / 2)
    return heading + skew if abs(skew) < _IN_VIEW else heading
