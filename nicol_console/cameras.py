"""The part of the `console` node that shows the cameras, which it reads only for open pages."""

import asyncio
import contextlib
import zlib
from collections.abc import AsyncGenerator, Callable

from PIL import Image
from sensor_msgs.msg import CompressedImage, JointState

from nicol_console.state import ConsoleState
from nicol_core.body import EYE_FRAME
from nicol_core.errors import NicolError
from nicol_core.pictures import encode_jpeg
from nicol_core.ros import messages
from nicol_core.ros.camera import CameraFeed, Frame
from nicol_core.ros.runtime import LATCHED, SENSOR, RosNode
from nicol_perception.postures import Postures

Show = Callable[[bytes, bytes], None]  # the camera's four letters, and a JPEG or nothing

_EYE, _USER = 0.35, 0.2  # s between pictures, at least
_OFF = 2.0  # s without a frame of the user, after which the last one is withdrawn
_SIDE, _SNAPSHOT_SIDE = 800, 1600  # px
_DRAWING = 1.5  # s that the avatar may take for a new picture


async def take_picture(node: RosNode, avatar: bool) -> bytes:
    """A JPEG of what the robot's eye or the avatar sees now."""
    if avatar:
        views: asyncio.Queue[bytes] = asyncio.Queue()
        showing = node.spawn(show_view(node, lambda _, jpeg: views.put_nowait(jpeg)))
        try:
            jpeg = await views.get()
            with contextlib.suppress(TimeoutError):  # The latched one may be from long ago.
                jpeg = await asyncio.wait_for(views.get(), _DRAWING)
            return jpeg
        finally:
            showing.cancel()
    with contextlib.closing(CameraFeed(node, EYE_FRAME, expected=False)) as feed:
        frame = await feed.next()
    (picture := Image.fromarray(frame.picture())).thumbnail((_SNAPSHOT_SIDE, _SNAPSHOT_SIDE))
    return await asyncio.to_thread(encode_jpeg, picture, quality=90)


async def show_view(node: RosNode, show: Show) -> None:
    """The avatar's, which it draws only while this is subscribed."""
    view = node.subscribe(
        CompressedImage, "avatar/image/compressed", lambda m: show(b"VIEW", bytes(m.data)), LATCHED
    )
    try:
        await asyncio.Future()
    finally:
        node.unsubscribe(view)


async def show_eye(node: RosNode, show: Show, state: ConsoleState) -> None:
    from nicol_console.boxes import Boxes  # Its libraries would slow the start.

    boxes, postures = await asyncio.to_thread(Boxes), Postures()

    def on_joints(joints: JointState) -> None:
        postures.add(messages.seconds(joints.header.stamp), messages.read_joints(joints))

    subscription = node.subscribe(JointState, "joint_states", on_joints, SENSOR)
    try:
        async with contextlib.aclosing(_shown(node, EYE_FRAME, b"EYE ", _EYE, show)) as frames:
            async for frame in frames:
                things = [thing for each in state.things.values() for thing in each]
                joints = postures.at(frame.stamp) or state.values["joints"]
                state.set("boxes", boxes(things, frame.lens, joints) if frame.lens else [])
    finally:
        node.unsubscribe(subscription)


async def show_user(node: RosNode, show: Show) -> None:
    async with contextlib.aclosing(_shown(node, "user_cam", b"USER", _USER, show)) as frames:
        async for _ in frames:
            pass


async def _shown(
    node: RosNode, camera: str, tag: bytes, period: float, show: Show
) -> AsyncGenerator[Frame, None]:
    """A camera's frames, each once it is on the pages. A picture is sent only if it is new."""
    feed, shown = CameraFeed(node, camera, expected=False), None

    def encoded(frame: Frame) -> tuple[int, bytes]:
        rgb = frame.picture()
        if (checksum := zlib.adler32(rgb.data)) == shown:
            return checksum, b""
        (picture := Image.fromarray(rgb)).thumbnail((_SIDE, _SIDE))
        return checksum, encode_jpeg(picture, quality=80)

    try:
        while True:
            try:
                frame = await asyncio.wait_for(feed.next(), _OFF if tag == b"USER" else None)
                shown, jpeg = await asyncio.to_thread(encoded, frame)
            except (TimeoutError, NicolError):  # The node that needs the camera tells of a fault.
                if shown is not None:
                    show(tag, b"")
                shown = None
            else:
                if jpeg:
                    show(tag, jpeg)
                yield frame
            await asyncio.sleep(period)
    finally:
        feed.close()
        show(tag, b"")
