"""The HTTP connection to a model's server, which is kept open between requests."""

import asyncio
import contextlib
import email.utils
import ipaddress
import math
import time
import urllib.request
from collections.abc import Mapping

import aiohttp
from yarl import URL

_KEPT_OPEN = 120.0  # s without a request


class Connection:
    def __init__(self, url: URL, headers: Mapping[str, str]) -> None:
        self._headers, self._proxy = dict(headers), _proxy_for(url)
        self._session: aiohttp.ClientSession | None = None
        self._keeper: asyncio.Task[None] | None = None

    def request(
        self, method: str, url: URL, timeout: aiohttp.ClientTimeout, body: object = None
    ) -> contextlib.AbstractAsyncContextManager[aiohttp.ClientResponse]:
        if not self._session or self._session.closed:
            connector = aiohttp.TCPConnector(keepalive_timeout=_KEPT_OPEN)
            self._session = aiohttp.ClientSession(connector=connector)
            self._keeper = asyncio.create_task(_close_with_loop(self._session))
        return self._session.request(
            method, url, json=body, headers=self._headers, proxy=self._proxy, timeout=timeout
        )


def retry_after(response: aiohttp.ClientResponse) -> float:
    """The seconds that the server asks for, or 0. The header holds a number or a date."""
    value = response.headers.get("Retry-After", "")
    with contextlib.suppress(ValueError):
        return max(0.0, float(value))
    with contextlib.suppress(ValueError):
        return max(0.0, email.utils.parsedate_to_datetime(value).timestamp() - time.time())
    return 0.0


async def _close_with_loop(session: aiohttp.ClientSession) -> None:
    """`asyncio.run` cancels this as it ends."""
    async with session:
        await asyncio.sleep(math.inf)


def _proxy_for(url: URL) -> str | None:
    """aiohttp's `trust_env` would proxy loopback too, and send passwords from `.netrc`."""
    host = url.host or ""
    if is_loopback(host) or urllib.request.proxy_bypass(f"{host}:{url.port}"):
        return None
    proxy = urllib.request.getproxies().get(url.scheme)
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified
