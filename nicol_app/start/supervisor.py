"""Starts processes, restarts them, and leaves none behind."""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import TracebackType
from typing import Self

from nicol_app.start.graph import Process
from nicol_app.start.node_logs import last_words
from nicol_core.watchdog import HUNG_SIGNAL

_GRACE = 10.0  # s between asking and killing
_STEADY = 60.0  # s of life, after which a death is taken for an accident
_LONGEST_DELAY = 30.0  # s before a process that keeps dying is tried again
_PR_SET_PDEATHSIG = 1


@dataclass
class _Child:
    process: Process
    running: subprocess.Popen[bytes] | None = None
    since: float = 0.0  # when it was started, or is to be
    delay: float = 0.0  # s after its next early death


class Supervisor:
    """The processes run inside the `with` block. Each writes to `NAME.log` in a folder."""

    def __init__(
        self, processes: Sequence[Process], logs: Path, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._children = [_Child(process) for process in processes]
        self._logs, self._clock = logs, clock

    def __enter__(self) -> Self:
        try:
            for child in self._children:
                self._start(child, "wb")
        except BaseException:
            self._stop()
            raise
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        self._stop()

    def deaths(self) -> list[str]:
        """A line for each process that has ended since the last call."""
        lines = []
        for child in self._children:
            if child.running and (status := child.running.poll()) is not None:
                with contextlib.suppress(ProcessLookupError):  # whatever it had started itself
                    os.killpg(child.running.pid, signal.SIGKILL)
                delay = child.delay if self._clock() - child.since < _STEADY else 0.0
                child.running, child.since = None, self._clock() + delay
                child.delay = min(2 * delay or 1.0, _LONGEST_DELAY)
                log = self._log(child)
                cause = f"signal {-status}." if status else "on request."
                cause = "it has hung." if status == -HUNG_SIGNAL else cause
                cause = last_words(log) if status > 0 else cause
                lines.append(f"The {child.process.name} node has ended: {cause} See {log}")
        return lines

    def revive(self) -> list[str]:
        """Starts what `deaths` has reported: at once, or later if it keeps dying. A line each."""
        lines = []
        for child in self._children:
            if not child.running and self._clock() >= child.since:
                try:
                    self._start(child, "ab")
                    lines.append(f"Restarting the {child.process.name} node.")
                except OSError as error:
                    child.since = self._clock() + _LONGEST_DELAY
                    lines.append(f"Cannot restart the {child.process.name} node yet: {error}")
        return lines

    def _log(self, child: _Child) -> Path:
        return self._logs / f"{child.process.name}.log"

    def _start(self, child: _Child, mode: str) -> None:
        prctl = ctypes.CDLL(None).prctl
        with self._log(child).open(mode) as log:
            child.running = subprocess.Popen(
                child.process.command,
                env=child.process.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                # Ctrl-C reaches only us. Should we be killed, Linux tells the child.
                # In a session of its own, autogroup scheduling would void its niceness.
                process_group=0,
                preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGTERM),
            )
        child.since = self._clock()

    def _stop(self) -> None:
        running = {child.process.name: child.running for child in self._children if child.running}
        for process in running.values():
            process.terminate()
        deadline = time.monotonic() + _GRACE
        for name, process in running.items():
            try:
                process.wait(max(0, deadline - time.monotonic()))
            except subprocess.TimeoutExpired:
                print(f"The {name} node did not end when asked; killing it.", file=sys.stderr)
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
