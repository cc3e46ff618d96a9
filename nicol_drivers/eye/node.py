"""The `eye` node: a USB camera, a video or another node's topics to `left_eye_cam`."""

import asyncio
import functools
import operator
import time
from collections.abc import Callable
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray
from PIL import Image as Picture
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from nicol_core.body import EYE_FRAME
from nicol_core.camera import Lens
from nicol_core.errors import NicolError
from nicol_core.pictures import LIVE_SIDE, cut_from
from nicol_core.ros import messages
from nicol_core.ros.camera import CameraFeed, Frame
from nicol_core.ros.close_ups import CloseUpServer
from nicol_core.ros.runtime import LATEST, RosNode, run_node
from nicol_core.settings.hardware import EyeSettings
from nicol_drivers.camera.film import film, play
from nicol_drivers.camera.sources import Shot, Source, shots
from nicol_drivers.eye.calibration import fitted
from nicol_drivers.eye.foreign import on_our_clock
from nicol_drivers.eye.optics import eye_lens, eye_source

_PATIENCE = 30.0  # s for another node's first picture

_KEPT_FRAMES = 12  # for close-ups; in 4K, each takes 12 to 25 MB

_Full = Callable[[], NDArray[np.uint8]]  # makes a picture in the camera's own resolution
_Publish = Callable[[NDArray[np.uint8], _Full | None, Lens, float], None]  # and when it was taken


def _publisher(node: RosNode) -> _Publish:
    images = node.publisher(Image, f"{EYE_FRAME}/image_raw", LATEST)
    infos = node.publisher(CameraInfo, f"{EYE_FRAME}/camera_info", LATEST)
    close_ups = CloseUpServer(node, _KEPT_FRAMES)
    made = functools.lru_cache(1)(operator.call)

    def publish(rgb: NDArray[np.uint8], full: _Full | None, lens: Lens, stamp: float) -> None:
        if not node.ended.done():
            if full:
                close_ups.keep(stamp, lambda box, side: cut_from(made(full), box, side))
            header = Header(stamp=messages.write_stamp(stamp), frame_id=EYE_FRAME)
            infos.publish(messages.write_lens(fitted(lens, rgb.shape[1], rgb.shape[0]), header))
            images.publish(messages.write_image(rgb, header))
            node.ready()

    return publish


def _show(node: RosNode, source: Source, lens: Lens) -> NoReturn:
    send = _publisher(node)

    def publish(shot: Shot, age: float) -> None:
        send(shot.rgb, shot.full, lens, messages.seconds(node.now()) - age)

    if source.live:
        film(lambda: shots(source), publish, node.warn)
    while True:  # An eye does not end.
        play(shots(source), publish)
        time.sleep(1 / source.rate)


async def _pass_on(node: RosNode, settings: EyeSettings) -> NoReturn:
    """Pass on another node's frames, as few and as small as those of our own camera."""
    own = eye_lens(settings) if settings.calibration else None
    publish, feed = _publisher(node), CameraFeed(node, settings.topic)
    missing = NicolError(
        f"No calibrated picture has come from {settings.topic}/image_raw and camera_info. Start "
        "the camera's driver, set eye.topic, or name a camera with --eye."
    )
    waiting = node.loop.call_later(_PATIENCE, node.end, missing)
    while True:
        frame = await feed.next()
        stamp = on_our_clock(frame.stamp, messages.seconds(node.now()))
        try:
            if lens := own or frame.lens:
                picture = Picture.fromarray(frame.picture())
                picture.thumbnail((LIVE_SIDE, LIVE_SIDE), Picture.Resampling.BOX)
                publish(np.asarray(picture), functools.partial(Frame.picture, frame), lens, stamp)
                waiting.cancel()
        except NicolError as error:
            node.warn(str(error))
        await asyncio.sleep(1 / settings.rate)


async def main(node: RosNode) -> None:
    settings = node.settings(EyeSettings)
    if settings.source:
        lens = eye_lens(settings)
        await asyncio.to_thread(_show, node, eye_source(settings, lens), lens)
    elif not settings.topic:
        raise NicolError("Set eye.source to a USB camera, or eye.topic to a camera's topics.")
    elif settings.topic == node.ros.resolve_topic_name(EYE_FRAME):
        if settings.calibration:
            raise NicolError(f"{settings.topic} is read directly; clear eye.calibration.")
        node.ready()  # The other nodes hear that camera as it is.
    else:
        await _pass_on(node, settings)


if __name__ == "__main__":
    run_node("eye", main)
