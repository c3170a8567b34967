"""A small model, its report, and a browser whose pages may neither complain nor reach for the network."""

import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest

import turnjudge
from tests.report.calls import call_table, long_call, with_audio

LOCAL = ("file:", "data:", "blob:", "http://127.0.0.1:")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="session")
def model():
    return turnjudge.train(call_table(40, seed=1), jobs=1)


@pytest.fixture(scope="session")
def table(tmp_path_factory):
    return with_audio(call_table(60), tmp_path_factory.mktemp("audio"))


@pytest.fixture(scope="session")
def scored(model, table, tmp_path_factory):
    """The scores, and their folder after it was sent elsewhere."""
    folder = tmp_path_factory.mktemp("scores")
    scores = turnjudge.score(table, model, output=folder / "made")
    return scores, shutil.copytree(folder / "made", folder / "sent on #1")


@pytest.fixture(scope="session")
def long_report(model, tmp_path_factory):
    """The folder of `long_call`, and of a call `empty` in which nobody spoke."""
    folder = tmp_path_factory.mktemp("long")
    table = long_call(folder)
    empty = {"call": ["empty"], "role": "agent", "file": table["file"][0], "status": "no customer"}
    turnjudge.score(pd.concat([table, pd.DataFrame(empty)], ignore_index=True), model, output=folder / "scores")
    return folder / "scores"


@pytest.fixture
def served(long_report):
    """Its page on Python's own web server, which sends no ranges."""
    handler = partial(SimpleHTTPRequestHandler, directory=long_report)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield f"http://127.0.0.1:{server.server_port}/report.html"
        server.shutdown()


@pytest.fixture(scope="module")  # Playwright keeps an event loop running, which other modules must not meet
def browser():
    api = pytest.importorskip("playwright.sync_api", reason="needs Playwright")
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on PATH")
    api.expect.set_options(timeout=20_000)
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_context().new_page()


@pytest.fixture
def complaints():
    """What the page logged, threw or asked the network for. A test takes out what it expects."""
    found = []
    yield found
    assert found == []


@pytest.fixture
def visit(tab, complaints):
    listeners = {
        "console": lambda message: complaints.append(message.text),
        "pageerror": lambda error: complaints.append(str(error)),
        "request": lambda request: request.url.startswith(LOCAL) or complaints.append(request.url),
    }

    def open_page(place, address="", width=1280, height=800):
        """`place` is a page, its folder, or its URL."""
        url = place if isinstance(place, str) else (place / "report.html" if place.is_dir() else place).as_uri()
        tab.set_viewport_size({"width": width, "height": height})
        tab.goto("about:blank")
        tab.goto(f"{url}#{address}")
        tab.wait_for_selector("h1")
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield open_page
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
