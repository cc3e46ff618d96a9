"""A spatial graph as compact text, pruned to what a request is about and fitted to a budget."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from nicol_chat.scene.graph import Node, SpatialGraph


def describe(
    graph: SpatialGraph,
    budget: int,
    focus: Collection[str | int] = (),
) -> str:
    """The most detailed text of at most `budget` characters, or else the least detailed.

    With a `focus`, only those ids and their nearest neighbours are kept.
    """
    wanted = [node for node in graph.objects if node.id in focus]
    kept = set(graph.objects)
    if focus:
        kept = {*wanted, *filter(None, map(graph.nearest, wanted))}
    text = ""
    for sentences in _levels(graph, kept, wanted if focus else []):
        text = " ".join([f"Seen from {graph.viewpoint.name}:", *sentences])
        if len(text) <= budget:
            break
    return text


def _levels(graph: SpatialGraph, kept: set[Node], focus: Sequence[Node]) -> Iterator[list[str]]:
    clusters = [found for each in graph.clusters if (found := [n for n in each if n in kept])]
    if not clusters:
        yield ["nothing."]
        return
    order = "left to right, {}."
    far = [[f"{node.label} ({_length(graph, node)})" for node in each] for each in clusters]
    named = [[node.label for node in each] for each in clusters]
    groups: dict[str, list[str]] = {}
    for node in graph.objects:
        if node.group and node in kept:
            groups.setdefault(node.group, []).append(node.label)
    members = [f"The {group}: {', '.join(labels)}." for group, labels in groups.items()]
    crowded = [node for each in clusters if len(each) > 1 for node in each]
    relations = _relations(graph, focus or crowded)
    places = [
        f"Nearest to the {place.label} is the {near.label}."
        for place in graph.places
        if (near := graph.nearest(place)) and (not focus or near in focus)
    ]
    yield [order.format(_joined(far)), *relations, *members, *places]
    yield [order.format(_joined(named)), *relations]
    yield [order.format(_joined(named))]
    yield [
        order.format(_joined([_summary(each, focus) for each in clusters])),
        *_relations(graph, focus),
    ]
    sizes = Counter(node.group or "other" for node in kept)
    counts = ", ".join(f"{count} {group}" for group, count in sizes.most_common(5))
    yield [
        f"{len(kept)} objects in {len(clusters)} clusters" + (f" ({counts})." if groups else ".")
    ]


def _relations(graph: SpatialGraph, nodes: Sequence[Node]) -> list[str]:
    """Each node against its nearest neighbour, and each pair once."""
    pairs = {frozenset((a, b)): (a, b) for a in reversed(nodes) if (b := graph.nearest(a))}
    return [
        f"The {a.label} is {graph.viewpoint.relation(a.position, b.position)} the {b.label}."
        for a, b in reversed(pairs.values())
    ]


def _summary(cluster: Sequence[Node], focus: Sequence[Node]) -> list[str]:
    """A group, or the rest of a cluster, stands for its members."""
    parts: dict[str, list[Node]] = {}
    for node in cluster:
        parts.setdefault(node.label if node in focus else node.group or "objects", []).append(node)
    return [
        nodes[0].label if len(nodes) == 1 else f"{len(nodes)} {name}"
        for name, nodes in parts.items()
    ]


def _joined(clusters: Sequence[Sequence[str]]) -> str:
    return "; ".join(
        ", ".join(each) + (" close together" if len(each) > 1 else "") for each in clusters
    )


def _length(graph: SpatialGraph, node: Node) -> str:
    metres = graph.distance(node)
    return f"{metres * 100:.0f} cm away" if metres < 2 else f"{metres:.1f} m away"
