"""Labels that were flipped on purpose are found, counted and mended."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from known import FLOOR, gaussians, holds
from scipy.special import softmax
from scipy.stats import norm

import boundlib as bl
from boundlib.study.labels import sure_error


@cache
def spoilt(distance, noise, rows=4000):
    """Two Gaussian classes, and which of their labels were flipped."""
    rng = np.random.default_rng(1)
    labels, flipped = rng.integers(2, size=rows), rng.permutation(rows) < noise * rows
    table = pd.DataFrame(rng.normal(size=(rows, 3)), [f"case {row}" for row in range(rows)])
    table[0] += distance * labels
    return bl.analyze(table, np.array(["cat", "dog"])[labels ^ flipped]), table.index[flipped]


def test_the_flipped_rows_come_first_with_their_true_class():
    study, flipped = spoilt(5, 0.1)
    suspects = study.suspect_labels()
    first = suspects.head(len(flipped))
    assert first.index.isin(flipped).mean() > 0.95
    assert (first["label"] != first["likeliest"]).all()
    assert len(suspects) == study.rows


@pytest.mark.parametrize(("distance", "noise"), [(5, 0.1), (3, 0.2)])
def test_the_share_and_the_mended_floor(distance, noise):
    found = spoilt(distance, noise)[0].label_noise()
    assert holds(found, noise)
    assert found.value == pytest.approx(noise, abs=0.025)
    assert found.high - found.low < noise * 0.7
    assert holds(found.mended, norm.sf(distance / 2))
    assert found.mended.value == pytest.approx(norm.sf(distance / 2), abs=0.035)
    assert "at random" in found.text


def test_the_mended_floor_follows_the_measure():
    study = spoilt(3, 0.2)[0].with_loss({"dog": 4}).with_prior([0.8, 0.2])
    assert holds(study.label_noise().mended, 1.6 * norm.sf(1.5))
    assert study.label_noise().mended.value < study.floor().value / 2
    assert holds(study.label_noise(), 0.2)


def test_overlap_is_not_taken_for_wrong_labels():
    study = bl.analyze(*gaussians(4000))
    found = study.label_noise()
    assert (found.low, found.evident) == (0, False)
    assert found.high < 0.035
    assert found.text.startswith("Nothing shows that any label is wrong")
    assert holds(found.mended, FLOOR)
    assert "labels" not in [step.kind for step in study.verdict().steps]


def test_labels_with_no_pattern_are_not_said_to_be_wrong():
    features, labels = gaussians(300)
    study = bl.analyze(features, np.roll(labels, 1))
    found = study.label_noise()
    assert (found.value, found.evident) == (0, False)
    assert (found.mended.value, found.mended.high) == pytest.approx((study.floor().value, study.floor().high))


def test_a_coarse_source_is_not_taken_for_wrong_labels():
    penguins = bl.example("penguins")
    assert bl.analyze(penguins).label_noise("island").high < 0.05
    assert not bl.analyze(penguins.sources["island"], penguins.labels).label_noise().evident


def test_the_verdict_says_when_wrong_labels_are_most_of_the_floor():
    verdict = spoilt(5, 0.1)[0].verdict()
    assert verdict.steps[0].kind == "labels"
    assert holds(verdict.steps[0].gain, 0.1 - 0.2 * norm.sf(2.5))
    assert ", and make up most of the floor" in verdict.text


@pytest.mark.parametrize(("classes", "distance", "noise"), [(2, 1, 0), (2, 2, 0.1), (2, 8, 0.05), (6, 4, 0.15)])
def test_the_interval_holds_95_times_in_100(classes, distance, noise):
    held = []
    for seed in range(60):
        rng = np.random.default_rng(seed)
        labels = rng.integers(classes, size=2000)
        means = np.eye(classes) * distance / np.sqrt(2)
        posterior = softmax((means[labels] + rng.normal(size=(2000, classes))) @ means, axis=1)
        labels = np.where(rng.random(2000) < noise, (labels + rng.integers(1, classes, 2000)) % classes, labels)
        held.append(holds(sure_error(posterior, labels, np.arange(2000)), noise))
    assert np.mean(held) >= 0.9


def test_votes_alone_have_no_labels_to_doubt():
    with pytest.raises(bl.InputError, match="needs hard labels"):
        bl.analyze(bl.Votes(np.array([[3, 1], [0, 4], [2, 2]] * 10))).suspect_labels()
