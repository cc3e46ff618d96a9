"""The part of the `console` node that serves `/diagnostics`, `markers` and annotated images."""

import asyncio
import functools
from collections.abc import Callable, Coroutine, Mapping
from typing import Any

from sensor_msgs.msg import Image
from visualization_msgs.msg import MarkerArray

from nicol_console.annotated_images import show_annotated
from nicol_console.markers import show_markers
from nicol_core.body import EYE_FRAME
from nicol_core.ros.diagnostics import DOWN, Report
from nicol_core.ros.runtime import LATEST, RosNode

_PERIOD = 1.0  # s between looks at who subscribes


async def serve_viewers(node: RosNode, state: Callable[[], Mapping[str, Any]], table: bool) -> None:
    """`state` gives that of `/api/state`. Only a robot at a `table` has markers and cameras."""
    shows: dict[Any, Callable[[Any], Coroutine[Any, Any, None]]] = {}
    if table:
        publisher = node.publisher(MarkerArray, "markers", LATEST)
        shows[publisher] = functools.partial(show_markers, node)
        for camera in (EYE_FRAME, "user_cam"):
            publisher = node.publisher(Image, f"{camera}/image_annotated", LATEST)
            shows[publisher] = functools.partial(show_annotated, node, camera)
    running: dict[Any, asyncio.Task[None]] = {}
    while True:
        await asyncio.sleep(_PERIOD)
        for publisher, show in shows.items():
            watched = publisher.get_subscription_count()
            if watched and publisher not in running:
                running[publisher] = node.spawn(show(publisher))
            elif not watched and publisher in running:
                running.pop(publisher).cancel()
        for name, peer in state()["nodes"].items():
            if peer["state"] == DOWN or peer["pid"] is None:  # The others speak for themselves.
                node.diagnose(Report(name, peer["state"], peer["pid"]))
