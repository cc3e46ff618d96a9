"""The part of the `console` node that draws the table, the objects and the user in `world`."""

import asyncio
import itertools
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from geometry_msgs.msg import Point, Vector3
from nicol_interfaces.msg import Gesture, TableObject, TableObjects, User
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from nicol_core.drawing import bones
from nicol_core.ros.latest import Latest
from nicol_core.ros.runtime import STREAM, RosNode
from nicol_core.scene import TABLE_X, TABLE_Y, TABLE_Z

_PERIOD = 0.2  # s
_POINTING = 1.5  # s for which one is shown; while it is held, it is repeated each second
_LEAST_SIZE = 0.03  # m
_TYPE = 0.03  # m, the height of a name
_TABLE = ColorRGBA(r=0.8, g=0.8, b=0.78, a=1.0)
_NAMED = ColorRGBA(r=1.0, g=0.6, b=0.0, a=0.8)
_UNNAMED = ColorRGBA(r=0.4, g=0.4, b=0.4, a=0.6)
_TEXT = ColorRGBA(r=0.0, g=0.25, b=0.7, a=1.0)
_USER = ColorRGBA(r=0.0, g=0.88, b=1.0, a=1.0)
_MEANT = ColorRGBA(r=1.0, g=0.2, b=0.7, a=0.9)


async def show_markers(node: RosNode, publisher: Any) -> None:
    """Each message replaces all that came before."""
    with (
        Latest(node, TableObjects, "objects") as named,
        Latest(node, TableObjects, "objects/unnamed") as unnamed,
        Latest(node, User, "user") as user,
        Latest(node, Gesture, "gestures", STREAM) as gesture,
    ):
        while True:
            await asyncio.sleep(_PERIOD)
            fresh = node.loop.time() - gesture.arrived < _POINTING
            pointing = fresh and gesture.message.name == Gesture.POINT
            things = [*named.message.objects, *unnamed.message.objects]
            markers = [
                Marker(action=Marker.DELETEALL),
                _table(),
                *_objects(things, gesture.message.object_ids if pointing else ()),
                *(_user(user.message) if user.message.present else ()),
                *(_pointing(gesture.message.target, user.message) if pointing else ()),
            ]
            for number, marker in enumerate(markers):
                marker.id, marker.header.frame_id = number, "world"
            publisher.publish(MarkerArray(markers=markers))


def _table() -> Marker:
    """A sheet on its top, which would otherwise flicker against that of the robot's model."""
    centre = Point(x=sum(TABLE_X) / 2, y=sum(TABLE_Y) / 2, z=TABLE_Z)
    size = (TABLE_X[1] - TABLE_X[0], TABLE_Y[1] - TABLE_Y[0], 0.002)
    return _marker("table", Marker.CUBE, size, _TABLE, centre)


def _objects(things: Sequence[TableObject], meant: Collection[str]) -> Iterator[Marker]:
    for thing in things:
        at, size = thing.position, [max(getattr(thing.size, axis), _LEAST_SIZE) for axis in "xyz"]
        colour = _MEANT if thing.id in meant else _NAMED if thing.name else _UNNAMED
        yield _marker("objects", Marker.CUBE, size, colour, at)
        if thing.name:
            above = Point(x=at.x, y=at.y, z=at.z + size[2] / 2 + _TYPE)
            scale = (_TYPE / 2, _TYPE, _TYPE)  # RViz takes x for the width of a space.
            yield _marker("names", Marker.TEXT_VIEW_FACING, scale, _TEXT, above, text=thing.name)


def _user(user: User) -> Iterator[Marker]:
    yield _marker("user", Marker.SPHERE, (0.16, 0.16, 0.2), _USER, user.face)
    keypoints = dict(zip(user.keypoint_names, user.keypoints, strict=False))
    if ends := [keypoints[name] for name in itertools.chain(*bones(keypoints))]:
        yield _marker("user", Marker.LINE_LIST, (0.02, 0.0, 0.0), _USER, points=ends)


def _pointing(target: Point, user: User) -> Iterator[Marker]:
    yield _marker("pointing", Marker.CYLINDER, (0.1, 0.1, 0.006), _MEANT, target)
    if user.present and user.hand_seen:
        scale = (0.008, 0.025, 0.04)  # the widths of shaft and head, and the head's length
        yield _marker("pointing", Marker.ARROW, scale, _MEANT, points=[user.hand, target])


def _marker(
    group: str,
    kind: int,
    size: Sequence[float],
    colour: ColorRGBA,
    at: Point | None = None,
    **fields: object,
) -> Marker:
    x, y, z = size
    marker = Marker(ns=group, type=kind, scale=Vector3(x=x, y=y, z=z), color=colour, **fields)
    marker.pose.position = at or Point()
    return marker
