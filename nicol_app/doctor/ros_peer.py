"""One end of the doctor's trial of ROS: `python -m ... TOPIC talk`, or `listen`.

The listener prints the middleware, `heard` or `silence`, and the robot's nodes that it has met.
"""

import sys
import time

import rclpy
from nicol_interfaces import action, srv  # noqa: F401  The nodes need all three parts.
from nicol_interfaces.msg import NodeState
from rclpy.utilities import get_rmw_implementation_identifier

from nicol_core.ros import messages  # noqa: F401  It needs the standard packages.

_PATIENCE = 15.0  # s
_ROLL_CALL = 1.5  # s, in which each node of a robot reports


def main(topic: str, role: str) -> None:
    rclpy.init(args=["--ros-args", "--disable-external-lib-logs"])
    node, began = rclpy.create_node(f"{topic}_{role}"), time.monotonic()
    message = NodeState(name=topic, machine=topic)  # An old build lacks the second field.
    heard: list[NodeState] = []
    others: set[str] = set()
    if role == "talk":
        publisher = node.create_publisher(NodeState, topic, 1)
        node.create_timer(0.1, lambda: publisher.publish(message))
    else:
        node.create_subscription(NodeState, topic, heard.append, 1)
        node.create_subscription(NodeState, "nodes", lambda state: others.add(state.name), 100)
    try:
        while time.monotonic() - began < (_ROLL_CALL if heard else _PATIENCE):
            rclpy.spin_once(node, timeout_sec=0.1)
    finally:  # Otherwise its shared memory would stay behind.
        node.destroy_node()
        rclpy.try_shutdown()
    print(get_rmw_implementation_identifier(), "heard" if heard else "silence", *sorted(others))


if __name__ == "__main__":
    main(*sys.argv[1:3])
