"""Reads one person's gestures, each once, from a stream of outlines."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from nicol_core.body import SIDES, Array, Side
from nicol_core.gestures import Name
from nicol_core.scene import TableObject
from nicol_perception.people.figure import Figure, Outline, known
from nicol_perception.people.phases import Trail
from nicol_perception.people.pointing import Aim, aim
from nicol_perception.people.signs import grasps, shows_pause
from nicol_perception.people.smoothing import Smoother
from nicol_perception.people.stops import StopSign
from nicol_perception.people.waves import raised, waving

_HOLD = 0.6  # s for which a posture is held
_HOLD_AFTER_WAVE = 1.5  # s; a hand that has waved lingers
_OVER = 1.0  # s without a gesture, after which the next one is another
_WAVE_OVER = 1.5  # s without a raised hand in flight
_POINT_AGAIN = 1.0  # s
_SETTLE = 2.0  # s after pointing or waving, in which a hand that moves grasps nothing
_STALL = (0.5, 1.5)  # s between two frames on a busy machine, which end no gesture


@dataclass(frozen=True)
class Gesture:
    name: Name
    aim: Aim | None = None


class GestureReader:
    def __init__(self) -> None:
        self.figure: Figure | None = None
        self._smooth = Smoother()
        self._trails = [Trail(side) for side in SIDES]
        self._stops = [StopSign(trail) for trail in self._trails]
        self._used: Side = "right"
        self._going_on: dict[Name, float] = {}  # when each last showed
        self._waved = self._pointed = -math.inf  # when

    @property
    def hand(self) -> Array | None:
        """The one that is being used."""
        if self.figure and known(hand := self.figure.at(self._used, "hand")):
            return hand
        return None

    def read(
        self, time: float, seen: Outline, objects: Sequence[TableObject] = (), busy: bool = False
    ) -> list[Gesture]:
        """`busy`: the robot speaks or acts."""
        if self.figure and _STALL[0] < (stall := time - self.figure.time) < _STALL[1]:
            self._going_on = {name: last + stall for name, last in self._going_on.items()}
        self.figure = figure = self._smooth(time, seen)
        for trail in self._trails:
            trail.add(figure)
        held = [trail for trail in self._trails if trail.held >= _HOLD]
        pause = sum(trail.placed for trail in held) == len(SIDES) and shows_pause(figure)
        wave = self._waves(figure)
        for sign in self._stops:
            sign.add(figure, busy, wave or "wave" in self._going_on)
        stopping = [sign.trail for sign in self._stops if sign.trail in held and sign.shows(figure)]
        hold = _HOLD_AFTER_WAVE if time - self._waved < _HOLD_AFTER_WAVE else _HOLD
        showing: dict[Name, bool] = {
            "stop": not pause and any(trail.held >= hold for trail in stopping),
            "pause": pause,
            "wave": wave,
            "grasp": time - max(self._pointed, self._waved) > _SETTLE
            and any(map(grasps, self._trails)),
        }
        found = [
            Gesture(name) for name, shows in showing.items() if self._begins(name, shows, time)
        ]
        free = [trail.side for trail in held if trail.placed and not (pause or stopping)]
        aims = {side: aim(figure, side, objects) for side in free}
        pointing = [side for side in aims if aims[side]]
        self._choose_hand(figure, pointing or [t.side for t in self._trails if t.flying])
        if pointing and time - self._pointed >= _POINT_AGAIN:
            self._pointed = time
            found.append(Gesture("point", aims[self._used]))
        return found

    def _waves(self, figure: Figure) -> bool:
        if "wave" in self._going_on:
            shows = any(trail.flying and raised(figure, trail.side) for trail in self._trails)
        else:
            shows = waving(self._trails)
        if shows:
            self._waved = figure.time
        return shows

    def _begins(self, name: Name, shows: bool, time: float) -> bool:
        begins = shows and name not in self._going_on
        if shows:
            self._going_on[name] = time
        elif time - self._going_on.get(name, time) > (_WAVE_OVER if name == "wave" else _OVER):
            del self._going_on[name]
        return begins

    def _choose_hand(self, figure: Figure, busy: list[Side]) -> None:
        seen = [side for side in SIDES if known(figure.at(side, "hand"))]
        choice = [side for side in busy if side in seen] or seen
        if choice and self._used not in choice:
            self._used = choice[0]
