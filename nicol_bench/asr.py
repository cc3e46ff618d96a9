"""`nicol bench asr`: what the short window costs in words, and whether noise starts a turn."""

import asyncio
import sys
import time
from collections.abc import Callable
from pathlib import Path

from jiwer import process_words

from nicol_bench.clips import hear_live, noise_files, read_clip, read_transcripts
from nicol_bench.latency.script import TABLE
from nicol_bench.result import Result, at_most
from nicol_core.audio import Sound
from nicol_core.hearing import Heard, Kind
from nicol_core.profiles import Profile
from nicol_core.settings.perception import HearingSettings
from nicol_perception.hearing.backends import open_engine
from nicol_perception.hearing.engine import FULL_WINDOW
from nicol_perception.hearing.recogniser import Recogniser
from nicol_perception.hearing.transcript import speech_in, words_of

_MOST_POINTS = 2.0
_METHOD = (
    "Word error rate in per cent, without case and punctuation. `tuned` is the path of `nicol "
    "transcribe`, and `live` that of a microphone; `full window` is the same model on each whole "
    "clip, padded to 30 s. Noise goes the live way, and counts as a turn if it gives any words."
)


def bench_asr(profile: Profile, folder: Path, noise: Path | None) -> Result:
    truths = read_transcripts(folder)
    clips = {name: read_clip(folder / name) for name in truths}
    noises = {path.name: read_clip(path) for path in noise_files(folder, noise)}
    settings = HearingSettings(**profile["asr"])
    engine = open_engine(settings)
    recogniser = Recogniser(engine, settings)

    def live(sound: Sound) -> list[Heard]:
        return asyncio.run(hear_live(recogniser, settings, sound))[0]

    ways: dict[str, Callable[[Sound], str]] = {
        "tuned": recogniser.transcribe_recording,
        "live": lambda sound: _words(live(sound), Kind.FINAL),
        "full_window": lambda sound: speech_in(engine(sound.samples, FULL_WINDOW, "")),
    }
    seconds = dict.fromkeys(ways, 0.0)
    trials = []
    for name, sound in clips.items():
        trial = {"file": name, "text": truths[name]}
        for way, transcribe in ways.items():
            began = time.perf_counter()
            trial[way] = transcribe(sound)
            seconds[way] += time.perf_counter() - began
        trials.append(trial)
        print(f"{name}: {trial['tuned']}", file=sys.stderr, flush=True)
    rates = {way: _error_rate([*truths.values()], [t[way] for t in trials]) for way in ways}
    loss = round(rates["tuned"] - rates["full_window"], 2)
    figures: dict[str, object] = {
        "word_error_rate": rates,
        "times_faster": round(seconds["full_window"] / seconds["tuned"], 2),
    }
    targets = [at_most("points over the full window", loss, _MOST_POINTS)]
    if noises:
        recogniser.names = TABLE  # A prompt makes Whisper readier to invent.
        heard = {n: _words(live(sound), Kind.PARTIAL) for n, sound in noises.items()}
        trials += [{"file": name, "text": "", "tuned": text} for name, text in heard.items()]
        turns = sum(map(bool, heard.values()))
        figures["noise"] = {"clips": len(heard), "turns": turns}
        targets.append(at_most("turns from noise", turns, 0))
    else:
        figures["noise"] = "not measured; give --noise DIR"
    return Result(figures, targets, list(trials), _METHOD)


def _error_rate(truths: list[str], guesses: list[str]) -> float:
    said, heard = ([" ".join(words_of(text)) for text in texts] for texts in (truths, guesses))
    return round(100 * process_words(said, heard).wer, 2)


def _words(reports: list[Heard], kind: Kind) -> str:
    return " ".join(heard.text for heard in reports if heard.kind is kind)
