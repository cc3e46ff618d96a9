"""The lens model, against values from OpenCV's `projectPoints`."""

import numpy as np
import pytest

from nicol_core.camera import Lens

SLOPES = [[0.3, -0.2], [-1.1, 0.8], [1.2, 0.1]]
BARREL = (-0.28, 0.07, 0.001, -0.002, -0.007)
RATIONAL = (0.9, 0.1, 0.001, -0.002, 0.002, 1.25, 0.35, 0.015)
TILTED = (*RATIONAL, 0.01, -0.001, -0.008, 0.002, 0.03, -0.05)


def lens(distortion):
    return Lens(640, 480, 300, 310, 320, 240, distortion)


@pytest.mark.parametrize(
    ("distortion", "pixels"),
    [
        (BARREL, [[406.607, 180.324], [93.416, 410.02], [576.614, 262.622]]),
        (RATIONAL, [[405.946, 180.78], [100.516, 404.685], [570.022, 262.054]]),
        (TILTED, [[407.192, 180.057], [109.025, 398.756], [585.824, 261.098]]),
    ],
)
def test_both_ways_agree_with_opencv(distortion, pixels):
    assert np.allclose(lens(distortion).pixels(SLOPES), pixels, atol=1e-3, rtol=0)
    assert np.allclose(lens(distortion).slopes(pixels), SLOPES, atol=1e-4)
    larger = lens(distortion).scaled(1920, 1080)
    assert np.allclose(larger.pixels(SLOPES), np.multiply(pixels, [3, 2.25]), atol=1e-2)


def test_what_is_out_of_sight_is_not_folded_into_the_picture():
    assert np.isnan(lens(BARREL).pixels([[2.6, 0]])).all()  # OpenCV puts it at x = 432.
    assert np.isnan(lens(BARREL).slopes([[0, 0]])).all()  # No direction gets so far out.
    assert np.array_equal(lens(BARREL).pixels([[0, 0]]), [[320, 240]])


def test_a_pole_beside_a_zero_does_not_cut_the_picture_short():
    """As `calibrateCamera` fitted it to a lens of 120°. The pair lies at a slope of 1.27."""
    fitted = lens(
        (0.12142028, -0.41607414, 0, 0, -0.03139316, 0.45651355, -0.46923054, -0.12901026)
    )
    slopes = [[1.35, 0], [1.0, 1.0]]
    assert np.allclose(fitted.slopes(fitted.pixels(slopes)), slopes, atol=1e-4)
