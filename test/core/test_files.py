"""Profiles, scenes and personas, as users write them."""

import pytest

from nicol_chat.persona import load_persona
from nicol_core.errors import NicolError
from nicol_core.files import read_yaml
from nicol_core.profiles import load_profile, write_profile
from nicol_drivers.sim.scenes import read_scene


def profile_file(tmp_path, node, settings):
    path = tmp_path / "mine.yaml"
    path.write_text(f"{node}:\n  ros__parameters:\n    {settings}\n")
    return str(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_profile_changes_only_what_it_names(tmp_path, encoding):
    path = tmp_path / "Mine.YML"
    path.write_bytes("/arms:\r\n  ros__parameters:\r\n    speed: 1 # ½\r\n".encode(encoding))
    profile = load_profile(str(path))
    assert profile == load_profile() | {"arms": load_profile()["arms"] | {"speed": 1.0}}
    assert isinstance(profile["arms"]["speed"], float)


@pytest.mark.parametrize(
    ("node", "settings", "cause"),
    [
        ("legs", "speed: 1", "no node 'legs'"),
        ("arms", "sped: 1", "no setting 'sped'; it has speed"),
        ("arms", "speed: fast", "must be a number"),
        ("objects", "vocabulary: []", "one or more"),
        ("arms", "speed: 2024-13-45", "not valid YAML"),
        ("arms", "speed: [", "line 4"),
    ],
)
def test_a_mistake_names_the_file_and_the_cause(tmp_path, node, settings, cause):
    with pytest.raises(NicolError, match=f"mine.yaml.*{cause}"):
        load_profile(profile_file(tmp_path, node, settings))


def test_a_written_profile_reads_back(tmp_path):
    profile = load_profile()
    profile["chat_manager"]["model"] = '1e3 "ü"'
    write_profile(profile, tmp_path / "all.yaml")
    assert load_profile(str(tmp_path / "all.yaml")) == profile


def test_a_file_is_found_beside_its_profile(tmp_path):
    (tmp_path / "pirate.yaml").write_text("identity: You are a pirate.")
    profile = load_profile(profile_file(tmp_path, "chat_manager", "persona: pirate.yaml"))
    persona = load_persona(profile["chat_manager"]["persona"])
    assert persona.identity == "You are a pirate."
    assert persona.rules == load_persona("default").rules


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("objects: [{name: cat, x: 0.5, y: 0}]", "no 'cat'; it has apple"),
        ("objects: [{name: Pear, x: 2, y: 0}]", "off the table"),
        ("objects: [{name: pear, x: .nan, y: 0}]", "Object 1"),
        ("objects: [{name: pear, x: 0.5, y: 0}, {name: apple, x: 0.5, y: 0}]", "same place"),
        ('objects: [{name: pear, x: 0.5, y: 0, id: "\\ud800"}]', "printable"),
        ("version: 2\nobjects: []", "version: 1"),
    ],
)
def test_a_bad_scene_is_refused(tmp_path, text, cause):
    (tmp_path / "scene.yaml").write_text(text)
    with pytest.raises(NicolError, match=f"scene.yaml.*{cause}"):
        read_scene(tmp_path / "scene.yaml")


def test_a_key_that_comes_twice_is_refused_with_its_line(tmp_path):
    (file := tmp_path / "scene.yaml").write_text("objects: [a]\nversion: 1\nobjects: [b]\n")
    with pytest.raises(NicolError, match=r"line 3.*'objects' comes twice"):
        read_yaml(file)


@pytest.mark.parametrize("model", ["SmolLM3-3B", "granite-3.3-2b", "maker/Tiny-1.5B-GGUF:Q8_0"])
def test_a_models_name_is_not_taken_for_a_file_beside_its_profile(tmp_path, model):
    assert load_profile(profile_file(tmp_path, "llm", f"model: {model}"))["llm"]["model"] == model
