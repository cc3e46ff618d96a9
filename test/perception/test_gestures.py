"""Gestures of a puppet, through cameras and the live reader; and their benchmark."""

import json

import numpy as np
import pytest
from puppet import (
    LAP,
    LYING,
    RAISED,
    SEAT,
    WEBCAM,
    body,
    eye,
    holding,
    moving,
    pointing,
    seen,
    waving,
)

from nicol_bench.gestures import bench_gestures
from nicol_core.errors import NicolError
from nicol_core.scene import TableObject
from nicol_perception.people.figure import INDEX, outline
from nicol_perception.people.gestures import GestureReader

# A camera, a kind of model, the frame rate, and the person's size.
VIEWS = {
    "webcam": (WEBCAM, "full", 30, 1.0),
    "eye": (eye(), "full", 6, 0.95),
    "coco": (WEBCAM, "coco", 8, 1.05),
    "14": (eye(), "14", 12, 1.0),
}
CHIN = (0.13, 0.03, 0.03, 0, -0.2, 1)
NEAR_EDGE = (0.28, 0.2, -0.2, 1, 0, 0)
TABLE = [TableObject(n, n, (0.6, y, 0.83)) for n, y in (("a", -0.35), ("b", 0.0), ("c", 0.35))]


def lap(_):
    return LAP


def circling(time):
    turn = 2 * np.pi * time
    return (0.3, 0.25 + 0.17 * np.cos(turn), 0.15 + 0.17 * np.sin(turn), 0, 0, 1)


def read(right=lap, left=lap, view="coco", seconds=5.0, objects=(), busy=lambda _: False):
    camera, model, fps, size = VIEWS[view]
    reader, rng = GestureReader(), np.random.default_rng(0)
    return [
        (time, gesture)
        for time in np.arange(0, seconds, 1 / fps)
        for pose in [seen(body(right(time), left(time), size=size), camera, model, rng)]
        for gesture in reader.read(time, outline(pose, camera), objects, busy(time))
    ]


def names(*hands, **options):
    return [gesture.name for _, gesture in read(*hands, **options)]


CLAP = waving((0.3, 0.14, -0.05, 0.3, 0, 1))
MOTIONS = {
    "wave": ((waving(),), ["wave"]),
    "left wave at chest height": ((lap, waving((0.25, 0.25, -0.05, 0, 0, 1))), ["wave"]),
    "slow wave of both": ([waving((0.1, 0.3, 0.3, 0, 0, 1), hertz=0.6, width=0.4)] * 2, ["wave"]),
    "stop": ((holding(RAISED),), ["stop"]),
    "outstretched stop": ((lap, holding((0.5, 0.2, 0.12, 0.2, 0, 1))), ["stop"]),
    "stop of both": ([holding(RAISED)] * 2, ["stop"]),
    "pause": (
        (holding((0.25, 0.02, -0.05, 0, 0, 1)), holding((0.25, 0.1, 0.1, 0, -1, 0))),
        ["pause"],
    ),
    "steepled hands": ([holding((0.25, 0.04, -0.05, 0, -0.2, 1))] * 2, []),
    "chin rest": ((holding(CHIN),), []),
    "cheek rest": ((holding((0.1, 0.11, 0.06, 0, -0.2, 1)),), []),
    "scratching": ((waving((0.02, 0.17, 0.27, 0, -1, 0.6), hertz=2.5, width=0.04),), []),
    "stretching": ([holding((0, 0.2, 0.53, 0, 0, 1))] * 2, []),
    "clapping": ((CLAP, CLAP), []),
    "circling": ((circling,), []),
    "hands on the table": ([holding(LYING, seconds=9)] * 2, []),
}


@pytest.mark.slow
@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("motion", MOTIONS)
def test_each_gesture_is_read_once_and_its_lookalikes_never(motion, view):
    hands, expected = MOTIONS[motion]
    busy = view in ("webcam", "coco")
    assert names(*hands, view=view, seconds=4.6, objects=TABLE, busy=lambda _: busy) == expected


