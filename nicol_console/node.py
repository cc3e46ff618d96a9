"""The `console` node: the robot's topics behind HTTP."""

import asyncio
import functools
from typing import Any

import numpy as np
from aiohttp import web
from nicol_interfaces.msg import Audio
from numpy.typing import NDArray
from sensor_msgs.msg import Image
from std_msgs.msg import Bool, Header, String, UInt32

from nicol_app.start.console_access import LOOPBACK, open_access
from nicol_console.cameras import show_eye, show_user, show_view
from nicol_console.commands import RosCommands
from nicol_console.live import BrowserDevices, Live
from nicol_console.server import console_app
from nicol_console.state import ConsoleState
from nicol_console.viewers import serve_viewers
from nicol_core.errors import NicolError
from nicol_core.restart_state import RestartState
from nicol_core.ros import messages
from nicol_core.ros.runtime import LATCHED, LATEST, STREAM, RosNode, run_node
from nicol_core.settings.conversation import ConsoleSettings


def _live(
    node: RosNode, settings: ConsoleSettings, state: ConsoleState, orders: RosCommands
) -> Live:
    microphone = node.publisher(Audio, "audio/in", STREAM)
    talk = node.publisher(Bool, "audio/talk", STREAM)
    avatar = "avatar" in settings.nodes
    watching: list[asyncio.Task[None]] = []

    def on_watched(watched: bool) -> None:
        while watching:
            watching.pop().cancel()
        if watched:
            watching.append(node.spawn(state.watch_health(lambda: orders.editor.available)))
            if avatar:
                watching.append(node.spawn(show_view(node, live.picture)))
            else:
                watching.append(node.spawn(show_eye(node, live.picture, state)))
                watching.append(node.spawn(show_user(node, live.picture)))

    @functools.cache
    def frames() -> Any:
        """Made late, so that another camera on this topic is its only publisher."""
        return node.publisher(Image, "user_cam/image_raw", LATEST)

    def on_frame(rgb: NDArray[np.uint8]) -> None:
        frames().publish(messages.write_image(rgb, Header(stamp=node.now(), frame_id="browser")))

    def on_talk(held: bool) -> None:
        button.save(held)
        talk.publish(Bool(data=held))

    async def release() -> None:
        """The button was held when the last console ended."""
        while not talk.get_subscription_count():
            await asyncio.sleep(0.5)
        await asyncio.sleep(1.0)  # for the subscriber to find us too
        on_talk(False)

    if (button := RestartState("talk")).recall():
        node.spawn(release())

    def on_audio(audio: Audio) -> None:
        if audio.flush:
            live.silence()
        if audio.samples and not state.values["muted"]["voice"]:
            live.sound(messages.read_audio(audio))

    live: Live = Live(
        on_watched,
        on_sound=lambda sound: microphone.publish(messages.write_audio(sound)),
        on_talk=on_talk,
        on_frame=on_frame,
        jobs=BrowserDevices(
            settings.microphone, settings.speaker, settings.push_to_talk, settings.camera
        ),
    )
    state.set("avatar", avatar)
    state.set("logging", "recorder" in settings.nodes)
    state.set("engaged_only", settings.engaged_only)
    state.set("suggestions", [each for each in settings.suggestions if each])
    state.on_change = live.show
    for name, value in state.values.items():
        live.show(name, value)
    node.subscribe(String, "chat/steps", lambda line: live.event(line.data), STREAM)
    node.subscribe(UInt32, "chat/first_turn", lambda turn: live.begin_at(turn.data), LATCHED)
    if settings.speaker:
        node.subscribe(Audio, "audio/out", on_audio, STREAM)
    return live


async def main(node: RosNode) -> None:
    settings = node.settings(ConsoleSettings)
    access = open_access(settings.address, settings.certificate)
    orders = RosCommands(node, state := ConsoleState(node, settings.nodes, settings.logs))
    app = console_app(
        orders,
        _live(node, settings, state, orders),
        access.keys if access else None,
        settings.scene,
        settings.study,
    )
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.2)
    await runner.setup()
    node.cleanup.push_async_callback(runner.cleanup)
    secured = [(address, access.tls) for address in access.addresses] if access else []
    for address, tls in [(LOOPBACK, None), *secured]:
        try:
            await web.TCPSite(runner, address, settings.port, ssl_context=tls).start()
        except OSError as error:
            raise NicolError(f"Cannot use port {settings.port}: {error.strerror}.") from None
    node.spawn(serve_viewers(node, state.public, table="avatar" not in settings.nodes))
    node.ready()


if __name__ == "__main__":
    run_node("console", main)
