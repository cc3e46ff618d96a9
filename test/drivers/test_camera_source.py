"""Video files, and a stand-in for a webcam."""

import itertools
import os

import numpy as np
import pytest
from footage import video

from nicol_core.errors import NicolError
from nicol_core.pictures import Pace
from nicol_core.profiles import load_profile
from nicol_drivers.camera.film import film, play
from nicol_drivers.camera.sources import Shot, check_source, shots


class Clock:
    def __init__(self):
        self.now = 100.0

    def time(self):
        return self.now

    monotonic = time

    def sleep(self, seconds):
        self.now += seconds


@pytest.mark.parametrize(("rate", "count"), [(10, 20), (15, 30), (25, 30), (30, 30), (60, 30)])
def test_a_video_plays_in_real_time_at_up_to_fifteen_frames(tmp_path, rate, count):
    source, clock, times = check_source(video(tmp_path / "é: 1.MOV", rate, 2 * rate)), Clock(), []
    play(shots(source), lambda shot, _: times.append((shot.time, clock.now - 100)), clock)
    assert abs(len(times) - count) <= 1 and np.allclose(*np.transpose(times))


def test_frames_that_jitter_all_pass_and_a_clock_that_is_set_back_loses_none():
    times = np.arange(100) / 15 + np.random.default_rng(0).uniform(0, 0.02, 100)
    assert all(map(Pace().allows, [*times, *times]))


def test_a_phones_video_is_turned_upright_and_scaled_down(tmp_path):
    source = check_source(video(tmp_path / "a.mp4", count=1, size=(1280, 720), rotation=-90))
    (shot,) = shots(source)
    assert shot.rgb.shape == (640, 360, 3)
    assert (shot.rgb[100::400, 90::180, 0] > 128).tolist() == [[False, True], [False, False]]


def test_a_video_that_is_held_up_goes_on_without_a_rush():
    clock, times = Clock(), []

    def publish(shot, age):
        times.append(clock.now - age - 100)
        clock.sleep(3 if shot.time == 0.1 else 0)

    play([Shot(time, None) for time in (0, 0.1, 0.2, 0.3, 5000, 5000.1)], publish, clock)
    assert times == pytest.approx([0, 0.1, 3.1, 3.2, 3.2, 3.3])


def playlist(path):
    path.write_text("ffconcat version 1.0\nfile b.mp4\n")
    video(path.with_name("b.mp4"))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "no webcam or video file"),
        (lambda path: path.mkdir(), "neither"),
        (os.mkfifo, "neither"),
        (lambda path: path.touch(), "not a readable video"),
        (lambda path: os.truncate(video(path), 200), "not a readable video"),
        (playlist, "not a readable video"),
    ],
)
def test_a_bad_source_is_refused_by_name(tmp_path, make, cause):
    make(path := tmp_path / "a.mp4")
    with pytest.raises(NicolError, match=cause) as refusal:
        check_source(str(path))
    assert str(path) in str(refusal.value)


def test_a_number_means_a_webcam_also_in_a_profile(tmp_path, dead_url):
    (path := tmp_path / "p.yaml").write_text("camera: {ros__parameters: {source: 999}}")
    with pytest.raises(NicolError, match="/dev/video999"):
        check_source(load_profile(str(path))["camera"]["source"])
    with pytest.raises(NicolError, match="not a URL"):
        check_source(dead_url)


def test_an_unplugged_webcam_is_reported_once_and_opened_again():
    clock, tries, ages, warnings = Clock(), itertools.count(), [], []

    def webcam():
        attempt = next(tries)
        if attempt in (0, 4):
            yield Shot(clock.now - 0.03 if attempt else 7.0, None)
        raise NicolError("No such device.") if attempt < 4 else KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        film(webcam, lambda _, age: ages.append(age), warnings.append, clock)
    assert ages == pytest.approx([0, 0.03])
    assert warnings == ["No such device. Waiting for it to come back.", "The webcam is back."]
