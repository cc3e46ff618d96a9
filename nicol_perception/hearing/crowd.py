"""Tells a visitor's voice from a room full of talk: by who is seen, and by how loud it is."""

import math
from collections import deque
from collections.abc import Callable, Mapping

import numpy as np

from nicol_core.audio import Samples
from nicol_core.scene import Vector
from nicol_perception.hearing.utterances import STEP

_BLOCK = round(0.5 / STEP)  # frames, of which the loudest stands for all
_REMEMBERED = 120  # blocks
_ROOM = 80  # the percentile of the blocks that counts as the room's level
_MARGIN = 2.0  # times that level, which is 6 dB
_HOLD = round(0.25 / STEP)  # frames for which a loud one lets softer ones pass
_GLANCE = 3.0  # s for which a visitor may turn away
_FACING = math.cos(math.radians(65))


def faces_robot(keypoints: Mapping[str, Vector]) -> bool:
    """Whether the shoulders face the robot. Without both, it is assumed."""
    if not {"left_shoulder", "right_shoulder"} <= keypoints.keys():
        return True
    left, right = np.array([keypoints["left_shoulder"], keypoints["right_shoulder"]])[:, :2]
    (x, y), to_robot = left - right, -(left + right) / 2
    return bool(np.dot([y, -x], to_robot) >= _FACING * math.hypot(x, y) * math.hypot(*to_robot))


class Crowd:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._until = -math.inf  # for so long, someone is engaged
        self._room: deque[float] = deque(maxlen=_REMEMBERED)
        self._block: list[float] = []
        self._recent: deque[float] = deque(maxlen=_HOLD)
        self._threshold = 0.0

    @property
    def engaged(self) -> bool:
        return self._clock() < self._until

    def see(self, present: bool, facing: bool) -> None:
        latest = self._clock() + _GLANCE if present else -math.inf
        self._until = math.inf if present and facing else min(self._until, latest)

    def stands_out(self, frame: Samples, robot_busy: bool) -> bool:
        """Whether a frame is louder than the room.

        Call it with every frame, since it learns the room from them.
        """
        level = float(np.sqrt(np.mean(np.square(frame))))
        self._recent.append(level)
        self._block.append(level)
        if len(self._block) == _BLOCK:
            peak, self._block = max(self._block), []
            # Neither the visitor nor what is left of the robot's echo is the room.
            if not robot_busy and (not self.engaged or peak < self._threshold):
                self._room.append(peak)
                self._threshold = _MARGIN * float(np.percentile(self._room, _ROOM))
        return max(self._recent) > self._threshold
