"""The `recorder` node: logs each conversation and, on request, stores its audio and video."""

import io
import json
from typing import Any

import numpy as np
from nicol_interfaces import msg
from PIL import Image
from sensor_msgs.msg import CompressedImage
from std_msgs.msg import Bool, Empty, String

from nicol_app.study.format import Entry, require, write_things
from nicol_app.study.journal import Journal
from nicol_app.study.recording import Recording
from nicol_core.errors import NicolError
from nicol_core.ros import messages
from nicol_core.ros.camera import CameraFeed
from nicol_core.ros.runtime import LATCHED, LATEST, STREAM, RosNode, run_node
from nicol_core.settings.conversation import LogSettings

_OLDEST = 5.0  # s; a picture's stamp that is further off comes from another clock


def _log(node: RosNode, journal: Journal) -> None:
    def on_event(message: String) -> None:
        require(event := _entry(message), event=str, turn=int)
        journal.event(event)

    def on_step(message: String) -> None:
        if "step" in (step := _entry(message)):
            keys = ("step", "turn", "text", "name", "args")
            journal.note("step", **{key: step[key] for key in keys if key in step})

    def on_gesture(gesture: msg.Gesture) -> None:
        journal.note("gesture", name=gesture.name, object_ids=list(gesture.object_ids))

    def on_truth(table: msg.TableObjects) -> None:
        journal.see_truth(messages.read_objects(table))

    def on_view(message: msg.View) -> None:
        view = messages.read_view(message)
        place = {axis: round(value, 4) for axis, value in zip("xyz", view.position, strict=True)}
        seen: Entry = {"held": view.held, "objects": write_things(view.objects)}
        journal.state("view", urgent=False, **place, heading=round(view.heading, 4), **seen)

    topics: list[tuple[type, str, Any, Any]] = [
        (
            msg.TableObjects,
            "objects",
            lambda m: journal.see_table(messages.read_objects(m)),
            LATCHED,
        ),
        (msg.TableObjects, "sim/truth", on_truth, LATCHED),
        (msg.View, "avatar/view", on_view, LATCHED),
        (msg.User, "user", lambda m: journal.state("user", present=m.present), LATCHED),
        (Bool, "chat/operated", lambda m: journal.state("operator", enabled=m.data), LATCHED),
        (String, "status", lambda m: journal.note("status", text=m.data[:1000]), STREAM),
        (msg.Gesture, "gestures", on_gesture, STREAM),
        (Empty, "stop", lambda _: journal.note("stop"), STREAM),
        (String, "chat/events", on_event, STREAM),
        (String, "chat/steps", on_step, STREAM),
    ]
    for topic in topics:
        node.subscribe(*topic)


def _entry(message: String) -> Entry:
    try:
        return dict(json.loads(message.data))
    except (ValueError, TypeError, RecursionError):
        raise NicolError("It is no JSON object.") from None


def _record_audio(node: RosNode, journal: Journal, recording: Recording) -> None:
    muted = False

    def on_muted(message: Bool) -> None:
        nonlocal muted
        journal.state("microphone", muted=(muted := message.data))

    def on_microphone(audio: msg.Audio) -> None:
        if not muted:  # A sound card goes on sending.
            recording.hear(messages.read_audio(audio))

    def on_voice(audio: msg.Audio) -> None:
        if audio.flush:
            recording.fall_silent()
        if audio.samples:
            recording.play(messages.read_audio(audio))

    node.subscribe(Bool, "hearing/muted", on_muted, LATCHED)
    node.subscribe(msg.Audio, "audio/in", on_microphone, STREAM)
    node.subscribe(msg.Audio, "audio/out", on_voice, STREAM)


def _record_video(node: RosNode, recording: Recording) -> None:
    async def film(camera: str) -> None:
        feed = CameraFeed(node, camera, expected=False)
        while frame := await feed.next():
            age = messages.seconds(node.now()) - frame.stamp
            try:
                recording.see(camera, frame.picture(), age if 0 <= age < _OLDEST else 0.0)
            except NicolError as error:
                node.warn(f"Cannot record {camera}: {error}")

    def on_picture(picture: CompressedImage) -> None:
        try:
            rgb = np.asarray(Image.open(io.BytesIO(picture.data)).convert("RGB"))
        except (OSError, ValueError, Image.DecompressionBombError):
            raise NicolError("It is no readable picture.") from None
        recording.see("avatar", rgb, 0.0)

    for camera in ("left_eye_cam", "user_cam"):
        node.spawn(film(camera))
    node.subscribe(CompressedImage, "avatar/image/compressed", on_picture, LATEST)


async def main(node: RosNode) -> None:
    settings = node.settings(LogSettings)
    if not settings.folder:
        raise NicolError("Set recorder.folder to the folder for the logs.")
    journal = Journal(settings, node.warn)
    recording = Recording(journal, node.warn)
    node.cleanup.callback(journal.close)
    node.cleanup.callback(recording.close)

    def on_session(session: msg.Session) -> None:
        if journal.starts_another(session.id):
            recording.close()
            journal.reset()
        journal.label(session.id, session.participant, session.condition, session.persona)

    node.publisher(String, "recording", LATCHED).publish(String(data=",".join(settings.media)))
    node.subscribe(msg.Session, "chat/session", on_session, LATCHED)
    _log(node, journal)
    if "audio" in settings.media:
        _record_audio(node, journal, recording)
    if "video" in settings.media:
        _record_video(node, recording)
    node.ready()


if __name__ == "__main__":
    run_node("recorder", main)
