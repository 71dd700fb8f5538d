"""The page as a visitor meets it, in real Voila."""

import re
from pathlib import Path
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect

from benchmarks.visitor import figures, go_to, settle
from boundlib.dashboard.examples import example_study


def saved(page, button):
    with page.expect_download() as download:
        button.click()
    return Path(download.value.path()).read_bytes()


@pytest.mark.parametrize("title", ["Theory check", "Per-source bounds", "Ensemble gain", "Redundancy"])
def test_moving_the_sliders_changes_every_figure(visit, title):
    page = visit()
    go_to(page, title)
    if title == "Ensemble gain":  # there a slider chooses the sources
        page.get_by_role("button", name="Half the budget").click()
    settle(page)
    before = figures(page)
    assert before
    for slider in page.locator("input[type=range]:visible").all():
        key = "PageUp" if slider.evaluate("input => +input.value === +input.min") else "PageDown"
        for _ in range(3):
            slider.press(key)
        settle(page)
    expect(page.locator(".bl-status[data-kind=error]:visible")).to_have_count(0)
    assert [old != new for old, new in zip(before, figures(page), strict=True)] == [True] * len(before)


MARKS_AFTER_ONE_FRAME_AND_AT_REST = """async (input) => {
    const panel = input.closest(".bl-panel");
    const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    const marks = () => [...panel.querySelectorAll(".bl-figures .trace :is(path, text)")]
        .map((mark) => ["d", "x", "y", "transform"].map((name) => mark.getAttribute(name)).join() + mark.textContent);
    const seen = [marks()];
    for (let step = 0; step < 3; step++) {
        input.stepUp();
        input.dispatchEvent(new Event("input"));
        await new Promise((done) => panel.addEventListener("boundlib-drawn", ({detail}) => detail.current && done()));
        await frame();
    }
    seen.push(marks());
    while (panel.ariaBusy !== "false") await frame();
    await Promise.all([...panel.querySelectorAll(".bl-figures .bl-plot")].map((plot) => Plotly.redraw(plot)));
    return [...seen, marks()];
}"""


@pytest.mark.parametrize(
    ("address", "slider"), [("?section=theory", "spread"), ("lessons/1-bayes-error.ipynb", "threshold")]
)
def test_the_frame_after_a_move_shows_what_a_full_redraw_does(visit, address, slider):
    page = visit(address)
    settle(page)
    moving = page.locator(f"input[name={slider}]")
    moving.evaluate("input => input.closest('.bl-body').scrollIntoView()")
    before, moved, redrawn = moving.evaluate(MARKS_AFTER_ONE_FRAME_AND_AT_REST)
    assert before != moved == redrawn


def test_a_link_opens_a_section_at_its_settings(visit):
    page = visit("?unit=nats&theory.channel=symmetric&theory.classes=2&theory.noise=0.1&theory.imbalance=oops")
    expect(page.locator(".bl-answer:visible")).to_contain_text("0.37 nats")
    expect(page.get_by_role("button", name="A noisy coin")).to_have_attribute("aria-pressed", "true")

    page.locator("input[name=noise]").fill("0.25")
    settle(page)
    page.locator("[data-name=theory]").get_by_text("Link to this view").click()
    link = page.locator(".bl-fold[open] pre")
    expect(link).to_contain_text("theory.noise=0.25")
    assert link.inner_text() == page.url
    expect(visit(page.url).locator(".bl-answer:visible")).to_contain_text("less than 25.0 %")

    page.get_by_role("button", name="Overlapping classes").click()
    page.locator(".bl-header").get_by_text("bits").click()
    page.wait_for_url("**/?section=theory")
    page.reload()
    expect(page.get_by_role("button", name="Overlapping classes")).to_have_attribute("aria-pressed", "true")


