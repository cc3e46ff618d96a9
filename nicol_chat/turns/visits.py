"""An open day: each visitor is greeted, and leaves nothing behind for the next."""

import asyncio
from collections.abc import Callable

_ABANDONED = 120.0  # s after the last turn of a visitor whom no camera sees


class Visits:
    def __init__(
        self, greet: Callable[[], object], start_afresh: Callable[[], object], present: bool = False
    ) -> None:
        self._greet, self._start_afresh = greet, start_afresh
        self._present = present
        self._timer: asyncio.TimerHandle | None = None

    def see_user(self, present: bool) -> None:
        before, self._present = self._present, present
        if present != before:
            self._wait(False)
            (self._greet if present else self._start_afresh)()

    def follow(self, event: str) -> None:
        self._wait(event == "done" and not self._present)

    def _wait(self, waiting: bool) -> None:
        if self._timer:
            self._timer.cancel()
        loop = asyncio.get_running_loop()
        self._timer = loop.call_later(_ABANDONED, self._start_afresh) if waiting else None
