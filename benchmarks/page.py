"""The dashboard in Chromium: how soon it draws, how soon it follows a slider, and what one visitor costs."""

import time
from collections.abc import Iterator

import numpy as np
from playwright.sync_api import Browser, Page

from benchmarks.visitor import Server, chromium, go_to, leave, serving, settle
from boundlib.data.examples import EXAMPLES

SLIDERS = {"Theory check": "spread", "Per-source bounds": "odds", "Ensemble gain": "looks", "Redundancy": "depth"}

# Steps a slider to and fro, and times each step from the input event to the end of the frame that shows its result.
_DRAG = """async (input) => {
    const times = [];
    for (let way = 1; times.length < 80; ) {
        if (+input.value >= +input.max) way = -1;
        if (+input.value <= +input.min) way = 1;
        input.stepUp(way);
        const start = performance.now();
        const drawn = new Promise((resolve) => input.closest(".bl-panel").addEventListener(
            "boundlib-drawn", (event) => event.detail.current && resolve()));
        input.dispatchEvent(new Event("input"));
        await drawn;
        await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
        times.push(performance.now() - start);
        await new Promise((resolve) => setTimeout(resolve, 30));
    }
    return times;
}"""
_UNTIL_PROGRESS = """async (input) => {
    const status = input.closest(".bl-panel").querySelector(".bl-status"), start = performance.now();
    input.stepUp(3);
    input.dispatchEvent(new Event("input"));
    while (!status.checkVisibility({visibilityProperty: true}) && performance.now() - start < 5000)
        await new Promise(requestAnimationFrame);
    return performance.now() - start;
}"""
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


def _sliders(page: Page) -> Iterator[tuple[str, str, str]]:
    for title, name in SLIDERS.items():
        go_to(page, title)
        settle(page)
        slider = page.locator(f"input[name={name}]:visible")
        if name == "depth":  # each new depth is a refit, so fit them all first
            slider.evaluate(_DRAG)
            title += " (trees already fitted)"
        median, tail = np.percentile(slider.evaluate(_DRAG), [50, 95])
        yield f"Slider to redrawn figures, {title}: 95th percentile", f"{tail:.0f} ms (median {median:.0f})", "50 ms"
    go_to(page, "Per-source bounds")
    wait = page.locator("input[name=noise]:visible").evaluate(_UNTIL_PROGRESS)
    yield "A refit shows its progress after", f"{wait:.0f} ms", "200 ms"


def _tour(page: Page, server: Server) -> float:
    """The peak memory of a kernel whose visitor opens every section on every example."""
    for key in reversed(EXAMPLES):
        go_to(page, "Per-source bounds")
        page.locator("select[name=example]").select_option(key)
        page.wait_for_function("key => (new URL(location).searchParams.get('example') ?? 'digits') === key", arg=key)
        for title in [*SLIDERS, "Pictures"]:
            go_to(page, title)
            settle(page)
    return max(kernel.memory_info().rss for kernel in server.kernels()) / 1e6


def run() -> Iterator[tuple[str, str, str]]:
    with chromium() as browser:
        with serving() as server:
            page, _ = _arrive(browser, server)
            page.set_default_timeout(300_000)
            memory = _tour(page, server)  # which also fills the caches
            yield "One visitor's kernel, after every section on every example", f"{memory:,.0f} MB", "1,000 MB"
            leave(page)
            page, _ = _arrive(browser, server)
            time.sleep(10)
            yield from _sliders(page)
            leave(page)
            yield "Page request to first figure, preheated", _first_figure(browser, server), "2 s"
        with serving("server.PREHEATED = 0") as server:
            yield "Page request to first figure, with no preheated kernel", _first_figure(browser, server), "5 s"
