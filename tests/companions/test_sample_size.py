import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from boundlib import sample_size
from boundlib.companions.sample_size import vc_sample_size
from boundlib.companions.tube import risk_tube

shares = st.floats(0.005, 0.6)


def test_a_thousand_rules_need_94_rows():
    rows = sample_size(rules=1000, error=0.1, risk=0.05)
    assert rows == 94
    assert isinstance(rows, int)


@given(st.integers(1, 10**12), shares, shares)
def test_rows_match_the_formulas(rules, error, risk):
    assert sample_size(rules, error, risk) == math.ceil(math.log(rules / risk) / -math.log(1 - error) - 1e-9)
    assert sample_size(rules, error, risk, perfect=False) == math.ceil(math.log(2 * rules / risk) / (2 * error**2))


@pytest.mark.parametrize("perfect", [True, False])
@pytest.mark.parametrize("bound", [sample_size, vc_sample_size])
@given(st.integers(1, 10_000), shares, shares)
def test_each_quantity_is_the_last_at_which_the_bound_holds(bound, perfect, size, error, risk):
    rows = bound(size, error, risk, perfect=perfect)
    assert bound(size, error, rows=rows, perfect=perfect) <= risk * (1 + 1e-12)
    assert rows == 1 or bound(size, error, rows=rows - 1, perfect=perfect) > risk
    least_error = bound(size, risk=risk, rows=rows, perfect=perfect)
    assert bound(size, least_error, rows=rows, perfect=perfect) == pytest.approx(risk)
    most = bound(error=error, risk=risk, rows=rows, perfect=perfect)
    assert most >= size
    assert bound(most + 1, error, rows=rows, perfect=perfect) > risk


def test_vc_bounds_match_their_formulas():
    growth = (2 * math.e * 30_000 / 3) ** 3
    assert vc_sample_size(3, 0.1, rows=30_000, perfect=False) == pytest.approx(4 * growth * math.exp(-37.5))
    assert vc_sample_size(3, 0.004, rows=30_000) == pytest.approx(2 * growth * 2.0**-60)


def test_exact_equality_is_enough():
    assert sample_size(4, 0.5, 0.125) == 5
    assert sample_size(error=0.5, risk=0.125, rows=5) == 4


def test_a_bound_that_says_nothing_and_one_that_overflows():
    assert sample_size(1000, 0.1, rows=5) == 1
    assert sample_size(error=0.1, risk=0.05, rows=5) == 0
    assert vc_sample_size(100, risk=0.05, rows=20) == 1
    assert sample_size(error=0.1, risk=0.05, rows=10**6) == math.inf
    assert sample_size(2**4096, 0.1, 0.05) == math.ceil((4096 * math.log(2) + math.log(20)) / -math.log(0.9))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"rules": 10, "error": 0.1}, "exactly three"),
        ({"rules": 10, "error": 0.1, "risk": 0.1, "rows": 9}, "exactly three"),
        ({"rules": 10, "error": 10, "risk": 0.05}, "0.05 for 5 %"),
        ({"rules": 0, "error": 0.1, "risk": 0.05}, "at least 1"),
        ({"rules": 10, "error": 0.1, "risk": math.nan}, "risk is nan"),
    ],
)
def test_refusals(given, message):
    with pytest.raises(ValueError, match=message):
        sample_size(**given)


def test_the_tube_has_binomial_risks_round_the_true_ones():
    tube = risk_tube(21, 0.1, 50, noise=0.2, trials=20_000)
    assert tube.true[[0, 10]] == pytest.approx([0.2 + 0.6 * 10 / 21, 0.2])
    assert tube.empirical.mean(axis=0) == pytest.approx(tube.true, abs=0.003)
    assert tube.empirical.var(axis=0) == pytest.approx(tube.true * (1 - tube.true) / 50, rel=0.05)


def test_the_real_failure_rate_has_a_closed_form_under_the_bound():
    tube = risk_tube(100, 0.1, 20, trials=20_000)  # fooled if the stretch on either side of the boundary is empty
    assert tube.fooled.mean() == pytest.approx(2 * 0.9**20 - 0.8**20, abs=0.01)
    assert risk_tube(1000, 0.1, 94).fooled.mean() <= 0.05
    noisy = risk_tube(5, 0.1, sample_size(5, 0.1, 0.2, perfect=False), noise=0.3, trials=5000)
    assert 0 < noisy.escaped.mean() < noisy.escape_bound <= 0.2


def test_the_tube_is_seeded_and_limited():
    assert np.array_equal(risk_tube(9, 0.1, 30).empirical, risk_tube(9, 0.1, 30).empirical)
    with pytest.raises(ValueError, match="from 1 to 20,"):
        risk_tube(10**6, 0.1, 30)
