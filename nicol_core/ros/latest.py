"""A topic that is followed only for a while."""

import math
from typing import Any, Self

from rclpy.qos import QoSProfile

from nicol_core.ros.runtime import LATCHED, RosNode


class Latest:
    """Within `with`, `message` is the topic's newest; before the first, it is an empty one."""

    def __init__(self, node: RosNode, kind: type, topic: str, qos: QoSProfile = LATCHED) -> None:
        self.message: Any = kind()
        self.arrived = -math.inf  # on the loop's clock
        self._node = node
        self._subscription = node.subscribe(kind, topic, self._take, qos)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._node.unsubscribe(self._subscription)

    def _take(self, message: Any) -> None:
        self.message, self.arrived = message, self._node.loop.time()
