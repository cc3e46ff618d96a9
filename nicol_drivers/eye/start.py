"""Checks the eye's camera and calibration before anything starts."""

from pathlib import Path

from nicol_core.errors import NicolError
from nicol_core.profiles import Profile
from nicol_core.settings.hardware import EyeSettings
from nicol_drivers.camera.sources import first_picture
from nicol_drivers.eye.calibration import fitted
from nicol_drivers.eye.mounting import write_urdf
from nicol_drivers.eye.optics import eye_lens, eye_source
from nicol_drivers.start import Driver


def prepare(profile: Profile, folder: Path) -> Driver:
    settings = EyeSettings(**profile["eye"])
    if settings.source:
        lens = eye_lens(settings)
        height, width, _ = first_picture(eye_source(settings, lens)).shape
        fitted(lens, width, height)
    elif settings.calibration:
        if not settings.topic:
            raise NicolError("The calibration is of no use without a camera; name it with --eye.")
        eye_lens(settings)
    write_urdf(settings, urdf := folder.absolute() / "nicol.urdf")
    nodes = (("eye", "nicol_drivers.eye.node", 5),) if settings.source or settings.topic else ()
    return Driver(nodes, {"NICOL_URDF": str(urdf)})
