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
from scipy.spatial.transform import Rotation

from nicol_actions.arms.fingers import FingerRooms, add_finger_rooms
from nicol_actions.arms.hand import PalmPose, palm, pose
from nicol_actions.arms.passage import Obstacle
from nicol_actions.arms.plan import Leg
from nicol_core.body import ARMS, HANDS, HEAD, REST, SIDES, Array, Joints, Side
from nicol_core.kinematics import LEFT_ARM, LOOSE, RIGHT_ARM, Kinematics, robot_spec
from nicol_core.scene import TABLE_Z, TableObject
from nicol_core.shape import Shape

Depths = Mapping[
    Obstacle | str, float
]  # m that an arm reaches into obstacles, and words for the rest

USER_ZONE = "your space"
CLEARANCE = 0.015  # m around an object, for the error in its position

_SNUG = 0.011  # m around a shape, which is known better than a box
_CIRCULAR = 0.01  # m by which a round shape may be longer than wide, and count as a cylinder
_LOAD_ROOM = 0.5  # m; MuJoCo bounds a shape by the size that it was compiled with
_LOAD_HOVER = 0.012  # m of the underside of a held thing that may touch
_CUPPED_DEPTH = 0.085  # m from the palm down to the thumb
_SMALLEST = 0.05  # m; taken for an extent that is smaller or unknown
_ARM_MARGIN, _FINGER_MARGIN = 0.008, 0.002  # m, from everything
_KINDS = (mujoco.mjtGeom.mjGEOM_BOX, mujoco.mjtGeom.mjGEOM_CYLINDER)
_FINGERS = ("proximal", "middle", "tip")


def extent(thing: TableObject) -> Array:
    return np.fmax(thing.size, _SMALLEST)


def box_around(thing: TableObject) -> Obstacle:
    x, y, z = thing.position
    length, width, height = (extent(thing) + np.multiply(CLEARANCE, (2, 2, 1))).tolist()
    height = max(height, z + thing.size[2] / 2 + CLEARANCE - TABLE_Z)  # It may lie on another.
    name = f"the {thing.name}" if thing.name else "something on the table"
    return Obstacle(name, (x, y, TABLE_Z + height / 2), (length, width, height))


def snug_box(thing: TableObject) -> Obstacle:
    """A tight box, for a hand that works between things."""
    shape, name = thing.solid, box_around(thing).name
    (x, y, _), height = shape.centre, shape.top + _SNUG / 2 - TABLE_Z
    length, width = (side + 2 * _SNUG for side in shape.size[:2])
    if _is_cylinder(shape):
        return Obstacle(
            name, (x, y, TABLE_Z + height / 2), (max(length, width),) * 2 + (height,), round=True
        )
    return Obstacle(name, (x, y, TABLE_Z + height / 2), (length, width, height), shape.heading)


def _is_cylinder(shape: Shape) -> bool:
    return shape.round and abs(shape.size[0] - shape.size[1]) < _CIRCULAR


def _half_sizes(size: Sequence[float] | Array, cylinder: bool) -> Array:
    """Half of each size, as MuJoCo takes them."""
    return np.divide((max(size[:2]), size[2], 0) if cylinder else size, 2)


def words_for(things: Iterable[Obstacle | str]) -> str:
    """The words for one of the things."""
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
    for side in SIDES:
        skin = next(geom for geom in spec.body(palm(side)).geoms if geom.contype)
        load = spec.body(palm(side)).add_body(name=f"{side[0]}_load", pos=[0.01, 0, 0])
        for kind in _KINDS:
            load.add_geom(
                type=kind, size=[_LOAD_ROOM] * 3, contype=skin.contype, conaffinity=skin.conaffinity
            )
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
    def __init__(
        self, obstacles: Sequence[Obstacle], home: Joints = REST, grasping: bool = False
    ) -> None:
        """While `grasping`, fingers are taken to curl evenly: what they hold fills their room."""
        spec = _careful_spec().copy()
        for index, box in enumerate(obstacles):
            turn = [math.cos(box.heading / 2), 0, 0, math.sin(box.heading / 2)]
            spec.worldbody.add_body(mocap=True, pos=box.centre, quat=turn).add_geom(
                name=f"obstacle{index}",
                type=_KINDS[box.round],
                size=_half_sizes(box.size, box.round),
                contype=LOOSE,
                conaffinity=0,
            )
        super().__init__(spec)
        self._boxes = {self.model.geom(f"obstacle{i}").id: box for i, box in enumerate(obstacles)}
        self._bodies = [self.model.body(body).name for body in self.model.geom_bodyid]
        self._fingers = {side: FingerRooms(self.model, side) for side in SIDES}
        self._home, self._grasping = home, grasping
        for side in SIDES:
            self._unload(side)
        self.reset()

    def reset(self) -> None:
        self.set(self._home)

    def load(self, side: Side, palm_pose: PalmPose, shape: Shape) -> None:
        """From now on, the hand holds what has that shape when the palm has that pose."""
        body, cylinder = self.model.body(f"{side[0]}_load"), _is_cylinder(shape)
        centre = np.add(shape.centre, (0, 0, _LOAD_HOVER / 2))
        size = np.maximum(np.subtract(shape.size, (0, 0, _LOAD_HOVER)), _LOAD_HOVER / 2)
        turn = palm_pose.rotation.T @ Rotation.from_euler("z", shape.heading).as_matrix()
        body.pos = (centre - palm_pose.position) @ palm_pose.rotation
        body.quat = Rotation.from_matrix(turn).as_quat(scalar_first=True)
        geom = self.model.geom(body.geomadr[0] + cylinder)
        geom.size = _half_sizes(size, cylinder)
        geom.rbound = np.linalg.norm(size) / 2
        geom.contype = self.model.body_contype[body.id]
        geom.conaffinity = self.model.body_conaffinity[body.id]

    @contextlib.contextmanager
    def loaded(self, side: Side, palm_pose: PalmPose, shape: Shape) -> Iterator[None]:
        self.load(side, palm_pose, shape)
        try:
            yield
        finally:
            self._unload(side)

    def lowest(self, side: Side) -> float:
        """The height of the cupped hand's thumb, or of the underside of what it holds."""
        heights = [pose(self, side).position[2] - _CUPPED_DEPTH]
        first = self.model.body(f"{side[0]}_load").geomadr[0]
        for geom, upright in ((first, 2), (first + 1, 1)):
            if self.model.geom_contype[geom]:
                heights.append(self.data.geom_xpos[geom, 2] - self.model.geom_size[geom, upright])
        return float(min(heights))

    def _unload(self, side: Side) -> None:
        geoms = self.model.geom_bodyid == self.model.body(f"{side[0]}_load").id
        self.model.geom_contype[geoms] = self.model.geom_conaffinity[geoms] = 0

    @property
    def obstacles(self) -> tuple[Obstacle, ...]:
        return tuple(self._boxes.values())

    @contextlib.contextmanager
    def shifted(self, box: Obstacle, offset: Array) -> Iterator[Obstacle]:
        """Move an obstacle for the length of a `with` block."""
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
            angles = self.angles(HANDS[each])
            rooms.fit(np.zeros_like(angles) if self._grasping else angles)
        mujoco.mj_collision(self.model, self.data)
        if not self.data.ncon:
            return {}
        own, contacts = f"{side[0]}_", self.data.contact
        found: dict[Obstacle | str, float] = {}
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
