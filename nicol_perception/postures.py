"""Recent joint states, to tell the posture in which a frame was taken."""

import bisect
import math
from collections import deque
from statistics import fmean

from nicol_core.body import HEAD, Joints

_KEPT = 5.0  # s
_MOST_KEPT = 20_000
_FRESH = 1.0  # s after the last state, for which it is still believed
_JITTER = 0.015  # rad that the reading of a joint at rest may be off
_DRIFT = 0.003  # rad between the means of the two halves of a standstill


class Postures:
    def __init__(self) -> None:
        self._states: deque[tuple[float, Joints]] = deque(maxlen=_MOST_KEPT)

    def add(self, stamp: float, joints: Joints) -> None:
        """A state may name only some joints, give NaN for others, and arrive a little late."""
        joints = {name: angle for name, angle in joints.items() if math.isfinite(angle)}
        last, known = self._states[-1] if self._states else (stamp, {})
        if stamp < last - _FRESH:  # The clock was set back.
            self._states.clear()
            last = stamp
        self._states.append((max(stamp, last), known | joints))
        while self._states[0][0] < stamp - _KEPT:
            self._states.popleft()

    def covers(self, stamp: float) -> bool:
        """Whether a state from that time or later has arrived."""
        return bool(self._states) and self._states[-1][0] >= stamp

    def at(self, stamp: float) -> Joints | None:
        """Interpolated; None if the head's posture at that time is unknown."""
        index = bisect.bisect_right(self._states, stamp, key=lambda state: state[0])
        if not index:
            return None
        since, before = self._states[index - 1]
        if stamp - since > _FRESH or not before.keys() >= set(HEAD.joints):
            return None
        if index == len(self._states):
            return before
        until, after = self._states[index]
        share = (stamp - since) / (until - since)
        return {name: angle + share * (after[name] - angle) for name, angle in before.items()}

    def still(self, stamp: float, seconds: float, joints: tuple[str, ...]) -> bool:
        """Whether those joints kept their angles for that long before the stamp."""
        for name, angles in self._angles(stamp, seconds).items():
            if name in joints:
                half, mean = len(angles) // 2, fmean(angles)
                drift = abs(fmean(angles[:half]) - fmean(angles[-half:]))
                if not (drift < _DRIFT and all(abs(each - mean) < _JITTER for each in angles)):
                    return False
        return self.at(stamp) is not None and self._states[0][0] <= stamp - seconds

    def mean(self, stamp: float, seconds: float) -> Joints:
        """The mean posture over that long before the stamp, which evens out the jitter of a
        standstill.
        """
        means = {name: fmean(angles) for name, angles in self._angles(stamp, seconds).items()}
        return {name: mean for name, mean in means.items() if not math.isnan(mean)}

    def _angles(self, stamp: float, seconds: float) -> dict[str, list[float]]:
        """The angles of each joint that is known at the stamp; NaN while it was not."""
        first, last = self.at(stamp - seconds) or {}, self.at(stamp) or {}
        between = [state for time, state in self._states if stamp - seconds < time < stamp]
        states = [first, *between, last]
        return {name: [state.get(name, math.nan) for state in states] for name in last}
