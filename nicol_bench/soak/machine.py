"""A real `nicol sim` as Linux sees it: its processes, their memory and their CPU time."""

import contextlib
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil

from nicol_app.start.node_logs import last_words
from nicol_core.errors import NicolError

_READY = "is ready at "


class Machine:
    """Returns from construction once the robot is ready."""

    def __init__(self, profile: Path, output: Path) -> None:
        command = [sys.executable, "-Pm", "nicol_app", "sim", "--no-browser", "--profile"]
        began = time.monotonic()
        with output.open("wb") as log:
            self._starter = psutil.Popen(
                [*command, str(profile)], stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        self._seen: set[psutil.Process] = set()
        try:
            while _READY not in (text := output.read_text(errors="replace")):
                if self._starter.poll() is not None:
                    raise NicolError(last_words(output).removeprefix("nicol: "))
                time.sleep(0.1)
        except BaseException:
            self.close()
            raise
        self.start_seconds = time.monotonic() - began
        self.url = text.partition(_READY)[2].split()[0].rstrip(".")

    def megabytes(self) -> float:
        """The proportional set size, in which a shared page counts once."""
        total = 0
        for process in self._processes():
            with contextlib.suppress(psutil.Error):
                total += process.memory_full_info().pss
        return round(total / 1e6, 1)

    def load(self, seconds: float) -> float:
        """The CPU load in per cent of one core, over that long."""

        def used() -> float:
            return sum(sum(process.cpu_times()[:2]) for process in self._processes())

        before = used()
        time.sleep(seconds)
        return round(100 * (used() - before) / seconds, 1)

    def close(self) -> int:
        """Presses Ctrl-C. How many of the processes that it ever had are left."""
        if self._starter.poll() is None:
            self._processes()
            self._starter.send_signal(signal.SIGINT)
            self._starter.wait()
        _, orphans = psutil.wait_procs(self._seen, timeout=2)
        for orphan in orphans:
            orphan.kill()
        return len(orphans)

    def _processes(self) -> list[psutil.Process]:
        if self._starter.poll() is not None:
            raise NicolError("The robot has ended.")
        self._seen.update(nodes := self._starter.children(recursive=True))
        return [self._starter, *nodes]
