"""The guided check of `wrist_ratio`, and the record of the robots that have passed it.

Sources disagree on how far a wrist turns for a goal. The robot's states only echo the goal, so a
person has to measure it.
"""

import asyncio
import json
import math
from collections.abc import Callable
from pathlib import Path

from nicol_core.errors import NicolError
from nicol_core.paths import data_dir
from nicol_core.settings.hardware import NicolSettings
from nicol_drivers.nicol.bridge import ServiceCall, connect
from nicol_drivers.nicol.probe import read_joints
from nicol_drivers.nicol.wiring import Limb, Motor, limbs
from nicol_drivers.start import run_blocking

UNCHECKED = "I will not move until an operator has checked my wrists, with `nicol wrists`."

_STEP = 0.6  # of a motor, towards its zero: within the joint's range at any ratio from 1 up
_SECONDS = 6.0  # for one move
_TOLERANCE = 0.3  # of the expected angle


def is_confirmed(settings: NicolSettings) -> bool:
    return _confirmed().get(_address(settings)) == settings.wrist_ratio


def record(settings: NicolSettings, passed: bool) -> None:
    ratios = _confirmed() | {_address(settings): settings.wrist_ratio if passed else None}
    try:
        _file().parent.mkdir(parents=True, exist_ok=True)
        _file().write_text(json.dumps(ratios))
    except OSError as error:
        raise NicolError(f"Cannot write {_file()}: {error.strerror}.") from None


def check_wrists(settings: NicolSettings, ask: Callable[[str], str]) -> None:
    """Turns each of the four wrist joints a little and back. `ask` puts a question to a person."""
    record(settings, passed=False)
    for limb in limbs(settings)[1:]:
        for motor in limb.whole.motors[6:8]:
            degrees = _measure(settings, limb, motor, ask)
            expected = math.degrees(_STEP / settings.wrist_ratio)
            if not abs(degrees - expected) <= _TOLERANCE * expected:
                raise NicolError(
                    f"It has turned {degrees:g}°, and not the {expected:.0f}° of nicol.wrist_ratio "
                    f"{settings.wrist_ratio:g}. About 34° means 1, and about 9° means 4. Correct "
                    "the profile, and check again."
                )
    record(settings, passed=True)


def _measure(settings: NicolSettings, limb: Limb, motor: Motor, ask: Callable[[str], str]) -> float:
    question = (
        f"Next, {motor.name} of the {limb.name} turns slowly, by up to 35°. Leave 15 cm around the "
        "hand, and note its angle. Type go to begin: "
    )
    if ask(question).strip().lower() != "go":
        raise NicolError("The check was not finished, so the robot stays disabled.")
    start = run_blocking(read_joints(settings))
    angle = start[motor.joint] - math.copysign(_STEP / motor.ratio, start[motor.joint])
    run_blocking(_move(settings, limb.whole.goal(start | {motor.joint: angle}, _SECONDS)))
    degrees = _degrees(ask)
    run_blocking(_move(settings, limb.whole.goal(start, _SECONDS)))
    return degrees


def _degrees(ask: Callable[[str], str]) -> float:
    while True:
        answer = ask("By how many degrees has the hand turned? It then turns back: ")
        try:
            return abs(float(answer.replace(",", ".").strip(" °")))
        except ValueError:
            continue


async def _move(settings: NicolSettings, goal: ServiceCall) -> None:
    async with connect(settings) as bridge:
        await bridge.call(goal)
        await asyncio.sleep(_SECONDS)


def _confirmed() -> dict[str, float | None]:
    """A record that cannot be read confirms nothing."""
    try:
        return dict(json.loads(_file().read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _address(settings: NicolSettings) -> str:
    return f"{settings.host}:{settings.port}"


def _file() -> Path:
    return data_dir() / "wrists.json"
