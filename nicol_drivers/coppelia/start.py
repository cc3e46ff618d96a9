"""Checks the settings, the simulator and its scene before anything starts."""

import sys
from pathlib import Path

from nicol_core.profiles import Profile
from nicol_core.settings.simulators import CoppeliaSettings
from nicol_drivers.coppelia.eye import check_eye
from nicol_drivers.coppelia.link import Link
from nicol_drivers.coppelia.mounting import write_urdf
from nicol_drivers.coppelia.rig import find_rig
from nicol_drivers.sim.scenes import scene_objects
from nicol_drivers.start import Driver, run_blocking


def prepare(profile: Profile, folder: Path) -> Driver:
    settings, urdf = CoppeliaSettings(**profile["coppelia"]), folder.absolute() / "nicol.urdf"
    scene_objects(settings.scene)
    for doubt in run_blocking(_survey(settings, urdf)):
        print(doubt, file=sys.stderr)
    return Driver((("coppelia", "nicol_drivers.coppelia.node", 0),), {"NICOL_URDF": str(urdf)})


async def _survey(settings: CoppeliaSettings, urdf: Path) -> list[str]:
    async with Link(settings) as link:
        rig = await find_rig(link, settings)
        await check_eye(link, rig.eye, settings)
        return await write_urdf(link, rig, urdf)
