"""The sound card, on a stand-in for the sounddevice library, with a clock that the test moves."""

import sys
import threading

import numpy as np
import pytest
from sound_library import Library, device

from nicol_app.start import graph
from nicol_core.audio import Sound
from nicol_core.errors import NicolError
from nicol_core.profiles import load_profile
from nicol_drivers.sound.card import LINGER, RETRY, STALL, SoundCard
from nicol_drivers.sound.devices import check_devices, find_device
from nicol_drivers.sound.playlist import MAX_QUEUED


@pytest.fixture
def library(monkeypatch):
    stand_in = Library(
        device("USB Mic (hw:1,0)", inputs=1),
        device("Webcam Mic", inputs=2),
        device("HDMI", outputs=2),
        device("HDMI 2", outputs=2),
    )
    monkeypatch.setitem(sys.modules, "sounddevice", stand_in)
    return stand_in


class Rig:
    def __init__(self, microphone="", speaker=""):
        self.heard, self.warnings, self.now = [], [], 0.0
        self.card = SoundCard(
            microphone, speaker, self.heard.append, self.warnings.append, lambda: self.now
        )
        self.card.open()

    def wait(self, seconds, library=None, *running):
        """Let time pass, in which only the streams of the kinds in `running` move."""
        for _ in range(round(seconds * 2)):
            self.now += 0.5
            for kind in set(running) & set(library.open if library else ()):
                library.open[kind].run()
            self.card.tend()


def level(value, seconds=1.0, rate=48_000):
    return Sound(np.full(round(seconds * rate), value, np.float32), rate)


@pytest.mark.parametrize(
    ("role", "name", "expected"),
    [
        ("microphone", "usb", "USB Mic (hw:1,0)"),
        ("microphone", "HW:1,0)", "USB Mic (hw:1,0)"),
        ("microphone", "Default", "Webcam Mic"),
        ("speaker", "default", "HDMI"),
        ("speaker", "hdmi", "HDMI"),
        ("speaker", "2", "HDMI 2"),
    ],
)
def test_a_device_is_found_by_part_of_its_name(library, role, name, expected):
    assert find_device(role, name).name == expected


@pytest.mark.parametrize(("name", "cause"), [("mic", "More than one"), ("hdmi", "There is no")])
def test_a_bad_name_is_refused_in_one_line_that_lists_the_devices(library, name, cause):
    with pytest.raises(NicolError, match=rf"^{cause}.*'USB Mic \(hw:1,0\)', 'Webcam Mic'\.$"):
        check_devices(name, "")


def test_a_machine_without_devices_says_so(library):
    library.plug()
    with pytest.raises(NicolError, match="no speaker"):
        check_devices("", "default")


