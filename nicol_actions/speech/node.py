"""The `speech` node: SAY steps become sound on `audio/out`; THOUGHT steps are only logged."""

import asyncio

from nicol_interfaces.action import Step
from nicol_interfaces.msg import Audio
from std_msgs.msg import String

from nicol_actions.speech.speaker import Speaker
from nicol_actions.speech.voice import open_voice
from nicol_core.audio import Sound
from nicol_core.ros import messages
from nicol_core.ros.runtime import STREAM, RosNode, run_node
from nicol_core.ros.skills import SendFeedback, serve_steps
from nicol_core.settings.actions import VoiceSettings
from nicol_core.skills import SkillError


class _Output:
    def __init__(self, node: RosNode) -> None:
        self._publisher = node.publisher(Audio, "audio/out", STREAM)

    def play(self, sound: Sound, text: str) -> None:
        self._publisher.publish(messages.write_audio(sound, text))

    def flush(self) -> None:
        self._publisher.publish(Audio(flush=True))


async def main(node: RosNode) -> None:
    settings = node.settings(VoiceSettings)
    voice = await asyncio.to_thread(open_voice, settings)
    await asyncio.to_thread(voice, "Hello.")  # The first synthesis is the slow one.
    speaker = Speaker(voice, _Output(node))

    async def perform(goal: Step.Goal, feedback: SendFeedback) -> None:
        if goal.kind == Step.Goal.SAY:
            await speaker.say(goal.text, lambda said: feedback(Step.Feedback(said=said)))
        elif goal.kind == Step.Goal.THOUGHT:
            node.ros.get_logger().debug(f"Thought: {goal.text}")
        else:
            raise SkillError("The voice takes only SAY and THOUGHT steps.")

    node.subscribe(String, "speech/prepare", lambda text: speaker.prepare(text.data), STREAM)
    serve_steps(node, perform)
    node.ready()


if __name__ == "__main__":
    run_node("speech", main)
