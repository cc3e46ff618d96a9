"""Compares the scene's robot with our URDF, and takes the place of the eye from the scene."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from scipy.spatial.transform import Rotation

from nicol_core.body import EYE_FRAME
from nicol_core.kinematics import Kinematics
from nicol_core.paths import urdf_file
from nicol_drivers.coppelia.link import Link
from nicol_drivers.coppelia.rig import SceneRobot

_WRISTS = {"l_joint8": "l_palm", "r_joint8": "r_palm"}  # a joint, and the link that starts there
_WRIST_LEEWAY, _EYE_LEEWAY = 0.02, 0.1  # m
_OPTICAL = np.diag([-1, -1, 1])  # A vision sensor looks along z, with x to the left and y up.


async def write_urdf(link: Link, rig: SceneRobot, path: Path) -> list[str]:
    """Returns a sentence for each part that is not where the planner expects it."""
    parts = [rig.eye, *(rig.handles[joint] for joint in _WRISTS)]
    places = [("sim.getObjectMatrix", part, link.sim.handle_world) for part in parts]
    answers = await link.at_once([*places, *rig.queries()])
    eye, *wrists = np.reshape(answers[: len(parts)], (-1, 3, 4))
    ours = Kinematics()
    ours.set(rig.joints(answers[len(parts) :]))
    doubts = [
        _doubt(f"/{joint}", gap, "the hand")
        for (joint, palm), wrist in zip(_WRISTS.items(), wrists, strict=True)
        if (gap := float(np.linalg.norm(wrist[:, 3] - ours.position(palm)))) > _WRIST_LEEWAY
    ]
    urdf = ElementTree.parse(urdf_file())
    (joint,) = urdf.iterfind(f"joint/child[@link='{EYE_FRAME}']/..")
    (parent,), (origin,) = joint.iter("parent"), joint.iter("origin")
    inverse = ours.rotation(parent.attrib["link"]).T
    offset = inverse @ (eye[:, 3] - ours.position(parent.attrib["link"]))
    if (gap := float(np.linalg.norm(offset))) > _EYE_LEEWAY:
        doubts.append(_doubt("eye", gap, "sight"))
    else:
        angles = Rotation.from_matrix(inverse @ eye[:, :3] @ _OPTICAL).as_euler("xyz")
        for key, values in (("xyz", offset), ("rpy", angles)):
            origin.set(key, " ".join(f"{each:.6f}" for each in values))
    urdf.write(path)
    return doubts


def _doubt(part: str, gap: float, what: str) -> str:
    return (
        f"The scene's {part} is {100 * gap:.0f} cm from where NICOL has it, so {what} will miss. "
        "Has the robot been moved in the scene?"
    )
