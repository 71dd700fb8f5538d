import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, sparse
from scipy.stats import norm
from sklearn.datasets import load_wine

from boundlib import separability

WINE = load_wine(return_X_y=True)


def scatter(rows, labels):
    """K and R, from their definitions."""
    within = sum(np.mean(labels == c) * np.cov(rows[labels == c].T, bias=True) for c in set(labels))
    return np.cov(rows.T, bias=True) - within, within


def test_wine():
    found = separability(*WINE)
    assert found.trace == pytest.approx(13.210208, abs=5e-7)
    assert 1 / found.determinant_ratio == pytest.approx(0.019341, abs=5e-7)
    assert found.notes == ()
    assert "13.2102" in repr(found)


@given(st.integers(0, 10**6), st.integers(2, 7), st.integers(2, 6))
def test_every_figure_matches_its_definition(seed, classes, d):
    rng = np.random.default_rng(seed)
    labels = np.r_[np.arange(classes), rng.integers(classes, size=80)]
    rows = (rng.normal(size=(len(labels), d)) + rng.normal(size=(classes, d))[labels]) @ rng.normal(size=(d, d))
    between, within = scatter(rows, labels)
    found = separability(rows, labels)
    trace, ratio = np.trace(np.linalg.solve(within, between)), np.linalg.det(between + within) / np.linalg.det(within)
    assert found.spectrum == pytest.approx(linalg.eigvalsh(between, within)[::-1], abs=1e-5)
    assert (found.trace, found.determinant_ratio) == pytest.approx((trace, ratio), rel=1e-5)
    assert found.evenness == pytest.approx(ratio ** (1 / d) / (1 + trace / d), rel=1e-5)
    low, high = found.evenness_limits
    assert low - 1e-12 <= found.evenness <= high
    assert (found.evenness == pytest.approx(low, abs=1e-12)) == (classes == 2)

    pairs = found.closest_pairs(100)
    assert len(pairs) == classes * (classes - 1) // 2
    assert pairs["criterion"].is_monotonic_increasing
    x = rows[labels == pairs["class"][0]].mean(axis=0) - rows[labels == pairs["other class"][0]].mean(axis=0)
    assert pairs["criterion"][0] == pytest.approx(1 + x @ np.linalg.solve(within, x), rel=1e-5)


def test_evenness_reaches_one_where_every_direction_is_alike():
    corners = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])
    found = separability((3 * corners[:, None] + corners).reshape(16, 2), np.repeat(range(4), 4))
    assert found.spectrum == pytest.approx([9, 9])
    assert found.evenness == pytest.approx(1)


def test_discriminant_features_are_sphered_and_keep_the_spectrum():
    found = separability(*WINE)
    between, within = scatter(found.transform(WINE[0]), WINE[1])
    assert within == pytest.approx(np.eye(2))
    assert between == pytest.approx(np.diag(found.spectrum[:2]), abs=1e-9)


def test_dependent_constant_and_rescaled_columns_change_nothing():
    rows, labels = WINE
    found = separability(np.c_[rows * np.logspace(-8, 8, 13), rows[:, 0] + rows[:, 1], np.full(178, 0.1)], labels)
    assert found.spectrum == pytest.approx(separability(*WINE).spectrum)
    assert "13 dimensions" in found.notes[0]


def test_a_column_with_no_spread_within_classes_is_kept():
    labels = np.arange(200) % 2
    found = separability(np.c_[np.random.default_rng(0).normal(size=200), labels], labels)
    assert 50 < found.trace < np.inf
    assert "infinite" in found.notes[0]
    assert found.channel().bayes_error < 1e-6


def test_more_columns_than_rows_still_finds_the_direction():
    labels = np.arange(260) % 2
    rows = np.random.default_rng(0).normal(size=(260, 300)) + 0.4 * labels[:, None]
    found = separability(rows[:60], labels[:60])
    assert 0 < found.evenness <= 1
    assert np.mean((found.transform(rows[60:])[:, 0] > 0) != labels[60:]) < 0.02


def test_the_channel_gives_the_gaussian_floor_and_more_features_lower_it():
    rows, labels = WINE
    pair = separability(rows[labels < 2][:118, :1], labels[:118])
    assert pair.channel().bayes_error == pytest.approx(norm.sf(pair.closest_pairs()["distance"][0] / 2), abs=0.003)
    floors = [separability(*WINE).channel(count).bayes_error for count in range(3)]
    assert floors[0] == pytest.approx(107 / 178)
    assert floors[0] > floors[1] > floors[2]


def test_any_container_gives_the_same_numbers():
    rows, labels = WINE
    names = np.array(["a", "b", "c"])[labels]
    for found in separability(pd.DataFrame(rows), pd.Categorical(names)), separability(sparse.csr_array(rows), names):
        assert (found.trace, found.classes) == (pytest.approx(13.210208), ("a", "b", "c"))
    assert separability([0, 2, 4, 6], [[True], [True], [False], [False]]).trace == pytest.approx(4)


@pytest.mark.parametrize(
    ("features", "labels", "message"),
    [
        ([1, 2, 3], [0, 1], "3 rows and 2 labels"),
        ([1, 2, 3], [0, 0, 0], "two classes"),
        ([1, 2, 3], [0, None, 1], "row 1 has no label"),
        ([1, np.nan, 3], [0, 1, 1], "row 1 has a gap"),
        ([1, 1, 1], [0, 1, 1], "every row is the same"),
        ([1, 2, 3], [0, 1, 2], "class of its own"),
        (pd.DataFrame({"size": [1, 2], "town": ["x", "y"]}), [0, 1], r"\['town'\] are not numeric"),
    ],
)
def test_refusals(features, labels, message):
    with pytest.raises(ValueError, match=message):
        separability(features, labels)
