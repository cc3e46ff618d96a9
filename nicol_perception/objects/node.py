"""The `objects` node: the eye's picture in, the objects on the table out."""

import array
import asyncio
import contextlib
import dataclasses
import functools
import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from nicol_interfaces.action import Picture, Step
from nicol_interfaces.msg import Gesture, TableObjects, User
from PIL import Image
from rcl_interfaces.msg import SetParametersResult
from rclpy.parameter import Parameter
from rclpy.time import Time
from sensor_msgs.msg import JointState
from std_msgs.msg import Empty, String

from nicol_core.body import EYE_FRAME, Joints
from nicol_core.errors import NicolError
from nicol_core.pictures import encode_jpeg
from nicol_core.restart_state import RestartState
from nicol_core.ros import messages
from nicol_core.ros.actions import serve_action
from nicol_core.ros.camera import CameraFeed, Frame
from nicol_core.ros.close_ups import CloseUpClient
from nicol_core.ros.runtime import LATCHED, SENSOR, STREAM, RosNode, run_node
from nicol_core.ros.skills import serve_skills
from nicol_core.settings.perception import ObjectSettings
from nicol_core.skills import SkillError
from nicol_perception.objects.backends import open_model, open_portraits
from nicol_perception.objects.schedule import LookSchedule
from nicol_perception.objects.sight import ObjectSight
from nicol_perception.objects.skills import SKILLS
from nicol_perception.objects.teaching import PointingCue
from nicol_perception.objects.vocabulary import check_vocabulary
from nicol_perception.objects.watcher import arms_away, reaching_posture, steady_posture
from nicol_perception.postures import Postures

_PERIOD = 0.2  # s between looks, at least
_JOINTS_LAG = 0.3  # s for which a frame waits for the joint state after it
_FRESH_LOOK = 15.0  # s
_UNPLACED = 10.0  # s of frames without a posture before a warning