def test_the_first_screen_leads_everywhere_and_a_phone_shows_the_answer_first(visit):
    page = visit(viewport={"width": 390, "height": 844})
    settle(page)
    ways = {"Bring your own data": "on your data?", "Take the lessons": "A short course", "theory check": "given error"}
    for way, heading in ways.items():
        go_to(page, "Start")
        page.locator(".bl-ways").get_by_role("link", name=way).click()
        expect(page.locator(".bl-page h2:visible").first).to_contain_text(heading)
    settle(page)
    answer, controls = (page.locator(f"{part}:visible").bounding_box() for part in (".bl-answer", ".bl-side"))
    assert answer["y"] + answer["height"] <= min(controls["y"], 844)
    page.goto(urljoin(page.url, "lessons/8-directions.ipynb"))
    settle(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_the_cost_of_a_miss_moves_every_section_and_goes_into_the_link_and_the_report(visit):
    page = visit("?section=sources&example=iris")
    answer = page.locator(".bl-answer:visible")
    settle(page)
    plain = answer.inner_text()
    page.locator("select[name=kind]").select_option(label="Cost of a miss")
    page.locator("select[name=missed]").select_option(label="virginica")
    page.locator("input[name=cost]").press("ArrowRight")
    page.wait_for_url(re.compile(r"measure\.cost=20"))
    costly = example_study("iris").with_loss([[0, 1, 1], [1, 0, 1], [20, 20, 0]])
    floor = costly.floor().show(costly.floor().value)
    go_to(page, "Ensemble gain")
    expect(answer).to_contain_text(floor)
    expect(visit(page.url).locator(".bl-answer:visible")).to_contain_text(floor)
    go_to(page, "Per-source bounds")
    expect(answer).not_to_have_text(plain, use_inner_text=True)
    assert f"loss={costly.options['loss']}" in saved(page, page.get_by_text("Download report")).decode()


def test_examples_and_units_reach_every_section(visit):
    page = visit("?section=sources&example=iris")
    expect(page.locator(".bl-size")).to_contain_text("150 rows")
    expect(page.locator(".bl-about")).to_contain_text("Fisher")
    go_to(page, "Theory check")
    page.locator(".bl-header").get_by_text("nats").click()
    expect(page.locator(".bl-answer:visible")).to_contain_text("nats")
    go_to(page, "Per-source bounds")
    page.locator("select[name=example]").select_option("penguins")
    expect(page.locator(".bl-size")).to_contain_text("344 rows")
    settle(page)
    expect(page.locator(".bl-figures:visible").first).to_contain_text("(nats)")
    expect(page.locator(".bl-panel:visible").first).to_contain_text("bill")
    assert "example=penguins" in page.url


def test_exports_errors_and_resizing(visit):
    page = visit("?section=theory")
    settle(page)
    card = page.locator(".bl-card", has_text="Information against error")
    assert saved(page, card.get_by_text("SVG")).startswith(b"<svg")
    assert saved(page, card.get_by_text("PNG")).startswith(b"\x89PNG")
    assert b"\nExact curve,15.8" in saved(page, card.get_by_text("CSV"))
    assert (
        page.evaluate("performance.getEntriesByType('resource').filter((each) => /plotly/.test(each.name)).length") == 1
    )

    page.get_by_text("More settings").click()
    priors, error = page.locator("input[name=priors]"), page.locator(".bl-status[data-kind=error]:visible")
    priors.fill("half")
    priors.press("Enter")
    expect(error).to_contain_text("positive priors")
    priors.fill("1 3")
    priors.press("Enter")
    expect(error).to_have_count(0)

    page.set_viewport_size({"width": 768, "height": 1024})
    page.wait_for_function(
        "[...document.querySelectorAll('[data-name=theory] .bl-plot')].every((p) => p.layout.width === p.clientWidth)"
    )
    assert page.evaluate("document.documentElement.scrollWidth") <= 768


def test_a_lesson_opens_from_the_dashboard(visit):
    page = visit("?section=lessons")
    with page.expect_popup() as opened:
        page.locator(".bl-lesson-card").first.click()
    lesson = opened.value
    settle(lesson)
    assert figures(lesson)
    expect(lesson.locator("mjx-container").first).to_be_visible()
    lesson.get_by_text("Dashboard and lessons").click()
    expect(lesson.locator(".bl-lesson-card").first).to_be_visible()
    lesson.goto("about:blank")
