"""Every scenario of every section and lesson: its link and its Python give the numbers that the page shows."""

import ast
import contextlib
import io
from pathlib import Path

import joblib
import nbformat
import pytest

import boundlib
from boundlib import analyze, drawn, example, find_classes
from boundlib.course import unlabelled
from boundlib.dashboard import Dashboard, pictures
from boundlib.dashboard.examples import example_study
from boundlib.dashboard.fold import Fold
from boundlib.dashboard.shell import panels

LESSONS = sorted((Path(__file__).parents[2] / "notebooks" / "lessons").glob("*.ipynb"))
ON_IRIS = "example=iris&section="
SECTIONS = ["section=theory", "section=pictures", *(ON_IRIS + key for key in ("sources", "ensemble", "redundancy"))]
SECTIONS += [f"{ON_IRIS}ensemble&measure.kind=equal", f"{ON_IRIS}redundancy&measure.kind=cost&measure.cost=5"]


def remembered(function):
    """A slow, seeded function that runs once for equal arguments."""
    results = {}

    def call(*arguments, progress=None, **options):
        key = joblib.hash((arguments, options))
        if key not in results:
            results[key] = function(*arguments, **options)
        return results[key]

    return call


def few_drawn(*arguments, **options):
    return drawn(*arguments, **options or {"classes": 4, "per_class": 10, "size": 48})


@pytest.fixture(autouse=True)
def nothing_slow_runs_twice(monkeypatch):
    keys = {}
    analysed = remembered(analyze)

    def noted_example(key):
        keys[data := example(key)] = key
        example_study(key)
        return data

    def saved_or_analysed(data, **options):
        return example_study(keys[data]) if data in keys and not options else analysed(data, **options)

    quick = {"example": noted_example, "analyze": saved_or_analysed, "drawn": few_drawn}
    for name, function in (quick | {"find_classes": remembered(find_classes)}).items():
        monkeypatch.setitem(vars(boundlib), name, function)
    monkeypatch.setattr(unlabelled, "find_classes", boundlib.find_classes)
    monkeypatch.setattr(pictures, "drawn", few_drawn)
    monkeypatch.setattr(pictures, "example_study", lambda key, progress: analysed(few_drawn(0, 1)))


def run(code, names):
    """Run a cell as a notebook does, and return its last value."""
    *steps, last = ast.parse(code).body
    with contextlib.redirect_stdout(io.StringIO()):
        exec(ast.unparse(ast.Module(steps, [])), names)
        return (eval if isinstance(last, ast.Expr) else exec)(ast.unparse(last), names)


def folds(widget):
    yield from [widget] if isinstance(widget, Fold) else []
    for child in getattr(widget, "children", ()):
        yield from folds(child)


def visit(where, query, unfold=False):
    """The panels that a new visitor sees, driven by the message with which a browser opens them."""
    if isinstance(where, Path):
        names = {}
        cells = [each.source for each in nbformat.read(where, 4).cells if each.cell_type == "code"]
        shown = [run(cell, names) for cell in cells if any(word in cell for word in ("import", "_lab(", "_section("))]
    else:
        page = Dashboard()
        page.children[0]._on_open(query)
        page.opening.wait()
        page.data.wait()
        shown = [page.sections[page.state.section]]
        for fold in folds(shown[0]):
            if unfold:
                fold.handle._on_toggle(True)
            fold.job.wait()
    found = [panel for widget in shown for panel in panels(widget)]
    for panel in found:
        panel._on_open(query)
    return found


def link(shown):
    for panel in shown:
        panel.wait()
    return "&".join(dict.fromkeys(pair for panel in shown for pair in panel.state.address["query"].split("&")))


def plain(value):
    return repr(value) if isinstance(value, list) else value


def is_among(points, others):
    """To within the tolerance of the curve's solver."""
    return all(any(point == pytest.approx(other, abs=1e-5) for other in others) for point in points - others)


def numbers(figure):
    """Every point of its curves, marks, bars and maps. Labels and shading are placed by what else is drawn."""
    found = set()
    for trace in figure.to_dict()["data"]:
        if trace.get("hoverinfo") != "skip":
            found |= {
                tuple(map(plain, point))
                for point in zip(*(trace[axis] for axis in "xyz" if axis in trace), strict=False)
            }
    return found or {figure.to_json()}


def all_numbers(view):
    blocks = view.blocks("figures") + view.blocks("details")
    return [numbers(view.figure(block.heading)) for block in blocks if block.figure]


@pytest.mark.parametrize("where", SECTIONS + LESSONS, ids=lambda where: getattr(where, "stem", where))
def test_a_link_and_the_python_give_the_numbers_on_the_page(where):
    shown = visit(where, "" if where in LESSONS else where, unfold=True)
    assert shown
    for panel in shown:
        if panel.heading["units"]:
            panel._on_unit("nats")
    for place, panel in enumerate(shown):
        panel.wait()
        first = {control["name"]: control["value"] for control in panel.form["controls"]}
        for title, scenario in panel.form["scenarios"] or [("as it opens", {})]:
            panel._on_set(first | scenario, turn=1)
            view = panel.wait()
            again = visit(where, link(shown))
            assert [each.wait().answer for each in again] == [each.view.answer for each in shown], title
            assert all_numbers(again[place].view) == all_numbers(view), title
            last = run(view.code, {})
            if view.figures:  # the page may draw more beside it, such as other classifiers
                assert any(is_among(numbers(last), each) for each in all_numbers(view)), f"{title}:\n{view.code}"
        panel._on_set(first, turn=1)
