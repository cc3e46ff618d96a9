"""The checks of a real robot. None of them moves it. They run in order, in one process."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nicol_app.doctor.checkup import Absent, Checkup
from nicol_app.doctor.outline import draw_table
from nicol_core.body import EYE_FRAME, HEAD, REST, Joints
from nicol_core.camera import Camera, Lens
from nicol_core.errors import NicolError
from nicol_core.kinematics import Kinematics, robot_spec
from nicol_core.picture_output import check_output, new_picture
from nicol_core.pictures import read_picture
from nicol_core.profiles import load_profile
from nicol_core.settings.hardware import EyeSettings
from nicol_drivers.camera.sources import find_source, first_picture
from nicol_drivers.eye.calibration import fitted
from nicol_drivers.eye.mounting import write_urdf
from nicol_drivers.eye.optics import eye_lens, eye_source
from nicol_drivers.nicol.probe import read_posture

EXPOSURE = 1.0  # s that a camera gets to set it
_DARK = 16  # of 255, for the brightest part


@dataclass
class _Found:
    """What the checks have found so far."""

    eye: EyeSettings | None = None
    posture: Joints | None = None
    lens: Lens | None = None
    picture: NDArray[np.uint8] | None = None


_found = _Found()


def check_settings(visit: Checkup) -> str:
    eye = _found.eye = EyeSettings(**visit.profile["eye"])
    return f"Table at {eye.table_height:g} m; camera offset {eye.offset}, rotation {eye.rotation}."


def check_posture(visit: Checkup) -> str:
    named = visit.profile["nicol"] != load_profile()["nicol"] or visit.options.get("bridge_port")
    named = named or (visit.options.get("host") and not visit.options.get("coppelia"))
    if not (named or visit.image or visit.profile["eye"]["source"]):
        raise Absent("No real NICOL is named. `nicol sim` needs none; --host names one.")
    try:
        _found.posture = read_posture(visit.profile)
    except NicolError as error:
        raise (NicolError if named else Absent)(str(error)) from None
    return f"It answers. Its head is at {_angles(_found.posture)}."


def check_calibration(visit: Checkup) -> str:
    eye = _settings()
    if not (eye.calibration or eye.source or visit.image):
        raise Absent("None is named; --calibration FILE names one.")
    lens = _found.lens = eye_lens(eye)
    return f"For {lens.width} x {lens.height} pixels, with a focal length of {lens.fx:.0f}."


def check_picture(visit: Checkup) -> str:
    eye = _settings()
    if visit.image:
        picture = read_picture(visit.image)
    elif eye.source:
        source = eye_source(eye, _found.lens) if _found.lens else find_source(eye.source)
        picture = first_picture(source, EXPOSURE)
    else:
        raise Absent("No camera is named; --eye SOURCE names one, and --image FILE a picture.")
    check_light(picture)
    if _found.lens:
        _found.lens = fitted(_found.lens, picture.shape[1], picture.shape[0])
    _found.picture = picture
    return f"{visit.image or eye.source} gives a picture."


def check_table(visit: Checkup) -> str:
    if _found.picture is None or not _found.lens:
        raise Absent("Drawing its outline needs a picture and the calibration.")
    camera = _camera(_settings(), _found.lens, _found.posture or REST)
    check_output(output := visit.options.get("output"), visit.image)
    picture = draw_table(_found.picture, camera)
    picture.save(file := output or new_picture("table-outline"), quality=90)
    assumed = "" if _found.posture else f" It assumes the head's rest posture, {_angles(REST)}."
    return (
        f"Its outline is drawn in {file}.{assumed} If it misses the table's edges, set "
        "eye.rotation, eye.table_height and eye.offset."
    )


def check_light(picture: NDArray[np.uint8]) -> None:
    if picture.max() < _DARK:
        raise NicolError("The picture is black. Is the light off, or the lens covered?")


def _settings() -> EyeSettings:
    if not _found.eye:
        raise Absent("Mend the settings first.")
    return _found.eye


def _angles(posture: Joints) -> str:
    yaw, pitch = HEAD.pick(posture)
    return f"yaw {yaw:.2f} and pitch {pitch:.2f} rad"


def _camera(eye: EyeSettings, lens: Lens, posture: Joints) -> Camera:
    """The eye's camera, by way of the very URDF that the nodes would get."""
    with tempfile.TemporaryDirectory() as folder:
        write_urdf(eye, urdf := Path(folder) / "nicol.urdf")
        kinematics = Kinematics(robot_spec(urdf))
    kinematics.set(posture)
    return Camera(lens, kinematics.position(EYE_FRAME), kinematics.rotation(EYE_FRAME))
