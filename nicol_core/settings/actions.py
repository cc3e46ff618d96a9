"""The settings of the voice, the head and the arms."""

from typing import Annotated, Literal

from pydantic import Field
from pydantic.dataclasses import dataclass

from nicol_core.settings.fields import SECTION, ComputeDevice, JointSpeed, Wiring, between, exactly

Grasping = Literal["simulated", "always", "never"]
_Coordinate = Annotated[float, between(-100, 100, "m")]


@dataclass(frozen=True, config=SECTION)
class VoiceSettings:
    backend: Literal["piper", "coqui-tts"] = "piper"
    """coqui-tts (VITS trained on VCTK) needs its extra."""
    voice: str = ""
    """A voice of rhasspy/piper-voices, or a VCTK speaker. If empty, en_US-john-medium or p225."""
    speed: Annotated[float, between(0.25, 4)] = 1.0
    """A factor on the voice's own pace."""
    device: ComputeDevice = "auto"
    """auto uses the GPU if it works."""
    language: Wiring[str] = ""
    """The language to speak, if the Piper voice was made for another one."""


@dataclass(frozen=True, config=SECTION)
class GazeSettings:
    speed: JointSpeed = 1.5
    """The top speed of the head's joints."""
    linger: Annotated[float, between(0, 3600, "s")] = 3.0
    """How long a look lasts before the head turns back to the table."""
    attentive: bool = True
    """Look at the user in a conversation, and at what is spoken of."""


@dataclass(frozen=True, config=SECTION)
class ArmSettings:
    speed: JointSpeed = 1.8
    """The top speed of any joint."""
    acceleration: Annotated[float, between(0.01, 100, "rad/s²")] = 6.0
    """The top acceleration of any joint."""
    user_zone: Annotated[list[_Coordinate], exactly(6)] = Field(
        default=[0.88, -1.5, 0.0, 3.0, 1.5, 2.5]
    )
    """Two corners of a box that no arm enters, in the world frame."""
    planner: Literal["builtin", "moveit"] = "builtin"
    """Who plans the paths through free space."""
    grasp: Grasping = "simulated"
    """On which bodies the robot may grasp. Elsewhere `give` pushes."""
