"""What boxes that overlap are: one thing twice, a part and its whole, or a thing in another."""

from collections.abc import Sequence

import numpy as np

from nicol_perception.objects.boxes import area, covered
from nicol_perception.objects.naming import Name
from nicol_perception.objects.proposals import Floats
from nicol_perception.objects.sighting import Sighting

SAME_THING = 0.7  # share of the smaller box
_WITHIN = 0.6  # the span of a thing in a bowl, at most, as a share of the bowl's
_TOUCHING = 0.35  # share of the smaller box, from which two hardly show two things
_GROUP, _GROUP_SPAN = 4, 0.2  # things, and m; a bowl of fruit is smaller
_SOLID, _MEMBER = 0.08, 0.15  # a member's objectness, and its share of the group's box at most
_PART = 0.7  # of the whole, at most


def may_nest(one: Sighting, other: Sighting) -> bool:
    """Whether one may lie in the other, as a lemon does in a bowl."""
    small, large = sorted((one.look.span, other.look.span))
    return one.look.colour != other.look.colour and small < _WITHIN * large


def distinct(one: Name, other: Name) -> bool:
    """Two things, and not one in two boxes."""
    return one.sure and other.sure and one.text != other.text


def is_group(seen: Sighting, boxes: Floats, objectness: Floats) -> bool:
    """Things that lie close together can be boxed as one, with a better score than any of them."""
    box, members = seen.proposal.boxes[0], list[Floats]()
    if seen.look.span < _GROUP_SPAN:
        return False
    boxes = boxes[(objectness >= _SOLID) & (area(boxes) < _MEMBER * area(box))]
    for inner in boxes[covered(box, boxes) > SAME_THING]:
        if not np.any(covered(inner, members) > _TOUCHING):
            members.append(inner)
    return len(members) >= _GROUP


def is_double(one: Sighting, other: Sighting) -> bool:
    """Two boxes on one thing, such as a can and its label, of which neither holds the other."""
    if covered(one.proposal.boxes[0], other.proposal.boxes)[0] < _TOUCHING:
        return False
    small, large = sorted((one, other), key=lambda each: each.look.span)
    if small.name.by_looks or large.name.by_looks:
        return not small.name.by_looks and small.look.span < _PART * large.look.span
    return bool(one.name.text) and one.name.text == other.name.text


def claim(seen: Sighting) -> tuple[bool, float]:
    """How strong a sighting is. Of two doubles, the one with the greater stays."""
    return seen.name.by_looks, seen.look.span


def is_part(seen: Sighting, box: Floats) -> bool:
    return bool(area(seen.proposal.boxes[0]) < _PART * area(box))


def explains(whole: Name, parts: Sequence[Name]) -> bool:
    """A spoon explains its handle and its bowl. A box around two apples does not explain them."""
    if whole.by_looks:  # The parts are not known so.
        return True
    sure = [part for part in parts if part.sure]
    if not whole.text or sure[1:] or any(part.text != whole.text for part in sure):
        return False
    return whole.fit > max(part.fit for part in parts)
