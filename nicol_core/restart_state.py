"""What a node leaves for its successor, should it be restarted. None of it outlasts the run."""

import atexit
import contextlib
import fcntl
import logging
import os
import pickle
import shutil
import tempfile
from pathlib import Path
from typing import Any

_VARIABLE = "NICOL_RUN"
_PREFIX = "nicol-run-"


def begin_run() -> dict[str, str]:
    """The nodes' environment. Its folder is private, in memory, and goes with this process."""
    places = (os.environ.get("XDG_RUNTIME_DIR", ""), "/dev/shm", tempfile.gettempdir())
    parent = Path(next(place for place in places if os.access(place, os.W_OK)))
    for old in parent.glob(f"{_PREFIX}*/held"):  # of a starter that was killed
        with contextlib.suppress(OSError), old.open("rb") as held:
            fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(old.parent)
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent))
    fcntl.flock(os.open(folder / "new", os.O_CREAT), fcntl.LOCK_EX)
    (folder / "new").rename(folder / "held")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return {_VARIABLE: str(folder)}


class RestartState:
    """One value. A node that no starter has started keeps nothing."""

    def __init__(self, name: str) -> None:
        folder = os.environ.get(_VARIABLE)
        self._file = Path(folder, name) if folder else None

    def recall(self) -> Any:
        """The saved value, or None at the first start."""
        if not (self._file and self._file.is_file()):
            return None
        return pickle.loads(self._file.read_bytes())

    def save(self, value: object) -> None:
        if not self._file:
            return
        try:
            (new := self._file.with_suffix(".new")).write_bytes(pickle.dumps(value))
            new.replace(self._file)
        except OSError as error:
            logging.getLogger(__name__).warning("A restart would lose state: %s", error)
            self._file.unlink(missing_ok=True)  # Stale state may hold what has since been erased.
