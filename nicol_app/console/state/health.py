"""How each node is doing, in words for the page."""

import contextlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

_JOBS = {
    "arms": "Arms",
    "asr": "Hearing",
    "avatar": "Virtual scene",
    "camera": "User's camera",
    "chat_manager": "Conversation",
    "console": "Console",
    "coppelia": "CoppeliaSim",
    "eye": "Eye",
    "face": "Face",
    "gaze": "Gaze",
    "llm": "Language model",
    "nicol": "Body",
    "objects": "Object tracking",
    "people": "Pose and gestures",
    "ros2_control": "Body",
    "sim": "Simulator",
    "sound": "Sound card",
    "speech": "Voice",
}
_WARNING = 70.0  # s for which one is shown; a lasting fault repeats its own each minute
_LONGEST = 400  # characters


class Health:
    def __init__(self, logs: str) -> None:
        """`logs` is the folder with each node's `NAME.log`, or empty if they have none."""
        self._logs = logs
        self._warnings: dict[str, tuple[str, float]] = {}

    def warn(self, node: str, text: str, now: float) -> None:
        if node in _JOBS:
            self._warnings[node] = text[:_LONGEST], now

    def report(
        self, states: Mapping[str, tuple[str, int | None]], now: float
    ) -> list[dict[str, Any]]:
        report = []
        for name, (state, pid) in states.items():
            warning, then = self._warnings.get(name, ("", now))
            note = self._advice(name) if state == "down" else warning * (now - then < _WARNING)
            job = _JOBS.get(name, name)
            report.append({"name": name, "job": job, "state": state, "pid": pid, "note": note})
        return report

    def _advice(self, name: str) -> str:
        restart = "Press Ctrl-C in the robot's terminal, and start it again."
        if not self._logs or name not in _JOBS:
            return f"{restart} The terminal shows the cause."
        log, last = Path(self._logs) / f"{name}.log", ""
        with contextlib.suppress(OSError), log.open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - _LONGEST))
            last = file.read().decode(errors="replace").strip().rpartition("\n")[2]
        return f"{restart} {f'Its last words: “{last}” ' * bool(last)}Its log is {log}."
