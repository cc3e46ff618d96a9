"""The settings of the simulated bodies."""

import re
from typing import Annotated, Literal

from pydantic import Field
from pydantic.dataclasses import dataclass

from nicol_core.errors import NicolError
from nicol_core.settings.fields import SECTION, File, Names, between, exactly

_Angle = Annotated[float, between(-100, 100, "rad")]
_Pixels = Annotated[int, between(32, 4096, "pixels")]


@dataclass(frozen=True, config=SECTION)
class SimSettings:
    scene: File = "default"
    """A name in config/scenes, or a file."""


@dataclass(frozen=True, config=SECTION)
class AvatarSettings:
    scene: File = "cubes"
    """A name in config/worlds, or a file."""
    engine: Literal["mujoco", "external"] = "mujoco"
    """external is an XR engine that is reached over topics."""


@dataclass(frozen=True, config=SECTION)
class CoppeliaSettings:
    host: str = "127.0.0.1"
    """Where CoppeliaSim runs."""
    port: Annotated[int, between(1, 65535)] = 23000
    """The port of its remote API."""
    timeout: Annotated[float, between(0.1, 600, "s")] = 3.0
    """After this long without an answer, the simulator counts as gone."""
    scene: File = ""
    """Objects to lay on the table: a name in config/scenes, or a file."""
    head_pitch: Literal["auto", "down", "up"] = "auto"
    """Where a positive angle turns the scene's head."""
    fingers: Literal["auto", "phalanges", "motors"] = "auto"
    """nicol_hri.ttt has phalanges, and nicol.ttt has motors."""
    finger_motors: Names = Field(default=["jointT00", "jointT", "jointI", "jointM", "jointLR"])
    """The motors' names after l_ or r_: thumb direction, thumb curl, index, middle, and ring
    with little."""
    finger_range: Annotated[list[_Angle], exactly(2)] = Field(default=[-3.1415, 3.1415])
    """The angles of a finger's motor, open and closed."""
    eye: str = "left_eye_sensor"
    """The vision sensor in the left eye."""
    width: _Pixels = 640
    """The width that the vision sensor is set to."""
    height: _Pixels = 480
    """The height that the vision sensor is set to."""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w.-]*|[\da-f]*:[\da-f]*:[\da-f:]*", self.host, re.A | re.I):
            raise NicolError(
                f"{self.host!r} is not a host's name or address. Give the port with --sim-port."
            )
        if len(set(self.finger_motors)) != 5 or len(self.finger_motors) != 5:
            raise NicolError("coppelia.finger_motors must name five different joints.")
        if self.finger_range[0] == self.finger_range[1]:
            raise NicolError("coppelia.finger_range must hold two different angles.")

    @property
    def address(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"
