"""The robot in CoppeliaSim, through every stop, pause, change of scene and restart."""

import asyncio
import contextlib
import functools
import uuid
from collections.abc import Awaitable, Callable, Collection
from typing import Any, NoReturn, Protocol

import numpy as np
from numpy.typing import NDArray

from nicol_core.body import HEAD, REST, Activity, Emotion, Group, Joints, Trajectory
from nicol_core.camera import Lens
from nicol_core.errors import NicolError
from nicol_core.scene import TableObject
from nicol_core.settings.simulators import CoppeliaSettings
from nicol_drivers.coppelia.eye import Eye, check_eye
from nicol_drivers.coppelia.face import FaceTexture, draw_face
from nicol_drivers.coppelia.link import Call, CallError, Link, as_bytes
from nicol_drivers.coppelia.rig import PITCH, SceneError, SceneRobot, find_rig
from nicol_drivers.coppelia.steering import JointTargets
from nicol_drivers.coppelia.table import SceneTable
from nicol_drivers.sim.scenes import check_scene, scene_objects

GONE = "I have no connection to my simulator."
NO_ROBOT = "I am not in the scene that my simulator has open."
STOPPED = "My simulation is stopped."
PAUSED = "My simulation is paused."

# Periods in seconds.
_MOVING, _RESTING = 0.025, 0.1  # of targets and joint states
_EYE, _TRUTH, _RETRY = 0.4, 0.25, 0.5
_SPARED_FRAMES = 10  # Of so many, one is taken while the user waits for an answer.
_FIRST_LOOK = 1.5  # s that the head takes to turn to the table
_MARK = "nicol_chat.started"

_Work = Callable[[Link], Awaitable[None]]


class SimulatorObserver(Protocol):
    """Whoever is told what happens in the simulator."""

    def now(self) -> Any:
        """The stamp for a picture that is taken at this moment."""

    def joints(self, joints: Joints) -> None: ...

    def picture(self, rgb: NDArray[np.uint8], lens: Lens, stamp: Any) -> None: ...

    def truth(self, objects: list[TableObject]) -> None: ...

    def fault(self, sentence: str) -> None:
        """Why the robot cannot move; empty once it can."""

    def warn(self, text: str) -> None: ...


