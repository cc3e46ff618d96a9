"""The robot among what it must not touch, for asking what a path would come too near to."""

import contextlib
import functools
import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import mujoco
import numpy as np
from scipy.spatial import ConvexHull

from nicol_actions.arms.fingers import FingerRooms, add_finger_rooms
from nicol_actions.arms.passage import Box
from nicol_actions.arms.plan import Leg
from nicol_core.body import ARMS, HANDS, HEAD, REST, SIDES, Array, Side
from nicol_core.kinematics import LEFT_ARM, LOOSE, RIGHT_ARM, Kinematics, robot_spec
from nicol_core.scene import TABLE_Z, TableObject

Depths = Mapping[Box | str, float]  # m that an arm reaches into obstacles, and words for the rest

USER_ZONE = "your space"
CLEARANCE = 0.015  # m around an object, for the error in its position

_SMALLEST = 0.05  # m; taken for an extent that is smaller or unknown
_ARM_MARGIN, _FINGER_MARGIN = 0.008, 0.002  # m, from everything
_FINGERS = ("proximal", "middle", "tip")


def extent(thing: TableObject) -> Array:
    return np.fmax(thing.size, _SMALLEST)


def box_around(thing: TableObject) -> Box:
    x, y, z = thing.position
    length, width, height = (extent(thing) + np.multiply(CLEARANCE, (2, 2, 1))).tolist()
    height = max(height, z + thing.size[2] / 2 + CLEARANCE - TABLE_Z)  # It may lie on another.
    name = f"the {thing.name}" if thing.name else "something on the table"
    return Box(name, (x, y, TABLE_Z + height / 2), (length, width, height))


def words_for(things: Iterable[Box | str]) -> str:
    """For one of them."""
    return min(each if isinstance(each, str) else each.name for each in things)


@functools.cache
def _careful_spec() -> mujoco.MjSpec:
    spec = robot_spec()
    for body in spec.bodies:
        for geom in body.geoms:
            if geom.contype in (LEFT_ARM, RIGHT_ARM):
                geom.margin = _FINGER_MARGIN if body.name.endswith(_FINGERS) else _ARM_MARGIN
            elif geom.contype:  # What only stands still need not be held against each other.
                geom.conaffinity = LEFT_ARM | RIGHT_ARM
    for prefix in "lr":  # A folded arm can reach its own upper arm.
        upper = next(geom for geom in spec.body(f"{prefix}_link3").geoms if geom.contype)
        upper.conaffinity |= upper.contype
    add_finger_rooms(spec, _FINGER_MARGIN)
    spec.add_mesh(name="head", uservert=_head_room().ravel())
    spec.worldbody.add_geom(
        name="head", type=mujoco.mjtGeom.mjGEOM_MESH, meshname="head", contype=LOOSE, conaffinity=0
    )
    return spec


def _head_room() -> Array:
    """Points (n, 3) whose hull holds the head in any posture, since it turns while an arm moves."""
    kinematics, turns = Kinematics(), np.linspace(0, math.tau, 12, endpoint=False)
    model, data, points = kinematics.model, kinematics.data, []
    (shape,) = np.flatnonzero(
        (model.geom_bodyid == model.body("face_link").id) & (model.geom_contype > 0)
    )
    radius, half, _ = model.geom_size[shape] * (1.04, 1, 1)  # The polygon lies around the circle.
    rims = [(radius * math.cos(a), radius * math.sin(a), z) for a in turns for z in (-half, half)]
    for posture in itertools.product(*np.linspace(*kinematics.limits(HEAD.joints), 7).T):
        kinematics.set(HEAD.named(posture))
        points.append(data.geom_xpos[shape] + rims @ data.geom_xmat[shape].reshape(3, 3).T)
    cloud = np.vstack(points)
    return np.asarray(cloud[ConvexHull(cloud).vertices])


class Workspace(Kinematics):
    def __init__(self, obstacles: Sequence[Box]) -> None:
        spec = _careful_spec().copy()
        for index, box in enumerate(obstacles):
            spec.worldbody.add_body(mocap=True, pos=box.centre).add_geom(
                name=f"obstacle{index}",
                type=mujoco.mjtGeom.mjGEOM_BOX,
                size=np.divide(box.size, 2),
                contype=LOOSE,
                conaffinity=0,
            )
        super().__init__(spec)
        self._boxes = {self.model.geom(f"obstacle{i}").id: box for i, box in enumerate(obstacles)}
        self._bodies = [self.model.body(body).name for body in self.model.geom_bodyid]
        self._fingers = {side: FingerRooms(self.model, side) for side in SIDES}
        self.set(REST)

    @property
    def obstacles(self) -> tuple[Box, ...]:
        return tuple(self._boxes.values())

    @contextlib.contextmanager
    def shifted(self, box: Box, offset: Array) -> Iterator[Box]:
        """For a while, an obstacle is elsewhere."""
        geom = list(self._boxes)[index := self.obstacles.index(box)]
        self._boxes[geom] = replace(box, centre=tuple((box.centre + offset).tolist()))
        self.data.mocap_pos[index] = self._boxes[geom].centre
        try:
            yield self._boxes[geom]
        finally:
            self._boxes[geom], self.data.mocap_pos[index] = box, box.centre

    def touched(self, side: Side, posture: Array) -> Depths:
        """What an arm and its hand (13,) are too near to. Within a margin, the depth is below 0."""
        self.set_group(HANDS[side], posture[8:], update=False)
        self.set_group(ARMS[side], posture[:8])
        for each, rooms in self._fingers.items():
            rooms.fit(self.angles(HANDS[each]))
        mujoco.mj_collision(self.model, self.data)
        if not self.data.ncon:
            return {}
        own, contacts = f"{side[0]}_", self.data.contact
        found: dict[Box | str, float] = {}
        for pair, gap in zip(contacts.geom.tolist(), contacts.dist.tolist(), strict=True):
            for mine, other in (pair, pair[::-1]):
                if self._bodies[mine].startswith(own):
                    thing = self._boxes.get(other) or self._words(other, own)
                    found[thing] = max(-gap, found.get(thing, -math.inf))
        return found

    def obstacle(self, side: Side, leg: Leg, allowed: Depths) -> str | None:
        """Words for something that the arm would come too near to along a leg, if it would."""
        postures = leg.postures()
        # Coarsely first, so that a bad path costs little.
        for posture in (each for first in (7, 3, 5, 1, 0, 2, 4, 6) for each in postures[first::8]):
            depths = self.touched(side, posture).items()
            if things := [each for each, depth in depths if depth > allowed.get(each, -math.inf)]:
                return words_for(things)
        return None

    def _words(self, geom: int, own: str) -> str:
        body, shape = self._bodies[geom], self.model.geom(geom).name
        if body.startswith(("l_", "r_")):
            return "my own arm" if body.startswith(own) else "my other arm"
        if shape.startswith(("table", "frame")):
            return f"the {shape[:5]}"
        return "my head" if shape == "head" or body == "face_link" else "my body"
