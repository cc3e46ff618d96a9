"""Lays the props of our own simulator on the scene's table. The scene's own objects stay."""

import asyncio
import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import ConvexHull

from nicol_core.body import Array
from nicol_core.scene import TABLE_Z, TableObject, plain_name
from nicol_drivers.coppelia.link import Call, CallError, Link
from nicol_drivers.sim.props import Prop, prop_of

ROOT = "nicol_chat_props"  # All hang under a dummy of this name, by which a later run finds them.
_DROP = 0.001  # m; a shape that starts inside the table is thrown off it
_SHADING = 0.5  # rad between two faces, below which the edge is drawn smooth
_HULL_DIRECTIONS = 64
_FRICTION, _ROLLING = 0.4, 0.004  # as in our simulator, so that pushed fruit comes to rest


@dataclass(frozen=True)
class _Shape:
    looks: Call  # creates what is seen
    pieces: list[Call]  # Each creates a convex shape, which is what physics engines handle well.
    volume: float  # m³
    depth: float  # m from its centre down to its lowest point


class SceneTable:
    def __init__(self) -> None:
        self._laid: list[TableObject] | None = None
        self._root: tuple[int, int] | None = None  # its handle and its unique id
        self._bodies: list[int] = []

    async def check(self, link: Link) -> None:
        """Stopping a simulation removes what was added to it; a broken connection does not."""
        handle, uid = self._root or (-1, -1)
        if handle < 0 or await link.attempt([("sim.getObjectUid", handle)]) != [uid]:
            self._laid = None

    async def lay(self, link: Link, objects: list[TableObject]) -> None:
        """Does nothing if that very list has been laid."""
        if objects is self._laid:
            return
        shapes = await asyncio.to_thread(lambda: [_shape(prop_of(thing)) for thing in objects])
        self._laid, self._root, self._bodies = None, None, []
        while (old := (await link.find([ROOT])).get(ROOT)) is not None:
            await link.call("sim.removeObjects", await link.call("sim.getObjectsInTree", old))
        if objects:
            root = await link.call("sim.createDummy", 0.001)
            _, uid = await link.batch(
                [("sim.setObjectAlias", root, ROOT), ("sim.getObjectUid", root)]
            )
            release: list[Call] = []
            for thing, shape in zip(objects, shapes, strict=True):
                body = await _add(link, root, thing, shape)
                self._bodies.append(body)
                release += [
                    ("sim.setObjectInt32Param", body, link.sim.shapeintparam_respondable, 1),
                    ("sim.setObjectInt32Param", body, link.sim.shapeintparam_static, 0),
                    ("sim.resetDynamicObject", body),
                ]
            await link.at_once(release)  # The engine builds its world anew just once.
            self._root = root, uid
        self._laid = objects

    async def truth(self, link: Link) -> list[TableObject]:
        """Where the props are, to the millimetre, without any that the user has deleted."""
        world = link.sim.handle_world
        places = await link.attempt([("sim.getObjectPosition", b, world) for b in self._bodies])
        return [
            TableObject(f"prop{i}", plain_name(thing.name), tuple(np.round(place, 3).tolist()))
            for i, (thing, place) in enumerate(zip(self._laid or [], places, strict=False))
            if not isinstance(place, CallError)
        ]


async def _add(link: Link, root: int, thing: TableObject, shape: _Shape) -> int:
    name, sim = plain_name(thing.name), link.sim
    prop, alias = prop_of(thing), name.replace(" ", "_")
    *pieces, looks = await link.batch([*shape.pieces, shape.looks])
    body = await link.call("sim.groupShapes", pieces) if len(pieces) > 1 else pieces[0]
    place = [*thing.position[:2], TABLE_Z + shape.depth + _DROP]
    await link.batch(
        [
            ("sim.setObjectParent", body, root, True),
            ("sim.setObjectParent", looks, body, True),
            ("sim.setObjectAlias", body, alias),
            ("sim.setObjectAlias", looks, f"{alias}_visual"),
            ("sim.setObjectColor", looks, 0, sim.colorcomponent_ambient_diffuse, prop.colour),
            ("sim.setObjectInt32Param", body, sim.objintparam_visibility_layer, 0),
            ("sim.computeMassAndInertia", body, prop.mass / shape.volume),
            ("sim.setEngineFloatParam", sim.mujoco_body_friction1, body, _FRICTION),
            ("sim.setEngineFloatParam", sim.mujoco_body_friction3, body, _ROLLING),
            ("sim.setEngineInt32Param", sim.mujoco_body_condim, body, 6),
            # The order of 4.5. Later versions put the frame last, and take both.
            ("sim.setObjectPosition", body, sim.handle_world, place),
        ]
    )
    return int(body)


@functools.cache
def _shape(prop: Prop) -> _Shape:
    # A group takes the frame of its last shape, which is thus a container's floor.
    hulls = [_simple_hull(piece) for piece in reversed(prop.pieces)]
    return _Shape(
        looks=_create(prop.mesh.vertices, prop.mesh.faces),
        pieces=[_create(hull.points, _outward_faces(hull)) for hull in hulls],
        volume=sum(float(hull.volume) for hull in hulls),
        depth=-min(float(hull.points[:, 2].min()) for hull in hulls),
    )


def _simple_hull(vertices: Array) -> ConvexHull:
    """The hull of the outermost points in evenly spread directions, and straight down."""
    heights = np.linspace(-1, 1, _HULL_DIRECTIONS)
    turns, radii = np.arange(_HULL_DIRECTIONS) * np.pi * (3 - 5**0.5), np.sqrt(1 - heights**2)
    directions = np.c_[radii * np.cos(turns), radii * np.sin(turns), heights]
    rounded = vertices / np.ptp(vertices, axis=0)
    return ConvexHull(vertices[np.unique((rounded @ directions.T).argmax(axis=0))])


def _outward_faces(hull: ConvexHull) -> NDArray[Any]:
    a, b, c = np.moveaxis(hull.points[hull.simplices], 1, 0)
    inward = (np.cross(b - a, c - a) * hull.equations[:, :3]).sum(axis=1) < 0
    return np.asarray(np.where(inward[:, None], hull.simplices[:, ::-1], hull.simplices))


def _create(vertices: Array, faces: NDArray[Any]) -> Call:
    return "sim.createShape", 0, _SHADING, vertices.ravel().tolist(), faces.ravel().tolist()
