"""Pictures of the simulation, rendered without a screen."""

import mujoco
import numpy as np
from numpy.typing import NDArray

from nicol_core.rendering import open_renderer
from nicol_drivers.sim.stage import EYE_LENS
from nicol_drivers.sim.world import Snapshot


class Renderer:
    """Draws what the eye sees. OpenGL ties it to the thread that first uses it."""

    def __init__(self) -> None:
        self._renderer: mujoco.Renderer | None = None

    def picture(self, snapshot: Snapshot) -> NDArray[np.uint8]:
        """RGB, (height, width, 3)."""
        return np.asarray(self._show(snapshot).render())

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
