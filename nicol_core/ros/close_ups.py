"""Sharp parts of the eye's frames, which its driver gives on request."""

import array
import asyncio
import io
from collections import deque
from collections.abc import Callable

import numpy as np
from nicol_interfaces.srv import GetCloseUp
from numpy.typing import NDArray
from PIL import Image
from std_msgs.msg import Header

from nicol_core.body import EYE_FRAME, Array
from nicol_core.errors import NicolError
from nicol_core.pictures import decode_picture, encode_jpeg
from nicol_core.ros import messages
from nicol_core.ros.actions import ServiceCaller
from nicol_core.ros.runtime import RosNode

Cut = Callable[[Array, int], Image.Image]  # for a box in shares of the frame, and a longest side

_SERVICE = f"{EYE_FRAME}/close_up"
_LONGEST_SIDE = 1024  # px
_SAME_STAMP = 1e-3  # s
_PATIENCE = 3.0  # s


class CloseUpServer:
    def __init__(self, node: RosNode, frames: int) -> None:
        """It keeps so many frames, and the one that was last asked for."""
        self._frames: deque[tuple[float, Cut]] = deque(maxlen=frames)
        self._in_use: list[tuple[float, Cut]] = []
        node.serve(GetCloseUp, _SERVICE, self._answer)

    def keep(self, stamp: float, cut: Cut) -> None:
        self._frames.append((stamp, cut))

    def _answer(self, request: GetCloseUp.Request) -> GetCloseUp.Response:
        stamp, box = messages.seconds(request.header.stamp), np.array(request.box)
        kept = [*self._in_use, *self._frames.copy()]
        found = [frame for frame in kept if abs(frame[0] - stamp) < _SAME_STAMP]
        left, top, right, bottom = box
        if not (found and request.side and 0 <= left < right <= 1 and 0 <= top < bottom <= 1):
            return GetCloseUp.Response()
        self._in_use = found[:1]
        part = found[0][1](box, min(request.side, _LONGEST_SIDE))
        return GetCloseUp.Response(jpeg=array.array("B", encode_jpeg(part, quality=95)))


class CloseUpClient:
    def __init__(self, node: RosNode) -> None:
        self._loop, self._service = node.loop, ServiceCaller(node, GetCloseUp, _SERVICE)

    def fetch(self, stamp: float, box: Array, side: int) -> NDArray[np.uint8] | None:
        """It blocks, so call it from a thread. None if the driver has none."""
        if not self._service.available:
            return None
        header = Header(stamp=messages.write_stamp(stamp), frame_id=EYE_FRAME)
        request = GetCloseUp.Request(header=header, box=box.tolist(), side=side)
        asking = asyncio.wait_for(self._service(request), _PATIENCE)
        try:
            jpeg = bytes(asyncio.run_coroutine_threadsafe(asking, self._loop).result().jpeg)
            return decode_picture(io.BytesIO(jpeg), "The close-up") if jpeg else None
        except (NicolError, TimeoutError):
            return None
