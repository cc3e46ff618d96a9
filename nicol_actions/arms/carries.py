"""The ways of one arm with its palm down: to a thing, with it, and away from it."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from nicol_actions.arms import hand
from nicol_actions.arms.hand import PalmPose
from nicol_actions.arms.passage import Obstacle, Router
from nicol_actions.arms.plan import CUPPED, FLAT, Hand, Leg, with_hand
from nicol_actions.arms.routes import checked, transit
from nicol_actions.arms.workspace import USER_ZONE, Depths, Workspace
from nicol_actions.ik import Goal, OrientationTask, PositionTask, solve
from nicol_core.body import ARMS, CARRYING, HOLLOW, Array, Side
from nicol_core.scene import TABLE_Z
from nicol_core.skills import SkillError

_REACHED, _TURNED = 0.003, 0.04  # m and rad
_GAP = 0.035  # m between the solved points of a line
_LEAST_LIFT, _MOST_LIFT = 0.09, 0.25  # m
_OVER = 0.03  # m between the hand's way and the tallest thing
_GRAZE = 0.003  # m
_BESIDE_TABLE = 0.5  # m; anything taller is no object


class OutOfReachError(SkillError):
    pass


class Carrier:
    def __init__(self, space: Workspace, router: Router | None, side: Side) -> None:
        self._space, self._router, self._side = space, router, side
        self._arm = ARMS[side]
        tops = [box.centre[2] + box.size[2] / 2 - TABLE_Z for box in space.obstacles]
        tallest = max((top for top in tops if top < _BESIDE_TABLE), default=0.0)
        self._lift = float(np.clip(tallest + _OVER, _LEAST_LIFT, _MOST_LIFT))

    def posture(self, pose: PalmPose, seed: Array | None = None) -> Array:
        """Raises OutOfReachError."""
        goals: tuple[Goal, ...] = (
            PositionTask(HOLLOW, pose.hollow, 5.0),
            *(
                OrientationTask(axis, pose.rotation @ axis, (0.6,) * 3)
                for axis in (hand.ALONG, hand.ACROSS)
            ),
        )
        seed = np.array(CARRYING[self._side]) if seed is None else seed
        posture = solve(self._space, self._arm, hand.palm(self._side), seed, goals)
        distance, angle = hand.pose(self._space, self._side).apart(pose)
        if distance > _REACHED or angle > _TURNED:
            raise OutOfReachError("That is out of my reach.")
        return posture

    def stand(self, posture: Array, fingers: Hand, touching: Collection[Obstacle]) -> None:
        """Raises ObstructedError unless the arm has room in that posture."""
        leg = Leg(with_hand(np.array([posture, posture]), fingers, fingers))
        checked(self._space, self._side, leg, dict.fromkeys(touching, math.inf))

    def reach(self, posture: Array, touching: Collection[Obstacle]) -> list[Leg]:
        """The legs that lead from rest, with the open hand coming straight down."""
        line = self._column(posture)[::-1]
        down = Leg(with_hand(line, CUPPED, CUPPED))
        allowed: Depths = dict.fromkeys(touching, math.inf)
        checked(self._space, self._side, down, allowed)
        ends = np.array(self._arm.rest), line[0]
        over = transit(self._space, self._router, self._side, ends, (FLAT, CUPPED))
        return self._joined([Leg(over), down], allowed)

    def carry(
        self, fingers: Hand, start: Array, goal: Array, touching: Collection[Obstacle] = ()
    ) -> list[Leg]:
        """The legs up, over and down, as far as either end is low. The fingers keep their grip."""
        allowed = self._leaving(start, fingers) | dict.fromkeys(touching, math.inf)
        rise, fall = self._column(start), self._column(goal)[::-1]
        up, down = (
            [checked(self._space, self._side, Leg(with_hand(line, fingers, fingers)), allowed)]
            if len(line) > 1
            else []
            for line in (rise, fall)
        )
        ends = rise[-1], fall[0]
        over = transit(self._space, self._router, self._side, ends, (fingers, fingers))
        legs = self._joined([*up, Leg(over), *down], allowed)
        return [replace(leg, moves="arm") for leg in legs]

    def withdraw(self, start: Array, fingers: Hand) -> list[Leg]:
        """Straight up from between whatever the open hand is at, and to rest."""
        allowed, line = self._leaving(start, fingers), self._column(start)
        up = [Leg(with_hand(line, fingers, fingers))] if len(line) > 1 else []
        up = [checked(self._space, self._side, leg, allowed) for leg in up]
        ends = line[-1], np.array(self._arm.rest)
        back = transit(self._space, self._router, self._side, ends, (fingers, FLAT))
        return self._joined([*up, Leg(back)], allowed)

    def _leaving(self, posture: Array, fingers: Hand) -> dict[Obstacle | str, float]:
        """It may draw away from what it is near to, but not go deeper."""
        touched = self._space.touched(self._side, np.r_[posture, fingers])
        # Between the fingers, any depth is that of the hand around a thing.
        return {
            thing: math.inf
            if isinstance(thing, Obstacle) and thing.name != USER_ZONE
            else depth + _GRAZE
            for thing, depth in touched.items()
        }

    def _column(self, posture: Array) -> Array:
        """Postures from this one straight up, until the hand is above the objects."""
        self._space.set_group(self._arm, posture)
        pose, postures = hand.pose(self._space, self._side), [posture]
        height = TABLE_Z + self._lift - self._space.lowest(self._side)
        for up in np.linspace(0, height, math.ceil(max(height, 0) / _GAP) + 1)[1:]:
            try:
                postures.append(self.posture(pose.raised(up), postures[-1]))
            except OutOfReachError:
                break
        return np.array(postures)

    def _joined(self, legs: Sequence[Leg], allowed: Depths) -> list[Leg]:
        """Join the legs without a halt between them, if the rounded corners are free too."""
        whole = Leg(np.vstack([legs[0].path, *(leg.path[1:] for leg in legs[1:])]))
        return list(legs) if self._space.obstacle(self._side, whole, allowed) else [whole]
