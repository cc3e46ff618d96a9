"""What sight reports, for the nodes that act on it."""

import asyncio
from collections.abc import Callable, Sequence

from geometry_msgs.msg import PolygonStamped
from nicol_interfaces.msg import TableObjects, User
from std_msgs.msg import Header

from nicol_core.ros import messages
from nicol_core.ros.runtime import LATCHED, STREAM, RosNode
from nicol_core.scene import TableObject, Vector

_CHANGES_LAST = 2.0  # s


class RosSight:
    def __init__(self, node: RosNode) -> None:
        self._node = node
        self._table = self._unnamed = self._changes = TableObjects()
        self._updated = asyncio.Event()
        node.subscribe(TableObjects, "objects", self._update, LATCHED)
        node.subscribe(
            TableObjects, "objects/unnamed", lambda m: setattr(self, "_unnamed", m), LATCHED
        )
        node.subscribe(
            TableObjects, "objects/changes", lambda m: setattr(self, "_changes", m), STREAM
        )

    def objects(self) -> list[TableObject]:
        return messages.read_objects(self._table)

    def unnamed(self) -> list[TableObject]:
        return messages.read_objects(self._unnamed)

    def changes(self) -> list[TableObject]:
        seen, looked = (messages.seconds(m.header.stamp) for m in (self._changes, self._table))
        current = seen > max(looked, messages.seconds(self._node.now()) - _CHANGES_LAST)
        return messages.read_objects(self._changes) if current else []

    async def next_look(self) -> list[TableObject]:
        asked = messages.seconds(self._node.now())
        while messages.seconds(self._table.header.stamp) < asked:
            self._updated.clear()
            await self._updated.wait()
        return self.objects()

    def _update(self, table: TableObjects) -> None:
        self._table = table
        self._updated.set()


def watch_user(
    node: RosNode, see: Callable[[Vector | None, Vector | None, Sequence[Vector], float], None]
) -> None:
    """Call `see(face, hand, keypoints, age)` for each report. Without a stamp, its age is 0 s."""

    def read(user: User) -> None:
        if not user.present:
            return see(None, None, (), 0.0)
        hand = messages.read_point(user.hand) if user.hand_seen else None
        keypoints = [messages.read_point(each) for each in user.keypoints]
        return see(messages.read_point(user.face), hand, keypoints, _age(node, user.header))

    node.subscribe(User, "user", read, LATCHED)


def follow_watched(node: RosNode, watch: Callable[[Sequence[Vector], float], None]) -> None:
    """Call `watch(corners, age)` for each report of the space in which people are looked for."""

    def read(space: PolygonStamped) -> None:
        watch(
            [messages.read_point(each) for each in space.polygon.points], _age(node, space.header)
        )

    node.subscribe(PolygonStamped, "user/watched", read, STREAM)


def _age(node: RosNode, header: Header) -> float:
    stamp = messages.seconds(header.stamp)
    return max(0.0, messages.seconds(node.now()) - stamp) if stamp else 0.0
