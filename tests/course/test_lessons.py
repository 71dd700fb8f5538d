"""What the lessons say must be true, and what they ask for must be possible."""

import ast
import contextlib
import io
import math
import re
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pandas as pd
import pytest
from course.facts import FACTS, GIVEN, READINGS
from sklearn.tree import DecisionTreeClassifier

from boundlib import example, find_classes, symmetric
from boundlib.course.questions import Check, Prediction
from boundlib.course.unlabelled import draw_classes
from boundlib.dashboard.panel import Panel

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "notebooks" / "lessons"
LESSONS = sorted(FOLDER.glob("*.ipynb"), key=lambda path: int(path.name.split("-")[0]))
OPENING = r"# (\d+)\. (.*)\n\n\*.* About (\d+) minutes(.*)\*"
SHAPE = ["The puzzle", "Predict", "Try it", "By hand", "The theorem", "Where it breaks", "Exercises"]
each_lesson = pytest.mark.parametrize("number", range(1, len(LESSONS) + 1))


@cache
def lesson(number):
    """A lesson's cells, its prose, and the widgets that its cells end in."""
    cells = nbformat.read(LESSONS[number - 1], as_version=4).cells
    names, shown = {}, []
    for cell in cells:
        if cell.cell_type == "code":
            *steps, last = ast.parse(cell.source).body
            with contextlib.redirect_stdout(io.StringIO()):
                exec(ast.unparse(ast.Module(steps, [])), names)
                shown.append((eval if isinstance(last, ast.Expr) else exec)(ast.unparse(last), names))
    panels, checks, (prediction,) = (
        [each for each in shown if isinstance(each, kind)] for kind in (Panel, Check, Prediction)
    )
    for panel in panels:
        panel.wait()
    text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown").replace("\u00a0", " ")
    return SimpleNamespace(cells=cells, text=text, panels=panels, checks=checks, prediction=prediction)


@each_lesson
def test_every_lesson_has_the_one_shape(number):
    found = lesson(number)
    place, title, minutes, rest = re.match(OPENING, found.text).groups()
    page = (ROOT / "docs" / "teaching.md").read_text(encoding="utf-8")
    start = f"| {place} | [{title}](../notebooks/lessons/{LESSONS[number - 1].name})"
    (row,) = [line for line in page.splitlines() if line.startswith(start)]
    needs = ", ".join(re.findall(r"\[lesson (\d+)", rest))
    assert (int(place), row.endswith(f"| {minutes} | {needs or '–'} |")) == (number, True)
    assert re.findall(r"^## (.*)", found.text, re.M) == SHAPE
    assert found.panels
    assert len(re.findall(r"^### \d", found.text, re.M)) == found.text.count("<details>") == len(found.checks) >= 3
    assert all(len(cell.source.splitlines()) <= 10 for cell in found.cells if cell.cell_type == "code")
    assert all((FOLDER / link).is_file() for link in re.findall(r"\]\((.*?)\)", found.text))


@each_lesson
def test_every_number_in_the_prose_is_computed_or_given(number):
    """Decimals, percentages and whole numbers past 20 must equal a known value, to the digits shown."""
    found = lesson(number)
    answers = [answer for check in found.checks for answer in check.answers.values()]
    known = [*answers, *FACTS[number](), *GIVEN[number]]
    prose = "\n".join([found.text.split("\n", 3)[3], found.prediction.right, found.prediction.why])
    unknown = set()
    for digits, places, percent in re.findall(r"(\d+(?:,\d{3})*(?:\.(\d+))?)( %)?", re.sub(r"\\frac\d\d", "", prose)):
        scale, value = 100 if percent else 1, float(digits.replace(",", ""))
        if (places or percent or value > 20) and all(
            abs(scale * abs(x) - value) > 0.5001 / 10 ** len(places) for x in known
        ):
            unknown.add(digits + percent)
    assert not unknown


@each_lesson
def test_the_folded_answers_pass_their_own_checks_and_the_slips_do_not(number):
    found = lesson(number)
    for check, fold in zip(found.checks, re.findall(r"<details>(.*?)</details>", found.text, re.S), strict=True):
        written = re.findall(r"\d+(?:,\d{3})*(?:\.\d+)?(?: %)?", fold)
        for label in check.answers:
            assert any(check.judge(label, text)[0] for text in written), label
            for slip, hint in check.slips[label].items():
                assert check.judge(label, f"{slip:.6f}") == (False, hint)


