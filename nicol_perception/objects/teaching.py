"""Works out which thing a user means by "this"."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from nicol_core.scene import Vector
from nicol_core.skills import SkillError
from nicol_perception.objects.track import Track

_POINTING, _HANDLING = 15.0, 90.0  # s for which each still says what is meant
_AT_ONCE = 1.5  # s
_AIM = 0.2  # m


@dataclass(frozen=True)
class PointingCue:
    target: Vector
    stamp: float


def meant(tracks: Sequence[Track], pointing: PointingCue | None, now: float) -> Track:
    """What was last pointed at or put down; else the only thing that has no name, or is there."""
    handled = max((track.handled for track in tracks), default=-math.inf)
    if pointing and now - pointing.stamp < _POINTING and pointing.stamp > handled - _AT_ONCE:
        away = {t: math.dist(t.sighting.position[:2], pointing.target[:2]) for t in tracks}
        near = [track for track in tracks if away[track] < _AIM]
        if not near:
            raise SkillError("I see nothing where you point. Put it on the table and let go of it.")
        # A finger is a coarse pointer, and a thing without a name is likelier to be given one.
        return min(near, key=lambda track: away[track] * (2 if track.name else 1))
    pool = [track for track in tracks if track.handled > max(now - _HANDLING, handled - _AT_ONCE)]
    pool = pool or list(tracks)
    pool = [track for track in pool if not track.name] or pool
    if not pool:
        raise SkillError("I see nothing to learn. Put it on the table and let go of it.")
    if len(pool) > 1:
        raise SkillError(
            "I cannot tell which one you mean. Point at it or move it, and say it again."
        )
    return pool[0]
