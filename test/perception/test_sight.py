"""Object sight with the real model, and how its benchmark counts."""

import itertools
import json
import math

import pytest
from tabletop import Table

from nicol_app.start.examples import simulator_examples
from nicol_bench.objects.scoring import apart, outcomes, scores
from nicol_bench.objects.tables import Contender, crowded_tables, show_tables, usual_tables
from nicol_core.profiles import load_profile
from nicol_core.scene import TableObject
from nicol_core.settings.perception import ObjectSettings
from nicol_drivers.sim.props import FAMILIAR, FEATURELESS, STRANGERS
from nicol_perception.objects.backends import open_detector, open_model, open_portraits
from nicol_perception.objects.examples import Examples
from nicol_perception.objects.naming import Namer
from nicol_perception.objects.vocabulary import Texts, check_vocabulary

pytestmark = pytest.mark.slow

SETTINGS = ObjectSettings(**load_profile()["objects"])


def test_the_default_vocabulary_has_eighty_things():
    assert len(check_vocabulary(SETTINGS.vocabulary)) >= 80


def test_a_stranger_under_a_familiar_name_and_a_double_count_against_the_embeddings():
    def things(*pairs):
        return [TableObject(i, name, (x, 0, 0.8)) for i, (name, x) in enumerate(pairs)]

    truth = things(("pear", 0.3), ("apple", 0.5), ("plum", 0.7), ("mug", 0.9))
    reports = things(("pear", 0.31), ("pear", 0.33), ("apple", 0.7), ("mug", 0.9))
    known, strange = map(scores, apart(outcomes(truth, reports), {"pear", "apple"}))
    assert (known["precision"], known["recall"], known["median_error_cm"]) == (0.333, 0.5, 1.0)
    assert (strange["precision"], strange["recall"]) == (0.5, 0.5)


@pytest.fixture(scope="module")
def model():
    return open_model(SETTINGS)


@pytest.fixture(scope="module")
def portraits():
    return open_portraits(SETTINGS)


@pytest.fixture
def table(model, portraits, tmp_path):
    table = Table(model, tmp_path, portraits=portraits, examples=str(simulator_examples(SETTINGS)))
    yield table
    table.renderer.close()


@pytest.fixture
def tuned(model, portraits):
    examples = Examples.read(simulator_examples(SETTINGS))
    namer = Namer(Texts(model), SETTINGS.vocabulary, SETTINGS.threshold, examples, (), portraits)
    return Contender(model, namer)


@pytest.mark.models
def test_props_are_named_and_placed_on_tables_that_the_examples_did_not_come_from(tuned):
    show_tables({"tuned": tuned}, usual_tables(SETTINGS.vocabulary), 6)
    known = scores(apart(tuned.outcomes, FAMILIAR)[0])
    assert known["objects"] > 15 and min(known["precision"], known["recall"]) >= 0.85
    assert known["median_error_cm"] < 2


@pytest.mark.models
def test_twelve_things_close_together_are_not_taken_for_one(tuned):
    show_tables({"tuned": tuned}, itertools.islice(crowded_tables(), 9, None), 1)
    assert scores(tuned.outcomes)["recall"] >= 0.75


@pytest.mark.models
def test_the_other_props_are_named_but_for_the_stress_ball(table):
    names = [*FEATURELESS, *STRANGERS]
    table.lay(
        *((name, 0.5 + 0.22 * (i // 4), 0.24 * (i % 4 - 1.5)) for i, name in enumerate(names))
    )
    table.look()
    assert {thing.name for thing in table.objects} == set(names) - {"stress ball"}
    assert [thing.colour for thing in table.watcher.tracker.unnamed] == ["purple"]


@pytest.mark.models
def test_only_what_is_new_gets_a_portrait(table):
    table.lay(("lemon", 0.5, 0.2), ("banana", 0.7, 0.0))
    table.look()
    before = table.watcher.portraits
    table.world.add_object("pear", 0.55, -0.3)
    table.look(2)
    assert len(table.objects) == 3 and table.watcher.portraits == before + 1


@pytest.mark.models
def test_examples_of_the_detector_still_name_beside_portraits(model, portraits, tmp_path):
    table = Table(model, tmp_path, portraits=portraits)
    table.lay(("stress ball", 0.6, 0.0))
    table.look()
    (track,) = table.watcher.tracker.tracks
    Examples(model.name, [("purple plum", track.sighting.look)] * 2).write(tmp_path / "own.npz")
    table = Table(model, tmp_path, portraits=portraits, examples=str(tmp_path / "own.npz"))
    table.lay(("stress ball", 0.62, 0.05))
    table.look()
    assert [thing.name for thing in table.objects] == ["purple plum"]


@pytest.mark.models
def test_a_stress_ball_is_taught_once_and_known_after_a_restart(table):
    table.lay(("lemon", 0.5, 0.2), ("baseball", 0.7, 0.0), ("stress ball", 0.6, -0.2))
    table.look()
    assert sorted(thing.name for thing in table.objects) == ["baseball", "lemon"]
    table.sight.learn("stress ball", None, table.time)
    table.restart()
    table.lay(("lemon", 0.6, -0.2), ("orange", 0.5, 0.0), ("stress ball", 0.8, 0.35))
    table.look()
    seen = {thing.name: thing for thing in table.objects}
    assert sorted(seen) == ["lemon", "orange", "stress ball"]
    assert math.dist(seen["stress ball"].position[:2], (0.8, 0.35)) < 0.02
    assert seen["stress ball"].attributes == ("colour: purple",)


@pytest.mark.models
@pytest.mark.parametrize("with_portrait", [True, False])
def test_a_familiar_thing_keeps_a_taught_name_after_a_restart(table, tmp_path, with_portrait):
    table.lay(("apple", 0.55, 0.0))
    table.look()
    table.sight.learn("Bob", None, table.time)
    if not with_portrait:
        (file,) = tmp_path.glob("*.json")
        lesson = json.loads(file.read_text())
        lesson["embeddings"] = {table.model.name: lesson["embeddings"][table.model.name]}
        file.write_text(json.dumps(lesson))
    table.restart()
    table.lay(("apple", 0.6, -0.1), ("tomato soup can", 0.6, 0.2))
    table.look()
    assert sorted(thing.name for thing in table.objects) == ["Bob", "tomato soup can"]


@pytest.mark.models
def test_a_photo_is_searched_by_text_alone(table):
    table.lay(("banana", 0.5, 0.0))
    picture = table.renderer.picture(table.world.snapshot())
    (found,) = open_detector(load_profile()["objects"], ["banana", "book"])(picture)
    left, top, right, bottom = map(round, found.box)
    red, _, blue = picture[top:bottom, left:right].astype(int).T
    assert found.name == "banana" and (red - blue > 80).mean() > 0.2
