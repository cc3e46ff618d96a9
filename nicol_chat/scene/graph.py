"""What can be seen from one viewpoint, in clusters, with the relations between neighbours."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from nicol_core.scene import Vector

Relation = Literal["left of", "right of", "in front of", "behind", "above", "below"]


@dataclass(frozen=True)
class Node:
    id: str | int
    label: str  # with the attributes, and unlike that of any other node
    position: Vector
    group: str = ""
    place: bool = False  # a point of interest: it has no body, and joins no cluster


@dataclass(frozen=True)
class Viewpoint:
    name: str  # as in "seen from NAME"
    position: Vector
    heading: float  # rad about z, from the x axis

    def sees(self, point: Vector) -> Vector:
        """The point as (ahead, left, up) of the viewer, in m."""
        x, y, z = (a - b for a, b in zip(point, self.position, strict=True))
        cos, sin = math.cos(self.heading), math.sin(self.heading)
        return x * cos + y * sin, y * cos - x * sin, z

    def relation(self, point: Vector, anchor: Vector) -> Relation:
        """The relation along the axis on which the two are furthest apart.

        In front is nearer to the viewer.
        """
        ahead, left, up = (a - b for a, b in zip(self.sees(point), self.sees(anchor), strict=True))
        extents: dict[Relation, float] = {
            "left of": left,
            "right of": -left,
            "behind": ahead,
            "in front of": -ahead,
            "above": up,
            "below": -up,
        }
        return max(extents, key=lambda relation: extents[relation])


class SpatialGraph:
    def __init__(
        self,
        nodes: Iterable[Node],
        viewpoint: Viewpoint,
        radius: float,
        hidden: Callable[[Node], bool] = lambda _: False,
    ) -> None:
        """Nodes within `radius` m are neighbours. `hidden` is asked only of those ahead."""
        self.viewpoint = viewpoint
        ahead = (node for node in nodes if viewpoint.sees(node.position)[0] > 0)
        visible = [node for node in ahead if not hidden(node)]
        visible.sort(key=lambda node: -viewpoint.sees(node.position)[1])
        self.places = [node for node in visible if node.place]
        self.objects = [node for node in visible if not node.place]  # from left to right
        self._points = np.array([node.position for node in self.objects]).reshape(-1, 3)
        self.clusters = [[self.objects[i] for i in each] for each in dbscan(self._points, radius)]

    def distance(self, node: Node) -> float:
        """The distance from the viewer, in m."""
        return math.dist(node.position, self.viewpoint.position)

    def nearest(self, node: Node) -> Node | None:
        """The object closest to a node, other than itself."""
        order = np.argsort(np.linalg.norm(self._points - node.position, axis=1))
        return next((self.objects[i] for i in order if self.objects[i] != node), None)


def dbscan(points: NDArray[np.float64], radius: float) -> list[list[int]]:
    """DBSCAN in which two points make a cluster; each noise point is a cluster of its own.

    With that minimum every point that has a neighbour is a core point, so no library is needed.
    """
    free = np.ones(len(points), bool)
    clusters = []
    for seed in range(len(points)):
        if not free[seed]:
            continue
        free[seed], members = False, [seed]
        for member in members:
            near = free & (np.linalg.norm(points - points[member], axis=1) <= radius)
            free &= ~near
            members += np.flatnonzero(near).tolist()
        clusters.append(sorted(members))
    return clusters
