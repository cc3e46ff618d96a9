import asyncio
import os

import pytest

from nicol_chat.llm.client import LlmClient
from nicol_chat.llm.port import Message, Slot
from nicol_chat.llm.prefixes import prepared_folder

RESTORE, READ, SAVE = "/slots/0?action=restore", "/v1/chat/completions", "/slots/0?action=save"


@pytest.fixture
def models(tmp_path, monkeypatch):
    monkeypatch.setenv("NICOL_CACHE", str(tmp_path / "cache"))
    files = [tmp_path / "one.gguf", tmp_path / "other.gguf"]
    for file in files:
        file.touch()
    return files


def start(server, model, store=True, slot=Slot.TALK, messages=1):
    """What the server is asked for."""
    server.maker, server.props, server.requests = "llamacpp", {"model_path": str(model)}, []
    llm = LlmClient(server.url, "", 0.0, 50, 30, own_server=True)
    asyncio.run(llm.read_opening([Message("user", "Hello.")] * messages, store, slot))
    return [request["path"] for request in server.requests]


def test_only_an_opening_that_this_model_has_stored_is_asked_for(llm_server, models):
    folders = [prepared_folder(model) for model in models]
    assert start(llm_server, models[0], store=False) == [READ]
    assert start(llm_server, models[0]) == [READ, SAVE]
    (folders[0] / llm_server.requests[-1]["filename"]).touch()
    assert start(llm_server, models[0]) == [RESTORE]
    assert start(llm_server, models[1]) == [READ, SAVE]


def test_a_server_whose_files_cannot_be_seen_is_asked_and_a_refusal_made_good(llm_server, models):
    llm_server.raw = [(400, "application/json", "{}")]
    assert start(llm_server, "/elsewhere/model.gguf") == [RESTORE, READ, SAVE]


def test_a_long_opening_is_read_in_parts_and_saved_once_from_its_own_slot(llm_server, models):
    prepared_folder(models[0])
    asked = start(llm_server, models[0], slot=Slot.PLAN, messages=40)
    assert asked == [READ, READ, READ, "/slots/1?action=save"]
    read = llm_server.requests[:-1]
    assert [str(request["messages"]).count("Hello.") for request in read] == [8, 24, 40]
    assert {request["id_slot"] for request in read} == {1}


def test_the_ten_newest_of_all_models_are_kept(models):
    folders = [prepared_folder(model) for model in models]
    for age in range(12):
        (file := folders[age % 2] / str(age)).touch()
        os.utime(file, (1000 - age, 1000 - age))
    prepared_folder(models[0])
    assert sorted(int(file.name) for file in folders[0].parent.glob("*/*")) == list(range(10))
