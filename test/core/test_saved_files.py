"""Profiles and calibrations as ROS's and OpenCV's own tools write them."""

import pytest

from nicol_core.errors import NicolError
from nicol_core.profiles import load_profile
from nicol_drivers.eye.calibration import read_calibration

OPENCV = """%YAML:1.0
---
image_width: 640
image_height: 480
camera_matrix: !!opencv-matrix
   rows: 3
   cols: 3
   dt: d
   data: [ 4.1e+02, 0., 3.21e+02, 0., 4.1e+02, 2.39e+02, 0., 0., 1. ]
distortion_coefficients: !!opencv-matrix
   rows: 5
   cols: 1
   dt: d
   data: [ -1.1e-01, 2e-02, 0., 0., 0. ]
"""
DUMPED = """/lab/chat_manager:
  ros__parameters:
    use_sim_time: false
    start_type_description_service: true
    qos_overrides: {/parameter_events: {publisher: {depth: 1000}}}
    max_tokens: 400
"""


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (file := tmp_path / "saved.yaml").write_text(text)
        return file

    return save


def test_opencvs_calibration_is_read(saved):
    lens = read_calibration(saved(OPENCV))
    assert (lens.width, lens.height, lens.fx) == (640, 480, 410)


@pytest.mark.parametrize(
    "text", [f"{OPENCV}fisheye_model: 1\n", OPENCV.replace("0., 0., 0. ]", "0., 0. ]")]
)
def test_a_fisheye_calibration_is_never_taken_for_plumb_bob(saved, text):
    with pytest.raises(NicolError, match="fisheye"):
        read_calibration(saved(text))


@pytest.mark.parametrize(
    ("text", "node", "key", "value"),
    [
        ("objects: {ros__parameters: {threshold: 5e-2}}", "objects", "threshold", 0.05),
        ("gaze: {ros__parameters: {linger: 1e1}}", "gaze", "linger", 10),
        ("lab: {gaze: {ros__parameters: {linger: 2}}}", "gaze", "linger", 2),
        ("/**: {ros__parameters: {device: cpu}}", "speech", "device", "cpu"),
        (DUMPED, "chat_manager", "max_tokens", 400),
    ],
)
def test_a_profile_is_any_parameter_file(saved, text, node, key, value):
    assert load_profile(str(saved(text)))[node][key] == value
