"""Where the tracked objects are in a picture of the eye."""

import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np

from nicol_core.body import EYE_FRAME, Joints
from nicol_core.camera import Camera, Lens
from nicol_core.kinematics import Kinematics
from nicol_core.scene import TableObject

_CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
_LEAST_SIZE = 0.03  # m


class Boxes:
    def __init__(self) -> None:
        self._kinematics = Kinematics()

    def __call__(
        self, things: Iterable[TableObject], lens: Lens, joints: Joints
    ) -> list[dict[str, Any]]:
        """Each `box` is left, top, right and bottom, from 0 to 1."""
        body = self._kinematics
        body.set(joints)
        camera = Camera(lens, body.position(EYE_FRAME), body.rotation(EYE_FRAME))
        boxes = []
        for thing in things:
            if camera.sees(thing.position):
                corners = thing.position + _CORNERS * np.maximum(thing.size, _LEAST_SIZE)
                pixels = (camera.project(corners) / [lens.width, lens.height]).clip(0, 1)
                if np.isfinite(box := np.r_[pixels.min(axis=0), pixels.max(axis=0)]).all():
                    boxes.append({"id": thing.id, "name": thing.name, "box": box.round(3).tolist()})
        return boxes
