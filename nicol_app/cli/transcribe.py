"""`nicol transcribe`: recordings to text."""

import sys
from collections.abc import Sequence
from pathlib import Path

from nicol_core.audio import read_sound
from nicol_core.errors import NicolError
from nicol_core.profiles import Profile
from nicol_core.settings.perception import HearingSettings
from nicol_perception.hearing.backends import open_engine
from nicol_perception.hearing.recogniser import Recogniser

_LONGEST = 600.0  # s


def run_transcribe(profile: Profile, paths: Sequence[Path]) -> int:
    """The exit status. A refused file gets an empty line, so lines and files stay paired."""
    settings, recogniser, status = HearingSettings(**profile["asr"]), None, 0
    for path in paths:
        try:
            with path.open("rb") as file:
                sound = read_sound(file, _LONGEST)
        except (OSError, NicolError) as error:
            print(f"nicol: {path}: {getattr(error, 'strerror', error)}", file=sys.stderr)
            print(flush=True)
            status = 1
            continue
        recogniser = recogniser or Recogniser(open_engine(settings), settings)
        print(recogniser.transcribe_recording(sound), flush=True)
    return status
