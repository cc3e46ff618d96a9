"""Which objects fit a selector's filters of place and size. Each filter gives each a cost in m."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from nicol_chat.scene.graph import Viewpoint, dbscan
from nicol_chat.scene.selector import DISTANCES, ROBOT, SIDES, USER, Filter, Relation
from nicol_core.scene import TableObject, Vector

Cost = Callable[[TableObject], float]  # infinite if it cannot be meant

_TIE = 0.01  # m; perception cannot tell a smaller difference
_CONFLICT = 0.06  # m by which even the best object may miss what the filters ask for together
_DETOUR = 1.3  # of the way from one anchor to the other, by way of a thing between them
_GROUP = 0.09  # m between the centres of neighbours in a group
_AXES = {  # the axis in the viewer's frame, and its sign
    Relation.BEHIND: (0, 1),
    Relation.IN_FRONT_OF: (0, -1),
    Relation.LEFT_OF: (1, 1),
    Relation.RIGHT_OF: (1, -1),
}


@dataclass(frozen=True)
class Arrangement:
    objects: Sequence[TableObject]
    user: Viewpoint
    robot: Viewpoint
    find: Callable[[str], Sequence[TableObject]]  # the objects that an anchor's name fits

    def best(
        self, candidates: Sequence[TableObject], filters: Sequence[Filter]
    ) -> list[TableObject]:
        """The best candidates: none, one, or several that fit alike."""
        sides = [each for each in filters if each.relation in SIDES and not each.rank]
        if sides and len(filters) > 1:  # Beside another filter, a side only narrows the choice.
            leftness = self._leftness(sides[0])
            middle = (min(map(leftness, self.objects)) + max(map(leftness, self.objects))) / 2
            if half := [thing for thing in candidates if leftness(thing) >= middle]:
                return self.best(half, [each for each in filters if each is not sides[0]])
        totals = dict.fromkeys(candidates, 0.0)
        for each in filters:
            costs = {
                thing: cost(thing) for cost in [self._cost(each, candidates)] for thing in totals
            }
            ranked = sorted(filter(math.isfinite, costs.values()))[each.rank :]
            if not ranked:
                return []
            totals = {
                thing: total + abs(costs[thing] - ranked[0]) for thing, total in totals.items()
            }
        least = min(totals.values(), default=math.inf)
        margin = _TIE if least < _CONFLICT else least
        return [thing for thing, total in totals.items() if total < least + margin]

    def _cost(self, wanted: Filter, candidates: Sequence[TableObject]) -> Cost:
        relation = wanted.relation
        if relation in SIDES:
            leftness = self._leftness(wanted)
            return lambda thing: -leftness(thing)
        if relation in (Relation.BIGGEST, Relation.SMALLEST):
            sign = -1 if relation is Relation.BIGGEST else 1
            return lambda thing: sign * math.hypot(*thing.size)
        if relation is Relation.HELD:
            return lambda thing: 0.0 if thing.held else math.inf
        if relation is Relation.ALONE:
            return lambda thing: -min(_gap(thing, self.objects), 2 * _GROUP)
        if relation is Relation.MIDDLE:
            return self._off_centre(candidates)
        if wanted.anchors[0] in (USER, ROBOT):
            return self._from_viewer(
                relation, self.user if wanted.anchors[0] == USER else self.robot
            )
        anchors = [self.find(name) for name in wanted.anchors]
        if relation is Relation.BETWEEN:
            return lambda thing: _detour(thing, anchors[0], anchors[-1])
        return lambda thing: self._from_objects(relation, thing, anchors[0])

    def _leftness(self, side: Filter) -> Cost:
        """How far a thing lies towards that side."""
        mine = side.relation in (Relation.USERS_LEFT, Relation.USERS_RIGHT)
        sign = 1 if side.relation in (Relation.USERS_LEFT, Relation.ROBOTS_LEFT) else -1
        viewer = self.user if mine else self.robot
        return lambda thing: sign * viewer.sees(thing.position)[1]

    def _from_viewer(self, relation: Relation, viewer: Viewpoint) -> Cost:
        def cost(thing: TableObject) -> float:
            ahead, left, _ = viewer.sees(thing.position)
            if relation in (Relation.LEFT_OF, Relation.RIGHT_OF):
                return -_AXES[relation][1] * left
            if relation is Relation.IN_FRONT_OF:
                return math.hypot(ahead, 3 * left) if ahead > 0 else math.inf
            if relation is Relation.BEHIND:
                return math.hypot(ahead, left) if ahead < 0 else math.inf
            return math.hypot(ahead, left) * (-1 if relation is Relation.FARTHEST else 1)

        return cost

    def _from_objects(
        self, relation: Relation, thing: TableObject, anchors: Sequence[TableObject]
    ) -> float:
        if relation in (Relation.ON, Relation.INSIDE):
            return 0.0 if any(thing.support == str(each.id) for each in anchors) else math.inf
        if relation in _AXES:
            return min((self._beyond(relation, thing, each) for each in anchors), default=math.inf)
        gap = _gap(thing, anchors)
        return -gap if relation is DISTANCES[1] and math.isfinite(gap) else gap

    def _beyond(self, relation: Relation, thing: TableObject, anchor: TableObject) -> float:
        """The cost of a direction, from the user's side.

        What lies squarely in that direction costs least.
        """
        axis, sign = _AXES[relation]
        offset = np.subtract(self.user.sees(thing.position), self.user.sees(anchor.position))
        along, across = sign * offset[axis], abs(offset[1 - axis])
        return float(along + 3 * across) if along > 2 * _TIE else math.inf

    def _off_centre(self, candidates: Sequence[TableObject]) -> Cost:
        """The distance from the middle of a group that they form, or else of the row that they lie
        in.
        """
        points = np.array([thing.position for thing in candidates])
        group = max(dbscan(points, _GROUP), key=len)
        if len(group) >= 3:
            centre = points[group].mean(axis=0)
            return lambda thing: math.dist(thing.position[:2], centre[:2])
        middle = np.median([self.user.sees(thing.position)[1] for thing in candidates])
        return lambda thing: float(abs(self.user.sees(thing.position)[1] - middle))


def _gap(thing: TableObject, others: Sequence[TableObject]) -> float:
    """The distance to the nearest of the others."""
    gaps = (_distance(thing.position, each.position) for each in others if each != thing)
    return min(gaps, default=math.inf)


def _detour(
    thing: TableObject, firsts: Sequence[TableObject], seconds: Sequence[TableObject]
) -> float:
    detours = [math.inf]
    for first, second in itertools.product(firsts, seconds):
        direct = _distance(first.position, second.position)
        legs = [_distance(thing.position, end.position) for end in (first, second)]
        if max(legs) < direct and sum(legs) < _DETOUR * direct:
            detours.append(sum(legs) - direct)
    return min(detours)


def _distance(a: Vector, b: Vector) -> float:
    return math.dist(a[:2], b[:2])
