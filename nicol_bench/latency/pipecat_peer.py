"""Pipecat's usual voice agent on our Whisper, language model and voice, with its own defaults."""

import asyncio
import contextlib
import os
import secrets
import sys
import tempfile
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from pathlib import Path

from loguru import logger
from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.frames import frames
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.aggregators import llm_response_universal as aggregators
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.services.openai.llm import OpenAILLMService
from pipecat.services.piper.tts import PiperTTSService
from pipecat.services.whisper.stt import WhisperSTTService
from pipecat.transports.base_input import BaseInputTransport
from pipecat.transports.base_output import BaseOutputTransport
from pipecat.transports.base_transport import TransportParams
from pipecat.workers.runner import WorkerRunner

from nicol_actions.speech.piper_voice import piper_folder
from nicol_app.start.llm import offered_skills
from nicol_app.start.ports import free_port
from nicol_bench.latency import script
from nicol_bench.latency.room import Room
from nicol_bench.latency.trials import Timeline, Trial, until
from nicol_chat.agent.prompt import perceived, speaking_opening, table_update
from nicol_chat.llm.client import KEY_VARIABLE
from nicol_chat.llm.port import Message
from nicol_chat.llm.server import LocalServer
from nicol_chat.persona import load_persona
from nicol_chat.understanding.prompts import load_prompts
from nicol_core.audio import SPEECH_RATE, Samples, Sound
from nicol_core.profiles import Profile
from nicol_core.settings.conversation import ServerSettings
from nicol_perception.hearing.weights import whisper_folder

_PARAMS = TransportParams(audio_in_enabled=True, audio_out_enabled=True)
_UNANSWERED = 120.0  # s; the first answer waits for the whole prompt to be read
_SILENCE = 3.0  # s, after which an answer is over


class _Microphone(BaseInputTransport):  # type: ignore[misc]
    async def start(self, frame: frames.StartFrame) -> None:
        await super().start(frame)
        await self.set_transport_ready(frame)


class _Loudspeaker(BaseOutputTransport):  # type: ignore[misc]
    def __init__(self, log: Timeline) -> None:
        super().__init__(_PARAMS)
        self._log = log

    async def start(self, frame: frames.StartFrame) -> None:
        await super().start(frame)
        await self.set_transport_ready(frame)

    async def write_audio_frame(self, frame: frames.OutputAudioRawFrame) -> bool:
        self._log.add_sound(sound := Sound.from_pcm16(frame.audio, frame.sample_rate))
        await asyncio.sleep(sound.seconds)
        return True


class PipecatPeer:
    """Its room has no echo, since Pipecat leaves cancelling that to the transport."""

    def __init__(self, room: Room, log: Timeline, context: LLMContext) -> None:
        self._room, self._log, self._context = room, log, context

    async def request(self, kind: str, text: str, clip: Samples) -> Trial:
        log, earlier = self._log, len(self._context.get_messages())
        began, ended = self._room.speak(clip)

        def answered() -> bool:
            sounds = log.times("sound", ended)
            return bool(sounds) and log.clock() > max(sounds) + _SILENCE

        await until(answered, _UNANSWERED)
        said = " ".join(str(each["content"]) for each in self._context.get_messages()[earlier:])
        trial: Trial = {"profile": "pipecat", "kind": kind, "text": text, "turn": said}
        sound = log.first("sound", began)
        return trial | {
            "first_audio": round(float(sound - ended), 3) if sound and sound > ended else None
        }


@contextlib.asynccontextmanager
async def open_pipecat(profile: Profile) -> AsyncIterator[PipecatPeer]:
    """A local model gets a server of its own, so that neither evicts the other's prompts."""
    logger.configure(handlers=[{"sink": sys.stderr, "level": "ERROR"}])
    with contextlib.ExitStack() as stack:
        chat, log = profile["chat_manager"], Timeline()
        url = chat["llm"] or await asyncio.to_thread(_serve, profile, stack)
        system, *examples = _opening(chat["persona"])
        context = LLMContext([{"role": each.role, "content": each.content} for each in examples])
        user, assistant = aggregators.LLMContextAggregatorPair(
            context,
            user_params=aggregators.LLMUserAggregatorParams(vad_analyzer=SileroVADAnalyzer()),
        )
        whisper = WhisperSTTService.Settings(model=str(whisper_folder(profile["asr"]["model"])))
        model = OpenAILLMService.Settings(
            model=chat["model"], temperature=chat["temperature"], system_instruction=system.content
        )
        microphone = _Microphone(_PARAMS)
        stages = [
            microphone,
            WhisperSTTService(compute_type="int8", settings=whisper),
            user,
            OpenAILLMService(
                base_url=url, api_key=os.environ.get(KEY_VARIABLE) or "none", settings=model
            ),
            _voice(profile["speech"]["voice"], stack),
            _Loudspeaker(log),
            assistant,
        ]
        params = PipelineParams(audio_in_sample_rate=SPEECH_RATE)
        worker = PipelineWorker(Pipeline(stages), params=params, idle_timeout_secs=None)
        runner = WorkerRunner(handle_sigint=False)
        await runner.add_workers(worker)
        heard: asyncio.Queue[Sound] = asyncio.Queue()
        room, started = Room(heard.put_nowait), asyncio.Event()
        worker.add_event_handler("on_pipeline_started", lambda *_: started.set())

        async def pass_on() -> None:
            await started.wait()
            while sound := await heard.get():
                frame = frames.InputAudioRawFrame(sound.pcm16(), sound.rate, num_channels=1)
                await microphone.push_audio_frame(frame)

        running = asyncio.create_task(runner.run())
        for work in (room.run(), pass_on()):
            stack.callback(asyncio.create_task(work).cancel)
        try:
            yield PipecatPeer(room, log, context)
        finally:
            await worker.cancel()
            await running


def _serve(profile: Profile, stack: contextlib.ExitStack) -> str:
    os.environ[KEY_VARIABLE] = secrets.token_urlsafe()
    settings = replace(ServerSettings(**profile["llm"]), port=free_port("127.0.0.1", 0, "llm.port"))
    stack.callback(LocalServer(settings).close)
    return f"http://127.0.0.1:{settings.port}/v1"


def _opening(persona: str) -> Sequence[Message]:
    """The robot's own, so that the answers are of like length."""
    opening = speaking_opening(
        load_persona(persona), offered_skills(), load_prompts(False).speaking
    )
    table = perceived([table_update(None, script.TABLE)])
    return [*opening, Message("user", table), Message("assistant", "Noted.")]


def _voice(name: str, stack: contextlib.ExitStack) -> PiperTTSService:
    """Pipecat looks for the files by Piper's names."""
    stored, folder = piper_folder(name), Path(stack.enter_context(tempfile.TemporaryDirectory()))
    (folder / "voice.onnx").symlink_to(stored / "voice.onnx")
    (folder / "voice.onnx.json").symlink_to(stored / "voice.json")
    return PiperTTSService(download_dir=folder, settings=PiperTTSService.Settings(voice="voice"))
