"""Keeps other sites and strangers from the robot, and words each refusal."""

import contextlib
import errno
import fnmatch
import hmac
import html
import ipaddress
from collections.abc import Awaitable, Callable

from aiohttp import web
from aiohttp.typedefs import Middleware

from nicol_app.start.console_access import Keys, Role
from nicol_core.errors import NicolError

MAX_BODY = 50_000_000  # bytes; two minutes of 48 kHz stereo in floats

_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_PAGES = {"control": "/", "view": "/view", "participant": "/participant"}
_ROUTES: dict[Role, tuple[str, ...]] = {
    "control": ("*",),
    "view": ("/view", "/view/live", "/static/*", "/stage/*", "/api/state"),
    "participant": ("/participant", "/participant/*", "/static/*", "/stage/*"),
}
_COOKIE_AGE = 30 * 86_400  # s
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; "
    "frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}
_REFUSAL_PAGE = """<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="dark">
<title>No access</title>
<h1>No access</h1>
<p>{reason}</p>
</html>
"""


class RefusalError(NicolError):
    def __init__(self, status: int, reason: str) -> None:
        super().__init__(reason)
        self.status = status


def guard(keys: Keys | None) -> Middleware:
    @web.middleware
    async def guarded(
        request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
    ) -> web.StreamResponse:
        try:
            _check_site(request, keys)
            welcome = _admit(request, keys) if keys and request.secure else None
            if (request.content_length or 0) > MAX_BODY:
                raise RefusalError(413, f"A body can have at most {MAX_BODY:,} bytes.")
            response = await handler(request) if welcome is None else welcome
        except NicolError as error:
            status = error.status if isinstance(error, RefusalError) else 400
            response = _refusal(status, error, as_page=request.path in _PAGES.values())
        except web.HTTPClientError as error:
            response = _refusal(error.status, error.text or error.reason)
        except web.RequestPayloadError:
            response = _refusal(400, "The body is cut short, or not encoded as its headers say.")
        except OSError as error:
            if error.errno != errno.ENAMETOOLONG:
                raise
            response = _refusal(404, "There is no such file.")
        if not response.prepared:
            response.headers.update(_HEADERS)
        return response

    return guarded


def _check_site(request: web.Request, keys: Keys | None) -> None:
    """A name that another site controls could be made to point here, and an address cannot."""
    known = False
    with contextlib.suppress(ValueError):
        host = request.url.host or ""
        if keys and request.secure:
            named = any(fnmatch.fnmatch(host, name) for name in keys.names)
            known = named or bool(ipaddress.ip_address(host))
        else:
            known = host in _LOOPBACK
    own = f"{request.scheme}://{request.host}"
    if not known or request.headers.get("Origin", own) != own:
        raise RefusalError(403, "Only this machine's own console page may use the robot.")


def _admit(request: web.Request, keys: Keys) -> web.Response | None:
    """A link's token is swapped for a cookie, which keeps it out of the address bar."""
    linked = request.query.get("token", "") if request.path in _PAGES.values() else ""
    scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
    roles: dict[Role, str] = {role: getattr(keys, role) for role in _ROUTES}
    cookies = {role: f"__Host-nicol-{role}" for role in roles}
    granted = set()
    for role, token in roles.items():
        if _same(linked, token):
            page = request.path if role == "control" else _PAGES[role]
            welcome = web.Response(status=303, headers={"Location": page})
            welcome.set_cookie(
                cookies[role],
                token,
                max_age=_COOKIE_AGE,
                secure=True,
                httponly=True,
                samesite="Lax",
            )
            return welcome
        offered = bearer if scheme.lower() == "bearer" else request.cookies.get(cookies[role], "")
        if _same(offered, token):
            granted.add(role)
    if not granted:
        raise RefusalError(401, "This needs the token: open the link that the robot printed.")
    if not any(fnmatch.fnmatch(request.path, route) for role in granted for route in _ROUTES[role]):
        raise RefusalError(403, f"This token is only for the page {_PAGES[min(granted)]}.")
    return None


def _same(offered: str, token: str) -> bool:
    return offered.isascii() and hmac.compare_digest(offered, token)


def _refusal(status: int, reason: object, as_page: bool = False) -> web.Response:
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    if as_page:
        page = _REFUSAL_PAGE.format(reason=html.escape(str(reason)))
        return web.Response(text=page, status=status, headers=headers, content_type="text/html")
    return web.json_response({"error": str(reason)}, status=status, headers=headers)
