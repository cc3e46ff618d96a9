"""`nicol bench asr`: what the short window costs in words, and whether noise starts a turn."""

import asyncio
import csv
import dataclasses
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from jiwer import process_words

from nicol_app.bench.latency.script import TABLE
from nicol_app.bench.result import Result, at_most
from nicol_core.audio import SPEECH_RATE, Samples, Sound, read_sound
from nicol_core.errors import NicolError
from nicol_core.files import read_text
from nicol_core.hearing import Heard, Kind
from nicol_core.profiles import Profile
from nicol_perception.hearing.backends import open_engine
from nicol_perception.hearing.engine import FULL_WINDOW
from nicol_perception.hearing.listener import Listener
from nicol_perception.hearing.recogniser import Recogniser
from nicol_perception.hearing.settings import HearingSettings
from nicol_perception.hearing.transcript import speech_in, words_of
from nicol_perception.hearing.vad import FRAME, SileroVad

_MOST_POINTS = 2.0
_MAX_TABLE = 5_000_000  # bytes
_AUDIO = (".wav", ".flac", ".ogg", ".mp3")
_METHOD = (
    "Word error rate in per cent, without case and punctuation. `tuned` is the path of `nicol "
    "transcribe`, and `live` that of a microphone; `full window` is the same model on each whole "
    "clip, padded to 30 s. Noise goes the live way, and counts as a turn if it gives any words."
)


def bench_asr(profile: Profile, folder: Path, noise: Path | None) -> Result:
    truths = _transcripts(folder)
    clips = {name: _read(folder / name) for name in truths}
    noises = {path.name: _read(path) for path in _noise_files(folder, noise)}
    settings = HearingSettings(**profile["asr"])
    engine = open_engine(settings)
    recogniser = Recogniser(engine, settings)

    def live(sound: Sound) -> list[Heard]:
        return asyncio.run(_live(recogniser, settings, sound))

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


def _transcripts(folder: Path) -> dict[str, str]:
    path = next((p for p in _files(folder) if p.name.lower() == "transcripts.tsv"), None)
    if not path:
        raise NicolError(f"{folder} holds no transcripts.tsv, with the columns file and text.")
    lines = read_text(path, _MAX_TABLE).split("\n")
    try:
        rows = [
            [cell.strip() for cell in next(csv.reader([line], "excel-tab"))]
            for line in lines
            if line.strip()
        ]
    except csv.Error as error:
        raise NicolError(f"{path}: {error}.") from None
    header = [cell.lower() for cell in rows[0]] if rows else []
    if not {"file", "text"} <= set(header):
        raise NicolError(f"{path}: the first line must name the columns file and text, by tabs.")
    truths = {}
    for cells in filter(any, rows[1:]):
        row = dict(zip(header, cells, strict=False))
        if not row.get("file") or not words_of(row.get("text", "")) or row["file"] in truths:
            raise NicolError(f"{path}: each line needs a file of its own and words: {cells}.")
        truths[row["file"]] = row["text"]
    if not truths:
        raise NicolError(f"{path} lists no clip.")
    return truths


def _noise_files(folder: Path, noise: Path | None) -> list[Path]:
    beside = folder.resolve().parent / "noise"
    if not noise and not beside.is_dir():
        return []
    found = [path for path in _files(noise or beside) if path.suffix.lower() in _AUDIO]
    if noise and not found:
        raise NicolError(f"{noise} holds no WAV, FLAC, Ogg or MP3 file.")
    return found


def _files(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise NicolError(f"{folder} is not a folder.")
    return sorted(path for path in folder.iterdir() if not path.name.startswith("."))


def _read(path: Path) -> Sound:
    try:
        with path.open("rb") as file:
            return read_sound(file, FULL_WINDOW)
    except NicolError as error:
        raise NicolError(f"{path}: {error}") from None


def _error_rate(truths: list[str], guesses: list[str]) -> float:
    said, heard = ([" ".join(words_of(text)) for text in texts] for texts in (truths, guesses))
    return round(100 * process_words(said, heard).wer, 2)


async def _live(recogniser: Recogniser, settings: HearingSettings, sound: Sound) -> list[Heard]:
    """What the listener reports, when it is given time for each frame."""
    reports: list[Heard] = []

    async def transcribe(samples: Samples, whole: bool) -> str:
        return recogniser.transcribe(samples, whole)

    settings = dataclasses.replace(settings, mode="open")
    listener = Listener(transcribe, SileroVad(), settings, reports.append, lambda: None)
    samples = np.r_[sound.samples, np.zeros(int((settings.silence + 1) * SPEECH_RATE), np.float32)]
    for start in range(0, len(samples), FRAME):
        listener.hear(Sound(samples[start : start + FRAME], SPEECH_RATE))
        await listener.catch_up()
    return reports


def _words(reports: list[Heard], kind: Kind) -> str:
    return " ".join(heard.text for heard in reports if heard.kind is kind)
