"""CoppeliaSim and its scene, surveyed as `nicol coppelia` does before it starts."""

import contextlib
import io
import tempfile
from pathlib import Path

from nicol_app.doctor.checkup import Absent, Checkup


def check_simulator(visit: Checkup) -> str:
    if not visit.options.get("coppelia"):
        raise Absent("Not asked for; --coppelia checks it.")
    from nicol_drivers.coppelia.start import prepare

    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stderr(io.StringIO()) as told:
        prepare(visit.profile, Path(folder))
    return " ".join(["It answers, and its scene has a NICOL.", *told.getvalue().split()])
