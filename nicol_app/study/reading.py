"""Reads a log of this release or any before it."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from nicol_app.study.format import FORMAT, VERSION, Entry, read_things, require
from nicol_core.errors import NicolError
from nicol_core.files import read_text
from nicol_core.scene import TableObject

MAX_BYTES = 100_000_000

# What a replay relies on. Any other key, event or record is passed over.
_EVENTS: dict[str, dict[str, type | list[type]]] = {
    "heard": {"text": str},
    "say": {"text": str},
    "thought": {"text": str},
    "error": {"text": str},
    "rejected": {"text": str, "reason": str},
    "action": {"name": str, "args": [str], "object_ids": list, "ok": bool, "message": str},
    "done": {"reason": str},
}
_RECORDS: dict[str, dict[str, type | list[type]]] = {
    "objects": {"objects": [dict]},
    "truth": {"objects": [dict]},
    "status": {"text": str},
    "gesture": {"name": str, "object_ids": [str]},
    "operator": {"enabled": bool},
    "gap": {"reason": str},
}


@dataclass(frozen=True)
class LoggedSituation:
    objects: tuple[TableObject, ...] | None = None  # as perceived
    truth: tuple[TableObject, ...] | None = None  # in a simulation
    operated: bool = False


@dataclass(frozen=True)
class LoggedTurn:
    situation: LoggedSituation  # as it began
    events: list[Entry] = field(default_factory=list)

    @property
    def number(self) -> int:
        return int(self.events[0]["turn"])

    @property
    def at(self) -> float:
        return float(self.events[0]["at"])

    @property
    def began(self) -> float:
        """When the user's input ended, or the reply was sent."""
        return self.at - float(self.events[0]["t"])

    @property
    def author(self) -> str:
        """`model`, `operator`, `agent` or `nobody`. Early logs do not say, but show it."""
        if self.heard and self.situation.operated and not self.done.get("timings", {}).get("asked"):
            return "nobody"
        if isinstance(by := self.done.get("by"), str):
            return by
        return "model" if self.heard or "asked" in self.done.get("timings", {}) else "operator"

    @property
    def heard(self) -> str:
        return str(next((e["text"] for e in self.events if e["event"] == "heard"), ""))

    @property
    def done(self) -> Entry:
        """The turn's `done` event; empty if the log breaks off before that."""
        return next((event for event in self.events if event["event"] == "done"), {})


@dataclass(frozen=True)
class Log:
    path: Path
    header: Entry
    turns: list[LoggedTurn]
    senses: list[Entry]  # the statuses and gestures

    def setting(self, node: str, key: str) -> object:
        """A logged setting, or None if the log does not have it."""
        return self.header.get("settings", {}).get(node, {}).get(key)


def read_log(path: Path, warn: Callable[[str], None]) -> Log:
    """`warn` is told what is missing from a log that can still be used."""
    lines = read_text(path, MAX_BYTES).split("\n")
    reader = _Reader()
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            entry = json.loads(line)
        except (ValueError, RecursionError):
            if reader.header and number == len(lines):
                warn(f"{path}, line {number}: the log breaks off in this line, which is left out.")
                break
            entry = None
        try:
            if reader.take(entry) == "gap" and entry["reason"] != "media":
                warn(f"{path}, line {number}: lines may be missing here ({entry['reason']!r}).")
        except NicolError as error:
            raise NicolError(f"{path}, line {number}: {error}") from None
    if not reader.header:
        raise NicolError(f"{path} is empty.")
    return Log(path, reader.header, reader.turns, reader.senses)


class _Reader:
    def __init__(self) -> None:
        self.header: Entry = {}
        self.turns: list[LoggedTurn] = []
        self.senses: list[Entry] = []
        self._running: dict[int, LoggedTurn] = {}
        self._situation = LoggedSituation()

    def take(self, entry: object) -> str:
        """The kind of record, if it is one."""
        if not self.header:
            self.header = _header(entry)
            return ""
        if not isinstance(entry, dict):
            raise NicolError("this is no JSON object.")
        if "format" in entry:
            raise NicolError("a second log begins here; give each its own file.")
        require(entry, at=float)
        if "event" in entry:
            self._event(entry)
            return ""
        require(entry, record=str)
        require(entry, **_RECORDS.get(entry["record"], {}))
        match entry["record"]:
            case "objects":
                self._situation = replace(self._situation, objects=read_things(entry["objects"]))
            case "truth":
                self._situation = replace(self._situation, truth=read_things(entry["objects"]))
            case "operator":
                self._situation = replace(self._situation, operated=entry["enabled"])
            case "status" | "gesture":
                self.senses.append(entry)
        return str(entry["record"])

    def _event(self, event: Entry) -> None:
        require(event, event=str, turn=int, t=float)
        if (kind := event["event"]) not in _EVENTS:
            return
        require(event, **_EVENTS[kind])
        require({"timings": {}, "labels": []} | event, timings=dict, labels=[str])
        # A chat manager that was restarted may use a number again.
        if kind == "heard" or event["turn"] not in self._running:
            self.turns.append(turn := LoggedTurn(self._situation))
            self._running[event["turn"]] = turn
        self._running[event["turn"]].events.append(event)
        if kind == "done":
            del self._running[event["turn"]]


def _header(entry: object) -> Entry:
    if not isinstance(entry, dict) or entry.get("format") != FORMAT:
        raise NicolError("this is not the first line of a log, such as --log DIR writes.")
    require(entry, version=int)
    if entry["version"] > VERSION:
        raise NicolError(
            f"the log has format version {entry['version']}, and this release reads up to "
            f"{VERSION}; update nicol_chat."
        )
    require({"settings": {}} | entry, settings=dict)
    if not all(isinstance(section, dict) for section in entry.get("settings", {}).values()):
        raise NicolError('"settings" must have an object for each node.')
    return entry
