"""The `visitor` node: changes the table, then keeps head and arms busy. It writes JSON lines."""

import asyncio
import contextlib
import json
import random
import sys
from collections.abc import Callable

from nicol_interfaces.action import Step
from nicol_interfaces.msg import TableObjects
from nicol_interfaces.srv import SetScene

from nicol_bench.objects.scoring import outcomes
from nicol_core.ros import messages
from nicol_core.ros.actions import ActionCaller, ServiceCaller
from nicol_core.ros.runtime import LATCHED, RosNode, run_node
from nicol_core.ros.skills import write_call
from nicol_core.scene import TableObject, parse_objects
from nicol_core.skills import Call

_DISCOVERY, _PATIENCE = 5.0, 15.0  # s
_PAUSE = (2.0, 5.0)  # s between two changes or movements


def _report(**keys: object) -> None:
    print(json.dumps(keys), flush=True)


class _Visitor:
    def __init__(self, node: RosNode) -> None:
        self._clock, self._random = node.loop.time, random.Random(0)
        self._objects: list[TableObject] = []
        self._updated = asyncio.Event()
        self._watching = False
        self._set_scene = ServiceCaller(node, SetScene, "sim/set_scene")
        self._steps = {
            "look": ActionCaller(node, Step, "gaze/step"),
            "point": ActionCaller(node, Step, "arms/step"),
        }
        node.subscribe(TableObjects, "objects", self._see, LATCHED)

    async def change(self, kind: str, scene: list[TableObject]) -> None:
        def is_true() -> bool:
            return all(each.truth == each.reported for each in outcomes(scene, self._objects))

        began = self._clock()
        await self._set_scene(SetScene.Request(objects=list(map(messages.write_object, scene))))
        await self._until(is_true)
        _report(trial="change", kind=kind, seconds=round(self._clock() - began, 2), true=is_true())
        await asyncio.sleep(self._random.uniform(*_PAUSE))

    async def wander(self, seconds: float) -> None:
        things, end, self._watching = self._objects, self._clock() + seconds, True
        calls = [Call("look", (target,)) for target in ("user", "hand", "table", "table")]
        calls += [Call("point", ("user",))]
        calls += [Call(name, (thing,)) for name in self._steps for thing in things]
        while self._clock() < end:
            call = self._random.choice(calls)
            result = await self._steps[call.name](write_call(call))
            _report(trial="movement", call=str(call), ok=result.ok)
            await asyncio.sleep(self._random.uniform(0, _PAUSE[1]))

    async def _until(self, condition: Callable[[], bool]) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_PATIENCE):
                while not condition():
                    self._updated.clear()
                    await self._updated.wait()

    def _see(self, table: TableObjects) -> None:
        objects = messages.read_objects(table)
        before, now = ({(t.id, t.name) for t in each} for each in (self._objects, objects))
        for trial, things in (("removed", before - now), ("added", now - before)):
            for _, name in things if self._watching else ():
                _report(trial=trial, name=name)
        self._objects = objects
        self._updated.set()


async def main(node: RosNode) -> None:
    visitor = _Visitor(node)
    await asyncio.sleep(_DISCOVERY)
    for kind, scene in json.loads(sys.argv[1]):
        await visitor.change(kind, parse_objects(scene))
    await visitor.wander(float(sys.argv[2]))
    node.end()


if __name__ == "__main__":
    run_node("visitor", main)
