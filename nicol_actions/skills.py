"""The built-in skills. Importing them needs neither ROS nor a model."""

from dataclasses import dataclass
from typing import Literal, Protocol

from nicol_core.body import Emotion
from nicol_core.scene import TABLE_CENTRE, TableObject, Vector
from nicol_core.skills import Remark, skill

Relation = Literal["in", "on", "next_to", "left_of", "right_of", "in_front_of", "behind"]


@dataclass(frozen=True)
class Orientation:
    """Directions in the world. One that is left out may be whatever suits the arm."""

    fingers: Vector | None = None
    palm: Vector | None = None  # the way that it faces


UPRIGHT = Orientation(fingers=(0.0, 0.0, 1.0))
FINGERS_DOWN = Orientation(fingers=(0.0, 0.0, -1.0))
PALM_DOWN = Orientation(palm=(0.0, 0.0, -1.0))


class Face(Protocol):
    def show(self, emotion: Emotion) -> None: ...


class Gaze(Protocol):
    async def look_at(self, *points: Vector) -> None: ...

    async def look_at_user(self) -> None:
        """Turn to the face, and follow it for as long as the head lingers."""

    async def look_at_hand(self) -> None:
        """Look at the hand that the user is using."""

    async def sweep(self) -> None:
        """Show sight the whole table, and return when it has reported on all of it."""


class Arms(Protocol):
    async def point_at(self, point: Vector, name: str) -> None: ...

    async def point_at_object(self, target: TableObject) -> None:
        """Point at it, and check by a new look that it was still there."""

    async def point_at_user(self) -> None: ...

    async def push(self, target: TableObject) -> None: ...

    async def give(self, target: TableObject) -> Remark | None:
        """Set it down before the user, or else push it there."""

    async def move_hand(
        self,
        *points: Vector,
        orientation: Orientation | None = None,
        touching: TableObject | None = None,
    ) -> None:
        """Take the fingertips of an open hand through the points, and back to rest.

        Without an orientation it is upright, or else turned so that it gets there. It keeps
        clear of every object but `touching`.
        """

    def held(self) -> TableObject | None:
        """What the fingers feel, as it lay when it was taken."""

    async def grasp(self, target: TableObject) -> Remark:
        """Lift it, and wait with it at the side. What was held before is put down first."""

    async def carry(self, point: Vector, orientation: Orientation | None = None) -> None:
        """Bring the centre of the held thing to the point, and stay there."""

    async def release(self) -> Remark:
        """Open the hand where `carry` or `hold_out` has ended, or else where it took the thing."""

    async def put(self, target: TableObject, relation: Relation, anchor: TableObject) -> Remark: ...

    async def put_back(self, target: TableObject) -> Remark: ...

    async def swap(self, one: TableObject, other: TableObject) -> Remark: ...

    async def hold_out(self, target: TableObject) -> Remark: ...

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
async def give(arms: Arms, target: TableObject) -> Remark | None:
    """Pass or hand an object to the user."""
    return await arms.give(target)


@skill(example="<pick(cup)>")
async def pick(arms: Arms, target: TableObject) -> Remark:
    """Lift an object and hold it."""
    return await arms.grasp(target)


@skill(example="<put(cup, next_to, plate)>")
async def put(arms: Arms, target: TableObject, relation: Relation, anchor: TableObject) -> Remark:
    """Take an object and set it down at another, as the user sees them."""
    return await arms.put(target, relation, anchor)


@skill(example="<restore(cup)>")
async def restore(arms: Arms, target: TableObject) -> Remark:
    """Put or take an object back to where it was before you moved it."""
    return await arms.put_back(target)


@skill(example="<swap(cup, plate)>")
async def swap(arms: Arms, one: TableObject, other: TableObject) -> Remark:
    """Make two objects change places."""
    return await arms.swap(one, other)


@skill(example="<hold_out(cup)>")
async def hold_out(arms: Arms, target: TableObject) -> Remark:
    """Hold an object out until the user has taken it from your hand."""
    return await arms.hold_out(target)


@skill(example="<release()>")
async def release(arms: Arms) -> Remark:
    """Put down or let go of what you hold."""
    return await arms.release()


@skill(example="<clear_view()>")
async def clear_view(arms: Arms) -> None:
    """For the chat manager, before it calls a thing absent. No model is offered this."""
    await arms.clear_view()
