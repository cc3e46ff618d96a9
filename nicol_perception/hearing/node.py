"""The `asr` node: serves `listen`, from the topic `audio/in` or from a recording."""

import asyncio
from dataclasses import dataclass

from nicol_interfaces.action import Listen
from nicol_interfaces.msg import Audio

from nicol_core.audio import Sound
from nicol_core.errors import NicolError
from nicol_core.ros import messages
from nicol_core.ros.actions import serve_action
from nicol_core.ros.runtime import STREAM, RosNode, run_node
from nicol_perception.hearing.listener import next_utterance
from nicol_perception.hearing.recogniser import Recogniser


@dataclass(frozen=True)
class Settings:
    model: str
    silence: float


async def main(node: RosNode) -> None:
    settings = node.settings(Settings)
    recogniser = await asyncio.to_thread(Recogniser, settings.model, settings.silence)
    streams: set[asyncio.Queue[Sound]] = set()

    def on_audio(audio: Audio) -> None:
        for stream in streams:
            if audio.samples:
                stream.put_nowait(messages.read_audio(audio))

    async def listen(goal: Listen.Goal) -> Listen.Result:
        stream: asyncio.Queue[Sound] = asyncio.Queue()
        try:
            if goal.recording.samples:
                recording = messages.read_audio(goal.recording)
                text = await asyncio.to_thread(recogniser.transcribe_recording, recording)
                return Listen.Result(text=text)
            streams.add(stream)
            text, delay = await next_utterance(recogniser, stream)
            return Listen.Result(text=text, delay=delay)
        except NicolError as error:
            return Listen.Result(error=str(error))
        finally:
            streams.discard(stream)

    node.subscribe(Audio, "audio/in", on_audio, STREAM)
    serve_action(node, Listen, "listen", listen, succeeded=lambda result: not result.error)
    node.ready()


if __name__ == "__main__":
    run_node("asr", main)
