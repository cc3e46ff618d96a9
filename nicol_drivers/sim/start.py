"""Checks the scene before anything starts."""

from pathlib import Path

from nicol_core.files import find_config
from nicol_core.profiles import Profile
from nicol_drivers.sim.scenes import read_scene
from nicol_drivers.start import Driver


def prepare(profile: Profile, _: Path) -> Driver:
    read_scene(find_config("scenes", profile["sim"]["scene"]))
    return Driver((("sim", "nicol_drivers.sim.node", 0),))
