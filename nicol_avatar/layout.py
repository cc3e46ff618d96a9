"""A virtual scene as its file describes it. Metres and radians, with z up and the floor at 0."""

from dataclasses import dataclass

from nicol_core.scene import Vector

Point = tuple[float, float]
Colour = tuple[float, float, float]  # red, green and blue, from 0 to 1

SHAPES = ("box", "sphere", "cylinder")
EYE_HEIGHT = 1.6
WALL_THICKNESS = 0.1


@dataclass(frozen=True)
class AvatarPose:
    """Where the avatar stands and looks."""

    x: float
    y: float
    heading: float  # from the x axis towards the y axis
    pitch: float = 0.0  # of its gaze; upwards is positive


@dataclass(frozen=True)
class Part:
    shape: str
    size: Vector  # along its own axes
    offset: Vector  # of its centre, from the centre of the box around its thing
    turn: Vector  # about x, then y, then z
    colour: Colour
    glows: bool = False


@dataclass(frozen=True)
class Thing:
    id: str
    name: str
    parts: tuple[Part, ...]
    position: Vector  # of its centre at the start
    heading: float = 0.0  # of its own x axis at the start
    on: str = ""  # the id of what it rests on at the start
    attributes: tuple[str, ...] = ()  # with its colour and group
    takeable: bool = False
    adjustable: bool = False  # It can be rotated and scaled.
    front: str = ""  # what its +x end is called, if it has a front


@dataclass(frozen=True)
class Place:
    """A point of interest, which has no body."""

    id: str
    name: str
    at: Point
    heading: float | None = None  # in which the avatar arrives
    attributes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Wall:
    start: Point
    end: Point
    colour: Colour


@dataclass(frozen=True)
class Scene:
    start: AvatarPose
    things: tuple[Thing, ...]
    walls: tuple[Wall, ...]
    places: tuple[Place, ...]
    height: float  # of the walls
    floor: Colour
    ceiling: Colour | None
    suggestions: tuple[str, ...]
