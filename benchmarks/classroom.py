"""Twenty visitors on loopback, who arrive together, move sliders in two sections, and leave.

Their browsers share the server's cores, so the times are longer than a real class would see. The server's share is
measured apart: as processor time, and by a class that fetches the page and its scripts but has no browsers.
"""

import re
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urljoin
from urllib.request import urlopen

import psutil
from playwright.sync_api import Page
from playwright.sync_api import TimeoutError as TooSlow

from benchmarks.visitor import (
    PATIENCE,
    arrival_times,
    chromium,
    cpu_seconds,
    figures,
    go_to,
    leave,
    serving,
    settle,
    timed_page,
    until,
)
from boundlib.dashboard.examples import example_study

MOVES = 5


def _frozen(pages: list[Page], slider: str) -> int:
    """Everyone moves a slider at once. Counts the pages whose figures do not follow."""
    before = [figures(page) for page in pages]
    for page in pages:
        page.locator(f"input[name={slider}]:visible").evaluate(
            "input => { input.stepUp(); input.dispatchEvent(new Event('input')); }"
        )
    frozen = 0
    for page, old in zip(pages, before, strict=True):
        try:
            settle(page)
            frozen += figures(page) == old
        except TooSlow:
            frozen += 1
    return frozen


def _work(pages: list[Page], title: str, slider: str) -> int:
    for page in pages:
        go_to(page, title)
    for page in pages:
        settle(page)
    return sum(_frozen(pages, slider) for _ in range(MOVES))


def _fetch(url: str) -> None:
    with urlopen(url, timeout=PATIENCE) as response:
        html = response.read().decode()
    for script in re.findall(r'<script [^>]*src="([^"]+)"', html):
        with urlopen(urljoin(url, script), timeout=PATIENCE) as response:
            response.read()


def _without_browsers(visitors: int) -> float:
    with serving() as server, ThreadPoolExecutor(visitors) as class_:
        server.wait_until_warm()
        start = time.monotonic()
        list(class_.map(_fetch, [server.url] * visitors))
        return time.monotonic() - start


def run(visitors: int = 20) -> Iterator[tuple[str, str, str]]:
    example_study("digits")  # as after the server's first run
    alone = f"{_without_browsers(visitors):.1f} s"
    errors: list[object] = []
    with chromium() as browser, serving() as server:
        pages = [timed_page(browser) for _ in range(visitors)]
        server.wait_until_warm()
        at_rest = server.megabytes()
        browsers = [child for child in psutil.Process().children() if child != server.process]
        spent = cpu_seconds(server.process), cpu_seconds(*browsers)
        start = time.time() + 2  # so that all are told before the first sets out
        for page in pages:
            page.on("pageerror", lambda error: errors.append(error))
            page.evaluate(
                "([url, start]) => { setTimeout(() => (location.href = url), 1000 * start - Date.now()); }",
                [server.url, start],
            )
        for page in pages:
            page.wait_for_url(server.url, wait_until="commit")
        first, live = (max(times) - start for times in zip(*map(arrival_times, pages), strict=True))
        shares = (cpu_seconds(server.process) - spent[0]) / visitors, (cpu_seconds(*browsers) - spent[1]) / visitors
        yield f"{visitors} visitors arrive together: the last one's first figure", f"{first:.0f} s", "30 s"
        yield "The last one's controls are live", f"{live:.0f} s", ""
        yield "Processor time for each arrival", "server {:.1f} s, browser {:.1f} s".format(*shares), ""
        yield "The last one has the page and a kernel, with no browsers on the machine", alone, ""
        arrived = (server.megabytes() - at_rest) / visitors

        frozen = _work(pages, "Theory check", "spread") + _work(pages, "Per-source bounds", "odds")
        failed = len(errors) + sum(page.locator("[data-kind=error], dialog[open]").count() for page in pages)
        yield f"Their {2 * MOVES * visitors} slider moves", f"{failed} errors, {frozen} frozen figures", "none"
        full = server.megabytes()
        each = f"{arrived:.0f} and {(full - at_rest) / visitors:.0f} MB"
        yield "Server memory for each further visitor, on arrival and at work on the digits", each, "90 MB"

        for page in pages:
            leave(page)
        until(lambda: len(server.kernels()) == 1)
        sizes = f"{at_rest:,.0f}, {full:,.0f} and {server.megabytes():,.0f} MB"
        yield "The server's memory before, during and after their visit", sizes, "back where it began"