@pytest.mark.parametrize("view", ["webcam", "eye"])
def test_a_grasp_is_a_reach_a_short_rest_and_a_return(view):
    reach = (0.5, 0.15, -0.19, 1, 0, -0.3)
    assert names(holding(reach, seconds=0.6, rest=NEAR_EDGE), view=view) == ["grasp"]
    assert names(holding(reach, seconds=3, rest=NEAR_EDGE), view=view, seconds=6) == []


@pytest.mark.parametrize("gesture, name", [(waving, "wave"), (holding, "stop")])
def test_a_long_gesture_is_one_and_the_next_is_another(gesture, name):
    first, second = gesture(RAISED, seconds=5), gesture(RAISED, start=9)
    assert names(lambda t: first(t) if t < 8 else second(t), seconds=13) == [name] * 2


def test_a_stall_of_the_frames_does_not_repeat_a_stop():
    reader, hand = GestureReader(), outline(seen(body(RAISED), WEBCAM), WEBCAM)
    times = np.r_[0:1:0.1, 2:3:0.1, 9:10:0.1]
    assert [round(time) for time in times for _ in reader.read(time, hand, busy=True)] == [1, 10]


def test_a_stop_comes_soon():
    ((time, _),) = read(holding(RAISED, start=1.0))
    assert time - 1.5 < 0.8


@pytest.mark.parametrize(
    "then, busy_from, expected",
    [
        ([(4, RAISED)], 3.5, ["wave"]),
        ([(4, RAISED), (4.5, LAP), (5, RAISED)], 3.5, ["wave", "stop"]),
        ([(5, RAISED), (5.5, LAP)], 0, ["wave"]),
        ([(4, RAISED)], 0, ["wave", "stop"]),
    ],
)
def test_a_hand_that_stays_up_after_a_greeting_does_not_stop_the_reply(then, busy_from, expected):
    wave, after = waving(), moving(*then)
    found = names(lambda t: wave(t) if t < 4 else after(t), seconds=9, busy=lambda t: t > busy_from)
    assert found == expected


@pytest.mark.parametrize("view", ["webcam", "eye"])
def test_a_hand_before_the_chest_stops_only_what_it_was_raised_against(view):
    hand = holding((0.4, 0.08, -0.06, 0.2, 0, 1), seconds=9)
    assert names(hand, view=view, seconds=3, busy=lambda _: True) == ["stop"]
    assert names(hand, view=view, busy=lambda t: t > 2) == []


def test_a_hand_that_was_up_all_along_is_no_sign_unless_the_robot_was_busy_then():
    assert names(lambda _: RAISED, seconds=3, busy=lambda t: t > 1) == []
    assert names(lambda _: RAISED, seconds=3, busy=lambda _: True) == ["stop"]
    stem, bar = MOTIONS["pause"][0]
    assert names(lambda _: stem(2), lambda _: bar(2), seconds=3) == []


def test_a_pause_with_the_elbow_at_the_side():
    stem, bar = holding((0.3, 0.02, -0.2, 0, 0, 1)), holding((0.3, 0.12, -0.04, 0, -1, 0))
    assert names(stem, bar, view="webcam", seconds=3) == ["pause"]


def test_one_frame_a_second_shows_a_stop_but_two_alike_do_not():
    for hands, expected in (([LAP, *[RAISED] * 3], ["stop"]), ([LAP, RAISED, RAISED] * 2, [])):
        reader, frames = GestureReader(), [outline(seen(body(h), WEBCAM), WEBCAM) for h in hands]
        assert [g.name for t, each in enumerate(frames) for g in reader.read(t, each)] == expected


