"""The first-person picture, drawn by MuJoCo without a screen."""

from dataclasses import dataclass

import mujoco
import numpy as np
from numpy.typing import NDArray

from nicol_avatar.layout import EYE_HEIGHT, AvatarPose
from nicol_avatar.room import KINDS, build_room
from nicol_avatar.shadows import MAX_SHADOWS, cast_shadows
from nicol_avatar.solids import CYLINDER, Solids
from nicol_avatar.world import AvatarWorld, gaze_axes
from nicol_core.rendering import open_renderer

SIZE = (960, 600)


@dataclass(frozen=True)
class AvatarSnapshot:
    pose: AvatarPose
    solids: Solids

    @classmethod
    def of(cls, world: AvatarWorld) -> "AvatarSnapshot":
        return cls(world.pose, world.solids.copy())


class AvatarRenderer:
    """OpenGL ties it to the thread that first draws with it."""

    def __init__(self, world: AvatarWorld) -> None:
        self._floor = world.scene.floor
        # What is fixed in the air hangs on a wall or a ceiling.
        standing = [
            index
            for index, thing in enumerate(world.scene.things)
            if thing.takeable or thing.adjustable or thing.on or world.bounds(thing)[0][2] < 0.01
        ]
        self._casting = np.flatnonzero(np.isin(world.solids.owner, standing))
        self._model = model = build_room(world).compile()
        model.vis.global_.offwidth, model.vis.global_.offheight = SIZE
        self._data = mujoco.MjData(model)
        mujoco.mj_kinematics(model, self._data)
        mujoco.mj_camlight(model, self._data)
        self._renderers: dict[bool, mujoco.Renderer] = {}

    def picture(self, snapshot: AvatarSnapshot, smooth: bool = False) -> NDArray[np.uint8]:
        """RGB, (height, width, 3). Smooth edges take three times as long without a GPU."""
        pose, solids, model, data = snapshot.pose, snapshot.solids, self._model, self._data
        rows, eye = slice(len(solids.parts)), np.array([pose.x, pose.y, EYE_HEIGHT])
        data.geom_xpos[rows], data.geom_xmat[rows] = solids.centre, solids.axes.reshape(-1, 9)
        tubes = (solids.shape == CYLINDER)[:, None]  # Their size is a radius and half a height.
        model.geom_size[rows] = np.where(tubes, solids.half[:, [0, 2, 1]], solids.half)
        forward, left, up = gaze_axes(pose).T
        data.cam_xpos[0], data.cam_xmat[0] = eye, np.transpose([-left, up, -forward]).ravel()
        renderer = self._renderer(smooth)
        renderer.update_scene(data, "eyes")
        scene = renderer.scene
        for shadow in cast_shadows(solids, self._casting, eye, self._floor):
            mujoco.mjv_initGeom(
                scene.geoms[scene.ngeom],
                KINDS[solids.shape[shadow.row]],
                model.geom_size[shadow.row],
                shadow.centre,
                shadow.axes.ravel(),
                np.array([*shadow.colour, 1], np.float32),
            )
            scene.ngeom += 1
        return np.asarray(renderer.render())

    def close(self) -> None:
        while self._renderers:
            self._renderers.popitem()[1].close()

    def _renderer(self, smooth: bool) -> mujoco.Renderer:
        if smooth not in self._renderers:
            model = self._model
            model.vis.quality.offsamples = 4 if smooth else 0
            self._renderers[smooth] = open_renderer(model, *SIZE, model.ngeom + MAX_SHADOWS)
        return self._renderers[smooth]
