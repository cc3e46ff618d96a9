"""Streams a reply from any OpenAI-compatible server."""

import asyncio
import json
import os
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import asdict
from typing import Any

import aiohttp
from aiohttp.http_exceptions import HttpProcessingError
from yarl import URL

from nicol_chat.prompt import Message
from nicol_core.errors import NicolError

KEY_VARIABLE = "NICOL_LLM_KEY"

_RETRY_DELAYS = (0.5, 1.0)  # s
_BUSY = (429, 502, 503)
_MAX_REPLY = 20_000  # characters, for a server that ignores max_tokens


class LlmError(NicolError):
    """The server gave no whole answer."""


class _BusyError(LlmError):
    """Nothing was answered yet, and asking again may help."""


def check_url(url: str) -> URL:
    try:
        parsed = URL(url.strip())
    except ValueError:
        parsed = URL()
    if parsed.scheme not in ("http", "https") or not parsed.host:
        raise NicolError("The LLM's address must be a URL such as http://localhost:11434/v1.")
    if parsed.user or parsed.password:
        raise NicolError(f"Give the LLM's key in {KEY_VARIABLE}, not in its URL.")
    return parsed


class LlmClient:
    def __init__(
        self, url: str, model: str, temperature: float, max_tokens: int, timeout: float
    ) -> None:
        base = check_url(url)
        path = base.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        self._url = base.with_path(f"{path}/chat/completions", keep_query=True)
        self._server = f"The LLM at {base.origin()}"
        self._options = {"stream": True, "temperature": temperature, "max_tokens": max_tokens}
        self._model = {"model": model} if model else {}
        self._timeout = timeout
        self._key = os.environ.get(KEY_VARIABLE, "").strip()

    async def stream(
        self, messages: Sequence[Message], max_tokens: int | None = None
    ) -> AsyncGenerator[str, None]:
        """The reply's text, piece by piece. Raises LlmError if it cannot be had to its end."""
        request = {"messages": [asdict(each) for each in messages], **self._model, **self._options}
        if max_tokens:
            request["max_tokens"] = max_tokens
        for delay in (*_RETRY_DELAYS, None):
            try:
                async with aclosing(self._post(request)) as pieces:
                    async for piece in pieces:
                        yield piece
                return
            except _BusyError:
                if delay is None:
                    raise
                await asyncio.sleep(delay)

    async def _post(self, request: dict[str, Any]) -> AsyncGenerator[str, None]:
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        timeout = aiohttp.ClientTimeout(sock_connect=5, sock_read=self._timeout)
        try:
            async with (
                aiohttp.ClientSession(timeout=timeout) as session,
                session.post(self._url, json=request, headers=headers) as response,
            ):
                if response.status != 200:
                    detail = self._detail(await response.content.read(4096))
                    kind = _BusyError if response.status in _BUSY else LlmError
                    raise kind(f"{self._server} answered {response.status}: {detail}")
                if response.content_type == "application/json":  # It does not stream.
                    yield self._choice(await response.read())[0][:_MAX_REPLY]
                    return
                async for text in self._deltas(response):
                    yield text
        except aiohttp.ClientConnectorError as error:
            refused = isinstance(error.os_error, ConnectionRefusedError)
            reason = "Connection refused" if refused else error.strerror
            raise _BusyError(f"{self._server} cannot be reached: {reason}.") from None
        except aiohttp.ConnectionTimeoutError:
            raise LlmError(f"{self._server} cannot be reached: no connection in 5 s.") from None
        except TimeoutError:
            raise LlmError(f"{self._server} was silent for {self._timeout:g} s.") from None
        except (aiohttp.ClientError, HttpProcessingError, ValueError) as error:
            name = type(error).__name__
            raise LlmError(f"{self._server} broke off its answer ({name}).") from None

    async def _deltas(self, response: aiohttp.ClientResponse) -> AsyncGenerator[str, None]:
        clock = asyncio.get_running_loop().time
        length, finished, heard = 0, False, clock()
        async for line in response.content:
            field, _, data = line.strip().partition(b":")
            if field not in (b"data", b"error") or not data:
                if clock() - heard > self._timeout:  # Keep-alive comments are no answer.
                    raise TimeoutError
                continue
            if data.strip() == b"[DONE]":
                return
            text, last = self._choice(data)
            length, finished = length + len(text), finished or last
            if length > _MAX_REPLY:
                raise LlmError(f"{self._server} sent over {_MAX_REPLY:,} characters.")
            yield text
            heard = clock()
        if not finished:
            raise LlmError(f"{self._server} broke off its answer.")

    def _choice(self, data: bytes) -> tuple[str, bool]:
        """The text in one JSON object of the answer, and whether it is the last."""
        try:
            body = json.loads(data)
            if not body.get("error") and not body.get("message"):
                choice = (body.get("choices") or [{}])[0]
                text = (choice.get("delta") or choice.get("message") or {}).get("content") or ""
                if isinstance(text, str):
                    return text, bool(choice.get("finish_reason"))
        except (ValueError, AttributeError, LookupError, TypeError):
            pass
        raise LlmError(f"{self._server} reported: {self._detail(data)}")

    def _detail(self, data: bytes) -> str:
        text = " ".join(data.decode(errors="replace").split())
        return (text.replace(self._key, "***") if self._key else text)[:300]
