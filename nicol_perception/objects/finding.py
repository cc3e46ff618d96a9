"""The things in one picture of the table, named or not, each with its place."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from nicol_perception.objects import rivalry
from nicol_perception.objects.boxes import covered, overlap
from nicol_perception.objects.colour import colour_of
from nicol_perception.objects.examples import Appearance
from nicol_perception.objects.naming import Name, Namer
from nicol_perception.objects.proposals import Floats, Proposals
from nicol_perception.objects.sighting import Sighting
from nicol_perception.objects.view import TableView

_CLEAR, _FAINT = 0.05, 0.03  # objectness; a bare table stays under 0.02
_MOSTLY_ARM, _PARTLY_ARM = 0.5, 0.2  # shares of a box
_WHOLE = 0.3  # of a part's rank, which the whole must have
_MOST_TRIED = 150
# One picture cannot tell a tall thing from a long one that lies. These mostly stand.
_UPRIGHT = ("bottle", "candle", "cereal box", "jar", "soda can", "vase", "wine glass")


def sightings(
    picture: NDArray[np.uint8],
    view: TableView,
    proposals: Proposals,
    namer: Namer,
    portray: Callable[[Sighting], Floats | None] = lambda _: None,
) -> list[Sighting]:
    """`portray` embeds a portrait. That is costly, so it is asked only for what may be kept."""
    by_text = namer.scores(proposals).max(axis=1)
    objectness = namer.objectness(proposals)
    strength = np.maximum(objectness, np.where(by_text >= namer.threshold, by_text, 0))
    place, rank = cache(lambda i: sighting(picture, view, proposals.only(i))), strength.copy()
    # A part of a known object may score higher than the whole, but it has the wrong size.
    for index in np.flatnonzero((strength >= _FAINT) & namer.familiar(proposals)):
        if seen := place(index):
            rank[index] += namer.recognise(seen.look).score
    kept: dict[Sighting, float] = {}  # with their ranks
    tried: list[Floats] = []
    for index in [i for i in np.argsort(-rank) if strength[i] >= _FAINT][:_MOST_TRIED]:
        box, one = proposals.boxes[index], proposals.only(index)
        shared = covered(box, [each.proposal.boxes[0] for each in kept]) > rivalry.SAME_THING
        rivals = [each for each, overlaps in zip(kept, shared, strict=True) if overlaps]
        # A can's lid may have a good name, but it is hardly an object.
        solid = max(objectness[index], rank[index] - strength[index]) >= namer.threshold
        may_be_whole = all(
            not each.name.by_looks
            and rivalry.is_part(each, box)
            and rank[index] > _WHOLE * kept[each]
            for each in rivals
        )
        if not (solid or may_be_whole) or np.any(overlap(box, tried) > rivalry.SAME_THING):
            continue
        cells = view.under(box)
        arm = float(view.behind_robot[cells].mean()) if cells.any() else 1.0
        if arm > _MOSTLY_ARM or namer.is_body(one) or not (seen := place(index)):
            continue
        may_nest = solid and all(rivalry.may_nest(seen, rival) for rival in rivals)
        if not (may_nest or may_be_whole):
            continue
        tried.append(box)
        if rivalry.is_group(seen, proposals.boxes, objectness):
            continue
        seen = _named(seen, view, namer, portray(seen))
        sure = seen.name.sure or strength[index] >= _CLEAR
        seen = replace(seen, clear=bool(sure and arm < _PARTLY_ARM and not view.cut_off(box)))
        doubles = [each for each in kept if each not in rivals and rivalry.is_double(seen, each)]
        if any(rivalry.claim(each) >= rivalry.claim(seen) for each in doubles):
            continue
        kept = {each: kept[each] for each in kept if each not in doubles}
        if not rivals or (
            may_nest and all(rivalry.distinct(seen.name, each.name) for each in rivals)
        ):
            kept[seen] = rank[index]
        elif may_be_whole and rivalry.explains(seen.name, [each.name for each in rivals]):
            kept = {each: kept[each] for each in kept if each not in rivals} | {seen: rank[index]}
    return list(kept)


def sighting(picture: NDArray[np.uint8], view: TableView, one: Proposals) -> Sighting | None:
    """The sighting of one proposal, without a name; None if it is nothing on the table."""
    if not (placed := view.place(box := one.boxes[0])):
        return None
    position, size = placed
    look = Appearance(one.embeddings[0], colour_of(picture, box), view.span(box, position))
    return Sighting(Name(), position, size, look, one, True, picture, view.region)


def _named(seen: Sighting, view: TableView, namer: Namer, portrait: Floats | None) -> Sighting:
    look = replace(seen.look, portrait=portrait)
    seen = replace(seen, look=look, name=namer.name(look, seen.proposal))
    if seen.name.text in _UPRIGHT and (placed := view.place(seen.proposal.boxes[0], upright=True)):
        return replace(seen, position=placed[0], size=placed[1])
    return seen
