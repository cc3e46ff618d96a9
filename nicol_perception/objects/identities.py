"""Ids that outlast a restart of the node, so that "it" in the conversation still means the same."""

import math
from collections.abc import Sequence

from nicol_core.restart_state import RestartState
from nicol_core.scene import TableObject, Vector

_SAME_PLACE = 0.05  # m


class Identities:
    def __init__(self, keep: RestartState) -> None:
        self._saved = keep
        self._noted: tuple[int, Sequence[TableObject]] = keep.recall() or (0, ())
        self._count, self._earlier = self._noted[0], list(self._noted[1])

    def __call__(self, name: str, position: Vector) -> str:
        """A new track's id: that of what lay there under that name before, or else a new one."""
        for thing in self._earlier:
            if thing.name == name and math.dist(thing.position, position) < _SAME_PLACE:
                self._earlier.remove(thing)
                return str(thing.id)
        self._count += 1
        return str(self._count)

    def note(self, things: Sequence[TableObject]) -> None:
        """The table, before anyone is told of it."""
        if (self._count, things) != self._noted:
            self._noted = self._count, things
            self._saved.save(self._noted)
