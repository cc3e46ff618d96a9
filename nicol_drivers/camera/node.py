"""The `camera` node: a webcam or a video file to `user_cam/image_raw`."""

import asyncio

from rclpy.duration import Duration
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from nicol_core.errors import NicolError
from nicol_core.ros import messages
from nicol_core.ros.peers import Peers
from nicol_core.ros.runtime import LATEST, RosNode, run_node
from nicol_core.settings.perception import CameraSettings
from nicol_drivers.camera.film import film, play
from nicol_drivers.camera.sources import Shot, check_source, shots

_SETTLE = 1.0  # s for subscribers to find that this camera is reliable


async def main(node: RosNode) -> None:
    settings = node.settings(CameraSettings)
    if not settings.source:
        raise NicolError("Set camera.source to a webcam's number or a video file.")
    images = node.publisher(Image, "user_cam/image_raw", LATEST)
    source = await asyncio.to_thread(check_source, settings.source)

    def publish(shot: Shot, age: float) -> None:
        if not node.ended.done():
            stamp = (node.ros.get_clock().now() - Duration(seconds=age)).to_msg()
            images.publish(messages.write_image(shot.rgb, Header(stamp=stamp, frame_id="user_cam")))

    node.ready()
    if source.live:
        await asyncio.to_thread(film, lambda: shots(source), publish, node.warn)
    await Peers(node, settings.wait_for).until_ready(None)
    await asyncio.sleep(_SETTLE)
    try:
        await asyncio.to_thread(play, shots(source), publish)
    except NicolError as error:
        node.warn(str(error))
    # The node stays, since the robot is not ready without it.
    node.ros.get_logger().info("The video has ended.")


if __name__ == "__main__":
    run_node("camera", main)
