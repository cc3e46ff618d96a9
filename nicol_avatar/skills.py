"""The avatar's skills, under the names that the XR paper gives them."""

from typing import Literal

from nicol_avatar import hands
from nicol_avatar.avatar import Avatar
from nicol_core.scene import TableObject
from nicol_core.skills import skill


@skill(example="<MoveTo(door)>")
async def MoveTo(avatar: Avatar, target: TableObject) -> str:
    """Walk to an object or place."""
    return await avatar.move_to(avatar.find(target))


@skill(example="<MoveBy(0, 2)>")
async def MoveBy(avatar: Avatar, right: float, forward: float) -> str:
    """Walk metres; negative is left or back. Stops before a wall."""
    return await avatar.move_by(right, forward)


@skill(example="<RotateTo(door)>")
async def RotateTo(avatar: Avatar, target: TableObject) -> str:
    """Face an object or place."""
    return await avatar.rotate_to(avatar.find(target))


@skill(example="<RotateBy(-90)>")
async def RotateBy(avatar: Avatar, degrees: float) -> str:
    """Turn yourself; positive is right, negative left."""
    return await avatar.rotate_by(degrees)


@skill(example="<TakeObject(cup)>")
async def TakeObject(avatar: Avatar, object: TableObject) -> str:
    """Walk to an object and pick it up."""
    return await hands.take(avatar, avatar.find(object))


@skill(example="<PlaceObject(shelf)>")
async def PlaceObject(avatar: Avatar, target: TableObject | Literal["floor"]) -> str:
    """Put what you hold on the target."""
    return await hands.place(avatar, None if isinstance(target, str) else avatar.find(target))


@skill(example="<RotateObject(cup, 0, 90, 0)>")
async def RotateObject(avatar: Avatar, object: TableObject, x: float, y: float, z: float) -> str:
    """Degrees: x tilts its far end up, y turns it right, z rolls it clockwise."""
    return await hands.rotate(avatar, avatar.find(object), x, y, z)


@skill(example="<ScaleObject(cup, 2)>")
async def ScaleObject(avatar: Avatar, object: TableObject, factor: float) -> str:
    """Multiply its size."""
    return await hands.scale(avatar, avatar.find(object), factor)


@skill(example="<GetEnvironment()>")
async def GetEnvironment(avatar: Avatar) -> None:
    """See what is in view now."""


@skill(example="<Raycast(forward)>")
async def Raycast(
    avatar: Avatar, direction: Literal["forward", "back", "left", "right", "up", "down"]
) -> str:
    """Find what lies that way, and how far."""
    return avatar.raycast(direction)


SKILLS = (
    MoveTo,
    MoveBy,
    RotateTo,
    RotateBy,
    TakeObject,
    PlaceObject,
    RotateObject,
    ScaleObject,
    GetEnvironment,
    Raycast,
)
