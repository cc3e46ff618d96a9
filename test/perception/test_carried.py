"""Sight follows what the hand takes, and knows what lies in or on what."""

import math
from dataclasses import replace

import pytest
from tabletop import Blobs, Table

from nicol_core.scene import HELD, IN, TABLE_Z, TableObject
from nicol_core.shape import Shape
from nicol_core.supports import with_supports

pytestmark = pytest.mark.slow


@pytest.fixture
def table(tmp_path):
    table = Table(Blobs(), tmp_path)
    table.lay(("pear", 0.6, 0.1), ("lemon", 0.5, -0.15))
    table.look()
    yield table
    table.renderer.close()


def seen(table, name):
    (thing,) = (each for each in table.watcher.tracker.objects if each.name == name)
    return thing


def take_lemon(table):
    lemon = seen(table, "lemon")
    table.watcher.handled(lemon.lying(f"{HELD}right"))
    table.world.remove_object("prop1")
    table.look(3)
    return lemon


def test_the_shape_of_a_thing_is_measured_from_its_outline(table):
    for truth in table.world.boxes():
        shape = seen(table, truth.name).shape
        assert math.dist(shape.centre[:2], truth.position[:2]) < 0.012
        assert shape.size[2] == pytest.approx(truth.size[2], abs=0.015)


def test_what_is_held_stays_known_and_keeps_its_id_and_name_where_it_is_put(table):
    lemon = take_lemon(table)
    assert (seen(table, "lemon").id, seen(table, "lemon").held) == (lemon.id, "right")
    table.lay(("pear", 0.6, 0.1), ("lemon", 0.7, -0.35))
    table.model.confused = {"lemon": "egg"}
    table.watcher.handled(lemon.put(lemon.solid.resting_at(0.7, -0.35, TABLE_Z)))
    table.look()
    after = seen(table, "lemon")
    assert (after.id, after.held) == (lemon.id, "")
    assert math.dist(after.position[:2], (0.7, -0.35)) < 0.03


def test_what_was_let_go_and_never_shows_is_given_up(table):
    table.watcher.handled(take_lemon(table))
    table.look(3)
    assert [thing.name for thing in table.objects] == ["pear"]


def test_what_the_detector_misses_where_it_was_let_go_is_kept_by_its_pixels(table):
    lemon = take_lemon(table)
    table.lay(("pear", 0.6, 0.1), ("lemon", 0.6, -0.2))
    table.model.blind = {"lemon"}
    table.watcher.handled(lemon.put(lemon.solid.resting_at(0.6, -0.2, TABLE_Z)))
    table.look(3)
    assert seen(table, "lemon").id == lemon.id


def test_what_was_put_into_a_container_is_taken_to_be_there_although_it_is_hidden(table):
    lemon, pear = take_lemon(table), seen(table, "pear")
    (track,) = table.watcher.tracker.tracks
    track.note_shape(replace(pear.solid, size=(0.16, 0.16, 0.06), hollow=True))
    place = lemon.solid.resting_at(*pear.solid.centre[:2], TABLE_Z)
    table.watcher.handled(lemon.put(place, f"{IN}{pear.id}"))
    table.look(3)
    assert seen(table, "lemon").container == pear.id


@pytest.mark.parametrize("later", [False, True])
def test_what_has_rolled_out_of_a_container_is_not_taken_to_be_in_it(table, later):
    lemon, pear = take_lemon(table), seen(table, "pear")
    (track,) = table.watcher.tracker.tracks
    track.note_shape(replace(pear.solid, size=(0.16, 0.16, 0.06), hollow=True))
    table.watcher.handled(lemon.put(pear.solid, f"{IN}{pear.id}"))
    table.look(3 if later else 0)
    table.lay(("pear", 0.6, 0.1), ("lemon", 0.72, -0.05))
    table.model.confused, table.watcher.robot_has_reached = {"lemon": "egg"}, True
    table.look()
    assert (seen(table, "lemon").id, seen(table, "lemon").container) == (lemon.id, "")
    assert len(table.objects) == 2


def test_a_container_that_is_no_longer_recognised_once_it_is_filled_stays(table):
    lemon, pear = take_lemon(table), seen(table, "pear")
    (track,) = table.watcher.tracker.tracks
    track.note_shape(replace(pear.solid, size=(0.16, 0.16, 0.06), hollow=True))
    table.watcher.handled(lemon.put(pear.solid, f"{IN}{pear.id}"))
    table.watcher.robot_has_reached = True
    table.lay(("apple", 0.6, 0.1))
    table.look(4)
    assert seen(table, "pear").id == pear.id == seen(table, "lemon").container


def test_a_bent_thing_is_taken_to_lie_even_if_it_points_at_the_eye(table):
    table.world.set_objects([TableObject(0, "banana", (0.55, 0.29, TABLE_Z))], [5.9])
    table.look(3)
    (banana,) = table.objects
    assert banana.solid.size[2] < 0.05 and banana.solid.size[0] > 0.17


def test_supports_follow_from_the_shapes():
    def thing(name, x, size, z=TABLE_Z, **kind):
        shape = Shape((0, 0, 0), size, **kind).resting_at(x, 0, z)
        return TableObject(name, name, (0, 0, 0)).put(shape)

    small, wide = (0.05, 0.05, 0.05), (0.16, 0.16, 0.05)
    things = [
        thing("bowl", 0.4, wide, round=True, hollow=True),
        thing("plum", 0.42, small),
        thing("lime", 0.51, small),
        thing("box", 0.7, wide),
        thing("die", 0.72, small, TABLE_Z + 0.05),
    ]
    found = {each.id: each.attributes for each in with_supports(things) if each.support}
    assert found == {"plum": ("in: bowl",), "die": ("on: box",)}
