"""Finds the robot in a scene, and converts between the scene's joints and ours."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from nicol_core.body import ARMS, HANDS, HEAD, Joints
from nicol_core.errors import NicolError
from nicol_core.kinematics import mimicked_joints
from nicol_core.settings.simulators import CoppeliaSettings
from nicol_drivers.coppelia.link import Call, Link

YAW, PITCH = HEAD.joints
_CLOSED = math.pi / 2  # rad of a finger in our URDF


class SceneError(NicolError):
    """The open scene is not one that the driver can use."""


@dataclass(frozen=True)
class Drive:
    """The joints of the scene that stand for one of ours, at `offset + scale * our angle`."""

    names: tuple[str, ...]  # The first is the one that is measured.
    scale: float = 1.0
    offset: float = 0.0


@dataclass(frozen=True)
class SceneRobot:
    drives: dict[str, Drive]  # by our names
    handles: dict[str, int]  # by the scene's
    eye: int

    def commands(self, targets: Joints) -> list[Call]:
        return [
            ("sim.setJointTargetPosition", self.handles[name], drive.offset + drive.scale * angle)
            for joint, angle in targets.items()
            for drive in [self.drives[joint]]
            for name in drive.names
        ]

    def queries(self) -> list[Call]:
        return [("sim.getJointPosition", self.handles[d.names[0]]) for d in self.drives.values()]

    def joints(self, answers: Sequence[float]) -> Joints:
        """The joint angles, from the answers to the `queries`."""
        return {
            joint: (angle - drive.offset) / drive.scale
            for (joint, drive), angle in zip(self.drives.items(), answers, strict=True)
        }


async def find_rig(link: Link, settings: CoppeliaSettings) -> SceneRobot:
    drives = {name: Drive((name,)) for group in (HEAD, *ARMS.values()) for name in group.joints}
    # Motors come first, since a scene that has them may have the phalanges that they pull too.
    hands = {"motors": _motors(settings), "phalanges": _phalanges()}
    if settings.fingers != "auto":
        hands = {settings.fingers: hands[settings.fingers]}
    names = [*_names(drives), *(name for hand in hands.values() for name in _names(hand))]
    handles = await link.find([*names, settings.eye.lstrip("/")])
    where = f"The scene that is open in CoppeliaSim at {settings.address}"
    if missing := [name for name in drives if name not in handles]:
        raise SceneError(
            f"{where} has no NICOL: /{missing[0]} is missing. Open nicol_hri.ttt or nicol.ttt."
        )
    lacking = {kind: [n for n in _names(hand) if n not in handles] for kind, hand in hands.items()}
    kind = next((kind for kind in hands if not lacking[kind]), None)
    if kind is None:
        absent = " and no ".join(f"/{each[0]}" for each in lacking.values())
        raise SceneError(f"{where} has no {absent}. Set coppelia.fingers and finger_motors.")
    if (eye := handles.get(settings.eye.lstrip("/"))) is None:
        raise SceneError(f"{where} has no {settings.eye!r}. Name the left eye in coppelia.eye.")
    drives[PITCH] = Drive((PITCH,), await _pitch_sign(link, handles, settings.head_pitch))
    return SceneRobot(drives | hands[kind], handles, eye)


def _names(drives: dict[str, Drive]) -> list[str]:
    return [name for drive in drives.values() for name in drive.names]


def _motors(settings: CoppeliaSettings) -> dict[str, Drive]:
    opened, closed = settings.finger_range
    return {
        joint: Drive((f"{side[0]}_{motor}",), (closed - opened) / _CLOSED, opened)
        for side, hand in HANDS.items()
        for joint, motor in zip(hand.joints, settings.finger_motors, strict=True)
    }


def _phalanges() -> dict[str, Drive]:
    """They have the names of our URDF, and each needs a target of its own."""
    leaders = mimicked_joints()
    drives = {
        joint: Drive((joint, *(name for name, leader in leaders.items() if leader == joint)))
        for hand in HANDS.values()
        for joint in hand.joints
    }
    # The scene's right thumb turns about +z, and that of the URDF about -z.
    return drives | {"r_jointT0": Drive(("r_jointT0",), -1.0)}


async def _pitch_sign(link: Link, handles: dict[str, int], positive: str) -> float:
    if positive != "auto":
        return 1.0 if positive == "down" else -1.0
    yaw, matrix = await link.batch(
        [
            ("sim.getJointPosition", handles[YAW]),
            ("sim.getObjectMatrix", handles[PITCH], link.sim.handle_world),
        ]
    )
    # A joint turns about its own z axis. If that points to the head's left, positive is down.
    return math.copysign(1.0, math.cos(yaw) * matrix[6] - math.sin(yaw) * matrix[2])
