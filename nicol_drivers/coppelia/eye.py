"""The vision sensor in the left eye."""

import math
from typing import Self

import numpy as np
from numpy.typing import NDArray

from nicol_core.camera import Lens
from nicol_core.settings.simulators import CoppeliaSettings
from nicol_drivers.coppelia.link import CallError, Link, as_bytes
from nicol_drivers.coppelia.rig import SceneError


async def check_eye(link: Link, sensor: int, settings: CoppeliaSettings) -> None:
    parameter = link.sim.visionintparam_perspective_operation
    (perspective,) = await link.attempt([("sim.getObjectInt32Param", sensor, parameter)])
    if isinstance(perspective, CallError) or not perspective:
        raise SceneError(f"The scene's {settings.eye!r} is not a vision sensor with perspective.")


class Eye:
    def __init__(self, link: Link, sensor: int, explicit: bool) -> None:
        self._link, self._sensor, self._explicit = link, sensor, explicit

    @classmethod
    async def open(cls, link: Link, sensor: int, settings: CoppeliaSettings) -> Self:
        sim = link.sim
        *_, explicit = await link.batch(
            [
                (
                    "sim.setObjectInt32Param",
                    sensor,
                    sim.visionintparam_resolution_x,
                    settings.width,
                ),
                (
                    "sim.setObjectInt32Param",
                    sensor,
                    sim.visionintparam_resolution_y,
                    settings.height,
                ),
                ("sim.getExplicitHandling", sensor),
            ]
        )
        return cls(link, sensor, bool(explicit))

    async def expose(self) -> float:
        """Take a picture, and return the angle across its longer side, in rad."""
        angle = self._link.sim.visionfloatparam_perspective_angle
        # A sensor without explicit handling renders at every step, and refuses to be asked.
        render = [("sim.handleVisionSensor", self._sensor)] if self._explicit else []
        results = await self._link.batch(
            [("sim.getObjectFloatParam", self._sensor, angle), *render]
        )
        return float(results[0])

    async def fetch(self, angle: float) -> tuple[NDArray[np.uint8], Lens]:
        """The picture in RGB. This may take long, so it is apart from the moment of exposure."""
        data, (width, height) = await self._link.call("sim.getVisionSensorImg", self._sensor)
        upwards = np.frombuffer(as_bytes(data), np.uint8).reshape(height, width, 3)
        focal = max(width, height) / 2 / math.tan(angle / 2)
        return upwards[::-1], Lens(width, height, focal, focal, width / 2, height / 2)
