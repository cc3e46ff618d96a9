"""A scene as a MuJoCo model, with the light and the trimmings that make it a room."""

import itertools
import math
from typing import Any

import mujoco
import numpy as np

from nicol_avatar.solids import WALL
from nicol_avatar.world import AvatarWorld

_GEOM = mujoco.mjtGeom
KINDS = (_GEOM.mjGEOM_BOX, _GEOM.mjGEOM_ELLIPSOID, _GEOM.mjGEOM_CYLINDER)  # as in SHAPES

_FOVY = 62.0  # degrees
_LIGHTS = (((0.1, -0.1, -1.0), 0.3), ((0.6, 0.8, 0.0), 0.25), ((-0.5, -0.85, 0.0), 0.27))
_TILE, _LAMPS = 0.8, 2.0  # m between the floor's joints, and between lamps
_MOST_LAMPS = 400
_TRIM = (0.98, 0.98, 0.96)


def build_room(world: AvatarWorld) -> mujoco.MjSpec:
    """Build the room.

    Its first geoms are the world's parts, in order. They get their places with each picture.
    """
    spec = mujoco.MjSpec()
    spec.visual.quality.numslices, spec.visual.quality.numstacks = 24, 12
    spec.stat.extent, spec.visual.map.znear, spec.visual.map.zfar = 1.0, 0.1, 200.0
    spec.worldbody.add_camera(name="eyes", fovy=_FOVY)
    _light(spec)
    for part, shape in zip(world.solids.parts, world.solids.shape, strict=True):
        _add(
            spec,
            part.colour,
            type=KINDS[shape],
            size=[1] * 3,
            material="glow" if part.glows else "",
        )
    _floor(spec, world)
    _ceiling(spec, world)
    solids = world.solids
    for row in np.flatnonzero(solids.owner == WALL):
        part, (length, thickness, _) = solids.parts[row], solids.half[row]
        for bottom, top, proud, paint in (
            (0.0, 0.1, 0.012, _TRIM),  # a skirting board
            (0.1, 0.8, 0.004, 0.84 * np.array(part.colour)),
            (0.8, 0.83, 0.01, _TRIM),
        ):
            size = [length + proud, thickness + proud, (top - bottom) / 2]
            at = [*part.offset[:2], (top + bottom) / 2]
            _add(spec, paint, pos=at, size=size, euler=np.degrees(part.turn))
    return spec


def _light(spec: mujoco.MjSpec) -> None:
    spec.visual.quality.shadowsize = 0  # See shadows.py.
    headlight = spec.visual.headlight
    headlight.ambient, headlight.diffuse, headlight.specular = [0.62] * 3, [0.1] * 3, [0.0] * 3
    for direction, strength in _LIGHTS:
        spec.worldbody.add_light(
            type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL,
            dir=direction,
            diffuse=[strength] * 3,
            specular=[0.0] * 3,
            castshadow=False,
        )
    spec.add_material(name="glow", emission=0.6)
    spec.add_material(name="ceiling", emission=0.25)


def _floor(spec: mujoco.MjSpec, world: AvatarWorld) -> None:
    (low, high), paint = world.edges, np.array(world.scene.floor)
    (x, y), (half_x, half_y) = (low + high) / 2, (high - low) / 2
    _add(spec, paint, pos=[x, y, -0.05], size=[half_x, half_y, 0.05])
    # The joints lie above the shadows, which are opaque.
    for at in _marks(low[0], high[0], _TILE, 0.5):
        _add(spec, paint * 0.86, pos=[at, y, 0.003], size=[0.008, half_y, 1e-4])
    for at in _marks(low[1], high[1], _TILE, 0.5):
        _add(spec, paint * 0.86, pos=[x, at, 0.003], size=[half_x, 0.008, 1e-4])


def _ceiling(spec: mujoco.MjSpec, world: AvatarWorld) -> None:
    (low, high), paint, z = world.edges, world.scene.ceiling, world.scene.height
    if paint is None:
        spec.add_texture(
            name="sky",
            type=mujoco.mjtTexture.mjTEXTURE_SKYBOX,
            builtin=mujoco.mjtBuiltin.mjBUILTIN_GRADIENT,
            rgb1=[0.4, 0.6, 0.9],
            rgb2=[0.95, 0.97, 1.0],
            width=128,
            height=128,
        )
        return
    size = [*(high - low) / 2, 0.05]
    _add(spec, paint, pos=[*(low + high) / 2, z + 0.05], size=size, material="ceiling")
    spacing = _LAMPS * math.ceil(math.sqrt(np.prod(high - low) / _MOST_LAMPS) / _LAMPS)
    rows = (_marks(a, b, spacing) for a, b in zip(low, high, strict=True))
    for x, y in itertools.product(*rows):
        _add(spec, (1.0, 1.0, 0.97), pos=[x, y, z], size=[0.25, 0.25, 0.015], material="glow")


def _marks(low: float, high: float, spacing: float, phase: float = 0.0) -> list[float]:
    first, last = math.ceil(low / spacing - phase), math.floor(high / spacing - phase)
    return [(step + phase) * spacing for step in range(first, last + 1)]


def _add(spec: mujoco.MjSpec, paint: Any, **geom: Any) -> None:
    geom.setdefault("type", _GEOM.mjGEOM_BOX)
    spec.worldbody.add_geom(rgba=[*paint, 1], contype=0, conaffinity=0, mass=0, **geom)
