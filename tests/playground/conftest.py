import os
import shutil
import threading

import httpx
import pytest
from playground.driving import settle
from playwright.sync_api import expect, sync_playwright

from rosenblatt.playground.server import Server, listen

PATIENCE = 120
"""Seconds. The first letter compiles the kernel, perhaps on a busy machine."""
QUIET_BROWSER = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


@pytest.fixture(scope="session")
def address():
    """A playground of the tests' own, on a free port of loopback."""
    with listen(0) as listener:
        server = Server()
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = server.force_exit = True
        thread.join(PATIENCE)


@pytest.fixture(scope="session")
def client(address):
    with httpx.Client(base_url=address, timeout=PATIENCE, trust_env=False) as opened:
        yield opened


@pytest.fixture(scope="session")
def ask(client):
    def post(path, status=200, **fields):
        response = client.post(f"/api/{path}", json=fields)
        assert response.status_code == status, response.text
        is_json = response.headers["content-type"] == "application/json"
        return response.json() if is_json else response.content

    return post


def _find(browser, *names):
    variable = f"ROSENBLATT_{browser.upper()}"
    named = os.environ.get(variable)
    program = next(filter(None, map(shutil.which, [named] if named else names)), None)
    if program is None:
        give_up = pytest.fail if os.environ.get("ROSENBLATT_REQUIRE_BROWSER") else pytest.skip
        give_up(f"No {browser} found: install it, or set {variable} to its path.")
    return program


@pytest.fixture
def firefox():
    return _find("Firefox", "firefox-esr", "firefox")


# Playwright keeps an event loop running, which other modules' tests must not inherit.
@pytest.fixture(scope="module")
def browser():
    program = _find("Chromium", "chromium", "chromium-browser", "google-chrome")
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program, args=QUIET_BROWSER)
        yield launched
        launched.close()


@pytest.fixture
def visit(browser, address):
    """Open the page. Any console error, or request to another address, fails the test."""
    contexts, faults = [], []

    def open_page(fragment="", size=(1440, 900), **options):
        options.setdefault("reduced_motion", "reduce")  # the line does not glide
        viewport = dict(zip(("width", "height"), size, strict=True))
        contexts.append(browser.new_context(viewport=viewport, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE * 1000)
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: address in sent.url or faults.append(sent.url))
        page.goto(f"{address}/#{fragment}")
        page.wait_for_selector("main:visible")
        settle(page)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults
