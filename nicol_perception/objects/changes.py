"""What has changed on the table while an arm moves. No model runs, so this is quick."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from nicol_core.scene import TABLE_Z, TableObject
from nicol_perception.objects.tablemap import Glimpse
from nicol_perception.objects.track import Track
from nicol_perception.objects.view import CELL, CELLS, Mask

_SLACK = 3  # cells around what is known, and around an arm, whose posture is a little late
_LEAST_NEW = 12  # cells
_HEIGHT = 0.06  # m, taken for what is new


def table_changes(glimpse: Glimpse, new_cells: Mask, tracks: Sequence[Track]) -> list[TableObject]:
    """The things whose places are bare, and without an id, each patch of `new_cells`."""
    view = glimpse.view
    hidden = ndimage.binary_dilation(view.behind_robot, iterations=_SLACK)
    changes, known = [], np.zeros_like(hidden)
    for track in tracks:
        cells = view.under(box := view.box(track.sighting.position, track.sighting.size))
        known |= cells
        exposed = cells.any() and not hidden[cells].any() and not view.cut_off(box)
        if exposed and glimpse.is_bare(cells, min(each.standing_out for each in track.memories)):
            changes.append(track.thing)
    unexplained = new_cells & ~hidden & ~ndimage.binary_dilation(known, iterations=_SLACK)
    patches, count = ndimage.label(unexplained & glimpse.core, np.ones((3, 3)))
    for number in range(1, count + 1):
        if len(places := CELLS[patches == number]) >= _LEAST_NEW:
            (x, y, _), (depth, width, _) = places.mean(axis=0), np.ptp(places, axis=0) + CELL
            changes.append(
                TableObject("", "", (x, y, TABLE_Z + _HEIGHT / 2), (depth, width, _HEIGHT))
            )
    return changes
