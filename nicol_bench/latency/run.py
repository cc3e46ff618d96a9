"""Starts the robot, and beside it the scripted user, who also talks to the peer."""

import copy
import dataclasses
import importlib.util
import json
import sys
import tempfile
from pathlib import Path

from nicol_actions.speech.voice import open_voice
from nicol_bench.latency import script
from nicol_bench.latency.figures import floor, speed_up, summary, targets
from nicol_bench.latency.trials import Trial
from nicol_bench.result import Result
from nicol_bench.scripted_user import beside_robot
from nicol_core.errors import NicolError
from nicol_core.models import require_extra
from nicol_core.profiles import Profile, load_profile
from nicol_core.settings.actions import VoiceSettings
from nicol_core.settings.perception import HearingSettings
from nicol_perception.hearing.backends import open_engine
from nicol_perception.hearing.recogniser import Recogniser

_MODELS = {
    "chat_manager": ("llm", "model"),
    "asr": ("backend", "model", "device"),
    "speech": ("backend", "voice", "device"),
}
_METHOD = (
    "Seconds from the last sample of a synthesised request, played in real time into audio/in with "
    "the robot's own voice as an echo, to audible sound on audio/out and to an arm's first 0.005 "
    "rad. Stages: hearing ends with the heard event, thinking with the first words for the voice, "
    "voicing with their sound. The first audio of an action is only an acknowledgement, worded "
    "by code; the targets are for questions. Pipecat hears each of those right after the robot. "
    "The floor is the time for the tokens that had to be read and written before the first words."
)


def bench_latency(profile: Profile, requests: int, alone: bool, peer: str | None = None) -> Result:
    if profile["asr"]["mode"] == "push_to_talk":
        raise NicolError("The scripted user presses no button; use another asr.mode.")
    usual = "pipecat" if importlib.util.find_spec("pipecat") else "paper"
    peer = "" if alone else peer or usual
    if peer == "pipecat":
        require_extra("pipecat", "pipecat")
    profiles = {"tested": profile} | ({"paper": _paper_like(profile)} if peer == "paper" else {})
    trials: list[Trial] = []
    with tempfile.TemporaryDirectory() as folder:
        _record(clips := Path(folder, "clips.npz"))
        for name, each in profiles.items():
            trials += _measure(name, each, clips, requests, peer == "pipecat")
    by_name = {n: [t for t in trials if t["profile"] == n] for n in filter(None, ["tested", peer])}
    rows = {name: summary(each) for name, each in by_name.items()}
    if peer == "pipecat":  # It has no arms, and its stages are not timed.
        rows[peer] = {row: v for row, v in rows[peer].items() if row == "first_audio_of_questions"}
    figures: dict[str, object] = {f"{n}_{row}": v for n in rows for row, v in rows[n].items()}
    figures["tested_floor_of_questions"] = floor(by_name["tested"]) or "the server does not tell"
    ratios = speed_up(rows["tested"], rows[peer]) if peer else {}
    if peer:
        figures["times_faster"] = ratios or "too few answers to compare"
    return Result(figures, targets(rows["tested"], ratios, peer), trials, _METHOD)


def _record(path: Path) -> None:
    defaults = load_profile()
    voice = VoiceSettings(**defaults["speech"])
    voice = dataclasses.replace(voice, voice=script.USER_VOICE, speed=script.USER_SPEED)
    hearing = HearingSettings(**defaults["asr"])
    recogniser = Recogniser(open_engine(hearing), hearing)
    recogniser.names = script.TABLE
    script.record_script(open_voice(voice), recogniser.transcribe_recording, path)


def _paper_like(profile: Profile) -> Profile:
    """The `paper` profile on the models of another."""
    paper = load_profile("paper")
    for node, keys in _MODELS.items():
        paper[node] |= {key: profile[node][key] for key in keys}
    return paper | {node: copy.deepcopy(profile[node]) for node in ("llm", "objects")}


def _measure(name: str, profile: Profile, clips: Path, requests: int, pipecat: bool) -> list[Trial]:
    interruptions = (
        min(requests, len(script.LONG_ANSWERS)) if profile["asr"]["mode"] == "open" else 0
    )
    trials = []
    for_peer = json.dumps(profile if pipecat else None)
    for line in beside_robot(
        profile, "latency.user", *map(str, (clips, requests, interruptions, for_peer))
    ):
        trial = {"profile": name} | line
        times = {key: value for key, value in trial.items() if isinstance(value, float)}
        print(
            trial["profile"],
            trial["turn"],
            times,
            trial.get("tokens") or "",
            file=sys.stderr,
            flush=True,
        )
        trials.append(trial)
    return trials
