import asyncio
import itertools
import socket

import pytest
from fakes import sse

from nicol_chat.llm import client
from nicol_chat.llm.client import LlmClient, LlmError
from nicol_chat.prompt import Message

STREAM, JSON = "text/event-stream", "application/json"


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(client, "_RETRY_DELAYS", (0, 0))


def ask(url, timeout=30):
    async def collect():
        llm = LlmClient(url, "some-model", 0.0, 50, timeout)
        return "".join([piece async for piece in llm.stream([Message("user", "Hi")])])

    return asyncio.run(collect())


@pytest.mark.parametrize("ending", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_the_base_url_may_be_written_as_people_write_it(llm_server, ending):
    assert ask(llm_server.url.removesuffix("/v1") + ending) == "Hello."
    assert llm_server.requests[0]["path"] == "/v1/chat/completions"
    assert llm_server.requests[0]["model"] == "some-model"


def test_only_content_is_taken_from_the_stream(llm_server):
    noise = (
        ': ping\r\n\r\ndata: {"choices": []}\n\ndata:{"choices":[{"delta":{"reasoning":"x"}}]}\n\n'
    )
    llm_server.raw = [(200, STREAM, noise + sse("Grü", None, "ße"))]
    assert ask(llm_server.url) == "Grüße"


def test_a_server_that_does_not_stream_works(llm_server):
    llm_server.raw = [(200, JSON, '{"choices": [{"message": {"content": "Whole."}}]}')]
    assert ask(llm_server.url) == "Whole."


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((200, STREAM, sse("Half", end="")), "broke off"),
        ((200, STREAM, sse(end='data: {"error": {"message": "no memory"}}\n\n')), "no memory"),
        ((200, JSON, '{"error": "no model"}'), "no model"),
        ((200, STREAM, "data: [1]\n\n"), "reported"),
        ((200, STREAM, sse(*["x" * 1000] * 30)), "20,000"),
        ((404, "text/plain", "not here"), "404: not here"),
    ],
)
def test_a_bad_answer_is_an_error_that_names_the_cause(llm_server, answer, cause):
    llm_server.raw = [answer]
    with pytest.raises(LlmError, match=cause):
        ask(llm_server.url)
    assert len(llm_server.requests) == 1


def test_a_busy_server_is_asked_three_times(llm_server):
    llm_server.raw = [(503, JSON, "{}"), (429, JSON, "{}")]
    assert ask(llm_server.url) == "Hello."
    llm_server.raw = [(503, JSON, "{}")] * 3
    with pytest.raises(LlmError, match="503"):
        ask(llm_server.url)


def test_an_absent_or_silent_server_is_named(dead_url):
    with pytest.raises(LlmError, match="cannot be reached: Connection refused"):
        ask(dead_url)
    with socket.create_server(("127.0.0.1", 0)) as mute, pytest.raises(LlmError, match="silent"):
        ask(f"http://127.0.0.1:{mute.getsockname()[1]}", timeout=0.2)


def test_the_key_is_sent_but_never_shown(llm_server, monkeypatch):
    monkeypatch.setenv("NICOL_LLM_KEY", "sk-secret")
    llm_server.raw = [(401, JSON, '{"error": "sk-secret is wrong"}')]
    with pytest.raises(LlmError, match="is wrong") as caught:
        ask(llm_server.url)
    assert llm_server.keys == ["Bearer sk-secret"] and "sk-secret" not in str(caught.value)


def test_keep_alive_comments_do_not_put_off_the_timeout(llm_server):
    llm_server.raw = [(200, STREAM, itertools.repeat(": ping\n\n"))]
    with pytest.raises(LlmError, match="silent"):
        ask(llm_server.url, timeout=0.3)
