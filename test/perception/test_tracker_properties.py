"""What holds for the tracker, whatever is laid on the table and whatever the model makes of it."""

import itertools
from dataclasses import dataclass, field

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from properties import seeded

from nicol_core.scene import MAX_OBJECTS
from nicol_perception.objects.examples import Appearance
from nicol_perception.objects.naming import Name
from nicol_perception.objects.proposals import Proposals
from nicol_perception.objects.sighting import Sighting
from nicol_perception.objects.spots import Spot
from nicol_perception.objects.tracker import Tracker

pytestmark = pytest.mark.slow

KINDS = {"pear": "green", "lemon": "yellow", "apple": "red", "": "blue"}  # The last has no name.
PLACE, KIND = st.integers(0, 5), st.sampled_from([*KINDS])
TABLES = st.dictionaries(PLACE, KIND)
SETTLED = 3  # looks


def sighting(place, kind, label=None, clear=True):
    """Places are 15 cm apart, in a row."""
    label, embedding = kind if label is None else label, np.eye(len(KINDS))[[*KINDS].index(kind)]
    box = np.array([[100.0 * place, 0, 100 * place + 50, 50]])
    proposal = Proposals(box, embedding[None], None, None)
    name, look = Name(label, 0.5 * bool(label)), Appearance(embedding, KINDS[kind])
    return Sighting(name, (0.6, 0.15 * place, 0.83), (0.06,) * 3, look, proposal, clear, None, None)


def place_of(seen):
    return round(seen.position[1] / 0.15)


@dataclass
class Look:
    """Stands in for the pixels, which tell truly what has changed where no hand hides it."""

    table: dict
    hidden: set = field(default_factory=set)
    missed: set = field(default_factory=set)  # by the model
    labels: dict = field(default_factory=dict)  # that it gives in place of the right ones
    faint: set = field(default_factory=set)
    after_reach = False

    @property
    def hand_moves(self):
        return bool(self.hidden)

    def seen(self):
        return [
            sighting(place, kind, self.labels.get(place), place not in self.faint)
            for place, kind in self.table.items()
            if place not in self.hidden | self.missed
        ]

    def judged(self, seen, known):
        return seen

    def memory(self, seen):
        return self.table

    def spot(self, last, memories):
        hidden, there = (place := place_of(last)) in self.hidden, self.table.get(place)
        changed = hidden or there != memories[-1].get(place)
        box = last.proposal.boxes[0]
        return Spot(box, not hidden, hidden, True, changed, there is None, unlike=changed)


FEW = st.sets(PLACE, max_size=2)
LOOKS = st.builds(Look, TABLES, FEW, FEW, st.dictionaries(PLACE, KIND, max_size=2), FEW)


def follow(tracker, look, times=1):
    for _ in range(times):
        news = tracker.update(look.seen(), look)
    return news


def known(tracker):
    return sorted((place_of(track.sighting), track.name, track.id) for track in tracker.tracks)


@seeded(150)
@given(st.lists(LOOKS, max_size=8))
def test_an_id_is_one_things_and_ends_only_in_plain_view(looks):
    tracker, ended = Tracker(), set()
    for look in looks:
        before, news = known(tracker), follow(tracker, look)
        ids = [track.id for track in tracker.tracks]
        assert len(ids) == len(set(ids)) and not ended & set(ids)
        assert all(track in tracker.tracks for track in news)
        assert all(id in ids for place, _, id in before if place in look.hidden)
        ended |= {id for _, _, id in before} - set(ids)


@seeded(200)
@given(st.lists(TABLES, min_size=1, max_size=6))
def test_true_looks_give_the_table_and_what_was_left_alone_keeps_its_id(tables):
    tracker = Tracker()
    for table in tables:
        alone = [each for each in known(tracker) if table.get(each[0]) == each[1]]
        follow(tracker, Look(table), SETTLED)
        assert [each[:2] for each in known(tracker)] == sorted(table.items())
        assert set(alone) <= set(known(tracker)) and not tracker.in_doubt


@seeded(300)
@given(st.lists(LOOKS, max_size=6), TABLES)
def test_after_any_faults_true_looks_give_one_track_for_each_thing(looks, table):
    tracker = Tracker()
    for look in looks:
        follow(tracker, look)
    follow(tracker, Look(table), SETTLED)
    assert [place for place, _, _ in known(tracker)] == sorted(table)
    assert not follow(tracker, Look(table)) and not tracker.in_doubt


@seeded(150)
@given(TABLES, st.lists(LOOKS, max_size=6))
def test_no_fault_of_the_model_changes_a_table_that_stays_as_it_is(table, looks):
    follow(tracker := Tracker(), Look(table))
    before = known(tracker)
    for look in looks:
        look.table = table
        assert not follow(tracker, look) and known(tracker) == before


def test_a_crowded_table_is_tracked_up_to_the_limit():
    table = dict(zip(range(MAX_OBJECTS + 5), itertools.cycle(KINDS)))
    follow(tracker := Tracker(), Look(table), 2)
    assert len(tracker.tracks) == MAX_OBJECTS