def test_portaudio_is_needed_only_for_the_sound_card(monkeypatch, tmp_path):
    (tmp_path / "sounddevice.py").write_text("raise OSError('PortAudio library not found')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "sounddevice", raising=False)
    check_devices("", "")
    with pytest.raises(NicolError, match="libportaudio2"):
        check_devices("default", "")


def test_a_busy_device_is_refused_at_the_start(library):
    library.plugged.clear()
    with pytest.raises(NicolError, match=r"Cannot open the speaker 'HDMI' \(Device unavailable"):
        Rig(speaker="default")


@pytest.mark.parametrize("channels", [1, 2, 6])
@pytest.mark.parametrize("rate", [8_000, 44_100, 48_000])
def test_any_rate_and_number_of_channels_is_converted(library, rate, channels):
    library.plug(device("Card", channels, channels, rate, claims=44_100))
    rig = Rig("card", "card")
    library.open["input"].run(fill=[0] * (channels - 1) + [0.6])
    (heard,) = rig.heard
    assert (heard.rate, heard.seconds) == (rate, 0.02)
    assert heard.samples == pytest.approx(0.6 / channels)

    tone = 0.5 * np.sin(2 * np.pi * 440 * np.arange(22_050) / 22_050)
    rig.card.play(Sound(tone.astype(np.float32), 22_050))
    played = library.open["output"].run(51)
    expected = 0.5 * np.sin(2 * np.pi * 440 * np.arange(rate) / rate)
    assert abs(played[:rate] - expected[:, None])[100:-100].max() < 0.01
    assert not played[rate:].any()


def test_sentences_follow_each_other_without_a_gap(library):
    rig = Rig(speaker="default")
    for value in (0.25, 0.5):
        rig.card.play(level(value, 0.015))
    assert library.open["output"].run(2)[:, 0].tolist() == [0.25] * 720 + [0.5] * 720 + [0] * 480


def test_a_flush_drops_the_queue_and_the_devices_buffer_but_not_what_follows(library):
    rig = Rig(speaker="default")
    for _ in range(3):
        rig.card.play(level(0.5))
    (old := library.open["output"]).run()
    rig.card.flush()
    rig.card.play(level(0.25, 0.02))
    assert not old.run().any()
    rig.card.tend()
    assert library.open["output"] is not old
    assert library.open["output"].run(2)[:, 0].tolist() == [0.25] * 960 + [0] * 960


def test_the_queue_is_bounded_and_a_bad_rate_is_refused(library):
    card = Rig(speaker="default").card
    with pytest.raises(NicolError, match="sample rate"):
        card.play(Sound(np.ones(9, np.float32), 0))
    card.play(level(0.5, MAX_QUEUED, 8_000))
    with pytest.raises(NicolError, match="can be queued"):
        card.play(level(0.5))


def test_an_idle_speaker_is_closed_until_there_is_sound(library):
    rig = Rig(speaker="default")
    rig.wait(LINGER + 1, library, "output")
    assert not library.open
    rig.card.play(level(0.5))
    rig.card.tend()
    assert library.open["output"].run().all() and not rig.warnings


def test_a_stalled_speaker_is_reopened_and_does_not_play_stale_speech(library):
    rig = Rig(speaker="default")
    rig.card.play(level(0.5))
    rig.wait(STALL + 1)
    rig.card.play(level(0.25))
    rig.card.tend()
    assert (library.open["output"].run() == 0.25).all()
    rig.card.tend()
    assert "stalled" in rig.warnings[0] and "works again" in rig.warnings[1]


def test_an_unplugged_microphone_warns_once_and_is_found_under_a_new_number(library):
    rig = Rig("usb", "default")
    library.plugged.pop(0)
    rig.wait(30, library, "output")
    assert len(rig.warnings) == 1 and 0 < library.searches <= 30 / RETRY
    library.plugged.append(device("USB Mic (hw:2,0)", inputs=1, rate=16_000))
    rig.wait(RETRY + 1, library, "input")
    assert rig.heard[-1].rate == 16_000
    assert len(rig.warnings) == 2 and "works again" in rig.warnings[1]


def test_the_search_for_a_microphone_waits_until_the_robot_has_spoken(library):
    rig = Rig("usb", "default")
    speaker = library.open["output"]
    library.plugged.pop(0)
    rig.card.play(level(0.5))
    rig.wait(10, library, "output")
    assert library.open == {"output": speaker}


def test_a_missing_speaker_is_looked_for_only_when_there_is_something_to_say(library):
    rig = Rig("usb", "hdmi 2")
    speaker = library.plugged.pop()
    rig.wait(10, library, "input")
    assert library.searches == 0
    rig.card.play(level(0.5))
    rig.wait(RETRY + 1, library, "input")
    assert library.searches == 1 and list(library.open) == ["input"]
    library.plugged.append(speaker)
    rig.card.play(level(0.25))
    rig.card.tend()
    assert (library.open["output"].run() == 0.25).all() and "input" in library.open


def test_ending_closes_the_devices(library):
    card = Rig("default", "default").card
    (thread := threading.Thread(target=card.run)).start()
    card.end()
    thread.join()
    assert not library.open


@pytest.mark.parametrize(("microphone", "speaker"), [("", ""), ("usb", ""), ("", "default")])
def test_the_browser_does_what_the_sound_card_does_not(
    library, monkeypatch, tmp_path, microphone, speaker
):
    monkeypatch.setattr(graph, "prepare_models", lambda *_: None)
    profile = load_profile()
    profile["chat_manager"]["llm"] = "http://127.0.0.1/v1"
    profile["sound"] = {"microphone": microphone, "speaker": speaker}
    profile["asr"]["mode"] = "push_to_talk" if microphone else "open"
    names = [process.name for process in graph.robot_graph("sim", profile, tmp_path)]
    assert ("sound" in names) == bool(microphone or speaker)
    page = profile["console"]
    assert (page["microphone"], page["speaker"]) == (not microphone, not speaker)
    assert page["push_to_talk"] == bool(microphone)


def test_a_wrong_name_is_refused_before_any_model_is_fetched(library, monkeypatch, tmp_path):
    monkeypatch.setattr(graph, "prepare_models", lambda *_: pytest.fail("Models came first."))
    profile = load_profile()
    profile["sound"]["speaker"] = "tuba"
    with pytest.raises(NicolError, match="no speaker 'tuba'"):
        graph.robot_graph("sim", profile, tmp_path)
