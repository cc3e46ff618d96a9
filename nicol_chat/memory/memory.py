"""What outlasts the history: noted after each turn, summarised in idle time, told when asked."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from nicol_chat.agent.history import History
from nicol_chat.memory.deeds import as_call, deed
from nicol_chat.memory.entry import Entry, clipped
from nicol_chat.memory.scene import SceneWatch
from nicol_chat.memory.search import STATED, recollect
from nicol_chat.memory.store import MemoryFile, Store
from nicol_chat.memory.summaries import BATCH, exchange, summarise
from nicol_chat.understanding.asides import Asides
from nicol_core.errors import NicolError
from nicol_core.paths import data_dir, user_path
from nicol_core.scene import TableObject
from nicol_core.settings.conversation import ChatSettings
from nicol_core.skills import Call

BUDGET = 400  # characters that a small model is told for one question
BRIEFING = 1200  # and a capable one with any turn

_LASTING = ("_store", "_erasures", "_scene")
_LULL = 3.0  # s; a shorter silence is mostly the user drawing breath
NOTHING_RECALLED = "I remember nothing about that."
_LATEST = 240  # characters of facts that the planner always knows
_LONGEST_FACT = BUDGET - len(Entry("fact", "").told)  # A longer one could never be told.
_MOST_CUES = 6


def memory_path(settings: ChatSettings) -> Path:
    path = user_path(settings.memory_file or str(data_dir() / "memory.json")).absolute()
    return path.parent / f"{path.stem}-avatar{path.suffix}" if settings.avatar else path


def check_memory(settings: ChatSettings) -> None:
    """Raises what a Memory with these settings would."""
    _open(settings)


def _open(settings: ChatSettings) -> Store:
    return Store(MemoryFile(memory_path(settings)), keep=settings.memory == "keep")


@dataclass
class _Begun:
    """The turn that is being answered."""

    text: str = ""
    erasures: int = 0
    recalls: bool = False
    facts: list[Entry] = field(default_factory=list)


class Memory:
    def __init__(self, asides: Asides, settings: ChatSettings) -> None:
        self._store, self._mode = _open(settings), settings.memory
        self._asides, self._own_server = asides, settings.warm_up
        self._erasures = 0  # those that the conversation knows of
        self._begun: list[_Begun] = []  # A turn that has waited begins before the last is followed.
        self._events: list[dict[str, Any]] = []
        self._scene = SceneWatch()
        self._fault = ""

    def begin(self, text: str) -> None:
        self._begun = [*self._begun[-1:], _Begun(text, self._store.erasures)]

    def note(self, topics: Sequence[str]) -> None:
        """The running turn states a fact. It is kept at its end, in the user's own words."""
        for turn in self._begun[-1:]:
            cues = [*(turn.facts[0].cues if turn.facts else ()), *(clipped(t, 40) for t in topics)]
            text = clipped(turn.text, _LONGEST_FACT)
            turn.facts = [Entry("fact", text, cues=tuple(cues[:_MOST_CUES]))]

    def follow(self, event: dict[str, Any]) -> None:
        """The events of one turn come together, and end with `done`."""
        if self._mode == "off":
            return
        if event["event"] != "done":
            self._events.append(event)
            return
        events, self._events = self._events, []
        heard = " ".join(each["text"] for each in events if each["event"] == "heard")
        said = [each["text"] for each in events if each["event"] == "say"]
        begun = _Begun(erasures=self._store.erasures)
        if answered := [each for each in self._begun if each.text == heard]:
            self._begun.remove(begun := answered[-1])
        if begun.erasures != self._store.erasures:  # It belongs to what was erased meanwhile.
            return
        found = [
            *begun.facts,
            *(e for each in events if each["event"] == "action" for e in deed(each)),
        ]
        # An answer from memory holds nothing new, and would outlive a correction.
        if heard and said and event["reason"] != "failed" and not begun.recalls:
            found.append(exchange(heard, " ".join(said)))
        self._add(found)

    def see(self, objects: Sequence[TableObject], whole: bool) -> None:
        if self._mode != "off":
            self._add(self._scene.changes(objects, whole))

    def recall(self, keywords: str, question: str) -> str:
        """The note for a turn that asks about the past."""
        self._sync()
        found = recollect(self._store.entries, question, BUDGET, keywords)
        for turn in self._begun[-1:]:
            turn.recalls = True
            found = found or [fact.told for fact in turn.facts]  # It is not stored yet.
        if not found:
            return NOTHING_RECALLED
        return f"I remember, oldest first: {' '.join(found)} If that does not tell, I do not know."

    def briefing(self, text: str, before: float) -> list[str]:
        """What may bear on the words, from before the time at which the history begins."""
        self._sync()
        older = [entry for entry in self._store.entries if entry.time < before]
        facts = [entry for entry in older if entry.kind in STATED]
        talk = [entry.told for entry in older if entry.kind == "exchange"][-2:]
        found = [
            *recollect(older, text, BRIEFING // 2),
            *recollect(facts, "", BRIEFING // 2),
            *talk,
        ]
        return [f"I remember: {sentence}" for sentence in dict.fromkeys(found)]

    def latest_facts(self) -> str:
        told = ""
        for entry in reversed(self._store.entries):
            if entry.kind in STATED and len(told) + len(entry.text) < _LATEST:
                told = f'"{entry.text}" {told}'
        return told.strip()

    def deeds(self) -> list[Call]:
        return [as_call(entry) for entry in self._store.entries if entry.kind == "deed"]

    def compact(self, history: History) -> None:
        """Without memory, the history is kept for as long as it fits."""
        if self._mode != "off":
            history.compact()

    async def use_idle_time(self) -> None:
        """May be cancelled at any point: each step is noted whole, or done again."""
        if not self._due():
            return
        await asyncio.sleep(_LULL)
        while due := self._due():
            await self._read(due)

    async def _read(self, due: Sequence[Entry]) -> None:
        new = await summarise(self._asides, due, in_pieces=self._own_server)
        read = [replace(entry, pending=False) for entry in due]
        self._sync()
        if due[0] in self._store.entries:  # Not erased meanwhile, nor read by another process.
            self._store.add(new, read)
            self._sync()

    def reset(self) -> None:
        """A new conversation."""
        if self._mode != "keep":
            self._store.clear()
        self._forgotten()

    def entries(self) -> list[dict[str, Any]]:
        """The oldest first."""
        self._sync()
        return listing(self._store.entries)

    def erase(self) -> None:
        """If the file cannot be erased, this process still forgets, and NicolError says why."""
        try:
            self._store.erase()
        finally:
            self._forgotten()

    def erased(self) -> bool:
        """True once after another process has erased. The conversation must then begin anew."""
        self._store.notice_erasure()
        if self._erasures == self._store.erasures:
            return False
        self._forgotten()
        return True

    def state(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in _LASTING}

    def resume(self, state: dict[str, object]) -> None:
        vars(self).update(state)

    def close(self) -> None:
        self._sync()

    def _forgotten(self) -> None:
        self._erasures = self._store.erasures
        self._scene = SceneWatch()

    def _due(self) -> list[Entry]:
        """The next exchanges to summarise."""
        exchanges = [e for e in self._store.entries if e.pending and e.kind == "exchange"][:BATCH]
        return exchanges if len(exchanges) == BATCH else []

    def _add(self, entries: Sequence[Entry]) -> None:
        if entries:
            self._store.add(entries)
            self._sync()

    def _sync(self) -> None:
        """A full disk or a damaged file ends no turn. What is unsaved is tried again later."""
        try:
            self._store.sync()
            self._fault = ""
        except NicolError as error:
            if str(error) != self._fault:
                logging.getLogger(__name__).warning("The memory is not being saved. %s", error)
            self._fault = str(error)


def listing(entries: Sequence[Entry]) -> list[dict[str, Any]]:
    return [entry.listed() for entry in sorted(entries, key=lambda entry: entry.time)]
