"""Streams a reply from any OpenAI-compatible server."""

import asyncio
import hashlib
import json
import math
import os
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Any, NoReturn

import aiohttp
from aiohttp.http_exceptions import HttpProcessingError
from yarl import URL

from nicol_chat.llm import openings
from nicol_chat.llm.dialect import Dialect, is_overflow
from nicol_chat.llm.port import ContextError, Decision, LlmError, Message, Slot, Token
from nicol_chat.reply.parser import without_reasoning
from nicol_chat.trace import current_trace
from nicol_core.errors import NicolError

KEY_VARIABLE = "NICOL_LLM_KEY"

_RETRY_DELAYS = (0.5, 1.0)  # s
_BUSY = (429, 502, 503)
_MALFORMED = (ValueError, LookupError, TypeError)  # from reading JSON of another shape
_RIVALS = 20  # tokens; the most that vLLM gives
_READ_AT_ONCE = 16  # messages of an opening
_MAX_REPLY = 20_000  # characters, for a server that ignores max_tokens


class _AdaptedError(LlmError):
    """The request was refused for its form, and the next will be put differently."""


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
        self,
        url: str,
        model: str,
        temperature: float,
        max_tokens: int,
        timeout: float,
        own_server: bool = False,
    ) -> None:
        base = check_url(url)
        path = base.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        self._url = base.with_path(f"{path}/chat/completions", keep_query=True)
        self._server = f"The LLM at {base.origin()}"
        self._models = base.with_path(f"{path}/models", keep_query=True)
        self._options = {"stream": True, "temperature": temperature, "max_tokens": max_tokens}
        self._model = {"model": model} if model else {}
        self._timeout = timeout
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        self._headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        self._dialect = Dialect()
        self._own_server = own_server

    async def stream(
        self,
        messages: Sequence[Message],
        max_tokens: int | None = None,
        grammar: str = "",
        temperature: float | None = None,
    ) -> AsyncGenerator[str, None]:
        """The reply's text, piece by piece. Raises LlmError if it cannot be had to its end."""
        options = self._options | ({"max_tokens": max_tokens} if max_tokens else {})
        options |= {} if temperature is None else {"temperature": temperature}
        mark = current_trace().mark
        mark("asked")
        options |= await self._slot(Slot.TALK)
        async with self._answer(messages, grammar, options) as response:
            async for text, _ in self._pieces(response):
                if text:
                    mark("first_token")
                yield text

    async def decide(
        self, messages: Sequence[Message], grammar: str, slot: Slot, temperature: float = 0.0
    ) -> Decision:
        await self._identify()
        options = self._options | {"temperature": temperature} | await self._slot(slot)
        if self._dialect.gives_odds:
            options |= {"logprobs": True, "top_logprobs": _RIVALS}
        current_trace().mark("asked")
        async with self._answer(messages, grammar, options) as response:
            pieces = [piece async for piece in self._pieces(response)]
        text = without_reasoning("".join(text for text, _ in pieces)).strip()
        return Decision(text, [token for _, tokens in pieces for token in tokens])

    async def read_ahead(self, messages: Sequence[Message], slot: Slot = Slot.TALK) -> None:
        chosen = await self._slot(slot)
        # The opening of a reply would be read for nothing.
        options = {
            "max_tokens": 1,
            **chosen,
            **({"add_generation_prompt": False} if chosen else {}),
        }
        async with self._answer(messages, "", options) as response:
            await response.read()

    async def read_opening(
        self, messages: Sequence[Message], store: bool, slot: Slot = Slot.TALK
    ) -> None:
        name = hashlib.sha256(repr(messages).encode()).hexdigest()[:16]
        if not await self._slot(slot) or await self._restore(name, slot):
            return
        # In parts, since two cores may take longer for all of it than the server may stay silent.
        for end in range(len(messages) % _READ_AT_ONCE, len(messages), _READ_AT_ONCE):
            if end > 1:
                await self.read_ahead(messages[:end], slot)
        await self.read_ahead(messages, slot)
        if store:
            await self._transfer("save", name, slot)

    async def _restore(self, name: str, slot: Slot) -> bool:
        """llama.cpp prints two errors when asked for a file that it does not have."""
        with suppress(aiohttp.ClientError, HttpProcessingError, TimeoutError, *_MALFORMED):
            async with self._get(self._url.with_path("/props")) as response:
                if openings.is_missing(Path((await response.json())["model_path"]), name):
                    return False
        return await self._transfer("restore", name, slot)

    async def _transfer(self, action: str, name: str, slot: Slot) -> bool:
        """Between llama.cpp's cache and a file. Whether it worked; if not, only time is lost."""
        url = self._url.with_path(f"/slots/{slot.value}").with_query(action=action)
        try:
            async with (
                aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(self._timeout)) as session,
                session.post(url, json={"filename": name}, headers=self._headers) as response,
            ):
                return response.status == 200
        except (aiohttp.ClientError, TimeoutError):
            return False

    async def _slot(self, slot: Slot) -> dict[str, int]:
        """Left to choose, llama.cpp takes another slot while a cancelled reply holds this one.

        It then reads the whole prompt again.
        """
        if not self._own_server:
            return {}
        await self._identify()
        return {"id_slot": slot.value} if self._dialect.maker == "llamacpp" else {}

    async def _identify(self) -> None:
        """Asks until a server answers; one that will not say is taken for a plain one."""
        if self._dialect.maker is None:
            self._dialect.maker = await self._maker()

    async def _maker(self) -> str | None:
        """None if the server does not answer now."""
        try:
            async with self._get(self._models) as response:
                if response.status not in _BUSY:
                    return str((await response.json())["data"][0]["owned_by"])
        except (aiohttp.ClientConnectorError, TimeoutError):
            pass
        except (aiohttp.ClientError, HttpProcessingError, *_MALFORMED):
            return ""
        return None

    @asynccontextmanager
    async def _get(self, url: URL) -> AsyncIterator[aiohttp.ClientResponse]:
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=3)) as session,
            session.get(url, headers=self._headers) as response,
        ):
            yield response

    @asynccontextmanager
    async def _answer(
        self, messages: Sequence[Message], grammar: str, options: dict[str, Any]
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        """A response with status 200. Nothing is asked again once one has begun."""
        delays = iter(_RETRY_DELAYS)
        async with AsyncExitStack() as stack:
            while True:
                if grammar:
                    await self._identify()
                request = self._dialect.request(messages, grammar, self._model | options)
                try:
                    response = await stack.enter_async_context(self._post(request))
                    break
                except _AdaptedError:
                    if request == self._dialect.request(messages, grammar, self._model | options):
                        grammar = ""
                except _BusyError:
                    if (delay := next(delays, None)) is None:
                        raise
                    await asyncio.sleep(delay)
            yield response

    @asynccontextmanager
    async def _post(self, request: dict[str, Any]) -> AsyncIterator[aiohttp.ClientResponse]:
        current_trace().note_request(request)
        timeout = aiohttp.ClientTimeout(sock_connect=5, sock_read=self._timeout)
        try:
            async with (
                aiohttp.ClientSession(timeout=timeout) as session,
                session.post(self._url, json=request, headers=self._headers) as response,
            ):
                if response.status != 200:
                    self._refused(request, response.status, await response.content.read(8192))
                yield response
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

    def _refused(self, request: dict[str, Any], status: int, body: bytes) -> NoReturn:
        refusal = body.decode(errors="replace")
        message = f"{self._server} answered {status}: {self._detail(body)}"
        if status in _BUSY:
            raise _BusyError(message)
        if is_overflow(refusal):
            raise ContextError(message)
        raise (_AdaptedError if self._dialect.adapt(request, status, refusal) else LlmError)(
            message
        )

    async def _pieces(
        self, response: aiohttp.ClientResponse
    ) -> AsyncGenerator[tuple[str, list[Token]], None]:
        """Each with its tokens, if the server tells of them."""
        if response.content_type == "application/json":  # It does not stream.
            data = await response.read()
            yield self._choice(data)[0][:_MAX_REPLY], _tokens(data)
            return
        clock = asyncio.get_running_loop().time
        length, finished, heard = 0, False, clock()
        async for line in response.content:
            if clock() - heard > self._timeout:  # Comments and empty chunks are no answer.
                raise TimeoutError
            field, _, data = line.strip().partition(b":")
            if field not in (b"data", b"error") or not data:
                continue
            if data.strip() == b"[DONE]":
                return
            text, last = self._choice(data)
            length, finished = length + len(text), finished or last
            if length > _MAX_REPLY:
                raise LlmError(f"{self._server} sent over {_MAX_REPLY:,} characters.")
            yield text, _tokens(data)
            heard = clock() if text or b'"reasoning' in data else heard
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
        kind = ContextError if is_overflow(data.decode(errors="replace")) else LlmError
        raise kind(f"{self._server} reported: {self._detail(data)}")

    def _detail(self, data: bytes) -> str:
        text = " ".join(data.decode(errors="replace").split())
        escaped = json.dumps(self._key)[1:-1]
        for form in filter(None, (escaped.replace("/", "\\/"), escaped, self._key)):
            text = text.replace(form, "***")
        return text[:300]


def _tokens(data: bytes) -> list[Token]:
    def chances(entries: Sequence[dict[str, Any]]) -> dict[str, float]:
        return {each["token"]: math.exp(each["logprob"]) for each in entries}

    try:
        entries = json.loads(data)["choices"][0]["logprobs"]["content"]
        return [
            Token(each["token"], math.exp(each["logprob"]), chances(each.get("top_logprobs", ())))
            for each in entries
        ]
    except _MALFORMED:
        return []
