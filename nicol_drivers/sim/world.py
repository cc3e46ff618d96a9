"""The physics: a position-controlled robot and loose objects. It has no clock of its own."""

import copy
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import mujoco
import numpy as np

from nicol_core.body import FINGERS, HANDS, REST, SIDES, Array, Joints, Trajectory, is_cupped
from nicol_core.errors import NicolError
from nicol_core.kinematics import mimicked_joints
from nicol_core.scene import TABLE_CENTRE, TableObject, Vector
from nicol_drivers.follower import Follower
from nicol_drivers.sim.motors import NO_SLIP, motorised_spec
from nicol_drivers.sim.placing import check_place, put_down
from nicol_drivers.sim.props import Prop, add_prop, catalogue_of, prop_called, prop_of
from nicol_drivers.sim.scenes import check_count, check_scene
from nicol_drivers.sim.stage import Decor, add_stage

TIMESTEP = 0.004
_SETTLING = 0.5  # s that physics goes on after the last visible motion
_VISIBLE = 1e-3  # m or rad


@dataclass(frozen=True)
class Snapshot:
    """All that a renderer needs, safe to hand to another thread."""

    model: mujoco.MjModel  # private to renderers; a new one whenever a prop comes or goes
    qpos: Array  # a new array after each visible change

    def same_as(self, other: "Snapshot | None") -> bool:
        return other is not None and self.qpos is other.qpos


