"""Pictures of what a question is about: an object, the table, or the user."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from nicol_core.scene import TableObject
from nicol_perception.objects.portraits import CloseUp, cut_out
from nicol_perception.objects.view import TableView

_SIDE = 1024  # px
_MARGIN = 0.12  # of an object's box
_HIDDEN = 0.5  # share of it behind the robot


def picture_of(
    thing: TableObject | None, rgb: NDArray[np.uint8], view: TableView, close_up: CloseUp
) -> Image.Image | None:
    """A picture of the thing or, without one, of all that the eye sees.

    None if the thing does not show.
    """
    if thing is None:
        return cut_out(rgb, (0, 0, *rgb.shape[1::-1]), close_up, _SIDE, margin=0)
    cells = view.under(box := view.box(thing.position, thing.size))
    if not (view.camera.sees(thing.position) and np.isfinite(box).all()):
        return None
    if cells.any() and view.behind_robot[cells].mean() > _HIDDEN:
        return None
    return cut_out(rgb, box, close_up, _SIDE, _MARGIN)
