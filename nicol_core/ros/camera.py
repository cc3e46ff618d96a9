"""The frames of a camera, each with its calibration."""

import asyncio
import functools
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, Image

from nicol_core.camera import Lens
from nicol_core.errors import NicolError
from nicol_core.ros import messages
from nicol_core.ros.runtime import RosNode

_CHECK = 0.5  # s between looks at who publishes
_SILENCE = 10.0  # s without a message before a warning
_FITS_ALL = (ReliabilityPolicy.BEST_EFFORT, DurabilityPolicy.VOLATILE)

_scaled = functools.lru_cache(4)(Lens.scaled)  # A lens keeps what it has worked out.


@dataclass(frozen=True)
class Frame:
    stamp: float  # s, on the ROS clock
    lens: Lens | None  # None without a calibration
    _image: Image

    def picture(self) -> NDArray[np.uint8]:
        """RGB. Raises NicolError for an image that cannot be read."""
        return messages.read_image(self._image)


class CameraFeed:
    def __init__(self, node: RosNode, name: str, expected: bool = True) -> None:
        """Reads `NAME/image_raw`. If the camera is `expected`, a warning tells of its silence."""
        self._node, self._expected = node, expected
        self._lens: Lens | None = None
        self._fault = ""  # of the calibration, as last told
        self._frames: asyncio.Queue[Frame] = asyncio.Queue(1)
        self._calibrated = self._filming = ""  # the frame ids of the two topics
        self._infos = _Topic(node, CameraInfo, f"{name}/camera_info", self._on_info)
        self._images = _Topic(node, Image, f"{name}/image_raw", self._on_image)
        self._watching = node.spawn(self._watch())

    def close(self) -> None:
        self._watching.cancel()
        self._infos.close()
        self._images.close()

    async def next(self) -> Frame:
        """The newest frame that has not been taken yet."""
        return await self._frames.get()

    def take(self) -> Frame | None:
        """The same, without waiting for one."""
        return None if self._frames.empty() else self._frames.get_nowait()

    async def _watch(self) -> None:
        while True:
            self._infos.match()
            self._images.match()
            # One calibration is enough, so its topic may then fall silent.
            needed = [self._images] if self._lens or self._fault else [self._images, self._infos]
            if self._expected and (silent := [topic.name for topic in needed if topic.silent]):
                self._node.warn(f"Nothing has come on {silent[0]} for {_SILENCE:.0f} s.")
            await asyncio.sleep(_CHECK)

    def _on_info(self, info: CameraInfo) -> None:
        self._calibrated = info.header.frame_id
        try:
            self._lens, self._fault = messages.read_lens(info), ""
        except NicolError as error:
            if str(error) != self._fault:
                self._node.warn(f"{self._infos.name}: {error}")
            self._lens, self._fault = None, str(error)

    def _on_image(self, image: Image) -> None:
        filming = image.header.frame_id
        if self._filming and filming not in (self._filming, self._calibrated):
            self._lens = None  # It was another camera's.
        self._filming = filming
        lens = None
        if self._lens and image.width and image.height:
            lens = _scaled(self._lens, image.width, image.height)
        stamp = messages.seconds(image.header.stamp) or messages.seconds(self._node.now())
        if self._frames.full():
            self._frames.get_nowait()
        self._frames.put_nowait(Frame(stamp, lens, image))


class _Topic:
    """Subscribes in the way that each publisher offers.

    A reliable subscription does not hear a best-effort camera, and a best-effort one loses up to
    half of the frames that a reliable camera would deliver.
    """

    def __init__(
        self, node: RosNode, kind: type, topic: str, callback: Callable[[Any], None]
    ) -> None:
        self.name: str = node.ros.resolve_topic_name(topic)
        self._node, self._kind, self._topic, self._callback = node, kind, topic, callback
        self._subscriptions: dict[tuple[Any, Any], Any] = {}
        self._sent: deque[int] = deque(maxlen=32)
        self._heard = node.loop.time()
        self.match()

    @property
    def silent(self) -> bool:
        return self._node.loop.time() - self._heard > _SILENCE

    def match(self) -> None:
        ros = self._node.ros
        offers = [each.qos_profile for each in ros.get_publishers_info_by_topic(self.name)]
        wanted = {(each.reliability, each.durability) for each in offers} or {_FITS_ALL}
        missing = wanted - self._subscriptions.keys()
        for reliability, durability in missing:
            self._subscriptions[reliability, durability] = ros.create_subscription(
                self._kind,
                self._topic,
                self._take,
                QoSProfile(depth=1, reliability=reliability, durability=durability),
                event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
            )
        if not missing:  # An old subscription serves until the new one has been connected.
            for unwanted in self._subscriptions.keys() - wanted:
                self._node.unsubscribe(self._subscriptions.pop(unwanted))

    def close(self) -> None:
        while self._subscriptions:
            self._node.unsubscribe(self._subscriptions.popitem()[1])

    def _take(self, message: Any, details: dict[str, Any]) -> None:
        """This runs in the ROS thread.

        Two subscriptions can get one message, with one time of sending.
        """
        sent = details["source_timestamp"]
        if not sent or sent not in self._sent:
            self._sent.append(sent)
            self._heard = self._node.loop.time()
            self._node.loop.call_soon_threadsafe(self._callback, message)
