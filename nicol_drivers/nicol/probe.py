"""Reads the robot's posture once, and moves nothing."""

import asyncio
from typing import Any

from nicol_core.body import Joints
from nicol_core.errors import NicolError
from nicol_core.profiles import Profile
from nicol_core.settings.hardware import NicolSettings
from nicol_drivers.nicol.bridge import Bridge, connect
from nicol_drivers.nicol.wiring import Limb, limbs
from nicol_drivers.start import run_blocking

_PATIENCE = 3.0  # s


def read_posture(profile: Profile) -> Joints:
    """A fresh angle for every joint of `REST`, or within seconds a NicolError with what to mend."""
    return run_blocking(read_joints(NicolSettings(**profile["nicol"])))


async def read_joints(settings: NicolSettings) -> Joints:
    parts = limbs(settings)
    async with connect(settings) as bridge:
        states = {limb: _first_state(bridge, limb) for limb in parts}
        await asyncio.wait(states.values(), timeout=_PATIENCE)
    if silent := [limb.states for limb, state in states.items() if not state.done()]:
        raise NicolError(
            f"rosbridge answers, but no joint states come on {', '.join(silent)}. Start the "
            "robot's controllers, or set nicol.head_states, left_arm, right_arm and arm_states."
        )
    return {n: a for limb, state in states.items() for n, a in limb.read(state.result()).items()}


def _first_state(bridge: Bridge, limb: Limb) -> asyncio.Future[Any]:
    first: asyncio.Future[Any] = asyncio.Future()
    bridge.watch_joints(
        limb.states, lambda state: None if first.done() else first.set_result(state)
    )
    return first
