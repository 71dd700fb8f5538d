import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.stats import norm, poisson, uniform

from boundlib.companions.rules import bayes_rule, threshold_rule


@pytest.mark.parametrize(("prior", "error"), [([1 / 2, 1 / 2], 0.308538), ([1 / 3, 2 / 3], 0.269797)])
def test_two_normals(prior, error):
    rule = bayes_rule([norm(0, 1), norm(1, 1)], prior)
    assert rule.error == rule.risk == pytest.approx(error, abs=5e-7)
    assert rule.boundaries == pytest.approx([0.5 + math.log(prior[0] / prior[1])])
    assert rule.channel.bayes_error == pytest.approx(rule.error, abs=1e-12)


def test_three_uniforms():
    rule = bayes_rule({"a": uniform(0, 1 / 2), "b": uniform(1 / 3, 1 / 3), "c": uniform(0, 2)}, [1 / 2, 1 / 4, 1 / 4])
    assert rule.error == pytest.approx(5 / 24, abs=1e-12)
    assert rule.boundaries == pytest.approx([1 / 2, 2 / 3])
    assert rule.decide([0.4, 0.6, 1.5]).tolist() == ["a", "b", "c"]


@pytest.mark.parametrize("costs", [[2, 1], [[0, 2], [1, 0]]])
def test_costs(costs):
    rule = bayes_rule([norm(0, 1), norm(2, 1)], [0.3, 0.7], costs)
    assert rule.boundaries == pytest.approx([0.922925], abs=5e-7)
    assert rule.risk == pytest.approx(0.205320, abs=5e-7)
    assert rule.channel.bayes_error == pytest.approx(rule.risk, abs=1e-12)


@pytest.mark.parametrize("wide", [2, 1e4])
def test_unequal_spreads_give_two_boundaries(wide):
    edge = wide * math.sqrt(2 * math.log(wide) / (wide**2 - 1))
    rule = bayes_rule([stats.Normal(), stats.Normal(mu=0, sigma=wide)])
    assert rule.boundaries == pytest.approx([-edge, edge])
    assert rule.error == pytest.approx(norm.sf(edge) + norm.cdf(edge / wide) - 0.5)


@pytest.mark.parametrize(
    ("laws", "values"),
    [
        ([poisson(2), poisson(6), stats.binom(30, 0.4)], np.arange(100)),
        ([poisson(1e6), poisson(1e6 + 900)], np.arange(990_000, 1_010_000)),
        ([stats.rv_discrete(values=([0.1, 0.5, 0.7], p)) for p in ([0.6, 0.1, 0.3], [0.1, 0.8, 0.1])], [0.1, 0.5, 0.7]),
    ],
)
def test_discrete_classes_match_the_sum(laws, values):
    hits = np.max([law.pmf(values) for law in laws], axis=0).sum() / len(laws)
    assert bayes_rule(laws).error == pytest.approx(1 - hits, abs=1e-8)


@settings(max_examples=20)
@given(st.floats(-3, 3), st.floats(0.3, 3), st.floats(0.05, 0.95), st.floats(0.1, 10), st.floats(-4, 4))
def test_the_bayes_risk_is_the_integral_and_no_threshold_beats_it(mean, spread, share, cost, threshold):
    laws, prior = [norm(), stats.logistic(mean, spread)], [share, 1 - share]
    x = np.linspace(-10, 10, 40_001)
    integral = np.trapezoid(np.minimum(cost * share * laws[0].pdf(x), (1 - share) * laws[1].pdf(x)), x)
    risk = bayes_rule(laws, prior, [cost, 1]).risk
    assert risk == pytest.approx(integral, abs=1e-6)
    assert risk <= threshold_rule(laws, threshold, prior, [cost, 1]).risk + 1e-12


def test_classes_that_never_or_always_overlap():
    assert bayes_rule([uniform(0, 1), uniform(2, 1)]).error == pytest.approx(0, abs=1e-12)
    assert bayes_rule([norm(0, 1), norm(1000, 1)]).error == pytest.approx(0, abs=1e-11)
    assert bayes_rule([norm(), norm()], [0.3, 0.7]).error == pytest.approx(0.3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([[norm()]], "at least two"),
        ([[0, 1]], "distributions"),
        ([[norm(), poisson(2)]], "all of one kind"),
        ([[norm(), norm(0, -1)]], "class 1 has invalid"),
        ([[norm(), norm(1)], None, [1, -1]], "cost of zero or more"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(ValueError, match=message):
        bayes_rule(*arguments)
