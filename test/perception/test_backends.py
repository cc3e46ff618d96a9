"""The choice of back end and device. A test that needs an extra is skipped without it."""

import functools
import hashlib
import http.server
import importlib.util
import json
import os
import shutil
import subprocess
import threading
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from extras import needs

from nicol_actions.speech import coqui_voice
from nicol_actions.speech.voice import fetch_voice, open_voice
from nicol_core.device import on_device
from nicol_core.errors import NicolError
from nicol_core.models import DownloadError, download_url
from nicol_core.onnx import open_session
from nicol_core.profiles import load_profile
from nicol_core.settings.actions import VoiceSettings
from nicol_core.settings.perception import HearingSettings
from nicol_perception.hearing.backends import fetch_engine, open_engine
from nicol_perception.hearing.engine import FULL_WINDOW
from nicol_perception.hearing.openai_whisper import checkpoint_file
from nicol_perception.hearing.weights import whisper_repository

SENTENCE = "there is a green apple on the table in front of you"


def hearing(**changes):
    return replace(HearingSettings(**load_profile()["asr"]), **changes)


def voice(**changes):
    return replace(VoiceSettings(**load_profile()["speech"]), **changes)


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NICOL_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def host(tmp_path):
    """The URL at which `tmp_path` is served. A file named `cut` ends early."""

    class Handler(http.server.SimpleHTTPRequestHandler):
        def send_header(self, keyword, value):
            lie = keyword == "Content-Length" and self.path == "/cut"
            super().send_header(keyword, "1000" if lie else value)

    handler = functools.partial(Handler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def spoken():
    return open_voice(voice(speed=0.9))(SENTENCE).for_speech()


def assert_understood(guess):
    # Piper speaks differently each time.
    assert sum(word in guess.text.lower().split() for word in SENTENCE.split()) >= 8, guess
    assert -1 < guess.logprob < 0 and guess.no_speech < 0.5


def broken_gpu(device):
    if device == "cuda":
        raise RuntimeError("libcublas.so.12\nis not found")
    return device


@pytest.mark.parametrize(
    ("device", "present", "load", "chosen"),
    [
        ("auto", True, str, "cuda"),
        ("auto", False, str, "cpu"),
        ("auto", True, broken_gpu, "cpu"),
        ("cpu", True, str, "cpu"),
        ("cuda", True, str, "cuda"),
    ],
)
def test_a_gpu_is_used_where_it_works(device, present, load, chosen, capsys):
    assert on_device(device, "It", lambda: present, load) == chosen
    assert ("using the CPU" in capsys.readouterr().err) == (load is broken_gpu)


@pytest.mark.parametrize(("present", "cause"), [(False, "no CUDA GPU"), (True, "12 is not found")])
def test_a_gpu_that_was_demanded_is_not_silently_replaced(present, cause):
    with pytest.raises(NicolError, match=cause):
        on_device("cuda", "It", lambda: present, broken_gpu)


def test_a_small_onnx_model_stays_off_the_gpu(monkeypatch):
    class Session:
        def __init__(self, path, options, providers):
            self.get_providers = lambda: [p if isinstance(p, str) else p[0] for p in providers]

    monkeypatch.setattr(onnxruntime, "InferenceSession", Session)
    monkeypatch.setattr(onnxruntime, "preload_dlls", lambda: None)
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CUDAExecutionProvider"])
    assert open_session("large").get_providers()[0] == "CUDAExecutionProvider"
    assert open_session("small", threads=1).get_providers() == ["CPUExecutionProvider"]


@pytest.mark.parametrize(
    ("fetch", "make", "changes", "cause"),
    [
        (fetch_engine, hearing, {"model": "huge"}, "small.en"),
        (fetch_engine, hearing, {"model": ""}, "no Whisper model"),
        (fetch_engine, hearing, {"model": "mine.pt"}, "needs asr.backend: openai-whisper"),
        (fetch_engine, hearing, {"backend": "openai-whisper"}, "NICOL_EXTRAS=openai-whisper"),
        (fetch_voice, voice, {"voice": "p225"}, "such as en_US-john-medium"),
        (fetch_voice, voice, {"backend": "coqui-tts"}, "NICOL_EXTRAS=coqui-tts"),
    ],
)
def test_bad_settings_are_refused_in_one_line(fetch, make, changes, cause, monkeypatch):
    settings = make(**changes)
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(NicolError, match=cause) as refusal:
        fetch(settings)
    assert "\n" not in str(refusal.value)


def test_an_unknown_extra_is_refused_before_anything_is_installed():
    script = Path(__file__).parents[2] / "run"
    environment = {**os.environ, "NICOL_EXTRAS": "coqui"}
    result = subprocess.run([script, "--help"], env=environment, capture_output=True, text=True)
    assert result.returncode and not result.stdout and "coqui-tts" in result.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "extras", "installed"),
    [
        ("bench grounding asr", "", ""),
        ("bench people objects", "", "robot"),
        ("detect latency", "", "robot"),
        ("bench objects --help", "", "robot interfaces"),
        ("bench objects latency", "", "robot interfaces transformers"),
        ("bench latency", "", "robot interfaces"),
        ("chat", "mmpose, ultralytics", "robot ultralytics mmpose"),
    ],
)
def test_run_installs_only_what_the_command_needs(command, extras, installed, tmp_path):
    shutil.copy(Path(__file__).parents[2] / "run", tmp_path)
    (programs := tmp_path / ".venv/bin").mkdir(parents=True)
    for name in ("python", "uv", "nicol"):
        (programs / name).write_text(f'#!/bin/sh\necho "{tmp_path}"\n')
        (programs / name).chmod(0o755)
    for name in ("setup.py", "constraints.txt", "nicol_interfaces", "Python.h"):
        (tmp_path / name).touch()
    environment = {**os.environ, "NICOL_EXTRAS": extras}
    subprocess.run([tmp_path / "run", *command.split()], env=environment, check=True)
    stamps = {stamp.name.removeprefix(".installed-") for stamp in tmp_path.glob(".venv/.inst*")}
    assert stamps == {"chat", *installed.split()}


