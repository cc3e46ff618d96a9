"""Giving: the flat hand comes down behind an object, fingers first, and slides it to the user."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from nicol_actions.arms import hand
from nicol_actions.arms.passage import Router
from nicol_actions.arms.plan import Leg, MotionPlan, with_hand
from nicol_actions.arms.routes import NoWayError, ObstructedError, checked, transit
from nicol_actions.arms.workspace import CLEARANCE, Depths, Workspace, box_around, extent
from nicol_actions.ik import OrientationTask, PositionTask, solve
from nicol_core.body import ARMS, Array, Side
from nicol_core.scene import TABLE_X, TABLE_Y, TABLE_Z, TableObject
from nicol_core.skills import SkillError

LEAST_PUSH, _FULL_PUSH = 0.115, 0.17  # m towards the user

_HEIGHT = TABLE_Z + 0.017  # of the fingertips
_HOVER = 0.13  # m above that
_RUN_UP = CLEARANCE + 0.015  # m behind the object: the error in its position, and a finger
_EDGE = 0.05  # m of table that stay before an object
_TURNED = 0.1  # m of sliding
_GAP = 0.03  # m between the solved points of a line
_REACHED = 0.004  # m
_HEADINGS = (0.0, 0.2, -0.2, 0.4, -0.4)  # rad from x
_SHIFTS = (0.0, 0.02, -0.02)  # m of the hand to the side
_LEANS = (0.0, 0.25)  # rad of the wrist over the object, which leaves more room behind the hand
_AGAINST = _RUN_UP + CLEARANCE  # m that a hand reaches into the box of what it has pushed, at most
_SEARCHES = 2  # for a way from rest that may fail; all strokes begin in much the same place


@dataclass(frozen=True)
class Stroke:
    """The line of the fingertips on the table."""

    start: Array
    heading: Array
    least: float  # m along it
    most: float


def strokes(target: TableObject, others: Sequence[TableObject]) -> list[Stroke]:
    """The strokes along which the object meets nothing, the most promising first."""
    centre, half = np.array([*target.position[:2], _HEIGHT]), extent(target) / 2
    if centre[0] + half[0] + LEAST_PUSH > TABLE_X[1] - _EDGE:
        raise SkillError(f"The {target.name} is already on your side of the table.")
    found, blockers = [], []
    for angle in _HEADINGS:
        heading = np.array([math.cos(angle), math.sin(angle), 0.0])
        room, blocker = _room(target, others, heading)
        if room < LEAST_PUSH / heading[0]:
            blockers.append(blocker)
            continue
        behind = float(np.abs(heading) @ half) + _RUN_UP
        aside = np.array([-heading[1], heading[0], 0.0])
        for shift in _SHIFTS:
            start = centre - behind * heading + shift * aside
            stroke = Stroke(start, heading, _RUN_UP + LEAST_PUSH / heading[0], _RUN_UP + room)
            short = _FULL_PUSH - room * heading[0]
            found.append((abs(angle) + 12 * abs(shift) + 10 * short, stroke))
    if not found:
        blocker = blockers[0][0].upper() + blockers[0][1:]
        raise SkillError(f"{blocker} is in the way of the {target.name}.")
    return [stroke for _, stroke in sorted(found, key=lambda each: each[0])]


def _room(target: TableObject, others: Sequence[TableObject], heading: Array) -> tuple[float, str]:
    """How far the object can slide, in m, and what ends that."""
    steps = np.linspace(0, _FULL_PUSH / heading[0], 31)
    centres, half = target.position[:2] + steps[:, None] * heading[:2], extent(target)[:2] / 2
    off = (centres[:, 0] + half[0] > TABLE_X[1] - _EDGE) | (
        np.abs(centres[:, 1]) > TABLE_Y[1] - _EDGE
    )
    ends = [(off, "the table's edge")]
    # A long thing turns as it slides, until it may lie across its lane.
    swept = half + np.minimum(steps / _TURNED, 1)[:, None] * (half.max() - half)
    for other in others:
        # Between ellipses, since few things fill the corners of their boxes.
        apart = (centres - other.position[:2]) / (swept + extent(other)[:2] / 2 + 2 * CLEARANCE)
        gaps = np.linalg.norm(apart, 3, axis=1)
        ends.append((gaps < min(1.0, gaps[0]), box_around(other).name))
    return min(
        ((float(steps[max(met.argmax() - 1, 0)]), name) for met, name in ends if met.any()),
        default=(float(steps[-1]), ""),
    )


class Pusher:
    """Plans for one arm."""

    def __init__(
        self, space: Workspace, router: Router | None, side: Side, target: TableObject
    ) -> None:
        self._space, self._router, self._side, self._target = space, router, side, target
        self._rest = np.array(ARMS[side].rest)
        self._searches = _SEARCHES
        # Straight from rest, points under the shoulder lead the solver to a twisted wrist.
        middle = Stroke(np.array([0.55, 0.0, _HEIGHT]), np.array([1.0, 0, 0]), 0, 0)
        self._central = self._hand_at(self._rest, middle.start, middle, _LEANS[0])

    def plans(self, stroke: Stroke) -> Iterator[MotionPlan | SkillError]:
        for lean in _LEANS:
            if not self._searches:
                return
            try:
                yield self._plan(stroke, lean)
            except ObstructedError as refusal:
                self._searches -= isinstance(refusal, NoWayError)
                yield refusal
            except SkillError as refusal:
                yield refusal
                return

    def _plan(self, stroke: Stroke, lean: float) -> MotionPlan:
        space, side, name = self._space, self._side, self._target.name
        up, pushed = np.array([0, 0, _HOVER]), box_around(self._target)
        low = self._hand_at(self._central, stroke.start, stroke, lean)
        if np.linalg.norm(hand.fingertips(space, side) - stroke.start) > _REACHED:
            raise SkillError(f"The {name} is out of my reach.")
        checked(space, side, Leg(with_hand(np.array([low, low]))), {pushed: math.inf})
        push = self._line(low, stroke.most * stroke.heading, stroke, lean)
        end = hand.fingertips(space, side)
        if (travel := (end - stroke.start) @ stroke.heading) < stroke.least - _REACHED:
            raise SkillError(f"I cannot reach far enough to push the {name} to you.")
        x, y, z = (self._target.position + (travel - _RUN_UP) * stroke.heading).tolist()
        pushing = checked(
            space, side, Leg(with_hand(push), 0.5, gaze=(x, y, z)), {pushed: math.inf}
        )
        lowered = self._line(low, up - 0.01 * stroke.heading, stroke, lean)[::-1]
        there = self._from_rest(lowered, {})
        lifted = self._line(push[-1], up - 0.05 * stroke.heading, stroke, lean)[::-1]
        with space.shifted(pushed, (travel - _RUN_UP) * stroke.heading) as given:
            away = self._from_rest(lifted, {given: _AGAINST})
        back = [Leg(leg.path[::-1]) for leg in reversed(away)]
        lane = np.linspace(self._target.position, (x, y, z), 5).tolist()
        girth = float(extent(self._target)[:2].max() / 2)
        return MotionPlan(side, (*there, pushing, *back), tuple(map(tuple, lane)), girth)

    def _from_rest(self, line: Array, allowed: Depths) -> list[Leg]:
        """The legs to the top of a line and down it, without a halt if the rounded corner is free
        too.

        Only along the line may the hand come near what is `allowed`.
        """
        space, side = self._space, self._side
        direct = Leg(with_hand(np.vstack([self._rest, line])))
        if not (allowed or self._router or space.obstacle(side, direct, {})):
            return [direct]
        down = checked(space, side, Leg(with_hand(line)), allowed)
        over = transit(space, self._router, side, (self._rest, line[0]))
        whole = Leg(np.vstack([over, down.path[1:]]))
        return [Leg(over), down] if space.obstacle(side, whole, allowed) else [whole]

    def _line(self, seed: Array, shift: Array, stroke: Stroke, lean: float) -> Array:
        """Postures along a straight line of the fingertips, as far as the arm can follow it."""
        self._space.set_group(ARMS[self._side], seed)
        postures, begin = [seed], hand.fingertips(self._space, self._side)
        for point in np.linspace(begin, begin + shift, int(np.linalg.norm(shift) / _GAP) + 2)[1:]:
            posture = self._hand_at(postures[-1], point, stroke, lean)
            if np.linalg.norm(hand.fingertips(self._space, self._side) - point) > _REACHED:
                break
            postures.append(posture)
        self._space.set_group(ARMS[self._side], postures[-1])
        return np.array(postures if len(postures) > 1 else postures * 2)

    def _hand_at(self, seed: Array, point: Array, stroke: Stroke, lean: float) -> Array:
        """The row of fingertips lies level, and square to the push."""
        across = np.array([stroke.heading[1], -stroke.heading[0], 0.0])
        down = -math.sin(lean) * stroke.heading - (0.0, 0.0, math.cos(lean))
        goals = (
            PositionTask(hand.FINGERTIPS, point, 5.0),
            OrientationTask(hand.ACROSS, across, (0.4, 0.4, 0.8)),
            OrientationTask(hand.ALONG, down, (0.06 + lean,) * 3),
        )
        return solve(self._space, ARMS[self._side], hand.palm(self._side), seed, goals)
