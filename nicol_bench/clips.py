"""Folders of recordings, and playing one into the live listener."""

import csv
import dataclasses
from pathlib import Path

import numpy as np

from nicol_core.audio import SPEECH_RATE, Samples, Sound, read_sound
from nicol_core.errors import NicolError
from nicol_core.files import read_text
from nicol_core.hearing import Heard
from nicol_core.settings.perception import HearingSettings
from nicol_perception.hearing.engine import FULL_WINDOW
from nicol_perception.hearing.listener import Listener
from nicol_perception.hearing.recogniser import Recogniser
from nicol_perception.hearing.transcript import words_of
from nicol_perception.hearing.vad import FRAME, SileroVad

_MAX_TABLE = 5_000_000  # bytes
_AUDIO = (".wav", ".flac", ".ogg", ".mp3")


def read_transcripts(folder: Path) -> dict[str, str]:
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


def noise_files(folder: Path, noise: Path | None) -> list[Path]:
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


def read_clip(path: Path) -> Sound:
    try:
        with path.open("rb") as file:
            return read_sound(file, FULL_WINDOW)
    except NicolError as error:
        raise NicolError(f"{path}: {error}") from None


async def hear_live(
    recogniser: Recogniser, settings: HearingSettings, sound: Sound, acting: bool = False
) -> tuple[list[Heard], bool]:
    """What the listener reports when it has time for each frame, and whether it orders a stop."""
    reports: list[Heard] = []
    stops: list[bool] = []

    async def transcribe(samples: Samples, whole: bool) -> str:
        return recogniser.transcribe(samples, whole)

    settings = dataclasses.replace(settings, mode="open", engaged_only=False)
    listener = Listener(
        transcribe, SileroVad(), settings, reports.append, lambda: stops.append(True)
    )
    listener.robot_busy = listener.robot_acts = recogniser.expects_stop = acting
    samples = np.r_[sound.samples, np.zeros(int((settings.silence + 1) * SPEECH_RATE), np.float32)]
    for start in range(0, len(samples), FRAME):
        listener.hear(Sound(samples[start : start + FRAME], SPEECH_RATE))
        await listener.catch_up()
    return reports, bool(stops)
