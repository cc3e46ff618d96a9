"""Sight gives way to the conversation, which needs the CPU and turns the head from the table."""

import math
from collections.abc import Callable

_PATIENCE = 30.0  # s without a look; people may talk without end, or the chat manager may die
_TURNING_BACK = 0.6  # s until the head has surely begun to move


class LookSchedule:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._from, self._looked = -math.inf, clock()

    def follow(self, activity: str) -> None:
        """An action may need to see its result."""
        if activity in ("idle", "acting"):
            self._from = min(self._from, self._clock() + _TURNING_BACK)
        else:
            self._from = math.inf

    def may_look(self) -> bool:
        now = self._clock()
        if allowed := now >= min(self._from, self._looked + _PATIENCE):
            self._looked = now
        return allowed
