import base64
import io
import json

import numpy as np
import pytest
from PIL import Image
from tabletop import Blobs, Table

from nicol_core.skills import SkillError
from nicol_perception.objects.teaching import PointingCue

pytestmark = pytest.mark.slow

PEAR, BALL = ("pear", 0.6, 0.2), ("stress ball", 0.6, -0.2)


@pytest.fixture
def table(tmp_path):
    table = Table(Blobs(), tmp_path)
    yield table
    table.renderer.close()


def teach(table, name, at=None):
    pointing = at and PointingCue((*at, 0.8), table.time)
    table.sight.learn(name, pointing, table.time)
    return named(table)


def named(table):
    return sorted(thing.name for thing in table.watcher.tracker.objects)


def after_restart(table, *things):
    table.restart()
    table.lay(*things)
    table.look()
    return named(table)


def test_a_taught_object_is_known_elsewhere_after_a_restart_until_it_is_forgotten(table):
    assert after_restart(table, PEAR, BALL) == ["pear"]
    assert teach(table, "Größe 5 / ball") == ["Größe 5 / ball", "pear"]
    elsewhere = [("stress ball", 0.8, 0.4), ("lemon", 0.6, -0.2)]
    assert after_restart(table, *elsewhere) == ["Größe 5 / ball", "lemon"]
    table.sight.forget("größe 5 / BALL")
    assert named(table) == after_restart(table, *elsewhere) == ["lemon"]
    with pytest.raises(SkillError, match="Nobody has taught"):
        table.sight.forget("lemon")


def test_this_is_what_was_pointed_at_or_put_down_and_otherwise_a_question(table):
    with pytest.raises(SkillError, match="nothing to learn"):
        teach(table, "Bob")
    after_restart(table, PEAR, ("apple", 0.6, -0.2))
    with pytest.raises(SkillError, match="which one"):
        teach(table, "Bob")
    with pytest.raises(SkillError, match="where you point"):
        teach(table, "Bob", at=(0.9, 0.7))
    assert teach(table, "Bob", at=(0.65, 0.15)) == ["Bob", "apple"]
    table.lay(PEAR, ("apple", 0.8, -0.3))
    table.look()
    assert teach(table, "snack") == ["Bob", "snack"]


def test_what_the_robot_has_pushed_is_not_this(table):
    after_restart(table, PEAR, BALL)
    table.watcher.robot_has_reached = True
    table.lay(("pear", 0.75, 0.2), BALL)
    table.look()
    assert teach(table, "stress ball") == ["pear", "stress ball"]


def test_only_its_owner_can_read_a_lesson_new_or_old(table, tmp_path):
    after_restart(table, BALL)
    teach(table, "stress ball")
    (file,) = tmp_path.iterdir()
    assert file.stat().st_mode & 0o777 == 0o600
    file.chmod(0o644)
    table.restart()
    assert file.stat().st_mode & 0o777 == 0o600


def test_a_second_name_corrects_the_first(table, tmp_path):
    after_restart(table, BALL)
    teach(table, "dress ball")
    assert teach(table, "stress ball") == after_restart(table, BALL) == ["stress ball"]
    assert len(list(tmp_path.iterdir())) == 1


def test_a_name_for_what_may_be_a_twin_erases_no_lesson(table, tmp_path):
    after_restart(table, BALL)
    teach(table, "my ball")
    table.lay(("stress ball", 0.63, -0.18))
    table.look(2)
    assert teach(table, "Anna's ball") == ["Anna's ball"]
    assert len(list(tmp_path.iterdir())) == 2


def test_a_lesson_outlives_its_model_and_shows_only_the_table(table, tmp_path):
    after_restart(table, PEAR, BALL)
    teach(table, "stress ball")
    table.model.name = "another"
    assert after_restart(table, BALL) == ["stress ball"]
    content = json.loads(next(tmp_path.iterdir()).read_text())
    picture = np.asarray(Image.open(io.BytesIO(base64.b64decode(content["picture"]))))
    assert picture[:120].max() == 0 and picture[400:].mean() > 100


def test_bad_files_are_skipped_and_kept_and_resaved_ones_are_read(table, tmp_path):
    after_restart(table, BALL)
    teach(table, "stress ball")
    good = next(tmp_path.iterdir())
    content = json.loads(good.read_text())
    good.write_text(json.dumps(content, indent=1), "utf-16", newline="\r\n")
    bad = [{"version": 2}, {"embeddings": {"blobs": [1.0]}}, {"name": "<x>"}, {"span": None}]
    bad += [{"embeddings": {}, "picture": "AAAA"}, {"embeddings": {}, "box": [1]}]
    for number, text in enumerate(["", "[]", "{", *(json.dumps(content | each) for each in bad)]):
        (tmp_path / f"{number}.json").write_text(text)
    assert after_restart(table, BALL) == ["stress ball"]
    assert len(table.warnings) == 9 and len(list(tmp_path.iterdir())) == 10


def test_a_lesson_that_cannot_be_stored_is_not_claimed(tmp_path):
    (tmp_path / "file").touch()
    table = Table(Blobs(), tmp_path / "file" / "taught")
    after_restart(table, BALL)
    table.renderer.close()
    for name, reason in (("stress ball", "could not store"), ("?", "must be words")):
        with pytest.raises(SkillError, match=reason):
            teach(table, name)
    assert named(table) == []


def test_an_operator_names_a_thing_by_its_id(table):
    after_restart(table, PEAR, BALL, ("mug", 0.8, 0.0))
    ball = min(table.watcher.tracker.unnamed, key=lambda thing: thing.position[1])
    table.sight.learn("Bob", ball.id, table.time)
    assert [t.id for t in table.watcher.tracker.objects if t.name == "Bob"] == [ball.id]
    with pytest.raises(SkillError, match="no longer see"):
        table.sight.learn("Bob", "gone", table.time)


def test_a_visitors_lesson_is_never_stored_and_cannot_undo_the_labs(table, tmp_path):
    after_restart(table, BALL)
    teach(table, "Bob")
    stored = list(tmp_path.rglob("*.json"))
    table.sight.learn("Fred", None, table.time, visitor=True)
    assert named(table) == ["Fred"] and list(tmp_path.rglob("*.json")) == stored
    with pytest.raises(SkillError, match="Only my team"):
        table.sight.forget("Bob", visitor=True)
    table.sight.forget_visitors()
    assert table.sight.taught == named(table) == after_restart(table, BALL) == ["Bob"]
