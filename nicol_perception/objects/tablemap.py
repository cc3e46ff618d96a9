"""The table top as if seen from above, which stays the same when the head turns.

It tells, without a model, where the table has changed and where an arm reaches in.
"""

from collections import deque
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from nicol_perception.objects.proposals import Floats
from nicol_perception.objects.view import CELLS, Mask, TableView

_LEVELS = 16  # of 255, by which a cell must differ
_LEAST_CHANGE, _LEAST_NEWS, _LEAST_ARM = 3, 40, 40  # cells
_RIM = 4  # cells along the edge of sight, where an object may be cut off
_UPHEAVAL = 0.4  # of the cells; more is other light or a cloth, and no arm
_LONGEST_REST = 120.0  # s after which what lies still is taken for part of the table
_BARE = 0.3  # of the cells that stood out from the table, at most so many still do
_SHADOW_TINT, _DARKEST_SHADOW = 0.12, 0.4  # shares of the light
_VIEWS = 6  # of an unchanged table that are kept
# At the table's very edge, the floor blurs into a cell.
_TOP = np.pad(np.ones(np.subtract(CELLS.shape[:2], 6), bool), 3)
_TOUCHING = np.ones((3, 3), bool)


@dataclass(frozen=True, eq=False)
class Glimpse:
    view: TableView
    colours: Floats  # (cells, 3); NaN where the table does not show
    visible: Mask
    core: Mask  # well within sight
    changed: Mask  # since the table was last recorded

    def differs_from(self, other: "Glimpse") -> Mask:
        return _differing(self.colours, other.colours)

    def standing_out(self, cells: Mask) -> int:
        """How many of these cells differ from the table around them."""
        around = ndimage.binary_dilation(cells, iterations=2) & ~cells & self.visible
        if not around.any():
            return 0
        apart = np.abs(self.colours[cells & self.visible] - np.median(self.colours[around], axis=0))
        return int(np.count_nonzero(apart.max(axis=1) > _LEVELS))

    def is_bare(self, cells: Mask, stood_out: int) -> bool:
        return self.standing_out(cells) < _BARE * stood_out


def is_blank(picture: NDArray[np.uint8], view: TableView) -> bool:
    """Whether the light is off or the lens covered. A bare table, too, may fill a picture."""
    coarse = np.asarray(Image.fromarray(picture).resize((32, 24), Image.Resampling.BOX))
    even = np.ptp(coarse, axis=(0, 1)).max() < 2 * _LEVELS
    return bool(even and (coarse.max() < 2 * _LEVELS or not view.region.all()))


