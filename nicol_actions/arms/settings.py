"""The settings of the arms."""

from collections.abc import Sequence
from dataclasses import dataclass

from nicol_actions.timing import Limits


@dataclass(frozen=True)
class ArmSettings:
    speed: float
    acceleration: float
    user_zone: Sequence[float]
    planner: str

    @property
    def limits(self) -> Limits:
        return Limits(self.speed, self.acceleration)
