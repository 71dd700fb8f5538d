"""The pictures section, in real Voila."""

from playwright.sync_api import expect

from benchmarks.visitor import figures, settle, until


def test_the_sliders_redraw_the_tree_and_the_bounds(visit):
    page = visit("?section=pictures")
    tree, bounds = page.locator("[data-name=tree]"), page.locator("[data-name=pictures]")
    expect(bounds.locator(".bl-answer")).to_contain_text("the cross-fitted floor with every source")
    expect(bounds).to_contain_text("drawn by the program")
    settle(page)
    before = figures(page)

    tree.locator("input[name=level]").fill("3")
    tree.locator("input[name=rotation]").fill("180")
    expect(tree.locator(".bl-answer")).to_contain_text(
        "8 ellipses. Turning it by 180° moves them off the grey ones by 0.0 %"
    )
    bounds.locator("input[name=variability]").fill("2")
    expect(bounds.locator(".bl-answer")).not_to_contain_text("cross-fitted")  # the model comes first
    bounds.get_by_role("button", name="Cancel").click()
    until(lambda: all(figures(page)[at] != before[at] for at in (0, -3, -2, -1)))  # those out of sight come last
    expect(page.locator(".bl-status[data-kind=error]:visible")).to_have_count(0)