class Simulator:
    """Joints, pictures and scenery each have a connection, so that none queues behind another."""

    def __init__(self, settings: CoppeliaSettings, audience: SimulatorObserver) -> None:
        self.emotion: Emotion = "neutral"
        self.activity: Activity = "idle"
        self._settings, self._audience = settings, audience
        self._objects = scene_objects(settings.scene)
        self._table, self._face = SceneTable(), FaceTexture()
        self._token = uuid.uuid4().hex
        self._steering: JointTargets | None = None
        self._changed = asyncio.Event()
        self._fault = ""

    def follow(self, _: Group, trajectory: Trajectory) -> None:
        if self._fault or not self._steering:
            raise NicolError(self._fault or GONE)
        self._steering.follow(trajectory)
        self._changed.set()

    def hold(self, names: Collection[str]) -> None:
        if self._steering:
            self._steering.hold(names)
            self._changed.set()

    def express(self, emotion: Emotion) -> None:
        self.emotion = emotion

    def set_objects(self, objects: list[TableObject]) -> None:
        """They are laid afterwards, and again whenever the simulation starts anew."""
        check_scene(objects)
        if not self._steering:
            raise NicolError(self._fault or GONE)
        self._objects = list(objects)

    async def run(self) -> NoReturn:
        self._tell(GONE)
        while True:
            try:
                async with Link(self._settings) as link:
                    while True:
                        await self._serve_scene(link)
                        await asyncio.sleep(_RETRY)
            except NicolError as error:
                self._tell(GONE)
                self._audience.warn(str(error))
                await asyncio.sleep(_RETRY)

    async def _serve_scene(self, link: Link) -> None:
        """Drive the robot for one run of the simulation, if there is one."""
        try:
            rig = await find_rig(link, self._settings)
            await check_eye(link, rig.eye, self._settings)
            identity = await link.call("sim.getObjectUid", rig.handles[PITCH])
            await self._start(link, identity)
            await self._drive(link, rig, identity)
        except (SceneError, CallError) as error:  # A scene can close between any two calls.
            self._tell(NO_ROBOT)
            self._audience.warn(str(error))

    async def _start(self, link: Link, identity: int) -> None:
        """Start the simulation, but only once for each scene that is opened: a user who stops it
        wants to work on it.

        The mark is kept in the simulator, because a restarted one hands out the same ids again.
        """
        mark = f"{self._token}:{identity}"
        known, state = await link.batch(
            [("sim.getNamedStringParam", _MARK), ("sim.getSimulationState",)]
        )
        if as_bytes(known or "") != mark.encode() and not _ending(link, state):
            start = [("sim.startSimulation",)] if _halt(link, state) else []
            await link.batch([*start, ("sim.setNamedStringParam", _MARK, mark)])

    async def _drive(self, link: Link, rig: SceneRobot, identity: int) -> None:
        clock, helpers = asyncio.get_running_loop().time, []
        queries = [*_whereabouts(rig), ("sim.getSimulationTime",), *rig.queries()]
        try:
            while True:
                self._changed.clear()
                began, steering = clock(), self._steering
                commands = rig.commands(steering.targets(began)) if steering else []
                answers = await link.at_once([*commands, *queries])
                uid, state, simulated, *angles = answers[len(commands) :]
                halt, joints = _halt(link, state), rig.joints(angles)
                if (
                    halt == STOPPED
                    or uid != identity
                    or (steering and simulated < steering.simulated)
                ):
                    return self._tell(STOPPED)
                if not steering:
                    steering = self._steering = JointTargets(joints, simulated, clock())
                    steering.follow(_to_rest(HEAD, joints))  # A scene starts looking ahead.
                    helpers = [
                        asyncio.create_task(self._keep_up(work, rig, identity))
                        for work in (functools.partial(self._film, rig), self._furnish)
                    ]
                steering.measure(joints, simulated)
                if halt and not self._fault:
                    steering.hold(REST.keys())
                self._tell(halt)
                self._audience.joints(joints)
                for helper in helpers:
                    if helper.done():
                        helper.result()  # Raises what ended it.
                if not steering.holding:
                    await self._pause(began + (_MOVING if steering.busy else _RESTING))
        finally:
            self._steering = None
            for helper in helpers:
                helper.cancel()

    async def _pause(self, until: float) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout_at(until):
                await self._changed.wait()

    async def _keep_up(self, work: _Work, rig: SceneRobot, identity: int) -> NoReturn:
        while True:
            try:
                async with Link(self._settings) as link:
                    uid, state = await link.batch(_whereabouts(rig))
                    if uid == identity and _halt(link, state) != STOPPED:
                        await work(link)
                await asyncio.sleep(_RETRY)  # It has reached a new simulator before the joints.
            except NicolError as error:
                await asyncio.sleep(_RETRY)  # If the scene is gone, this is cancelled meanwhile.
                self._audience.warn(str(error))

    async def _film(self, rig: SceneRobot, link: Link) -> NoReturn:
        eye = await Eye.open(link, rig.eye, self._settings)
        while True:
            while self._steering and self._steering.holding:  # Rendering occupies the simulator.
                await asyncio.sleep(_MOVING)
            angle = await eye.expose()
            stamp = self._audience.now()
            self._audience.picture(*await eye.fetch(angle), stamp)
            for _ in range(_SPARED_FRAMES):
                await asyncio.sleep(_EYE)
                if self.activity not in ("listening", "thinking"):
                    break

    async def _furnish(self, link: Link) -> NoReturn:
        await self._table.check(link)
        shown, told = None, None
        while True:
            if (look := (self.emotion, self.activity)) != shown:
                shown = look
                try:
                    await self._face.show(link, draw_face(*look))
                except (SceneError, CallError) as error:
                    self._audience.warn(str(error))
            try:
                await self._table.lay(link, self._objects)
            except CallError as error:
                self._audience.warn(f"Could not lay the objects on the table. {error}")
                await asyncio.sleep(10 * _RETRY)
            if (truth := await self._table.truth(link)) != told:
                self._audience.truth(told := truth)
            await asyncio.sleep(_TRUTH)

    def _tell(self, fault: str) -> None:
        if fault != self._fault:
            self._fault = fault
            self._audience.fault(fault)


def _whereabouts(rig: SceneRobot) -> list[Call]:
    """Another scene may have the same handles, but has other unique ids."""
    return [("sim.getObjectUid", rig.handles[PITCH]), ("sim.getSimulationState",)]


def _ending(link: Link, state: int) -> bool:
    sim = link.sim
    return state in (sim.simulation_advancing_abouttostop, sim.simulation_advancing_lastbeforestop)


def _halt(link: Link, state: int) -> str:
    if state == link.sim.simulation_stopped or _ending(link, state):
        return STOPPED
    return PAUSED if state == link.sim.simulation_paused else ""


def _to_rest(group: Group, joints: Joints) -> Trajectory:
    phase = np.linspace(0, 1, 31)
    start, eased = group.pick(joints), (1 - np.cos(np.pi * phase)) / 2
    return Trajectory(
        group.joints, _FIRST_LOOK * phase, start + np.outer(eased, group.rest - start)
    )
