"""The `asr` node: follows `audio/in`, and serves `listen` from it or from a recording."""

import asyncio
from collections.abc import Callable

import numpy as np
from nicol_interfaces.action import Listen
from nicol_interfaces.msg import Audio, TableObjects, User
from std_msgs.msg import Bool, Empty, String

from nicol_core.audio import SPEECH_RATE, Samples
from nicol_core.errors import NicolError
from nicol_core.hearing import Heard, Kind
from nicol_core.ros import messages
from nicol_core.ros.actions import serve_action
from nicol_core.ros.runtime import LATCHED, STREAM, RosNode, run_node
from nicol_core.settings.perception import HearingSettings
from nicol_core.turns import MAX_RECORDING
from nicol_perception.hearing.audience import Audience
from nicol_perception.hearing.backends import open_engine
from nicol_perception.hearing.crowd import faces_robot
from nicol_perception.hearing.listener import Listener
from nicol_perception.hearing.recogniser import Recogniser
from nicol_perception.hearing.vad import SileroVad
from nicol_perception.hearing.waking import WakeGate


async def main(node: RosNode) -> None:
    settings = node.settings(HearingSettings)
    recogniser = Recogniser(await asyncio.to_thread(open_engine, settings), settings)
    # The first one is the slow one.
    await asyncio.to_thread(recogniser.transcribe, np.zeros(SPEECH_RATE, np.float32), False)
    partials = node.publisher(String, "hearing/partial", STREAM)
    stops = node.publisher(Empty, "stop", STREAM)
    audience = Audience()

    async def transcribe(samples: Samples, whole: bool) -> str:
        try:
            return await asyncio.to_thread(recogniser.transcribe, samples, whole)
        except (RuntimeError, ValueError, MemoryError) as error:  # The next may be a stop.
            node.warn(f"An utterance could not be transcribed: {error!r}")
            return ""

    def report(heard: Heard) -> None:
        audience.tell(heard)
        partials.publish(String(data=heard.text if heard.kind is Kind.PARTIAL else ""))

    gate = WakeGate(settings.wake_name, report, node.loop.time)
    on_heard = gate.hear if settings.wake_name else report
    listener = Listener(transcribe, SileroVad(), settings, on_heard, lambda: stops.publish(Empty()))

    def on_microphone(audio: Audio) -> None:
        if audio.samples:
            listener.hear(messages.read_audio(audio))

    def on_voice(audio: Audio) -> None:
        if audio.flush:
            listener.microphone.flush()
        if audio.samples:
            listener.microphone.play(messages.read_audio(audio), audio.text)

    def on_activity(activity: String) -> None:
        listener.robot_busy = activity.data not in ("idle", "listening")
        listener.robot_acts = recogniser.expects_stop = activity.data == "acting"
        if listener.robot_busy:
            gate.stay_awake()

    def on_objects(table: TableObjects) -> None:
        recogniser.names = [thing.full_name for thing in messages.read_objects(table)]

    def on_user(user: User) -> None:
        places = map(messages.read_point, user.keypoints)
        if listener.crowd:
            keypoints = dict(zip(user.keypoint_names, places, strict=False))
            listener.crowd.see(user.present, faces_robot(keypoints))

    async def listen(
        goal: Listen.Goal, feedback: Callable[[Listen.Feedback], None]
    ) -> Listen.Result:
        def on_heard(heard: Heard) -> None:
            feedback(Listen.Feedback(kind=int(heard.kind), text=heard.text, delay=heard.delay))

        try:
            if not goal.recording.samples:
                heard = await audience.listen(on_heard, goal.continuous, goal.timeout)
                return Listen.Result(text=heard.text, delay=heard.delay)
            recording = messages.read_recording(goal.recording, MAX_RECORDING)
            text = await asyncio.to_thread(recogniser.transcribe_recording, recording)
            return Listen.Result(text=text)
        except NicolError as error:
            return Listen.Result(error=str(error))

    node.subscribe(Audio, "audio/in", on_microphone, STREAM)
    node.subscribe(Audio, "audio/out", on_voice, STREAM)
    node.subscribe(Bool, "audio/talk", lambda button: listener.press(button.data), STREAM)
    node.subscribe(String, "activity", on_activity, LATCHED)
    node.subscribe(TableObjects, "objects", on_objects, LATCHED)
    node.subscribe(Bool, "hearing/muted", lambda muted: listener.mute(muted.data), LATCHED)
    node.subscribe(Empty, "chat/was_reset", lambda _: gate.sleep(), STREAM)
    if listener.crowd:
        node.subscribe(User, "user", on_user, LATCHED)
    serve_action(node, Listen, "listen", listen, succeeded=lambda result: not result.error)
    node.ready()
    await listener.run()


if __name__ == "__main__":
    run_node("asr", main)
