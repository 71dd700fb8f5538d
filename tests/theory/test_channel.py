"""Channels: what they accept, and what can be made of them."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import boundlib as bl


@pytest.mark.parametrize(
    ("row", "cause"), [([0.2, 0.3], "sums to 0.5"), ([1.5, -0.5], "holds a negative"), ([np.nan, 1], "holds NaN")]
)
def test_a_bad_row_is_named(row, cause):
    with pytest.raises(ValueError, match=f"row 1 of the posterior {cause}"):
        bl.Channel([[0.5, 0.5], row])


def test_rounding_is_forgiven():
    assert bl.Channel([[1 + 1e-7, 0], [0, 1]]).bayes_error == 0
    rows = np.random.default_rng(0).dirichlet(np.ones(30), 50)
    assert bl.Channel(rows.astype(np.float32)).information == pytest.approx(bl.Channel(rows).information, abs=1e-6)


def test_gaussian_classes():
    channel = bl.gaussian(2, 0.5)
    assert channel.bayes_error == pytest.approx(stats.norm.cdf(-1), abs=1e-12)
    assert channel.information == pytest.approx(0.3368, abs=1e-4)
    assert bl.gaussian(2, 1, [1, 2]).bayes_error == pytest.approx(0.269797, abs=2e-5)


def test_new_priors_keep_the_likelihood():
    moved, direct = bl.symmetric(3, 0.2).with_prior([0.7, 0.2, 0.1]), bl.symmetric(3, 0.2, [0.7, 0.2, 0.1])
    assert moved.posterior == pytest.approx(direct.posterior) and moved.weights == pytest.approx(direct.weights)
    with pytest.raises(ValueError, match="class 2 never occurs"):
        bl.noiseless(3, [1, 1, 0]).with_prior([1, 1, 1])


def test_losses():
    risk = bl.gaussian(2, 0.5, [0.3, 0.7]).with_loss([[0, 2], [1, 0]]).bayes_error
    assert risk == pytest.approx(0.205320, abs=2e-5)


@pytest.mark.parametrize("looks", [3, 9, 101])
def test_looks_are_a_majority_vote(looks):
    assert bl.symmetric(2, 0.3).looks(looks).bayes_error == pytest.approx(stats.binom.sf(looks // 2, looks, 0.3))


def test_erasures_multiply():
    both = bl.erasure(4, 0.5).product(bl.erasure(4, 0.2))
    assert both.information == pytest.approx(0.9 * np.log(4)) and both.standard_error == 0


def test_a_sampled_product_reports_its_standard_error():
    block = bl.gaussian(2, 1.0, [0.4, 0.6]).looks(4)
    assert 0 < block.standard_error < 0.002
    assert block.bayes_error == pytest.approx(bl.gaussian(2, 0.5, [0.4, 0.6]).bayes_error, abs=3 * block.standard_error)
    assert block.prior == pytest.approx([0.4, 0.6])


def test_a_product_matches_classes_by_name():
    table = pd.DataFrame({"a": [0.9, 0.2, 0.1], "b": [0.1, 0.7, 0.2], "c": [0.0, 0.1, 0.7]})
    channel = bl.Channel(table)
    assert channel.product(bl.Channel(table[["c", "a", "b"]])).information == pytest.approx(
        channel.looks(2).information
    )
    with pytest.raises(ValueError, match="same classes"):
        channel.product(bl.noiseless(3))


def test_confusion_adds_up_to_the_bayes_error():
    channel = bl.erasure(3, 0.3)
    assert channel.confusion() == pytest.approx(0.7 * np.eye(3) / 3 + 0.3 / 9)


def test_thinning_keeps_the_floor_and_nearly_the_curve():
    channel = bl.Channel(np.random.default_rng(0).dirichlet(np.full(4, 0.2), 20_000))
    thin = channel.thinned(500)
    assert len(thin.weights) <= 505
    assert thin.bayes_error == pytest.approx(channel.bayes_error) and thin.prior == pytest.approx(channel.prior)
    assert 0 <= thin.rate(0.35) - channel.rate(0.35) < 0.01
