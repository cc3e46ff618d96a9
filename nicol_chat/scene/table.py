"""The table as a spatial graph, from the user's seat or the robot's."""

import math
from collections.abc import Mapping

from nicol_chat.scene.graph import Node, SpatialGraph, Viewpoint
from nicol_core.scene import SEATED_FACE, TABLE_CENTRE, TABLE_Z, TableObject

# At the height of the table, so that distances are along it. The names are in the robot's voice.
USER = Viewpoint("the user's side", (*SEATED_FACE[:2], TABLE_Z), math.pi)
ROBOT = Viewpoint("my side", (-0.05, 0.0, TABLE_Z), 0.0)

_NEIGHBOURS = 0.18  # m between centres
_PLACES = (Node("", "middle of the table", TABLE_CENTRE, place=True),)


def table_graph(labels: Mapping[TableObject, str], viewpoint: Viewpoint) -> SpatialGraph:
    nodes = [Node(each.id, label, each.position, each.group) for each, label in labels.items()]
    return SpatialGraph([*nodes, *_PLACES], viewpoint, _NEIGHBOURS)
