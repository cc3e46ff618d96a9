"""The room that a curled finger may take.

One tendon bends its three joints. Measurements disagree on which gives first, and on how far they
bend in all, but none exceeds the model's sum. So the room holds every posture up to that sum.
"""

import itertools
import math

import mujoco
import numpy as np
from scipy.spatial import ConvexHull

from nicol_core.body import HANDS, SIDES, Array, Side
from nicol_core.kinematics import Kinematics, mimicked_joints

LENGTH = 0.08  # m from a knuckle to the skin of its fingertip, at most
STRAIGHT = 0.02  # rad of a motor, up to which the finger's own shapes are checked alone

_FINGERS = "TIMRL"
_PARTS = ("proximal", "middle", "tip")
_CURLS = (0.05, 0.1, 0.2, 0.4, 0.8, math.pi / 2)  # rad of a motor; each has a hull
_SAMPLES = 7  # along each joint
_RADIUS = 0.011  # m; a finger's, and what lies between two samples
_SKIN = _RADIUS * np.array([p for p in itertools.product((-1, 0, 1), repeat=3) if any(p)])
_SKIN *= _RADIUS / np.linalg.norm(_SKIN, axis=1, keepdims=True)


def knuckles(side: Side) -> list[str]:
    return [f"{side[0]}_{finger}proximal" for finger in _FINGERS]


def add_finger_rooms(spec: mujoco.MjSpec, margin: float) -> None:
    """A hull for each finger and curl, fixed to the link that bears the finger."""
    kinematics = Kinematics()
    for side, finger in itertools.product(SIDES, _FINGERS):
        knuckle = spec.body(f"{side[0]}_{finger}proximal")
        shape = next(geom for geom in knuckle.geoms if geom.contype)
        for curl in _CURLS:
            name = _name(side, finger, curl)
            spec.add_mesh(name=name, uservert=_hull(kinematics, side, finger, curl).ravel())
            knuckle.parent.add_geom(
                name=name,
                type=mujoco.mjtGeom.mjGEOM_MESH,
                meshname=name,
                contype=shape.contype,
                conaffinity=shape.conaffinity,
                margin=margin,
            )


class FingerRooms:
    """Lets only those hulls of a model collide that fit a hand's motors."""

    def __init__(self, model: mujoco.MjModel, side: Side) -> None:
        rooms, leaders = list(itertools.product(_FINGERS, _CURLS)), mimicked_joints()
        joints = [f"{side[0]}_joint{finger}1" for finger, _ in rooms]
        self._model = model
        self._geoms = np.array([model.geom(_name(side, *room)).id for room in rooms])
        self._motors = [HANDS[side].joints.index(leaders.get(name, name)) for name in joints]
        self._above = np.tile([STRAIGHT, *_CURLS[:-1]], len(_FINGERS))
        self._up_to = np.tile([*_CURLS[:-1], math.inf], len(_FINGERS))
        self._masks = model.geom_contype[self._geoms], model.geom_conaffinity[self._geoms]

    def fit(self, motors: Array) -> None:
        curls = motors[self._motors]
        used = (self._above < curls) & (curls <= self._up_to)
        self._model.geom_contype[self._geoms] = np.where(used, self._masks[0], 0)
        self._model.geom_conaffinity[self._geoms] = np.where(used, self._masks[1], 0)


def _name(side: Side, finger: str, curl: float) -> str:
    return f"{side[0]}_{finger}_room{curl:.2f}"


def _hull(kinematics: Kinematics, side: Side, finger: str, curl: float) -> Array:
    """The finger's corners (n, 3), in the frame of the link that bears the finger."""
    model, data = kinematics.model, kinematics.data
    links = [model.body(f"{side[0]}_{finger}{part}") for part in _PARTS]
    addresses = [model.jnt_qposadr[link.jntadr[0]] for link in links]
    tip = model.geom(links[-1].geomadr[0] + links[-1].geomnum[0] - 1).id
    most, bones = min(3 * curl, math.pi / 2), []
    for angles in itertools.product(np.linspace(0, most, _SAMPLES), repeat=3):
        data.qpos[addresses] = np.multiply(angles, min(1, 3 * curl / (sum(angles) or 1)))
        mujoco.mj_kinematics(model, data)
        bones += [*(data.xpos[link.id].copy() for link in links), data.geom_xpos[tip].copy()]
    base = model.body(links[0].parentid[0]).name
    local = (np.array(bones) - kinematics.position(base)) @ kinematics.rotation(base)
    outline = local[ConvexHull(local, qhull_options="QJ").vertices]
    cloud = (outline[:, None] + _SKIN).reshape(-1, 3)
    return np.asarray(cloud[ConvexHull(cloud).vertices])
