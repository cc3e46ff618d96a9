"""The postures that mean stop and pause when they are held, and the motion of a grasp.

A comparison with a keypoint that is not seen is false.
"""

import math

from nicol_core.body import SIDES, Array, Side
from nicol_core.scene import TABLE_Z, on_table
from nicol_perception.people.figure import Figure, length
from nicol_perception.people.phases import Trail

ON_TABLE = 0.11  # m above it, up to which a hand may as well be lying there

_BESIDE_HEAD = 0.19  # m from the face, past which a hand cannot touch it
_BEFORE_HEAD = 0.38  # Likewise. BlazePose puts the wrist of a hand at the mouth 0.25 m before it.
_HIGHEST, _WIDEST = 0.17, 0.35  # m above the face, and out from the shoulder
_STEEP, _LEVEL = math.radians(50), math.radians(35)
_VISIBLE_FOREARM, _VISIBLE_HAND = 0.12, 0.04  # m; anything shorter points at the camera
_BELOW_CHIN = 0.16  # m from the face
_APART = 0.25  # m between two hands that hold nothing together
_T_SIZE = 0.35  # m between the wrists
_REACH = 0.1  # m
_VAGUE = 0.08  # m short of the table, where a hand on its edge may be placed
_LONGEST_GRIP = 2.0  # s


def upright_beside_head(figure: Figure, side: Side) -> bool:
    """A hand that stands up, clear of the head, between the shoulder and the top of the head."""
    shoulder, wrist = figure.at(side, "shoulder"), figure.at(side, "wrist")
    elbow, flat_wrist, hand = (figure.flat_at(side, part) for part in ("elbow", "wrist", "hand"))
    forearm, fingers = flat_wrist - elbow, hand - flat_wrist
    outward = math.copysign(1, figure.flat_at(side, "shoulder")[0])
    aside = min(outward * (each[0] - figure.flat_face[0]) for each in (flat_wrist, hand))
    if not (aside > _BESIDE_HEAD or figure.before_face(side) > _BEFORE_HEAD):
        return False
    if wrist[2] > figure.face[2] + _HIGHEST or abs(wrist[1] - shoulder[1]) > _WIDEST:
        return False
    height = wrist[2] - shoulder[2]
    if fingers.any():
        return bool(height > -0.08 and _stands(fingers, _VISIBLE_HAND))
    # Without fingers, an outstretched arm must be too high to be pointing at the table.
    return bool(height > (-0.05 if _stands(forearm, _VISIBLE_FOREARM) else 0.08))


def upright_before_chest(figure: Figure, side: Side) -> bool:
    """Whether a hand stands upright below the chin, and clear of the other hand.

    Only fingers tell it from a hand that points.
    """
    wrist, hand = figure.flat_at(side, "wrist"), figure.flat_at(side, "hand")
    return bool(
        _stands(hand - wrist, _VISIBLE_HAND)
        and figure.at(side, "wrist")[2] - figure.at(side, "shoulder")[2] > -0.15
        and hand[1] < figure.flat_face[1] - _BELOW_CHIN
        and not length(figure.flat_at("left", "hand") - figure.flat_at("right", "hand")) < _APART
    )


def shows_pause(figure: Figure) -> bool:
    """The time-out T: a level forearm, whose hand lies on top of the other, upright hand."""
    for stem, bar in (SIDES, SIDES[::-1]):
        below, above = figure.flat_at(stem, "wrist"), figure.flat_at(bar, "wrist")
        rising, across = below - figure.flat_at(stem, "elbow"), above - figure.flat_at(bar, "elbow")
        # With the elbow at the side, the forearm points at the camera and only the hand rises.
        upright = _stands(figure.flat_at(stem, "hand") - below, _VISIBLE_HAND) or (
            length(rising) > _VISIBLE_FOREARM and _slope(rising) > _LEVEL
        )
        if (
            upright
            and length(across) > _VISIBLE_FOREARM
            and abs(_slope(across)) < _LEVEL
            and below[1] + _VISIBLE_HAND < above[1] < figure.flat_face[1]
            and length(above - below) < _T_SIZE
        ):
            return True
    return False


def grasps(trail: Trail) -> bool:
    """A reach out on to the table, a short rest there, and a flight back."""
    phases = trail.phases()
    if len(phases) < 3 or phases[-1].resting or phases[-2].duration > _LONGEST_GRIP:
        return False
    grip, now = phases[-2].figures[-1], phases[-1].figures[-1]
    there = grip.at(trail.side, "hand")
    if not on_table(there[0] - _VAGUE, there[1]) or not -0.05 < there[2] - TABLE_Z < ON_TABLE:
        return False

    def withdrawn(figure: Figure) -> bool:
        hand = figure.at(trail.side, "hand")
        seen = figure.flat_at(trail.side, "hand") - grip.flat_at(trail.side, "hand")
        nearer = length(hand - figure.centre) < length(there - grip.centre)
        return nearer and max(length(seen), length(hand - there)) > _REACH

    before = (figure for phase in phases[-4:-2] for figure in phase.figures)
    starts = [each for each in before if length(each.centre - grip.centre) < 2 * _REACH]
    low = all(each.flat_at(trail.side, "hand")[1] < 0 for each in starts)  # not just put down
    return low and withdrawn(now) and any(map(withdrawn, starts))


def _stands(limb: Array, shortest: float) -> bool:
    return length(limb) > shortest and _slope(limb) > _STEEP


def _slope(limb: Array) -> float:
    return math.atan2(limb[1], abs(limb[0]))
