import array

import numpy as np
import pytest
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from nicol_core.camera import Lens
from nicol_core.errors import NicolError
from nicol_core.ros.messages import read_image, read_lens, write_lens

pytestmark = pytest.mark.ros


def image(encoding, pixel, padding=3):
    row = pixel * 2 + [0] * padding
    return Image(
        height=2, width=2, encoding=encoding, step=len(row), data=array.array("B", row * 2)
    )


@pytest.mark.parametrize(
    ("encoding", "pixel", "rgb"),
    [
        ("rgb8", [1, 2, 3], [1, 2, 3]),
        ("bgr8", [3, 2, 1], [1, 2, 3]),
        ("rgba8", [1, 2, 3, 9], [1, 2, 3]),
        ("mono8", [7], [7, 7, 7]),
    ],
)
def test_padded_images_are_read_as_rgb(encoding, pixel, rgb):
    assert np.array_equal(read_image(image(encoding, pixel)), [[rgb] * 2] * 2)


@pytest.mark.parametrize(
    ("encoding", "pair"),
    [("yuv422_yuy2", [120, 180, 60, 70]), ("yuv422", [180, 120, 70, 60])],
)
@pytest.mark.parametrize("width", [3, 4])
def test_padded_yuv_is_read_as_opencv_reads_it(encoding, pair, width):
    message = image(encoding, pair)
    message.width = width
    rgb = read_image(message)
    assert rgb.dtype == np.uint8
    assert np.allclose(rgb, [([[28, 148, 226], [0, 78, 156]] * 2)[:width]] * 2, atol=1)


def test_an_unsupported_or_short_image_is_named():
    with pytest.raises(NicolError, match="bayer_rggb8"):
        read_image(image("bayer_rggb8", [1]))
    with pytest.raises(NicolError, match="fewer bytes"):
        read_image(image("rgb8", [1], padding=0))


def info(distortion=(), **changes):
    message = write_lens(Lens(640, 480, 300, 310, 320, 240, distortion), Header())
    for key, value in changes.items():
        setattr(message, key, value)
    return message


@pytest.mark.parametrize(
    ("count", "model"), [(0, "plumb_bob"), (5, "plumb_bob"), (8, "rational_polynomial")]
)
def test_a_lens_comes_back_as_it_was_written(count, model):
    distortion = tuple(0.01 * (each + 1) for each in range(count))
    assert (message := info(distortion)).distortion_model == model and message.k[2] == 319.5
    assert read_lens(message) == Lens(640, 480, 300, 310, 320, 240, distortion)


def test_values_after_the_fourteenth_coefficient_are_ignored():
    message = info(distortion_model="rational_polynomial", d=[0.01] * 14 + [np.nan, 3840.0])
    assert read_lens(message).distortion == (0.01,) * 14


def test_a_region_of_interest_moves_the_centre():
    roi = (message := info()).roi
    roi.x_offset, roi.y_offset, roi.width, roi.height = 100, 40, 320, 200
    assert read_lens(message) == Lens(320, 200, 300, 310, 220, 200)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"distortion_model": "equidistant"}, "'equidistant' is unsupported"),
        ({"k": np.zeros(9), "distortion_model": ""}, "not calibrated"),
        ({"d": [np.nan] * 5}, "not calibrated"),
        ({"width": 0}, "not calibrated"),
    ],
)
def test_a_calibration_that_cannot_be_used_is_refused(changes, cause):
    with pytest.raises(NicolError, match=cause):
        read_lens(info(**changes))
