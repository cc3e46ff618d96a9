"""Conversions between ROS messages and the plain types."""

import array
from collections.abc import Iterable
from typing import Any

import numpy as np
from builtin_interfaces.msg import Duration, Time
from geometry_msgs.msg import Point, Vector3
from nicol_interfaces import msg
from numpy.typing import NDArray
from sensor_msgs.msg import CameraInfo, Image, JointState
from std_msgs.msg import Header
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from nicol_core.audio import Sound
from nicol_core.body import Joints, Trajectory
from nicol_core.camera import COEFFICIENTS, Lens
from nicol_core.errors import NicolError
from nicol_core.scene import TableObject, Vector
from nicol_core.shape import Shape
from nicol_core.view import AvatarView

# Bytes for each pixel, and which of them are red, green and blue.
_ENCODINGS = {
    "rgb8": (3, [0, 1, 2]),
    "bgr8": (3, [2, 1, 0]),
    "rgba8": (4, [0, 1, 2]),
    "bgra8": (4, [2, 1, 0]),
    "mono8": (1, [0, 0, 0]),
}
# Four bytes make two pixels. Which of them are the two lumas, and U and V.
_YUV_ENCODINGS = {
    "yuv422_yuy2": ([0, 2], [1, 3]),
    "yuyv": ([0, 2], [1, 3]),
    "yuv422": ([1, 3], [0, 2]),
    "uyvy": ([1, 3], [0, 2]),
}
# BT.601 with luma from 16 to 235, as webcams send it. What U and V add to red, green and blue.
_CHROMA = np.array([[0, -0.392, 2.017], [1.596, -0.813, 0]], np.float32)
_DISTORTION_MODELS = ("plumb_bob", "rational_polynomial")


def seconds(time: Any) -> float:
    return float(time.sec + time.nanosec * 1e-9)


def write_stamp(time: float) -> Time:
    """The inverse of `seconds`."""
    sec, nanosec = divmod(round(max(time, 0.0) * 1e9), 10**9)
    return Time(sec=sec, nanosec=nanosec)


def read_point(point: Point | Vector3) -> Vector:
    return (point.x, point.y, point.z)


def write_point(place: Iterable[float]) -> Point:
    x, y, z = map(float, place)
    return Point(x=x, y=y, z=z)


def read_joints(state: JointState) -> Joints:
    return dict(zip(state.name, state.position, strict=False))


def read_trajectory(message: JointTrajectory) -> Trajectory:
    if any(len(point.positions) != len(message.joint_names) for point in message.points):
        raise NicolError("Each point needs a position for each joint.")
    return Trajectory(
        tuple(message.joint_names),
        np.array([seconds(point.time_from_start) for point in message.points]),
        np.array([point.positions for point in message.points]),
    )


def write_trajectory(trajectory: Trajectory) -> JointTrajectory:
    points = [
        JointTrajectoryPoint(
            positions=positions.tolist(),
            time_from_start=Duration(sec=int(time), nanosec=int(time % 1 * 1e9)),
        )
        for time, positions in zip(trajectory.times, trajectory.positions, strict=True)
    ]
    return JointTrajectory(joint_names=list(trajectory.joints), points=points)


