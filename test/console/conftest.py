"""A whole robot with a scripted model, and tabs on its pages."""

import pytest
from fakes import LlmServer
from playwright.sync_api import expect
from stack import Stack

expect.set_options(timeout=45_000)


@pytest.fixture(scope="module")
def llm():
    with LlmServer() as server:
        yield server


@pytest.fixture(scope="class")
def stack(request, llm, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stack")
    arguments = [each.format(folder=folder) for each in request.cls.ARGUMENTS]
    with Stack(folder, "--llm", llm.url, *arguments) as running:
        yield running
        assert "Traceback" not in running.logs()


@pytest.fixture
def tab(browser, stack):
    def open_tab(route="/", **options):
        pages.append(browser.page(f"http://127.0.0.1:{stack.port}{route}", **options))
        expect(pages[-1].locator("#card")).to_be_hidden()
        expect(pages[-1].locator("#status")).not_to_have_text("Connecting")
        return pages[-1]

    pages = []
    stack.request("POST", "reset")
    yield open_tab
    for page in pages:
        page.context.close()
    errors, browser.errors[:] = list(browser.errors), []
    assert errors == []
