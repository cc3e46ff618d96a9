"""Gives each track a solid, and finds what lies on top of what."""

import math
from collections.abc import Sequence
from dataclasses import replace

from nicol_core.scene import TABLE_Z
from nicol_core.shape import Shape
from nicol_core.supports import bears
from nicol_perception.objects.boxes import covered
from nicol_perception.objects.portraits import CloseUp
from nicol_perception.objects.silhouettes import silhouette
from nicol_perception.objects.solids import fitted_solid, is_container
from nicol_perception.objects.track import Track
from nicol_perception.objects.view import TableView

_SHIFTED = 0.02  # m between two looks, from which a thing that is partly hidden has moved
_HIDING = 0.25  # share of the smaller of two boxes
_THROUGH = 0.02  # m by which two solids overlap on the table, if one really lies on the other


def measure(
    tracks: Sequence[Track], seen: Sequence[Track], view: TableView, close_up: CloseUp | None
) -> None:
    """Measure the tracks that have just been `seen`, if they are new or have changed."""
    for track in sorted(seen, key=lambda each: -each.sighting.look.span):
        sighting, before = track.sighting, track.measured
        box = sighting.proposal.boxes[0]
        if before and math.dist(before.position, sighting.position) < _SHIFTED:
            boxes = [
                view.box(t.sighting.position, t.sighting.size) for t in tracks if t is not track
            ]
            hidden = (covered(box, boxes) > _HIDING).any()
            if (hidden or before.changes == track.changes) and before.name == track.name:
                continue
        outline = silhouette(sighting.picture, box, close_up)
        shape = None if outline is None else fitted_solid(outline, view.camera, TABLE_Z, track.name)
        if shape and outline is not None:
            for base in _under(shape, [each.thing.solid for each in tracks if each is not track]):
                raised = fitted_solid(outline, view.camera, base.top, track.name)
                shape = raised if raised and bears(base, raised) else shape
        if not shape and is_container(track.name):
            rough = replace(track.thing, shape=None).solid
            shape = replace(rough, hollow=True)
        track.note_shape(shape)


def _under(shape: Shape, others: Sequence[Shape]) -> list[Shape]:
    return [
        each
        for each in others
        if not (each.hollow or each.domed)
        and math.dist(each.centre, shape.centre) < max(each.size)
        and each.gap(shape) < -_THROUGH
    ]
