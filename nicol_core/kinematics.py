"""Forward kinematics of the URDF, computed by MuJoCo."""

from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import mujoco
import numpy as np

from nicol_core.body import EYE_FRAME, Array, Group, Joints
from nicol_core.camera import Camera, Lens
from nicol_core.paths import urdf_file

# MuJoCo's collision masks. Two shapes collide unless they belong to the same part.
LEFT_ARM, RIGHT_ARM, FIXED, LOOSE = 1, 2, 4, 8
_EVERYTHING = LEFT_ARM | RIGHT_ARM | FIXED | LOOSE


def robot_spec(file: Path | None = None) -> mujoco.MjSpec:
    """The robot and its table as an editable MuJoCo model, with a body for every link."""
    return _spec(file or urdf_file()).copy()


@cache
def _spec(file: Path) -> mujoco.MjSpec:
    urdf = ElementTree.parse(file).getroot()
    options = ElementTree.SubElement(urdf, "mujoco")
    ElementTree.SubElement(options, "compiler", fusestatic="false", discardvisual="false")
    spec = mujoco.MjSpec.from_string(ElementTree.tostring(urdf, encoding="unicode"))
    for body in spec.bodies:
        part = {"l_": LEFT_ARM, "r_": RIGHT_ARM}.get(body.name[:2], FIXED)
        for geom in body.geoms:
            if geom.contype:
                geom.contype, geom.conaffinity = part, _EVERYTHING & ~part
                geom.group = 3  # not drawn
    return spec


def mimicked_joints() -> dict[str, str]:
    """For each joint without a motor of its own, the joint that it follows."""
    return {
        joint.attrib["name"]: mimic.attrib["joint"]
        for joint in _joints(urdf_file())
        if (mimic := joint.find("mimic")) is not None
    }


def top_speed(group: Group) -> float:
    """The top speed of the group's slowest joint, in rad/s."""
    return min(
        float(limit.attrib["velocity"])
        for joint in _joints(urdf_file())
        if joint.get("name") in group.joints and (limit := joint.find("limit")) is not None
    )


@cache
def _joints(file: Path) -> list[ElementTree.Element]:
    return ElementTree.parse(file).findall("joint")


class Kinematics:
    """Holds one posture and tells where each link then is. Not for two threads at once."""

    def __init__(self, spec: mujoco.MjSpec | None = None) -> None:
        self.model = (spec or robot_spec()).compile()
        self.data = mujoco.MjData(self.model)
        self._address = {
            self.model.joint(index).name: int(address)
            for index, address in enumerate(self.model.jnt_qposadr)
        }
        self._followers = mimicked_joints()
        self._columns: dict[str, tuple[list[int], list[int]]] = {}

    def set(self, joints: Joints) -> None:
        """Joints that are not named keep their angle; names that the URDF lacks are ignored."""
        followed = {
            name: joints[leader] for name, leader in self._followers.items() if leader in joints
        }
        for name, angle in (followed | joints).items():
            if name in self._address:
                self.data.qpos[self._address[name]] = angle
        mujoco.mj_kinematics(self.model, self.data)

    def set_group(self, group: Group, angles: Array, update: bool = True) -> None:
        """Quicker than `set`. Without `update`, the links follow at the next call."""
        if group.name not in self._columns:
            leaders = {name: self._followers.get(name, name) for name in self._address}
            leaders |= {name: name for name in group.joints}
            moved = {name: leader for name, leader in leaders.items() if leader in group.joints}
            self._columns[group.name] = (
                [self._address[name] for name in moved],
                [group.joints.index(leader) for leader in moved.values()],
            )
        addresses, columns = self._columns[group.name]
        self.data.qpos[addresses] = angles[columns]
        if update:
            mujoco.mj_kinematics(self.model, self.data)

    def joints(self) -> Joints:
        return {name: float(self.data.qpos[address]) for name, address in self._address.items()}

    def angles(self, group: Group) -> Array:
        return np.asarray(self.data.qpos[[self._address[name] for name in group.joints]])

    def jacobian(self, link: str, group: Group) -> Array:
        """(6, joints): the link's linear and angular velocity by each joint's."""
        slopes = np.zeros((6, self.model.nv))
        mujoco.mj_comPos(self.model, self.data)
        mujoco.mj_jacBody(self.model, self.data, slopes[:3], slopes[3:], self.model.body(link).id)
        return slopes[:, [self._address[name] for name in group.joints]]

    def position(self, link: str) -> Array:
        return np.array(self.data.body(link).xpos)

    def rotation(self, link: str) -> Array:
        """(3, 3), whose columns are the link's axes in the world."""
        return np.array(self.data.body(link).xmat).reshape(3, 3)

    def eye(self, lens: Lens) -> Camera:
        return Camera(lens, self.position(EYE_FRAME), self.rotation(EYE_FRAME))

    def limits(self, joints: tuple[str, ...]) -> tuple[Array, Array]:
        ranges = np.array([self.model.joint(name).range for name in joints])
        return ranges[:, 0], ranges[:, 1]
