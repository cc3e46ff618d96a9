"""The CoppeliaSim driver, running against its stand-in."""

import asyncio
import contextlib
import time

import numpy as np

from nicol_core.body import Trajectory
from nicol_core.profiles import load_profile
from nicol_core.scene import parse_objects
from nicol_core.settings.simulators import CoppeliaSettings
from nicol_drivers.coppelia.simulator import Simulator


def settings(port, **changes):
    return CoppeliaSettings(
        **load_profile()["coppelia"] | {"port": port, "timeout": 20.0} | changes
    )


class Watcher:
    def __init__(self):
        self.states, self.pictures, self.faults, self.warnings = [], [], [], []
        self.objects = []
        self.now, self.joints = time.monotonic, self.states.append
        self.fault, self.warn = self.faults.append, self.warnings.append

    def picture(self, rgb, lens, stamp):
        self.pictures.append((rgb, lens))

    def truth(self, objects):
        self.objects = objects

    def says(self, fault):
        return self.faults[-1:] == [fault]

    def sees(self, names):
        return [thing.name for thing in self.objects] == names

    def is_at(self, joints):
        return self.states and all(abs(self.states[-1][n] - a) < 0.01 for n, a in joints.items())


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.01)


@contextlib.asynccontextmanager
async def driving(port, **changes):
    """Pictures are small unless they are asked for, since drawing them takes most of the time."""
    watcher = Watcher()
    robot = Simulator(settings(port, **{"width": 64, "height": 48} | changes), watcher)
    task = asyncio.create_task(robot.run())
    try:
        await until(lambda: watcher.says("") or task.done())
        yield robot, watcher
    finally:
        task.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await task


def go(robot, group, goal, seconds=0.5):
    robot.follow(group, Trajectory(group.joints, np.array([seconds]), np.array([goal], float)))


def table(*things):
    return parse_objects([{"name": name, "x": x, "y": y} for name, x, y in things])
