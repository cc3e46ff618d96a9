"""Where on the table a thing may be set down."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from nicol_actions.skills import Relation
from nicol_core.scene import IN, ON, TABLE_X, TABLE_Y, TABLE_Z, TableObject
from nicol_core.shape import Shape
from nicol_core.skills import SkillError

_CLOSE, _WIDE = (0.023, 0.028), (0.033, 0.045, 0.06)  # m between a thing and what it is put beside
_ASIDE = 0.07  # m around a thing that is to be taken again
_ROOM = 0.028  # m to anything else, at least
_EDGE = 0.03  # m of table around it
_SWERVE = 0.3  # rad from the direction that was asked for, if that place is taken
# The user faces the robot, so their left is the robot's right.
_DIRECTIONS = {
    "left_of": -math.pi / 2,
    "right_of": math.pi / 2,
    "in_front_of": 0.0,
    "behind": math.pi,
}
_WALL = 0.01  # m, of a container
_INTO = 0.03  # m below its rim to which a thing is lowered, if the fingers have room
_STEP = 0.015  # m between the heights that are tried
_GIVING_X = (0.76, 0.73, 0.7)  # m; the arms reach no further with the palm down
_NEARER = 0.115  # m that a given thing comes towards the user, at least
_OFFER_X, _OFFER_HEIGHTS = 0.72, (0.06, 0.14)  # m; low, in case the user does not have it after all
_RINGS = (0.03, 0.06, 0.1, 0.14, 0.2)  # m around a place that is taken


@dataclass(frozen=True)
class Destination:
    words: str  # as in "put the lemon WORDS"
    places: Callable[[Shape], Iterable[Shape]]  # for a shape, turned as it is; the best first
    where: str = ""  # the attribute of a thing that lies there
    by: TableObject | None = None  # what it is put in, on or beside
    aloft: bool = False  # It is held there, and not let go.
    room: float = _ROOM  # m to other things
    otherwise: "Destination | None" = None  # second best, if no grasp gets it here

    @property
    def piles(self) -> bool:
        return self.where.startswith(IN)


def related(thing: TableObject, relation: Relation, anchor: TableObject) -> Destination:
    if anchor.id == thing.id:
        raise SkillError(f"I cannot put the {thing.name} {relation.replace('_', ' ')} itself.")
    words = f"{relation.replace('_', ' ')} the {anchor.name}"
    if relation in ("in", "on"):
        return _upon(thing, relation, anchor, words)
    towards = math.atan2(*np.subtract(thing.position, anchor.position)[1::-1])
    if relation == "next_to":  # To a side if it can, where the user sees both.
        ways = sorted(
            np.linspace(0, math.tau, 8, endpoint=False).tolist(),
            key=lambda way: abs(math.cos(way)) - math.cos(way - towards),
        )
    else:
        ways = [_DIRECTIONS[relation] + swerve for swerve in (0, _SWERVE, -_SWERVE)]

    def places(gaps: Sequence[float], shape: Shape) -> Iterator[Shape]:
        for way, gap in itertools.product(ways, gaps):
            yield _beside(shape, anchor.solid, way, gap)

    wide = Destination(words, partial(places, _WIDE), by=anchor)
    return Destination(words, partial(places, _CLOSE), by=anchor, otherwise=wide)


def near(point: Sequence[float], words: str, avoiding: Sequence[Shape] = ()) -> Destination:
    """A destination at the point, or as near as there is room."""
    ways = np.linspace(0, math.tau, 8, endpoint=False)
    rings = [(r * math.cos(way), r * math.sin(way)) for r in _RINGS for way in ways]

    def places(shape: Shape) -> Iterator[Shape]:
        for x, y in [(0.0, 0.0), *rings]:
            place = shape.resting_at(point[0] + x, point[1] + y, TABLE_Z)
            if all(place.gap(each) > _ASIDE for each in avoiding):
                yield place

    return Destination(words, places, room=_ASIDE if avoiding else _ROOM)


def former_place(origin: TableObject, table: Sequence[TableObject], words: str) -> Destination:
    support = next((each for each in table if str(each.id) == origin.support), None)
    if support:
        return _upon(origin, "on", support, words)
    return near(origin.solid.centre, words)


def before_user(thing: TableObject, user_y: float, held: bool) -> Destination:
    ys = (thing.position[1] + user_y) / 2 + np.array([0, 0.06, -0.06, 0.13, -0.13, 0.22, -0.22])
    xs = [x for x in _GIVING_X if held or x >= thing.position[0] + _NEARER]
    spots = sorted(itertools.product(xs, ys), key=lambda at: abs(at[1] - ys[0]) - 3 * at[0])
    return Destination(
        "in front of you", lambda shape: (shape.resting_at(x, y, TABLE_Z) for x, y in spots)
    )


def held_out(user_y: float) -> Destination:
    spots = list(
        itertools.product(_OFFER_HEIGHTS, np.clip(user_y, -0.2, 0.2) + np.r_[0, 0.15, -0.15])
    )
    return Destination(
        "within your reach",
        lambda shape: (shape.resting_at(_OFFER_X, y, TABLE_Z + up) for up, y in spots),
        aloft=True,
    )


def free_places(
    destination: Destination, shape: Shape, others: Sequence[TableObject]
) -> Iterator[Shape]:
    """The places on the table that nothing else takes up."""
    by = str(destination.by.id) if destination.by else None
    if destination.where:
        contents = [each.solid for each in others if each.support == by]
        yield from _over(contents, destination.places(shape), destination.piles)
        return
    for place in destination.places(shape):
        (x, y, _), long, wide = place.centre, place.radius(0), place.radius(math.pi / 2)
        inside = (
            TABLE_X[0] + _EDGE + long < x < TABLE_X[1] - _EDGE - long
            and abs(y) < TABLE_Y[1] - _EDGE - wide
        )
        if inside and all(
            _leaves_room(place, each.solid, destination.room)
            for each in others
            if str(each.id) != by
        ):
            yield place


def _leaves_room(place: Shape, other: Shape, room: float) -> bool:
    far = math.dist(place.centre[:2], other.centre[:2]) > max(place.size) + max(other.size) + room
    return far or place.bottom > other.top + _ROOM or place.gap(other) > room


def _over(contents: Sequence[Shape], places: Iterable[Shape], piles: bool) -> Iterator[Shape]:
    """Places in a container. There things may pile up, but it takes the emptiest part first."""

    def room(place: Shape) -> float:
        return min((place.gap(each) for each in contents), default=math.inf)

    for place in sorted(places, key=lambda each: -min(room(each), _WALL)):
        under = [each.top for each in contents if place.gap(each) < 0]
        if piles or not under:
            bottom = max([place.bottom, *under])
            for up in (0, _STEP, 2 * _STEP, 3 * _STEP) if piles else (0,):
                yield place.resting_at(*place.centre[:2], bottom + up)


def _beside(shape: Shape, anchor: Shape, way: float, gap: float) -> Shape:
    distance = anchor.radius(way) + shape.radius(way) + gap
    for _ in range(3):  # Long things that lie askew are further apart than their extents say.
        x, y = anchor.centre[:2] + distance * np.array([math.cos(way), math.sin(way)])
        place = shape.resting_at(x, y, TABLE_Z)
        distance -= anchor.gap(place) - gap
    return place


def _upon(thing: TableObject, relation: Relation, anchor: TableObject, words: str) -> Destination:
    base, size = anchor.solid, thing.solid.size
    x, y, _ = base.centre
    if not base.hollow:
        if relation == "in":
            raise SkillError(f"I see no opening in the {anchor.name}.")
        if base.domed:
            raise SkillError(f"The {thing.name} would roll or slide off the {anchor.name}.")
        where = f"{ON}{anchor.id}"
        return Destination(words, lambda shape: [shape.resting_at(x, y, base.top)], where, anchor)
    if (play := (min(base.size[:2]) - min(size[:2])) / 2 - _WALL) < 0:
        raise SkillError(f"The {thing.name} does not fit in the {anchor.name}.")
    off, ways = 0.8 * play, np.linspace(0, math.tau, 6, endpoint=False)
    spots = [(x, y), *((x + off * math.cos(way), y + off * math.sin(way)) for way in ways)]
    sinks = max(size[:2]) < min(base.size[:2]) - 4 * _WALL
    depth = max(base.top - _INTO, base.bottom + _WALL) if sinks else base.top
    return Destination(
        words,
        lambda shape: [shape.resting_at(*at, depth) for at in spots],
        f"{IN}{anchor.id}",
        anchor,
    )


# Both arms reach the middle of the table, so a thing changes hands there.
MIDDLE = replace(near((0.52, 0.0), "down"), room=_ASIDE)
