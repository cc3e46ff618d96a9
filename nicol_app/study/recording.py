"""The audio and video of a conversation, in files beside its log."""

import contextlib
import itertools
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from nicol_app.study.journal import Journal
from nicol_app.study.soundtrack import Soundtrack
from nicol_app.study.videotrack import Videotrack
from nicol_core.audio import Sound

_RESERVE = 200_000_000  # bytes that are left for the log, the memory and everybody else


class Recording:
    """After a fault of the disk, it stores nothing more until the next conversation."""

    def __init__(self, journal: Journal, warn: Callable[[str], None]) -> None:
        self._journal, self._warn = journal, warn
        self._sounds: dict[str, Soundtrack] = {}
        self._videos: dict[str, Videotrack] = {}
        self._failed = self._warned = False

    def hear(self, sound: Sound) -> None:
        with self._bearing_faults():
            if log := self._log():
                self._soundtrack(log, "microphone").hear(sound, self._journal.now)

    def play(self, sound: Sound) -> None:
        with self._bearing_faults():
            if log := self._log():
                self._soundtrack(log, "voice").play(sound, self._journal.now)

    def fall_silent(self) -> None:
        with self._bearing_faults():
            if voice := self._sounds.get("voice"):
                voice.cut(self._journal.now)

    def see(self, camera: str, rgb: NDArray[np.uint8], age: float) -> None:
        """A picture from before this conversation is the last one's, and is left out."""
        time = round(self._journal.now - age, 3)
        with self._bearing_faults():
            if time < 0 or not (log := self._log()):
                return
            if camera not in self._videos:  # A file cannot be continued after a restart.
                parts = (log.with_suffix(f".{camera}-{n}.mkv") for n in itertools.count(1))
                path = next(part for part in parts if not part.exists())
                self._videos[camera] = Videotrack(path, rgb.shape, time)
                self._journal.note("media", track=camera, file=path.name, start=time)
            self._videos[camera].add(rgb, time)

    def close(self) -> None:
        """Ends this conversation's files."""
        for tracks in (self._sounds, self._videos):
            while tracks:
                tracks.popitem()[1].close()
        self._failed = False

    def _log(self) -> Path | None:
        log = None if self._failed else self._journal.file()
        if log and shutil.disk_usage(log.parent).free < _RESERVE:
            raise OSError(0, f"Less than {_RESERVE // 10**6} MB are free in {log.parent}")
        return log

    def _soundtrack(self, log: Path, name: str) -> Soundtrack:
        if name not in self._sounds:
            self._sounds[name] = Soundtrack(path := log.with_suffix(f".{name}.wav"))
            self._journal.note("media", track=name, file=path.name, start=0.0)
        return self._sounds[name]

    @contextlib.contextmanager
    def _bearing_faults(self) -> Iterator[None]:
        try:
            yield
        except (OSError, av.FFmpegError) as error:
            self.close()
            self._failed = True
            self._journal.note("gap", reason="media")
            if not self._warned:
                self._warned = True
                self._warn(
                    f"The recording has stopped: {error.strerror}. The conversation goes on, and "
                    "the next one is recorded if it can be."
                )
