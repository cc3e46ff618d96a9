"""The settings of the `nicol` node; config/bodies/nicol.yaml explains each."""

import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass

from nicol_core.errors import NicolError

_NAMES = ("head_service", "head_states", "face_service", "left_arm", "right_arm", "arm_states")


@dataclass(frozen=True)
class Settings:
    host: str
    port: int
    dry_run: bool
    arm_speed: float
    hand_speed: float
    head_speed: float
    segment: float
    timeout: float
    head_service: str
    head_states: str
    face_service: str
    left_arm: str
    right_arm: str
    arm_states: str
    head_joints: Sequence[str]
    arm_joints: Sequence[str]
    wrist_ratio: float
    hand_open: Sequence[float]
    hand_closed: Sequence[float]

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[\w.-]+", self.host, re.ASCII):
            raise NicolError(f"nicol.host must be a host name or IPv4 address, not {self.host!r}.")
        for key in _NAMES:
            if not re.fullmatch(r"/?\w+(/\w+)*", value := getattr(self, key), re.ASCII):
                raise NicolError(f"nicol.{key} must be a ROS name, not {value!r}.")
        if self.left_arm.lstrip("/") == self.right_arm.lstrip("/"):
            raise NicolError("nicol.left_arm and nicol.right_arm must differ.")
        for key, count in (("head_joints", 2), ("arm_joints", 13)):
            if not len(names := getattr(self, key)) == len(set(names)) == count:
                raise NicolError(f"nicol.{key} must be {count} different names.")
        if any(map(operator.ge, self.hand_open, self.hand_closed)):
            raise NicolError("Each of nicol.hand_open must be less than its nicol.hand_closed.")
