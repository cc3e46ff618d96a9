"""The objects that can lie on the simulated table."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

import mujoco
import numpy as np
from scipy.spatial import ConvexHull, QhullError

from nicol_core.body import Array
from nicol_core.errors import NicolError
from nicol_core.kinematics import FIXED, LEFT_ARM, LOOSE, RIGHT_ARM
from nicol_core.scene import TABLE_Z, TableObject, plain_name
from nicol_drivers.sim.hollows import hollow_pieces
from nicol_drivers.sim.meshes import Mesh, read_mesh
from nicol_drivers.sim.ycb import ycb_mesh

MAX_PROPS = 20
_SHORTEST, _LONGEST = 0.01, 0.6  # m, of an object's longest side
_DENSITY = 500.0  # kg/m³ of the hull, for an object without a mass
_LIGHTEST = 0.005  # kg
_DRAWN = 1  # the group of shapes that are seen and not touched
_TOUCHED = 3


@dataclass(frozen=True)
class Prop:
    name: str
    source: str | Path  # the name of a YCB mesh, or a user's file
    paint: tuple[float, ...] = (0.6, 0.62, 0.68)  # if the mesh has no colours
    given_mass: float | None = None  # kg
    yaw: float = 0.0  # rad; lays a long object across the table
    scale: float = 1.0

    def load(self) -> "_Shape":
        """It is kept. Raises NicolError for a mesh that cannot be used."""
        return _shape(self.source, self.yaw, self.scale)

    @property
    def mesh(self) -> Mesh:
        """The mesh, about the centre of its box."""
        return self.load().mesh

    @property
    def hull(self) -> Array:
        """The convex hull's corners (n, 3)."""
        hull = self.load().hull
        return np.asarray(hull.points[hull.vertices])

    @property
    def pieces(self) -> list[Array]:
        """The corners of each convex piece: one for a solid thing, and many for a container."""
        return self.load().walls or [self.hull]

    @property
    def hollow(self) -> bool:
        return bool(self.load().walls)

    @property
    def mass(self) -> float:
        return self.given_mass or max(_DENSITY * float(self.load().hull.volume), _LIGHTEST)

    @cached_property
    def colour(self) -> tuple[float, ...]:
        return self.mesh.mean_colour() or self.paint

    @property
    def radius(self) -> float:
        """The radius of the circle that it takes up on the table, in m."""
        return float(np.hypot(*self.hull[:, :2].T).max())

    def outline(self, yaw: float) -> Array:
        """Points (n, 2) of what it covers of the table, about its centre."""
        cos, sin = np.cos(yaw), np.sin(yaw)
        return np.asarray(self.hull[:, :2] @ [[cos, sin], [-sin, cos]])


@dataclass(frozen=True, kw_only=True)
class OwnObject(TableObject):
    """An object of a scene file that has a mesh, mass or scale of its own."""

    prop: Prop


def _by_name(*props: Prop) -> dict[str, Prop]:
    return {prop.name: prop for prop in props}


FAMILIAR = _by_name(
    Prop("apple", "013_apple", (0.75, 0.1, 0.08), 0.15),
    Prop("banana", "011_banana", (0.95, 0.8, 0.18), 0.12, yaw=0.35),
    Prop("baseball", "055_baseball", (0.97, 0.95, 0.9), 0.145),
    Prop("jello box", "009_gelatin_box", given_mass=0.1),
    Prop("lemon", "014_lemon", (0.98, 0.88, 0.1), 0.1),
    Prop("orange", "017_orange", (0.98, 0.5, 0.05), 0.15),
    Prop("pear", "016_pear", (0.55, 0.7, 0.2), 0.15),
    Prop("red bowl", "024_bowl", (0.75, 0.1, 0.1), 0.15),
    Prop("tomato soup can", "005_tomato_soup_can", given_mass=0.35),
)
# Without their textures, their shapes often do not tell what these are. They have examples too.
FEATURELESS = _by_name(
    Prop("mug", "025_mug", (0.15, 0.3, 0.7), 0.12),
    Prop("strawberry", "012_strawberry", (0.85, 0.08, 0.12), 0.02),
    Prop("wooden block", "061_foam_brick", (0.62, 0.42, 0.22), 0.1),
)
# The robot is shown no examples of these. It has their names to go by, or must be taught.
STRANGERS = _by_name(
    Prop("power drill", "035_power_drill", given_mass=0.9),
    Prop("scissors", "037_scissors", (0.2, 0.2, 0.22), 0.08),
    Prop("spoon", "031_spoon", (0.45, 0.46, 0.5), 0.03),
    Prop("stress ball", "057_racquetball", (0.5, 0.2, 0.75), 0.04),
)
PROPS = FAMILIAR | FEATURELESS | STRANGERS


