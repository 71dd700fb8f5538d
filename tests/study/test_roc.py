"""The best ROC curve, and scores against it, where the curve has a closed form."""

from functools import cache

import numpy as np
import pytest
from known import FLOOR, gaussians, holds, numbers
from scipy.optimize import brentq
from scipy.special import expit
from scipy.stats import norm
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import boundlib as bl
from boundlib.study.comparing import Kept
from boundlib.study.ranking import best_threshold
from boundlib.study.roc import area, best_roc

FEATURES, LABELS = gaussians(4000)
LOG_ODDS = FEATURES.sum(axis=1) * 2 / np.sqrt(5) - 2
AUC = norm.cdf(np.sqrt(2))


def recall(false_alarms):
    return norm.cdf(2 + norm.ppf(false_alarms))


def recall_at_precision(precision, prior):
    odds = precision / (1 - precision) * (1 - prior) / prior
    return recall(brentq(lambda rate: recall(rate) - odds * rate, 1e-9, 1))


@cache
def study():
    return bl.analyze(FEATURES, LABELS)


def test_the_auc_and_the_curve_hold_the_truth_tightly():
    roc = study().roc()
    assert holds(study().auc(), AUC)
    assert roc.auc.high - roc.auc.low < 0.05
    true = recall(roc.false_alarms)
    assert np.mean((roc.low <= true) & (true <= roc.high + 1e-9)) > 0.95
    assert np.trapezoid(np.abs(roc.recall - true), roc.false_alarms) < 0.01
    assert (np.diff(roc.table()[["recall", "recall low", "recall high"]], axis=0) >= -1e-12).all()
    for estimate, truth in [
        (roc.recall_at(0.1), recall(0.1)),
        (roc.recall_at(precision=0.9), recall_at_precision(0.9, 0.5)),
        (study().with_prior([0.8, 0.2]).roc().recall_at(precision=0.6), recall_at_precision(0.6, 0.2)),
    ]:
        assert holds(estimate, truth)
        assert estimate.value == pytest.approx(truth, abs=0.05)
        assert estimate.high - estimate.low < 0.25


@pytest.mark.parametrize(("positives", "negatives", "copies"), [(20, 2000, 1), (500, 500, 1), (100, 100, 5)])
def test_the_intervals_hold_95_times_in_100(positives, negatives, copies):
    truth = np.repeat(np.arange(positives + negatives) < positives, copies)
    units = np.arange(len(truth)) // copies
    held = []
    for seed in range(150):
        scores = np.random.default_rng(seed).normal(size=positives + negatives)[units] + 2 * truth
        roc = best_roc(1, truth, scores, units, truth.mean(), Kept(1, 1, 1))
        held.append([holds(roc.auc, AUC), *(holds(roc.recall_at(rate), recall(rate)) for rate in (0.01, 0.1, 0.3))])
    assert np.mean(held, axis=0).min() >= 0.91
    assert np.mean(held) < 0.995


def test_the_area_is_scikit_learns_with_ties():
    scores = LOG_ODDS.round()
    assert area(LABELS == 1, scores, np.arange(4000)).value == pytest.approx(roc_auc_score(LABELS, scores))


def test_a_pattern_that_no_model_found_leaves_every_interval_open():
    bits = np.random.default_rng(0).normal(size=(400, 12))
    hidden = bl.analyze(bits, bits.prod(axis=1) > 0, prior="equal")
    assert hidden.auc().high == 1
    assert hidden.roc().recall_at(0.01).high == pytest.approx(1)
    assert (hidden.floors_by(np.arange(400) % 2)["floor low"] == 0).all()


def test_the_rare_class_is_the_positive_one_whatever_its_name():
    rows = np.flatnonzero((LABELS == 0) | (np.arange(4000) % 8 == 0))
    rare = bl.analyze(FEATURES[rows], np.where(LABELS[rows], "ill", "well"))
    assert rare.roc().positive == "ill"
    assert holds(rare.roc().recall_at(0.05), recall(0.05))
    assert numbers(rare.roc(positive="well").auc) == pytest.approx(numbers(rare.auc()))
    ranking = rare.ranking(-LOG_ODDS[rows], threshold=0)
    assert ranking.point == pytest.approx((FLOOR, 1 - FLOOR), abs=0.05)
    assert holds(ranking.auc, AUC)


def test_a_perfect_ranking_cut_in_the_wrong_place():
    ranking = study().with_loss([[0, 1], [5, 0]]).ranking(expit(LOG_ODDS))
    cut = -np.log(5)
    best = (norm.sf((cut + 2) / 2) + 5 * norm.cdf((cut - 2) / 2)) / 2
    assert holds(ranking.poor_threshold, 3 * FLOOR - best)
    assert ranking.poor_threshold.low > 0.1
    assert ranking.poor_ranking.low == 0
    assert ranking.poor_ranking.value < 0.03
    assert ranking.threshold == pytest.approx(1 / 6, abs=0.06)
    assert ranking.poor_threshold.value + ranking.poor_ranking.value == pytest.approx(ranking.excess.value)


def test_a_poor_ranking_cut_in_the_right_place():
    ranking = study().ranking(100 * FEATURES[:, 0], threshold=100 / np.sqrt(5))
    assert holds(ranking.poor_ranking, norm.sf(1 / np.sqrt(5)) - FLOOR)
    assert ranking.poor_ranking.low > 0.13
    assert ranking.poor_threshold.low == 0
    assert ranking.poor_threshold.high < 0.02


def test_an_estimator_that_ignores_the_costs_is_told_its_threshold():
    costly = study().with_loss([[0, 1], [5, 0]])
    judged = costly.redundancy(LogisticRegression())
    assert costly.ranking(judged).threshold == pytest.approx(1 / 6, abs=0.06)
    (step,) = (each for each in judged.verdict.steps if each.kind == "threshold")
    assert step.gain.low > 0.1
    assert f"above {costly.ranking(judged).threshold:.4g}" in judged.verdict.text
    assert "needs only another threshold" in judged.verdict.text


def test_the_best_threshold_against_trying_every_one():
    rng = np.random.default_rng(0)
    for _ in range(50):
        scores, savings = rng.integers(6, size=12).astype(float), rng.normal(size=12)
        most = max(savings[scores > cut].sum() for cut in range(-1, 6))
        assert savings[scores > best_threshold(scores, savings)].sum() == pytest.approx(most)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: bl.analyze(bl.example("iris")).auc(), "two classes, and there are 3"),
        (lambda: study().roc(positive="ill"), "no class 'ill'"),
        (lambda: study().roc().recall_at(5), "share from 0 to 1"),
        (lambda: study().roc().recall_at(), "either false_alarms or precision"),
        (lambda: study().ranking(LABELS), "labels have no ranking"),
        (lambda: study().ranking(LOG_ODDS[:9], threshold=0), "4,000 rows"),
        (lambda: study().ranking(LOG_ODDS, threshold="high"), "numbers only"),
    ],
)
def test_refusals(ask, message):
    with pytest.raises(bl.InputError, match=message):
        ask()
