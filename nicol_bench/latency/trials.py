"""Talks to the running robot, and times what it does."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from nicol_bench.latency import script
from nicol_bench.latency.room import Room
from nicol_bench.result import TurnResult
from nicol_core.audio import Samples, Sound
from nicol_core.body import ARMS, Joints
from nicol_core.errors import NicolError

Trial = dict[str, Any]  # times are in seconds, and None for what did not happen

_BETWEEN = 2.5  # s after a turn, as a person takes
_UNHEARD = 20.0  # s
_ENDLESS = 300.0  # s
_LONG_SOUND = 1.5  # s
_MOVED = 0.005  # rad
_ARM_JOINTS = [name for arm in ARMS.values() for name in arm.joints]


class Timeline:
    """When each kind of thing happened."""

    def __init__(self) -> None:
        self.clock = asyncio.get_running_loop().time
        self._entries: dict[str, list[tuple[float, Any]]] = defaultdict(list)
        self._posture = np.zeros(0)

    def add(self, kind: str, value: Any = None, later: float = 0.0) -> None:
        self._entries[kind].append((self.clock() + later, value))

    def add_event(self, event: dict[str, Any]) -> None:
        self.add("event", event)
        self.add(event["event"], event)

    def add_sound(self, sound: Sound) -> None:
        if len(audible := sound.audible()):
            self.add("sound", sound.seconds, later=audible[0] / sound.rate)

    def add_joints(self, joints: Joints) -> None:
        posture = np.array([joints[name] for name in _ARM_JOINTS])
        if not len(self._posture) or np.abs(posture - self._posture).max() > _MOVED:
            self._posture = posture
            self.add("motion")

    def values(self, kind: str, since: float) -> list[Any]:
        return [value for time, value in self._entries[kind] if time >= since]

    def times(self, kind: str, since: float) -> list[float]:
        return [time for time, _ in self._entries[kind] if time >= since]

    def first(self, kind: str, since: float) -> float | None:
        return min(self.times(kind, since), default=None)


class ScriptedUser:
    def __init__(self, room: Room, log: Timeline, clips: Mapping[str, Samples]) -> None:
        self._room, self._log, self._clips = room, log, clips

    async def request(self, kind: str, text: str) -> Trial:
        log = self._log
        began, ended = self._room.speak(self._clips[text])
        await self._turn_over(began, ended)
        heard = max(log.times("heard", ended), default=None)
        written, sound = (log.first(each, heard or ended) for each in ("written", "sound"))
        if log.times("error", began) or len(log.times("heard", began)) > 1:
            return self._trial(kind, text, began)  # An apology, or a user cut short, is no answer.
        return self._trial(kind, text, began) | {
            "hearing": _between(ended, heard),
            "thinking": _between(heard, written),
            "voicing": _between(written, sound),
            "first_audio": _between(ended, sound),
            "first_motion": _between(ended, log.first("motion", ended)),
            "tokens": log.values("done", ended)[-1].get("tokens") if heard else None,
        }

    async def interruption(self, text: str) -> Trial:
        log = self._log
        asked, ended = self._room.speak(self._clips[text])
        times: Trial = {}
        if await self._during_turn(
            ended, lambda: max(log.values("sound", ended), default=0) > _LONG_SOUND
        ):
            began, ended = self._room.speak(self._clips[script.INTERRUPTION])
            await self._turn_over(asked, ended)
            silent = log.first("flush", began)
            times = {
                "silence_after_onset": _between(began, silent),
                "silence_after_recognition": _between(log.first("words", began), silent),
            }
        return self._trial("interruption", text, asked) | times

    async def stop(self) -> Trial:
        log = self._log
        asked, ended = self._room.speak(self._clips[script.LONG_MOTION])
        times: Trial = {}
        if await self._during_turn(ended, lambda: len(log.times("motion", ended)) > 5):
            began, ended = self._room.speak(self._clips[script.STOP])
            await self._turn_over(asked, ended)
            ordered, still = log.first("stop", began), max(log.times("motion", asked))
            times = {
                "standstill_after_word": _between(ended, ordered and max(still, ordered)),
                "standstill_after_recognition": _between(ordered, max(still, ordered or 0)),
            }
        return self._trial("stop", script.LONG_MOTION, asked) | times

    def _trial(self, kind: str, text: str, since: float) -> Trial:
        return {
            "kind": kind,
            "text": text,
            "turn": str(TurnResult(self._log.values("event", since))),
        }

    async def _during_turn(self, ended: float, condition: Callable[[], bool]) -> bool:
        """Whether it comes true before the turn is over."""
        await until(lambda: condition() or bool(self._log.times("done", ended)), _ENDLESS / 5)
        return condition()

    async def _turn_over(self, began: float, ended: float) -> None:
        log = self._log

        def quiet() -> bool:
            open_turns = {event["turn"] for event in log.values("heard", began)}
            open_turns -= {event["turn"] for event in log.values("done", began)}
            return not open_turns and log.clock() > max([ended, *log.times("done", 0)]) + _BETWEEN

        await until(lambda: bool(log.times("heard", ended)), ended - log.clock() + _UNHEARD)
        if not await until(quiet, _ENDLESS):
            raise NicolError(f"A turn was not over after {_ENDLESS:.0f} s.")


async def until(condition: Callable[[], bool], timeout: float) -> bool:
    clock = asyncio.get_running_loop().time
    deadline = clock() + timeout
    while not condition() and clock() < deadline:
        await asyncio.sleep(0.05)
    return condition()


def _between(start: float | None, end: float | None) -> float | None:
    return None if start is None or end is None else round(float(end - start), 3)
