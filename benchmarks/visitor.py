"""A real server and a real browser on loopback, for the page's benchmarks and for the browser tests."""

import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import psutil
from playwright.sync_api import Browser, Page, sync_playwright

PATIENCE = 180  # seconds
_NOTE_TIMES = """new MutationObserver((_, observer) => {
    if (!document.querySelector(".bl-plot .main-svg")) return;
    const painted = (name) => requestAnimationFrame(() => (window[name] ??= Date.now()));
    if (!window.firstFigure) painted("firstFigure");
    if (document.querySelector(".bl-still")) return;
    painted("liveFigure");
    observer.disconnect();
}).observe(document, { childList: true, subtree: true })"""


@dataclass(frozen=True)
class Server:
    url: str
    process: psutil.Process

    def kernels(self) -> list[psutil.Process]:
        """Those started in the ordinary way, and those forked from the warm parent."""
        found = []
        for child in self.process.children():
            with suppress(psutil.Error):
                found += [child] if "ipykernel_launcher" in child.cmdline() else child.children()
        return found

    def wait_until_warm(self) -> None:
        """Until a kernel is waiting, and nothing has worked for two seconds."""

        def resting() -> bool:
            before = cpu_seconds(self.process)
            time.sleep(2)
            return cpu_seconds(self.process) - before < 0.05

        until(lambda: self.kernels() and resting())

    def megabytes(self) -> float:
        """The memory of the server and all that it started, with shared pages counted once if the system can tell."""
        total = 0
        for process in [self.process, *self.process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                size = process.memory_full_info()
                total += getattr(size, "pss", size.uss)
        return total / 1e6


@contextmanager
def peak_memory(server: Server) -> Iterator[list[float]]:
    """The server's megabytes, noted twice a second for as long as the block runs."""
    sizes, over = [server.megabytes()], threading.Event()

    def watch() -> None:
        while not over.wait(0.5):
            sizes.append(server.megabytes())

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield sizes
    finally:
        over.set()


def cpu_seconds(*processes: psutil.Process) -> float:
    """The processor time so far of these processes and their living descendants."""
    total = 0.0
    for root in processes:
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                total += sum(process.cpu_times()[:2])
    return total


@contextmanager
def serving(setup: str = "", **options: Any) -> Iterator[Server]:
    """`serve(**options)` on a free port, in a process of its own that first runs the code `setup`."""
    options = {"port": 0, "browser": False} | options
    call = f"server.serve(**{options!r})"
    code = f"from pathlib import *\nfrom boundlib.dashboard import kernels, server\n{setup}\n{call}"
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Server(process.stdout.readline().split()[-1], psutil.Process(process.pid))
        finally:
            process.terminate()


@contextmanager
def chromium() -> Iterator[Browser]:
    """The Chromium or Chrome on PATH, or else Playwright's own."""
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


def timed_page(browser: Browser) -> Page:
    """A new visitor with an empty browser cache, for `arrival_times`."""
    page = browser.new_context(viewport={"width": 1440, "height": 900}).new_page()
    page.set_default_timeout(PATIENCE * 1000)
    page.add_init_script(f"if (location.host) {_NOTE_TIMES}")
    return page


def arrival_times(page: Page) -> tuple[float, float]:
    """When, by `time.time()`, the page painted its first figure, and its first that follows the controls."""
    first, live = page.wait_for_function("window.liveFigure && [firstFigure, liveFigure]", polling=500).json_value()
    return first / 1000, live / 1000


def settle(page: Page) -> None:
    """Wait until every panel on show has drawn its latest settings."""
    page.wait_for_function(
        """() => {
            const shown = (selector) => [...document.querySelectorAll(selector)].filter((node) => node.clientWidth);
            const panels = shown(".bl-panel");
            return !shown(".bl-still").length && panels.length && panels.every((panel) => panel.ariaBusy === "false")
                && !shown(".bl-status:is([data-kind=working], [data-kind=waiting])").length
                && shown(".bl-figures .bl-plot").every((plot) => plot.data);
        }""",
        timeout=PATIENCE * 1000,
    )


def go_to(page: Page, title: str) -> None:
    """Click a section's tab, and wait until the section is there."""
    page.locator("[data-widget] .bl-header nav").get_by_text(title).click()
    page.locator(".bl-header [aria-current]", has_text=title).wait_for()
    page.locator(".bl-page h2:visible").first.wait_for(timeout=PATIENCE * 1000)


def figures(page: Page) -> list[str]:
    """The data of each figure on show."""
    return page.locator(".bl-figures .bl-plot:visible").evaluate_all(
        "plots => plots.map(({data, layout}) => JSON.stringify([data.map(({x, y, z}) => [x, y, z]), layout.shapes]))"
    )


def leave(page: Page) -> None:
    """Close a page as a person does, which tells the server."""
    if not page.is_closed():
        page.goto("about:blank")
        page.wait_for_timeout(200)
    page.context.close()


def until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"still not so after {PATIENCE} s")
        time.sleep(0.1)
