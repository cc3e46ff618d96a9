"""Streams a reply from any OpenAI-compatible server."""

import asyncio
import hashlib
import json
import os
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import (
    AbstractAsyncContextManager,
    AsyncExitStack,
    aclosing,
    asynccontextmanager,
    suppress,
)
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

import aiohttp
from aiohttp.http_exceptions import HttpProcessingError
from yarl import URL

from nicol_chat.llm import prefixes
from nicol_chat.llm.connection import Connection, retry_after
from nicol_chat.llm.dialect import Dialect, is_overflow
from nicol_chat.llm.pieces import MALFORMED, Piece, read_piece
from nicol_chat.llm.port import ContextError, Decision, LlmError, Message, Slot
from nicol_chat.llm.reasoning import ReasoningFilter
from nicol_chat.trace import current_trace
from nicol_core.errors import NicolError

KEY_VARIABLE = "NICOL_LLM_KEY"

_RETRY_DELAYS = (0.5, 1.0)  # s
_LONGEST_RETRY = 30.0  # s that a server may ask us to wait
_BUSY = (429, 502, 503, 504, 529)
_RIVALS = 20  # tokens; the most that vLLM gives
_READ_AT_ONCE = 16  # messages of an opening
_MAX_REPLY = 20_000  # characters, for a server that ignores max_tokens
_REASONING_TOKENS = 4000  # beside max_tokens, for a model that reasons
_MAX_REASONING = 40_000  # characters
_LAST_BYTES = 0.2  # s for the end of the body, without which the connection cannot be used again


class _AdaptedError(LlmError):
    """The request was refused for its form, and the next will be put differently."""


