"""Losses and priors, against the closed form for two Gaussian classes."""

import numpy as np
import pandas as pd
import pytest
from known import holds
from scipy.special import ndtr
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, cross_val_predict

import boundlib as bl

APART = 2.5


def screening(rows, share, seed=0):
    rng = np.random.default_rng(seed)
    ill = rng.random(rows) < share
    return rng.normal(size=(rows, 4)) + np.outer(ill, [0.6, 0.8, 0, 0]) * APART, np.where(ill, "ill", "well")


def least_cost(miss, alarm):
    """Where missing all the ill costs `miss` a case, and alarming all the well `alarm`."""
    cut = np.log(alarm / miss) / APART
    return miss * ndtr(cut - APART / 2) + alarm * ndtr(-cut - APART / 2)


@pytest.fixture(scope="module")
def data():
    return screening(6000, 0.05)


@pytest.fixture(scope="module")
def study(data):
    return bl.analyze({"first": data[0][:, ::2], "second": data[0][:, 1::2]}, data[1])


@pytest.mark.parametrize(
    ("loss", "prior", "truth"),
    [
        ({"ill": 20}, None, least_cost(1, 0.95)),
        (None, "equal", least_cost(0.5, 0.5)),
        ([[0, 5], [2, 0]], {"ill": 0.2}, least_cost(1, 1.6)),
    ],
)
def test_the_floor_is_the_least_cost(study, loss, prior, truth):
    measured = study.with_loss(loss).with_prior(prior)
    floor = measured.floor()
    assert holds(floor, truth) and floor.high - floor.low < 0.6 * truth
    assert measured.channel().bayes_error == pytest.approx(floor.value) and measured.reached().high >= floor.high
    gain = measured.gain("second")
    assert gain.unit == floor.unit and gain.value == pytest.approx(measured.floor("first").value - floor.value)
    assert measured.with_loss(None).with_prior(None).floor() == study.floor()


def test_the_interval_holds_at_one_in_a_hundred_with_costs_of_twenty():
    floors = [bl.analyze(*screening(3000, 0.01, seed), loss={"ill": 20}).floor() for seed in range(20)]
    assert sum(holds(floor, least_cost(0.2, 0.99)) for floor in floors) >= 19
    noise = 20 * np.sqrt(0.01 * ndtr(-0.6) / 3000)  # the standard error of the best rule's misses
    assert np.median([floor.high for floor in floors]) < least_cost(0.2, 0.99) + 4 * noise


def test_a_loss_by_name_or_by_place(study):
    table = [[0, 20], [1, 0]]
    frame = pd.DataFrame([[1, 0], [0, 20]], ["well", "ill"], ["ill", "well"])
    for loss in {"ILL": 20}, {"ill": {"well": 20}}, {("ill", "well"): 20}, frame:
        assert study.with_loss(loss).options == {"loss": table}


def test_a_model_cut_for_the_costs_beats_saying_that_nobody_is_ill(study, data):
    costly = study.with_loss({"ill": 20})
    tuned = FixedThresholdClassifier(LogisticRegression(), threshold=1 / 21, pos_label="ill")
    nobody = ["well"] * study.rows
    assert study.redundancy(nobody).error.value < study.redundancy(tuned).error.value
    assert costly.redundancy(tuned).verdict.kind != "model" == costly.redundancy(nobody).verdict.kind
    assert costly.redundancy(nobody).error.value == pytest.approx(20 * np.mean(data[1] == "ill"))
    assert costly.redundancy(study.redundancy(tuned)).error == costly.redundancy(tuned).error


def test_the_model_decides_by_the_measure(study):
    x, y = screening(20_000, 0.5, seed=1)
    decided = study.with_prior("equal").model().predict({"first": x[:, ::2], "second": x[:, 1::2]})
    assert np.mean(decided != y) == pytest.approx(least_cost(0.5, 0.5), abs=0.015)


def test_a_rare_class_shows_the_balanced_floor_beside_the_plain_one(study):
    assert str(study.with_prior("equal").floor()) in study.verdict().text
    assert "balanced error" in study.with_prior("equal").verdict().text


def test_votes_and_unpaired_sources_follow_the_measure():
    votes = bl.analyze(bl.Votes([[0.9, 0.1], [0.99, 0.01]] * 50), loss=[[0, 1], [20, 0]])
    assert votes.floor().value == pytest.approx((0.9 + 0.2) / 2) == votes.channel().bayes_error
    (a, first), (b, second) = screening(1500, 0.2), screening(1500, 0.2, 1)
    both = bl.analyze({"a": a, "b": b}, {"a": first, "b": second}, prior="equal")
    assert holds(both.floor(), ndtr(-APART / np.sqrt(2))) and holds(both.floor("b"), least_cost(0.5, 0.5))


def test_a_useless_source_keeps_the_classes_shares():
    rng = np.random.default_rng(0)
    labels = rng.choice(3, 3000, p=[0.92, 0.05, 0.03])
    study = bl.analyze(rng.normal(size=3000) + 0.35 * (labels == 1), labels)
    assert study.channel().prior == pytest.approx(np.bincount(labels) / 3000, abs=0.002)
    assert study.channel().looks(2).bayes_error > 0.9 * study.chance_error


def test_the_folds_and_features_serve_scikit_learn(study):
    predicted = cross_val_predict(LogisticRegression(), study.features(), study.labels(), cv=study.folds())
    assert np.mean(predicted != study.labels()) == pytest.approx(study.redundancy(LogisticRegression()).error.value)
    assert list(study.features().columns) == ["first: 0", "first: 1", "second: 0", "second: 1"]


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"loss": [[0, 1, 1], [1, 0, 1]]}, r"shape \(2, 3\).*'ill', 'well'"),
        ({"loss": {"sick": 20}}, "names 'sick', but the classes are"),
        ({"loss": {"ill": -1}}, "negative"),
        ({"loss": {"ill": "high"}}, "must be numbers"),
        ({"loss": [[1, 0], [0, 1]]}, "costs less than being right"),
        ({"loss": {"ill": 0}}, "never worse"),
        ({"prior": "balanced"}, "must be 'equal'"),
        ({"prior": [1, 2, 3]}, "2 numbers"),
        ({"prior": {"ill": 1.5}}, "no share"),
        ({"prior": [0, 1]}, "one class"),
    ],
)
def test_a_bad_measure_is_refused_before_any_fit(data, keywords, cause):
    def progress(share, text):
        assert "model" not in text

    with pytest.raises(bl.InputError, match=cause):
        bl.analyze(*data, progress=progress, **keywords)


def test_hypothyroid_without_its_laboratory_at_equal_priors(shared):
    table = pd.read_csv(shared / "real" / "hypothyroid.csv.gz")
    history = table.drop(columns="class").filter(regex="^(?!TSH|T3|TT4|T4U|FTI|TBG)")
    floor = bl.analyze(history, table["class"] == table["class"].mode()[0], prior="equal").floor()
    assert 0 < floor.low < 0.364 and floor.value < 0.39
