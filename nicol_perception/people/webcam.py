"""A camera that watches the user from outside the robot's head."""

import math

import numpy as np
from scipy.spatial.transform import Rotation

from nicol_core.camera import Camera, Lens
from nicol_core.settings.perception import PeopleSettings

_OPTICAL = np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]])  # of a camera that looks along x


def separate_camera(
    settings: PeopleSettings, width: int, height: int, lens: Lens | None = None
) -> Camera:
    """The camera that the settings describe, for a picture of that size."""
    focal = max(width, height) / 2 / math.tan(settings.camera_fov / 2)
    return Camera(
        lens or Lens(width, height, focal, focal, width / 2, height / 2),
        np.array(settings.camera_position),
        Rotation.from_euler("xyz", settings.camera_rotation).as_matrix() @ _OPTICAL,
    )
