"""Objects and orders for the tests of picking and putting."""

import asyncio

import numpy as np

from nicol_core.body import REST
from nicol_core.scene import TABLE_Z

LEMON, PEAR, BOWL = ("lemon", 0.52, -0.1), ("pear", 0.55, 0.13), ("red bowl", 0.55, -0.35)


def do(rig, deed, *arguments):
    """What the robot says. A number stands for that object, as it was first seen."""
    seen = {int(thing.id[4:]): thing for thing in rig.truth()}
    values = [seen[each] if isinstance(each, int) else each for each in arguments]
    return rig.run(lambda: getattr(rig.arms, deed)(*values)) or rig.remark


def place(rig, index=0):
    return np.array(rig.world.truth()[index].position)


def is_held(rig, index=0):
    bodies = rig.touching(f"prop{index}")
    return bool(bodies) and all(body.startswith(("l_", "r_")) for body in bodies)


def at_rest(rig):
    return all(abs(rig.joints()[name] - angle) < 0.05 for name, angle in REST.items())


def interrupted(rig, deed, when, then):
    async def meddle():
        running = asyncio.create_task(deed())
        while not (when() or running.done()):
            await asyncio.sleep(0.02)
        then(running)
        await asyncio.wait([running])
        return "" if running.cancelled() else running.result()

    return rig.run(meddle) or rig.remark


def interrupted_put(rig, height, then):
    """Of the first thing into the second, once it is that high above the table."""
    thing, container = rig.objects()
    return interrupted(
        rig,
        lambda: rig.arms.put(thing, "in", container),
        lambda: place(rig)[2] > TABLE_Z + height,
        then,
    )