class _Eye:
    def __init__(self, node: RosNode, sight: ObjectSight, visitors: bool) -> None:
        self._node, self._sight, self._visitors = node, sight, visitors
        self._thread = ThreadPoolExecutor(1)  # Sight's, which a cancelled goal cannot leave twice
        self._postures, self._manners = Postures(), LookSchedule(node.loop.time)
        self._close_ups = CloseUpClient(node)
        self._frame: Frame | None = None  # of the last look
        self._user = User()
        self._pointing: PointingCue | None = None
        self._visit = 0  # counts the conversations
        self._looked = asyncio.Event()
        self._publisher = node.publisher(TableObjects, "objects", LATCHED)
        self._unnamed = node.publisher(TableObjects, "objects/unnamed", LATCHED)
        self._changes = node.publisher(TableObjects, "objects/changes", STREAM)
        self._taught = node.publisher(String, "objects/taught", LATCHED)
        self._told: list[str] | None = None
        node.subscribe(Empty, "chat/was_reset", self._on_reset, STREAM)
        node.subscribe(JointState, "joint_states", self._on_joints, SENSOR)
        node.subscribe(String, "activity", lambda now: self._manners.follow(now.data), LATCHED)
        node.subscribe(User, "user", lambda user: setattr(self, "_user", user), LATCHED)
        node.subscribe(TableObjects, "arms/handled", self._on_handled, LATCHED)
        node.subscribe(TableObjects, "objects/called", self._on_called, STREAM)
        node.subscribe(Gesture, "gestures", self._on_gesture, STREAM)

    async def watch(self) -> None:
        feed = CameraFeed(self._node, "left_eye_cam")
        placed = math.inf  # when a frame last had a posture
        while True:
            frame, began = await feed.next(), self._node.loop.time()
            while (
                not self._postures.covers(frame.stamp)
                and self._node.loop.time() < began + _JOINTS_LAG
            ):
                await asyncio.sleep(0.05)
            placed = began if self._postures.at(frame.stamp) else min(placed, began)
            if began - placed > _UNPLACED:
                self._node.warn("No joint state of the head has the time of the eye's frames.")
            try:
                if joints := steady_posture(self._postures, frame.stamp):
                    await self._look(frame, joints)
                elif joints := reaching_posture(self._postures, frame.stamp):
                    await self._tell_changes(frame, joints)
            except NicolError as error:
                self._node.warn(str(error))
            if joints:
                await asyncio.sleep(began + _PERIOD - self._node.loop.time())

    async def _look(self, frame: Frame, joints: Joints) -> None:
        if frame.lens and self._manners.may_look():
            watcher = self._sight.watcher
            close_up = functools.partial(self._close_ups.fetch, frame.stamp)
            await self._change(
                watcher.look, frame.picture(), frame.lens, joints, frame.stamp, close_up
            )
            self._frame = frame
            if watcher.blind:
                self._node.warn("The eye sees nothing. Is the light off, or the lens covered?")
            self._looked.set()
            self._node.ready()

    async def _tell_changes(self, frame: Frame, joints: Joints) -> None:
        if frame.lens:
            changes = await self._node.loop.run_in_executor(
                self._thread, self._sight.watcher.changes, frame.picture(), frame.lens, joints
            )
            self._changes.publish(
                messages.write_objects(changes, messages.write_stamp(frame.stamp))
            )

    async def learn(self, name: str) -> None:
        visit = self._visit
        asked = await self._fresh_look()
        if visit == self._visit or not self._visitors:
            await self._change(self._sight.learn, name, self._pointing, asked, self._visitors)

    async def forget(self, name: str) -> None:
        await self._change(self._sight.forget, name, self._visitors)

    async def teach(self, goal: Step.Goal, _: object) -> Step.Result:
        """An operator's `learn` or `forget`, which may name the object by its id."""
        try:
            match goal.name, list(goal.args):
                case "learn", [name]:
                    shown = goal.objects[0].id if goal.objects else self._pointing
                    await self._change(self._sight.learn, name, shown, await self._fresh_look())
                case "forget", [name]:
                    await self._change(self._sight.forget, name)
                case _:
                    raise SkillError("The goal must be learn or forget, with one name.")
        except SkillError as error:
            return Step.Result(message=str(error))
        return Step.Result(ok=True)

    async def picture(self, goal: Picture.Goal, _: object) -> Picture.Result:
        try:
            picture = await self._picture_of(goal.subject)
        except (NicolError, TimeoutError):
            picture = None
        return Picture.Result(jpeg=array.array("B", encode_jpeg(picture) if picture else b""))

    async def _picture_of(self, subject: str) -> Image.Image | None:
        if subject == "user" and not self._user.present:
            return None
        if subject == "user" and self._user.camera != EYE_FRAME:
            with contextlib.closing(CameraFeed(self._node, "user_cam", expected=False)) as feed:
                return Image.fromarray((await asyncio.wait_for(feed.next(), _FRESH_LOOK)).picture())
        await self._fresh_look()
        if not (frame := self._frame):
            return None
        close_up = functools.partial(self._close_ups.fetch, frame.stamp)
        subject = "table" if subject == "user" else subject  # The eye at rest shows both.
        return await self._node.loop.run_in_executor(
            self._thread, self._sight.watcher.picture_of, subject, frame.picture(), close_up
        )

    async def _fresh_look(self) -> float:
        """It may have been put down while the user spoke, and sight was giving way."""
        asked = self._now()
        try:
            async with asyncio.timeout(_FRESH_LOOK):
                while self._sight.watcher.seen < asked or self._sight.watcher.unsettled:
                    self._looked.clear()
                    await self._looked.wait()
        except TimeoutError:
            raise SkillError("I cannot get a calm look at the table.") from None
        return asked

    async def set_vocabulary(self, names: Sequence[str]) -> None:
        try:
            await self._change(self._sight.set_vocabulary, names)
        except NicolError as error:
            self._node.warn(f"The new vocabulary is not in use: {error}")

    async def _change(self, work: Callable[..., object], *arguments: Any) -> None:
        def change() -> None:
            work(*arguments)
            if (taught := self._sight.taught) != self._told:
                self._told = taught
                self._taught.publish(String(data="\n".join(taught)))
            if (stamp := self._sight.watcher.seen) > 0:
                time = Time(nanoseconds=math.ceil(stamp * 1e9)).to_msg()
                tracker = self._sight.watcher.tracker
                self._unnamed.publish(messages.write_objects(tracker.unnamed, time))
                self._publisher.publish(messages.write_objects(tracker.objects, time))

        await self._node.loop.run_in_executor(self._thread, change)

    def _now(self) -> float:
        return messages.seconds(self._node.now())

    def _on_reset(self, _: Empty) -> None:
        self._visit += 1
        self._node.spawn(self._change(self._sight.forget_visitors))

    def _on_handled(self, told: TableObjects) -> None:
        for thing in messages.read_objects(told):
            self._node.spawn(self._change(self._sight.watcher.handled, thing))

    def _on_called(self, told: TableObjects) -> None:
        for thing in messages.read_objects(told):
            self._node.spawn(self._change(self._sight.watcher.tracker.called, thing))

    def _on_joints(self, state: JointState) -> None:
        joints = messages.read_joints(state)
        self._postures.add(messages.seconds(state.header.stamp) or self._now(), joints)
        if arms_away(joints):
            self._sight.watcher.robot_has_reached = True

    def _on_gesture(self, gesture: Gesture) -> None:
        if gesture.name == Gesture.POINT:
            at = gesture.target
            self._pointing = PointingCue((at.x, at.y, at.z), self._now())


async def main(node: RosNode) -> None:
    settings, edited = node.settings(ObjectSettings), RestartState("vocabulary")
    if vocabulary := edited.recall():
        settings = dataclasses.replace(settings, vocabulary=vocabulary)
        node.ros.set_parameters([Parameter("vocabulary", value=vocabulary)])
    sight = await asyncio.to_thread(
        lambda: ObjectSight(open_model(settings), settings, node.warn, open_portraits(settings))
    )
    eye = _Eye(node, sight, settings.visitors)

    def on_parameters(parameters: Sequence[Any]) -> SetParametersResult:
        """Runs in the ROS thread."""
        try:
            if any(each.name != "vocabulary" for each in parameters):
                raise NicolError("Only the vocabulary can be changed while the robot runs.")
            names = check_vocabulary(parameters[-1].value)
        except NicolError as error:
            return SetParametersResult(successful=False, reason=str(error))
        edited.save(list(parameters[-1].value))
        node.loop.call_soon_threadsafe(lambda: node.spawn(eye.set_vocabulary(names)))
        return SetParametersResult(successful=True)

    node.ros.add_on_set_parameters_callback(on_parameters)
    serve_skills(node, SKILLS, eye)
    serve_action(node, Step, "objects/teach", eye.teach, succeeded=lambda result: result.ok)
    serve_action(node, Picture, "objects/picture", eye.picture)
    await eye.watch()


if __name__ == "__main__":
    run_node("objects", main)
