"""The room around the robot: floor, light and the eye."""

import math
from dataclasses import dataclass

import mujoco
import numpy as np
from numpy.typing import NDArray

from nicol_core.body import EYE_FRAME
from nicol_core.camera import Lens
from nicol_core.kinematics import FIXED
from nicol_core.scene import TABLE_Z, Vector

_EYE_FOVY = 100.0  # degrees
_FOCAL = 240 / math.tan(math.radians(_EYE_FOVY / 2))
EYE_LENS = Lens(640, 480, _FOCAL, _FOCAL, 320.0, 240.0)
SENSOR = EYE_LENS.scaled(3840, 2880)  # as fine as the real eye's; only parts of it are drawn
SHARPEST = 1024  # px along a side of such a part
_HIDDEN = 3  # a group of shapes that MuJoCo does not draw


@dataclass(frozen=True)
class Decor:
    light: Vector = (1.0, 1.0, 1.0)  # the strength of red, green and blue
    direction: Vector = (-0.5, 0.3, -1.0)  # of the lamp
    surface: NDArray[np.uint8] | None = None  # a picture that covers the table


def add_stage(spec: mujoco.MjSpec, decor: Decor) -> None:
    spec.visual.global_.offwidth, spec.visual.global_.offheight = SHARPEST, SHARPEST
    # Shadows and multisampling make software rendering six times slower.
    spec.visual.quality.shadowsize = 0
    spec.visual.quality.offsamples = 0
    spec.visual.quality.numslices, spec.visual.quality.numstacks = 20, 8
    spec.visual.headlight.ambient = np.multiply(0.42, decor.light)
    spec.visual.headlight.diffuse = np.multiply(0.3, decor.light)
    spec.visual.headlight.specular = [0.1] * 3
    spec.stat.extent = 2.0
    world = spec.worldbody
    world.add_light(
        type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL,
        dir=decor.direction,
        diffuse=np.multiply(0.36, decor.light),
        specular=[0.15] * 3,
        castshadow=False,
    )
    world.add_geom(
        type=mujoco.mjtGeom.mjGEOM_PLANE,
        size=[0, 0, 1],
        contype=FIXED,
        conaffinity=0,
        group=_HIDDEN,
    )  # catches what falls
    scenery = {"type": mujoco.mjtGeom.mjGEOM_BOX, "contype": 0, "conaffinity": 0}
    world.add_geom(pos=[0, 0, -0.01], size=[4, 4, 0.01], rgba=[0.3, 0.33, 0.38, 1], **scenery)
    if decor.surface is not None:
        height, width, _ = decor.surface.shape
        kind = mujoco.mjtTexture.mjTEXTURE_2D
        texture = spec.add_texture(
            name="surface", type=kind, width=width, height=height, nchannel=3
        )
        texture.data = decor.surface.tobytes()
        material = spec.add_material(name="surface", specular=0.1)
        material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = "surface"
        world.add_geom(pos=[0.5, 0, TABLE_Z], size=[0.5, 1, 5e-4], material="surface", **scenery)
    for x, y in ((-1.5, 0), (4, 0), (0, -4), (0, 4)):
        size = [0.01, 4, 2.5] if x else [4, 0.01, 2.5]
        world.add_geom(pos=[x, y, 2.5], size=size, rgba=[0.42, 0.5, 0.6, 1], **scenery)

    # A MuJoCo camera looks along -z with y up; an optical frame along +z with y down.
    spec.body(EYE_FRAME).add_camera(name="eye", quat=[0, 1, 0, 0], fovy=_EYE_FOVY)
    for link in ("face_link", "tilt_link"):  # The eye is inside them.
        for geom in spec.body(link).geoms:
            geom.group = geom.group if geom.contype else _HIDDEN