class TableMap:
    def __init__(self) -> None:
        self._last = np.full(CELLS.shape, np.nan, np.float32)
        self._clear = self._last.copy()  # the same, but as it was before an arm came over it
        self._surveyed = np.zeros(CELLS.shape[:2], bool)
        self._covered = self._surveyed.copy()
        self._stirred = np.zeros(CELLS.shape[:2])  # when each cell last changed
        self._views: deque[Floats] = deque(maxlen=_VIEWS)

    def glimpse(self, picture: NDArray[np.uint8], view: TableView) -> Glimpse:
        visible = view.visible & _TOP
        columns, rows = view.pixels[visible].astype(int).T
        colours = np.full(CELLS.shape, np.nan, np.float32)
        near = [
            picture[rows + down, columns + right] for down in (-1, 0, 1) for right in (-1, 0, 1)
        ]
        colours[visible] = np.mean(near, axis=0, dtype=np.float32)
        core = ndimage.binary_erosion(view.visible, iterations=_RIM, border_value=1) & _TOP
        return Glimpse(view, colours, visible, core, _differing(colours, self._last))

    def is_news(self, glimpse: Glimpse) -> bool:
        unseen = np.count_nonzero(glimpse.core & ~self._surveyed)
        return bool(np.count_nonzero(glimpse.changed) >= _LEAST_CHANGE or unseen >= _LEAST_NEWS)

    def covered_anew(self, glimpse: Glimpse) -> Mask:
        """The changed cells that are neither bare now, nor only in a shadow."""
        seen = glimpse.visible & ~np.isnan(self._last[..., 0])
        if not seen.any():
            return np.asarray(seen)
        before = self._last * _gain(self._last[seen], glimpse.colours[seen])
        dimming = (glimpse.colours + 1) / (before + 1)
        shaded = (np.ptp(dimming, axis=2) < _SHADOW_TINT) & (dimming.min(axis=2) > _DARKEST_SHADOW)
        shaded &= dimming.max(axis=2) < 1
        usual = np.median(glimpse.colours[seen], axis=0)
        bare = np.abs(glimpse.colours - usual).max(axis=2) < _LEVELS
        return np.asarray(glimpse.changed & ~shaded & ~bare)

    def has_rested(self, glimpse: Glimpse, stamp: float) -> bool:
        """Whether what was taken for an arm has lain still for too long to be one."""
        stirred = self._stirred[self._covered & glimpse.visible]
        return bool(stirred.size and stamp - stirred.max() >= _LONGEST_REST)

    def recall(self, glimpse: Glimpse) -> bool:
        """Whether the same table was seen like this before; tall things lean with the eye."""
        for colours in reversed(self._views):
            unseen = np.count_nonzero(glimpse.core & np.isnan(colours[..., 0]))
            if unseen < _LEAST_NEWS and _differing(glimpse.colours, colours).sum() < _LEAST_CHANGE:
                self._update(glimpse, glimpse.visible)
                return True
        return False

    def cover(self, glimpse: Glimpse, objects: Mask, stamp: float) -> Mask:
        """The cells under something that reaches in from outside, apart from known objects."""
        strange = _differing(glimpse.colours, self._clear)
        if np.count_nonzero(strange) > _UPHEAVAL * np.count_nonzero(glimpse.visible):
            return np.zeros_like(strange)
        strange &= ~objects
        stirring = glimpse.changed | (stamp - self._stirred < _LONGEST_REST)
        blobs, _ = ndimage.label(ndimage.binary_dilation(strange, _TOUCHING), _TOUCHING)
        outside = ~ndimage.binary_erosion(glimpse.visible, iterations=2)
        sizes = np.bincount(blobs[strange], minlength=blobs.max() + 1)
        before = replace(
            glimpse, colours=self._clear, visible=glimpse.visible & ~np.isnan(self._clear[..., 0])
        )
        cover = np.zeros_like(strange)
        for blob in np.intersect1d(blobs[outside], blobs[stirring]):
            if blob and sizes[blob] >= _LEAST_ARM:
                cells = blobs == blob
                # An arm that was there at the first look differs by its going.
                cover |= cells & (not glimpse.is_bare(cells, before.standing_out(cells)))
        return cover

    def record(self, glimpse: Glimpse, cover: Mask, stamp: float, as_before: bool) -> None:
        """`as_before` says that the model found the same things in the same places."""
        if not as_before:
            self._views.clear()
        if not cover.any():
            self._views.append(glimpse.colours)
        self._update(glimpse, glimpse.visible & ~cover)
        self._stirred[glimpse.changed] = stamp

    def _update(self, glimpse: Glimpse, clear: Mask) -> None:
        seen, known = glimpse.visible, ~np.isnan(self._last[..., 0])
        if (both := seen & known).any():  # What is out of sight is kept in the new light.
            gain = _gain(self._last[both], glimpse.colours[both])
            self._last, self._clear = self._last * gain, self._clear * gain
        self._last[seen] = glimpse.colours[seen]
        self._covered[seen] = ~clear[seen]
        self._clear[clear] = glimpse.colours[clear]
        self._surveyed = (self._surveyed & ~glimpse.changed) | glimpse.core


def _gain(colours: Floats, goal: Floats) -> Floats:
    return np.asarray(np.median((goal + 1) / (colours + 1), axis=0), np.float32)


def _differing(now: Floats, before: Floats) -> Mask:
    """Allows for another exposure, and for the shift by a cell that comes with a turned head."""
    both = ~np.isnan(now[..., 0] + before[..., 0])
    if not both.any():
        return np.asarray(both)
    before = before * _gain(before[both], now[both])
    excess = np.maximum(_excess(now, before), _excess(before, now))
    return np.asarray(both & (excess > _LEVELS))


def _excess(colours: Floats, others: Floats) -> Floats:
    """By how much each cell lies outside the range of the other map's cells around it."""
    least = ndimage.minimum_filter(np.nan_to_num(others, nan=1e3), (3, 3, 1))
    most = ndimage.maximum_filter(np.nan_to_num(others, nan=-1e3), (3, 3, 1))
    return np.asarray(np.maximum(least - colours, colours - most).max(axis=2))
