"""The page's state: the choice of data, the sections on show, and the address."""

import json
import threading
from types import SimpleNamespace

import numpy as np
import pytest

from boundlib import InputError
from boundlib.dashboard import Dashboard, Panel, Slider, State, lessons_section, strip
from boundlib.dashboard.fold import Fold
from boundlib.plots.view import View


def study_of(name):
    known = {"measure": SimpleNamespace(plain=True, shares=np.ones(2)), "questions": ()}
    return SimpleNamespace(names=["a"], rows=9, classes=[0, 1], data=SimpleNamespace(name=name, credit=""), **known)


@pytest.fixture(autouse=True)
def quick_examples(monkeypatch):
    monkeypatch.setattr(strip, "_example_study", lambda key, progress: study_of(key))


def visit(query="", study=None):
    """A page whose sections need no analysis."""

    def named(state):
        controls = [Slider("k", "K", 1, 1, 9)]
        return Panel(lambda study, k: View(f"{study.data.name} {k}"), controls, name="named", state=state)

    page = Dashboard(study, {"Start": "home", "Theory": lambda state: Panel(lambda: View("")), "Named": named})
    page.children[0]._on_open(query)
    page.opening.wait()
    return page


def shown(page):
    page.opening.wait()
    page.data.wait()
    return page.sections[page.state.section].wait().answer


@pytest.mark.parametrize(
    ("query", "section"),
    [
        ("", "home"),
        ("?token=secret", "home"),
        ("?section=nowhere", "home"),
        ("?section=home&unit=nats", "home"),
        ("?unit=nats", "theory"),
        ("?theory.classes=2&token=secret", "theory"),
    ],
)
def test_a_link_with_settings_and_no_section_opens_the_theory_check(query, section):
    page = visit(query)
    assert page.state.section == section
    assert visit(page.state.address["query"]).state.section == section
    assert page.state.study is None


def test_the_address_follows_the_page_and_drops_what_an_old_link_said():
    page = visit("?section=named&example=iris&named.k=4&unit=nats")
    assert shown(page) == "iris 4"
    page.state.unit = "bits"
    page.data._on_choose("wine")
    assert shown(page) == "wine 1"
    assert page.state.address["query"] == "section=named&example=wine"
    assert {"named", "unit"} <= set(page.state.address["names"])


def test_a_visitor_returns_to_their_own_data_with_its_classifiers_and_measure():
    own = study_of("mine.csv")
    page = visit(study=own)
    page.state.classifiers = {"model": [0, 1]}
    page.state.measure = {"kind": "equal"}
    page.data._on_choose("iris")
    page.data.wait()
    state = page.state
    assert (state.example, state.classifiers, state.measure, page.data.about["own"]) == ("iris", {}, {}, "mine.csv")
    page.data._on_choose("")
    assert (state.study, state.example, state.classifiers) == (own, "", {"model": [0, 1]})
    assert state.measure == {"kind": "equal"}


def test_a_slow_example_never_replaces_an_upload(monkeypatch):
    state, own = State(), study_of("mine.csv")

    def overtaken(key, progress):
        state.use(own)
        return study_of(key)

    monkeypatch.setattr(strip, "_example_study", overtaken)
    bar = strip.DataBar(state)
    bar.begin()
    bar.wait()
    assert (state.study, bar.status) == (own, {})


def test_after_a_linked_example_is_cancelled_the_menu_claims_nothing_and_any_choice_works(monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(strip, "_example_study", lambda key, progress: release.wait() and study_of(key))
    page = visit("?section=named&example=iris")
    page.data._on_cancel()
    release.set()
    page.data.wait()
    assert (page.state.study, page.data.about.get("key"), page.data.status) == (None, None, {"cancelled": True})
    page.data._on_choose(page.data.asked)
    assert shown(page) == "iris 1"


@pytest.mark.parametrize(
    ("query", "opened"),
    [("", False), ("inner.k=2", True), ("inner-fold.open=true", True), ("inner.k=2&inner-fold.open=false", False)],
)
def test_a_link_opens_a_fold(query, opened):
    fold = Fold("More", lambda: Panel(lambda: View("")), "inner", State())
    fold.handle._on_open(query)
    assert fold.handle.opened == opened
    fold.handle._on_toggle(not opened)
    assert fold.handle.address["query"] == f"inner-fold.open={str(not opened).lower()}"


@pytest.mark.parametrize("sections", [{}, {"One": "theory", "Two": "theory"}, {"Sources": "source"}])
def test_a_faulty_list_of_sections_is_refused(sections):
    with pytest.raises(InputError, match="section"):
        Dashboard(sections=sections)


def test_the_lessons_are_those_beside_the_notebook_in_the_order_of_their_numbers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lessons").mkdir()
    for name, text in {"10-last": "# <b>Last\n\n*Aim.*", "2-first": "# 2. First", "../dashboard": ""}.items():
        cells = [{"cell_type": "markdown", "source": text}]
        (tmp_path / "lessons" / f"{name}.ipynb").write_text(json.dumps({"cells": cells}))
    html = lessons_section().value
    assert html.count("href=") == 2
    assert html.index("<h3>First</h3>") < html.index("<h3>&lt;b&gt;Last</h3><p>Aim.</p>")