def reaches(control, wanted):
    if "options" in control:
        return wanted in [label for _, label in control["options"]]
    value = float(wanted.removesuffix(" %")) / (100 if control["unit"] == "%" else 1)
    steps = (value - control["low"]) / control["step"]
    return control["low"] <= value <= control["high"] and math.isclose(steps, round(steps), abs_tol=1e-6)


@each_lesson
def test_every_control_and_setting_that_is_named_can_be_reached(number):
    """Outside the theorem's box, bold type is kept for controls, as in "set **Noise** to 20 %"."""
    found = lesson(number)
    controls = [control for panel in found.panels for control in panel.form["controls"]]
    labels = {control["label"] for control in controls} | {
        title for p in found.panels for title, _ in p.form["scenarios"]
    }
    labels |= {label for control in controls for _, label in control.get("options", [])}
    text = re.sub(r"^>.*", "", found.text, flags=re.M)
    assert set(re.findall(r"\*\*(.+?)\*\*", text)) <= labels
    for label, wanted in re.findall(r"\*\*([^*]+)\*\* to (\d+ in \d+|\d+(?:\.\d+)?(?: %)?)", text):
        assert any(reaches(control, wanted) for control in controls if control["label"] == label), (label, wanted)


@pytest.mark.parametrize(("number", "place", "settings", "expected"), READINGS)
def test_the_figures_show_what_the_exercises_say(number, place, settings, expected):
    panel = lesson(number).panels[place]
    first = {control["name"]: control["value"] for control in panel.form["controls"]}
    view = panel.set(**first | settings).wait()
    assert re.search(expected, f"{view!r} {view.details}".replace("\\xa0", " ").replace("\u00a0", " "))


@pytest.mark.parametrize("number", [1, 2, 4, 6, 7, 8, 9, 10])
def test_no_scenario_or_end_of_a_control_gives_an_empty_plot(number):
    for panel in lesson(number).panels:
        if panel.heading["question"]:  # a section of the dashboard, which has tests of its own
            continue
        first = {control["name"]: control["value"] for control in panel.form["controls"]}
        changes = [settings for _, settings in panel.form["scenarios"]]
        for control in panel.form["controls"]:
            values = [value for value, _ in control.get("options", [])] or [
                control.get("low", 1),
                control.get("high", 2),
            ]
            changes += [{control["name"]: value} for value in (values[0], values[-1])]
        for change in changes:
            view = panel.set(**first | change).wait()
            assert "nan" not in repr(view).split()
            assert all(figure["data"] for figure in view.figures.values())


def test_a_deeper_tree_stops_being_coarse_and_stays_redundant():
    study = lesson(5).panels[0].state.study
    stump, deep = (study.redundancy(DecisionTreeClassifier(max_depth=depth, random_state=0)) for depth in (1, 16))
    assert stump.coarseness.value > 0.2
    assert deep.coarseness.value < 0.01 < 0.1 < deep.redundancy.value


def test_a_positive_test_pays_once_a_miss_costs_eleven_false_alarms():
    test = symmetric(2, 0.1, [0.99, 0.01])
    assert test.posterior[1, 1] == pytest.approx(1 / 12)
    even, dearer = (test.with_loss([[0, 1], [cost, 0]]) for cost in (11, 11.1))
    assert even.bayes_error == pytest.approx(even.chance_error)
    assert dearer.bayes_error < dearer.chance_error


@pytest.mark.parametrize("cost", [5, 20])
def test_the_clinics_bill_is_lowest_near_the_theorems_threshold(cost):
    panel = lesson(10).panels[0]
    bills = next(
        each for each in panel.set(cost=cost).wait().figure("What each rule costs").data if each.name == "Each rule"
    )
    at_threshold = bills.y[list(bills.x).index(1 / (1 + cost))]
    assert at_threshold < 1.1 * min(bills.y)
    assert at_threshold < bills.y[-1]


def test_close_classes_are_found_less_than_half_of_the_time():
    found = [find_classes(draw_classes(2, 2, 200, "bells", seed), max_classes=2).count == 2 for seed in range(40)]
    assert 0.1 < sum(found) / 40 < 0.5


def test_the_penguins_come_out_as_their_species_with_the_adelies_cut_in_two():
    penguins = example("penguins")
    bills = penguins.sources["bill"].dropna()
    table = pd.crosstab(penguins.labels[bills.index], find_classes(bills).labels)
    assert sorted(table.idxmax()) == ["Adelie", "Adelie", "Chinstrap", "Gentoo"]
    assert table.max().sum() > 0.9 * len(bills)
