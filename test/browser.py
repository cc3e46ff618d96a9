"""Headless Chromium and Firefox for the tests of the console's pages."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

import pytest
from playwright.sync_api import Browser, ConsoleMessage, Page, Playwright, sync_playwright

LAPTOP = {"viewport": {"width": 1440, "height": 900}}
TABLET = {"viewport": {"width": 820, "height": 1180}, "has_touch": True}
PHONE = {"viewport": {"width": 390, "height": 720}, "has_touch": True}
MARKUP = "<img src=x onerror=alert(1)> & <b>co"

_PROGRAMS = {
    "chromium": ("chromium", "chromium-browser", "google-chrome"),
    "firefox": ("firefox-esr", "firefox"),
}
_FLAGS = (
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    # WebGL in software, the same with and without a graphics card.
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-gpu-compositing",  # which would be emulated too, at three times the cost
)
_PATIENCE = 60_000  # ms; the browser may share two cores with the whole robot


class Window:
    def __init__(self, browser: Browser) -> None:
        self.browser = browser
        self.errors: list[str] = []  # of all pages: exceptions, console.error, breaches of the CSP

    def page(self, url: str | None = None, **options) -> Page:
        """A tab with cookies and storage of its own. The options are those of `new_context`."""
        context = self.browser.new_context(**(LAPTOP | options))
        context.set_default_timeout(_PATIENCE)
        context.on("weberror", lambda failure: self.errors.append(str(failure.error)))
        context.on("console", self._note)
        page = context.new_page()
        if url:
            page.goto(url)
        return page

    def _note(self, message: ConsoleMessage) -> None:
        # A refusal or a lost connection is the page's to handle, though Chromium logs it.
        expected = ("Failed to load resource", "WebSocket connection to")
        if message.type == "error" and not message.text.startswith(expected):
            self.errors.append(message.text)


def _launch(playwright: Playwright, name: str, program: str, flags: tuple[str, ...]) -> Browser:
    if name == "chromium":
        return playwright.chromium.launch(executable_path=program, args=[*_FLAGS, *flags])
    # This channel drives a stock Firefox, through WebDriver BiDi.
    preferences = {"webgl.force-enabled": True}
    return playwright.firefox.launch(
        channel="moz-firefox", executable_path=program, firefox_user_prefs=preferences
    )


@contextmanager
def open_browser(name: str, *flags: str) -> Iterator[Window]:
    """Skips the test if it is not on PATH. While it is open, its thread cannot `asyncio.run`."""
    program = next(filter(None, map(shutil.which, _PROGRAMS[name])), None)
    if program is None:
        pytest.skip(f"{name} is not installed.")
    with sync_playwright() as playwright:
        browser = _launch(playwright, name, program, flags)
        try:
            yield Window(browser)
        finally:
            browser.close()


def type_in(page, field, text):
    page.fill(field, text)
    page.press(field, "Enter")
