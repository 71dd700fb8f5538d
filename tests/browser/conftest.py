"""One server and one browser for all the browser tests. Every visit also checks for script errors and foreign hosts."""

import os
from contextlib import ExitStack
from urllib.parse import urljoin, urlsplit

import pytest
from playwright.sync_api import Error, expect

from benchmarks.visitor import PATIENCE, chromium, leave, serving

expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture(scope="session")
def browser():
    with ExitStack() as stack:
        try:
            started = stack.enter_context(chromium())
        except Error:
            (pytest.fail if os.environ.get("CI") else pytest.skip)("no browser: put chromium on PATH")
        yield started


@pytest.fixture(scope="session")
def server(browser):
    with serving() as running:
        yield running


@pytest.fixture
def visit(browser, server):
    """`visit("?section=upload")` opens a page as a new visitor. Keywords go to Playwright's `new_context`.

    Asked whether to leave a page, the visitor does, unless `page.on_leaving` is "dismiss".
    """
    pages, faults = [], []

    def check_host(request):
        address = urlsplit(request.url)
        if address.scheme not in ("blob", "data", "file") and address.hostname not in ("127.0.0.1", "127.0.0.2"):
            faults.append(f"request to {request.url}")

    def answer(dialog):
        if dialog.type == "beforeunload":
            getattr(dialog, getattr(dialog.page, "on_leaving", "accept"))()
        else:
            faults.append(f"dialog: {dialog.message}")
            dialog.dismiss()

    def open_page(address="", **options):
        page = browser.new_context(**{"viewport": {"width": 1440, "height": 900}} | options).new_page()
        pages.append(page)
        page.set_default_timeout(PATIENCE * 1000)
        page.context.on("request", check_host)
        page.on("pageerror", lambda error: faults.append(f"script error: {error}"))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("dialog", answer)
        page.goto(urljoin(server.url, address))
        return page

    yield open_page
    seen = list(faults)
    for page in pages:
        leave(page)
    assert not seen
