"""`nicol doctor` for the install, the machine, the models, the server and the devices."""

import json
import os
import re
import shutil
import signal
import socket
import sys
import time

import pytest
from command_line import nicol
from coppelia_server import StandIn
from fakes import CASES
from footage import video
from sound_library import Library, Stream, device

from nicol_app.doctor import install
from nicol_app.doctor.checkup import Checkup
from nicol_app.doctor.run import CHECKS, examine
from nicol_core.profiles import load_profile


@pytest.fixture(autouse=True)
def empty_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("NICOL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NICOL_DATA", str(tmp_path / "data"))


def check(name, options=(), **sections):
    profile = load_profile()
    for node, changes in sections.items():
        profile[node] |= changes
    row = next({name: row[name]} for row in CHECKS if name in row)
    (finding,) = examine(Checkup(profile, dict(options)), [row])
    return f"{finding.mark} {finding.words}"


def marks(result):
    return {line[6:17].strip(): line[:4].strip() for line in result.stdout.splitlines()[:-1]}


@pytest.mark.slow
def test_a_student_with_only_the_simulator_has_nothing_to_mend_and_nothing_is_fetched(tmp_path):
    result = nicol("doctor", "--port", "0", bare=False)
    found = marks(result)
    small = [found.pop(name) for name in ("memory", "disk")]  # This machine may be.
    assert "MEND" not in found.values(), result.stdout
    assert result.returncode == ("MEND" in small) and result.stderr == ""
    assert (found["ros"], found["rendering"], found["language"]) == ("ok", "ok", "--")
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_a_broken_install_and_profile_still_get_every_line(tmp_path, monkeypatch):
    (tmp_path / "rclpy.py").write_text("raise ImportError('librcl.so is gone')")
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}:{os.environ.get('PYTHONPATH', '')}")
    result = nicol("doctor", "--port", "0", "--profile", "nope")
    found = marks(result)
    assert list(found) == [name for row in CHECKS for name in row] and result.returncode == 1
    assert {found[name] for name in ("libraries", "profile", "ros", "rendering")} == {"MEND"}
    assert (found["python"], found["data"], result.stderr) == ("ok", "ok", "")
    assert "librcl.so is gone" in result.stdout


@pytest.mark.parametrize(
    ("fault", "words"),
    [(lambda _: signal.raise_signal(signal.SIGKILL), "crashed"), (lambda _: 1 / 0, "ZeroDivision")],
)
def test_a_check_that_dies_hides_no_other(monkeypatch, fault, words):
    monkeypatch.setattr(install, "check_python", fault)
    first, second = examine(Checkup(load_profile(), {}), CHECKS[:2])
    assert (first.mark, second.mark) == ("MEND", "ok") and words in first.words


def test_a_check_that_hangs_is_ended(monkeypatch):
    monkeypatch.setattr(install, "check_python", lambda _: time.sleep(3600))
    (finding,) = examine(Checkup(load_profile(), {}), CHECKS[:1], patience=0)
    assert finding.mark == "MEND" and "hangs" in finding.words


def test_a_model_is_to_come_damaged_or_there(tmp_path):
    assert check("voice").startswith("-- The first start downloads piper-en_US-john-medium")
    (folder := tmp_path / "cache/models/piper-en_US-john-medium-1").mkdir(parents=True)
    (folder / "voice.onnx").touch()
    assert check("voice").startswith(f"MEND {folder} is damaged")
    (folder / "voice.onnx").write_bytes(bytes(2_000_000))
    assert check("voice") == "ok piper is there, 2 MB."
    (file := tmp_path / "page.gguf").write_text("<html>")
    assert "no GGUF file" in check("language", llm={"model": str(file)})


def test_the_default_language_model_is_to_come_there_or_damaged(tmp_path):
    assert check("language").startswith("-- The first start downloads HuggingFaceTB/SmolLM3-3B")
    assert "downloads maker/tiny" in check("language", llm={"model": "maker/tiny:Q8_0"})
    assert check("language", llm={"model": "tiny"}).startswith("MEND Cannot run the model 'tiny'")
    (folder := tmp_path / "cache/models/HuggingFaceTB--SmolLM3-3B-gguf-1").mkdir(parents=True)
    assert check("language").startswith(f"MEND {folder} is damaged")
    (folder / "model.gguf").write_bytes(b"GGUF" + bytes(2_000_000))
    assert check("language") == "ok SmolLM3-3B is there, 2 MB."


