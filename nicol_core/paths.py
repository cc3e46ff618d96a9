"""Where the shipped configuration and the user's data and cache lie."""

import os
import sys
from pathlib import Path

from nicol_core.errors import NicolError


def user_path(text: str) -> Path:
    """A path as a user wrote it. Unlike pathlib, this leaves an unknown `~name` as it is."""
    return Path(os.path.expanduser(text))  # noqa: PTH111


def config_dir() -> Path:
    """The `config` folder, in a checkout or in the prefix of a wheel or colcon install."""
    package = Path(__file__).resolve().parent
    installed = (prefix / "share/nicol_chat/config" for prefix in package.parents)
    for folder in (package.parent / "config", *installed):
        if (folder / "nicol.urdf").is_file():
            return folder
    raise NicolError("The config folder of nicol_chat is missing; install the package again.")


def urdf_file() -> Path:
    """The robot's description. The starters name a copy here that has a real robot's offsets."""
    return user_path(os.environ.get("NICOL_URDF", "") or str(config_dir() / "nicol.urdf"))


def node_python() -> str:
    """The Python with our libraries: the one that `./run` has set up beside a real ROS, or this."""
    note = config_dir().parent / ".ros-python"
    noted = note.read_text().strip() if note.is_file() else ""
    return noted if os.access(noted, os.X_OK) else sys.executable


def data_dir() -> Path:
    """Holds what users have taught the robot. Unlike the cache, it cannot be made again."""
    if chosen := os.environ.get("NICOL_DATA"):
        return user_path(chosen).absolute()
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "nicol_chat"


def cache_dir() -> Path:
    """Holds models and logs. All of it can be deleted while nothing runs."""
    if chosen := os.environ.get("NICOL_CACHE"):
        return user_path(chosen).absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "nicol_chat"
