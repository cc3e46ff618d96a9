"""Whatever befalls a download or a conversion, the store holds a whole model or none."""

import http.server
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

from nicol_app.start.graph import ros_arguments
from nicol_chat.llm import weights
from nicol_core.errors import NicolError
from nicol_core.models import DownloadError, stored

WEIGHTS = os.urandom(3_000_000)
FETCH = """
import sys
from nicol_core.errors import NicolError
from nicol_core.models import download, stored

def build(target, scratch):
    download("maker/model", ["weights"], scratch)
    (scratch / "weights").rename(target / "weights")

try:
    stored("model", build)
except NicolError as error:
    sys.exit(str(error))
except KeyboardInterrupt:
    pass
"""


@pytest.fixture(autouse=True)
def models(tmp_path, monkeypatch):
    monkeypatch.setenv("NICOL_CACHE", str(tmp_path))
    return tmp_path / "models"


@pytest.fixture
def hub(monkeypatch):
    """Serves one file. Unless `flowing` is set, it stalls half-way."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(200)
            self.send_header("Content-Length", server.size)
            self.send_header("ETag", '"1"')
            self.send_header("X-Repo-Commit", "0" * 40)
            self.end_headers()

        def do_GET(self):
            if not self.path.endswith("/weights"):
                self.send_error(404)
                return
            self.do_HEAD()
            self.wfile.write(WEIGHTS[:1000])
            server.begun.set()
            server.flowing.wait()
            self.wfile.write(WEIGHTS[1000:])

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.begun, server.flowing = threading.Event(), threading.Event()
        server.size, server.handle_error = len(WEIGHTS), lambda *_: None
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.flowing.set()
        server.shutdown()


def fetch():
    return subprocess.Popen([sys.executable, "-c", FETCH], stderr=subprocess.PIPE, text=True)


def files(models):
    return [path for path in models.rglob("*") if path.is_file() and path.suffix != ".lock"]


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_download_is_made_good_by_the_next_start(hub, models, number):
    with fetch() as first:
        assert hub.begun.wait(60)
        first.send_signal(number)
        assert ("next start" in first.communicate()[1]) == (number == signal.SIGINT)
    assert not (models / "model").exists()
    hub.flowing.set()
    with fetch() as second:
        second.communicate(timeout=60)
    assert [path.read_bytes() for path in files(models)] == [WEIGHTS]


@pytest.mark.slow
def test_a_second_start_says_that_it_waits_and_does_not_download_again(hub, models):
    with fetch() as first:
        assert hub.begun.wait(60)
        with fetch() as second:
            waiting = second.stderr.readline()
            hub.flowing.set()
            assert waiting.startswith("Waiting for another process")
            assert second.communicate(timeout=60)[1] == ""
        first.communicate(timeout=60)
    assert (first.returncode, second.returncode, len(files(models))) == (0, 0, 1)


@pytest.mark.slow
def test_a_download_that_cannot_fit_is_not_begun(hub, models):
    hub.size = 1 << 60
    with fetch() as process:
        _, line = process.communicate(timeout=60)[1].splitlines()
    assert "no room" in line and "NICOL_CACHE" in line
    assert not hub.begun.is_set() and not files(models)


def fill_with_python():
    Path("/dev/full").write_bytes(WEIGHTS)


def fill_with_numpy():
    np.zeros(1_000_000).tofile("/dev/full")


def fill_with_rust():
    from tokenizers import Tokenizer, models

    Tokenizer(models.BPE()).save("/dev/full")


@pytest.mark.parametrize("fill", [fill_with_python, fill_with_numpy, fill_with_rust])
def test_a_full_disk_is_named_and_given_its_room_back(models, fill):
    def build(target, scratch):
        scratch.mkdir()
        (scratch / "download").write_bytes(WEIGHTS)
        (target / "half").write_bytes(WEIGHTS)
        fill()

    with pytest.raises(NicolError, match="no room for model"):
        stored("model", build)
    assert not files(models)


@pytest.mark.slow
def test_a_full_disk_does_not_start_the_larger_download(monkeypatch):
    import huggingface_hub

    asked = []
    monkeypatch.setattr(
        huggingface_hub, "hf_hub_download", lambda *a, **_: asked.append(a) or fill_with_python()
    )
    with pytest.raises(NicolError, match="no room") as caught:
        weights.gguf_file("HuggingFaceTB/SmolLM2-1.7B-Instruct")
    assert len(asked) == 1 and not isinstance(caught.value, DownloadError)


def test_a_damaged_download_is_not_kept(models):
    def build(target, scratch):
        scratch.mkdir()
        (scratch / "model.safetensors").write_bytes(WEIGHTS)
        load_file(scratch / "model.safetensors")

    with pytest.raises(NicolError, match=r"^Could not convert model .*afresh\.$"):
        stored("model", build)
    assert not files(models)


def test_parameters_that_cannot_be_written_name_their_file(tmp_path):
    (file := tmp_path / "parameters.yaml").symlink_to("/dev/full")
    with pytest.raises(NicolError, match=r"parameters\.yaml: No space left"):
        ros_arguments({"gaze": {"speed": 1.0}}, file)
