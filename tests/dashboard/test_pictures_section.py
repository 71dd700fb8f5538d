from functools import partial

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from boundlib import Dataset, Distances, analyze, drawn, paper_experiment
from boundlib.answers.pictures import tree_view
from boundlib.dashboard import State, pictures
from boundlib.plots.paper import bounds_figure, entropy_figure
from boundlib.plots.pictures import outlines
from boundlib.plots.style import percent
from boundlib.plots.view import table_html

HOSTILE = "<img src=x onerror=alert(1)>"
small = partial(drawn, classes=4, per_class=10, size=48)


@pytest.fixture(scope="module")
def study():
    data = small(variability=2)
    labels = [HOSTILE + label for label in data.labels["faces"]]
    return analyze(Dataset("mine", {HOSTILE: data.sources["faces"], "ink": data.sources["signatures"]}, labels))


def test_the_drawn_outlines_go_round_their_ellipses():
    nodes = np.random.default_rng(0).normal(size=(6, 1))
    on_circle = np.linalg.solve(nodes[2:, 0].reshape(2, 2).T, (outlines(nodes)[0] - nodes[:2, 0]).T)
    assert np.hypot(*on_circle) == pytest.approx(1)
    assert np.ptp(np.unwrap(np.arctan2(*on_circle))) == pytest.approx(2 * np.pi)


def test_the_curves_end_where_the_table_says(study):
    experiment = paper_experiment(study.data)
    for curves, column in ("exact", "bayes_error"), ("closed", "error_min"):
        lines = bounds_figure(experiment, "nats", curves)["data"][::-1]
        assert [trace["x"][0] for trace in lines] == pytest.approx([0, *experiment.table()[column]], abs=1e-9)


def test_each_bar_adds_up_to_the_entropy_of_the_class(study):
    first = paper_experiment(study.data, p=1)
    parts = [trace["x"] for trace in entropy_figure([first, first.redone(2)], "bits")["data"]]
    assert np.sum(parts, 0) == pytest.approx([2] * 4)


@pytest.mark.parametrize("rotation", [-180, -45, 90, 125])
@pytest.mark.parametrize("level", [1, 8])
def test_a_turned_tree_is_drawn_over_the_upright_one(rotation, level):
    picture = drawn(classes=2, per_class=1).sources["signatures"][0]
    moved = repr(tree_view(picture, level, rotation)).split("by ")[-1].split()[0]
    assert float(moved) < 2


def test_own_pictures_stand_beside_their_study_and_stay_text(study):
    view = pictures.paper_panel(study).wait()
    table = view.tables["The model beside the cross-fitted estimate"]
    floors = [100 * study.floor(*names).high for names in ([HOSTILE], ["ink"], [])]
    assert [cell.high for cell in table["Cross-fitted floor (%)"][:3]] == floors
    assert "For the ensemble, L" in view.answer
    assert percent(paper_experiment(study.data).channel().bayes_error) in view.answer
    assert "<img" not in view.answer + table_html(table) + str([dict(each) for each in view.figures.values()])


def test_the_panels_follow_the_visitors_data(study, monkeypatch):
    monkeypatch.setattr(pictures, "drawn", small)
    few = small().sources
    monkeypatch.setattr(pictures, "_few_drawn", lambda: few)
    monkeypatch.setattr(pictures, "example_study", lambda key, progress: analyze(small()))
    state = State()
    tree, paper = pictures.pictures_section(state).children
    assert "drawn" in tree.wait().notes[0]
    assert "cross-fitted floor with every source" in paper.wait().answer
    varied = paper.set(variability=2.5, rule="paper", delta=0.5).wait()
    assert str(analyze(small(0, 2.5)).floor()) in varied.answer
    assert "step s" in varied.details["How sharp the model is"]["Chosen by"][0]

    state.use(study)
    assert tree.set(source="ink", picture=12).wait().notes == ["signatures/person 02/02"]
    assert "for ink" in paper.wait().answer
    assert "for signatures" in paper.set(data="drawn").wait().answer


def test_a_distance_matrix_has_bounds_and_no_gallery():
    labels = np.arange(60) % 3
    points = np.random.default_rng(0).normal(size=(60, 2)) + 2 * labels[:, None]
    view = pictures.paper_panel(analyze(Distances(cdist(points, points)), labels)).wait()
    assert len(view.figures) == 3
    assert "ensemble" not in view.answer
