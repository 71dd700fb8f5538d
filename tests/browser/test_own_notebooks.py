"""A teacher copies the notebooks, edits them, and serves the copy."""

import re

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect

from benchmarks.visitor import figures, go_to, serving, settle, until
from boundlib.command import main

EDITS = """
import boundlib as bl

sections["Notes"] = Panel(lambda: View("Hand in on Friday.", {"Done?": ipywidgets.ToggleButton(description="Tick")}))
del sections["Pictures"], sections["Start"]
sections = {"Looks": sections["Looks"]} | sections
study = bl.analyze(bl.Dataset("Our beans", {"length": [[at % 3 + at % 5] for at in range(90)]}, list("abc") * 30))
Dashboard(study, sections)
"""
LESSON = "from boundlib.course.questions import Check\nCheck({'Beans': 90})"


def test_the_page_is_exactly_what_the_edited_notebook_lists(visit, tmp_path):
    assert main(["notebooks", str(tmp_path)]) == 0
    notebook = nbformat.read(tmp_path / "dashboard.ipynb", 4)
    suggested = re.search(r"```python\n(.*?)```", notebook.cells[-2].source, re.S)[1]
    notebook.cells[-1].source = suggested + EDITS
    nbformat.write(notebook, tmp_path / "dashboard.ipynb")
    cells = [new_markdown_cell("# Counting beans\n\nOur own lesson."), new_code_cell(LESSON)]
    nbformat.write(new_notebook(cells=cells, metadata=notebook.metadata), tmp_path / "lessons" / "0-beans.ipynb")
    (tmp_path / "lessons" / "2-information.ipynb").unlink()

    with serving(notebooks=str(tmp_path)) as server:
        page = visit(server.url)
        answer = page.locator(".bl-answer:visible")
        expect(answer).to_contain_text("With 2 looks")
        tabs = ["Looks", "Theory check", "Per-source bounds", "Ensemble gain", "Redundancy", "Your data", "Lessons"]
        expect(page.locator(".bl-header nav a")).to_have_text([*tabs, "Notes"])
        expect(page.locator("select[name=example] option:checked")).to_have_text("Your data: Our beans")
        settle(page)
        before = figures(page)
        page.locator(".bl-side .noUi-handle").press("ArrowRight")
        expect(answer).to_contain_text("With 3 looks")
        until(lambda: figures(page) != before)
        page.wait_for_url("**/?section=looks&looks.most=3")
        page.reload()
        expect(answer).to_contain_text("With 3 looks")
        expect(page.locator(".bl-side .widget-readout")).to_have_text("3")

        go_to(page, "Lessons")
        cards = page.locator(".bl-lesson-card h3")
        expect(cards.first).to_have_text("Counting beans")
        assert "What a measurement tells you" not in cards.all_text_contents()
        page.get_by_role("link", name="Notes").click()
        expect(page.get_by_role("button", name="Tick")).to_be_visible()
        page.goto(f"{server.url}lessons/0-beans.ipynb")
        page.get_by_label("Beans").fill("90")
        page.get_by_role("button", name="Check").click()
        expect(page.locator(".bl-reply")).to_contain_text("Right")
        page.goto("about:blank")
