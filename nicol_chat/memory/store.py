"""Where the entries lie: in this process alone, or also in a file that others may share."""

import contextlib
import json
import os
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from nicol_chat.memory.entry import LIMITS, Entry, clipped, tidied
from nicol_core.errors import NicolError
from nicol_core.files import read_text

VERSION = 1
MAX_BYTES = 5_000_000
_PATIENCE = 1.0  # s for another process's write, which takes a few ms
_LAST_TIME = 32_000_000_000  # s; the year 2984


class MemoryFile:
    """Replaced whole, so that a reader or a kill meets either the old content or the new."""

    def __init__(self, path: Path) -> None:
        self.path = Path(os.path.realpath(path))  # A link to it stays one.
        self._text = ""
        self._entries: list[Entry] = []

    def read(self) -> list[Entry]:
        if not os.path.lexists(self.path):
            self._text, self._entries = "", []
            return []
        if not self.path.is_file():
            raise NicolError(f"{self.path} is not a file; choose another memory_file.")
        text = read_text(self.path, MAX_BYTES)
        if text != self._text:
            self._entries, self._text = _parse(text, self.path), text
        return self._entries

    def write(self, entries: Sequence[Entry]) -> None:
        """Write the entries. The file must be locked, and have been read."""
        lines = ",\n".join(json.dumps(vars(entry), ensure_ascii=False) for entry in entries)
        text = f'{{"version": {VERSION}, "entries": [\n{lines}\n]}}\n'
        self._replace(self.path, text)
        self._text, self._entries = text, list(entries)

    def erase(self) -> int:
        """How many entries there were. Every process with this path forgets, keeping or not."""
        with self.locked():
            count = len(self.read())  # It may be somebody's document, named by mistake.
            # The mark comes first: after a kill between the two, nobody writes old entries back.
            self._replace(self._beside("erased"), secrets.token_hex(8))
            self.path.unlink(missing_ok=True)
            self._sync_folder()
        self._text, self._entries = "", []
        return count

    def mark(self) -> bytes:
        """Changes with every erasure. Empty if there has been none."""
        try:
            return self._beside("erased").read_bytes()
        except OSError:
            return b""

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self._beside("lock"), timeout=_PATIENCE, mode=0o600):
                yield
        except Timeout:
            raise NicolError(f"Another program keeps {self.path} locked.") from None
        except OSError as error:
            raise NicolError(f"Cannot write {self.path}: {error.strerror}.") from None

    def _replace(self, target: Path, text: str) -> None:
        # Always the same name, so that the next write or erasure removes what a kill has left.
        draft = self._beside("new")
        draft.unlink(missing_ok=True)
        try:
            with open(draft, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                file.write(text.encode())
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
        self._sync_folder()

    def _sync_folder(self) -> None:
        folder = os.open(self.path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)

    def _beside(self, suffix: str) -> Path:
        return self.path.parent / f"{self.path.name}.{suffix}"


class Store:
    def __init__(self, file: MemoryFile, keep: bool) -> None:
        """Without `keep`, the file is neither read nor written, but its erasure still counts."""
        self.erasures = 0  # here or elsewhere; work that began before one is void
        self._file, self._keep = file, keep
        self._mark = file.mark()
        self._unsaved: list[Entry] = []
        self._revised: dict[str, Entry] = {}
        self.entries: list[Entry] = []
        if keep:
            self.entries = tidied(file.read())
            with file.locked():  # A folder that cannot be written is better found now.
                pass

    def add(self, entries: Sequence[Entry], revised: Sequence[Entry] = ()) -> None:
        """Each of `revised` takes the place of the entry with its id, if that is still there."""
        self.entries = _merged(self.entries, entries, {each.id: each for each in revised})
        if self._keep:
            held = {entry.id for entry in self.entries}
            self._unsaved = [each for each in (*self._unsaved, *entries) if each.id in held]
            self._revised = {e.id: e for e in (*self._revised.values(), *revised) if e.id in held}

    def sync(self) -> None:
        """Saves what is new, and learns what others have done. It can be tried again."""
        self.notice_erasure()
        if not self._keep:
            return
        if not (self._unsaved or self._revised):
            self.entries = tidied(self._file.read())
            return
        with self._file.locked():
            if self.notice_erasure():
                return
            entries = _merged(self._file.read(), self._unsaved, self._revised)
            self._file.write(entries)
        self.entries, self._unsaved, self._revised = entries, [], {}

    def notice_erasure(self) -> bool:
        mark = self._file.mark()
        if not mark or mark == self._mark:
            return False
        self._mark = mark
        self.clear()
        return True

    def clear(self) -> None:
        """Forget what this process holds, and leave the file."""
        self.entries, self._unsaved, self._revised = [], [], {}
        self.erasures += 1

    def erase(self) -> None:
        self.clear()
        if self._keep:
            self._file.erase()
            self._mark = self._file.mark()


def _merged(old: Sequence[Entry], new: Sequence[Entry], revised: dict[str, Entry]) -> list[Entry]:
    return tidied(list({e.id: revised.get(e.id, e) for e in (*old, *new)}.values()))


def _parse(text: str, path: Path) -> list[Entry]:
    advice = "It is left as it is; move it away to start afresh."
    if not text.strip():
        return []
    try:
        content = json.loads(text)
        version = content["version"]
        if isinstance(version, int) and version > VERSION:
            raise NicolError(
                f"{path} has format version {version}, and this program reads {VERSION}; "
                "update it, or choose another memory_file."
            )
        if version == VERSION and isinstance(content["entries"], list):
            return [_entry(each) for each in content["entries"]]
    except json.JSONDecodeError as error:
        raise NicolError(f"{path}, line {error.lineno}: the memory is damaged. {advice}") from None
    except (ValueError, LookupError, TypeError, RecursionError):
        pass
    raise NicolError(f"{path} is damaged, or no memory file. {advice}")


def _entry(fields: dict[str, Any]) -> Entry:
    """Raises ValueError, LookupError or TypeError for one that we cannot have written."""
    entry = Entry(**fields)
    objects = tuple((identity, name) for identity, name in entry.objects)
    texts = [entry.text, entry.about, entry.id, *entry.cues, *(name for _, name in objects)]
    texts += [identity for identity, _ in objects if not isinstance(identity, int)]
    if not (entry.kind in LIMITS and 0 <= entry.time < _LAST_TIME and "id" in fields):
        raise ValueError
    "".join(texts).encode()  # Only text can be joined, and only whole characters be written.
    text = clipped(entry.text, quotes=True)  # The file may have been edited.
    return replace(entry, text=text, cues=tuple(entry.cues), objects=objects)
