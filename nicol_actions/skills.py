"""The built-in skills. Importing them needs neither ROS nor a model."""

from typing import Literal, Protocol

from nicol_core.body import Emotion
from nicol_core.scene import TABLE_CENTRE, TableObject, Vector
from nicol_core.skills import skill


class Face(Protocol):
    def show(self, emotion: Emotion) -> None: ...


class Gaze(Protocol):
    async def look_at(self, *points: Vector) -> None: ...

    async def look_at_user(self) -> None:
        """Turn to the face, and follow it for as long as the head lingers."""

    async def look_at_hand(self) -> None:
        """Likewise, the hand that the user is using."""

    async def sweep(self) -> None:
        """Show sight the whole table, and return when it has reported on all of it."""


class Arms(Protocol):
    async def point_at(self, point: Vector, name: str) -> None: ...

    async def point_at_object(self, target: TableObject) -> None:
        """Point at it, and check by a new look that it was still there."""

    async def point_at_user(self) -> None: ...

    async def push(self, target: TableObject) -> None: ...

    async def move_hand(self, *points: Vector) -> None:
        """Take an open, upright hand through the points, and back to rest."""

    async def clear_view(self) -> None:
        """Bring back to rest an arm that was stopped on its way."""


@skill(example="<express(happiness)>")
async def express(face: Face, emotion: Emotion) -> None:
    """Show an emotion on your face."""
    face.show(emotion)


@skill(example="<look(cup)>")
async def look(gaze: Gaze, target: TableObject | Literal["user", "hand", "table"]) -> None:
    """Look at something."""
    if isinstance(target, TableObject):
        await gaze.look_at(target.position)
    elif target == "table":
        await gaze.sweep()
    elif target == "user":
        await gaze.look_at_user()
    else:
        await gaze.look_at_hand()


@skill(example="<point(cup)>")
async def point(arms: Arms, target: TableObject | Literal["user", "table"]) -> None:
    """Point at something to show it."""
    if isinstance(target, TableObject):
        await arms.point_at_object(target)
    elif target == "user":
        await arms.point_at_user()
    else:
        await arms.point_at(TABLE_CENTRE, "the table")


@skill(example="<give(cup)>")
async def give(arms: Arms, target: TableObject) -> None:
    """Pass or hand an object to the user."""
    await arms.push(target)


@skill(example="<clear_view()>")
async def clear_view(arms: Arms) -> None:
    """For the chat manager, before it calls a thing absent. No model is offered this."""
    await arms.clear_view()
