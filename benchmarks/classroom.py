"""Twenty visitors on loopback, who arrive together, move sliders in two sections, and leave.

Their browsers share the server's cores, so the times are longer than a real class would see.
"""

import time
from collections.abc import Iterator

from playwright.sync_api import Page
from playwright.sync_api import TimeoutError as TooSlow

from benchmarks.visitor import PATIENCE, chromium, figures, go_to, leave, serving, settle, until
from boundlib.dashboard.examples import example_study

VISITORS = 20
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


def run() -> Iterator[tuple[str, str, str]]:
    example_study("digits")  # as after the server's first run
    errors: list[object] = []
    with chromium() as browser, serving() as server:
        time.sleep(15)
        at_rest = server.megabytes()
        pages = [browser.new_context().new_page() for _ in range(VISITORS)]
        start = time.monotonic()
        for page in pages:
            page.set_default_timeout(PATIENCE * 1000)
            page.on("pageerror", lambda error: errors.append(error))
            page.evaluate("url => { setTimeout(() => (location.href = url)); }", server.url)
        for page in pages:
            page.wait_for_url(server.url, wait_until="commit")
            settle(page)
        yield (
            f"{VISITORS} visitors arrive together: the last one's first figure",
            f"{time.monotonic() - start:.0f} s",
            "",
        )

        frozen = sum(_frozen(pages, "spread") for _ in range(MOVES))
        for page in pages:
            go_to(page, "Per-source bounds")
        for page in pages:
            settle(page)
        frozen += sum(_frozen(pages, "odds") for _ in range(MOVES))
        failed = len(errors) + sum(page.locator("[data-kind=error], dialog[open]").count() for page in pages)
        yield f"Their {2 * MOVES * VISITORS} slider moves", f"{failed} errors, {frozen} frozen figures", "none"

        full = server.megabytes()
        for page in pages:
            leave(page)
        until(lambda: len(server.kernels()) == 1)
        sizes = f"{at_rest:,.0f}, {full:,.0f} and {server.megabytes():,.0f} MB"
        yield "The server's memory before, during and after their visit", sizes, "back where it began"
