"""Retries, proxies and the kept connection, against servers of the tests' own."""

import asyncio
import contextlib
import email.utils
import time

import pytest
from aiohttp import web
from fakes import sse
from yarl import URL

from nicol_chat.llm import client, connection
from nicol_chat.llm.client import LlmClient
from nicol_chat.llm.port import LlmError, Message


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(client, "_RETRY_DELAYS", (0, 0))


def ask(*refusals, times=1):
    """The replies, and for each request its time and the port that it came from."""
    waiting, seen = list(refusals), []

    async def handle(request):
        seen.append((time.monotonic(), request.transport.get_extra_info("peername")[1]))
        if waiting:
            status, headers = waiting.pop(0)
            return web.Response(status=status, headers=headers)
        return web.Response(text=sse("Hello."), content_type="text/event-stream")

    async def run():
        async with contextlib.AsyncExitStack() as stack:
            runner = web.ServerRunner(web.Server(handle))
            await runner.setup()
            stack.push_async_callback(runner.cleanup)
            await web.TCPSite(runner, "127.0.0.1", 0).start()
            llm = LlmClient(f"http://127.0.0.1:{runner.addresses[0][1]}", "", 0.0, 50, 30)
            return [[p async for p in llm.stream([Message("user", "Hi")])] for _ in range(times)]

    return ["".join(pieces) for pieces in asyncio.run(run())], seen


@pytest.mark.parametrize("status", [429, 500, 502, 503, 504, 529])
def test_a_passing_fault_is_retried(status):
    assert ask((status, {}))[0] == ["Hello."]


@pytest.mark.slow
def test_a_retry_waits_for_as_long_as_the_server_asks():
    _, ((first, _), (second, _)) = ask((429, {"Retry-After": "1"}))
    assert second - first >= 1


def test_a_long_wait_is_refused_at_once():
    date = email.utils.formatdate(time.time() + 3600, usegmt=True)
    with pytest.raises(LlmError, match=r"asks to wait 3\d\d\d s"):
        ask((503, {"Retry-After": date}))


def test_one_connection_serves_every_turn():
    replies, seen = ask(times=3)
    assert replies == ["Hello."] * 3 and len({port for _, port in seen}) == 1


@pytest.mark.parametrize(
    ("url", "proxied"),
    [
        ("https://llm.example/v1", True),
        ("https://inside.example/v1", False),
        ("https://localhost:8000", False),
        ("https://127.0.0.2", False),
        ("https://[::1]:8000", False),
    ],
)
def test_only_hosts_beyond_loopback_go_through_the_proxy(monkeypatch, url, proxied):
    for name in ("https_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HTTPS_PROXY", "127.0.0.1:3128")
    monkeypatch.setenv("NO_PROXY", "inside.example")
    assert connection._proxy_for(URL(url)) == ("http://127.0.0.1:3128" if proxied else None)
