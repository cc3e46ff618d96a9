"""Writes each conversation into a log of its own. No fault of the disk gets out of here."""

import contextlib
import json
import math
import os
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from nicol_app.study import logfile
from nicol_app.study.format import FORMAT, VERSION, Entry, write_things
from nicol_app.study.preparation import made_folder
from nicol_chat.llm.client import KEY_VARIABLE
from nicol_core.restart_state import RestartState
from nicol_core.scene import TableObject
from nicol_core.settings.conversation import LogSettings

_MOVED = 0.01  # m; less is the tremor of perception
_MOST_EARLY = 100  # records from before the first turn
_SHORTEST_KEY = 8  # characters; a shorter one is a placeholder, and may well be a word


@dataclass
class _Log:
    began: float  # on the clock, which all processes of a machine share
    date: datetime = field(default_factory=lambda: datetime.now().astimezone())
    path: Path | None = None  # until there is something to log
    gap: str = ""  # why lines are missing, if that is still to be written
    session: str = ""  # the chat manager's id for the conversation
    labels: dict[str, str] = field(default_factory=dict)  # participant, condition and persona
    turns: set[int] = field(default_factory=set)  # that have not ended


class Journal:
    def __init__(
        self,
        settings: LogSettings,
        warn: Callable[[str], None],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        """After a restart of its node, it goes on in the same file."""
        self._folder, self._about = made_folder(settings), json.loads(settings.about or "{}")
        self._warn, self._clock, self._saved = warn, clock, RestartState("recorder")
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        self._log: _Log = self._saved.recall() or _Log(clock())
        self._earlier = _Log(clock())
        self._states: dict[str, Entry] = {}  # each as it is now
        self._unwritten: set[str] = set()  # of those
        self._early: deque[Entry] = deque(maxlen=_MOST_EARLY)
        self._table: Sequence[TableObject] | None = None  # as last logged
        self._truth: Sequence[TableObject] | None = None
        self._warned = False
        if self._log.path:
            self._log.gap = "restart"
            with contextlib.suppress(OSError):  # The first write meets it too, and tells.
                logfile.drop_torn_line(self._log.path)

    @property
    def now(self) -> float:
        """Seconds since this conversation began."""
        return round(self._clock() - self._log.began, 3)

    def file(self) -> Path | None:
        """This conversation's, which is made now if need be. None if that fails."""
        if not self._log.path:
            self._write([])
        return self._log.path

    def event(self, event: Entry) -> None:
        turn, kind = event["turn"], event["event"]
        # A reset ends the running turn and those that wait, but their last events follow it.
        late = turn in self._earlier.turns and kind != "heard"
        late |= kind == "done" and not self._log.path and not self._log.gap
        log = self._earlier if late else self._log
        (log.turns.discard if kind == "done" else log.turns.add)(turn)
        entry = event | {"at": round(self._clock() - log.began, 3)}
        if log is self._log:
            self._write([entry])
        elif log.path:
            with contextlib.suppress(OSError):
                logfile.append(log.path, [self._masked(entry)])

    def note(self, record: str, **keys: Any) -> None:
        """Something that has happened. It is no reason to begin a file."""
        entry = {"record": record, "at": self.now, **keys}
        if self._log.path:
            self._write([entry])
        else:
            self._early.append(entry)

    def state(self, record: str, urgent: bool = True, **keys: Any) -> None:
        """How something is from now on. Unless `urgent`, the last one before a line suffices."""
        entry = {"record": record, "at": self.now, **keys}
        if self._states.get(record, {}) | {"at": entry["at"]} != entry:
            self._states[record] = entry
            self._unwritten.add(record)
            if urgent and self._log.path:
                self._write([])

    def see_table(self, things: Sequence[TableObject]) -> None:
        if self._table is None or _differ(self._table, things):
            self._table = things
            self.state("objects", objects=write_things(things))

    def see_truth(self, things: Sequence[TableObject]) -> None:
        """A simulator's attribute is the orientation, which creeps even at rest."""
        places = [replace(thing, attributes=()) for thing in things]
        if self._truth is None or _differ(self._truth, places):
            self._truth = places
            self.state("truth", urgent=False, objects=write_things(things))

    def reset(self) -> None:
        """The next line begins a new log."""
        self.note("reset")
        self._earlier, self._log = self._log, _Log(self._clock())
        self._states = {record: entry | {"at": 0.0} for record, entry in self._states.items()}
        self._unwritten = set(self._states)
        self._early.clear()
        self._saved.save(self._log)

    def starts_another(self, session: str) -> bool:
        return self._log.session not in ("", session)

    def label(self, session: str, participant: str, condition: str, persona: str) -> None:
        """Set the labels for the first line of this conversation's log."""
        self._log.session = session
        self._log.labels = {"participant": participant, "condition": condition, "persona": persona}
        self._saved.save(self._log)

    def close(self) -> None:
        self.note("end")

    def _write(self, entries: list[Entry]) -> None:
        log = self._log
        waiting = [*(self._states[record] for record in sorted(self._unwritten)), *self._early]
        gap = [{"record": "gap", "at": self.now, "reason": log.gap}] if log.gap else []
        lines = sorted([*waiting, *gap], key=lambda entry: entry["at"]) + entries
        try:
            if not log.path:
                stem = f"{log.date:%Y-%m-%d_%H-%M-%S}"
                log.path = logfile.create(self._folder, stem, self._masked(self._header()))
                self._saved.save(log)
            logfile.append(log.path, map(self._masked, lines))
        except OSError as error:
            log.gap = "disk"
            if not self._warned:
                self._warned = True
                self._warn(
                    f"Cannot write the log in {self._folder}: {error.strerror}. The conversation "
                    "goes on, and is logged again once that is mended."
                )
            return
        log.gap = ""
        self._unwritten.clear()
        self._early.clear()

    def _header(self) -> Entry:
        began = self._log.date.isoformat(timespec="milliseconds")
        start = {"format": FORMAT, "version": VERSION, "record": "start", "at": 0.0}
        return {**start, "began": began, **self._log.labels, **self._about}

    def _masked(self, value: Any) -> Any:
        """A user may paste the key, and a server may repeat it."""
        if isinstance(value, dict):
            return {key: self._masked(each) for key, each in value.items()}
        if isinstance(value, list):
            return [self._masked(each) for each in value]
        if isinstance(value, str) and len(self._key) >= _SHORTEST_KEY:
            return value.replace(self._key, "***")
        return value


def _differ(before: Sequence[TableObject], now: Sequence[TableObject]) -> bool:
    return len(before) != len(now) or any(
        (old.id, old.name, old.attributes) != (new.id, new.name, new.attributes)
        or math.dist(old.position, new.position) > _MOVED
        for old, new in zip(before, now, strict=True)
    )
