"""A robot on this machine, through the HTTP routes of its console."""

import contextlib
import json
from http.client import HTTPConnection, HTTPException
from typing import Any

from nicol_core.errors import NicolError

_PATIENCE = 10.0  # s; a reply is waited for as long as it takes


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
        timeout = None if route == "reply" else _PATIENCE
        try:
            with contextlib.closing(HTTPConnection("127.0.0.1", self._port, timeout)) as link:
                data = None if body is None else json.dumps(body)
                link.request(method, f"/api/{route}", data, {"Content-Type": "application/json"})
                response = link.getresponse()
                answer = json.load(response)
            if response.status != 200:
                raise (RefusedError if response.status == 400 else NicolError)(answer["error"])
        except (OSError, HTTPException, ValueError, LookupError, TypeError):
            raise self._absent() from None
        return answer

    def _absent(self) -> NicolError:
        return NicolError(
            f"No robot answers on port {self._port}. Name its port with --port, or start one "
            "with --body sim."
        )
