"""The URDF of one real robot: with its table's height, and its camera's offset."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from numpy.typing import ArrayLike

from nicol_core.paths import config_dir
from nicol_core.scene import TABLE_X, TABLE_Y, TABLE_Z
from nicol_core.settings.hardware import EyeSettings

_TABLE = [TABLE_X[1] - TABLE_X[0], TABLE_Y[1] - TABLE_Y[0]]


def write_urdf(settings: EyeSettings, path: Path) -> None:
    """The table top stays at its height in `world`, so a higher table is a lower robot."""
    urdf = ElementTree.parse(config_dir() / "nicol.urdf")
    rise = np.array([0, 0, settings.table_height - TABLE_Z])
    (base,) = urdf.iterfind("joint[@name='joint_base']/origin")
    _add(base, "xyz", -rise)
    # The torso and the frame go with the robot. The table top is a shape of the same link.
    for shape in urdf.iterfind("link[@name='base_link']/*"):
        if any(_numbers(box, "size")[:2] == _TABLE for box in shape.iter("box")):
            _add(next(shape.iter("origin")), "xyz", rise)
    (eye,) = urdf.iterfind("joint[@name='joint_left_eye']/origin")
    _add(eye, "xyz", settings.offset)
    _add(eye, "rpy", settings.rotation)  # It has none of its own.
    urdf.write(path)


def _numbers(element: ElementTree.Element, key: str) -> list[float]:
    return [float(each) for each in element.attrib[key].split()]


def _add(origin: ElementTree.Element, key: str, change: ArrayLike) -> None:
    origin.set(key, " ".join(f"{each:.6f}" for each in np.add(_numbers(origin, key), change)))
