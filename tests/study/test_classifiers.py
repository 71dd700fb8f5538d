"""Judging users' classifiers, adding them to the evidence, and handing back the best model."""

import pickle

import numpy as np
import pandas as pd
import pytest
from known import FLOOR, gaussians, holds
from scipy import stats
from sklearn.base import clone, is_classifier
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sklearn.svm import LinearSVC

import boundlib as bl

X, Y = gaussians()
NAMES = np.array(["cat", "dog"])[Y]
LOGITS = X.sum(1) * 2 / np.sqrt(5) - 2


@pytest.fixture(scope="module")
def study():
    return bl.analyze(X, NAMES)


def test_the_excess_splits_in_two(study):
    """A threshold far off centre decides coarsely, yet is a point of the exact curve's neighbourhood."""
    result = study.redundancy(np.where(LOGITS > 4, "dog", "cat"))
    share = (LOGITS > 4).mean()
    assert result.rate == pytest.approx(stats.entropy([share, 1 - share]))
    assert result.coarseness.value == pytest.approx(bl.gaussian(2, 0.5).error(result.rate) - FLOOR, abs=0.01)
    assert result.coarseness.value + result.redundancy.value == pytest.approx(result.excess.value)
    assert holds(result.excess, (stats.norm.cdf(1) + stats.norm.cdf(-3)) / 2 - FLOOR) and result.verdict.kind == "model"
    rows = result.needless_rows.index
    assert len(rows) > 300 and (Y[rows] == 1).all() and (LOGITS[rows] > 0).all() and (LOGITS[rows] <= 4).all()


def test_a_constant_rule_has_no_redundancy_and_the_bayes_rule_no_excess(study):
    constant = study.redundancy(DummyClassifier())
    assert constant.rate == 0 and constant.redundancy.value == pytest.approx(0, abs=0.003)
    best = study.redundancy(LOGITS)
    assert best.excess.low == 0 and best.excess.value < 0.01 and best.verdict.kind == "data"


def test_columns_are_never_silently_sorted(study):
    table = np.column_stack([Y, 1 - Y]) * 1.0
    assert study.redundancy(table, classes=["dog", "cat"]).error.value == 0
    assert study.redundancy(pd.DataFrame(table, columns=["Dog", "cat "])).error.value == 0
    assert study.redundancy(1 - Y, classes=["dog", "cat"]).error.value == 0


def test_headings_that_look_like_numbers_are_matched_by_name():
    labels = np.array(["1", "2", "10"])[np.arange(90) % 3]
    study = bl.analyze(X[:90], labels)
    table = pd.get_dummies(labels)[["10", "2", "1"]] * 1.0
    assert study.redundancy(table).error.value == 0
    with pytest.raises(ValueError, match="classes="):
        study.redundancy(table.to_numpy())


def test_scores_are_not_read_as_probabilities(study):
    chances = stats.logistic.cdf(LOGITS)
    by_scores = study.redundancy(np.column_stack([-LOGITS, LOGITS]) + 5)
    by_chances = study.redundancy(np.column_stack([1 - chances, chances]))
    assert by_scores.error == by_chances.error == study.redundancy(chances).error
    assert by_scores.paper_error == by_scores.error.value == ((LOGITS > 0) != Y).mean()
    assert by_chances.paper_error == pytest.approx(np.minimum(chances, 1 - chances).mean())
    assert holds(study.redundancy(LinearSVC(class_weight={"cat": 1, "dog": 1})).error, FLOOR)


def test_the_papers_error_measures_confidence(study):
    blunt, sharp = (study.redundancy(stats.logistic.cdf(LOGITS * factor)) for factor in (0.2, 20))
    assert blunt.error == sharp.error and blunt.paper_error > 0.35 and sharp.paper_error < 0.02
    assert blunt.paper_redundancy == pytest.approx(blunt.paper_error - study.channel().closed_form().error_min)


def test_a_fitted_estimator_is_cloned_and_cross_fitted(study):
    memoriser = KNeighborsClassifier(1).fit(X, NAMES)
    assert study.redundancy(memoriser).error.value > 0.2 and memoriser.n_samples_fit_ == len(X)


def test_predictions_that_beat_the_floor(study):
    result = study.redundancy(NAMES)
    assert result.excess.value == result.redundancy.value == result.redundancy.low == 0
    assert result.verdict.kind == "beaten" and "held-out" in repr(result) and "prove nothing" in repr(result)


@pytest.mark.parametrize(
    ("predictions", "cause"),
    [
        (NAMES[:-1], "2,000 rows"),
        (100 * stats.logistic.cdf(LOGITS), "where to cut"),
        (stats.logistic.logcdf(LOGITS), "where to cut"),
        (Y, "classes are 'cat', 'dog'"),
        ([None, *NAMES[1:]], "row 0 has no prediction"),
        (np.ones((2000, 3)), "3 columns for 2 classes"),
        (pd.DataFrame(np.ones((2000, 2)), columns=["p0", "p1"]), "but the classes are"),
        ("predictions.csv", "read_predictions"),
        (LogisticRegression, r"LogisticRegression\(\)"),
        (LinearRegression(), "give a classifier"),
    ],
)
def test_bad_predictions_are_refused(study, predictions, cause):
    with pytest.raises(ValueError, match=cause):
        study.redundancy(predictions)


def test_the_wrong_classs_probability_gets_a_hint(study):
    first, second = study.posterior().to_numpy().T
    assert "check the order" in study.redundancy(first).verdict.text
    assert "check the order" not in study.redundancy(second).verdict.text


def test_a_pipeline_gets_the_table_as_it_was_given():
    table = pd.DataFrame({"colour": np.where(LOGITS > 0, "red", "blue"), "size": X[:, 0]})[:400]
    pipeline = make_pipeline(make_column_transformer((OneHotEncoder(), ["colour"])), LogisticRegression())
    assert bl.analyze(table, Y[:400]).redundancy(pipeline).error.value == ((LOGITS > 0) != Y)[:400].mean()


def test_the_model_reaches_the_upper_end_on_new_rows(study):
    model, (fresh, labels) = pickle.loads(pickle.dumps(study.model())), gaussians(20_000, seed=1)
    assert is_classifier(model) and list(model.classes_) == ["cat", "dog"]
    assert 1 - model.score(fresh, np.array(["cat", "dog"])[labels]) == pytest.approx(FLOOR, abs=0.008)
    assert clone(model).fit(X[:300], Y[:300]).score(fresh, labels) > 0.82


def test_a_model_of_several_sources_takes_a_dict_or_one_table():
    penguins = bl.example("penguins")
    model = bl.analyze(penguins).model()
    table = pd.concat(list(penguins.sources.values())[::-1], axis=1)
    assert (model.predict_proba(table) == model.predict_proba(penguins.sources)).all()
    assert model.score(table, penguins.labels) > 0.98


def test_an_own_estimator_joins_the_evidence():
    """The class is a digit far behind the point, which no general model could find."""
    x = X[:500, :2].astype(np.float32)
    y = np.sin(3000 * x[:, 0]) > 0
    insider = make_pipeline(FunctionTransformer(lambda x: np.sin(3000 * x)), LogisticRegression(C=100))
    assert bl.analyze(x, y).floor().value > 0.4
    study = bl.analyze(x, y, estimators={"insider": insider})
    assert study.floor().value < 0.03 and "insider" in dict(study.model().models_)
    assert study.model().score(x, y) > 0.97
