"""Which nodes start, where, and with what."""

import contextlib
import socket
import stat
from pathlib import Path

import pytest
import yaml

from nicol_app.start import graph, llm
from nicol_app.start.domain import own_domain
from nicol_app.start.layout import NodeLayout, read_names, read_namespace
from nicol_app.start.models import prepare_models
from nicol_app.start.options import read_layout
from nicol_core.errors import NicolError
from nicol_core.profiles import load_profile

SIGHT = ("objects", "people")


@pytest.fixture(autouse=True)
def fetched(monkeypatch, tmp_path):
    """The nodes whose models were asked for."""
    nodes = []
    monkeypatch.setenv("NICOL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(graph, "prepare_models", lambda _, names: nodes.extend(names))
    monkeypatch.setattr(llm, "gguf_file", lambda _: nodes.append("gguf") or "model.gguf")
    return nodes


@pytest.fixture
def profile():
    profile = load_profile()
    profile["console"]["port"] = 0
    return profile


def started(profile, folder, body="sim", **layout):
    return {
        each.name: each for each in graph.robot_graph(body, profile, folder, NodeLayout(**layout))
    }


def test_remote_nodes_are_waited_for_and_absent_ones_are_not(profile, tmp_path, fetched):
    nodes = started(profile, tmp_path, remote=SIGHT, without=("asr",), namespace="/lab/a")
    assert not {*SIGHT, "asr"} & {*nodes, *fetched}
    assert profile["console"]["nodes"] == [*nodes, *SIGHT]
    assert set(profile["chat_manager"]["wait_for"]) == {*nodes, *SIGHT} - {"chat_manager"}
    assert all("__ns:=/lab/a" in each.command for each in nodes.values())
    assert all("NICOL_RUN" in each.environment for each in nodes.values())


@pytest.mark.parametrize("body", ["sim", "nicol", "ros2_control"])
def test_a_machine_for_perception_needs_no_robot_port_or_device(profile, tmp_path, fetched, body):
    profile["sound"]["speaker"], profile["eye"]["source"] = "tuba", "/dev/absent"
    with socket.create_server(("127.0.0.1", 0)) as taken:
        profile["console"]["port"] = profile["nicol"]["port"] = taken.getsockname()[1]
        nodes = started(profile, tmp_path, body, only=SIGHT)
    assert tuple(nodes) == tuple(fetched) == SIGHT
    assert ("NICOL_URDF" in nodes["objects"].environment) == (body != "sim")


def test_nodes_without_a_model_fetch_none(profile, tmp_path):
    prepare_models(profile, ["sim", "console", "arms", "chat_manager"])
    assert not (tmp_path / "cache").exists()


def test_a_chat_manager_and_a_server_that_start_apart_find_each_other(tmp_path, monkeypatch):
    monkeypatch.setenv("NICOL_DATA", str(tmp_path / "data"))
    monkeypatch.setattr(llm, "free_port", lambda address, port, setting: port)
    ours, theirs = load_profile(), load_profile()
    (server,) = started(theirs, tmp_path, only=("llm",)).values()
    (client,) = started(ours, tmp_path, only=("chat_manager",)).values()
    assert ours["chat_manager"]["llm"] == f"http://127.0.0.1:{theirs['llm']['port']}/v1"
    assert server.environment["NICOL_LLM_KEY"] == client.environment["NICOL_LLM_KEY"] != ""
    assert [stat.S_IMODE(key.stat().st_mode) for key in (tmp_path / "data").iterdir()] == [0o600]
    file = server.command[server.command.index("--params-file") + 1]
    with Path(file).open() as written:
        assert yaml.safe_load(written)["/**/llm"]["ros__parameters"]["model"] == "model.gguf"


@pytest.mark.parametrize(
    ("changes", "plan"),
    [
        ({}, "first"),
        ({"plan": "inline"}, "inline"),
        ({"hints": False}, "auto"),
        ({"grammar": False}, "auto"),
        ({"llm": "http://127.0.0.1/v1"}, "auto"),
        ({"llm": "http://127.0.0.1/v1", "plan": "first"}, "first"),
    ],
)
def test_unless_told_otherwise_only_the_local_model_plans_first(profile, tmp_path, changes, plan):
    profile["chat_manager"] |= changes
    started(profile, tmp_path, only=("chat_manager",))
    assert profile["chat_manager"]["plan"] == plan


def test_another_server_is_not_given_our_key(profile, tmp_path):
    profile["chat_manager"]["llm"] = "http://127.0.0.1/v1"
    (client,) = started(profile, tmp_path, only=("chat_manager",)).values()
    assert "NICOL_LLM_KEY" not in client.environment


def test_the_llms_port_in_use_is_refused_before_its_model_is_fetched(profile, tmp_path, fetched):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        profile["llm"]["port"] = taken.getsockname()[1]
        with pytest.raises(NicolError, match=r"in use.*llm\.port"):
            started(profile, tmp_path, only=("llm",))
    assert not fetched


@pytest.mark.parametrize(
    ("body", "layout", "cause"),
    [
        ("sim", {"without": ("arm",)}, "no node 'arm'; it has sim, "),
        ("avatar", {"remote": ("objects",)}, "no node 'objects'"),
        ("sim", {"only": ("face",), "remote": ("face",)}, "just one"),
        ("sim", {"only": ("sound",)}, "only with a microphone"),
        ("sim", {"without": tuple(graph.node_names("sim"))}, "No node"),
    ],
)
def test_a_layout_that_cannot_be_is_refused(profile, tmp_path, body, layout, cause):
    with pytest.raises(NicolError, match=cause):
        started(profile, tmp_path, body, **layout)


def test_names_as_people_type_them():
    assert read_names(" objects, people,objects,") == SIGHT
    assert [read_namespace(text) for text in ("lab/a_1/", "/lab", "/")] == ["/lab/a_1", "/lab", ""]
    for text in ("1st", "a//b", "a-b", "../a", "ä", "a" * 201):
        with pytest.raises(NicolError, match="not a ROS namespace"):
            read_namespace(text)


def test_ros2_control_has_one_namespace_whichever_way_it_is_named(profile):
    assert read_layout("ros2_control", profile, {}).namespace == "/nicol_chat"
    assert read_layout("ros2_control", profile, {"namespace": "/lab"}).namespace == "/lab"
    assert profile["ros2_control"]["namespace"] == "/lab"


@pytest.mark.parametrize(
    ("first", "second", "refused"),
    [
        (NodeLayout(), NodeLayout(), "A robot already runs on"),
        (NodeLayout("/a"), NodeLayout("/a", without=("sim",)), "already runs in /a on"),
        (NodeLayout(), NodeLayout(only=("face",)), "The face node already runs"),
        (NodeLayout("/a"), NodeLayout("/b"), None),
        (NodeLayout(remote=SIGHT), NodeLayout(only=SIGHT), None),
    ],
)
def test_no_node_runs_twice_in_a_namespace(first, second, refused):
    outcome = pytest.raises(NicolError, match=refused) if refused else contextlib.nullcontext()
    with own_domain(first), outcome, own_domain(second):
        pass
    with own_domain(second) as folder:
        assert folder.is_dir()
