import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_normal, norm
from sklearn.datasets import load_digits, load_iris
from sklearn.neighbors import KNeighborsClassifier

from boundlib.companions.linear import exact_fit_filter, linear_discriminant


def overlapping(rows, classes=2, seed=0):
    labels = np.arange(rows) % classes
    return np.random.default_rng(seed).normal(size=(rows, 2)) + [[2, 0]] * labels[:, None], labels


def fits_exactly(rows, labels):
    """The slow twin: one linear program with every constraint."""
    classes = np.eye(labels.max() + 1)
    system = [
        np.kron(rival - classes[own], [*row, 1])
        for row, own in zip(rows, labels, strict=True)
        for rival in np.delete(classes, own, axis=0)
    ]
    return linprog(np.zeros(len(system[0])), system, -np.ones(len(system)), bounds=(None, None)).success


def test_the_discriminant_is_the_formula_and_the_log_ratio_of_equal_covariance_normals():
    rows, labels = overlapping(90, 3)
    rows, labels = rows @ [[1, 2], [0, 3]] + 50, np.minimum(labels, 1)
    m0, m1 = rows[labels == 0].mean(axis=0), rows[labels == 1].mean(axis=0)
    pooled = np.cov((rows - np.array([m0, m1])[labels]).T, bias=True)
    inverse = np.linalg.inv(pooled)
    g = rows @ inverse @ (m0 - m1) - m0 @ inverse @ m0 / 2 + m1 @ inverse @ m1 / 2 + np.log(1 / 2)
    rule = linear_discriminant(rows, labels)
    assert rule.discriminant(rows) == pytest.approx(g)
    assert np.array_equal(rule.predict(rows) == 0, g > 0)
    ratio = multivariate_normal(m0, pooled).logpdf(rows) - multivariate_normal(m1, pooled).logpdf(rows)
    assert g == pytest.approx(ratio + np.log(1 / 2))


def test_a_diagonal_covariance_gives_the_nearest_template_after_rescaling():
    templates, spread = np.array([[0, 0], [2, 10], [-1, 7]]), np.array([1, 8])
    rows = (templates[:, None] + spread * [[1, 1], [1, -1], [-1, 1], [-1, -1]]).reshape(12, 2)
    new = np.random.default_rng(0).normal(size=(500, 2)) * spread
    decided = linear_discriminant(rows, np.repeat(range(3), 4)).predict(new)
    assert np.array_equal(decided, cdist(new / spread, templates / spread).argmin(axis=1))
    assert not np.array_equal(decided, cdist(new, templates).argmin(axis=1))


def test_an_exact_fit_loses_to_the_plug_in_rule_when_classes_overlap():
    train, (rows, labels) = overlapping(400), overlapping(20_000, seed=1)
    assert np.mean(linear_discriminant(*train).predict(rows) != labels) == pytest.approx(norm.sf(1), abs=0.01)
    assert 1 - KNeighborsClassifier(1).fit(*train).score(rows, labels) > norm.sf(1) + 0.04


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("seed", range(5))
def test_the_rest_fit_exactly_and_no_removed_row_can_go_back(seed, classes):
    rows, labels = overlapping(60, classes, seed)
    fit = exact_fit_filter(rows, labels)
    kept = np.delete(np.arange(60), fit.removed)
    assert np.array_equal(fit.rule.predict(rows[kept]), labels[kept])
    assert len(fit.removed) > 0
    assert not any(fits_exactly(rows[[*kept, row]], labels[[*kept, row]]) for row in fit.removed)


def test_the_filter_finds_the_flipped_labels():
    rows, labels = overlapping(300)
    rows[:, 0] += 8 * labels
    flipped = [3, 50, 51, 200, 299]
    labels[flipped] = 1 - labels[flipped]
    assert exact_fit_filter(rows * [1e6, 1e-6], labels).removed.tolist() == flipped


def test_known_smallest_sets():
    assert len(exact_fit_filter([[0, 0], [0, 1], [1, 0], [1, 1]], ["a", "b", "b", "a"]).removed) == 1
    assert len(exact_fit_filter([0, 0, 1, 1], [0, 1, 0, 1]).removed) == 2
    assert len(exact_fit_filter(*load_iris(return_X_y=True)).removed) == 1
    assert len(exact_fit_filter(*load_digits(return_X_y=True)).removed) == 0


def test_too_much_work_is_refused():
    with pytest.raises(ValueError, match="pass a sample"):
        exact_fit_filter(*overlapping(30_000))
    with pytest.raises(ValueError, match="too many to try back"):
        exact_fit_filter(np.random.default_rng(0).normal(size=(1500, 60)), np.arange(1500) % 2)
