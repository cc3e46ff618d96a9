"""The settings of the eye, and the camera that they name."""

from dataclasses import dataclass

from nicol_core.camera import Lens
from nicol_core.errors import NicolError
from nicol_core.paths import user_path
from nicol_drivers.camera.sources import Source, find_source
from nicol_drivers.eye.calibration import read_calibration
from nicol_drivers.eye.foreign import check_topic


@dataclass(frozen=True)
class EyeSettings:
    source: str
    topic: str
    calibration: str
    rate: float
    table_height: float
    offset: list[float]
    rotation: list[float]

    def __post_init__(self) -> None:
        if self.topic:
            check_topic("eye.topic", self.topic)

    def lens(self) -> Lens:
        if not self.calibration:
            raise NicolError("The eye needs its ROS calibration file; name it with --calibration.")
        return read_calibration(user_path(self.calibration))

    def camera(self, lens: Lens) -> Source:
        """Another mode of a camera may show another part of its sensor, so ask for the lens's."""
        return find_source(self.source, (lens.width, lens.height), self.rate)
