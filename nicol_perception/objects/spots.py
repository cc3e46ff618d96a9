"""What one picture says about the place of a known thing, whatever the model makes of it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.ndimage import binary_dilation

from nicol_core.body import Array
from nicol_core.scene import Vector
from nicol_perception.objects.boxes import covered, overlap
from nicol_perception.objects.sighting import Sighting
from nicol_perception.objects.tablemap import Glimpse
from nicol_perception.objects.view import CELLS, Mask

_SAME_SIDE = 0.012  # m between two positions of the eye
_HIDDEN, _HELD = 0.1, 0.3  # shares of a box
_PUSHED = 0.2  # m, at most
_LEAST_CHANGE = 2  # cells
_UNLIKE = 0.4  # of the cells that stood out from the table
_SAME_BOX, _PART = 0.3, 0.8  # intersection over union, and over the smaller box


@dataclass(frozen=True)
class RememberedTable:
    """The table as it was when a thing was clearly seen."""

    glimpse: Glimpse
    standing_out: int  # of the thing's cells


@dataclass(frozen=True)
class Spot:
    box: Array  # where the thing should show
    exposed: bool
    hidden: bool  # by an arm or a hand
    familiar: bool  # it has been seen from this side
    changed: bool  # it differs from then; from a new side, it is bare
    bare: bool  # little stands out from the table, where the thing did
    unlike: bool  # it differs from its last look by more than a new side would explain

    def shows(self, sighting: Sighting) -> bool:
        """Whether the sighting shows this thing. If it is partly hidden, a part will do."""
        box = sighting.proposal.boxes
        part = not sighting.clear and covered(self.box, box)[0] > _PART
        return bool(part or overlap(self.box, box)[0] > _SAME_BOX)


class Look:
    def __init__(
        self, glimpse: Glimpse, cover: Mask, reaching: bool = False, after_reach: bool = False
    ) -> None:
        """`cover` is under a person's arm, which may end over a thing.

        While the robot is `reaching`, it may have pushed a thing to behind its own hand.
        `after_reach`, it is the robot that has changed the table.
        """
        self.after_reach = after_reach
        self._behind_arm = CELLS[glimpse.view.behind_robot if reaching else np.zeros_like(cover)]
        self.covered = cover.copy()  # grows by the places that the arm touches
        self.hand_moves = bool((cover & glimpse.changed).any())
        self.found_change = False
        self._glimpse, self._view = glimpse, glimpse.view
        self._near_hand = binary_dilation(cover, iterations=2)
        self._differences = cache(glimpse.differs_from)

    def spot(self, last: Sighting, memories: Sequence[RememberedTable]) -> Spot:
        view, eye = self._view, self._view.camera.position
        cells = view.under(box := view.box(last.position, last.size))
        at_hand = bool(self._near_hand[cells].any())
        hidden = at_hand or _share(view.behind_robot, cells) > _HIDDEN
        hidden |= bool((np.linalg.norm(self._behind_arm - last.position, axis=1) < _PUSHED).any())
        exposed = bool(cells.any()) and not hidden and not view.cut_off(box)
        same_side = [
            each.glimpse
            for each in memories
            if math.dist(each.glimpse.view.camera.position, eye) < _SAME_SIDE
        ]
        bare = self._glimpse.is_bare(cells, min(each.standing_out for each in memories))
        changed = bare
        if same_side:
            changed = int((self._differences(same_side[-1]) & cells).sum()) >= _LEAST_CHANGE
        differing = int((self._differences(memories[-1].glimpse) & cells).sum())
        unlike = differing >= max(_UNLIKE * memories[-1].standing_out, _LEAST_CHANGE)
        self.found_change |= changed and exposed
        if at_hand:
            self.covered |= cells
        return Spot(box, exposed, hidden, bool(same_side), changed, bare, unlike)

    def memory(self, seen: Sighting) -> RememberedTable:
        cells = self._view.under(seen.proposal.boxes[0])
        return RememberedTable(self._glimpse, self._glimpse.standing_out(cells))

    def moved(self, seen: Sighting, position: Vector) -> Sighting:
        """The sighting as it would show at another place."""
        box = self._view.box(position, seen.size)[None].astype(np.float32)
        return replace(seen, position=position, proposal=replace(seen.proposal, boxes=box))

    def judged(self, seen: Sighting, known: bool) -> Sighting:
        """What a hand holds or half hides, or is that hand, is not yet on the table.

        A large thing at the table's edge passes for a hand, unless it is `known` and lies still.
        """
        held = _share(self._near_hand, self._view.under(seen.proposal.boxes[0])) > _HELD
        return replace(seen, clear=False) if held and (self.hand_moves or not known) else seen


def _share(mask: Mask, cells: Mask) -> float:
    return float(mask[cells].mean()) if cells.any() else 0.0