def test_whisper_models_have_two_names_and_may_be_a_file(tmp_path):
    assert whisper_repository("small.en") == whisper_repository("openai/whisper-small.en")
    with pytest.raises(NicolError, match="no Whisper checkpoint"):
        checkpoint_file(str(tmp_path / "mine.pt"))
    (tmp_path / "mine.pt").touch()
    assert checkpoint_file(str(tmp_path / "mine.pt")) == tmp_path / "mine.pt"


def test_paper_models_is_paper_apart_from_the_models():
    paper = load_profile("paper")
    paper["asr"] |= {"backend": "openai-whisper", "model": "openai/whisper-small.en"}
    paper["speech"] |= {"backend": "coqui-tts"}
    paper["people"] |= {"backend": "mmpose"}
    assert load_profile("paper-models") == paper


def test_only_a_whole_download_is_accepted(tmp_path, host):
    for name in ("whole", "cut"):
        (tmp_path / name).write_bytes(b"weights")
    download_url(f"{host}/whole", tmp_path / "a/copy", hashlib.sha256(b"weights").hexdigest())
    assert (tmp_path / "a/copy").read_bytes() == b"weights"
    for name, digest in [("whole", "0" * 64), ("cut", ""), ("absent", "")]:
        with pytest.raises(DownloadError, match=name):
            download_url(f"{host}/{name}", tmp_path / "copy", digest)


@pytest.mark.models
def test_piper_keeps_its_speed_and_says_nothing_for_symbols():
    slow, fast = open_voice(voice(speed=0.5)), open_voice(voice(speed=1.5))
    assert slow(SENTENCE).seconds > 1.5 * fast(SENTENCE).seconds
    assert [fast(text).seconds for text in ("", " ", "...", "\N{LEMON}")] == [0] * 4


@pytest.mark.models
def test_an_english_only_whisper_runs_on_the_default_back_end(spoken):
    assert_understood(open_engine(hearing(model="tiny.en"))(spoken, FULL_WINDOW, "apple, lemon"))


