"""The part of the `console` node that draws what is seen into a camera's pictures."""

import asyncio
import contextlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from nicol_interfaces.msg import TableObjects, User
from PIL import Image
from sensor_msgs.msg import JointState
from std_msgs.msg import Header

from nicol_core.body import EYE_FRAME
from nicol_core.drawing import LabelledBox, draw_boxes, draw_skeleton
from nicol_core.errors import NicolError
from nicol_core.ros import messages
from nicol_core.ros.camera import CameraFeed, Frame
from nicol_core.ros.latest import Latest
from nicol_core.ros.runtime import SENSOR, RosNode
from nicol_perception.postures import Postures

_PERIOD = 0.2  # s between pictures, at least
_FAR = 10.0  # picture sizes; a keypoint beyond this, or NaN, cannot be drawn


async def show_annotated(node: RosNode, camera: str, publisher: Any) -> None:
    """A frame is drawn again when more is known of it, since the next may be seconds away."""
    from nicol_console.boxes import Boxes  # Its libraries would slow the start.

    locate, postures = await asyncio.to_thread(Boxes), Postures()

    def on_joints(state: JointState) -> None:
        postures.add(messages.seconds(state.header.stamp), messages.read_joints(state))

    with contextlib.ExitStack() as stack:
        feed = stack.enter_context(contextlib.closing(CameraFeed(node, camera, expected=False)))
        user, tables = stack.enter_context(Latest(node, User, "user")), []
        if camera == EYE_FRAME:  # Only its pose is known well enough to place the objects.
            for topic in ("objects", "objects/unnamed"):
                tables.append(stack.enter_context(Latest(node, TableObjects, topic)))
            joint_states = node.subscribe(JointState, "joint_states", on_joints, SENSOR)
            stack.callback(node.unsubscribe, joint_states)
        frame, joints, shown = await feed.next(), None, None
        while True:
            await asyncio.sleep(_PERIOD)
            if newer := feed.take():
                frame, joints = newer, None
            joints = joints or postures.at(frame.stamp)  # It forgets after some seconds.
            things = [thing for table in tables for thing in messages.read_objects(table.message)]
            located = locate(things, frame.lens, joints) if frame.lens and joints else []
            boxes = [
                LabelledBox(each["name"], each["name"] or "?", each["box"]) for each in located
            ]
            keypoints = _keypoints(user.message, camera)
            if (frame.stamp, boxes, keypoints) != shown:
                shown = frame.stamp, boxes, keypoints
                with contextlib.suppress(NicolError):  # The node that needs the camera tells.
                    image = await asyncio.to_thread(_annotated, frame, camera, boxes, keypoints)
                    publisher.publish(image)


def _keypoints(user: User, camera: str) -> dict[str, tuple[float, float]]:
    if not user.present or user.camera != camera:
        return {}
    pixels = zip(user.keypoint_names, user.pixels, strict=False)
    return {name: (at.x, at.y) for name, at in pixels if abs(at.x) + abs(at.y) < _FAR}


def _annotated(
    frame: Frame,
    camera: str,
    boxes: Sequence[LabelledBox],
    keypoints: Mapping[str, Sequence[float]],
) -> Any:
    picture = Image.fromarray(frame.picture())
    draw_skeleton(picture, keypoints)
    draw_boxes(picture, boxes)
    header = Header(stamp=messages.write_stamp(frame.stamp), frame_id=camera)
    return messages.write_image(np.asarray(picture), header)
