"""The eye of a real robot: its calibration file, its place, and its node."""

import asyncio
import contextlib
import io
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from footage import CALIBRATION, eye_profile, video
from nicol_interfaces.srv import GetCloseUp
from sensor_msgs.msg import CameraInfo, Image
from stack import ask, ros_node, until
from std_msgs.msg import Header

from nicol_core.body import EYE_FRAME, REST
from nicol_core.camera import Lens
from nicol_core.errors import NicolError
from nicol_core.kinematics import Kinematics
from nicol_core.pictures import decode_picture
from nicol_core.profiles import write_profile
from nicol_core.ros import messages
from nicol_core.ros.runtime import LATEST, STREAM, RosNode
from nicol_core.settings.hardware import EyeSettings
from nicol_drivers.camera import sources
from nicol_drivers.eye import node as eye
from nicol_drivers.eye.calibration import read_calibration
from nicol_drivers.eye.foreign import on_our_clock
from nicol_drivers.eye.start import prepare

pytestmark = pytest.mark.ros

LENS = Lens(640, 480, 262.0, 262.0, 323.0, 237.0, (0.0, 0.0, 1e-3, -1e-3, 0.0, 0.09, 0.0, 0.0))
TAIL = "0.09, 0., 0.]"


def changed(folder, old, new):
    text = CALIBRATION.read_text()
    assert old in text
    (path := folder / "eye.yaml").write_text(text.replace(old, new))
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_calibration_is_read_however_it_was_saved(tmp_path, encoding):
    (path := tmp_path / "eye.yaml").write_text(CALIBRATION.read_text(), encoding, newline="\r\n")
    assert read_calibration(path) == LENS


def test_older_files_and_values_past_the_fourteenth_are_read(tmp_path):
    for new in ("camera_model: rational_polynomial", ""):
        path = changed(tmp_path, "distortion_model: rational_polynomial", new)
        assert read_calibration(path) == LENS
    path = changed(tmp_path, TAIL, "0.09, 0, 0, 0, 0, 0, 0, 0, 2e-05, 7, 8]")
    assert read_calibration(path).distortion == (*LENS.distortion, 0, 0, 0, 0, 0, 2e-5)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("rational_polynomial", "equidistant", "'equidistant' is unsupported"),
        ("image_width: 640", "", "image_width is missing"),
        ("image_width: 640", "image_width: 0", "whole number of pixels"),
        ("image_width: 640", "image_width: 320", "does not fit a picture of 320 x 480"),
        ("camera_matrix", "K", "camera_matrix with its `data` is missing"),
        ("322.5", "322,5", "must be the nine numbers"),
        ("322.5", ".nan", "'nan', which is not a number"),
        (TAIL, "0.09]", "has 6 numbers"),
        ("distortion_coefficients", "distortion", "distortion_coefficients with its"),
    ],
)
def test_a_flaw_in_a_calibration_is_named(tmp_path, old, new, words):
    with pytest.raises(NicolError, match=f"eye.yaml: .*{words}"):
        read_calibration(changed(tmp_path, old, new))


def test_mistakes_are_found_before_the_start(tmp_path):
    wide = video(tmp_path / "wide.mp4", size=(64, 36))
    for settings, words in (
        ({"source": wide}, "name it with --calibration"),
        ({"source": wide, "calibration": CALIBRATION}, "640 x 480 pixels, but .* 64 x 36"),
        ({"source": tmp_path / "none", "calibration": CALIBRATION}, "no webcam or video"),
        ({"calibration": CALIBRATION}, "name it with --eye"),
        ({"topic": "camera"}, "full ROS name"),
    ):
        with pytest.raises(NicolError, match=words):
            prepare(eye_profile(**settings), tmp_path)
    assert prepare(eye_profile(), tmp_path).nodes == ()


def test_a_webcam_is_asked_for_the_size_of_the_calibration(monkeypatch):
    monkeypatch.setattr(sources.av, "open", lambda *_, container_options, **__: container_options)
    assert sources._open(sources.Source(Path("x"), True, (1920, 1080)))["video_size"] == "1920x1080"


def test_a_higher_table_lowers_the_robot_and_its_torso_but_not_the_table(tmp_path, monkeypatch):
    level = REST | {"joint_head_y": 0.0}
    (plain := Kinematics()).set(level)
    profile = eye_profile(table_height=0.83, offset=[0.01, 0.02, 0.0], rotation=[0.0, 0.1, 0.0])
    monkeypatch.setenv("NICOL_URDF", prepare(profile, tmp_path).environment["NICOL_URDF"])
    (real := Kinematics()).set(level)
    drops = (plain.data.geom_xpos - real.data.geom_xpos).round(6)
    table = (real.model.geom_size == [0.5, 1, 0.02]).all(axis=1)
    assert table.any() and not drops[table].any()
    assert (drops[~table] == [0, 0, 0.03]).all()
    moved = real.position(EYE_FRAME) - plain.position(EYE_FRAME)
    assert moved == pytest.approx([0.01, 0.02, -0.03])
    assert real.rotation(EYE_FRAME)[:, 2] == pytest.approx([np.cos(0.1), 0, -np.sin(0.1)], abs=1e-4)


