"""What a motion planner is asked: a way for one arm through free space."""

from dataclasses import dataclass
from typing import Protocol

from nicol_core.body import Array, Joints, Side
from nicol_core.scene import Vector


@dataclass(frozen=True)
class Obstacle:
    """Something to stay out of, in m. It is upright, and turned by `heading` rad."""

    name: str  # as the robot would say it: "the lemon"
    centre: Vector
    size: Vector
    heading: float = 0.0
    round: bool = False  # a cylinder, whose diameter is the first of the sizes


@dataclass(frozen=True)
class Passage:
    side: Side
    start: Joints  # of the whole robot; only that arm's joints may change
    goal: Array  # (8,) of the arm
    obstacles: tuple[
        Obstacle, ...
    ]  # beside the robot, its table and the frame, which the URDF holds


class Router(Protocol):
    def route(self, passage: Passage) -> Array:
        """Postures (n, 8) from start to goal, to be joined by straight lines, or a SkillError."""
