"""Close-ups, and naming by them, with a stand-in for the model."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from tabletop import Blobs, Table

from nicol_chat.scene.nameless import described
from nicol_chat.scene.names import renamed_by
from nicol_core.body import REST
from nicol_core.kinematics import Kinematics
from nicol_core.scene import DOUBTFUL, PERHAPS, TableObject
from nicol_drivers.sim.stage import EYE_LENS
from nicol_perception.objects.portraits import SIDE, portrait
from nicol_perception.objects.view import TableView

pytestmark = pytest.mark.slow


class Opinion:
    """Gives every picture the same log-odds for each name."""

    name = "opinion"

    def __init__(self, **logits):
        self.given = logits

    def embed_picture(self, rgb):
        return np.ones(1, np.float32)

    def embed_names(self, names):
        return np.array([[self.given.get(name, -15.0)] for name in names], np.float32)

    def logits(self, pictures, names):
        return names @ pictures


@pytest.mark.parametrize(
    ("logits", "name", "doubtful"),
    [
        ({"kiwi": 1}, "kiwi", False),
        ({"kiwi": -3}, "kiwi", True),
        ({"kiwi": 1, "avocado": 0.8}, "kiwi", True),
        ({"kiwi": -8}, "", False),
        ({"kiwi": 0, "ball": 2}, "", False),
    ],
)
def test_a_name_is_sure_doubtful_or_withheld(logits, name, doubtful, tmp_path):
    table = Table(Blobs(), tmp_path, portraits=Opinion(**logits))
    table.lay(("pear", 0.6, 0.0))
    table.look()
    (track,) = table.watcher.tracker.tracks
    assert (track.name, DOUBTFUL in track.thing.attributes) == (name, doubtful)


@pytest.mark.parametrize(
    ("logits", "words", "name"),
    [
        ({"apple": 1, "peach": 0.5}, "Pass me the peaches", "peach"),
        ({"plum": -8, "grapes": -8.5}, "Pick up the plum", "plum"),
        ({"apple": 1, "peach": 0.5}, "Is it an apple or a peach?", "apple"),
        ({"apple": 1, "peach": 0.5}, "Pass me the hammer", "apple"),
        ({"apple": 1, "peach": -1}, "Pass me the peach", "apple"),
    ],
)
def test_the_users_word_decides_only_between_names_that_sight_allows(logits, words, name, tmp_path):
    table = Table(Blobs(), tmp_path, portraits=Opinion(**logits))
    table.lay(("pear", 0.6, 0.0))
    table.look()
    tracker = table.watcher.tracker
    for thing in renamed_by(words, [*tracker.objects, *map(described, tracker.unnamed)]):
        tracker.called(thing)
    table.look(3)
    (thing,) = tracker.objects
    assert thing.name == name
    assert name == "apple" or (DOUBTFUL in thing.attributes and not thing.other_names)


def test_no_name_is_guessed_for_one_of_two_things_or_beside_a_thing_that_has_it():
    maybe = TableObject(1, "apple", (0.5, 0, 0.8), attributes=(DOUBTFUL, f"{PERHAPS}peach"))
    assert [thing.name for thing in renamed_by("the peach", [maybe])] == ["peach"]
    assert not renamed_by("the peach", [maybe, replace(maybe, id=2)])
    assert not renamed_by("the peach", [maybe, TableObject(2, "peach", (0.5, 0.2, 0.8))])


def test_a_close_up_shows_that_part_of_the_picture_but_finer(tmp_path):
    table = Table(Blobs(), tmp_path)
    table.lay(("banana", 0.55, 0.2))
    picture = table.renderer.picture(snapshot := table.world.snapshot())
    close = table.renderer.close_up(snapshot, (160 / 640, 300 / 480, 320 / 640, 420 / 480), 640)
    assert close.shape == (480, 640, 3)
    coarse = np.asarray(Image.fromarray(close).reduce(4), float)
    part = picture[300:420, 160:320]
    assert np.abs(coarse - part).mean() < 0.1 * part.std()


def test_a_ball_at_the_edge_of_a_wide_picture_is_round_in_its_portrait(tmp_path):
    table = Table(Blobs(), tmp_path)
    table.lay(("stress ball", 0.5, -0.45))
    table.look()
    seen, kinematics = table.watcher.tracker.tracks[0].sighting, Kinematics()
    kinematics.set(REST)
    box = seen.proposal.boxes[0]

    def elongation(squeeze):
        rgb = portrait(seen.picture, box, squeeze=squeeze).astype(int)
        assert rgb.shape == (SIDE, SIDE, 3)
        short, long = np.linalg.eigvalsh(np.cov(np.nonzero(rgb[..., 2] - rgb[..., 1] > 40)))
        return (long / short) ** 0.5

    assert (
        elongation(None) > 1.3 and elongation(TableView(kinematics, EYE_LENS).squeeze(box)) < 1.12
    )