class World:
    def __init__(self, objects: list[TableObject]) -> None:
        self.decor = Decor()  # shows from the next change of scene
        self.catalogue = catalogue_of(objects)  # what can be laid by its name
        self._leaders = mimicked_joints()
        self._follower = Follower(REST)
        self._time = 0.0
        self._owed = 0.0  # s that have passed but are not yet simulated
        self._awake_until = 0.0
        self._last_moved: Array = np.zeros(0)
        self._build(objects, REST, [0.0] * len(objects))

    def set_objects(self, objects: Sequence[TableObject], yaws: list[float] | None = None) -> None:
        """Replace what lies on the table. A refused scene leaves the old one."""
        self._build(objects, self.joints(), yaws or [0.0] * len(objects))

    def add_object(self, name: str, x: float, y: float) -> str:
        """Add an object and return its id, which no other has had in this scene.

        A refused edit changes nothing.
        """
        check_count(len(self._props) + 1)
        prop = prop_called(name, self.catalogue)
        check_place(prop.name, x, y)
        identity = f"prop{self._added}"
        props = self._props | {identity: prop}
        put_down(data := self._with(props), props, identity, x, y)
        self._added += 1
        self._adopt(data, props)
        return identity

    def move_object(self, identity: str, x: float, y: float) -> None:
        check_place(self._name(identity), x, y)
        put_down(trial := copy.copy(self._data), self._props, identity, x, y)
        self._data.qpos, self._data.qvel = trial.qpos, trial.qvel
        self._wake()

    def remove_object(self, identity: str) -> None:
        self._name(identity)
        props = {body: prop for body, prop in self._props.items() if body != identity}
        self._adopt(self._with(props), props)

    def state(self) -> tuple[dict[str, Prop], Array, int, Joints]:
        """All that `resume` needs."""
        return self._props, self._data.qpos, self._added, self._follower.targets

    def resume(self, state: tuple[dict[str, Prop], Array, int, Joints]) -> None:
        """Everything stands still where it was."""
        props, qpos, self._added, targets = state
        self._follower = Follower(targets)
        (data := self._with(props)).qpos = qpos
        data.qvel = 0
        self._adopt(data, props)
        self.hold()

    def follow(self, trajectory: Trajectory) -> None:
        """Start a trajectory from the present targets. It replaces any that shares a joint."""
        self._follower.follow(trajectory, self._time)

    def hold(self, names: Collection[str] = REST.keys()) -> None:
        """End the trajectories of these joints, and keep each where it is, or its grip."""
        at = self.joints() | {name: self._follower.targets[name] for name in FINGERS}
        self._follower.hold({name: angle for name, angle in at.items() if name in names})
        self._drive()

    @property
    def asleep(self) -> bool:
        """Whether nothing moves or is about to, so `advance` has nothing to compute."""
        return not self._follower.running and self._time >= self._awake_until

    def advance(self, seconds: float) -> None:
        self._owed += seconds
        while self._owed >= TIMESTEP and not self.asleep:
            self._owed -= TIMESTEP
            self._time += TIMESTEP
            if self._follower.running:
                self._follower.advance(self._time)
                self._drive()
            mujoco.mj_step(self._model, self._data)
            if np.abs(self._data.qpos - self._last_moved).max() > _VISIBLE:
                self._last_moved = self._data.qpos.copy()
                self._awake_until = self._time + _SETTLING
        if self.asleep:
            self._owed = 0.0

    def joints(self) -> Joints:
        return dict(zip(self._names, self._data.qpos[self._addresses].tolist(), strict=True))

    def truth(self) -> list[TableObject]:
        """Where the objects really are. For scoring and display, never for perception."""
        return [
            TableObject(body, prop.name, tuple(self._data.body(body).xpos.tolist()))
            for body, prop in self._props.items()
        ]

    def poses(self) -> list[TableObject]:
        """Like `truth`, each with the attribute `orientation: w x y z`.

        One that the catalogue lists under another name also has `shape: THAT NAME`.
        """
        poses, listed = [], {prop: name for name, prop in self.catalogue.items()}
        for thing in self.truth():
            turn = " ".join(f"{part:z.4f}" for part in self._data.body(thing.id).xquat)
            name = listed.get(self._props[str(thing.id)], thing.name)
            shape = [] if name == thing.name else [f"shape: {name}"]
            poses.append(replace(thing, attributes=(f"orientation: {turn}", *shape)))
        return poses

    def boxes(self) -> list[TableObject]:
        """Like `truth`, with the centre and size of each object's box along the world's axes."""
        boxes = []
        for thing in self.truth():
            points = self.corners(thing.id)
            centre, size = (points.min(axis=0) + points.max(axis=0)) / 2, np.ptp(points, axis=0)
            boxes.append(replace(thing, position=tuple(centre.tolist()), size=tuple(size.tolist())))
        return boxes

    def corners(self, identity: str | int) -> Array:
        """The corners (n, 3) of an object's hull, in the world. For scoring, like `truth`."""
        body = self._data.body(identity)
        return np.asarray(body.xpos + self._props[str(identity)].hull @ body.xmat.reshape(3, 3).T)

    def is_hollow(self, identity: str | int) -> bool:
        return self._props[str(identity)].hollow

    def contacts(self) -> set[tuple[str, str]]:
        """The names of the bodies that touch: links, and the ids of `truth`."""
        pairs = set(map(tuple, self._model.geom_bodyid[self._data.contact.geom].tolist()))
        return {(self._bodies[one], self._bodies[other]) for one, other in pairs}

    def snapshot(self) -> Snapshot:
        return Snapshot(self._drawn_model, self._last_moved)

    def _drive(self) -> None:
        targets = self._follower.targets
        self._data.ctrl = [targets[self._leaders.get(name, name)] for name in self._driven]
        grips = any(
            is_cupped(side, targets) and max(HANDS[side].pick(targets)[1:]) > 0.1 for side in SIDES
        )
        self._model.opt.noslip_iterations = NO_SLIP if grips else 0  # It doubles a step's cost.
        self._awake_until = self._time + _SETTLING

    def _build(self, objects: Sequence[TableObject], posture: Joints, yaws: list[float]) -> None:
        check_scene(objects, self.catalogue)
        props = {f"prop{i}": prop_of(thing, self.catalogue) for i, thing in enumerate(objects)}
        places = [(*thing.position[:2], yaw) for thing, yaw in zip(objects, yaws, strict=True)]
        data = self._compile(props, places)
        for name in self._names:
            data.joint(name).qpos = posture.get(name, posture[self._leaders.get(name, name)])
        self._added = len(props)
        self._adopt(data, props)

    def _compile(self, props: dict[str, Prop], places: list[Vector]) -> mujoco.MjData:
        """A place is x, y and yaw."""
        spec = motorised_spec(TIMESTEP)
        self._names = [joint.name for joint in spec.joints]
        self._driven = [actuator.name for actuator in spec.actuators]
        add_stage(spec, self.decor)
        for (body, prop), place in zip(props.items(), places, strict=True):
            add_prop(spec, body, prop, *place)
        return mujoco.MjData(spec.compile())

    def _with(self, props: dict[str, Prop]) -> mujoco.MjData:
        """A world with these props. What both have keeps its place and its speed."""
        data = self._compile(props, [(*TABLE_CENTRE[:2], 0.0)] * len(props))
        for name in (*self._names, *(props.keys() & self._props.keys())):
            new, old = data.joint(name), self._data.joint(name)
            new.qpos, new.qvel = old.qpos, old.qvel
        return data

    def _adopt(self, data: mujoco.MjData, props: dict[str, Prop]) -> None:
        self._model, self._data, self._props = data.model, data, props
        self._drawn_model = copy.copy(self._model)
        self._bodies = [self._model.body(index).name for index in range(self._model.nbody)]
        self._addresses = [self._model.joint(name).qposadr[0] for name in self._names]
        self._wake()

    def _wake(self) -> None:
        self._drive()
        mujoco.mj_forward(self._model, self._data)
        self._last_moved = self._data.qpos.copy()

    def _name(self, identity: str) -> str:
        if identity not in self._props:
            raise NicolError(f"There is no object with the id {identity!r} on the table.")
        return self._props[identity].name
