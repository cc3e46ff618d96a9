"""Putting one prop down, where there is room for it."""

from collections.abc import Mapping

import mujoco
import numpy as np

from nicol_core.errors import NicolError
from nicol_core.scene import TABLE_X, TABLE_Y, TABLE_Z
from nicol_drivers.sim.props import Prop

MARGIN = 0.03  # m from a prop's centre to the table's edge; any nearer, it may tip over
_TOUCH = 5e-4  # m of overlap that the physics resolves without a visible jolt


def check_place(name: str, x: float, y: float) -> None:
    """Refuses NaN too."""
    (near, far), (right, left) = (
        (round(low + MARGIN, 3), round(high - MARGIN, 3)) for low, high in (TABLE_X, TABLE_Y)
    )
    if not (near <= x <= far and right <= y <= left):
        raise NicolError(
            f"The {name} would fall off the table: x is {near} to {far}, y is {right} to {left}."
        )


def put_down(data: mujoco.MjData, props: Mapping[str, Prop], body: str, x: float, y: float) -> None:
    """Rest a prop on the table, turned as it is. `props` are by body.

    A refusal leaves `data` spoilt, so hand in a copy.
    """
    model, name = data.model, props[body].name
    joint, turn = data.joint(body), np.zeros(9)
    mujoco.mju_quat2Mat(turn, joint.qpos[3:])
    joint.qpos[:3] = x, y, TABLE_Z - (props[body].hull @ turn[6:]).min()
    joint.qvel[:] = 0
    mujoco.mj_forward(model, data)
    own = model.geom_bodyid == model.body(body).id
    for one, another in data.contact.geom[data.contact.dist < -_TOUCH].tolist():
        if own[one] or own[another]:
            other = model.geom(another if own[one] else one)
            if other.name == "table":
                continue
            obstacle = "table's frame" if other.name.startswith("frame") else "robot"
            if neighbour := props.get(model.body(other.bodyid[0]).name):
                obstacle = neighbour.name
            obstacle = f"other {name}" if obstacle == name else obstacle
            raise NicolError(f"The {name} does not fit there: the {obstacle} is in the way.")
