"""How near a motion comes to a person."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import cdist

from nicol_actions.arms import fingers
from nicol_actions.arms.hand import fingertips, pose
from nicol_actions.arms.plan import MotionPlan
from nicol_core.kinematics import LEFT_ARM, RIGHT_ARM, Kinematics
from nicol_core.scene import Vector


class Swept:
    """The room that an arm and what it moves pass through in a plan: spheres, leg by leg."""

    def __init__(self, plan: MotionPlan, kinematics: Kinematics) -> None:
        shapes = kinematics.model.geom_contype == (LEFT_ARM if plan.side == "left" else RIGHT_ARM)
        radii, (arm, hand) = kinematics.model.geom_rbound[shapes], plan.groups
        self._legs, self.hand_way = [], []  # the second is of the fingertips
        for leg in plan.legs:
            spheres = [np.c_[plan.lane, np.full(len(plan.lane), plan.girth)]] if leg.gaze else []
            for posture in leg.postures()[::-2]:
                kinematics.set_group(hand, posture[8:], update=False)
                kinematics.set_group(arm, posture[:8])
                spheres.append(np.c_[kinematics.data.geom_xpos[shapes], radii])
                self.hand_way.append(fingertips(kinematics, plan.side))
                if leg.moves == "arm":  # It carries something.
                    spheres.append(np.r_[pose(kinematics, plan.side).hollow, plan.girth])
                if posture[8:].max() > fingers.STRAIGHT:  # They may curl in any order.
                    knuckles = map(kinematics.position, fingers.knuckles(plan.side))
                    spheres += [np.r_[knuckle, fingers.LENGTH] for knuckle in knuckles]
            self._legs.append(np.vstack(spheres))

    def distance(self, points: Sequence[Vector], first_leg: int = 0) -> float:
        """The distance from the nearest of the points to what is left of the plan, in m."""
        if not points:
            return np.inf
        rest = self._legs[first_leg:]
        return min(float((cdist(points, each[:, :3]) - each[:, 3]).min()) for each in rest)
