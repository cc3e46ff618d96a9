"""The body contract: the joints that every driver offers, and how they are commanded."""

from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from nicol_core.errors import NicolError

Array = NDArray[np.float64]
Joints = dict[str, float]  # name to rad
Side = Literal["left", "right"]

Emotion = Literal["neutral", "happiness", "sadness", "anger", "surprise"]
Activity = Literal["idle", "listening", "thinking", "speaking", "acting"]

SIDES: tuple[Side, ...] = ("left", "right")
EYE_FRAME = "left_eye_cam"
SIMULATED_LATENESS = 10.0  # s; a busy machine stalls a simulator


@dataclass(frozen=True)
class Group:
    """Joints that one trajectory controller moves together."""

    name: str
    joints: tuple[str, ...]
    rest: tuple[float, ...]

    @property
    def topic(self) -> str:
        return f"{self.name}_controller/joint_trajectory"

    def pick(self, joints: Joints) -> Array:
        return np.array([joints[name] for name in self.joints])

    def from_rest(self, joints: Joints) -> float:
        """How far the furthest joint is from rest, in rad."""
        return float(np.abs(self.pick(joints) - self.rest).max())

    def named(self, positions: Array | tuple[float, ...]) -> Joints:
        return dict(zip(self.joints, map(float, positions), strict=True))


def _arm(side: Side, sign: int) -> Group:
    joints = tuple(f"{side[0]}_joint{number}" for number in range(1, 9))
    return Group(f"{side}_arm", joints, (-1.35 * sign, -0.8, 0.4, 0, 0.4, 0, 0.3 * sign, 0))


def _hand(side: Side) -> Group:
    """Thumb direction, thumb curl, index, middle, ring with little finger; 0 is open."""
    joints = tuple(f"{side[0]}_joint{motor}" for motor in ("T0", "T1", "I1", "M1", "R1"))
    return Group(f"{side}_hand", joints, (0.0,) * 5)


# At this pitch the eye sees the working area and a seated user together.
HEAD = Group("head", ("joint_head_z", "joint_head_y"), (0.0, 0.7))
ARMS: dict[Side, Group] = {"left": _arm("left", 1), "right": _arm("right", -1)}
HANDS: dict[Side, Group] = {side: _hand(side) for side in SIDES}
# One of these that falls short of a closing target is gripping. So a hold leaves it its target.
FINGERS = frozenset(name for hand in HANDS.values() for name in hand.joints[1:])
GROUPS = (HEAD, *ARMS.values(), *HANDS.values())
REST: Joints = {name: angle for group in GROUPS for name, angle in group.named(group.rest).items()}
# Where an arm waits with a thing in its hand: beside the working area, with the palm down.
CARRYING: dict[Side, tuple[float, ...]] = {
    side: (-1.48 * sign, -0.87, 0.66, 0.8 * sign, 0.27, 0.85 * sign, 0.0, -0.11)
    for side, sign in zip(SIDES, (1, -1), strict=True)
}
HOLLOW = np.array([-0.045, 0.07, 0.0])  # m in the frame of a palm: the middle of what it holds
_OPPOSED = 1.15  # rad of the thumb's direction; no gesture turns it so far


def is_cupped(side: Side, joints: Joints) -> bool:
    """Whether the thumb faces the fingers, as it does only for a grasp."""
    return joints[HANDS[side].joints[0]] > _OPPOSED


def is_at_side(side: Side, joints: Joints, slack: float) -> bool:
    """Whether the arm is at rest or waits with a thing, within `slack` rad."""
    arm = ARMS[side]
    return bool(np.abs(arm.pick(joints) - [arm.rest, CARRYING[side]]).max(axis=1).min() < slack)


@dataclass(frozen=True)
class Trajectory:
    """Positions (n, joints) in rad at strictly increasing times (n,) in s from now."""

    joints: tuple[str, ...]
    times: Array
    positions: Array

    def check(self) -> None:
        if unknown := set(self.joints) - set(REST):
            raise NicolError(f"There is no motor for {', '.join(sorted(unknown))}.")
        times, positions = self.times, self.positions
        if not len(times) or times[0] < 0 or np.any(np.diff(times) <= 0):
            raise NicolError("A trajectory needs points at strictly increasing times.")
        if positions.shape != (len(times), len(self.joints)) or not np.isfinite(positions).all():
            raise NicolError("Each point needs a finite position for each joint.")

    def of(self, group: Group) -> "Trajectory":
        """Checked, and with its joints in the order of the group."""
        self.check()
        if sorted(self.joints) != sorted(group.joints):
            raise NicolError(f"A trajectory must name each of {', '.join(group.joints)} once.")
        columns = [self.joints.index(name) for name in group.joints]
        return Trajectory(group.joints, self.times, self.positions[:, columns])

    def at(self, time: float) -> Joints:
        return {
            name: float(np.interp(time, self.times, column))
            for name, column in zip(self.joints, self.positions.T, strict=True)
        }


class Body(Protocol):
    """A robot, as the nodes above its driver see it."""

    @property
    def dry_run(self) -> bool:
        """Whether movements are only shown."""

    @property
    def simulated(self) -> bool:
        """Then it can hurt nobody, and its messages may be `SIMULATED_LATENESS` later."""

    def joints(self) -> Joints:
        """The measured angles. Raises HaltError if they are stale, or the body may not move."""

    def send(self, group: Group, trajectory: Trajectory) -> None:
        """Start a trajectory in place of the one that the group is following."""

    def hold(self, group: Group) -> None:
        """Keep the group where it is now, which only the driver knows without delay."""
