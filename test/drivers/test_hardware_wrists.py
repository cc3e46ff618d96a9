"""The guided check of the wrists, with a person who measures the stand-in."""

import math

import pytest
from hardware_standin import Rosbridge

from nicol_core.errors import NicolError
from nicol_core.profiles import load_profile
from nicol_core.settings.hardware import NicolSettings
from nicol_drivers.nicol import wrists


@pytest.fixture
def bridge(monkeypatch, tmp_path):
    monkeypatch.setenv("NICOL_DATA", str(tmp_path))
    monkeypatch.setattr(wrists, "_SECONDS", 0.1)
    with Rosbridge() as bridge:
        yield bridge


def settings(bridge, **changes):
    return NicolSettings(**load_profile()["nicol"] | {"port": bridge.port, **changes})


def measuring(bridge, factor=1.0):
    rest = bridge.joints()

    def answer(question):
        turned = max(abs(angle - rest[name]) for name, angle in bridge.joints().items())
        return "go" if "Type go" in question else f"{factor * math.degrees(turned):.0f}°"

    return answer


@pytest.mark.slow
def test_the_check_confirms_one_ratio_on_one_robot_and_leaves_it_as_it_stood(bridge):
    rest = bridge.joints()
    assert not wrists.is_confirmed(settings(bridge))
    wrists.check_wrists(settings(bridge), measuring(bridge))
    assert wrists.is_confirmed(settings(bridge)) and len(bridge.calls) == 8
    assert bridge.joints() == pytest.approx(rest, abs=1e-3)
    for other in ({"wrist_ratio": 1.0}, {"host": "localhost"}):
        assert not wrists.is_confirmed(settings(bridge, **other))


def test_a_wrist_that_turns_four_times_as_far_fails_and_voids_an_earlier_pass(bridge):
    wrists.record(settings(bridge), passed=True)
    with pytest.raises(NicolError, match="turned 34°"):
        wrists.check_wrists(settings(bridge), measuring(bridge, factor=4))
    assert not wrists.is_confirmed(settings(bridge))


def test_nothing_moves_without_the_word(bridge):
    with pytest.raises(NicolError, match="not finished"):
        wrists.check_wrists(settings(bridge), lambda _: "")
    assert not bridge.calls
