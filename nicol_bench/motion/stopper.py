"""The `stopper` node: stops a moving arm through the ROS service. It writes JSON lines."""

import asyncio
import json
import random
import sys

import numpy as np
from nicol_interfaces.action import Step
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger

from nicol_core.body import Array
from nicol_core.errors import NicolError
from nicol_core.ros import messages
from nicol_core.ros.actions import ActionCaller, ServiceCaller
from nicol_core.ros.peers import Peers
from nicol_core.ros.runtime import STREAM, RosNode, run_node
from nicol_core.ros.skills import write_call
from nicol_core.skills import Call

_FAST, _STILL = 0.5, 0.005  # rad/s, and rad from where it ends
_PATIENCE = 60.0  # s


async def main(node: RosNode) -> None:
    states: list[tuple[float, Array]] = []

    def record(state: JointState) -> None:
        states.append((messages.seconds(state.header.stamp), np.array(state.position)))

    def speed() -> float:
        (then, before), (now, after) = states[-2:]
        return float(np.abs(after - before).max() / (now - then))

    node.subscribe(JointState, "joint_states", record, STREAM)
    peers, step = Peers(node, ("sim", "arms")), ActionCaller(node, Step, "arms/step")
    stop, delays = ServiceCaller(node, Trigger, "stop"), random.Random(0)
    deadline = node.loop.time() + _PATIENCE
    while not peers.ready or len(states) < 2:
        if node.loop.time() > deadline:
            raise NicolError("The simulator and the arms did not start.")
        await asyncio.sleep(0.1)
    await stop(Trigger.Request())
    await asyncio.sleep(1.0)
    for _ in range(int(sys.argv[1])):
        goal = asyncio.create_task(step(write_call(Call("point", ("table",)))))
        await asyncio.sleep(delays.uniform(0.5, 2.0))
        while speed() < _FAST and not goal.done():
            await asyncio.sleep(0.01)
        if goal.done():
            if not (result := goal.result()).ok:
                raise NicolError(f"The arm did not move: {result.message}")
            continue
        await asyncio.sleep(delays.uniform(0, 0.04))  # not in step with the simulator
        asked, moving = messages.seconds(node.now()), speed()
        await stop(Trigger.Request())
        await asyncio.wait_for(goal, _PATIENCE)
        await asyncio.sleep(0.6)
        last = max(
            i for i, (_, at) in enumerate(states) if np.abs(at - states[-1][1]).max() > _STILL
        )
        took = round(1000 * (states[last + 1][0] - asked))
        print(json.dumps({"trial": "stop", "speed": round(moving, 2), "ms": took}), flush=True)
    node.end()


if __name__ == "__main__":
    run_node("stopper", main)
