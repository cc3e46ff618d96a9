"""The robot's names, orders and units, and how they map to the body contract."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any

from nicol_core.body import ARMS, HANDS, HEAD, REST, SIDES, Emotion, Group, Joints, Side
from nicol_core.errors import NicolError
from nicol_core.kinematics import Kinematics
from nicol_core.settings.hardware import NicolSettings
from nicol_drivers.nicol.bridge import ServiceCall

# Where index, ring with little, middle, thumb direction and thumb curl are in one of our hands.
# The arm's service takes them in this order, and the hand's own service in ours.
_FINGERS_AFTER_ARM = (2, 4, 3, 0, 1)
_CLOSED = math.pi / 2  # rad at each joint of a finger
_BEYOND = 0.1  # rad past a limit; a reading further out is in other units, or of another joint


@dataclass(frozen=True)
class Motor:
    """The robot's value is `zero + ratio * angle`."""

    joint: str  # our name
    name: str  # the robot's
    span: tuple[float, float]  # of the robot's values that can be true
    zero: float = 0.0
    ratio: float = 1.0


@dataclass(frozen=True)
class Service:
    name: str
    planning_group: str
    motors: tuple[Motor, ...]

    def goal(self, joints: Joints, seconds: float) -> ServiceCall:
        position = {
            # ROBOTIS' controller reads no name, but takes as many positions as there are names.
            "joint_name": [motor.name for motor in self.motors],
            "position": [motor.zero + motor.ratio * joints[motor.joint] for motor in self.motors],
            "max_accelerations_scaling_factor": 1.0,
            "max_velocity_scaling_factor": 1.0,
        }
        request = {
            "planning_group": self.planning_group,
            "joint_position": position,
            "path_time": seconds,
        }
        return ServiceCall(
            self.name, "open_manipulator_msgs/SetJointPosition", request, "is_planned"
        )


@dataclass(frozen=True)
class Limb:
    """What one of the robot's controllers moves: the head, or an arm with its hand."""

    name: str  # as the robot says it
    groups: tuple[Group, ...]
    states: str  # a topic
    whole: Service
    hand_only: Service | None = None

    def read(self, state: Any) -> Joints:
        """A `sensor_msgs/JointState`, in our names and units."""
        joints = {}
        for motor, value in zip(self.whole.motors, self._values(state), strict=True):
            # rosbridge writes NaN as null.
            if not isinstance(value, int | float) or not motor.span[0] <= value <= motor.span[1]:
                raise NicolError(
                    f"{self.states} has {motor.name} outside {motor.span[0]:.2f} to "
                    f"{motor.span[1]:.2f} rad. Move it within its limits, or check the names and "
                    "units in nicol.arm_joints, nicol.head_joints and nicol.wrist_ratio."
                )
            joints[motor.joint] = (value - motor.zero) / motor.ratio
        return joints

    def _values(self, state: Any) -> list[Any]:
        try:
            names, values = [_plain(name) for name in state["name"]], list(state["position"])
        except (AttributeError, KeyError, TypeError):
            raise NicolError(f"{self.states} does not carry joint states.") from None
        wanted = [_plain(motor.name) for motor in self.whole.motors]
        if len(names) == len(values) and set(wanted) <= set(names):
            return [values[names.index(name)] for name in wanted]
        # States come in the order of goals, so other names do, unless one is known to be elsewhere.
        in_order = all(
            name not in wanted or wanted.index(name) == i for i, name in enumerate(names)
        )
        if len(values) == len(wanted) and in_order:
            return values
        mend = "arm_joints, or try another topic as nicol.arm_states"
        raise NicolError(
            f"{self.states} has {len(values)} positions, for {', '.join(names) or 'no names'}, "
            f"and not {', '.join(wanted)}. Set nicol.{mend if self.hand_only else 'head_joints'}."
        )


@cache
def limits() -> dict[str, tuple[float, float]]:
    lower, upper = Kinematics().limits(tuple(REST))
    return dict(zip(REST, zip(lower.tolist(), upper.tolist(), strict=True), strict=True))


def limbs(settings: NicolSettings) -> tuple[Limb, ...]:
    pitch_first = zip(reversed(HEAD.joints), settings.head_joints, strict=True)
    neck = Service(settings.head_service, "", tuple(_joint(*names) for names in pitch_first))
    head = Limb("head", (HEAD,), settings.head_states, neck)
    return (head, *(_arm(side, settings) for side in SIDES))


def face(settings: NicolSettings, emotion: Emotion) -> ServiceCall:
    request = {"face_expression": emotion, "trained": emotion not in ("anger", "surprise")}
    return ServiceCall(settings.face_service, "nias_msgs/FaceExpression", request, "success")


def _arm(side: Side, settings: NicolSettings) -> Limb:
    names, ratios = settings.arm_joints, [1.0] * 6 + [settings.wrist_ratio] * 2
    arm = [_joint(*each) for each in zip(ARMS[side].joints, names[:8], ratios, strict=True)]
    hand = [
        Motor(
            joint,
            names[8 + _FINGERS_AFTER_ARM.index(i)],
            (-math.pi - _BEYOND, math.pi + _BEYOND),
            settings.hand_open[i],
            (settings.hand_closed[i] - settings.hand_open[i]) / _CLOSED,
        )
        for i, joint in enumerate(HANDS[side].joints)
    ]
    space = settings.left_arm if side == "left" else settings.right_arm
    service, group = f"{space}/goal_joint_space_path", f"{side[0]}_arm"
    return Limb(
        f"{side} arm",
        (ARMS[side], HANDS[side]),
        f"{space}/{settings.arm_states.lstrip('/')}",
        Service(service, group, (*arm, *(hand[i] for i in _FINGERS_AFTER_ARM))),
        Service(f"{service}_hand_only", group, tuple(hand)),
    )


def _joint(joint: str, name: str, ratio: float = 1.0) -> Motor:
    lower, upper = limits()[joint]
    return Motor(joint, name, (ratio * (lower - _BEYOND), ratio * (upper + _BEYOND)), 0.0, ratio)


def _plain(name: str) -> str:
    return name.removeprefix("l_").removeprefix("r_")
