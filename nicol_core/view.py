"""What the XR avatar sees. The frame is that of its scene, in metres, with z up."""

from dataclasses import dataclass

from nicol_core.scene import TableObject, Vector

PLACE = "kind: place"  # the attribute of a point of interest, which has no body


@dataclass(frozen=True)
class AvatarView:
    position: Vector  # of its eyes
    heading: float  # rad about z, from the x axis
    objects: tuple[TableObject, ...] = ()  # the visible ones, the held one, and points of interest
    held: str = ""  # an id
