"""The console beyond loopback. Another loopback address stands for the network."""

import asyncio
import ssl
import stat

import aiohttp
import pytest
from aiohttp import web
from console_robot import Robot

from nicol_app.start.console_access import open_access
from nicol_console.live import Live
from nicol_console.server import console_app
from nicol_core.errors import NicolError

ADDRESS = "127.0.0.2"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("NICOL_DATA", str(tmp_path))
    return tmp_path / "console"


@pytest.fixture
def served(folder):
    """Runs `scenario(client, keys)`, with a client that trusts only our certificate."""

    async def serve(scenario):
        access, robot = open_access(ADDRESS, ""), Robot()
        await (runner := web.AppRunner(console_app(robot, Live(), access.keys))).setup()
        await web.TCPSite(runner, ADDRESS, 0, ssl_context=access.tls).start()
        trust = ssl.create_default_context(cafile=folder / "certificate.pem")
        try:
            async with aiohttp.ClientSession(
                f"https://{ADDRESS}:{runner.addresses[0][1]}",
                connector=aiohttp.TCPConnector(ssl=trust),
                cookie_jar=aiohttp.CookieJar(unsafe=True),
            ) as client:
                await scenario(client, access.keys)
        finally:
            await runner.cleanup()
        return robot.got

    return lambda scenario: asyncio.run(serve(scenario))


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def test_nothing_is_served_without_the_token(served):
    async def scenario(client, keys):
        for route in ("/", "/view", "/api/state", "/static/console.js", "/live", "/view/live"):
            assert (await client.get(route)).status == 401
        for wrong in ("", "x", keys.control[:-1], "é"):
            assert (await client.post("/api/stop", headers=bearer(wrong))).status == 401
            assert (await client.get("/", params={"token": wrong})).status == 401

    assert served(scenario) == []


def test_the_link_gives_a_cookie_and_leaves_the_address_bar(served):
    async def scenario(client, keys):
        page = await client.get("/", params={"token": keys.control})
        assert page.status == 200 and not page.url.query
        cookie = page.history[0].headers["Set-Cookie"]
        assert "HttpOnly" in cookie and "Secure" in cookie
        await client.get("/view", params={"token": keys.view})  # It takes nothing away.
        await (await client.ws_connect("/live")).close()
        assert (await client.post("/api/stop")).status == 200

    assert served(scenario) == ["stop"]


def test_another_site_is_refused_even_with_the_token(served):
    async def scenario(client, keys):
        for header in ({"Origin": "https://other.example"}, {"Host": "other.example"}):
            headers = bearer(keys.control) | header
            assert (await client.post("/api/stop", headers=headers)).status == 403
            assert (await client.get("/live", headers=headers)).status == 403

    assert served(scenario) == []


def test_the_view_token_only_watches(served):
    async def scenario(client, keys):
        assert (await client.get("/", params={"token": keys.view})).url.path == "/view"
        await (await client.ws_connect("/view/live")).close()
        assert (await client.get("/api/state")).status == 200
        for route in ("/", "/live", "/api/memory", "/api/turns/1/requests"):
            assert (await client.get(route)).status == 403
        assert (await client.post("/api/stop")).status == 403

    assert served(scenario) == []


def test_the_secrets_are_private_and_last_until_the_address_changes(folder):
    assert open_access("127.0.0.1", "") is None and not folder.exists()
    first, again, moved = (open_access(each, "") for each in (ADDRESS, ADDRESS, "127.0.0.3"))
    assert (first.keys, first.fingerprint) == (again.keys, again.fingerprint)
    assert moved.keys.control == first.keys.control and moved.fingerprint != first.fingerprint
    assert {stat.S_IMODE(file.stat().st_mode) for file in folder.iterdir()} == {0o600}
    (folder / "token").write_bytes(b"\xef\xbb\xbfa token of the lab's own\r\n")
    assert open_access(ADDRESS, "").keys.control == "a token of the lab's own"


def test_bad_settings_say_what_is_wanted(folder, tmp_path):
    with pytest.raises(NicolError, match="IP address"):
        open_access("robot.example", "")
    for certificate in (__file__, str(tmp_path / "absent.pem")):
        with pytest.raises(NicolError, match="PEM file"):
            open_access(ADDRESS, certificate)
    (folder / "token").write_text("1234")
    with pytest.raises(NicolError, match="16 or more"):
        open_access(ADDRESS, "")


def test_a_participants_token_opens_only_their_page(served):
    async def scenario(client, keys):
        async def status(method, route, **options):
            answer = await client.request(
                method, route, headers=bearer(keys.participant), **options
            )
            return answer.status

        assert await status("GET", "/participant") == 200
        assert await status("POST", "/participant/api/say", json={"text": "Hi"}) == 200
        assert await status("POST", "/participant/api/stop") == 200
        for route in ("/", "/view", "/live", "/view/live", "/api/state", "/api/study.csv"):
            assert await status("GET", route) == 403

    assert served(scenario) == ["Hi", "stop"]


def test_a_wrong_token_gets_a_page_in_a_browser_and_json_in_a_program(served):
    async def scenario(client, _):
        page, route = await client.get("/?token=wrong"), await client.get("/api/state")
        assert (page.status, page.content_type) == (401, "text/html")
        assert "open the link" in await page.text()
        assert (route.status, route.content_type) == (401, "application/json")

    served(scenario)
