"""The microphone, the speaker and the camera that faces the user. Nothing is stored."""

import contextlib
import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from nicol_app.doctor.checkup import Absent, Checkup
from nicol_core.errors import NicolError
from nicol_drivers.sound.devices import Role, find_device, list_devices, start_stream

_TRIAL = 0.7  # s


def check_microphone(visit: Checkup) -> str:
    peaks: list[float] = []
    name = _try(visit, "microphone", lambda block, _: peaks.append(float(abs(block).max())))
    if not any(peaks):
        raise NicolError(f"{name!r} gives only silence. Unmute it in the system's sound settings.")
    return f"{name!r} hears, with a peak of {20 * math.log10(max(peaks)):.0f} dB."


def check_speaker(visit: Checkup) -> str:
    blocks: list[None] = []
    name = _try(visit, "speaker", lambda block, _: blocks.append(block.fill(0)))
    if not blocks:
        raise NicolError(f"{name!r} takes no sound. Close what uses it, or name another.")
    return f"{name!r} takes sound; it was sent silence."


def _try(visit: Checkup, role: Role, callback: Callable[[Any, int], None]) -> str:
    """Runs the device for a moment, and returns its whole name."""
    if not (name := visit.profile["sound"][role]):
        names = "none"
        with contextlib.suppress(NicolError):
            names = ", ".join(repr(device.name) for device in list_devices(role)) or names
        raise Absent(f"The browser's is used; --{role} NAME takes a device (here: {names}).")
    device = find_device(role, name)
    with contextlib.closing(start_stream(role, name, callback)):
        time.sleep(_TRIAL)
    return device.name


def check_camera(visit: Checkup) -> str:
    if not (name := visit.profile["camera"]["source"]):
        webcams = ", ".join(sorted(map(str, Path("/dev").glob("video*")))) or "none"
        raise Absent(f"The browser's is used; --camera SOURCE takes a device (here: {webcams}).")
    from nicol_app.doctor.robot import EXPOSURE, check_light
    from nicol_drivers.camera.sources import find_source, first_picture

    picture = first_picture(source := find_source(name), EXPOSURE)
    if source.live:
        check_light(picture)
    return f"{source.path} gives a picture of {picture.shape[1]} x {picture.shape[0]}."
