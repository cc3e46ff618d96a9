"""The `sound` node: a microphone to `audio/in`, and `audio/out` to a speaker."""

import asyncio

from nicol_interfaces.msg import Audio
from std_msgs.msg import Bool

from nicol_core.audio import Sound
from nicol_core.errors import NicolError
from nicol_core.ros import messages
from nicol_core.ros.runtime import LATCHED, STREAM, RosNode, run_node
from nicol_core.settings.perception import SoundSettings
from nicol_drivers.sound.card import SoundCard


async def main(node: RosNode) -> None:
    settings = node.settings(SoundSettings)
    if not (settings.microphone or settings.speaker):
        raise NicolError("Set sound.microphone or sound.speaker to `default` or a device's name.")
    heard = node.publisher(Audio, "audio/in", STREAM) if settings.microphone else None
    muted = False

    def on_sound(sound: Sound) -> None:
        if heard and not node.ended.done():
            heard.publish(messages.write_audio(sound))

    def on_audio(audio: Audio) -> None:
        if audio.flush:
            card.flush()
        if audio.samples and not muted:
            card.play(messages.read_audio(audio))

    def on_muted(message: Bool) -> None:
        nonlocal muted
        if muted := message.data:
            card.flush()

    card = SoundCard(settings.microphone, settings.speaker, on_sound, node.warn)
    await asyncio.to_thread(card.open)
    if settings.speaker:
        node.subscribe(Audio, "audio/out", on_audio, STREAM)
        node.subscribe(Bool, "speech/muted", on_muted, LATCHED)
    node.ready()
    try:
        await asyncio.to_thread(card.run)
    finally:
        card.end()


if __name__ == "__main__":
    run_node("sound", main)
