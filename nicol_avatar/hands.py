"""What the avatar does to things."""

import asyncio
import dataclasses
import math
from collections.abc import Callable

import numpy as np
from scipy.spatial.transform import Rotation

from nicol_avatar.avatar import MAX_DEGREES, Avatar
from nicol_avatar.facing import describe_facing
from nicol_avatar.floor import RADIUS
from nicol_avatar.layout import Place, Thing
from nicol_avatar.resting import settle, spot_on, spot_on_floor, struck
from nicol_avatar.solids import WALL, Array, yaw
from nicol_avatar.world import AvatarWorld, ThingState
from nicol_core.skills import SkillError

SCALES = (0.05, 20.0)  # of the size in the scene file

_LARGEST_LOAD = 1.5  # m
_CARRY, _RESIZE = 0.7, 0.9  # s
_SPIN_RATE = 120.0  # degrees a second


async def take(avatar: Avatar, item: Thing | Place) -> str:
    world = avatar.world
    name = world.called(item)
    if item.id == world.held:
        return f"I hold {name} already."
    if not isinstance(item, Thing) or not item.takeable:
        raise SkillError(f"I cannot take {name}.")
    if world.held:
        held = world.called(world.things[world.held])
        raise SkillError(f"I am holding {held}, and must place it first.")
    low, high = world.bounds(item)
    if (high - low).max() > _LARGEST_LOAD:
        raise SkillError(f"{_capital(name)} is too big to carry.")
    await avatar.approach(low, high, name)
    riders = world.riders(item.id)
    lifted = dataclasses.replace(world.states[item.id], position=world.hand(item.id), on="")
    await _carry(avatar, item.id, lifted)
    world.held = item.id
    settle(world, riders)
    if not riders:
        return f"I hold {name}."
    dropped = world.called(world.things[riders[0]])
    return f"I hold {name}. {_capital(dropped)} is now on {_support(world, riders[0])}."


async def place(avatar: Avatar, target: Thing | Place | None) -> str:
    """Put the held item on a thing, or on the floor: at a place, or else before its feet."""
    world, held = avatar.world, avatar.world.held
    if not held:
        raise SkillError("I hold nothing; I must take something first.")
    name = world.called(world.things[held])
    if target and target.id == held:
        raise SkillError(f"I cannot place {name} on itself; name what it should go on.")
    where = world.called(target) if target else "the floor"
    if target:
        await avatar.approach(*world.bounds(target), where)
    state, support = world.states[held], target if isinstance(target, Thing) else None
    rotation = _squared(state.rotation, world.states[support.id].rotation if support else np.eye(3))
    trial = world.solids.copy()
    trial.put(world.index[held], np.zeros(3), rotation, state.scale)
    low, high = trial.bounds(world.index[held])
    if support:
        # If its top is taken, then on top of what is there.
        for identity in (support.id, *reversed(world.riders(support.id))):
            support = world.things[identity]
            if (spot := spot_on(world, support, high - low)) is not None:
                break
    else:
        near = np.array(target.at) if isinstance(target, Place) else None
        spot = spot_on_floor(world, high - low, near)
    if spot is None:
        raise SkillError(f"There is no room for {name} on {where}.")
    await avatar.approach(spot, spot, where)
    position = spot - [*(low + high)[:2] / 2, low[2]]
    await _carry(
        avatar, held, ThingState(position, rotation, state.scale, support.id if support else "")
    )
    world.held = ""
    if support and support is not target:
        return f"{_capital(where)} was covered, so {name} is on {_support(world, held)}."
    return f"{_capital(name)} is on {_support(world, held)}."


async def rotate(avatar: Avatar, item: Thing | Place, x: float, y: float, z: float) -> str:
    """Turn an item by degrees about the viewer's axes: x to the right, then y upright, then z
    ahead.
    """
    world, thing = avatar.world, _adjustable(avatar.world, item, "rotate")
    largest = max(abs(x), abs(y), abs(z))
    if not 0 < largest <= MAX_DEGREES:
        raise SkillError(f"One angle must be more than 0, and none above {MAX_DEGREES:g} degrees.")
    viewer, before = yaw(world.pose.heading), world.states[thing.id]

    def turned(done: float) -> ThingState:
        # The viewer's own axes are forward, left and up.
        turn = Rotation.from_euler("yzx", [-x * done, -y * done, z * done], degrees=True)
        rotation = viewer @ turn.as_matrix() @ viewer.T @ before.rotation
        return dataclasses.replace(before, rotation=rotation)

    await _adjust(avatar, thing, turned, largest / _SPIN_RATE + 0.3)
    if not thing.front:
        return f"I rotated {world.called(thing)}."
    facing = describe_facing(world.states[thing.id].rotation, world.pose.heading)
    return f"I rotated {world.called(thing)}; its {thing.front} {facing}."


