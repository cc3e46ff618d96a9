"""Which things lie in or on which others, judged by their shapes."""

import math
from collections.abc import Sequence
from dataclasses import replace

from nicol_core.scene import IN, ON, TableObject
from nicol_core.shape import Shape

_WITHIN = 0.012  # m between a thing's centre and the rim of its container
_SUNK = 0.02  # m by which a thing may seem to be lower than the top that it lies on


def with_supports(things: Sequence[TableObject]) -> list[TableObject]:
    """Each with `in: ID` or `on: ID` among its attributes, if that is so."""

    def placed(thing: TableObject) -> TableObject:
        under = [each for each in things if each is not thing and bears(each.solid, thing.solid)]
        if not under:
            return thing
        support = max(under, key=lambda each: each.solid.top)
        where = f"{IN if support.solid.hollow else ON}{support.id}"
        return replace(thing, attributes=(*thing.attributes, where))

    return [placed(thing) for thing in things]


def bears(base: Shape, shape: Shape) -> bool:
    if math.dist(base.centre[:2], shape.centre[:2]) > max(base.size[:2]):
        return False
    if base.hollow:
        return min(shape.size[:2]) < min(base.size[:2]) and base.distance(shape.centre) < -_WITHIN
    raised = shape.bottom > max(base.top - _SUNK, base.centre[2])
    return raised and not base.domed and base.distance(shape.centre) < 0
