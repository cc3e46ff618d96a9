"""What `--log` writes, and how it bears kills and a full disk."""

import contextlib
import json
import resource
import signal

import av
import numpy as np
import pytest
import soundfile
from command_line import LEMON, nicol
from fakes import of_kind, table

from nicol_app.study import recording
from nicol_app.study.journal import Journal
from nicol_app.study.preparation import prepare_log
from nicol_app.study.reading import read_log
from nicol_core.audio import Sound
from nicol_core.errors import NicolError
from nicol_core.profiles import load_profile
from nicol_core.scene import TableObject
from nicol_core.settings.conversation import LogSettings


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def kinds(path):
    return [line.get("event") or line["record"] for line in lines(path)]


class Desk:
    def __init__(self, folder):
        self.folder, self.now, self.warnings = folder, 100.0, []
        self.restart()

    def restart(self):
        settings = LogSettings(str(self.folder), "", "", "")
        self.journal = Journal(settings, self.warnings.append, lambda: self.now)
        self.recording = recording.Recording(self.journal, self.warnings.append)

    def hear(self, turn, text="Hi"):
        self.journal.event({"event": "heard", "turn": turn, "t": 0.0, "text": text})

    def end(self, turn):
        self.journal.event({"event": "done", "turn": turn, "t": 1.0, "reason": "finished"})

    def files(self, pattern="*.jsonl"):
        return sorted(self.folder.glob(pattern))


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.setenv("NICOL_RUN", str(tmp_path))
    return Desk(tmp_path / "logs")


@contextlib.contextmanager
def full_at(size):
    """As on a full disk, the write that passes it is cut short, and the next one fails."""
    limit, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.getsignal(signal.SIGXFSZ)
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limit[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limit)
        signal.signal(signal.SIGXFSZ, handler)


@pytest.mark.slow
def test_chat_logs_its_events_in_a_file_for_each_conversation(llm_server, tmp_path, monkeypatch):
    monkeypatch.setenv("NICOL_LLM_KEY", key := "sk-very-secret")
    llm_server.reply = f"Sure. <give(lemon)> ({key})"
    given = [
        {"reset": True, "objects": LEMON, "status": "It rains.", "user": "Give me the lemon"},
        {"reset": True, "user": "Hello"},
        {"reset": True},
    ]
    url = f"{llm_server.url}?token=also-secret"
    stdin = "\n".join(map(json.dumps, given))
    result = nicol("chat", "--jsonl", "--llm", url, "--model", "m", "--log", tmp_path, stdin=stdin)
    first, second = sorted(tmp_path.iterdir())
    logged = [line for line in lines(first) + lines(second) if "event" in line]
    printed = [json.loads(line) for line in result.stdout.replace(key, "***").splitlines()]
    assert [{k: v for k, v in line.items() if k != "at"} for line in logged] == printed
    assert kinds(first)[:4] == ["start", "objects", "status", "heard"]
    assert "first_token" in of_kind(logged, "done")[0]["timings"]
    header = lines(first)[0]
    assert [header[each] for each in ("version", "profile", "model")] == [1, "default", "m"]
    assert lines(second)[1]["objects"] == []
    assert "secret" not in first.read_text() and first.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"record": "audio"}, "needs --log"),
        ({"record": "smell", "folder": "."}, "takes audio, video"),
        ({"folder": __file__}, "it is a file"),
    ],
)
def test_a_bad_request_is_refused_before_the_start(changes, words):
    profile = load_profile()
    assert not prepare_log("sim", profile)
    profile["recorder"] |= changes
    with pytest.raises(NicolError, match=words):
        prepare_log("sim", profile)


def test_the_log_names_the_local_model_as_the_profile_does(tmp_path):
    profile = load_profile()
    profile["recorder"]["folder"] = str(tmp_path)
    prepare_log("sim", profile)
    about = json.loads(profile["recorder"]["about"])
    assert (about["llm"], about["model"]) == ("", "SmolLM3-3B")


def test_the_end_of_a_turn_that_a_reset_cuts_short_stays_with_its_conversation(desk):
    desk.journal.see_table(table("lemon"))
    desk.hear(1)
    desk.journal.reset()
    desk.end(1)
    desk.end(2)  # It was waiting.
    assert len(desk.files()) == 1
    desk.hear(3)
    assert [kinds(file) for file in desk.files()] == [
        ["start", "objects", "heard", "reset", "done", "done"],
        ["start", "objects", "heard"],
    ]


