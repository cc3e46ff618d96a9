"""What a hand holds, and how its fingers tell."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nicol_actions.arms import hand
from nicol_actions.arms.grasps import Grasp, grasp_in_place
from nicol_core.body import SIDES, Body, Joints, is_cupped
from nicol_core.kinematics import Kinematics
from nicol_core.restart_state import RestartState
from nicol_core.scene import HELD, TableObject
from nicol_core.shape import Shape

UNKNOWN = "unknown"  # the id of a thing that was in the hand at the start

_BLOCKED = 0.07  # rad by which a finger that presses on something falls short of its target
_CURLED = 0.15  # rad
_CARRIED = 0.03  # m between two reports of a held thing


@dataclass(frozen=True)
class Grip:
    thing: TableObject  # as it lay when it was taken
    grasp: Grasp
    lifted: bool = False  # Until then the fingers are only closing.
    offered: bool = False  # It has been brought to where it is to be let go.

    def shape_in(self, kinematics: Kinematics) -> Shape:
        """Where the thing is in that posture, if it has not shifted in the fingers."""
        pose, shape = hand.pose(kinematics, self.grasp.side), self.grasp.held
        turn = pose.rotation @ self.grasp.pose.rotation.T
        x, y, z = pose.position + turn @ (shape.centre - self.grasp.pose.position)
        return shape.resting_at(x, y, z - shape.size[2] / 2, math.atan2(turn[1, 0], turn[0, 0]))

    def is_felt(self, joints: Joints) -> bool:
        short = np.subtract(self.grasp.closed, hand.motors(joints, self.grasp.side))[1:]
        return bool(short.max() > _BLOCKED)


class GripState:
    """The one thing that is held, and where things lay before the robot moved them.

    It outlasts a restart. `tell` is given a thing when it is taken, carried or let go.
    """

    def __init__(
        self, body: Body, tell: Callable[[TableObject], object], keep: RestartState
    ) -> None:
        self._body, self._tell, self._saved = body, tell, keep
        self._kinematics = Kinematics()
        self._told: TableObject | None = None
        self.grip: Grip | None = None
        self.origins: dict[str | int, TableObject] = {}
        self._remembers = bool(kept := keep.recall())
        if kept:
            self.grip, self.origins = kept

    def felt(self) -> Grip | None:
        """The grip, if the fingers still hold what they have lifted."""
        joints = self._body.joints()
        if not self._remembers:
            self._discover(joints)
        if not (self.grip and self.grip.lifted):
            return None
        thing, shape = self.grip.thing, self.shape_now(self.grip)
        if not (self._body.dry_run or self.grip.is_felt(joints)):
            self.let_go(self.dropped(self.grip))
        elif not self._told or math.dist(self._told.position, shape.centre) > _CARRIED:
            self._told = thing.put(shape, HELD + self.grip.grasp.side)
            self._report(self._told)
        return self.grip

    def shape_now(self, grip: Grip) -> Shape:
        self._kinematics.set(self._body.joints())
        return grip.shape_in(self._kinematics)

    def dropped(self, grip: Grip) -> TableObject:
        """The thing as it would lie if it fell straight down from the hand now."""
        shape = self.shape_now(grip)
        return grip.thing.put(shape.resting_at(*shape.centre[:2], grip.thing.solid.bottom))

    def take(self, grip: Grip | None) -> None:
        self.grip, self._remembers = grip, True
        self._saved.save((self.grip, self.origins))

    def let_go(self, thing: TableObject) -> None:
        """`thing` is where it is expected to come to rest."""
        self.take(None)
        self._told = None
        self._report(thing)

    def note_origin(self, thing: TableObject) -> None:
        self.origins[thing.id] = thing
        self.take(self.grip)

    def _report(self, thing: TableObject) -> None:
        if not self._body.dry_run:
            self._tell(thing)

    def _discover(self, joints: Joints) -> None:
        """A hand that is found closed may hold something from an earlier run."""
        self.take(None)
        self._kinematics.set(joints)
        for side in SIDES:
            motors = hand.motors(joints, side)
            if is_cupped(side, joints) and max(motors[1:]) > _CURLED:
                grasp = grasp_in_place(side, hand.pose(self._kinematics, side), motors)
                thing = TableObject(UNKNOWN, "thing", (0, 0, 0)).put(grasp.held)
                self.take(Grip(thing, grasp, lifted=True))
