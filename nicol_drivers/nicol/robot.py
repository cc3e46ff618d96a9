"""The robot behind rosbridge: keeps the connection, sends the goals, and says what is wrong."""

import asyncio
import contextlib
import functools
import math
from collections.abc import Callable, Collection
from typing import Any

from nicol_core.body import REST, Emotion, Group, Joints, Trajectory
from nicol_core.errors import NicolError
from nicol_core.settings.hardware import NicolSettings
from nicol_drivers.nicol.bridge import Bridge, ServiceCall, connect
from nicol_drivers.nicol.segments import Segments
from nicol_drivers.nicol.wiring import Limb, face, limbs

_UNREACHABLE = "I have no connection to my motors, so I am holding still."
_WATCH = 0.05  # s
_SILENCE = 3.0  # s beyond the timeout; a pulled cable closes no connection
_RETRY = 1.0  # s
_MOVED = 0.05  # rad
_INCIDENT = 3.0  # s for which a failed goal is the reason to refuse; then an operator may enable


class NicolRobot:
    """`on_fault` gets a sentence for the robot to say, or an empty one; `warn`, one for the log."""

    def __init__(
        self, settings: NicolSettings, on_fault: Callable[[str], None], warn: Callable[[str], None]
    ) -> None:
        self.measured: Joints = {}  # replaced, never changed
        self.emotion: Emotion | None = None
        self._settings, self._on_fault, self._warn = settings, on_fault, warn
        self._clock = asyncio.get_running_loop().time
        self._limbs = {limb: Segments(limb, settings) for limb in limbs(settings)}
        self._work = {limb: asyncio.Event() for limb in self._limbs}
        self._expressed = asyncio.Event()
        self._fresh: set[str] = set()
        self._heard: dict[Limb, float] = {}
        self._stood: dict[Limb, Joints] = {}
        self._incident, self._incident_ends = "", -math.inf
        self._fault = ""
        self._report(_UNREACHABLE)

    @property
    def posture(self) -> Joints:
        """Where the joints are, or in a dry run where they would be."""
        posture = dict(self.measured)
        if self._settings.dry_run:
            for segments in self._limbs.values():
                posture |= segments.goals
        return posture

    def take_fresh(self) -> list[str]:
        """The joints that were measured since the last call."""
        fresh, self._fresh = self._fresh, set()
        return [name for name in REST if name in fresh]

    def follow(self, group: Group, trajectory: Trajectory) -> None:
        if self._fault:
            raise NicolError(self._fault)
        limb = next(limb for limb in self._limbs if group in limb.groups)
        self._limbs[limb].follow(group, trajectory, self.posture, self._clock())
        self._work[limb].set()

    def hold(self, names: Collection[str]) -> None:
        for segments in self._limbs.values():
            segments.hold(names)

    def express(self, emotion: Emotion) -> None:
        self.emotion = emotion
        self._expressed.set()

    async def run(self) -> None:
        while True:
            try:
                async with connect(self._settings) as bridge:
                    await self._serve(bridge)
                self._warn("The connection to rosbridge is lost.")
            except NicolError as error:
                self._warn(str(error))
            await asyncio.sleep(_RETRY)

    async def _serve(self, bridge: Bridge) -> None:
        self._heard.clear()
        for limb in self._limbs:
            bridge.watch_joints(limb.states, functools.partial(self._hear, limb))
        async with asyncio.TaskGroup() as tasks:
            workers = [tasks.create_task(self._move(bridge, limb)) for limb in self._limbs]
            workers.append(tasks.create_task(self._show(bridge)))
            await self._watch(bridge)
            self._report(_UNREACHABLE)
            for worker in workers:
                worker.cancel()

    def _hear(self, limb: Limb, state: Any) -> None:
        try:
            joints = limb.read(state)
        except NicolError as error:
            self._warn(str(error))
        else:
            self.measured = self.measured | joints
            self._fresh.update(joints)
            self._heard[limb] = self._clock()
            if self._settings.dry_run:
                self._yield_to(limb, joints)

    def _yield_to(self, limb: Limb, joints: Joints) -> None:
        """A limb that an operator moves is shown as it is, so that the model can be compared."""
        before, segments = self._stood.setdefault(limb, joints), self._limbs[limb]
        if not segments.running and any(abs(a - before[n]) > _MOVED for n, a in joints.items()):
            self._stood[limb] = joints
            segments.goals.clear()

    async def _watch(self, bridge: Bridge) -> None:
        """Returns when the connection has closed or gone silent."""
        began, timeout = self._clock(), self._settings.timeout
        while not bridge.closed.is_set():
            now = self._clock()
            if now - max([began, *self._heard.values()]) > timeout + _SILENCE:
                return
            numb = [
                each for each in self._limbs if now - self._heard.get(each, -math.inf) > timeout
            ]
            if numb:
                self._report(f"I cannot feel my {numb[0].name}, so I am holding still.")
                if now - began > timeout + _RETRY:
                    self._warn(f"No usable joint states come on {numb[0].states}.")
            else:
                self._report(self._incident if now < self._incident_ends else "")
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_WATCH):
                    await bridge.closed.wait()

    async def _move(self, bridge: Bridge, limb: Limb) -> None:
        """One goal at a time, because rosbridge gives each call a thread and keeps no order."""
        segments, work = self._limbs[limb], self._work[limb]
        while await work.wait():
            now = self._clock()
            try:
                if goal := segments.next(self.posture, now):
                    await self._send(bridge, goal)
                    segments.answered(self._clock() - now)
            except NicolError as error:
                self._warn(str(error))
                self._incident = f"My {limb.name} did not move as it was told, so I stopped."
                self._incident_ends = self._clock() + _INCIDENT
                self._report(self._incident)
            await asyncio.sleep(segments.due - self._clock())
            if not segments.running:
                work.clear()

    async def _show(self, bridge: Bridge) -> None:
        while True:
            self._expressed.clear()
            try:
                if self.emotion:
                    await self._send(bridge, face(self._settings, self.emotion))
            except NicolError as error:  # A face that fails is no danger.
                self._warn(str(error))
            await self._expressed.wait()

    async def _send(self, bridge: Bridge, call: ServiceCall) -> None:
        if not self._settings.dry_run:
            await bridge.call(call)

    def _report(self, fault: str) -> None:
        if fault:
            self.hold(REST.keys())
        self._fault = fault
        self._on_fault(fault)