def test_the_disk_must_hold_the_default_models_checkpoint_beside_its_gguf(monkeypatch):
    usage = shutil.disk_usage("/")._replace(free=8e9)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    assert check("disk").startswith("MEND")
    assert check("disk", chat_manager={"llm": "http://127.0.0.1/v1"}).startswith("ok")


@pytest.mark.parametrize(
    ("reply", "status", "words"),
    [
        ("lemonade", None, "ok .* keeps to a grammar"),
        ("Hello!", None, "ok .* takes no grammar"),
        ("", None, "MEND .* reply is empty"),
        ("", 401, "MEND .* Correct the key in NICOL_LLM_KEY"),
        ("", 404, "MEND .* Correct --model"),
    ],
)
def test_the_server_is_asked(llm_server, monkeypatch, reply, status, words):
    monkeypatch.setenv("NICOL_LLM_KEY", "sk-secret")
    llm_server.reply = reply
    llm_server.raw = [(status, "text/plain", "not with sk-secret")] * bool(status)
    found = check("llm server", chat_manager={"llm": llm_server.url, "model": "m"})
    assert re.match(words, found) and "secret" not in found


@pytest.mark.slow
def test_what_is_named_must_be_there(dead_url, tmp_path, monkeypatch):
    assert "Start the server" in check("llm server", chat_manager={"llm": dead_url})
    with socket.create_server(("127.0.0.1", 0)) as taken:
        found = check("port", console={"port": taken.getsockname()[1]})
    assert found.startswith("MEND") and "--port" in found
    assert check("camera", camera={"source": str(tmp_path / "none.mp4")}).startswith("MEND")
    assert check("camera", camera={"source": str(video(tmp_path / "a.mp4"))}).startswith("ok")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert check("gpu").startswith("--") and "asr.device" in check("gpu", asr={"device": "cuda"})
    (tool := tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 'Some Card, 8192 MiB'")
    tool.chmod(0o700)
    assert check("gpu").startswith("ok Some Card, 8192 MiB.")


@pytest.mark.slow
@pytest.mark.parametrize(("level", "words"), [(0.1, "peak of -20 dB"), (0.0, "only silence")])
def test_a_microphone_is_listened_to(monkeypatch, level, words):
    start = Stream.start
    monkeypatch.setattr(Stream, "start", lambda self: (start(self), self.run(fill=level)))
    monkeypatch.setitem(sys.modules, "sounddevice", Library(device("USB", inputs=1, outputs=2)))
    assert words in check("microphone", sound={"microphone": "usb"})
    assert check("speaker", sound={"speaker": "usb"}).startswith("ok")
    assert check("microphone").endswith("(here: 'USB').")


def test_damaged_data_is_named_and_left_alone(tmp_path):
    (taught := tmp_path / "data/taught").mkdir(parents=True)
    lesson = {"version": 1, "name": "Fred", "colour": "", "span": 0.1, "embeddings": {}}
    (taught / "1.json").write_text(json.dumps(lesson))
    assert check("taught").endswith("has Fred.")
    for name, file in (
        ("taught", taught / "2.json"),
        ("remembered", tmp_path / "data/memory.json"),
    ):
        file.write_text("{")
        assert check(name).startswith(f"MEND {file}") and file.read_text() == "{"
    assert check("log", recorder={"folder": str(taught / "1.json/logs")}).startswith("MEND")


def test_a_lesson_of_the_first_format_still_opens(tmp_path):
    (taught := tmp_path / "data/taught").mkdir(parents=True)
    shutil.copy(CASES / "lesson-version-1.json", taught / "1.json")
    assert check("taught").endswith("has stress ball.")


def test_coppeliasim_is_checked_when_asked():
    assert check("coppelia").startswith("--")
    with StandIn() as server:
        found = check(
            "coppelia", {"coppelia": True}, coppelia={"port": server.port, "timeout": 20.0}
        )
    assert found.startswith("ok It answers")