def read_image(image: Image) -> NDArray[np.uint8]:
    """RGB, (height, width, 3)."""
    if image.encoding in _ENCODINGS:
        depth, order = _ENCODINGS[image.encoding]
        return np.ascontiguousarray(_cells(image, image.width, depth)[..., order])
    if image.encoding in _YUV_ENCODINGS:
        lumas, chroma = _YUV_ENCODINGS[image.encoding]
        pairs = _cells(image, (image.width + 1) // 2, 4).astype(np.float32)
        grey, colour = (pairs[..., lumas] - 16) * (255 / 219), (pairs[..., chroma] - 128) @ _CHROMA
        rgb = (grey[..., None] + colour[:, :, None]).reshape(image.height, -1, 3)
        return np.asarray(np.rint(rgb[:, : image.width]).clip(0, 255), np.uint8)
    known = ", ".join([*_ENCODINGS, *_YUV_ENCODINGS])
    raise NicolError(f"The image encoding {image.encoding!r} is unsupported; use {known}.")


def _cells(image: Image, count: int, depth: int) -> NDArray[np.uint8]:
    """The bytes as (height, count, depth), without the padding of the rows."""
    size = image.height * image.step
    if not 0 < count * depth <= image.step or not 0 < size <= len(image.data):
        raise NicolError("The image holds fewer bytes than its size needs.")
    rows = np.frombuffer(image.data, np.uint8, size).reshape(image.height, -1)
    return rows[:, : count * depth].reshape(image.height, count, depth)


def write_image(rgb: NDArray[np.uint8], header: Header) -> Image:
    height, width, _ = rgb.shape
    data = array.array("B", rgb.tobytes())  # rclpy checks any other sequence byte by byte.
    return Image(
        header=header, height=height, width=width, encoding="rgb8", step=3 * width, data=data
    )


def read_lens(info: CameraInfo) -> Lens:
    fx, _, cx, _, fy, cy = info.k[:6].tolist()
    distortion = tuple(info.d[:COEFFICIENTS])
    finite = np.isfinite([fx, fy, cx, cy, *distortion]).all()
    if not finite or min(fx, fy, info.width, info.height) <= 0:
        raise NicolError("The camera is not calibrated.")
    model = info.distortion_model
    if model not in _DISTORTION_MODELS and (model or any(distortion)):
        known = " or ".join(_DISTORTION_MODELS)
        raise NicolError(f"The distortion model {model!r} is unsupported; use {known}.")
    width, height = info.roi.width or info.width, info.roi.height or info.height
    # ROS counts from the centre of the first pixel of the whole sensor.
    cx, cy = cx + 0.5 - info.roi.x_offset, cy + 0.5 - info.roi.y_offset
    return Lens(width, height, fx, fy, cx, cy, distortion if any(distortion) else ())


def write_lens(lens: Lens, header: Header) -> CameraInfo:
    k = np.array([[lens.fx, 0, lens.cx - 0.5], [0, lens.fy, lens.cy - 0.5], [0, 0, 1]])
    count = next(
        each for each in (5, 8, 12, COEFFICIENTS) if not any(lens.distortion[each:COEFFICIENTS])
    )
    return CameraInfo(
        header=header,
        width=lens.width,
        height=lens.height,
        distortion_model="plumb_bob" if count == 5 else "rational_polynomial",
        d=[*map(float, lens.distortion), *[0.0] * count][:count],
        k=k.ravel(),
        r=np.eye(3).ravel(),
        p=np.c_[k, np.zeros(3)].ravel(),
    )


def read_audio(audio: msg.Audio) -> Sound:
    return Sound.from_pcm16(audio.samples, audio.sample_rate)


def read_recording(audio: msg.Audio, longest: float) -> Sound:
    if len(audio.samples) > longest * audio.sample_rate:
        raise NicolError(f"A recording needs a sample rate and at most {longest:.0f} s.")
    return read_audio(audio)


def write_audio(sound: Sound, text: str = "") -> msg.Audio:
    return msg.Audio(sample_rate=sound.rate, samples=array.array("h", sound.pcm16()), text=text)


def read_object(thing: msg.TableObject) -> TableObject:
    at, size = read_point(thing.position), read_point(thing.size)
    shape = _read_shape(thing.shape)
    return TableObject(thing.id, thing.name, at, size, tuple(thing.attributes), shape)


def _read_shape(shape: msg.Shape) -> Shape | None:
    centre, size = read_point(shape.centre), read_point(shape.size)
    if not min(size) > 0:
        return None
    return Shape(centre, size, shape.heading, shape.round, shape.hollow, shape.domed)


def _write_shape(shape: Shape) -> msg.Shape:
    return msg.Shape(
        centre=write_point(shape.centre),
        size=Vector3(**dict(zip("xyz", shape.size, strict=True))),
        heading=shape.heading,
        round=shape.round,
        hollow=shape.hollow,
        domed=shape.domed,
    )


def read_objects(table: msg.TableObjects) -> list[TableObject]:
    return [read_object(thing) for thing in table.objects]


def write_object(thing: TableObject) -> msg.TableObject:
    return msg.TableObject(
        id=str(thing.id),
        name=thing.name,
        position=write_point(thing.position),
        size=Vector3(**dict(zip("xyz", thing.size, strict=True))),
        attributes=list(thing.attributes),
        shape=_write_shape(thing.shape) if thing.shape else msg.Shape(),
    )


def write_objects(objects: Iterable[TableObject], stamp: Any) -> msg.TableObjects:
    return msg.TableObjects(
        header=Header(stamp=stamp, frame_id="world"), objects=list(map(write_object, objects))
    )


def read_view(view: msg.View) -> AvatarView:
    objects = tuple(map(read_object, view.objects))
    return AvatarView(read_point(view.position), view.heading, objects, view.held)


def write_view(view: AvatarView, goals: int, stamp: Any) -> msg.View:
    return msg.View(
        header=Header(stamp=stamp, frame_id="world"),
        position=write_point(view.position),
        heading=view.heading,
        objects=list(map(write_object, view.objects)),
        held=view.held,
        goals=goals,
    )
