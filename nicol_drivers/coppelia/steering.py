"""Turns trajectories into joint targets, for a simulator that keeps a time of its own."""

from collections.abc import Collection

from nicol_core.body import FINGERS, Joints, Trajectory
from nicol_drivers.follower import Follower

_LONGEST_STEP = 0.15  # s; after a longer stall a movement falls behind, and does not leap
_ARRIVED = 0.01  # rad; a joint that sags by less would sink further with every hold


class JointTargets:
    """Trajectories run on real time, but no faster than the simulation does."""

    def __init__(self, measured: Joints, simulated: float, now: float) -> None:
        self.measured = self._before = measured
        self.simulated = simulated  # s
        self._follower = Follower(measured)
        self._sent: Joints = {}
        self._held: set[str] = set()
        self._then = now
        self._clock = 0.0
        self._credit = 0.0  # simulated s that the clock has yet to use

    @property
    def holding(self) -> bool:
        """Whether a hold has yet to be sent."""
        return bool(self._held)

    @property
    def busy(self) -> bool:
        moved = max(abs(angle - self._before[name]) for name, angle in self.measured.items())
        return self._follower.running or moved > _ARRIVED / 10

    def follow(self, trajectory: Trajectory) -> None:
        self._pin(self._held.intersection(trajectory.joints))
        self._follower.follow(trajectory, self._clock)

    def hold(self, names: Collection[str]) -> None:
        """Where they stop is settled with the next targets, since a measurement may be due."""
        self._follower.hold({name: self._follower.targets[name] for name in names})
        self._held.update(names)

    def targets(self, now: float) -> Joints:
        """The targets that have changed since the last call."""
        self._pin(set(self._held))
        step = min(now - self._then, self._credit, _LONGEST_STEP)
        self._then, self._clock, self._credit = now, self._clock + step, self._credit - step
        self._follower.advance(self._clock)
        changed = {n: a for n, a in self._follower.targets.items() if a != self._sent.get(n)}
        self._sent |= changed
        return changed

    def measure(self, joints: Joints, simulated: float) -> None:
        self._credit = min(self._credit + simulated - self.simulated, _LONGEST_STEP)
        self._before, self.measured, self.simulated = self.measured, joints, simulated

    def _pin(self, names: set[str]) -> None:
        """A measurement is a step old when the target arrives, so aim a step further on."""
        for name in names - FINGERS:  # They keep their grip.
            here, target = self.measured[name], self._follower.targets[name]
            if abs(target - here) > _ARRIVED:
                self._follower.hold(
                    {name: sorted([here, 2 * here - self._before[name], target])[1]}
                )
        self._held -= names
