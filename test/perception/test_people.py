"""Who the user is, where, and when the pose model runs."""

import numpy as np
import pytest
from puppet import LAP, MODELS, RAISED, SEAT, WEBCAM, SeeingModel, body, eye, holding, seen, waving

from nicol_core.profiles import load_profile
from nicol_core.settings.perception import PeopleSettings
from nicol_perception.people.figure import INDEX
from nicol_perception.people.watcher import PeopleWatcher
from nicol_perception.people.webcam import separate_camera


def at(x, y, z=SEAT[2]):
    return body(at=np.array([x, y, z]))


class Room:
    """Shows scenes to a watcher, as often as it asks for a frame."""

    def __init__(self, model="full"):
        self.model, self._kind, self._rng = SeeingModel(), model, np.random.default_rng(0)
        self.watcher = PeopleWatcher(self.model)
        self.stamp, self.sightings = 1000.0, []

    def show(self, seconds, people, camera=WEBCAM):
        """The gestures. `people` and `camera` may be functions of the time."""
        start, names = self.stamp, []
        while (time := self.stamp - start) < seconds:
            view = camera(time) if callable(camera) else camera
            bodies = people(time) if callable(people) else people
            poses = (seen(each, view, self._kind, self._rng) for each in bodies)
            self.model.poses = [pose for pose in poses if pose]
            picture = self._rng.integers(0, 10, (12, 16, 3), np.uint8)  # a sensor's noise
            for pose in filter(None, (seen(each, view) for each in bodies)):
                picture[:, int(pose.box[0]) // 41 : int(pose.box[2]) // 41 + 1] = 200
            sighting = self.watcher.look(self.stamp, picture, view, eye=view is not WEBCAM)
            names += [gesture.name for gesture in sighting.gestures]
            self.sightings += [sighting] * bool(sighting.figure)
            self.stamp += self.watcher.interval
        return names

    @property
    def face(self):
        return self.sightings[-1].figure.face


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("camera", [WEBCAM, eye(0.3, 0.5)], ids=["webcam", "eye"])
def test_the_face_and_the_hand_in_use_are_placed_in_the_world(camera, model):
    room, place, hand = Room(model), np.array([1.5, 0.25, 1.1]), holding(RAISED, seconds=9)
    room.show(2.5, lambda t: [body(LAP, hand(t), place)], camera)
    truth = body(LAP, RAISED, place)
    assert room.face == pytest.approx(truth[INDEX["nose"]], abs=0.13)
    assert room.sightings[-1].hand == pytest.approx(truth[INDEX["left_wrist"]], abs=0.16)


def test_the_filter_steadies_a_still_face_and_keeps_up_with_a_fast_hand():
    room, hand = Room(), waving(start=2)
    room.show(4, lambda t: [body(hand(t))])
    figures = [each.figure for each in room.sightings]
    wrists = np.array([each.flat_at("right", "wrist") for each in figures])
    assert np.std([each.points[INDEX["nose"], 1] for each in figures]) < 0.004  # of 0.006
    assert np.ptp(wrists[-20:, 0]) > 0.2


def test_a_user_arrives_and_leaves_once_despite_flicker():
    room = Room()
    assert room.show(2, []) == []
    assert room.show(3, [body()]) == ["arrive"]
    assert room.show(8, lambda t: [body()] * (t % 2 > 1)) == []
    assert room.show(6, []) == ["leave"]


def test_passers_by_and_a_doll_are_nobody():
    room = Room()
    assert room.show(4, lambda t: [body(waving()(t), at=np.array([3.0, 0, 1.4]))]) == []
    assert room.show(3, lambda t: [at(1.8, 1.2 * t - 1.5, 1.35)]) == []
    assert room.show(3, [body(at=np.array([0.7, 0, 0.95]), size=0.2)], eye()) == []


def test_the_user_may_step_back_further_than_a_newcomer_may_stay():
    room = Room()
    assert room.show(3, [at(2.25, 0)]) == []
    assert room.show(3, [body()]) == ["arrive"]
    assert room.show(6, lambda t: [at(min(1.45 + t / 2, 2.25), 0)]) == []
    assert room.show(7, lambda t: [at(2.25 + t / 2, 0)]) == ["leave"]


def test_only_a_clearly_more_prominent_person_takes_over_and_only_the_user_gestures():
    room, user = Room(), at(1.8, 0.4)
    assert room.show(2, [at(1.9, -0.7), user]) == ["arrive"]
    assert room.show(10, lambda t: [body(waving()(t), at=np.array([1.7, -0.4, 1.05])), user]) == []
    assert room.face[1] > 0.3
    assert room.show(11, [at(1.3, -0.3), user]) == ["leave", "arrive"]
    assert room.face[1] < -0.2


def test_a_bystander_is_not_taken_for_the_user_who_has_gone():
    room, other = Room(), at(1.8, -0.6)
    assert room.show(6, [other, body()]) == ["arrive"]
    assert room.show(6, [other]) == ["leave", "arrive"]


def test_a_head_turn_is_no_gesture_and_no_leaving():
    room, user = Room(), [body(holding((0.13, 0.03, 0.03, 0, -0.2, 1), -1, 99)(0))]
    assert room.show(2, user, eye()) == ["arrive"]
    assert room.show(3, user, lambda t: eye(0.2 * np.sin(2 * np.pi * t))) == []
    assert np.ptp([each.figure.face[1] for each in room.sightings]) < 0.04
    assert room.show(12, user, lambda t: eye(min(t, 1.3))) == []
    assert not room.model.poses
    assert room.show(3, user, lambda t: eye(max(1.3 - t, 0))) == []
    assert room.show(4, [], eye(0.1)) == ["leave"]


def test_a_user_who_walks_out_of_the_picture_has_left():
    room = Room()
    assert room.show(2, [body()], eye()) == ["arrive"]
    assert room.show(7, lambda t: [at(1.45, 0.8 * t)], eye()) == ["leave"]


def test_nobody_stays_present_for_ever():
    room, away = Room(), eye(1.3)
    assert room.show(2, [body()], eye()) == ["arrive"]
    room.watcher.activity = "thinking"
    assert room.show(100, [], away) == [] and room.show(30, [], away) == ["leave"]
    assert room.show(4, [body()]) == ["arrive"]
    assert room.show(4, [], away) == ["leave"]  # The separate camera has ended.
    assert room.show(4, [body()]) == ["arrive"]
    assert [[g.name for g in room.watcher.go_blind().gestures] for _ in "12"] == [["leave"], []]


def test_the_robots_own_arm_may_hide_the_user():
    room = Room()
    room.show(2, [body()], eye())
    room.watcher.activity = "acting"
    assert room.show(6, [], eye()) == []


def test_a_clock_that_is_set_back_loses_neither_the_user_nor_a_gesture():
    room = Room()
    room.show(2, [body()])
    room.stamp = 0.0
    assert room.show(4, lambda t: [body(waving()(t))]) == ["wave"]


def test_the_model_rests_while_nothing_changes():
    room = Room()
    room.show(30, [])
    assert (room.model.finds, room.model.follows) == (1, 0)
    room.show(30, [at(3.5, 0)])
    assert (room.model.finds, room.model.follows) == (2, 0)


@pytest.mark.parametrize(
    "activity, follows, finds",
    [
        ("idle", 15, 1),
        ("acting", 15, 0),
        ("speaking", 15, 0),
        ("listening", 7, 0),
        ("thinking", 5, 0),
    ],
)
def test_the_model_gives_way_to_the_conversation_and_still_sees_a_stop(activity, follows, finds):
    room = Room()
    room.show(2, [body()])
    room.watcher.activity, room.model.finds, room.model.follows = activity, 0, 0
    assert room.show(4, lambda t: [body(holding(RAISED)(t))]) == ["stop"]
    assert room.model.follows == pytest.approx(4 * follows, abs=1) and room.model.finds == finds


@pytest.mark.parametrize("activity, expected", [("acting", ["stop"]), ("listening", [])])
def test_a_thing_that_is_shown_while_speaking_is_no_stop(activity, expected):
    room, hand = Room(), holding((0.4, 0.08, -0.06, 0.2, 0, 1))
    room.show(2, [body()])
    room.watcher.activity = activity
    assert room.show(3, lambda t: [body(hand(t))]) == expected


def test_the_separate_cameras_pose_is_roll_pitch_and_yaw():
    settings = load_profile()["people"] | {"camera_position": [0.0, 0.0, 2.0], "camera_fov": 1.0}
    settings["camera_rotation"] = [0.0, np.pi / 4, np.pi / 2]
    camera = separate_camera(PeopleSettings(**settings), 800, 600)
    assert camera.on_plane([400, 300], 0)[0] == pytest.approx([0, 2, 0])
    left, right = camera.rays([[0, 300], [800, 300]])
    assert np.arccos(left @ right) == pytest.approx(1.0) and left[0] < 0