def test_the_table_is_logged_only_when_it_has_changed(desk):
    desk.hear(1)
    for x in (0.5, 0.504, 0.497, 0.6, 0.6):
        desk.journal.see_table([TableObject("a", "lemon", (x, 0.0, 0.8))])
    assert [line["objects"][0]["x"] for line in lines(desk.files()[0])[2:]] == [0.5, 0.6]
    for x in (0.5, 0.504):
        desk.journal.see_truth([TableObject("a", "lemon", (x, 0.0, 0.8), attributes=(str(x),))])
        desk.hear(2)
    assert kinds(desk.files()[0])[4:] == ["truth", "heard", "heard"]


def test_a_log_opens_wherever_a_kill_has_cut_it(desk):
    desk.hear(1, "Grüße 🍋")
    desk.end(1)
    whole = (file := desk.files()[0]).read_bytes()
    for size in range(whole.index(b"\n"), len(whole)):
        file.write_bytes(whole[:size])
        heard = [turn.heard for turn in read_log(file, lambda _: None).turns]
        assert heard == ["Grüße 🍋"] * (whole[: size + 1].count(b"\n") > 1)


def test_a_restarted_node_goes_on_in_the_same_file_and_time(desk):
    desk.hear(1)
    with (file := desk.files()[0]).open("a") as torn:
        torn.write('{"event": "sa')
    desk.now += 7
    desk.restart()
    desk.end(1)
    assert kinds(file) == ["start", "heard", "gap", "done"] and lines(file)[-1]["at"] == 7


@pytest.mark.parametrize("begun", [False, True])
def test_a_full_disk_is_told_once_and_leaves_whole_lines(desk, begun):
    if begun:
        desk.hear(1)
    with full_at(sum(file.stat().st_size for file in desk.files()) + 20):
        for turn in (2, 3):
            desk.journal.see_table(table("pear"))
            desk.hear(turn)
    desk.hear(4)
    (warning,), (file,) = desk.warnings, desk.files()
    assert "Cannot write the log" in warning
    assert kinds(file) == ["start", *["heard"] * begun, "objects", "gap", "heard"]


def tone(seconds, rate):
    return Sound(np.sin(np.arange(round(seconds * rate)) * 2000 / rate, dtype=np.float32) / 2, rate)


def loud(path):
    """The spans with sound, in seconds."""
    samples, rate = soundfile.read(path)
    blocks = np.abs(samples[: len(samples) // 160 * 160]).reshape(-1, 160).max(axis=1) > 0.1
    return (np.flatnonzero(np.diff(np.r_[0, blocks, 0])) * 160 / rate).tolist()


def test_sound_lies_at_the_logs_times_even_across_a_restart(desk):
    def speak(began):
        for chunk in range(1, 51):
            desk.now = 100 + began + chunk * 0.02 + 0.05 * (chunk % 7 == 0)  # Some come late.
            desk.recording.hear(tone(0.02, 48_000))

    speak(2)
    desk.now = 104
    for _ in range(2):
        desk.recording.play(tone(1, 22_050))
    desk.now = 105.5
    desk.recording.fall_silent()
    desk.restart()  # without closing
    speak(8)
    microphone, voice = desk.files("*.wav")
    assert loud(microphone) == pytest.approx([2, 3, 8, 9], abs=0.06)
    assert loud(voice) == pytest.approx([4, 5.5], abs=0.02)
    media = [line for line in lines(desk.files()[0]) if line.get("record") == "media"]
    assert {line["file"] for line in media} == {microphone.name, voice.name}


def test_video_keeps_its_times_and_plays_without_being_closed(desk):
    times = [3.0, 3.4, 3.5, *range(6, 16)]
    for number, time in enumerate(times):
        desk.now = 100.2 + time
        desk.recording.see("user_cam", np.full((49 + number, 65, 3), 18 * number, np.uint8), 0.2)
    media = lines(desk.files()[0])[-1]
    with av.open(desk.folder / media["file"]) as video:
        frames = list(video.decode(video=0))
    assert [media["start"] + each.time for each in frames[:10]] == pytest.approx(times[:10])
    assert frames[5].to_ndarray(format="rgb24").mean() == pytest.approx(90, abs=4)


def test_recording_gives_way_to_the_log_on_a_disk_that_is_nearly_full(desk, monkeypatch):
    monkeypatch.setattr(recording, "_RESERVE", 10**18)
    for _ in range(3):
        desk.recording.hear(tone(0.02, 16_000))
    desk.hear(1)
    assert len(desk.warnings) == 1 and not desk.files("*.wav")
    assert kinds(desk.files()[0]) == ["start", "gap", "heard"]
