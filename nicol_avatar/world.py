"""The state of a virtual scene, and what the avatar sees of it. It knows no time."""

import dataclasses
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

import numpy as np

from nicol_avatar.facing import describe_facing
from nicol_avatar.floor import Floor, extent
from nicol_avatar.layout import EYE_HEIGHT, AvatarPose, Place, Scene, Thing
from nicol_avatar.sight import AvatarSight
from nicol_avatar.solids import WALL, Array, Mask, Solids, yaw
from nicol_core.scene import TableObject, Vector
from nicol_core.view import PLACE, AvatarView

_HERE = 0.75  # m within which a point of interest is where the avatar is, and not a way to go


@dataclass(frozen=True, eq=False)
class ThingState:
    """Where a thing is now, and what has been done to it."""

    position: Array  # of its centre
    rotation: Array  # (3, 3); its columns are the thing's front, left and top
    scale: float = 1.0  # from its size in the scene file
    on: str = ""  # the id of what it rests on


class AvatarWorld:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.things = {thing.id: thing for thing in scene.things}
        self.places = {place.id: place for place in scene.places}
        self.index = {identity: index for index, identity in enumerate(self.things)}
        self.states = {
            thing.id: ThingState(np.array(thing.position), yaw(thing.heading), on=thing.on)
            for thing in scene.things
        }
        self.pose = scene.start
        self.held = ""  # an id
        self.solids = Solids.of(scene)
        self.edges = extent(scene, self.solids)
        self.on_change: Callable[[], None] = lambda: None
        self._described = [self._describe(thing) for thing in scene.things]

    @property
    def eye(self) -> Array:
        return np.array([self.pose.x, self.pose.y, EYE_HEIGHT])

    def state(self) -> tuple[dict[str, ThingState], AvatarPose, str]:
        """All that `resume` needs."""
        return self.states, self.pose, self.held

    def resume(self, state: tuple[dict[str, ThingState], AvatarPose, str]) -> None:
        states, self.pose, self.held = state
        for identity in states.keys() & self.things.keys():
            self.put(identity, states[identity])

    def view(self) -> AvatarView:
        sight = AvatarSight(self.solids, self.eye, self.pose.heading, self.around())
        seen = [*sight.things().tolist(), *([self.index[self.held]] if self.held else [])]
        objects = [self._seen(index) for index in seen]
        places = [p for p in self.scene.places if math.dist(p.at, self.eye[:2]) > _HERE]
        # A place has no body for furniture to hide.
        sight = AvatarSight(self.solids, self.eye, self.pose.heading, self.solids.owner == WALL)
        spots = np.reshape([(*place.at, EYE_HEIGHT) for place in places], (-1, 3))
        objects += [self.object(places[index].id) for index in sight.points(spots)]
        return AvatarView(_vector(self.eye), self.pose.heading, tuple(objects), self.held)

    def object(self, identity: str) -> TableObject:
        """A thing or a place as a view would give it, whether it is visible or not."""
        if place := self.places.get(identity):
            attributes = (PLACE, *place.attributes)
            return TableObject(place.id, place.name, (*place.at, 0.0), attributes=attributes)
        return self._seen(self.index[identity])

    def called(self, item: Thing | Place) -> str:
        """Its name for speech, such as `the red cube`."""
        colour = self.object(item.id).colour
        adds = colour and colour not in item.name.lower().split()
        return f"the {colour} {item.name}" if adds else f"the {item.name}"

    def bounds(self, item: Thing | Place) -> tuple[Array, Array]:
        if isinstance(item, Place):
            return np.array([*item.at, 0.0]), np.array([*item.at, 0.0])
        return self.solids.bounds(self.index[item.id])

    def around(self) -> Mask:
        """Every part but those of what is held."""
        return np.asarray(self.solids.owner != self.index.get(self.held))

    def floor(self) -> Floor:
        return Floor(self.solids, self.edges, self.index.get(self.held))

    def riders(self, identity: str) -> list[str]:
        """What rests on a thing, and on that in turn, from the bottom up."""
        carried: dict[str, list[str]] = {}
        for each, state in self.states.items():
            carried.setdefault(state.on, []).append(each)
        found = list(carried.get(identity, ()))
        for each in found:
            found += carried.get(each, ())
        return sorted(found, key=lambda each: self.solids.lows[self.index[each], 2])

    def cast(self, direction: Array) -> tuple[str, float] | None:
        """What a ray from the eyes meets, in words, and after how many metres."""
        rows = np.flatnonzero(self.around())
        distances = self.solids.hits(rows, self.eye, direction[None])
        found = []
        if np.isfinite(distances).any():
            owner = self.solids.owner[rows[distances.argmin()]]
            thing = self.scene.things[owner] if owner != WALL else None
            what = f"{self.called(thing)} ({thing.id})" if thing else "a wall"
            found.append((what, float(distances.min())))
        if direction[2] < -1e-3:
            found.append(("the floor", EYE_HEIGHT / -direction[2]))
        if direction[2] > 1e-3 and self.scene.ceiling:
            found.append(("the ceiling", (self.scene.height - EYE_HEIGHT) / direction[2]))
        return min(found, key=lambda each: each[1], default=None)

    def stand(self, pose: AvatarPose) -> None:
        """What is held comes along."""
        turned = yaw(pose.heading - self.pose.heading)
        self.pose = dataclasses.replace(pose, heading=math.remainder(pose.heading, math.tau))
        if self.held:
            state = self.states[self.held]
            self.put(
                self.held, ThingState(self.hand(self.held), turned @ state.rotation, state.scale)
            )
        self.on_change()

    def hand(self, identity: str) -> Array:
        """Where a thing is held: low on the right of the picture, and the larger the farther."""
        size = 2 * self.radius(identity)
        forward, left, up = gaze_axes(self.pose).T
        return np.asarray(self.eye + (0.3 + 1.5 * size) * (forward - 0.5 * left - 0.33 * up))

    def radius(self, identity: str) -> float:
        """The radius of a thing about its centre, whichever way it is turned."""
        index, solids = self.index[identity], self.solids
        rows = solids.rows(index)
        offsets = np.linalg.norm(solids.centre[rows] - self.states[identity].position, axis=1)
        return float((offsets + np.linalg.norm(solids.half[rows], axis=1)).max())

    def put(self, identity: str, state: ThingState) -> None:
        index = self.index[identity]
        self.states[identity] = state
        self.solids.put(index, state.position, state.rotation, state.scale)
        self._described[index] = self._describe(self.things[identity])
        self.on_change()

    def _describe(self, thing: Thing) -> TableObject:
        """All that does not depend on the viewer."""
        state, (low, high) = self.states[thing.id], self.bounds(thing)
        attributes = [*thing.attributes, *([f"on: {state.on}"] if state.on else [])]
        if not thing.takeable:
            attributes.append("fixed: yes")
        if thing.front:
            for key, axis in (("front", 0), ("top", 2)):
                x, y, z = state.rotation[:, axis].round(4) + 0.0  # without a negative zero
                attributes.append(f"{key}: {x:g} {y:g} {z:g}")
        if abs(state.scale - 1) > 0.005:
            attributes.append(f"scale: {state.scale:.3g}")
        centre, size = _vector((low + high) / 2), _vector(high - low)
        return TableObject(thing.id, thing.name, centre, size, tuple(attributes))

    def _seen(self, index: int) -> TableObject:
        thing, seen = self.scene.things[index], self._described[index]
        if not thing.front:
            return seen
        facing = describe_facing(self.states[thing.id].rotation, self.pose.heading)
        attributes = (*seen.attributes, f"facing: {thing.front} {facing}")
        return TableObject(seen.id, seen.name, seen.position, seen.size, attributes)


def gaze_axes(pose: AvatarPose) -> Array:
    """Forward, left and up, as columns."""
    cos, sin = math.cos(pose.pitch), math.sin(pose.pitch)
    return np.asarray(yaw(pose.heading) @ [[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]])


def _vector(values: Array) -> Vector:
    return cast(Vector, tuple(values.tolist()))
