"""The `user` node: plays the script into `audio/in`, and writes each trial as a line of JSON."""

import asyncio
import contextlib
import json
import os
import sys
from pathlib import Path

import numpy as np
import psutil
from nicol_interfaces.msg import Audio
from sensor_msgs.msg import JointState
from std_msgs.msg import Empty, String

from nicol_bench.latency import script
from nicol_bench.latency.room import Room
from nicol_bench.latency.trials import ScriptedUser, Timeline, Trial
from nicol_core.ros import messages
from nicol_core.ros.runtime import SENSOR, STREAM, RosNode, run_node

_DISCOVERY = 5.0  # s
_CALM = 0.8  # cores in use
_PATIENCE = 20  # s


async def _calm() -> None:
    """The robot's work between turns must not slow its peer."""
    for _ in range(_PATIENCE):
        if await asyncio.to_thread(psutil.cpu_percent, 1.0) / 100 * (os.cpu_count() or 1) < _CALM:
            return


async def main(node: RosNode) -> None:
    clips, requests, interruptions = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    microphone = node.publisher(Audio, "audio/in", STREAM)
    room, log = Room(lambda sound: microphone.publish(messages.write_audio(sound))), Timeline()

    def on_voice(audio: Audio) -> None:
        if audio.flush:
            log.add("flush")
            room.flush()
        if audio.samples:
            log.add_sound(sound := messages.read_audio(audio))
            room.play(sound)

    def on_partial(words: String) -> None:
        if words.data:
            log.add("words")

    def report(trial: Trial) -> None:
        print(json.dumps(trial), flush=True)

    node.subscribe(Audio, "audio/out", on_voice, STREAM)
    node.subscribe(String, "hearing/partial", on_partial, STREAM)
    node.subscribe(String, "chat/events", lambda m: log.add_event(json.loads(m.data)), STREAM)
    node.subscribe(String, "speech/prepare", lambda _: log.add("written"), STREAM)
    node.subscribe(Empty, "stop", lambda _: log.add("stop"), STREAM)
    node.subscribe(
        JointState, "joint_states", lambda m: log.add_joints(messages.read_joints(m)), SENSOR
    )
    node.spawn(room.run())
    await asyncio.sleep(_DISCOVERY)
    user = ScriptedUser(room, log, recorded := dict(np.load(clips)))
    async with contextlib.AsyncExitStack() as stack:
        peer = None
        if profile := json.loads(sys.argv[4]):
            from nicol_bench.latency.pipecat_peer import open_pipecat

            peer = await stack.enter_async_context(open_pipecat(profile))
        for kind, text in [("greeting", script.GREETING), *script.REQUESTS[:requests]]:
            report(await user.request(kind, text))
            if peer and kind != "action":
                await _calm()
                report(await peer.request(kind, text, recorded[text]))
    for text in script.LONG_ANSWERS[:interruptions]:
        report(await user.interruption(text))
    for _ in range(interruptions):
        report(await user.stop())
    node.end()


if __name__ == "__main__":
    run_node("user", main)
