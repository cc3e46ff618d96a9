"""What the robot is busy with, for its face and gaze to show."""

import contextlib
from collections.abc import Callable, Iterator

from nicol_chat.turns.events import Event
from nicol_core.body import Activity
from nicol_core.hearing import only_says_stop


class ActivityTracker:
    def __init__(self, show: Callable[[Activity], None]) -> None:
        self._show = show
        self._shown: Activity | None = None
        self._turn: int | None = None
        self._doing: Activity = "thinking"  # in that turn; it stays between two steps
        self._acting = self._voice = False
        self._update()

    def hear_voice(self, audible: bool) -> None:
        self._voice = audible
        self._update()

    def begin(self, turn: int) -> None:
        """A turn that answers no words has no `heard` to tell of it."""
        self._turn, self._doing = turn, "thinking"
        self._update()

    def follow(self, event: Event) -> None:
        if event["event"] == "heard" and not only_says_stop(event["text"]):
            self.begin(event["turn"])
        elif event["event"] == "done" and event["turn"] == self._turn:
            self._turn = None
        self._update()

    def speak(self) -> None:
        if not self._acting:
            self._doing = "speaking"
        self._update()

    @contextlib.contextmanager
    def acting(self) -> Iterator[None]:
        self._acting, self._doing = True, "acting"
        self._update()
        try:
            yield
        finally:
            self._acting = False

    def _update(self) -> None:
        activity = self._doing if self._turn else "listening" if self._voice else "idle"
        if activity != self._shown:
            self._shown = activity
            self._show(activity)
