import array

import numpy as np
import pytest
from sensor_msgs.msg import Image

from nicol_core.errors import NicolError
from nicol_core.ros.messages import read_image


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


def test_an_unsupported_or_short_image_is_named():
    with pytest.raises(NicolError, match="yuv422_yuy2"):
        read_image(image("yuv422_yuy2", [1, 2]))
    with pytest.raises(NicolError, match="fewer bytes"):
        read_image(image("rgb8", [1], padding=0))
