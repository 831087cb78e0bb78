import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.programs import program
from tests.support.server import OWNER_TOKEN

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--no-proxy-server"]
NOT_AS_PEOPLE_HAVE_IT = ["--disable-back-forward-cache"]
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    """For one module only: while Playwright runs, its event loop stops other tests from starting their own."""
    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE, ignore_default_args=NOT_AS_PEOPLE_HAVE_IT)


@pytest.fixture
def page(browser):
    """A fresh tab. The test fails on any uncaught exception, dialog, policy violation or other console error."""
    problems = []

    def on_console(message):
        # Chromium reports each failed request. Tests provoke those, but never a refusal of the page's own files.
        provoked = message.text.startswith("Failed to load resource") and not (
            "/static/" in message.location["url"] and "status of" in message.text
        )
        if message.type in ("error", "warning") and not provoked:
            problems.append(message.text)

    clipboard = ["clipboard-read", "clipboard-write"]
    with browser.new_context(locale="en-GB", permissions=clipboard, ignore_https_errors=True) as context:
        page = context.new_page()
        page.on("console", on_console)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        yield page
    assert problems == []


@pytest.fixture
def visit(page, server):
    """Sign in at a place in the page."""

    def sign_in(place="", token=OWNER_TOKEN, url=server.url):
        page.goto(f"{url}/#{place}")
        page.get_by_label("Token").fill(token)
        page.keyboard.press("Enter")
        expect(page.get_by_role("button", name="Sign out")).to_be_visible()

    return sign_in
