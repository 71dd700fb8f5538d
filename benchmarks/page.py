"""The dashboard in Chromium: how soon it draws, and what one visitor costs."""

import os
import tempfile
import threading
import time
from collections.abc import Iterator

import numpy as np
from playwright.sync_api import Browser, Page

from benchmarks.visitor import Server, chromium, go_to, leave, serving, settle
from boundlib.dashboard.examples import example_study
from boundlib.data.examples import EXAMPLES

SECTIONS = ["Theory check", "Per-source bounds", "Ensemble gain", "Redundancy", "Pictures"]
_ONE_CORE = "os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])" if hasattr(os, "sched_setaffinity") else ""
_NOTE_FIRST_FIGURE = """addEventListener("boundlib-drawn", function look() {
    if (document.querySelector(".bl-plot .main-svg")) window.firstFigure ??= performance.now();
    else requestAnimationFrame(look);
})"""


def _arrive(browser: Browser, server: Server) -> tuple[Page, float]:
    """A visitor with an empty browser cache, and the seconds from their request to their first figure."""
    time.sleep(10)  # for the server to finish preheating
    page = browser.new_context(viewport={"width": 1440, "height": 900}).new_page()
    page.add_init_script(_NOTE_FIRST_FIGURE)
    page.goto(server.url, wait_until="commit")
    return page, page.wait_for_function("window.firstFigure", polling=250, timeout=120_000).json_value() / 1000


def _first_figure(browser: Browser, server: Server) -> str:
    times = []
    for _ in range(3):
        page, seconds = _arrive(browser, server)
        times.append(seconds)
        leave(page)
    return f"{np.median(times):.1f} s"


def _tour(page: Page, server: Server) -> float:
    """The peak megabytes of the server and its kernels, while a visitor opens every section on every example."""
    peak, over = server.megabytes(), threading.Event()

    def watch() -> None:
        nonlocal peak
        while not over.wait(0.25):
            peak = max(peak, server.megabytes())

    threading.Thread(target=watch, daemon=True).start()
    for key in reversed(EXAMPLES):
        go_to(page, "Per-source bounds")
        page.locator("select[name=example]").select_option(key)
        page.wait_for_function("key => (new URL(location).searchParams.get('example') ?? 'digits') === key", arg=key)
        for title in SECTIONS:
            go_to(page, title)
            settle(page)
    over.set()
    return peak


def run() -> Iterator[tuple[str, str, str]]:
    with chromium() as browser:
        with tempfile.TemporaryDirectory() as empty:  # so that every example is analysed
            setup = f"import os\nos.environ['BOUNDLIB_CACHE'] = {empty!r}\nserver.PREHEATED = 0\n"
            with serving(setup + _ONE_CORE) as server:
                page, _ = _arrive(browser, server)
                page.set_default_timeout(300_000)
                memory = f"{_tour(page, server):,.0f} MB"
                yield "Peak memory on one core, over every section of every example", memory, "1,000 MB"
                leave(page)
        example_study("digits")  # as after the server's first run
        with serving() as server:
            yield "Page request to first figure, preheated", _first_figure(browser, server), "2 s"
        with serving("server.PREHEATED = 0") as server:
            yield "Page request to first figure, with no preheated kernel", _first_figure(browser, server), "5 s"
