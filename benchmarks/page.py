"""The dashboard in Chromium: how soon it draws, and what one visitor costs."""

import os
import tempfile
import time
from collections.abc import Iterator

import numpy as np
from playwright.sync_api import Browser, Page

from benchmarks.visitor import Server, arrival_times, chromium, go_to, leave, peak_memory, serving, settle, timed_page
from boundlib.data.examples import EXAMPLES

SECTIONS = ["Theory check", "Per-source bounds", "Ensemble gain", "Redundancy", "Pictures"]
_ONE_CORE = "os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])" if hasattr(os, "sched_setaffinity") else ""


def _arrive(browser: Browser, server: Server) -> list[float]:
    """The seconds from a visitor's request to their first figure, and to live controls."""
    page = timed_page(browser)
    server.wait_until_warm()
    start = time.time()
    page.goto(server.url, wait_until="commit")
    seconds = [moment - start for moment in arrival_times(page)]
    leave(page)
    return seconds


def _tour(page: Page) -> None:
    for key in reversed(EXAMPLES):
        go_to(page, "Per-source bounds")
        page.locator("select[name=example]").select_option(key)
        page.wait_for_function("key => (new URL(location).searchParams.get('example') ?? 'digits') === key", arg=key)
        for title in SECTIONS:
            go_to(page, title)
            settle(page)


def first_figure() -> Iterator[tuple[str, str, str]]:
    with chromium() as browser, serving() as server:
        first, live = np.median([_arrive(browser, server) for _ in range(5)], axis=0)
    yield "One visitor's request to their first figure", f"{first:.2f} s", "1 s"
    yield "And to live controls", f"{live:.1f} s", ""


def run() -> Iterator[tuple[str, str, str]]:
    yield from first_figure()
    with chromium() as browser, tempfile.TemporaryDirectory() as empty:  # so that every example is analysed
        setup = f"import os\nos.environ['BOUNDLIB_CACHE'] = {empty!r}\nserver.PREHEATED = 0\n"
        with serving(setup + _ONE_CORE) as server, peak_memory(server) as sizes:
            page = timed_page(browser)
            page.goto(server.url)
            settle(page)
            _tour(page)
            leave(page)
    yield "Peak memory on one core, over every section of every example", f"{max(sizes):,.0f} MB", "1,000 MB"
