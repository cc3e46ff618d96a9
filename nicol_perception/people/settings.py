"""The settings of `people`, which `config/profiles/default.yaml` describes."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from nicol_core.camera import Camera, Lens
from nicol_perception.people.pose import PoseSettings

_OPTICAL = np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]])  # of a camera that looks along x


@dataclass(frozen=True)
class PeopleSettings(PoseSettings):
    camera_position: list[float]
    camera_rotation: list[float]
    camera_fov: float

    def camera(self, width: int, height: int, lens: Lens | None = None) -> Camera:
        """The separate camera, for a picture of that size."""
        focal = max(width, height) / 2 / math.tan(self.camera_fov / 2)
        return Camera(
            lens or Lens(width, height, focal, focal, width / 2, height / 2),
            np.array(self.camera_position),
            Rotation.from_euler("xyz", self.camera_rotation).as_matrix() @ _OPTICAL,
        )