def prop_called(name: str, catalogue: Mapping[str, Prop] = PROPS) -> Prop:
    if plain_name(name) not in catalogue:
        raise NicolError(f"The simulator has no {name!r}; it has {', '.join(catalogue)}.")
    return catalogue[plain_name(name)]


def prop_of(thing: TableObject, catalogue: Mapping[str, Prop] = PROPS) -> Prop:
    return thing.prop if isinstance(thing, OwnObject) else prop_called(thing.name, catalogue)


def catalogue_of(objects: list[TableObject]) -> dict[str, Prop]:
    """The shipped props, and those that a scene brings.

    One with a name that is taken is listed as `NAME 2`.
    """
    catalogue = dict(PROPS)
    for prop in map(prop_of, objects):
        if prop not in catalogue.values():
            names = [prop.name, *(f"{prop.name} {n}" for n in range(2, MAX_PROPS + 2))]
            catalogue[next(name for name in names if name not in catalogue)] = prop
    return catalogue


def add_prop(spec: mujoco.MjSpec, body: str, prop: Prop, x: float, y: float, yaw: float) -> None:
    """Add a free body whose origin is the centre of the object, resting on the table."""
    mesh, kind = prop.mesh, mujoco.mjtGeom.mjGEOM_MESH
    added = spec.worldbody.add_body(
        name=body,
        pos=[x, y, TABLE_Z - prop.hull[:, 2].min()],
        quat=[np.cos(yaw / 2), 0, 0, np.sin(yaw / 2)],
    )
    added.add_freejoint(name=body)
    spec.add_mesh(name=f"{body}_hull", uservert=prop.hull.ravel(), maxhullvert=64)
    added.add_geom(
        type=kind, meshname=f"{body}_hull", group=_TOUCHED, mass=prop.mass, contype=0, conaffinity=0
    )
    for number, corners in enumerate(prop.pieces):
        spec.add_mesh(name=f"{body}_piece{number}", uservert=corners.ravel(), maxhullvert=64)
        added.add_geom(
            type=kind,
            meshname=f"{body}_piece{number}",
            group=_TOUCHED,
            mass=0,
            contype=LOOSE,
            conaffinity=LEFT_ARM | RIGHT_ARM | FIXED | LOOSE,
            # Real fruit is soft and uneven: without rolling friction it would never come to rest.
            condim=6,
            friction=[0.4, 0.005, 0.004],
            priority=1,
        )
    looks = spec.add_mesh(name=body, uservert=mesh.vertices.ravel(), userface=mesh.faces.ravel())
    looks.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL  # It need not be closed.
    drawn = added.add_geom(type=kind, meshname=body, group=_DRAWN, mass=0, contype=0, conaffinity=0)
    if mesh.corners is None or mesh.texture is None:
        drawn.rgba = [*prop.paint, 1]
        return
    looks.usertexcoord = mesh.corners.ravel()
    looks.userfacetexcoord = np.arange(mesh.faces.size)
    height, width, _ = mesh.texture.shape
    flat = mujoco.mjtTexture.mjTEXTURE_2D
    texture = spec.add_texture(name=body, type=flat, width=width, height=height, nchannel=3)
    texture.data = mesh.texture.tobytes()
    spec.add_material(name=body).textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = body
    drawn.material = body


@dataclass(frozen=True)
class _Shape:
    mesh: Mesh
    hull: ConvexHull
    walls: list[Array]  # and the floor, if it is a container


@lru_cache(128)
def _shape(source: str | Path, yaw: float, scale: float) -> _Shape:
    mesh = read_mesh(source) if isinstance(source, Path) else ycb_mesh(source)
    cos, sin = np.cos(yaw), np.sin(yaw)
    vertices = scale * mesh.vertices @ [[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]
    vertices -= (vertices.min(axis=0) + vertices.max(axis=0)) / 2
    if not _SHORTEST <= (length := np.ptp(vertices, axis=0).max()) <= _LONGEST:
        raise NicolError(
            f"{source} would be {length:.3g} m long, and must be {_SHORTEST} to {_LONGEST} m. "
            "Set `scale`: 0.001 for a mesh in millimetres."
        )
    try:
        hull = ConvexHull(vertices)
    except QhullError:
        raise NicolError(f"The mesh {source} is flat; it needs some thickness.") from None
    mesh = replace(mesh, vertices=vertices)
    return _Shape(mesh, hull, hollow_pieces(mesh))
