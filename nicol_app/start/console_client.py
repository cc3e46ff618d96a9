"""A robot on this machine, through the HTTP routes of its console."""

import asyncio
from typing import Any

import aiohttp

from nicol_core.errors import NicolError

_PATIENCE = 10.0  # s
_TURNS = ("reply", "act", "speak")  # These are waited for as long as they take.


class RefusedError(NicolError):
    """The console has answered, and says what is wrong with the request."""


class Console:
    def __init__(self, port: int) -> None:
        self._port = port

    def state(self) -> dict[str, Any]:
        state = self.request("GET", "state")
        if not isinstance(state, dict) or not state.keys() >= {"ready", "objects", "body"}:
            raise self._absent()
        return state

    def request(self, method: str, route: str, body: object = None) -> Any:
        return asyncio.run(self.request_async(method, route, body))

    async def request_async(self, method: str, route: str, body: object = None) -> Any:
        """The answer's JSON, or the bytes of a picture."""
        url = f"http://127.0.0.1:{self._port}/api/{route}"
        timeout = aiohttp.ClientTimeout(None if route in _TURNS else _PATIENCE)
        try:
            async with aiohttp.request(
                method, url, json=body, timeout=timeout, allow_redirects=False
            ) as response:
                if response.content_type == "image/jpeg":
                    return await response.read()
                answer = await response.json(content_type=None)
            if response.status != 200:
                raise (RefusedError if response.status == 400 else NicolError)(answer["error"])
        except (aiohttp.ClientError, TimeoutError, ValueError, LookupError, TypeError):
            raise self._absent() from None
        return answer

    def _absent(self) -> NicolError:
        return NicolError(
            f"No robot answers on port {self._port}. Start one, or name its port with --port."
        )
