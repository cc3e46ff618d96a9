"""`nicol wrists`: the guided check that a real NICOL must pass before it moves."""

from nicol_core.errors import NicolError
from nicol_core.profiles import Profile
from nicol_core.settings.hardware import NicolSettings
from nicol_drivers.nicol.probe import read_posture
from nicol_drivers.nicol.wrists import check_wrists


def run_wrists(profile: Profile, host: str | None, port: int | None) -> int:
    nicol = profile["nicol"]
    nicol |= {"host": host or nicol["host"], "port": port or nicol["port"]}
    if nicol["dry_run"]:
        raise NicolError("This check moves the wrists, so it needs a profile without dry_run.")
    read_posture(profile)
    print("End every other program that moves the robot. Keep a hand on the emergency stop.")
    try:
        check_wrists(NicolSettings(**nicol), input)
    except EOFError:
        raise NicolError("The check was not finished, so the robot stays disabled.") from None
    print(f"The wrists agree with nicol.wrist_ratio {nicol['wrist_ratio']:g}.")
    return 0
