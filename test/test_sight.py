import math

import numpy as np
import pytest

from nicol_app.models import simulator_examples
from nicol_core.body import REST
from nicol_core.kinematics import Kinematics
from nicol_core.profiles import load_profile
from nicol_core.scene import TableObject, parse_objects
from nicol_drivers.sim.photos import labelled_photos
from nicol_drivers.sim.render import Renderer
from nicol_drivers.sim.stage import EYE_LENS
from nicol_drivers.sim.world import World
from nicol_perception.objects.boxes import overlap
from nicol_perception.objects.detector import Detection, Detector
from nicol_perception.objects.examples import Examples
from nicol_perception.objects.owlvit import OwlVit
from nicol_perception.objects.tracker import Tracker
from nicol_perception.objects.view import View
from nicol_perception.objects.watcher import Postures, TableWatcher


def track(*looks, visible=True):
    """The ids and names after each look. The place is in view at the first."""
    tracker, results = Tracker(), []
    for look in looks:
        seen = [TableObject("", name, (x, 0, 0.8)) for name, x in look]
        tracker.update(seen, lambda _: visible)
        results.append([f"{thing.name}{thing.id}" for thing in tracker.objects])
    return results


def test_a_track_keeps_its_id_through_a_move_a_flicker_and_a_wrong_label():
    looks = [("pear", 0.5)], [("pear", 0.7)], [], [("pear", 0.7)], [("apple", 0.7)], [("pear", 0.7)]
    assert track(*looks) == [["pear1"]] * 6


def test_a_track_ends_only_when_its_place_is_seen_without_it():
    assert track([("pear", 0.5)], [], [])[-1] == []
    assert track([("pear", 0.5)], [("apple", 0.5)], [("apple", 0.5)])[-1] == ["apple2"]
    assert track([("pear", 0.5)], [], [], [("pear", 0.8)], visible=False)[-1] == ["pear1", "pear2"]


def test_namesakes_stay_apart():
    assert track([("pear", 0.4), ("pear", 0.8)], [("pear", 0.79)], [("pear", 0.79)])[-1] == [
        "pear2"
    ]


def test_only_frames_taken_at_a_standstill_count():
    postures = Postures()
    for tenth in range(30):
        postures.add(tenth / 10, REST | {"joint_head_z": min(max(tenth - 10, 0), 10) / 10})
    assert postures.still_at(0.5)["joint_head_z"] == 0
    assert postures.still_at(1.5) is None
    assert postures.still_at(2.5)["joint_head_z"] == 1
    assert postures.still_at(9.0) is None


def test_the_detector_rests_while_the_picture_stays_the_same():
    calls = []
    watcher = TableWatcher(lambda picture: calls.append(1) or [])
    picture = np.zeros((480, 640, 3), np.uint8)
    watcher.look(picture, EYE_LENS, REST)
    watcher.look(picture + 3, EYE_LENS, REST)
    picture[100:110, 100:110] = 200
    watcher.look(picture, EYE_LENS, REST)
    assert len(calls) == 2


def test_what_is_off_the_table_or_behind_an_arm_is_not_seen():
    kinematics = Kinematics()
    kinematics.set(REST | {"l_joint1": -1.6, "l_joint2": 0.0})
    view = View(kinematics, EYE_LENS)
    assert view.place(Detection("cup", 1, (300, 10, 340, 50))) is None
    assert view.place(Detection("cup", 1, (50, 260, 600, 470))) is None
    eye, palm = kinematics.position("left_eye_cam"), kinematics.position("l_laser")
    hidden = eye + (palm - eye) * (0.83 - eye[2]) / (palm[2] - eye[2])
    assert not view.shows(hidden)
    kinematics.set(REST)
    assert view.shows(hidden)


@pytest.fixture(scope="module")
def model():
    return OwlVit()


@pytest.fixture(scope="module")
def detector(model):
    settings = load_profile()["objects"]
    examples = Examples.read(simulator_examples())
    return Detector(model, settings["vocabulary"], examples, settings["threshold"])


@pytest.mark.models
def test_props_are_named_on_tables_that_the_examples_did_not_come_from(detector):
    hits = []
    for picture, boxes in labelled_photos(4, seed=1234):
        found = detector(picture)
        for name, box in boxes.items():
            hits.append(any(d.name == name and overlap(box, d.box) > 0.5 for d in found))
    assert len(hits) > 25 and np.mean(hits) > 0.9


@pytest.mark.models
def test_objects_are_placed_from_the_picture_alone(model, detector):
    places = {"banana": (0.6, -0.3), "orange": (0.45, 0.1), "red bowl": (0.8, 0.4)}
    world = World(parse_objects([{"name": n, "x": x, "y": y} for n, (x, y) in places.items()]))
    renderer = Renderer("eye")
    picture = renderer.picture(world.snapshot())
    renderer.close()
    seen = TableWatcher(detector).look(picture, EYE_LENS, world.joints())
    assert sorted(thing.name for thing in seen) == sorted(places)
    assert all(math.dist(thing.position[:2], places[thing.name]) < 0.03 for thing in seen)
    by_text = TableWatcher(Detector(model, ["banana", "book"], None, 0.1))
    banana = next(o for o in by_text.look(picture, EYE_LENS, REST) if o.name == "banana")
    assert math.dist(banana.position[:2], places["banana"]) < 0.03
