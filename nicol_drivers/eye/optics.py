"""The lens and the camera that the eye's settings name."""

from nicol_core.camera import Lens
from nicol_core.errors import NicolError
from nicol_core.paths import user_path
from nicol_core.settings.hardware import EyeSettings
from nicol_drivers.camera.sources import Source, find_source
from nicol_drivers.eye.calibration import read_calibration


def eye_lens(settings: EyeSettings) -> Lens:
    if not settings.calibration:
        raise NicolError("The eye needs its ROS calibration file; name it with --calibration.")
    return read_calibration(user_path(settings.calibration))


def eye_source(settings: EyeSettings, lens: Lens) -> Source:
    """Another mode of a camera may show another part of its sensor, so ask for the lens's."""
    return find_source(settings.source, (lens.width, lens.height), settings.rate)
