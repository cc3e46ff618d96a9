"""The `sim` node: the MuJoCo robot in real time, behind the body contract."""

import asyncio
import functools
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor

from nicol_interfaces.msg import TableObjects
from nicol_interfaces.srv import EditScene, SetScene
from PIL import Image as Picture
from sensor_msgs.msg import CameraInfo, Image, JointState
from std_msgs.msg import Header, String

from nicol_core.body import EYE_FRAME, Array, Emotion, Group, Trajectory
from nicol_core.errors import NicolError
from nicol_core.files import find_config
from nicol_core.restart_state import RestartState
from nicol_core.ros import messages
from nicol_core.ros.close_ups import CloseUpServer
from nicol_core.ros.driver import Interlock, serve_body
from nicol_core.ros.runtime import LATCHED, LATEST, RosNode, run_node
from nicol_core.settings.simulators import SimSettings
from nicol_drivers.sim.props import PROPS
from nicol_drivers.sim.render import Renderer
from nicol_drivers.sim.scenes import read_scene
from nicol_drivers.sim.stage import EYE_LENS
from nicol_drivers.sim.world import Snapshot, World

# Periods in seconds.
_MOVING, _RESTING = 0.04, 0.25  # of the joint states
_EYE = 0.4
_SPARED_FRAMES = 10  # Of so many, one is drawn while the user waits for an answer.
_KEPT_FRAMES = 50  # for close-ups; each is only a posture
_LONGEST_STEP = 0.25  # After a longer stall the simulation falls behind; it does not leap.


class _Driver:
    def __init__(self, node: RosNode, world: World) -> None:
        self._node, self._world = node, world
        self._changed = asyncio.Event()
        self._simulated = node.loop.time()
        self._activity = "idle"
        serve_body(node, self, Interlock(node, simulated=True))
        node.subscribe(String, "activity", lambda m: setattr(self, "_activity", m.data), LATCHED)
        node.serve(SetScene, "sim/set_scene", self._set_scene)
        node.serve(EditScene, "sim/edit_scene", self._edit_scene)

    def follow(self, _: Group, trajectory: Trajectory) -> None:
        self._catch_up()
        self._world.follow(trajectory)
        self._changed.set()

    def hold(self, names: Collection[str]) -> None:
        self._catch_up()
        self._world.hold(names)
        self._changed.set()

    def express(self, emotion: Emotion) -> None:
        """The console draws the face, which the eye cannot see."""

    async def run_physics(self) -> None:
        node, world = self._node, self._world
        states = node.publisher(JointState, "joint_states", LATEST)
        truth = node.publisher(TableObjects, "sim/truth", LATCHED)
        told, keep, kept = None, RestartState(node.name), None
        if state := keep.recall():
            world.resume(state)
        while True:
            stamp = node.now()
            self._catch_up()
            joints = world.joints()
            header = Header(stamp=stamp)
            states.publish(JointState(header=header, name=[*joints], position=[*joints.values()]))
            if (objects := world.poses()) != told:
                truth.publish(messages.write_objects(told := objects, stamp))
            if not (snapshot := world.snapshot()).same_as(kept):
                keep.save(world.state())
                kept = snapshot
            self._changed.clear()
            if world.asleep:
                timer = node.loop.call_later(_RESTING, self._changed.set)
                await self._changed.wait()
                timer.cancel()
            else:
                await asyncio.sleep(_MOVING)

    async def run_eye(self) -> None:
        # OpenGL ties a renderer to one thread, where it must also be closed.
        node, renderer, thread, drawn = self._node, Renderer(), ThreadPoolExecutor(1), None
        node.cleanup.push_async_callback(node.loop.run_in_executor, thread, renderer.close)
        images = node.publisher(Image, "left_eye_cam/image_raw", LATEST)
        infos = node.publisher(CameraInfo, "left_eye_cam/camera_info", LATEST)
        close_ups = CloseUpServer(node, _KEPT_FRAMES)

        def cut(snapshot: Snapshot, box: Array, side: int) -> Picture.Image:
            return Picture.fromarray(thread.submit(renderer.close_up, snapshot, box, side).result())

        while True:
            header, snapshot = Header(stamp=node.now(), frame_id=EYE_FRAME), self._world.snapshot()
            if not snapshot.same_as(drawn):
                picture = await node.loop.run_in_executor(thread, renderer.picture, snapshot)
                image, drawn = messages.write_image(picture, header), snapshot
            image.header = header
            close_ups.keep(messages.seconds(header.stamp), functools.partial(cut, snapshot))
            infos.publish(messages.write_lens(EYE_LENS, header))
            images.publish(image)
            node.ready()
            for _ in range(_SPARED_FRAMES):
                await asyncio.sleep(_EYE)
                if self._activity not in ("listening", "thinking"):
                    break

    def _catch_up(self) -> None:
        """Advance the physics to now.

        This also runs before each order, which would else take effect in the past.
        """
        then, self._simulated = self._simulated, self._node.loop.time()
        self._world.advance(min(self._simulated - then, _LONGEST_STEP))

    def _set_scene(self, request: SetScene.Request) -> SetScene.Response:
        self._catch_up()
        try:
            self._world.set_objects([messages.read_object(thing) for thing in request.objects])
        except NicolError as error:
            return SetScene.Response(ok=False, message=str(error))
        self._changed.set()
        return SetScene.Response(ok=True)

    def _edit_scene(self, request: EditScene.Request) -> EditScene.Response:
        self._catch_up()
        thing, identity = request.object, request.object.id
        try:
            if request.remove:
                self._world.remove_object(identity)
            elif identity:
                self._world.move_object(identity, thing.position.x, thing.position.y)
            else:
                identity = self._world.add_object(thing.name, thing.position.x, thing.position.y)
        except NicolError as error:
            return EditScene.Response(ok=False, message=str(error))
        self._changed.set()
        return EditScene.Response(ok=True, id=identity)


async def main(node: RosNode) -> None:
    objects = read_scene(find_config("scenes", node.settings(SimSettings).scene))
    for prop in PROPS.values():  # now, so that a change of scene does not stall the body
        await asyncio.to_thread(prop.load)
    driver = _Driver(node, World(objects))
    for work in (driver.run_physics(), driver.run_eye()):
        node.spawn(work)


if __name__ == "__main__":
    run_node("sim", main)
