import pytest

from nicol_chat.llm import weights
from nicol_core.errors import NicolError
from nicol_core.models import DownloadError, stored


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NICOL_CACHE", str(tmp_path))


def test_a_failed_build_leaves_no_model_but_keeps_its_downloads():
    def fail(target, scratch):
        scratch.mkdir()
        (scratch / "download").write_text("weights")
        (target / "half").touch()
        raise DownloadError("The connection was lost.")

    with pytest.raises(NicolError, match="was lost"):
        stored("maker/model", fail)
    folder = stored("maker/model", lambda to, scratch: (scratch / "download").rename(to / "whole"))
    assert [path.name for path in folder.iterdir()] == ["whole"]
    assert stored("maker/model", fail) == folder


def test_a_published_gguf_is_taken_as_it_is(monkeypatch):
    def download(repository, names, into):
        into.mkdir()
        (into / names[0]).write_text(repository)

    monkeypatch.setattr(weights, "download", download)
    assert weights.gguf_file("HuggingFaceTB/SmolLM2-1.7B-Instruct").read_text().endswith("-GGUF")
