"""The settings in `config/bodies/coppelia.yaml`."""

import re
from dataclasses import dataclass

from nicol_core.errors import NicolError
from nicol_core.files import find_config
from nicol_core.scene import TableObject
from nicol_drivers.sim.scenes import read_scene


@dataclass(frozen=True)
class Settings:
    host: str
    port: int
    timeout: float
    scene: str
    head_pitch: str
    fingers: str
    finger_motors: list[str]
    finger_range: list[float]
    eye: str
    width: int
    height: int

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

    def objects(self) -> list[TableObject]:
        return read_scene(find_config("scenes", self.scene)) if self.scene else []