@pytest.mark.slow
@pytest.mark.parametrize("view", VIEWS)
def test_pointing_names_the_object_about_once_a_second(view):
    for thing, side in zip(TABLE, ("left", "right", "right"), strict=True):
        hand = {side: holding(pointing(thing.position, side), seconds=3.4)}
        times, gestures = zip(*read(**hand, view=view, seconds=6, objects=TABLE), strict=True)
        assert {(each.name, each.aim.object_ids) for each in gestures} == {("point", (thing.id,))}
        assert gestures[0].aim.target == (*thing.position[:2], 0.8)
        assert len(times) >= 3 and np.diff(times) == pytest.approx(1.1, abs=0.15)


def test_pointing_between_neighbours_names_both_and_at_nothing_gives_the_place():
    pair = [TableObject(n, n, (0.6, y, 0.83)) for n, y in (("a", 0.25), ("b", 0.35))]
    hand = holding(pointing((0.6, 0.3, 0.8), style=0))
    (_, unclear), *_ = read(hand, view="eye", objects=[*pair, TABLE[0]])
    assert sorted(unclear.aim.object_ids) == ["a", "b"]
    (_, bare), *_ = read(hand, view="webcam", objects=TABLE[:1])
    assert not bare.aim.object_ids and bare.aim.target == pytest.approx((0.6, 0.3, 0.8), abs=0.12)


JOINTS = [f"{s}_{p}" for p in ("shoulder", "elbow", "wrist", "hip") for s in ("left", "right")]


def recording(label, hand=lap, distance=2.5, **changes):
    """As a depth sensor before the person writes it."""
    points = np.array([body(hand(t)) for t in np.arange(0, 3, 0.1)]) - SEAT + [distance, 0, 0]
    frames = points[:, [INDEX[name] for name in ("nose", *JOINTS)]][..., [1, 2, 0]].round(3)
    entry = {"label": label, "fps": 10, "joints": ["head", *JOINTS], "frames": frames.tolist()}
    return json.dumps(entry | changes)


def test_the_benchmark_scores_greetings_and_false_waves_but_not_other_waves(tmp_path):
    lost = json.loads(recording("Wave High", waving(start=0), distance=6))
    lost["frames"][0] = [[0, 0, 0]] * 9
    lines = [
        json.dumps(lost),
        recording("wave_two_hands"),
        "",
        recording("wave_horizontal", waving(start=0)),
        recording("clap", waving(start=0), distance=1.5),
        recording("push", holding(RAISED)),
        *[recording("sit_down")] * 2,
    ]
    (file := tmp_path / "sequences.jsonl").write_text("\r\n".join(lines), encoding="utf-8-sig")
    result = bench_gestures(file)
    assert [(each.value, each.met) for each in result.targets] == [(0.5, False), (0.25, False)]
    assert result.figures["with_a_wave"]["wave_horizontal"] == "1/1"
    assert result.figures["other_gestures"] == {"stop": 1, "pause": 0, "grasp": 0, "point": 0}
    file.write_text(lines[0])
    assert [(each.name, each.met) for each in bench_gestures(file).targets] == [
        ("waves found", True)
    ]


@pytest.mark.parametrize(
    "change, complaint",
    [
        ("", "no sequences"),
        ("{", "line 1: not one JSON"),
        ("[]", "needs"),
        ({"version": 2}, "version"),
        ({"label": 3}, "label"),
        ({"fps": 0}, "fps"),
        ({"joints": ["head"]}, "left_wrist"),
        ({"frames": []}, "frames"),
        ({"frames": [[[0, 0]] * 9]}, "for 9 joints"),
        ({"frames": [[[0, 0, 2500]] * 9]}, "in metres"),
        ({"frames": [[[0, 0, {}]] * 9]}, "frames"),
    ],
)
def test_a_bad_file_of_sequences_is_refused_with_its_fault(tmp_path, change, complaint):
    text = change if isinstance(change, str) else json.dumps(json.loads(recording("a")) | change)
    (file := tmp_path / "bad.jsonl").write_text(text)
    with pytest.raises(NicolError, match=complaint):
        bench_gestures(file)
