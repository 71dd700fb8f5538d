import io
from html import unescape

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from boundlib.answers import ready
from boundlib.answers.judge import Judge
from boundlib.answers.redundancy import redundancy_view
from boundlib.dashboard import State, redundancy_section
from boundlib.plots.export import to_csv
from boundlib.plots.style import percent


def test_the_pooled_model_is_not_compared_with_itself(made):
    said = repr(redundancy_view(made("iris"), classifier=ready.BEST, ready=False))
    assert made("iris").verdict().detail in said
    assert "as good as" not in said


def test_the_sentence_and_the_figures_hold_the_studys_numbers(made, trace):
    study = made("iris")
    view = redundancy_view(study, source="sepal", depth=2, unit="nats")
    tree, floor = study.redundancy(DecisionTreeClassifier(max_depth=2), sources="sepal"), study.floor("sepal").value
    for words in percent(floor), percent(tree.error.value), percent(tree.redundancy.value)[:-2], tree.verdict.detail:
        assert words in unescape(view.answer)
    points = trace(view, "against the curve", "Classifiers")
    assert (points["x"][0], points["y"][0]) == (tree.error.value, tree.rate)
    assert trace(view, "against the curve", "Coarseness")["x"] == [floor, floor + tree.coarseness.value]
    assert trace(view, "against the curve", "Redundancy")["x"][1] == pytest.approx(tree.error.value)
    parts = [trace(view, "made of", part)["x"] for part in ("Floor", "Coarseness", "Redundancy")]
    assert np.sum(parts, axis=0) == pytest.approx(np.maximum(points["x"], floor))
    assert points["x"][-1] == pytest.approx(study.reached("sepal").value)
    assert trace(view, "paper's own figure", "Classifiers")["x"][0] == tree.paper_error
    assert view.details["Rows that it gets wrong needlessly"]["Row"].tolist() == tree.needless_rows.index.tolist()


def test_guessing_is_all_coarseness(made, trace):
    study = made("iris")
    view = redundancy_view(study, {"guess": ["setosa"] * 150}, ready=False)
    assert trace(view, "made of", "Coarseness")["x"][0] == pytest.approx(2 / 3 - study.floor().value, abs=0.002)
    assert trace(view, "made of", "Redundancy")["x"][0] == pytest.approx(0, abs=0.002)


def test_predictions_that_beat_the_floor_get_no_negative_redundancy(made, trace):
    study = made("simulated")
    view = redundancy_view(study, {"cheat": study.data.labels}, ready=False)
    assert "they prove nothing" in view.answer
    assert "under that estimate" in view.answer
    assert not any(word in view.answer for word in ("redundancy", "unavoidable"))
    assert trace(view, "made of", "Floor")["x"] == [study.floor().value] * 2
    assert [trace(view, "made of", part)["x"][0] for part in ("Error", "Coarseness", "Redundancy")] == [0, 0, 0]


def test_a_figure_saves_each_classifiers_own_numbers_however_it_is_zoomed(made):
    study = made("iris")
    block = redundancy_view(study, depth=1, zoom=True).blocks("figures")[0]
    saved = pd.read_csv(io.StringIO(to_csv(block.table)), index_col="Classifier").loc["Tree, depth 1"]
    error = study.redundancy(DecisionTreeClassifier(max_depth=1)).error
    assert error.value > block.figure["layout"]["xaxis"]["range"][1]
    assert saved[["Error (%)", "Error (%) low"]].tolist() == pytest.approx([100 * error.value, 100 * error.low])


def test_another_measure_fits_nothing_again_and_is_no_percentage(made, trace, monkeypatch):
    study, judge = made("clinic"), Judge({"mine": GaussianNB()})
    redundancy_view(study, judge, ready=False)
    costly = study.with_loss([[0, 1], [20, 0]])
    cost = costly.redundancy(GaussianNB()).error
    monkeypatch.delattr(GaussianNB, "_partial_fit")
    view = redundancy_view(costly, judge, ready=False)
    assert f"mine costs {cost.show(cost.value)}" in repr(view)
    assert trace(view, "made of", "Error")["x"][-1] == pytest.approx(costly.reached().value)
    assert "%" not in "".join(next(iter(view.tables.values())))
    assert view.figure("What each cost is made of").layout.xaxis.tickformat is None
    assert trace(view, "ROC", "The threshold to use")["y"] > trace(view, "ROC", "Its threshold")["y"]


def test_one_voter_errs_as_often_as_two_votes_differ(made, trace):
    study = made("votes")
    one, nine = (trace(redundancy_view(study, voters=k), "made of", "Error")["x"][0] for k in (1, 9))
    assert one == pytest.approx(1 - (study.posterior() ** 2).sum(axis=1).mean(), abs=0.04)
    assert nine < one


def test_a_classifier_that_cannot_be_judged_is_named_and_spoils_no_other(made):
    view = redundancy_view(made("iris"), {"short": ["setosa"], ready.TREE: GaussianNB()})
    assert view.notes[0].startswith("short is left out: ")
    assert next(iter(view.tables.values()))["Classifier"][:2] == ["Decision tree (yours)", "Tree, depth 1"]


def test_large_data_gets_no_slow_fit_unasked(made, monkeypatch):
    study = made("iris").degraded(rows=60)
    monkeypatch.setattr(ready, "_QUICK_CELLS", 10)
    monkeypatch.setattr(ready, "MOST_ROWS_FOR_NEIGHBOURS", 10)
    panel = redundancy_section(study).panel
    view = panel.wait()
    assert next(iter(view.tables.values()))["Classifier"] == [ready.BEST]
    assert "ready=True" in view.notes[0]
    assert "Tree, depth 1" in panel.set(classifier=ready.TREE).wait().answer
    table = next(iter(panel.set(ready=True).wait().tables.values()))
    assert table["Classifier"] == ["Tree, depth 1", "Linear, penalty 1", ready.BEST]


def test_new_predictions_come_to_the_front_and_are_judged_once(made, monkeypatch):
    study, judged = made("iris"), []
    state = State.of(study)
    panel = redundancy_section(state).panel
    panel.set(classifier=ready.LINEAR, zoom=False).wait()
    original = study.redundancy
    monkeypatch.setattr(study, "redundancy", lambda each, **more: judged.append(each) or original(each, **more), False)
    for predictions, error in (["setosa"] * 150, 2 / 3), (study.data.labels, 0):
        state.classifiers = {"mine": predictions}
        assert f'<b>mine</b> errs <b style="color:#d55e00">{percent(error)}' in panel.wait().answer
        panel.set(zoom=False).wait()
    assert len(judged) == 2


@pytest.mark.parametrize(
    ("settings", "message"), [({"classifier": "oracle"}, "no classifier called"), ({"penalty": 0}, "positive")]
)
def test_a_bad_setting_is_named(made, settings, message):
    with pytest.raises(ValueError, match=message):
        redundancy_view(made("iris"), **settings)
