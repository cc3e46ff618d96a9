"""`nicol bench stop`: whether single words halt a moving arm, through the live listener."""

import asyncio
import sys
from pathlib import Path

import numpy as np

from nicol_bench.clips import hear_live, read_clip, read_transcripts
from nicol_bench.latency.script import TABLE
from nicol_bench.result import Result, at_least, at_most
from nicol_core.audio import SPEECH_RATE, Sound
from nicol_core.hearing import Kind, says_stop
from nicol_core.profiles import Profile
from nicol_core.settings.perception import HearingSettings
from nicol_perception.hearing.backends import open_engine
from nicol_perception.hearing.recogniser import Recogniser

_HEARD, _FALSE = 0.98, 0.03
_HISS = 0.001
_METHOD = (
    "Each clip goes frame by frame through the live listener, between two seconds of faint hiss, "
    "as while an arm moves at the default table. It counts if the listener orders a stop."
)


def bench_stop(profile: Profile, folder: Path) -> Result:
    truths = read_transcripts(folder)
    clips = {name: read_clip(folder / name) for name in truths}
    settings, random = HearingSettings(**profile["asr"]), np.random.default_rng(0)
    recogniser = Recogniser(open_engine(settings), settings)
    recogniser.names = TABLE
    trials = []
    for name, sound in clips.items():
        samples = np.pad(sound.samples, SPEECH_RATE)
        samples += random.normal(0, _HISS, len(samples)).astype(np.float32)
        hearing = hear_live(recogniser, settings, Sound(samples, SPEECH_RATE), acting=True)
        reports, stopped = asyncio.run(hearing)
        heard = " ".join(each.text for each in reports if each.kind is Kind.FINAL)
        trials.append({"file": name, "text": truths[name], "heard": heard, "stopped": stopped})
        if stopped != says_stop(truths[name]):
            print(f"FAIL {name}: {heard!r}", file=sys.stderr, flush=True)
    figures, targets = {}, []
    if orders := [t["stopped"] for t in trials if says_stop(str(t["text"]))]:
        figures["stop"] = {"clips": len(orders), "stopped": orders.count(True)}
        share = round(orders.count(True) / len(orders), 3)
        targets.append(at_least("share of stops heard", share, _HEARD))
    if others := [t["stopped"] for t in trials if not says_stop(str(t["text"]))]:
        figures["other_words"] = {"clips": len(others), "stopped": others.count(True)}
        share = round(others.count(True) / len(others), 3)
        targets.append(at_most("share of other words that stop", share, _FALSE))
    return Result(figures, targets, list(trials), _METHOD)
