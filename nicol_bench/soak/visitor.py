"""What is done to the robot. Each episode gives a trial, which names what went wrong in it."""

import asyncio
import math
import os
import random
import signal
from collections.abc import Mapping, Sequence
from typing import Any

from nicol_bench.latency import script
from nicol_bench.result import TurnResult
from nicol_bench.soak.page import Page
from nicol_chat.turns.events import Event
from nicol_core.audio import Samples
from nicol_core.body import ARMS
from nicol_drivers.sim.props import FAMILIAR

Trial = dict[str, Any]
Thing = Mapping[str, Any]

STUCK = "stuck"

_QUESTIONS = [text.replace(" | ", " ") for kind, text in script.REQUESTS if kind == "question"]
_PLACES = [(0.5, -0.3), (0.55, -0.1), (0.5, 0.1), (0.55, 0.3)]
_SET_OUT, _STILL = 0.15, 0.02  # rad
_SAME_PLACE = 0.05  # m
_HEARING = 3.0  # s, in which an utterance that was split has given all its turns
_HOLD = 1.5  # s; the drivers allow the arm node a second of silence


class Visitor:
    def __init__(self, page: Page, clips: Mapping[str, Samples]) -> None:
        self._page, self._clips = page, clips
        self._random, self._clock = random.Random(0), asyncio.get_running_loop().time
        self._victims: list[str] = []

    async def question(self) -> Trial:
        return _ended(await self._say(self._random.choice(_QUESTIONS)), "finished")

    async def action(self) -> Trial:
        request = self._random.choice(["Point at the {}.", "Give me the {}."])
        return _ended(await self._say(request.format(await self._object())), "finished")

    async def scene(self) -> Trial:
        """After a stop or a kill, the head stays turned and the arm hides a part of the table."""
        await self._say("Wave at me.")
        names = self._random.sample(sorted(FAMILIAR), 3)
        places = zip(names, self._random.sample(_PLACES, 3), strict=True)
        objects = [{"name": name, "x": x, "y": y} for name, (x, y) in places]
        before = await self._page.until(lambda state: state["ready"])
        await self._page.request("PUT", "scene", {"objects": objects})
        old = before["objects"] if before else []
        state = await self._page.until(lambda s: has_noticed(s["objects"], objects, old), 20)
        seen = {thing["name"] for thing in state["objects"]} if state else {*names}
        return {
            "turn": ", ".join(names),
            "misnamed": sorted({*names} - seen),
            "faults": [] if state else ["not noticed"],
        }

    async def stop(self) -> Trial:
        turn = await self._set_out()
        await self._page.request("POST", "stop")
        return _ended(await turn, "stopped")

    async def interruption(self) -> Trial:
        turn = asyncio.create_task(self._say(self._random.choice(script.LONG_ANSWERS)))
        await self._page.until(lambda state: state["activity"] == "speaking" or turn.done())
        page, known = self._page, len(self._page.turns)
        _, last = page.room.speak(self._clips[script.INTERRUPTION])
        # A short answer may be over before the words are recognised.
        trial = _ended(await turn, "interrupted", "finished")
        await asyncio.sleep(last + _HEARING - self._clock())
        heard = await page.until(lambda _: len(page.turns) > known and not page.unfinished)
        return trial if heard else trial | {"faults": [*trial["faults"], "not heard"]}

    async def kill(self) -> Trial:
        """Each node in turn, while an arm is on its way."""
        page, number = self._page, self._random.randrange(100, 1000)
        await self._say(f"My lucky number is {number}.")
        if not (state := await page.until(lambda state: state["ready"])):
            return {"turn": "", "faults": [STUCK]}
        self._victims = self._victims or self._random.sample([*state["nodes"]], len(state["nodes"]))
        pid = state["nodes"][name := self._victims.pop()]["pid"]
        turn = await self._set_out()
        os.kill(pid, signal.SIGKILL)
        killed = self._clock()
        await asyncio.sleep(_HOLD)
        held = await page.until(lambda state: state["joints"])
        back = await page.until(lambda state: state["ready"] and state["nodes"][name]["pid"] != pid)
        seconds = round(self._clock() - killed, 1)
        await asyncio.sleep(1.0)
        later = await page.until(lambda state: state["joints"])
        # A killed console cannot answer, but its successor shows the page how the turn ended.
        events = await turn or page.turns[max(page.turns)]
        asked = await self._say("What is my lucky number?")
        sent = asked and await page.request("GET", f"turns/{asked[0]['turn']}/requests")
        earlier = [each["messages"][:-1] for each in sent["requests"]] if sent else []
        checks = {
            "arms moved on": held and later and _apart(held, later) < _STILL,
            "no error": any(event["event"] == "error" for event in events),
            "not restarted": back,
            "history lost": f"My lucky number is {number}" in str(earlier),
        }
        trials = _ended(events, "failed"), _ended(asked, "finished")
        return {
            "node": name,
            "restart_s": seconds,
            "turn": " | ".join(trial["turn"] for trial in trials),
            "faults": [fault for trial in trials for fault in trial["faults"]]
            + [fault for fault, holds in checks.items() if not holds],
        }

    async def _say(self, text: str) -> list[Event]:
        return await self._page.request("POST", "say", {"text": text}) or []

    async def _object(self) -> str:
        state = await self._page.until(lambda state: state["objects"], 20)
        return str(self._random.choice(state["objects"])["name"]) if state else "table"

    async def _set_out(self) -> asyncio.Task[list[Event]]:
        """A turn, once its arm is moving."""
        before = await self._page.until(lambda state: state["joints"])
        turn = asyncio.create_task(self._say(f"Point at the {await self._object()}."))
        await self._page.until(lambda state: turn.done() or _apart(before, state) > _SET_OUT)
        return turn


def has_noticed(seen: Sequence[Thing], laid: Sequence[Thing], old: Sequence[Thing]) -> bool:
    """One thing in each place, and none left over from before. A new one may be misnamed."""
    old_ids = {thing["id"] for thing in old}

    def stands_for(one: Thing, other: Thing) -> bool:
        near = math.dist((one["x"], one["y"]), (other["x"], other["y"])) < _SAME_PLACE
        return near and (one["name"] == other["name"] or one["id"] not in old_ids)

    return len(seen) == len(laid) and all(any(stands_for(a, b) for a in seen) for b in laid)


def _apart(one: Any, other: Any) -> float:
    joints = (name for arm in ARMS.values() for name in arm.joints)
    return float(max(abs(one["joints"][name] - other["joints"][name]) for name in joints))


def _ended(events: list[Event], *expected: str) -> Trial:
    reason = events[-1].get("reason", STUCK) if events else STUCK
    return {
        "turn": f"{TurnResult(events)} ({reason})",
        "faults": [] if reason in expected else [reason],
    }
