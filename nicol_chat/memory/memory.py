"""What outlasts the history: noted after each turn, summarised in idle time, told when asked."""

import asyncio
import contextlib
import logging
import re
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from nicol_chat.history import History
from nicol_chat.llm.port import Llm, LlmError
from nicol_chat.memory.deeds import deed
from nicol_chat.memory.entry import MAX_TEXT, Entry
from nicol_chat.memory.facts import statements
from nicol_chat.memory.recall import Recollection, Situation, asks, recollect
from nicol_chat.memory.scene import SceneWatch
from nicol_chat.memory.store import MemoryFile, Store
from nicol_chat.memory.summaries import BATCH, Summariser, exchange
from nicol_chat.memory.terms import clear_caches, terms
from nicol_chat.prompt import inert, perceived
from nicol_chat.settings import ChatSettings
from nicol_core.errors import NicolError
from nicol_core.paths import data_dir, user_path
from nicol_core.scene import TableObject

_LASTING = ("_store", "_erasures", "_scene", "_said", "_fresh", "_told", "_unparsed")
_LULL = 3.0  # s; a shorter silence is mostly the user drawing breath
_HURRIED = 2  # facts from each end, whose topics a question waits for if it has found nothing
_FRESH = 2  # turns that the model needs no reminder of


def memory_path(settings: ChatSettings) -> Path:
    path = user_path(settings.memory_file or str(data_dir() / "memory.json")).absolute()
    return path.parent / f"{path.stem}-avatar{path.suffix}" if settings.avatar else path


def check_memory(settings: ChatSettings) -> None:
    """Raises what a Memory with these settings would."""
    _open(settings)


def _open(settings: ChatSettings) -> Store:
    return Store(MemoryFile(memory_path(settings)), keep=settings.memory == "keep")


@dataclass(frozen=True)
class _Begun:
    """The turn that is being answered."""

    text: str = ""
    erasures: int = 0
    recalls: bool = False


class Memory:
    def __init__(self, llm: Llm, settings: ChatSettings) -> None:
        self.recalled = Recollection()  # for the running turn
        self._store, self._mode = _open(settings), settings.memory
        self._llm, self._binds = llm, settings.grammar
        self._summariser = Summariser(llm, settings.warm_up)
        self._erasures = 0  # those that the conversation knows of
        self._begun = _Begun()
        self._events: list[dict[str, Any]] = []
        self._fault = ""
        self._begin()

    def _begin(self) -> None:
        self._scene = SceneWatch()
        self._objects: Sequence[TableObject] = ()
        self._said = ""  # the robot's last sentence
        self._fresh: deque[set[str]] = deque([set()], maxlen=_FRESH + 1)  # ids, by turn
        self._told: deque[str] = deque(maxlen=100)  # notes
        self._unparsed: deque[str] = deque(maxlen=20)  # turns that may state what the rules miss
        self.recalled = Recollection()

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
        if heard and heard == self._begun.text:
            begun, self._begun = self._begun, _Begun()
        if begun.erasures != self._store.erasures:  # It belongs to what was erased meanwhile.
            return
        found = statements(heard, self._said)
        if not found and not asks(heard):
            self._unparsed.append(heard[:MAX_TEXT])
        found += [entry for each in events if each["event"] == "action" for entry in deed(each)]
        # An answer from memory holds nothing new, and would outlive a correction.
        if heard and said and event["reason"] != "failed" and not begun.recalls:
            found.append(exchange(heard, " ".join(said)))
        self._said = said[-1] if said else self._said
        self._add(found)
        if heard:
            self._fresh.append(set())

    def see(self, objects: Sequence[TableObject], whole: bool) -> None:
        if self._mode != "off":
            self._objects = objects
            self._add(self._scene.changes(objects, whole))

    async def recall(self, text: str, history: History) -> list[str]:
        """Notes for this turn's prompt."""
        self.recalled = Recollection()
        if self._mode == "off":
            return []
        await asyncio.sleep(0)  # A turn that has waited begins before the last one is followed.
        erasures = self._store.erasures
        if asks(text):
            self.recalled = await self._recollect(text, history)
            self._told.extend(map(inert, self.recalled.notes))
        if self.recalled.notes:
            history.make_room(len(text) + len(perceived(self.recalled.notes)))
        self._begun = _Begun(text, erasures, self.recalled.of_past)
        return self.recalled.notes

    async def _recollect(self, text: str, history: History) -> Recollection:
        self._sync()
        found = recollect(text, self._situation(history))
        if not (found.doubtful and self._binds and await self._llm.gives_odds()):
            return found
        # Idle time has been too short for these. What was said first and last is asked for most.
        unread = [entry for entry in found.doubtful if entry.pending]
        with contextlib.suppress(LlmError):  # The reply meets the fault, and reports it.
            for fact in dict.fromkeys([*unread[:_HURRIED], *unread[-_HURRIED:]]):
                await self._read([fact])
        return recollect(text, replace(self._situation(history), offers=False))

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
        """Has the model find the topics of one fact, or summarise some exchanges."""
        new, read = [], [replace(entry, pending=False) for entry in due]
        if due[0].kind == "fact":
            cues = await self._summariser.topics(due[0])
            read = [replace(read[0], cues=(*due[0].cues, *cues))]
        else:
            new = await self._summariser.summary(due)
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
        self._begin()
        clear_caches()

    def _due(self) -> list[Entry]:
        """The next fact to find topics for, or the next exchanges to summarise."""
        pending = [entry for entry in self._store.entries if entry.pending]
        exchanges = [entry for entry in pending if entry.kind == "exchange"][:BATCH]
        facts = [entry for entry in pending if entry.kind == "fact"]
        return facts[:1] or exchanges * (len(exchanges) == BATCH)

    def _situation(self, history: History) -> Situation:
        users, robots = history.messages[::2], history.messages[1::2]
        notes = [note for each in users for note in re.findall(r"\[(.*?)\]", each.content)]
        reported = [*history.statuses.waiting, *(note for note in notes if note not in self._told)]
        reported += self._unparsed
        # Words that got no answer may have been put into history without a turn of their own.
        reported += [u.content for u, r in zip(users, robots, strict=True) if r.content == "..."]
        return Situation(
            self._store.entries,
            set().union(*list(self._fresh)[-1 - len(users) :]),
            {each for thing in self._objects for each in terms(thing.full_name)},
            {each for text in reported for each in terms(text)},
        )

    def _add(self, entries: Sequence[Entry]) -> None:
        if entries:
            self._store.add(entries)
            self._fresh[-1] |= {e.id for e in entries if e.kind in ("scene", "exchange")}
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
