"""Pictures of the simulation, rendered without a screen."""

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

from nicol_core.rendering import open_renderer
from nicol_drivers.sim.stage import EYE_LENS, SENSOR, SHARPEST
from nicol_drivers.sim.world import Snapshot


class Renderer:
    """Draws what the eye sees. OpenGL ties it to the thread that first uses it."""

    def __init__(self) -> None:
        self._renderer: mujoco.Renderer | None = None

    def picture(self, snapshot: Snapshot) -> NDArray[np.uint8]:
        """RGB, (height, width, 3)."""
        return np.asarray(self._show(snapshot).render())

    def close_up(self, snapshot: Snapshot, box: ArrayLike, side: int) -> NDArray[np.uint8]:
        """The part within a box, given as shares of the picture, at most `side` px long."""
        renderer, lens = self._show(snapshot), SENSOR
        corners = np.reshape(box, (2, 2)) * [lens.width, lens.height]
        (left, top), (right, bottom) = (corners - [lens.cx, lens.cy]) / [lens.fx, lens.fy]
        size = corners[1] - corners[0]
        size *= min(1, min(side, SHARPEST) / size.max())
        width, height = np.rint(size).clip(min=1).astype(int).tolist()
        for camera in renderer.scene.camera:
            near = camera.frustum_near
            camera.frustum_center = near * (left + right) / 2
            camera.frustum_width = near * (right - left) / 2
            camera.frustum_top, camera.frustum_bottom = -near * top, -near * bottom
        # The renderer has no call for a picture of another size.
        viewport, rgb = mujoco.MjrRect(0, 0, width, height), np.empty((height, width, 3), np.uint8)
        renderer._gl_context.make_current()
        mujoco.mjr_render(viewport, renderer.scene, renderer._mjr_context)
        mujoco.mjr_readPixels(rgb, None, viewport, renderer._mjr_context)
        return rgb[::-1].copy()

    def bodies(self, snapshot: Snapshot) -> NDArray[np.int32]:
        """For each pixel the id of the body that it shows, or 0."""
        renderer = self._show(snapshot)
        renderer.enable_segmentation_rendering()
        geoms = renderer.render()[..., 0]
        renderer.disable_segmentation_rendering()
        return np.where(geoms >= 0, snapshot.model.geom_bodyid[geoms], 0)

    def close(self) -> None:
        if self._renderer:
            self._renderer.close()
        self._renderer = None

    def _show(self, snapshot: Snapshot) -> mujoco.Renderer:
        model = snapshot.model
        if self._renderer is None or self._renderer.model is not model:
            self.close()
            self._renderer = open_renderer(model, EYE_LENS.width, EYE_LENS.height)
            self._data = mujoco.MjData(model)
        self._data.qpos = snapshot.qpos
        mujoco.mj_fwdKinematics(model, self._data)
        self._renderer.update_scene(self._data, "eye")
        return self._renderer