@needs("whisper")
@pytest.mark.models
@pytest.mark.parametrize("name", ["tiny", "tiny.en"])
def test_openai_whisper_takes_the_published_file_or_else_converts(
    name, spoken, empty_cache, tmp_path, host, monkeypatch
):
    import whisper

    settings = hearing(backend="openai-whisper", model=name, language="auto", translate=True)
    monkeypatch.setitem(whisper._MODELS, name, f"{host}/absent/{name}.pt")
    engine = open_engine(settings)
    assert_understood(engine(spoken, 8.0, "apple, <|endoftext|>"))
    assert engine(np.zeros(0, np.float32), FULL_WINDOW, "").no_speech > 0.5
    with pytest.raises(NicolError, match="'klingon'"):
        open_engine(replace(settings, language="klingon"))

    published = tmp_path / hashlib.sha256(b"weights").hexdigest() / f"{name}.pt"
    published.parent.mkdir()
    published.write_bytes(b"weights")
    monkeypatch.setitem(whisper._MODELS, name, f"{host}/{published.relative_to(tmp_path)}")
    monkeypatch.setenv("NICOL_CACHE", str(tmp_path / "other"))
    assert checkpoint_file(f"openai/whisper-{name}").read_bytes() == b"weights"
    with pytest.raises(NicolError, match="not a Whisper checkpoint"):
        open_engine(settings)


def write_untrained_vits(folder):
    """An archive like Coqui's, whose configuration names a speaker file on its author's disk."""
    import torch
    from TTS.tts.configs.vits_config import VitsArgs, VitsConfig
    from TTS.tts.models import setup_model

    speakers = {"ED\n": 0} | {f"p{224 + index}": index for index in range(1, 109)}
    (folder / "speaker_ids.json").write_text(json.dumps(speakers))
    config = VitsConfig(
        model_args=VitsArgs(
            use_speaker_embedding=True,
            speakers_file=str(folder / "speaker_ids.json"),
        ),
        text_cleaner="english_cleaners",
        use_phonemes=True,
        phonemizer="espeak",
        phoneme_language="en",
    )
    torch.save({"model": setup_model(config).state_dict()}, folder / "model_file.pth")
    config.save_json(folder / "config.json")
    with zipfile.ZipFile(folder / "vits.zip", "w") as archive:
        for name in ("config.json", "speaker_ids.json", "model_file.pth"):
            archive.write(folder / name, f"tts_models--en--vctk--vits/{name}")
            (folder / name).unlink()


@needs("TTS")
def test_coqui_runs_on_an_archive_like_the_published_one(empty_cache, tmp_path, host, monkeypatch):
    import torch
    import TTS

    listed = json.loads((Path(TTS.__file__).parent / ".models.json").read_bytes())
    assert listed["tts_models"]["en"]["vctk"]["vits"]["github_rls_url"] == coqui_voice._URL
    monkeypatch.setattr(coqui_voice, "_URL", f"{host}/vits.zip")
    (tmp_path / "vits.zip").write_text("Please log in to the guest network.")
    with pytest.raises(NicolError, match="not the expected archive"):
        fetch_voice(voice(backend="coqui-tts"))
    write_untrained_vits(tmp_path)
    with pytest.raises(NicolError, match="no speaker 'john'; use p225, p226"):
        fetch_voice(voice(backend="coqui-tts", voice="john"))

    def say(**changes):
        speak = open_voice(voice(backend="coqui-tts", **changes))
        assert speak("\N{LEMON}!").seconds == 0
        assert np.isfinite(speak("\N{CJK UNIFIED IDEOGRAPH-4E2D}").samples).all()
        torch.manual_seed(0)
        return speak("Here are 2 lemons.")

    sound = say()
    assert sound.rate == 22050 and sound.samples.dtype == np.float32
    assert 0 < np.abs(sound.samples).max() <= 1
    assert say(speed=0.5).seconds > 1.4 * sound.seconds
    assert not np.array_equal(say(voice="p230").samples, sound.samples)
