"""What all three sections promise, on every kind of study."""

import ast
import json

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

import boundlib as bl
from boundlib.dashboard import State, ensemble_section, redundancy_section, sources_section
from boundlib.plots.style import Figure
from boundlib.report import report_html, summary, summary_text

SECTIONS = {
    "sources": lambda source: sources_section(source).panel,
    "ensemble": ensemble_section,
    "redundancy": lambda source: redundancy_section(source).panel,
}
every_section = pytest.mark.parametrize("section", SECTIONS.values(), ids=SECTIONS)


def extremes(control):
    """A control's two ends, each with the settings under which it is shown."""
    if control["kind"] in ("choice", "steps", "ticks"):
        ends = [control["options"][at][0] for at in (0, -1)]
    else:
        ends = {"slider": [control.get("low"), control.get("high")], "toggle": [False, True], "button": [1]}
        ends = ends.get(control["kind"], [""])
    shown = {other: values[0] for other, values in control["when"].items()}
    return [shown | {control["name"]: end} for end in ends]


def visits(panel, refits=True):
    """The view at every scenario and at every control's ends."""
    panel.wait()
    form = panel.form
    first = {control["name"]: control["value"] for control in form["controls"]}
    changes = [each for _, each in form["scenarios"]] + [end for each in form["controls"] for end in extremes(each)]
    for change in changes:
        if refits or not change.keys() & {"noise", "share", "resample"}:
            yield change, panel.set(**first | change).wait()


def figures_of(view):
    return [each for each in (*view.figures.values(), *view.details.values()) if isinstance(each, Figure)]


@every_section
def test_no_setting_gives_an_error_an_empty_plot_or_a_live_tag(study, section):
    panel = section(study)
    for change, view in visits(panel, refits=study.rows < 220):
        assert len(view.figures) >= 2, change
        assert "nan" not in repr(view).split(), change
        assert "<img" not in json.dumps(panel.drawn["view"] | {"code": ""}), change
        for figure in figures_of(view):
            assert any(len(each["x"]) and None not in each["x"] for each in figure["data"]), change
            for axis in "xaxis", "yaxis":
                assert np.ptp(figure["layout"][axis]["range"]) > 0, change


@every_section
def test_figures_are_valid_plotly_and_few_controls_show(made, section):
    panel = section(made("simulated"))
    for figure in figures_of(panel.wait()):
        assert go.Figure(figure).data
    shown = [
        each
        for each in panel.form["controls"]
        if not each["folded"] and all(panel.settings[other] in values for other, values in each["when"].items())
    ]
    assert len(shown) <= 4


@pytest.mark.parametrize(
    ("section", "sliders"),
    [
        ("sources", ["odds", "noise", "share"]),
        ("ensemble", ["looks"]),
        ("redundancy", ["depth", "neighbours", "penalty"]),
    ],
)
def test_axes_hold_still_while_a_slider_moves(made, section, sliders):
    def axes(view):
        moving = "Would more rows help?"  # its axis takes a step where the error would leave it
        return [
            (f["layout"]["xaxis"]["range"], f["layout"]["yaxis"]["range"])
            for h, f in view.figures.items()
            if h != moving
        ]

    panel = SECTIONS[section](made("iris"))
    first = panel.wait()
    moved = [
        view for change, view in visits(panel) if change.keys() & sliders and not change.keys() & {"zoom", "sources"}
    ]
    assert all(axes(view) == axes(first) for view in moved)
    assert any(view.figures != first.figures for view in moved)


def run(code, **names):
    """Run a cell as a notebook does, and return its last value."""
    *body, last = ast.parse(code).body
    exec(compile(ast.Module(body, []), "cell", "exec"), names)
    return eval(compile(ast.Expression(last.value), "cell", "eval"), names)


def is_drawn_in(view, figure):
    """Whether one of the view's figures has the numbers of this one, in each trace that is no label or shading."""

    def numbers(traces):
        shown = (each for each in traces if each.get("hoverinfo") != "skip" and each["name"] != "Classifiers")
        return {each["name"]: [each.get(axis) for axis in "xyz"] for each in shown}

    assert type(figure) is go.Figure
    return any(numbers(Figure.of(figure)["data"]) == numbers(each["data"]) for each in view.figures.values())


@every_section
@pytest.mark.parametrize("kind", ["hostile", "unpaired", "votes", "costly"])
def test_show_as_python_reproduces_every_view(made, section, kind):
    study = made(kind)
    for change, view in visits(section(study), refits=kind == "unpaired"):
        assert is_drawn_in(view, run(view.code, study=study)), change


@every_section
def test_show_as_python_starts_from_nothing_on_an_example(made, section):
    view = section(State(study=made("iris"), example="iris", unit="nats")).wait()
    assert is_drawn_in(view, run(view.code))


def test_show_as_python_reads_the_users_file_and_judges_their_classifier(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    labels = np.arange(60) % 2
    pd.DataFrame({"x": np.random.default_rng(0).normal(labels), "kind": labels}).to_csv("own.csv", index=False)
    study, classifiers = bl.analyze(bl.load("own.csv", "kind"), seed=3), {"it's mine": np.arange(60) % 3 % 2}
    view = redundancy_section(study, classifiers, ready=False).panel.wait()
    assert is_drawn_in(view, run(view.code, classifiers=classifiers))
    assert capsys.readouterr().out == f"{study.redundancy(*classifiers.values())}\n"


@pytest.mark.parametrize("place", [1, 2, 3], ids=["subgroups", "labels", "companions"])
def test_a_folded_panel_is_built_only_when_opened_and_its_python_runs_alone(made, place):
    fold = sources_section(State(study=made("iris"), example="iris")).children[place]
    assert not fold.children[-1].children
    fold.handle.opened = True
    fold.job.wait()
    assert type(run(fold.children[-1].children[0].wait().code)) is go.Figure


def test_every_kind_of_study_has_a_report_a_summary_and_json(study):
    assert "does not apply" not in report_html(study) or study.data.labels is None or not study.paired
    assert study.verdict().headline[:20] in summary_text(study)
    assert json.loads(json.dumps(summary(study), allow_nan=False))["floor"]["high"] == study.floor().high
