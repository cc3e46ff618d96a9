"""How each node is doing, in words for the page."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from nicol_app.start.node_logs import last_words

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
    "recorder": "Log and recording",
    "ros2_control": "Body",
    "sim": "Simulator",
    "sound": "Sound card",
    "speech": "Voice",
}
_ADVICE = "It is restarted by itself. If it stays down, mend the cause, or restart the robot."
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

    def lose(self, node: str, now: float) -> None:
        self.warn(node, f"It ended, and was started again.{self._cause(node)}", now)

    def report(
        self, states: Mapping[str, tuple[str, int | None]], now: float
    ) -> list[dict[str, Any]]:
        report = []
        for name, (state, pid) in states.items():
            warning, then = self._warnings.get(name, ("", now))
            note = warning if now - then < _WARNING else ""
            if state == "down":
                note = f"{_ADVICE}{self._cause(name)}"
            job = _JOBS.get(name, name)
            report.append({"name": name, "job": job, "state": state, "pid": pid, "note": note})
        return report

    def _cause(self, name: str) -> str:
        if not self._logs or name not in _JOBS:
            return " The terminal shows the cause."
        last = last_words(log := Path(self._logs) / f"{name}.log")
        return f" Its log is {log}." + (f" Its last words: “{last}”" if last else "")
