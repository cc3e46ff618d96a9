import pytest

from nicol_chat.scene.graph import Node, SpatialGraph, Viewpoint
from nicol_chat.scene.table import ROBOT, USER
from nicol_chat.scene.text import describe

NODES = [
    Node(1, "red cup", (0.5, 0.4, 0.8), "dishes"),
    Node(2, "plate", (0.65, 0.4, 0.8), "dishes"),
    Node(3, "fork", (0.8, 0.38, 0.8), "dishes"),
    Node(4, "key", (0.6, -0.4, 0.8)),
    Node(5, "edge", (1.0, -0.4, 0.8), place=True),
]


def test_clusters_follow_chains_of_neighbours_and_leave_out_places():
    clusters = SpatialGraph(NODES, USER, 0.18).clusters
    assert [sorted(node.id for node in cluster) for cluster in clusters] == [[4], [1, 2, 3]]


def test_only_what_is_ahead_and_not_hidden_is_visible():
    graph = SpatialGraph(NODES, Viewpoint("here", (0.55, 0, 1), 0), 0.18, lambda node: node.id == 2)
    assert [node.id for node in graph.objects] == [3, 4]


@pytest.mark.parametrize(
    ("viewpoint", "sideways", "depth"),
    [(USER, "right of", "behind"), (ROBOT, "left of", "in front of")],
)
def test_the_two_viewpoints_mirror_each_other(viewpoint, sideways, depth):
    cup, plate, _, key, _ = (node.position for node in NODES)
    assert (viewpoint.relation(cup, key), viewpoint.relation(cup, plate)) == (sideways, depth)
    assert viewpoint.relation((0.5, 0.4, 1.0), cup) == "above"


def test_detail_gives_way_to_the_budget():
    graph = SpatialGraph(NODES, USER, 0.18)
    full = describe(graph, 1000)
    for part in ("key (94 cm away);", "is behind the plate", "The dishes: ", "the edge is the key"):
        assert part in full
    assert describe(graph, 66) == "Seen from the user's side: left to right, key; 3 dishes."
    assert "4 objects in 2 clusters" in describe(graph, 10)


def test_the_text_is_pruned_to_the_focus():
    text = describe(SpatialGraph(NODES, ROBOT, 0.18), 1000, focus=[1])
    assert "The red cup is in front of the plate." in text and "key" not in text
