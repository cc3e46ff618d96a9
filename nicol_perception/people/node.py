"""The `people` node: a camera's picture in, the user and their gestures out."""

import asyncio
import functools
import math

from geometry_msgs.msg import Point32, Polygon, PolygonStamped
from nicol_interfaces import msg
from sensor_msgs.msg import JointState
from std_msgs.msg import Empty, Header, String

from nicol_core.body import EYE_FRAME
from nicol_core.camera import Camera
from nicol_core.errors import NicolError
from nicol_core.gestures import SENTENCES
from nicol_core.kinematics import Kinematics
from nicol_core.ros import messages
from nicol_core.ros.camera import CameraFeed, Frame
from nicol_core.ros.runtime import LATCHED, SENSOR, STREAM, RosNode, run_node
from nicol_core.scene import TableObject
from nicol_core.settings.perception import PeopleSettings
from nicol_perception.people.backends import open_pose_model
from nicol_perception.people.figure import INDEX, known
from nicol_perception.people.watcher import PeopleWatcher, UserSighting
from nicol_perception.people.webcam import separate_camera
from nicol_perception.postures import Postures

_FALL_BACK = 2.0  # s without a frame of the separate camera, after which the eye is used
_BLIND = 6.0  # s without any that can be used; the simulator's eye pauses for 4
_WATCHED_DEPTH = 4.0  # m
_JOINTS_LATE = 0.03  # s to wait for the joint state that follows a frame


class _Frames:
    """The newest frame of the separate camera while that delivers, and else of the eye."""

    def __init__(self, node: RosNode) -> None:
        self._clock = node.loop.time
        self._newest: asyncio.Queue[tuple[Frame, bool]] = asyncio.Queue(1)
        self._separate = -math.inf  # when it last delivered
        node.spawn(self._read(CameraFeed(node, "user_cam", expected=False), eye=False))
        node.spawn(self._read(CameraFeed(node, EYE_FRAME, expected=False), eye=True))

    async def next(self) -> tuple[Frame, bool]:
        """The next frame, and whether it is the eye's."""
        return await self._newest.get()

    async def _read(self, feed: CameraFeed, eye: bool) -> None:
        while True:
            frame = await feed.next()
            if not eye:
                self._separate = self._clock()
            elif self._clock() - self._separate < _FALL_BACK:
                continue
            if self._newest.full():
                self._newest.get_nowait()
            self._newest.put_nowait((frame, eye))


class _Reporter:
    def __init__(self, node: RosNode) -> None:
        self._stops = node.publisher(Empty, "stop", STREAM)
        self._users = node.publisher(msg.User, "user", LATCHED)
        self._watched = node.publisher(PolygonStamped, "user/watched", STREAM)
        self._gestures = node.publisher(msg.Gesture, "gestures", STREAM)
        self._statuses = node.publisher(String, "status", STREAM)
        # Not at once: after a restart, that would be taken for the user's leaving.
        nobody = msg.User(header=Header(stamp=node.now(), frame_id="world"))
        self._nobody = node.loop.call_later(_BLIND, self._users.publish, nobody)

    def tell_watched(self, camera: Camera, stamp: float) -> None:
        corners = [Point32(x=x, y=y, z=z) for x, y, z in camera.field(_WATCHED_DEPTH).tolist()]
        header = Header(stamp=messages.write_stamp(stamp), frame_id="world")
        self._watched.publish(PolygonStamped(header=header, polygon=Polygon(points=corners)))

    def tell(self, sighting: UserSighting, stamp: float, camera: str = "") -> None:
        header = Header(stamp=messages.write_stamp(stamp), frame_id="world")
        names = [gesture.name for gesture in sighting.gestures]
        if "stop" in names:
            self._stops.publish(Empty())
        if figure := sighting.figure:
            seen = [name for name, index in INDEX.items() if known(figure.points[index])]
            user = msg.User(header=header, present=True, face=messages.write_point(figure.face))
            user.keypoint_names = seen
            user.keypoints = [messages.write_point(figure.points[INDEX[name]]) for name in seen]
            if (pixels := sighting.pixels) is not None:
                user.camera = camera
                user.pixels = [messages.write_point([*pixels[INDEX[name]], 0]) for name in seen]
            if sighting.hand is not None:
                user.hand_seen, user.hand = True, messages.write_point(sighting.hand)
            self._nobody.cancel()
            self._users.publish(user)
        elif "leave" in names:
            self._users.publish(msg.User(header=header))
        for gesture in sighting.gestures:
            message = msg.Gesture(header=header, name=gesture.name)
            if gesture.aim:
                message.target = messages.write_point(gesture.aim.target)
                message.object_ids = list(gesture.aim.object_ids)
            if gesture.name in SENTENCES:
                self._statuses.publish(String(data=SENTENCES[gesture.name]))
            self._gestures.publish(message)


async def main(node: RosNode) -> None:
    settings = node.settings(PeopleSettings)
    watcher = PeopleWatcher(await asyncio.to_thread(open_pose_model, settings))
    postures, kinematics, clock = Postures(), Kinematics(), node.loop.time

    def on_joints(state: JointState) -> None:
        postures.add(messages.seconds(state.header.stamp), messages.read_joints(state))

    tables: dict[str, list[TableObject]] = {}  # by topic

    def on_objects(topic: str, table: msg.TableObjects) -> None:
        tables[topic] = messages.read_objects(table)
        watcher.objects = [thing for things in tables.values() for thing in things]

    async def eye_camera(frame: Frame) -> Camera | None:
        if not postures.covers(frame.stamp):
            await asyncio.sleep(_JOINTS_LATE)
        if not frame.lens or not (joints := postures.at(frame.stamp)):
            return None
        kinematics.set(joints)
        return kinematics.eye(frame.lens)

    node.subscribe(JointState, "joint_states", on_joints, SENSOR)
    for topic in ("objects", "objects/unnamed"):
        node.subscribe(msg.TableObjects, topic, functools.partial(on_objects, topic), LATCHED)
    node.subscribe(String, "activity", lambda m: setattr(watcher, "activity", m.data), LATCHED)
    frames, reporter = _Frames(node), _Reporter(node)
    node.ready()
    used, fault = clock(), ""
    while True:
        began = clock()
        try:
            frame, eye = await asyncio.wait_for(frames.next(), _FALL_BACK)
            began, rgb = clock(), frame.picture()
            height, width, _ = rgb.shape
            camera = (
                await eye_camera(frame)
                if eye
                else separate_camera(settings, width, height, frame.lens)
            )
            if camera:
                sighting = await asyncio.to_thread(watcher.look, frame.stamp, rgb, camera, eye)
                reporter.tell(sighting, frame.stamp, EYE_FRAME if eye else "user_cam")
                if watcher.keeps_watch(rgb, sighting):
                    reporter.tell_watched(camera, frame.stamp)
                used = clock()
        except TimeoutError:
            pass
        except NicolError as error:
            if str(error) != fault:
                node.warn(fault := str(error))
        if clock() - used > _BLIND:
            reporter.tell(watcher.go_blind(), messages.seconds(node.now()))
        await asyncio.sleep(began + watcher.interval - clock())


if __name__ == "__main__":
    run_node("people", main)
