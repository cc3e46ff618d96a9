"""MuJoCo's renderer, or advice on what the machine lacks for it."""

import mujoco

from nicol_core.errors import NicolError


def open_renderer(
    model: mujoco.MjModel, width: int, height: int, geoms: int = 10_000
) -> mujoco.Renderer:
    """`geoms` is the most that a scene can hold."""
    try:
        return mujoco.Renderer(model, height, width, geoms)
    except Exception as error:  # Each OpenGL back end fails in a way of its own.
        raise NicolError(
            f"Cannot render ({error}). On Debian or Ubuntu, run: "
            "sudo apt-get install libegl1 libegl-mesa0 libgl1-mesa-dri"
        ) from error