def test_a_stamp_is_kept_unless_it_is_from_another_clock():
    assert [on_our_clock(stamp, 100.0) for stamp in (99.8, 0, 12, 103)] == [99.8, 100, 100, 100]


@contextlib.contextmanager
def eye_node(profile, folder):
    """Yields the test's node, and the images and calibrations that have come from the eye."""
    ((_, module, _),) = prepare(profile, folder).nodes
    write_profile(profile, file := folder / "parameters.yaml")
    arguments = ["--params-file", str(file), "-r", "__ns:=/ours", "--disable-external-lib-logs"]
    command = [sys.executable, "-m", module, "--ros-args", *arguments]
    with ros_node() as node, subprocess.Popen(command) as process:
        images, infos = [], []
        node.create_subscription(Image, "/ours/left_eye_cam/image_raw", images.append, STREAM)
        node.create_subscription(CameraInfo, "/ours/left_eye_cam/camera_info", infos.append, STREAM)
        try:
            yield node, images, infos
        finally:
            process.terminate()
    assert process.returncode == 0


def test_a_video_is_thinned_out_and_repeats_with_its_calibration(tmp_path):
    source = video(tmp_path / "a.mp4", count=12)
    assert len([*sources.shots(sources.find_source(source, rate=5))]) == 3
    with eye_node(eye_profile(source=source, calibration=CALIBRATION), tmp_path) as (
        _,
        images,
        infos,
    ):
        until(lambda: len(images) > 4 and infos)
    assert messages.read_image(images[-1]).shape == (48, 64, 3)
    lens = messages.read_lens(infos[-1])
    assert (lens.width, lens.fx, lens.cx) == pytest.approx((64, 26.2, 32.3))
    assert lens.distortion == LENS.distortion and images[-1].header.frame_id == EYE_FRAME
    assert all(np.diff([messages.seconds(each.header.stamp) for each in images]) > 0)


def test_the_robots_own_camera_is_passed_on_small_and_on_our_clock(tmp_path):
    header = Header(frame_id="theirs")
    header.stamp.sec = 12
    image = messages.write_image(np.full((600, 800, 3), (9, 99, 199), np.uint8), header)
    with eye_node(eye_profile(topic="/head/camera"), tmp_path) as (node, images, infos):
        send = node.create_publisher(Image, "/head/camera/image_raw", LATEST).publish
        calibrate = node.create_publisher(CameraInfo, "/head/camera/camera_info", LATEST).publish
        info = messages.write_lens(LENS.scaled(800, 600), header)
        until(lambda: calibrate(info) or send(image) or (images and infos))
    picture, lens = messages.read_image(images[-1]), messages.read_lens(infos[-1])
    assert picture.shape == (480, 640, 3) and (picture == (9, 99, 199)).all()
    assert (lens.fx, lens.cx, lens.cy) == pytest.approx((LENS.fx, LENS.cx, LENS.cy))
    assert images[-1].header.stamp.sec > 12


def test_a_close_up_has_the_detail_that_the_small_picture_lacks(tmp_path):
    stripes = np.zeros((1440, 1920, 3), np.uint8)
    stripes[:, ::2] = 255
    image = messages.write_image(stripes, header := Header(frame_id="theirs"))
    with eye_node(eye_profile(topic="/head/camera"), tmp_path) as (node, images, _):
        send = node.create_publisher(Image, "/head/camera/image_raw", LATEST).publish
        calibrate = node.create_publisher(CameraInfo, "/head/camera/camera_info", LATEST).publish
        info = messages.write_lens(LENS.scaled(1920, 1440), header)
        until(lambda: calibrate(info) or send(image) or time.sleep(0.5) or images)
        client = node.create_client(GetCloseUp, "/ours/left_eye_cam/close_up")

        def close_up(header, box):
            request = GetCloseUp.Request(header=header, box=box, side=500)
            return bytes(until(ask(node, client.call_async, request).result).jpeg)

        until(client.service_is_ready)
        jpeg = close_up(images[-1].header, [0.5, 0.5, 0.625, 0.75])
        assert not close_up(Header(), [0.0, 0.0, 1.0, 1.0])
        assert not close_up(images[-1].header, [0.5, 0.5, 0.1, float("nan")])
    part = decode_picture(io.BytesIO(jpeg), "it")
    assert part.shape == (360, 240, 3) and part.std() > 2 * messages.read_image(images[-1]).std()


def test_a_camera_that_never_speaks_ends_the_start(monkeypatch):
    async def wait():
        node = RosNode("eye")
        node.spawn(eye._pass_on(node, EyeSettings(**eye_profile(topic="/silent")["eye"])))
        return node, await node.ended

    monkeypatch.setattr(eye, "_PATIENCE", 0.01)
    with ros_node():
        node, error = asyncio.run(wait())
        node.ros.destroy_node()
    assert isinstance(error, NicolError) and "/silent/image_raw" in str(error)
