"""The simulator as a body in virtual time, with its truth standing in for sight."""

import asyncio

import numpy as np
from fakes import run_virtually

from nicol_actions.arms.arms import PlannedArms
from nicol_actions.arms.planner import MotionPlanner
from nicol_actions.gaze.head import Head
from nicol_actions.sight import User
from nicol_actions.timing import Limits
from nicol_core.body import REST
from nicol_core.profiles import load_profile
from nicol_core.scene import parse_objects
from nicol_core.settings.actions import ArmSettings
from nicol_drivers.sim.world import World

SETTINGS = ArmSettings(**load_profile()["arms"])


def things(*objects):
    return parse_objects([{"name": n, "x": x, "y": y} for n, x, y in objects])


class Rig:
    dry_run, simulated = False, True

    def __init__(self, *objects, zone=SETTINGS.user_zone, router=None):
        self.world = World(things(*objects))
        self.world.advance(3)
        self.sent, self.glances, self.contacts = [], [], set()
        self.user = User(lambda: asyncio.get_running_loop().time())
        self.arms = PlannedArms(
            self, self, self.user, MotionPlanner(zone, router), Limits.of(SETTINGS), self.glance
        )

    def head(self, linger=3, attentive=True):
        return Head(self, self, self.user, speed=1.5, linger=linger, attentive=attentive)

    def glance(self, point):
        self.glances.append((len(self.sent), point))

    def joints(self):
        return self.world.joints()

    def send(self, group, trajectory):
        self.sent.append(trajectory)
        self.world.follow(trajectory)

    def hold(self, group):
        self.world.hold(group.joints)

    def objects(self):
        return self.world.boxes()

    def unnamed(self):
        return []

    def changes(self):
        return []

    async def next_look(self):
        return self.objects()

    def run(self, coroutine):
        def tick(seconds):
            self.world.advance(seconds)
            self.contacts |= self.world.contacts()

        return run_virtually(coroutine, tick)

    def touched(self):
        """What an arm has touched."""
        pairs = (each for pair in self.contacts for each in (pair, pair[::-1]))
        return {other for link, other in pairs if link[:2] in ("l_", "r_")}

    def at_rest(self):
        return all(abs(self.joints()[name] - angle) < 0.05 for name, angle in REST.items())


def miss(start, through, point):
    """How far a ray passes from a point."""
    ray, offset = (through - start) / np.linalg.norm(through - start), np.array(point) - start
    return np.linalg.norm(offset - max(offset @ ray, 0) * ray)
