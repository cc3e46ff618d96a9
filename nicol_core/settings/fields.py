"""What the declarations of settings are made of."""

import enum
from typing import Annotated, Any, Literal, TypeVar

from pydantic import ConfigDict, Field

T = TypeVar("T")

# A node uses one section, so none is compiled before it is needed.
SECTION = ConfigDict(use_attribute_docstrings=True, extra="forbid", defer_build=True)


class Mark(enum.Enum):
    PATH = "It may name a file, which is looked for beside the profile first."
    LIVE = "It can be changed while its node runs."
    WIRING = "The launchers fill it in, so the reference leaves it out."


def between(least: float, most: float, unit: str = "") -> Any:
    return Field(ge=least, le=most, json_schema_extra={"unit": unit})


def exactly(count: int) -> Any:
    return Field(min_length=count, max_length=count)


File = Annotated[str, Mark.PATH]
Wiring = Annotated[T, Mark.WIRING]
Names = Annotated[list[str], Field(min_length=1)]  # ROS takes no empty list, so none is [""].
Triple = Annotated[list[T], exactly(3)]
ComputeDevice = Literal["auto", "cpu", "cuda"]
JointSpeed = Annotated[float, between(0.01, 2, "rad/s")]
