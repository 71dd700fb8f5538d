"""Every slider of the dashboard and the lessons, in Chromium: how soon the figures follow, or progress shows."""

import io
import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from playwright.sync_api import Browser, Page

from benchmarks.visitor import chromium, go_to, leave, serving, settle
from boundlib.dashboard.examples import example_study


class Case(NamedTuple):
    title: str
    address: str
    panel: str
    sliders: str = ""
    """Those that need no refit."""
    refits: str = ""
    """Those that fit models or run a simulation."""
    fold: str = ""


_PAPER = "?section=pictures&pictures.rule=paper"
_TWENTY_FIVE = "?theory.channel=symmetric&theory.classes=25&theory.noise=0.01"
CASES = [
    Case("Theory check", "", "theory", "classes spread imbalance error", fold="More settings"),
    Case("Theory check, 25 classes", _TWENTY_FIVE, "theory", "classes noise imbalance"),
    Case("Per-source bounds", "?section=sources", "sources", "odds", "noise share"),
    Case("Go further", "?section=sources", "problem", "kept", fold="Go further"),
    Case("Ensemble gain", "?section=ensemble&ensemble.by_budget=true", "ensemble", "looks budget"),
    Case("Redundancy", "?section=redundancy", "redundancy", "depth", "depth"),
    Case("Pictures", "?section=pictures", "tree", "level rotation picture"),
    Case("The paper's experiment", _PAPER, "pictures", refits="delta variability"),
    Case("Lesson 1", "lessons/1-bayes-error.ipynb", "gauge", "threshold cracked distance scrap miss"),
    Case("Lesson 2", "lessons/2-information.ipynb", "witnesses", "suspects told"),
    Case("Lesson 4, looks", "lessons/4-ensembles.ipynb", "ensemble", "looks"),
    Case("Lesson 4, two sensors", "lessons/4-ensembles.ipynb", "pair", "correlation second"),
    Case("Lesson 6, simulation", "lessons/6-sample-size.ipynb", "tube", refits="rows rules error noise"),
    Case("Lesson 6, formulas", "lessons/6-sample-size.ipynb", "budget", "digits error risk dimension"),
    Case("Lesson 7", "lessons/7-problems.ipynb", "contest", refits="count"),
    Case("Lesson 8, features", "lessons/8-directions.ipynb", "directions", "kept"),
    Case("Lesson 8, a far class", "lessons/8-directions.ipynb", "far", "far"),
    Case("Lesson 9", "lessons/9-no-labels.ipynb", "count", refits="classes distance count"),
]
UPLOADS = [(100_000, 10), (20_000, 100)]

# Steps a slider to and fro. Each step is timed from its input event to the end of the frame that shows its result,
# or, with `progress`, a progress bar if that comes first.
_DRAG = """async (input, [steps, progress]) => {
    const panel = input.closest(".bl-panel"), status = panel.querySelector(".bl-status"), times = [];
    for (let way = 1; times.length < steps; ) {
        if (+input.value >= +input.max) way = -1;
        if (+input.value <= +input.min) way = 1;
        input.stepUp(way);
        const start = performance.now();
        let done;
        const drawn = new Promise((resolve) => panel.addEventListener(
            "boundlib-drawn", (event) => event.detail.current && resolve((done = true))));
        input.dispatchEvent(new Event("input"));
        if (!progress) await drawn;
        while (!done && !status.checkVisibility({visibilityProperty: true})) await new Promise(requestAnimationFrame);
        await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
        times.push(performance.now() - start);
        await drawn;
        await new Promise((resolve) => setTimeout(resolve, 30));
    }
    return times;
}"""


def _drag(page: Page, case: Case, name: str, steps: int, progress: bool) -> list[float]:
    slider = page.locator(f".bl-panel[data-name={case.panel}] input[name={name}]")
    before = slider.input_value()
    slider.evaluate("input => input.closest('.bl-body').scrollIntoView({block: 'nearest'})")
    times = slider.evaluate(_DRAG, [steps, progress])
    slider.fill(before)
    settle(page)
    return times


def _measure(page: Page, case: Case) -> Iterator[tuple[str, str, str]]:
    settle(page)
    if case.fold:
        page.get_by_text(case.fold).first.click()
        page.locator(f".bl-panel[data-name={case.panel}] .bl-plot").first.wait_for()
        settle(page)
    time.sleep(10)  # the visitor reads, and the server preheats a kernel for the next
    if case.refits:
        longest = [f"{name} {max(_drag(page, case, name, 3, True)):.0f}" for name in case.refits.split()]
        yield f"{case.title}: progress shows", f"{', '.join(longest)} ms", "200 ms"
    for name in {*case.sliders.split()} & {*case.refits.split()}:  # timed again once every position has been fitted
        _drag(page, case, name, 32, False)
    if case.sliders:
        tails = [f"{name} {np.percentile(_drag(page, case, name, 80, False), 95):.0f}" for name in case.sliders.split()]
        yield f"{case.title}: figures follow", f"{', '.join(tails)} ms", "50 ms"


def _upload(page: Page, rows: int, classes: int) -> Iterator[tuple[str, str, str]]:
    """Three sources of ten columns, from the click on Analyse to the verdict, and then their sliders."""
    rng = np.random.default_rng(rows)
    labels = rng.integers(classes, size=rows)
    means = rng.normal(size=(3, classes, 10)) * 0.15 * np.log(classes)
    a, b, c = means[:, labels] + rng.normal(size=(3, rows, 10))
    np.savez(file := io.BytesIO(), a=a, b=b, c=c, label=labels)
    page.locator(".bl-upload:not(.bl-predictions) input[name=files]").set_input_files(
        {"name": "large.npz", "mimeType": "application/zip", "buffer": file.getvalue()}
    )
    page.get_by_role("button", name="Analyse").click()
    title, start = f"An upload of {rows:,} rows × {classes} classes", time.perf_counter()
    page.locator(".bl-result .bl-answer").wait_for()
    yield f"{title}: Analyse to verdict", f"{time.perf_counter() - start:.0f} s", ""
    for section, panel, slider in ("Per-source bounds", "sources", "odds"), ("Ensemble gain", "ensemble", "looks"):
        go_to(page, section)
        yield from _measure(page, Case(title, "", panel, slider))


def _open(browser: Browser, address: str) -> Page:
    page = browser.new_context(viewport={"width": 1440, "height": 900}).new_page()
    page.set_default_timeout(300_000)
    page.goto(address)
    return page


def run() -> Iterator[tuple[str, str, str]]:
    for key in "digits", "drawn", "simulated":  # as after the server's first run
        example_study(key)
    with chromium() as browser, serving() as server:
        for case in CASES:
            yield from _measure(page := _open(browser, server.url + case.address), case)
            leave(page)
        for rows, classes in UPLOADS:
            yield from _upload(page := _open(browser, server.url + "?section=upload"), rows, classes)
            leave(page)
