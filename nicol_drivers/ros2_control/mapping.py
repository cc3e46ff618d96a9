"""Which of the robot's topics and joints stand for ours."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from nicol_core.body import ARMS, GROUPS, HEAD, Group
from nicol_core.errors import NicolError
from nicol_core.settings.hardware import check_topic


@dataclass(frozen=True)
class ControlledPart:
    group: Group
    topic: str
    joints: tuple[str, ...]  # the robot's names for those of the group
    others: tuple[str, ...]  # which the same controller has besides


@dataclass(frozen=True)
class RobotMap:
    namespace: str
    joint_states: tuple[str, ...]
    timeout: float
    needs_operator: bool
    speeds: Mapping[Group, float]  # rad/s at most; a hand has no limit of its own
    parts: tuple[ControlledPart, ...]  # those that the robot has


def read_robot_map(values: Mapping[str, Any]) -> RobotMap:
    check_topic("ros2_control.namespace", namespace := values["namespace"])

    def topic(key: str, name: str) -> str:
        check_topic(f"ros2_control.{key}", name)
        if name.startswith(f"{namespace}/"):
            raise NicolError(f"{name} lies among our own topics; change ros2_control.namespace.")
        return name

    parts = []
    for group in GROUPS:
        key, count = f"{group.name}_topic", len(group.joints)
        if values[key] or group in ARMS.values():
            names = tuple(values[f"{group.name}_joints"])
            if len(names) < count or not all(names):
                ours = ", ".join(group.joints)
                raise NicolError(
                    f"ros2_control.{group.name}_joints needs a name for each of {ours}."
                )
            parts.append(
                ControlledPart(group, topic(key, values[key]), names[:count], names[count:])
            )
    for name, uses in Counter(n for part in parts for n in (*part.joints, *part.others)).items():
        if uses > 1:
            raise NicolError(f"The settings of ros2_control name the joint {name} more than once.")
    return RobotMap(
        namespace,
        tuple(topic("joint_states", name) for name in values["joint_states"]),
        values["timeout"],
        values["needs_operator"],
        {HEAD: values["head_speed"]} | dict.fromkeys(ARMS.values(), values["arm_speed"]),
        tuple(parts),
    )
