import os
import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    """The system's Chromium. Without it or Playwright the tests are skipped, unless SCHEMAGEN_NEEDS_BROWSER is set."""
    give_up = pytest.fail if os.environ.get("SCHEMAGEN_NEEDS_BROWSER") else pytest.skip
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        give_up('Playwright is not installed: pip install -e ".[browser]"')
    chromium = shutil.which("chromium") or give_up("There is no chromium on the path.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_page(browser, project):
    """Opens the project's report. The test fails on any console message, exception, dialog or other request."""
    address = (project.root / "schemagen-report.html").as_uri()
    contexts, troubles = [], []

    def opened(fragment="", **settings):
        contexts.append(browser.new_context(offline=True, **settings))
        page = contexts[-1].new_page()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda trouble: troubles.append(trouble))
        page.on("request", lambda request: request.url.partition("#")[0] == address or troubles.append(request))
        page.goto(address + fragment)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert troubles == []
