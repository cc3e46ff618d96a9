"""The `avatar` node: the virtual scene in MuJoCo, or a relay to an XR engine that has its own."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from nicol_interfaces.msg import View
from PIL import Image
from sensor_msgs.msg import CompressedImage
from std_msgs.msg import Header, String

from nicol_avatar.avatar import Avatar
from nicol_avatar.relay import RELAYED_SKILLS, Relay
from nicol_avatar.scenes import load_scene
from nicol_avatar.skills import SKILLS
from nicol_avatar.world import AvatarWorld
from nicol_core.pictures import encode_jpeg
from nicol_core.restart_state import RestartState
from nicol_core.ros import messages
from nicol_core.ros.runtime import LATCHED, LATEST, STREAM, RosNode, run_node
from nicol_core.ros.skills import serve_skills
from nicol_core.settings.simulators import AvatarSettings

_VIEW, _PICTURE = "avatar/view", "avatar/image/compressed"
# Periods in seconds.
_VIEWS, _PICTURES = 0.5, 0.05  # at least, while something moves
_STILL = 0.15  # without a change, after which the picture is drawn with smooth edges
_WATCHED = 0.5  # between looks at whether anyone wants a picture that is due


class _Simulation:
    def __init__(self, node: RosNode, world: AvatarWorld) -> None:
        self._node, self._world, self._goals = node, world, 0
        self._untold, self._undrawn = asyncio.Event(), asyncio.Event()
        self._views = node.publisher(View, _VIEW, LATCHED)
        self._saved = RestartState(node.name)
        if state := self._saved.recall():
            world.resume(state)
        world.on_change = self._on_change
        self._tell()
        serve_skills(node, SKILLS, Avatar(world), self._on_end)

    async def run_views(self) -> None:
        while await self._untold.wait():
            self._tell()
            await asyncio.sleep(_VIEWS)

    async def run_pictures(self) -> None:
        """Drawn only while someone watches."""
        from nicol_avatar.render import (  # An engine's relay needs no MuJoCo.
            AvatarRenderer,
            AvatarSnapshot,
        )

        node, thread = self._node, ThreadPoolExecutor(1)  # OpenGL ties a renderer to one.
        pictures = node.publisher(CompressedImage, _PICTURE, LATCHED)
        renderer = await node.loop.run_in_executor(thread, AvatarRenderer, self._world)
        node.cleanup.push_async_callback(node.loop.run_in_executor, thread, renderer.close)

        def draw(snapshot: AvatarSnapshot, smooth: bool) -> bytes:
            return encode_jpeg(Image.fromarray(renderer.picture(snapshot, smooth)))

        node.ready()
        smooth = True
        while True:
            while not pictures.get_subscription_count():
                await asyncio.sleep(_WATCHED)
            self._undrawn.clear()
            due = node.loop.time() + _PICTURES
            picture = CompressedImage(header=Header(stamp=node.now()), format="jpeg")
            snapshot = AvatarSnapshot.of(self._world)
            picture.data.frombytes(await node.loop.run_in_executor(thread, draw, snapshot, smooth))
            pictures.publish(picture)
            await asyncio.sleep(due - node.loop.time())
            try:
                await asyncio.wait_for(self._undrawn.wait(), None if smooth else _STILL)
                smooth = False
            except TimeoutError:
                smooth = True

    def _on_end(self) -> None:
        self._goals += 1
        self._saved.save(self._world.state())  # In mid-step, a thing may be in the air.
        self._tell()

    def _on_change(self) -> None:
        self._untold.set()
        self._undrawn.set()

    def _tell(self) -> None:
        self._untold.clear()
        self._views.publish(messages.write_view(self._world.view(), self._goals, self._node.now()))


def _relay(node: RosNode) -> None:
    goals = node.publisher(String, "avatar/engine/goal", STREAM)
    cancels = node.publisher(String, "avatar/engine/cancel", STREAM)
    relay = Relay(
        lambda text: goals.publish(String(data=text)),
        lambda text: cancels.publish(String(data=text)),
        lambda: bool(goals.get_subscription_count()),
    )
    node.subscribe(String, "avatar/engine/result", lambda m: relay.on_result(m.data), STREAM)
    # For engines that cannot latch, such as Unity through its ROS-TCP endpoint.
    for kind, source, topic in (
        (View, "avatar/engine/view", _VIEW),
        (CompressedImage, "avatar/engine/picture", _PICTURE),
    ):
        node.subscribe(kind, source, node.publisher(kind, topic, LATCHED).publish, LATEST)
    serve_skills(node, RELAYED_SKILLS, relay)
    node.ready()


async def main(node: RosNode) -> None:
    settings = node.settings(AvatarSettings)
    if settings.engine == "external":
        _relay(node)
    else:
        simulation = _Simulation(
            node, AvatarWorld(await asyncio.to_thread(load_scene, settings.scene))
        )
        node.spawn(simulation.run_views())
        node.spawn(simulation.run_pictures())


if __name__ == "__main__":
    run_node("avatar", main)
