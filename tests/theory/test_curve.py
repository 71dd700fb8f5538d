"""The exact curve against closed forms, a slow twin, and inputs that are easy to get wrong."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import softmax, xlogy

import boundlib as bl


def phi(z, classes):
    return -xlogy(z, z) - xlogy(1 - z, 1 - z) + z * np.log(classes - 1)


def blahut_arimoto(distortion, weights, slope):
    """The slow twin. Its rate is the mutual information of its rule, from the definition."""
    marginal = np.full(distortion.shape[1], 1 / distortion.shape[1])
    for _ in range(20_000):
        rule = softmax(np.log(marginal + 1e-300) - slope * distortion, 1)
        marginal, before = weights @ rule, marginal
        if np.abs(marginal - before).max() < 1e-13:
            break
    return weights @ (rule * distortion).sum(1), weights @ xlogy(rule, rule).sum(1) - xlogy(marginal, marginal).sum()


def awkward_channel(seed):
    """Ties, zeros, repeated columns, tiny weights, and fewer rows than classes."""
    rng = np.random.default_rng(seed)
    rows, classes = rng.integers(1, 40), rng.integers(2, 12)
    table = rng.dirichlet(np.full(classes, rng.choice([0.02, 0.3, 3, 300])), rows)
    if rng.random() < 0.4:
        table = rng.integers(3, size=table.shape) + np.eye(classes)[rng.integers(classes, size=rows)]
    if rng.random() < 0.3:
        table[:, -1] = table[:, 0]
    table[table.sum(1) < 1e-9] = 1
    weights = rng.random(rows) ** rng.choice([0, 1, 30])
    return bl.Channel(table / table.sum(1, keepdims=True), weights)


@pytest.mark.parametrize(("classes", "noise"), [(2, 0.1), (3, 0.0), (25, 0.01), (7, 0.6)])
def test_symmetric_channel(classes, noise):
    curve = bl.symmetric(classes, noise).curve()
    exact = np.log(classes) - phi((curve.error - noise).clip(0) / (1 - noise * classes / (classes - 1)), classes)
    assert curve.rate == pytest.approx(exact, abs=1e-8)
    assert curve.error[[0, -1]] == pytest.approx([noise, 1 - 1 / classes], abs=1e-12)


@pytest.mark.parametrize(("classes", "noise"), [(2, 0.3), (10, 0.05), (4, 0.9)])
def test_erasure_channel(classes, noise):
    floor = noise * (classes - 1) / classes
    errors = np.linspace(floor, 1 - 1 / classes, 9)
    exact = (1 - noise) * (np.log(classes) - phi((errors - floor) / (1 - noise), classes))
    assert bl.erasure(classes, noise).rate(errors) == pytest.approx(exact, abs=1e-8)


@pytest.mark.parametrize("seed", range(8))
def test_agrees_with_the_slow_twin(seed):
    rng = np.random.default_rng(seed)
    classes = rng.integers(2, 7)
    loss = rng.random((classes, classes + 1)) * 3 if seed % 2 else 1 - np.eye(classes)
    channel = bl.Channel(rng.dirichlet(np.full(classes, 0.5), 30), rng.random(30), loss=loss if seed % 2 else None)
    for slope in 4, 10, 40:
        error, rate = blahut_arimoto(channel.posterior @ loss, channel.weights, slope)
        assert channel.rate(error) == pytest.approx(rate, abs=1e-7)


def test_agrees_with_direct_minimisation_over_rules():
    channel = bl.Channel(np.random.default_rng(1).dirichlet(np.ones(3), 4))
    error = (channel.bayes_error + channel.chance_error) / 2

    def information(flat):
        rule = flat.reshape(4, 3).clip(1e-12)
        return xlogy(rule, rule / rule.mean(0)).sum() / 4

    limits = [
        {"type": "eq", "fun": lambda flat: flat.reshape(4, 3).sum(1) - 1},
        {"type": "ineq", "fun": lambda flat: error - flat @ (1 - channel.posterior).ravel() / 4},
    ]
    best = minimize(information, channel.posterior.ravel(), bounds=[(0, 1)] * 12, constraints=limits, tol=1e-12)
    assert channel.rate(error) == pytest.approx(best.fun, abs=1e-5)


@settings(max_examples=150)
@given(st.integers(0, 10**6))
def test_every_curve_is_certified_convex_and_above_shannon(seed):
    channel = awkward_channel(seed)
    curve = channel.curve(24)
    assert len(curve.error) == 24 and curve.gap.max() <= 1e-8
    assert curve.error[[0, -1]] == pytest.approx([channel.bayes_error, channel.chance_error], abs=1e-11)
    assert curve.rate[-1] == 0 and (np.diff(curve.rate) <= 1e-9).all()
    assert (curve.rate >= bl.shannon_bound(curve.error, channel.prior) - 1e-8).all()
    if channel.chance_error - channel.bayes_error > 1e-4:
        middle = (curve.error[5] + curve.error[15]) / 2
        assert channel.rate(middle) <= (curve.rate[5] + curve.rate[15]) / 2 + 1e-8
        assert channel.rate(curve.error[9]) == pytest.approx(curve.rate[9], abs=1e-8)
        assert channel.rate(channel.error(curve.rate[9])) == pytest.approx(curve.rate[9], abs=1e-8)


def test_a_straight_stretch():
    """At slopes around the one where deciding starts to pay, a lopsided rule is best mixed with a constant one."""
    channel = bl.Channel([[1, 0, 0], [0, 1, 0]], loss=[[0, 50, 1], [50, 0, 1], [0, 0, 0]])
    errors = np.array([0.2, 0.5, 0.8])
    assert channel.rate(errors) == pytest.approx((1 - errors) * np.log(2), abs=1e-8)  # the erasure distortion
    curve = channel.curve(16)
    assert np.diff(curve.error).max() < 0.2 and curve.gap.max() <= 1e-8


def test_zero_weights_and_row_order_do_not_matter():
    rows = np.array([[0.5, 0.5], [0.9, 0.1], [0.3, 0.7]])
    first, second = bl.Channel(rows, [0, 0.5, 0.5]).curve(), bl.Channel(rows[[1, 2, 0]], [0.5, 0.5, 0]).curve()
    assert first.error == pytest.approx(second.error) and first.rate == pytest.approx(second.rate)


def test_a_class_that_never_occurs():
    channel = bl.Channel([[0.8, 0.2, 0], [0.2, 0.8, 0]])
    assert channel.rate(0.2) == pytest.approx(np.log(2), abs=1e-10)
    assert channel.rate(0.19) == np.inf
    assert np.isfinite(channel.curve(200).rate).all()


def test_noiseless_with_unequal_priors():
    channel = bl.noiseless(2, [0.25, 0.75])
    assert channel.rate(0.1) == pytest.approx(0.237252, abs=1e-6)
    assert channel.rate(0.25) == 0 < channel.rate(0.249)
    assert channel.error([0, 5]) == pytest.approx([0.25, 0])


def test_ties_at_the_bayes_error_are_broken_to_carry_least():
    assert bl.Channel([[0.5, 0.5, 0], [0, 0.5, 0.5]]).rate(0.5) == 0
    assert bl.look_alike(4, 0.5).rate(0.5) == pytest.approx(np.log(2), abs=1e-10)


def test_the_order_of_the_questions_does_not_matter():
    channel, errors = bl.gaussian(4, 0.5), np.linspace(0.3, 0.7, 7)
    rising = channel.rate(errors)
    for order in np.arange(7)[::-1], np.random.default_rng(0).permutation(7):
        assert (channel.rate(errors[order]) == rising[order]).all()
