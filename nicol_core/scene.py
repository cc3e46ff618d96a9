"""The table and what lies on it.

The frame is `world`, in metres: x from the robot towards the user, y to the robot's left, z up.
"""

import math
from dataclasses import dataclass, replace

from nicol_core.errors import NicolError
from nicol_core.shape import Shape

Vector = tuple[float, float, float]

TABLE_X = (0.0, 1.0)
TABLE_Y = (-1.0, 1.0)
TABLE_Z = 0.8
TABLE_CENTRE: Vector = (0.62, 0.0, TABLE_Z)  # of the part that the robot works on
SEATED_FACE: Vector = (1.45, 0.0, 1.25)
SEATED_HAND: Vector = (1.05, 0.0, 0.85)

MAX_OBJECTS = 100
MAX_NAME_LENGTH = 80
_USUAL_SIZE = 0.06  # m

_GROUP, _COLOUR, NAMING = "group: ", "colour: ", "naming: "
# Followed by the side of the hand, and by the id of what the thing lies in or on.
HELD, IN, ON = "held: ", "in: ", "on: "
# Attributes of a thing whose name may be wrong, and of one that is only described.
DOUBTFUL, NAMELESS = f"{NAMING}doubtful", f"{NAMING}none"
PERHAPS = f"{NAMING}perhaps "  # followed by another name that may fit such a thing


@dataclass(frozen=True)
class TableObject:
    id: str | int
    name: str
    position: Vector  # of the centre
    size: Vector = (0.0, 0.0, 0.0)  # along the world's axes; zero if unknown
    attributes: tuple[str, ...] = ()
    shape: Shape | None = None  # if sight has made it out

    @property
    def full_name(self) -> str:
        """The name with the attributes that it lacks; of one like `size: big`, only the value."""
        unsaid = (_GROUP, _COLOUR, NAMING, HELD, IN, ON)
        naming = (each for each in self.attributes if not each.startswith(unsaid))
        values = (each.rpartition(": ")[2] for each in naming)
        return " ".join([*(each for each in values if each not in self.name.split()), self.name])

    @property
    def group(self) -> str:
        return self._value(_GROUP)

    @property
    def colour(self) -> str:
        """The colour as it is seen, or empty.

        It changes with the light, and so is no part of the name.
        """
        return self._value(_COLOUR)

    @property
    def other_names(self) -> list[str]:
        """What sight thinks that it may be instead."""
        return [each.removeprefix(PERHAPS) for each in self.attributes if each.startswith(PERHAPS)]

    @property
    def held(self) -> str:
        """The side of the robot's hand that holds it, or empty."""
        return self._value(HELD)

    @property
    def container(self) -> str:
        """The id of what it lies in, or empty."""
        return self._value(IN)

    @property
    def support(self) -> str:
        """The id of what it lies in or on, or empty."""
        return self.container or self._value(ON)

    @property
    def solid(self) -> Shape:
        """Its shape, or else a round one that fills its box."""
        if self.shape:
            return self.shape
        length, width, height = (side or _USUAL_SIZE for side in self.size)
        x, y, z = self.position
        return Shape((x, y, max(z, TABLE_Z + height / 2)), (length, width, height), round=True)

    def lying(self, where: str) -> "TableObject":
        """`where` begins with HELD, IN or ON, or is empty for the table."""
        kept = tuple(each for each in self.attributes if not each.startswith((HELD, IN, ON)))
        return replace(self, attributes=(*kept, where) if where else kept)

    def put(self, shape: Shape, where: str = "") -> "TableObject":
        """A copy with that shape, and in its place."""
        size = (2 * shape.radius(0), 2 * shape.radius(math.pi / 2), shape.size[2])
        return replace(self.lying(where), position=shape.centre, size=size, shape=shape)

    def _value(self, key: str) -> str:
        return next(
            (each.removeprefix(key) for each in self.attributes if each.startswith(key)), ""
        )


def on_table(x: float, y: float) -> bool:
    return TABLE_X[0] <= x <= TABLE_X[1] and TABLE_Y[0] <= y <= TABLE_Y[1]


def plain_name(name: str) -> str:
    """The form in which names are compared: `"Red_Bowl"` becomes `red bowl`."""
    return " ".join(name.replace("_", " ").strip(" \t\r\n\"'`“”‘’").casefold().split())


def parse_objects(entries: object) -> list[TableObject]:
    """Read a user's `[{"name", "x", "y"}]`, each optionally with `id`, `attributes`, `colour`."""
    if not isinstance(entries, list):
        raise NicolError('"objects" must be a list of {"name", "x", "y"}.')
    if len(entries) > MAX_OBJECTS:
        raise NicolError(f"There can be at most {MAX_OBJECTS} objects, not {len(entries)}.")
    objects: list[TableObject] = []
    for number, entry in enumerate(entries, 1):
        try:
            objects.append(_parse_object(entry, objects))
        except NicolError as error:
            raise NicolError(f"Object {number}: {error}") from None
    return objects


def _parse_object(entry: object, earlier: list[TableObject]) -> TableObject:
    if not isinstance(entry, dict):
        raise NicolError('expected {"name", "x", "y"}.')
    name = entry.get("name")
    if not isinstance(name, str) or not plain_name(name) or len(name) > MAX_NAME_LENGTH:
        raise NicolError(f'"name" must be text of 1 to {MAX_NAME_LENGTH} characters.')
    name = " ".join(name.split())
    if not name.isprintable() or set(name) & set("<>"):
        raise NicolError('"name" must be printable and hold no angle brackets.')
    for key in "xy":
        value = entry.get(key)
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise NicolError(f'"{key}" must be a number of metres.')
        if not -math.inf < value < math.inf or abs(value) > 1e6:
            raise NicolError(f'"{key}" must be a finite number of metres.')
    namesakes = sum(other.name == name for other in earlier)
    identity = entry.get("id", f"{name.replace(' ', '-')}-{namesakes + 1}")
    if not isinstance(identity, str | int) or any(identity == other.id for other in earlier):
        raise NicolError('"id" must be text or a whole number that no other object has.')
    attributes = entry.get("attributes") or []
    if isinstance(attributes, dict):
        attributes = [f"{key}: {value}" for key, value in attributes.items()]
    if not isinstance(attributes, list) or not all(isinstance(each, str) for each in attributes):
        raise NicolError('"attributes" must be a list of words.')
    if not all(text.isprintable() for text in (str(identity), *attributes)):
        raise NicolError('"id" and "attributes" must be printable.')
    colour = entry.get("colour", "")
    if (
        not isinstance(colour, str)
        or len(colour) > MAX_NAME_LENGTH
        or (colour and not colour.isalpha())
    ):
        raise NicolError('"colour" must be one word.')
    # A colour among the attributes names the object, like the others.
    attributes = [each.removeprefix(_COLOUR) for each in attributes]
    if colour:
        attributes.append(_COLOUR + colour.lower())
    position = (float(entry["x"]), float(entry["y"]), TABLE_Z)
    return TableObject(identity, name, position, attributes=tuple(attributes))
