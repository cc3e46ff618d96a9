"""Where a push has left its object. After a stop, the hand may hide that from the eye."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nicol_actions.arms.hand import fingertips
from nicol_actions.arms.plan import MotionPlan
from nicol_core.body import ARMS, Joints
from nicol_core.kinematics import Kinematics
from nicol_core.scene import TableObject

_SAME = 0.02  # m between two looks at what has not moved


class Pushed:
    def __init__(self, target: TableObject, plan: MotionPlan, kinematics: Kinematics) -> None:
        self._before = self._now = target
        self._plan, self._kinematics = plan, kinematics
        stroke = next(leg for leg in plan.legs if leg.gaze)
        kinematics.set_group(ARMS[plan.side], stroke.path[-1, :8])
        self._end = fingertips(kinematics, plan.side)

    def follow(self, joints: Joints) -> None:
        """During the stroke, the object is as far from the end of its lane as the hand is."""
        self._kinematics.set(joints)
        first, last = np.array(self._plan.lane)[[0, -1]]
        left = math.dist(fingertips(self._kinematics, self._plan.side), self._end)
        position = last + min(left / math.dist(first, last), 1.0) * (first - last)
        self._now = replace(self._before, position=tuple(position.tolist()))

    def beside(self, plan: MotionPlan) -> MotionPlan:
        """Another plan, which knows where the object was left."""
        return replace(plan, lane=(self._now.position,), girth=self._plan.girth)

    def among(self, seen: Sequence[TableObject]) -> list[TableObject]:
        """The table, with this estimate unless the object has been seen to have moved."""
        others = [each for each in seen if each.id != self._before.id]
        news = [
            each
            for each in seen
            if each.id == self._before.id
            and math.dist(each.position, self._before.position) > _SAME
        ]
        return others + (news or [self._now])