class _BusyError(LlmError):
    """Nothing was answered yet, and asking again may help."""

    def __init__(self, message: str, wait: float = 0.0) -> None:
        super().__init__(message)
        self.wait = wait  # s, at least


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
        key: str = "",
    ) -> None:
        base = check_url(url)
        path = base.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        self._url = base.with_path(f"{path}/chat/completions", keep_query=True)
        self._server = f"The LLM at {base.origin()}"
        self._models = base.with_path(f"{path}/models", keep_query=True)
        self._options = {"stream": True, "temperature": temperature, "max_tokens": max_tokens}
        self._model = {"model": model} if model else {}
        self._timeout = timeout
        self._key = key or os.environ.get(KEY_VARIABLE, "").strip()
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        self._connection = Connection(base, headers)
        self._dialect = Dialect()
        self._own_server = own_server
        self._reasons = False  # The model has been seen to.
        # Whether its template may open the reasoning. None until a whole reply has shown that.
        self._opens_reasoning: bool | None = None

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
        async with aclosing(self._reply(messages, grammar, options, bool(max_tokens))) as pieces:
            async for piece in pieces:
                if piece.text:
                    mark("first_token")
                    yield piece.text

    async def decide(
        self, messages: Sequence[Message], grammar: str, slot: Slot, temperature: float = 0.0
    ) -> Decision:
        await self._identify()
        options = self._options | {"temperature": temperature} | await self._slot(slot)
        if self._dialect.gives_odds:
            options |= {"logprobs": True, "top_logprobs": _RIVALS}
        current_trace().mark("asked")
        pieces = [piece async for piece in self._reply(messages, grammar, options)]
        text = "".join(piece.text for piece in pieces).strip()
        return Decision(text, [token for piece in pieces for token in piece.tokens])

    async def model_names(self) -> list[str]:
        """The server's models; empty if it does not tell."""
        with suppress(aiohttp.ClientError, HttpProcessingError, TimeoutError, *MALFORMED):
            async with self._get(self._models) as response:
                return [str(each["id"]) for each in (await response.json())["data"]]
        return []

    async def _reply(
        self,
        messages: Sequence[Message],
        grammar: str,
        options: dict[str, Any],
        may_lack: bool = False,
    ) -> AsyncGenerator[Piece, None]:
        """Stream the reply without its reasoning.

        If that has used up the tokens, it is asked for again with more.

        With `may_lack`, an answer that is cut off before it has begun is left at that.
        """
        for room in [_REASONING_TOKENS] if self._reasons else [0, _REASONING_TOKENS]:
            # Our own llama.cpp separates any reasoning from the answer.
            wary = self._opens_reasoning is not False and not await self._slot(Slot.TALK)
            reasoning, finish, answered = ReasoningFilter(wary), "", False
            roomy = options | {"max_tokens": options["max_tokens"] + room}
            most_characters = _MAX_REPLY + (_MAX_REASONING if room else 0)
            async with self._answer(messages, grammar, roomy) as response:
                async for piece in self._pieces(response, most_characters):
                    self._count(piece)
                    if piece.reasons:
                        reasoning.note_separate_reasoning()
                    text, finish = reasoning.feed(piece.text), piece.finish or finish
                    answered |= bool(text.strip())
                    self._learn(reasoning, whole=False)
                    yield Piece(text, piece.tokens)
            rest = reasoning.finish(cut_off=finish in ("length", "content_filter"))
            self._learn(reasoning, whole=finish != "length" and bool(answered or rest.strip()))
            yield Piece(rest)
            if finish == "content_filter":
                raise LlmError(f"{self._server} withheld its answer by its content filter.")
            if answered or rest.strip() or finish != "length" or may_lack:
                return
        raise LlmError(f"{self._server} used up its tokens before it answered; raise max_tokens.")

    def _count(self, piece: Piece) -> None:
        (trace := current_trace()).count(piece.work)
        if piece.text and self._own_server and not trace.has_words:
            trace.count({"before_speech": 1})

    def _learn(self, reasoning: ReasoningFilter, whole: bool) -> None:
        self._reasons |= reasoning.reasoned
        if reasoning.began_inside:
            self._opens_reasoning = True
        elif whole and self._opens_reasoning is None:
            self._opens_reasoning = False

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
        with suppress(aiohttp.ClientError, HttpProcessingError, TimeoutError, *MALFORMED):
            async with self._get(self._url.with_path("/props")) as response:
                if prefixes.is_missing(Path((await response.json())["model_path"]), name):
                    return False
        return await self._transfer("restore", name, slot)

    async def _transfer(self, action: str, name: str, slot: Slot) -> bool:
        """Copy between llama.cpp's cache and a file.

        Returns whether it worked; if not, only time is lost.
        """
        url = self._url.with_path(f"/slots/{slot.value}").with_query(action=action)
        try:
            timeout = aiohttp.ClientTimeout(self._timeout)
            async with self._connection.request(
                "POST", url, timeout, {"filename": name}
            ) as response:
                await response.read()
                return response.status == 200
        except (aiohttp.ClientError, TimeoutError):
            return False

    async def _slot(self, slot: Slot) -> dict[str, int]:
        """Name the slot.

        Left to choose, llama.cpp takes another slot while a cancelled reply holds this one.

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
        """Who made the server, or None if it does not answer now."""
        try:
            async with self._get(self._models) as response:
                if response.status not in _BUSY:
                    return str((await response.json())["data"][0]["owned_by"])
        except (aiohttp.ClientConnectorError, TimeoutError):
            pass
        except (aiohttp.ClientError, HttpProcessingError, *MALFORMED):
            return ""
        return None

    def _get(self, url: URL) -> AbstractAsyncContextManager[aiohttp.ClientResponse]:
        return self._connection.request("GET", url, aiohttp.ClientTimeout(total=3))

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
                except _BusyError as busy:
                    if busy.wait > _LONGEST_RETRY:
                        raise LlmError(f"{busy} It asks to wait {busy.wait:.0f} s.") from None
                    if (delay := next(delays, None)) is None:
                        raise
                    await asyncio.sleep(max(delay, busy.wait))
            yield response

    @asynccontextmanager
    async def _post(self, request: dict[str, Any]) -> AsyncIterator[aiohttp.ClientResponse]:
        current_trace().note_request(request)
        timeout = aiohttp.ClientTimeout(sock_connect=5, sock_read=self._timeout)
        response = None
        try:
            async with self._connection.request("POST", self._url, timeout, request) as response:
                if response.status != 200:
                    self._refused(request, response, await response.content.read(8192))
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
            # The server may have closed the kept connection just as it was used again.
            stale = response is None and isinstance(error, aiohttp.ClientConnectionError)
            raise (_BusyError if stale else LlmError)(
                f"{self._server} broke off its answer ({name})."
            ) from None

    def _refused(
        self, request: dict[str, Any], response: aiohttp.ClientResponse, body: bytes
    ) -> NoReturn:
        refusal, status = body.decode(errors="replace"), response.status
        message = f"{self._server} answered {status}: {self._detail(body)}"
        if status not in _BUSY:
            if is_overflow(refusal):
                raise ContextError(message)
            if self._dialect.adapt(request, status, refusal):
                raise _AdaptedError(message)
            if status != 500:
                raise LlmError(message)
        raise _BusyError(message, retry_after(response))

    async def _pieces(
        self, response: aiohttp.ClientResponse, most_characters: int
    ) -> AsyncGenerator[Piece, None]:
        if response.content_type == "application/json":  # It does not stream.
            whole = self._piece(await response.read())
            if len(whole.text) > most_characters:
                whole = replace(whole, text=whole.text[:most_characters], finish="length")
            yield whole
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
                with suppress(TimeoutError, aiohttp.ClientError):
                    await asyncio.wait_for(response.content.read(), _LAST_BYTES)
                return
            piece = self._piece(data)
            length, finished = length + len(piece.text), finished or bool(piece.finish)
            if length > most_characters:
                raise LlmError(f"{self._server} sent over {most_characters:,} characters.")
            yield piece
            heard = clock() if piece.text or piece.reasons else heard
        if not finished:
            raise LlmError(f"{self._server} broke off its answer.")

    def _piece(self, data: bytes) -> Piece:
        if piece := read_piece(data):
            return piece
        kind = ContextError if is_overflow(data.decode(errors="replace")) else LlmError
        raise kind(f"{self._server} reported: {self._detail(data)}")

    def _detail(self, data: bytes) -> str:
        text = " ".join(data.decode(errors="replace").split())
        escaped = json.dumps(self._key)[1:-1]
        for form in filter(None, (escaped.replace("/", "\\/"), escaped, self._key)):
            text = text.replace(form, "***")
        return text[:300]