async def scale(avatar: Avatar, item: Thing | Place, factor: float) -> str:
    world, thing = avatar.world, _adjustable(avatar.world, item, "scale")
    before, name = world.states[thing.id], world.called(thing)
    if factor <= 0:
        raise SkillError("The factor must be above 0: 2 doubles the size, and 0.5 halves it.")
    if not SCALES[0] - 1e-9 <= before.scale * factor <= SCALES[1] + 1e-9:
        limits = f"{SCALES[0]:g} and {SCALES[1]:g}"
        raise SkillError(f"{_capital(name)} must stay between {limits} times its first size.")

    def scaled(done: float) -> ThingState:
        return dataclasses.replace(before, scale=before.scale * factor**done)

    await _adjust(avatar, thing, scaled, _RESIZE)
    return f"{_capital(name)} is now {before.scale * factor:.3g} times its first size."


async def _adjust(
    avatar: Avatar, thing: Thing, change: Callable[[float], ThingState], seconds: float
) -> None:
    """What rests keeps its underside where it is; what hovers, its centre, if the floor allows."""
    world, index = avatar.world, avatar.world.index[thing.id]
    before, riders = world.states[thing.id], world.riders(thing.id)
    low, high = world.bounds(thing)
    rests, trial = bool(before.on) or low[2] < 0.005, world.solids.copy()

    def state_at(done: float) -> ThingState:
        state = change(done)
        trial.put(index, state.position, state.rotation, state.scale)
        underside = trial.lows[index, 2]
        lift = low[2] - underside if rests else max(-underside, 0)
        trial.lift(index, lift)
        return dataclasses.replace(state, position=state.position + np.array([0, 0, lift]))

    def show(done: float) -> None:
        if thing.id == world.held:
            world.put(thing.id, change(done))
            world.stand(world.pose)
        else:
            world.put(thing.id, state_at(done))
            settle(world, riders)

    state_at(1.0)
    new_low, new_high = trial.bounds(index)
    if thing.id == world.held:
        if (new_high - new_low).max() > _LARGEST_LOAD:
            raise SkillError(f"{_capital(world.called(thing))} would be too big to hold.")
        return await avatar.animate(seconds, show)
    own = [index, *(world.index[each] for each in riders)]
    others = world.around() & ~np.isin(world.solids.owner, own)
    hit = struck(world, new_low, new_high, others) - struck(world, low, high, others)
    names = ["a wall" if e == WALL else world.called(world.scene.things[e]) for e in sorted(hit)]
    if world.scene.ceiling and new_high[2] > max(world.scene.height, high[2] + 1e-6):
        names.append("the ceiling")
    if names:
        raise SkillError(f"There is no room: {world.called(thing)} would hit {names[0]}.")
    await _make_room(avatar, thing, new_low, new_high)
    return await avatar.animate(seconds, show)


async def _make_room(avatar: Avatar, thing: Thing, low: Array, high: Array) -> None:
    """Step away from a box that a thing is about to fill."""
    world = avatar.world
    feet, floor, clearance = world.eye[:2], world.floor(), RADIUS + 0.2

    def inside(point: Array, margin: float) -> bool:
        return bool(((low[:2] - margin < point) & (point < high[:2] + margin)).all())

    if not inside(feet, RADIUS - 0.01) or low[2] > world.eye[2] + 0.2:
        return None
    away = math.atan2(*(feet - (low + high)[:2] / 2)[::-1])
    for swerve in (0, 45, -45, 90, -90):
        direction = yaw(away + math.radians(swerve))[:2, 0]
        for distance in np.arange(0, floor.ahead(feet, direction).distance, 0.05):
            if not inside(end := feet + distance * direction, clearance):
                pose = world.pose
                return await avatar.walk([feet, end], pose.heading, pose.pitch, look_ahead=False)
    raise SkillError(f"There is no room: {world.called(thing)} would hit me.")


async def _carry(avatar: Avatar, identity: str, end: ThingState) -> None:
    """Move an item between the hand and a surface.

    If it is stopped, it does not stay in the air.
    """
    world, start = avatar.world, avatar.world.states[identity]
    turn = Rotation.from_matrix(end.rotation @ start.rotation.T).as_rotvec()

    def show(done: float) -> None:
        arc = np.array([0, 0, 0.3 * done * (1 - done)])
        position = start.position + done * (end.position - start.position) + arc
        rotation = Rotation.from_rotvec(done * turn).as_matrix() @ start.rotation
        world.put(identity, ThingState(position, rotation, start.scale))

    try:
        await avatar.animate(_CARRY, show)
    except asyncio.CancelledError:
        world.put(identity, start)
        raise
    world.put(identity, end)


def _squared(rotation: Array, other: Array) -> Array:
    """Turned about the vertical, by at most 45 degrees, so that its sides are along the other's."""

    def course(axes: Array) -> float:
        x, y, _ = axes[:, np.abs(axes[2]).round(6).argmin()]
        return math.atan2(y, x)

    return yaw(math.remainder(course(other) - course(rotation), math.pi / 2)) @ rotation


def _adjustable(world: AvatarWorld, item: Thing | Place, verb: str) -> Thing:
    if not isinstance(item, Thing) or not item.adjustable:
        raise SkillError(f"I cannot {verb} {world.called(item)}.")
    return item


def _support(world: AvatarWorld, identity: str) -> str:
    on = world.states[identity].on
    return world.called(world.things[on]) if on else "the floor"


def _capital(words: str) -> str:
    return words[0].upper() + words[1:]
