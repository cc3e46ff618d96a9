import pytest

from nicol_app.start.llm import talking_profile, use_local_llm
from nicol_chat.llm import convert, weights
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


class Hub:
    """Every repository has `files`, each of which holds its own address."""

    def __init__(self):
        self.files, self.fetched = ["README.md", "model.safetensors"], []

    def download(self, repository, names, into):
        for name in names:
            (into / name).parent.mkdir(parents=True, exist_ok=True)
            (into / name).write_text(f"{repository}/{name}")
            self.fetched.append(name)


@pytest.fixture
def hub(monkeypatch):
    def converted(source, target):
        target.write_text(min(source.glob("*.safetensors")).read_text())

    hub = Hub()
    monkeypatch.setattr(weights, "files_of", lambda _: hub.files)
    monkeypatch.setattr("nicol_core.models.files_of", lambda _: hub.files)
    monkeypatch.setattr(weights, "download", hub.download)
    monkeypatch.setattr(convert, "convert", converted)
    return hub


def test_a_published_gguf_is_taken_as_it_is(hub):
    assert "-GGUF/" in weights.gguf_file("HuggingFaceTB/SmolLM2-1.7B-Instruct").read_text()


@pytest.mark.parametrize(
    ("name", "repository"),
    [
        ("SmolLM3-3B", "HuggingFaceTB/SmolLM3-3B"),
        ("smollm3-3b", "HuggingFaceTB/SmolLM3-3B"),
        ("granite-3.3-2b", "ibm-granite/granite-3.3-2b-instruct"),
        ("HuggingFaceTB/SmolLM2-135M-Instruct", "HuggingFaceTB/SmolLM2-135M-Instruct"),
    ],
)
def test_a_model_that_we_know_is_converted_once_from_all_its_shards(hub, name, repository):
    shards = [f"model-0000{number}-of-00002.safetensors" for number in (1, 2)]
    hub.files = [*shards, "onnx/model.safetensors", "README.md"]
    assert weights.gguf_file(name).read_text() == f"{repository}/{shards[0]}"
    assert weights.gguf_file(repository) == weights.gguf_file(name)
    assert [each for each in hub.fetched if not each.endswith(".json")] == shards


@pytest.mark.parametrize(
    ("wanted", "kinds", "chosen"),
    [
        ("", ["F16", "Q8_0", "Q4_K_M", "Q4_0_4_8", "Q4_0"], "Q4_0"),
        ("", ["F16", "Q8_0", "Q4_K_M"], "Q4_K_M"),
        ("", ["IQ2_XS"], "IQ2_XS"),
        (":q8_0", ["Q4_0", "Q8_0"], "Q8_0"),
        (":F16", ["BF16", "F16", "Q4_0"], "F16"),
        (":tiny-Q8_0.gguf", ["Q4_0", "Q8_0"], "Q8_0"),
    ],
)
def test_of_a_gguf_repository_one_quantisation_is_fetched_once(hub, wanted, kinds, chosen):
    hub.files += ["mmproj-Q4_0.gguf", *(f"tiny-{kind}.gguf" for kind in kinds)]
    for _ in range(2):
        file = weights.gguf_file(f"maker/Tiny-GGUF{wanted}")
        assert file.read_text() == f"maker/Tiny-GGUF/tiny-{chosen}.gguf"
    assert len(hub.fetched) == 1


def test_two_quantisations_are_stored_side_by_side(hub):
    hub.files = ["tiny-Q4_0.gguf", "tiny-Q8_0.gguf"]
    files = [weights.gguf_file(f"maker/tiny{wanted}") for wanted in ("", ":Q8_0")]
    assert [file.name for file in files if file.is_file()] == hub.files


def test_the_parts_of_a_split_file_lie_beside_its_first(hub):
    parts = [f"big-Q4_K_M-0000{number}-of-00003.gguf" for number in (1, 2, 3)]
    hub.files = [*(f"Q4_K_M/{part}" for part in reversed(parts)), "big-Q8_0-00001-of-00001.gguf"]
    file = weights.gguf_file("maker/big")
    assert file.name == parts[0] and sorted(each.name for each in file.parent.iterdir()) == parts


@pytest.mark.parametrize(
    ("model", "files", "words"),
    [
        ("maker/tiny", ["model.safetensors"], "maker/tiny holds no GGUF file"),
        ("maker/tiny:Q2_K", ["a-Q4_0.gguf"], "Choose a file as maker/tiny:.* It has a-Q4_0.gguf"),
        ("maker/tiny", ["a-F16.gguf", "a-IQ1.gguf"], "It has a-F16.gguf, a-IQ1.gguf"),
        ("llama3:8b", [], "Cannot run the model 'llama3:8b' locally.*--llm"),
        ("../tiny", [], "Cannot run"),
        ("models/absent.gguf", [], "There is no model file /.*/models/absent.gguf"),
    ],
)
def test_a_model_that_cannot_be_had_says_what_to_give(hub, model, files, words):
    hub.files = files
    with pytest.raises(NicolError, match=words):
        weights.gguf_file(model)
    assert not hub.fetched


def test_a_file_is_used_where_it_lies(hub, tmp_path):
    (file := tmp_path / "Mine.GGUF").touch()
    assert weights.gguf_file(str(file)) == file and not hub.fetched


def test_a_stored_model_whose_file_is_gone_names_its_folder(hub):
    (file := weights.gguf_file("SmolLM3-3B")).unlink()
    with pytest.raises(NicolError, match=f"{file.parent.name} is damaged. Delete it"):
        weights.gguf_file("SmolLM3-3B")


@pytest.mark.parametrize(("name", "plan"), [("default", "first"), ("paper", "auto")])
def test_the_default_model_is_found_through_a_profile(hub, name, plan):
    profile = talking_profile(name, None, None)
    use_local_llm(profile)
    assert profile["llm"]["model"] == str(weights.gguf_file("SmolLM3-3B"))
    assert profile["chat_manager"]["plan"] == plan
