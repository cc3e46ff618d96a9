"""What the computer offers: rendering, memory, disk, a GPU and the console's port."""

import contextlib
import errno
import os
import shutil
import socket
import subprocess
from pathlib import Path

from nicol_app.doctor import models
from nicol_app.doctor.checkup import Absent, Checkup
from nicol_core.errors import NicolError
from nicol_core.paths import cache_dir

_GB = 1e9
_MEMORY, _MEMORY_FOR_LLM = 3.5 * _GB, 3 * _GB
_DISK, _DISK_FOR_LLM, _DISK_FOR_OTHERS = 0.2 * _GB, 8.5 * _GB, 5 * _GB  # while they are converted
_EGL = "On Debian or Ubuntu, run: sudo apt-get install libegl1 libegl-mesa0 libgl1-mesa-dri"


def check_rendering(visit: Checkup) -> str:
    try:
        import mujoco  # noqa: F401  It loads EGL, and fails in many ways without it.
    except ModuleNotFoundError:
        raise
    except Exception as error:
        raise NicolError(f"MuJoCo finds no OpenGL ({error}). {_EGL}") from None
    from nicol_core.files import find_config
    from nicol_drivers.sim.render import Renderer
    from nicol_drivers.sim.scenes import read_scene
    from nicol_drivers.sim.world import World

    world = World(read_scene(find_config("scenes", visit.profile["sim"]["scene"])))
    with contextlib.closing(Renderer()) as renderer:
        picture = renderer.picture(world.snapshot())
    if picture.min() == picture.max():
        raise NicolError(f"The simulator's picture is blank. {_EGL}")
    return f"MuJoCo draws the scene with {os.environ['MUJOCO_GL']}."


def check_memory(visit: Checkup) -> str:
    import psutil

    memory = psutil.virtual_memory()
    total, needed = memory.total, _MEMORY + (_MEMORY_FOR_LLM if visit.local_llm else 0)
    with contextlib.suppress(OSError, ValueError):  # A container may have less.
        total = min(total, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    free, cores = min(total, memory.available), len(os.sched_getaffinity(0))
    words = f"{free / _GB:.1f} of {total / _GB:.1f} GB are free, with {cores} CPU cores."
    if total < needed:
        remedy = "Name a server on another machine with --llm" if visit.local_llm else "Add memory"
        raise NicolError(f"{words} The robot needs {needed / _GB:g} GB. {remedy}.")
    if free < needed:
        words += f" A start needs {needed / _GB:g} GB; close something first."
    return words


def check_disk(visit: Checkup) -> str:
    folder = nearest(cache_dir())
    if not folder.is_dir() or not os.access(folder, os.W_OK | os.X_OK):
        raise NicolError(f"Cannot write into {folder}. Set NICOL_CACHE to another folder.")
    free, needed = shutil.disk_usage(folder).free, _DISK
    if free < _DISK + _DISK_FOR_LLM + _DISK_FOR_OTHERS:
        if models.to_come(visit, models.check_language):
            needed += _DISK_FOR_LLM
        if models.to_come(visit, models.check_objects):
            needed += _DISK_FOR_OTHERS
    words = f"{free / _GB:.1f} GB are free for {cache_dir()}."
    if free < needed:
        raise NicolError(
            f"{words} The next start needs {needed / _GB:g} GB. Make room, or set NICOL_CACHE to "
            "a folder on another disk."
        )
    return words


def nearest(path: Path) -> Path:
    """The path or, if it is still to be made, the closest one above it that exists."""
    return next(each for each in (path, *path.parents) if os.path.lexists(each))


def check_gpu(visit: Checkup) -> str:
    wanting = [node for node, values in visit.profile.items() if values.get("device") == "cuda"]
    cards = ""
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        query = ["nvidia-smi", "--query-gpu=name,memory.total", "--format=csv,noheader"]
        cards = "; ".join(subprocess.check_output(query, text=True, timeout=20).splitlines())
    if not cards and wanting:
        raise NicolError(
            f"{wanting[0]}.device is cuda, but nvidia-smi finds no GPU. Install NVIDIA's driver, "
            "or set it to auto."
        )
    if not cards:
        raise Absent("nvidia-smi finds none. The default models run on the CPU.")
    blind = ", ".join(name for name, sees in _runtimes(visit).items() if not sees)
    advice = f" Not seen by {blind}; docs/models.md says what to install." if blind else ""
    return f"{cards}.{advice}"


def _runtimes(visit: Checkup) -> dict[str, bool]:
    """Whether each sees the GPU."""
    import ctranslate2

    from nicol_core.onnx import sees_gpu

    seeing = {"CTranslate2": bool(ctranslate2.get_cuda_device_count()), "ONNX Runtime": sees_gpu()}
    if visit.local_llm:
        import xllamacpp

        kinds = (device["type"].name for device in xllamacpp.get_device_info())
        seeing["llama.cpp"] = any(kind.endswith("GPU") for kind in kinds)
    return seeing


def check_port(visit: Checkup) -> str:
    port = visit.profile["console"]["port"]
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        words = f"Cannot use port {port}: {os.strerror(error.errno or 0)}."
        if error.errno == errno.EADDRINUSE and (holder := _holder(port)):
            if "nicol_console.node" in holder[1]:
                raise Absent(
                    f"A robot's console is running on {port}. A second robot needs another --port."
                ) from None
            words = f"Port {port} is taken by process {holder[0]} ({Path(holder[1][0]).name})."
        raise NicolError(f"{words} Choose another with --port.") from None
    return f"The console can use {port or 'any free one'}."


def _holder(port: int) -> tuple[int, list[str]] | None:
    """The id and the command line of the process that listens there, if they may be known."""
    import psutil

    with contextlib.suppress(psutil.Error):
        for each in psutil.net_connections("tcp"):
            if each.status == psutil.CONN_LISTEN and each.pid and each.laddr[1:] == (port,):
                return each.pid, psutil.Process(each.pid).cmdline() or [""]
    return None
