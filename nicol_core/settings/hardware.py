"""The settings of real robots and their eye."""

import operator
import re
from typing import Annotated

from pydantic import Field
from pydantic.dataclasses import dataclass

from nicol_core.errors import NicolError
from nicol_core.settings.fields import (
    SECTION,
    File,
    JointSpeed,
    Names,
    Triple,
    Wiring,
    between,
    exactly,
)

_ROS_NAMES = ("head_service", "head_states", "face_service", "left_arm", "right_arm", "arm_states")
_MotorAngles = Annotated[list[Annotated[float, between(-3.1416, 3.1416, "rad")]], exactly(5)]
_ARM = [f"joint{number}" for number in range(1, 9)]
_HAND = ["jointT0", "jointT1", "jointI1", "jointM1", "jointR1"]


def check_topic(setting: str, name: str) -> None:
    """A relative name would be looked for in our own namespace."""
    if not re.fullmatch(r"(/[A-Za-z_]\w*)+", name, re.ASCII):
        raise NicolError(f"{setting} must be a full ROS name such as /robot/part, not {name!r}.")


@dataclass(frozen=True, config=SECTION)
class NicolSettings:
    host: str = "127.0.0.1"
    """Where rosbridge runs."""
    port: Annotated[int, between(1, 65535)] = 9090
    """The port of rosbridge."""
    dry_run: bool = False
    """Plan and show, but send nothing."""
    arm_speed: JointSpeed = 0.105
    """The top speed of any joint of an arm."""
    hand_speed: JointSpeed = 0.8
    """The top speed of a finger's joint. Its motor turns four times as fast."""
    head_speed: JointSpeed = 0.5
    """The top speed of the head's joints."""
    segment: Annotated[float, between(0.2, 2, "s")] = 0.4
    """How long each goal lasts, and so how long an arm runs on after a stop."""
    timeout: Annotated[float, between(0.1, 10, "s")] = 0.5
    """After this long without joint states, the robot is disabled."""
    head_service: str = "/NICOL/head/goal_joint_space_path"
    """The service that takes the head's goals."""
    head_states: str = "/NICOL/joint_states"
    """The topic of the head's joint states."""
    face_service: str = "/NICOL/face_expression_service"
    """The service that takes an expression."""
    left_arm: str = "/left/open_manipulator_p"
    """The namespace of the left arm's services and states."""
    right_arm: str = "/right/open_manipulator_p"
    """The namespace of the right arm's services and states."""
    arm_states: str = "actuator_states"
    """The topic of joint states in each of these. It must be in the units of goals."""
    head_joints: Names = Field(default=["joint_head_y", "joint_head_z"])
    """The robot's names for the head's pitch and yaw."""
    arm_joints: Names = Field(
        default=[*_ARM, "jointI1", "jointL1R1", "jointM1", "jointT0", "jointT1"]
    )
    """Its names for the eight arm joints, index, ring with little, middle, thumb direction and
    thumb curl."""
    wrist_ratio: Annotated[float, between(1, 5)] = 4.0
    """The robot's value for 1 rad of joints 7 and 8."""
    hand_open: _MotorAngles = Field(default=[-3.1415] * 5)
    """The motors of thumb direction, thumb curl, index, middle, and ring with little, at 0°."""
    hand_closed: _MotorAngles = Field(default=[3.1415] * 5)
    """The same motors at 90°."""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[\w.-]+", self.host, re.ASCII):
            raise NicolError(f"nicol.host must be a host name or IPv4 address, not {self.host!r}.")
        for key in _ROS_NAMES:
            if not re.fullmatch(r"/?\w+(/\w+)*", value := getattr(self, key), re.ASCII):
                raise NicolError(f"nicol.{key} must be a ROS name, not {value!r}.")
        if self.left_arm.lstrip("/") == self.right_arm.lstrip("/"):
            raise NicolError("nicol.left_arm and nicol.right_arm must differ.")
        for key, count in (("head_joints", 2), ("arm_joints", 13)):
            if not len(names := getattr(self, key)) == len(set(names)) == count:
                raise NicolError(f"nicol.{key} must be {count} different names.")
        if any(map(operator.ge, self.hand_open, self.hand_closed)):
            raise NicolError("Each of nicol.hand_open must be less than its nicol.hand_closed.")


@dataclass(frozen=True, config=SECTION)
class Ros2ControlSettings:
    namespace: str = "/nicol_chat"
    """The namespace of our nodes. The robot's own topics lie outside it."""
    joint_states: Names = Field(default=["/joint_states"])
    """The robot's topics of joint states."""
    timeout: Annotated[float, between(0.1, 3600, "s")] = 15.0
    """How long to look for the joints and the controllers at the start."""
    needs_operator: bool = True
    """If false, the robot may move at once, and again after a stop."""
    arm_speed: JointSpeed = 0.2
    """A cap on arms.speed."""
    head_speed: JointSpeed = 0.5
    """A cap on gaze.speed."""
    head_topic: str = "/head_controller/joint_trajectory"
    """The topic of the head's joint_trajectory_controller; empty if there is none. Parts may
    share a topic."""
    head_joints: Names = Field(default=["joint_head_z", "joint_head_y"])
    """The robot's names for these joints, in this order. In each list, further names are other
    joints of that controller, which are kept still."""
    left_arm_topic: str = "/left_arm_controller/joint_trajectory"
    """The topic of the left arm's controller."""
    left_arm_joints: Names = Field(default=[f"l_{joint}" for joint in _ARM])
    """The robot's names for these joints, in this order."""
    right_arm_topic: str = "/right_arm_controller/joint_trajectory"
    """The topic of the right arm's controller."""
    right_arm_joints: Names = Field(default=[f"r_{joint}" for joint in _ARM])
    """The robot's names for these joints, in this order."""
    left_hand_topic: str = "/left_hand_controller/joint_trajectory"
    """The topic of the left hand's controller; empty if there is none."""
    left_hand_joints: Names = Field(default=[f"l_{joint}" for joint in _HAND])
    """The robot's names for these joints, in this order."""
    right_hand_topic: str = "/right_hand_controller/joint_trajectory"
    """The topic of the right hand's controller; empty if there is none."""
    right_hand_joints: Names = Field(default=[f"r_{joint}" for joint in _HAND])
    """The robot's names for these joints, in this order."""
    probe: Wiring[bool] = False
    """Only look for the robot, and then end."""


@dataclass(frozen=True, config=SECTION)
class EyeSettings:
    source: File = ""
    """A USB camera (0, /dev/video2) or a video. If it is empty, another node publishes the eye."""
    topic: str = ""
    """A camera driver's topics to pass on instead, without /image_raw."""
    calibration: File = ""
    """The camera's ROS calibration file. With `topic`, it replaces camera_info."""
    rate: Annotated[float, between(1, 15)] = 5.0
    """Pictures a second."""
    table_height: Annotated[float, between(0.65, 0.95, "m")] = 0.8
    """The height of the table top, where the shoulders' axis is at 1.173 m."""
    offset: Triple[Annotated[float, between(-0.1, 0.1, "m")]] = Field(default=[0.0, 0.0, 0.0])
    """How much further ahead, left and up the camera sits in the head than in the URDF."""
    rotation: Triple[Annotated[float, between(-0.5, 0.5, "rad")]] = Field(default=[0.0, 0.0, 0.0])
    """How it is turned: roll, pitch (down) and yaw (left)."""

    def __post_init__(self) -> None:
        if self.topic:
            check_topic("eye.topic", self.topic)
