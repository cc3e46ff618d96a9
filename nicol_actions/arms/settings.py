"""The settings of the arms."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from nicol_actions.timing import Limits

Grasping = Literal["simulated", "always", "never"]


@dataclass(frozen=True)
class ArmSettings:
    speed: float
    acceleration: float
    user_zone: Sequence[float]
    planner: str
    grasp: Grasping

    @property
    def limits(self) -> Limits:
        return Limits(self.speed, self.acceleration)
