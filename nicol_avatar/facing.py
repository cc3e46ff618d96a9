"""Which way a thing faces, in the words of the viewer."""

import math

from nicol_avatar.solids import Array

_BEARINGS = (
    "away from me",
    "away and to the left",
    "to the left",
    "towards me and to the left",
    "towards me",
    "towards me and to the right",
    "to the right",
    "away and to the right",
)
_LEVEL = 3  # degrees


def describe_facing(rotation: Array, heading: float) -> str:
    """Words such as `points to the left and 30 degrees up`. Its columns are front, left and top."""
    (x, _, _), (y, _, _), (z, left_z, top_z) = rotation.tolist()
    climb = round(math.degrees(math.atan2(z, math.hypot(x, y))))
    slope = "up" if climb > 0 else "down"
    if abs(climb) > 90 - _LEVEL:
        return f"points straight {slope}"
    words = [f"points {_BEARINGS[round((math.atan2(y, x) - heading) / (math.pi / 4)) % 8]}"]
    if abs(climb) >= _LEVEL:
        words.append(f"{abs(climb)} degrees {slope}")
    bank = round(math.degrees(math.atan2(left_z, top_z)))
    if abs(bank) > 180 - _LEVEL:
        words.append("upside down")
    elif abs(bank) >= _LEVEL:
        words.append(f"rolled {abs(bank)} degrees to its {'right' if bank > 0 else 'left'}")
    return " and ".join(words)
