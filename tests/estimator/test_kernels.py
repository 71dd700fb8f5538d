"""Each compiled kernel against a slow, obvious twin; and each model on a pattern that it is there for."""

import itertools

import numpy as np
import pytest
from scipy import sparse, stats
from scipy.spatial.distance import cdist
from scipy.special import gammaln, log_softmax, softmax
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import log_loss
from sklearn.mixture import GaussianMixture
from sklearn.svm import LinearSVC

from boundlib.estimator import screening
from boundlib.estimator.combinations import combinations
from boundlib.estimator.models import boosting, forest, grid, mixture, network
from boundlib.estimator.models.sparse import fit_sparse
from boundlib.estimator.pool import Likelihood
from boundlib.estimator.recipes import BOOSTING, FIRST_ROUND, SECOND_ROUND
from boundlib.estimator.training import TrainingSet

RNG = np.random.default_rng


def problem(rows=600, columns=4, classes=3, seed=0):
    rng = RNG(seed)
    x = rng.normal(size=(rows, columns)).astype(np.float32)
    logits = 2 * np.sin(x @ RNG(9).normal(size=(columns, classes)))
    return x, (logits + rng.gumbel(size=logits.shape)).argmax(1)


def slow_boosting(x, y, rate, rounds, depth=5):
    """Every column and cut is tried on the rows themselves."""
    classes = y.max() + 1
    prior = np.bincount(y) / len(y)
    scores = np.tile(np.log(prior), (len(y), 1))
    scale = (prior / prior.mean()) ** -0.25 if classes > 2 else np.ones(1)

    def grow(rows, level, slopes, bends, chances):
        def worth(part):
            return np.square(slopes[part].sum(0)).sum() / (bends[part].sum() + boosting._RIDGE)

        sides = [column[rows] <= cut for column in x.T for cut in np.unique(column[rows])[:-1]]
        gains = [worth(rows[side]) + worth(rows[~side]) - worth(rows) for side in sides]
        if level < depth and len(rows) >= boosting._FEWEST and max(gains, default=0) > 0:
            side = sides[np.argmax(gains)]
            return [grow(part, level + 1, slopes, bends, chances) for part in (rows[side], rows[~side])]
        push = (np.eye(classes)[y[rows]] - chances[rows]).sum(0)
        stiffness = (chances[rows] * (1 - chances[rows])).sum(0) + boosting._RIDGE
        scores[rows] += rate * np.clip(push / stiffness, -4, 4) * (classes - 1) / classes

    for _ in range(rounds):
        chances = softmax(scores, 1)
        used = chances[:, : len(scale)]
        slopes = (np.eye(classes)[y][:, : len(scale)] - used) * scale
        grow(np.arange(len(y)), 0, slopes, (used * (1 - used) * scale**2).mean(1), chances)
    return scores


@pytest.mark.parametrize("classes", [2, 3])
def test_boosting_equals_its_twin(classes):
    x, y = problem(240, 3, classes)
    x = (2 * x).round()
    model = boosting.fit_boosting(x, y, RNG(0), rate=0.3, rounds=2, caution=0)
    agree = np.abs(model(x) - slow_boosting(x, y, 0.3, 2)).max(1) < 1e-3
    assert agree.mean() > 0.9  # two cuts can tie


def test_boosting_places_a_cut_more_finely_than_it_chooses_the_column():
    x = problem(250, 2)[0]
    y = (x[:, 1] > 0.123).astype(int)
    assert (boosting.fit_boosting(x, y, RNG(0), rate=1, rounds=1)(x).argmax(1) == y).all()


@pytest.mark.parametrize("classes", [2, 4])
def test_boosting_is_as_accurate_as_lightgbm(classes):
    lightgbm = pytest.importorskip("lightgbm")
    x, y = problem(6000, 3, classes)
    ours = log_loss(y[3000:], softmax(BOOSTING.fit(x[:3000], y[:3000], RNG(0))(x[3000:]), 1))
    theirs = lightgbm.LGBMClassifier(verbose=-1, n_jobs=1).fit(x[:3000], y[:3000]).predict_proba(x[3000:])
    assert ours < 1.02 * log_loss(y[3000:], theirs)


def test_a_random_split_is_the_purest_of_its_tries():
    x, y = problem(200, 9)
    order, draws = np.arange(9), RNG(1).random(18)
    rows = np.arange(200, dtype=np.uint32)
    found = forest._random_split(
        x.T.copy(), rows, y.astype(np.uint16), np.tile(np.bincount(y), (2, 1)), order, 0, draws, x[:, 0].copy()
    )
    tries = [
        (column, x[:, column].min() + draw * np.ptp(x[:, column]))
        for column, draw in zip(order, draws[1:6:2], strict=False)
    ]

    def purity(column, cut):
        left = x[:, column] <= cut
        return sum(np.square(np.bincount(y[side])).sum() / side.sum() for side in (left, ~left))

    assert found[:2] == pytest.approx(max(tries, key=lambda each: purity(*each)), abs=1e-5)


def test_the_forest_fits_its_rows_and_votes_as_scikit_learns_does():
    x, y = problem(1200)
    model = forest.fit_forest(x[:600], y[:600], RNG(0), trees=400)
    theirs = ExtraTreesClassifier(400, random_state=0).fit(x[:600], y[:600]).predict_proba(x[600:])
    assert model.shares(x[:600]) == pytest.approx(np.eye(3)[y[:600]])
    assert np.abs(model.shares(x[600:]) - theirs).mean() < 0.03


def test_the_forest_fits_rows_whose_columns_are_constant_in_places():
    x = np.unique(RNG(0).random((500, 40)) < 0.08, axis=0).astype(np.float32)
    y = RNG(1).integers(3, size=len(x))
    assert forest.fit_forest(x, y, RNG(0)).shares(x) == pytest.approx(np.eye(3)[y])


def test_the_best_cut_of_a_histogram():
    x, y = problem(80, 2)
    cells, pseudo = (x[:, 0] > 0).astype(int), np.array([0.5, 0.7, 0.9])

    def likelihood(cells):
        table = np.array([np.bincount(y[cells == cell], minlength=3) for cell in np.unique(cells)]) + pseudo
        return ((gammaln(table) - gammaln(pseudo)).sum(1) - gammaln(table.sum(1)) + gammaln(pseudo.sum())).sum()

    best = max(likelihood(2 * cells + (column > cut)) for column in x.T for cut in np.sort(column)[:-1])
    gain, column, place = grid._Cutter(x, y, pseudo).best(cells)
    assert likelihood(2 * cells + (x[:, column] > place)) == pytest.approx(best)
    assert gain == pytest.approx(best - likelihood(cells) - np.log(160), abs=1e-4)


def test_moments_and_distances():
    points, weights = RNG(0).normal(size=(3, 50)), RNG(1).random(50)
    mean, scatter = mixture._moments(points, weights)
    assert mean == pytest.approx(np.average(points, 1, weights))
    assert scatter == pytest.approx(np.cov(points, aweights=weights, bias=True) * weights.sum())
    whitener = np.ascontiguousarray(np.linalg.inv(np.linalg.cholesky(scatter)))
    theirs = cdist(points.T, mean[None], "mahalanobis", VI=np.linalg.inv(scatter))[:, 0] ** 2
    assert mixture._distances(points, mean, whitener) == pytest.approx(theirs)


def test_em_finds_scikit_learns_mixture():
    points = RNG(0).normal(size=(2, 400)) + 4 * (np.arange(400) < 150)
    shares = np.array([points[0] > 1, points[0] <= 1], float)
    likelihood = mixture._em(points, shares, np.eye(2), 0.0, 100)
    theirs = GaussianMixture(2, tol=1e-6, random_state=0).fit(points.T)
    assert likelihood / 400 - np.log(2 * np.pi) == pytest.approx(theirs.score(points.T), abs=1e-3)
    assert sorted(shares.mean(1)) == pytest.approx(sorted(theirs.weights_), abs=0.005)


def slow_network(x, flat, widths):
    for index, (before, after) in enumerate(itertools.pairwise(widths)):
        layer, flat = flat[: (before + 1) * after].reshape(-1, after), flat[(before + 1) * after :]
        x = x @ layer[:-1] + layer[-1]
        x = x * (1 + x / np.sqrt(1 + x * x)) / 2 if index < len(widths) - 2 else x
    return x


def test_the_networks_scores_and_gradient():
    x, y = problem(30)
    widths = np.array([4, 5, 5, 3])
    flat = RNG(0).normal(0, 0.4, 73).astype(np.float32)
    assert network.Network(flat, widths)(x) == pytest.approx(slow_network(x, flat, widths), abs=1e-5)

    def loss(flat):
        return -log_softmax(slow_network(x, flat, widths), 1)[np.arange(30), y].mean()

    gradient = np.zeros_like(flat)
    network._gradient(x, y, flat, widths, gradient)
    assert gradient == pytest.approx(
        [(loss(flat + step) - loss(flat - step)) / 2e-4 for step in 1e-4 * np.eye(73)], abs=1e-4
    )


def test_training_with_no_hidden_layer_is_logistic_regression():
    from sklearn.linear_model import LogisticRegression

    x, y = problem()
    ours = network.fit_network(x, y, RNG(0), hidden=(), decay=2, lasso=0, epochs=300)
    assert softmax(ours(x), 1) == pytest.approx(LogisticRegression(C=0.5).fit(x, y).predict_proba(x), abs=0.01)


def test_the_sparse_model_is_liblinears():
    x = sparse.random_array((300, 80), density=0.1, format="csr", dtype=np.float32, rng=0)
    y = (x @ RNG(0).normal(size=(80, 3))).argmax(1)
    theirs = LinearSVC(C=0.5, tol=1e-8, max_iter=10_000).fit(x, y).decision_function(x)
    assert fit_sparse(x, y, RNG(0), ridge=1, epochs=200)(x) / 3 == pytest.approx(theirs, abs=1e-3)


def slow_chi_square(cells, y):
    found = stats.chi2_contingency(stats.contingency.crosstab(cells, y).count, correction=False)
    return np.array([found.statistic, found.dof])


def slow_surprise(statistic, degrees):
    return max(statistic - degrees - degrees * np.log(max(statistic / degrees, 1)), 0) / 2


def test_the_screen_of_columns_and_pairs():
    binned = RNG(0).integers(4, size=(3, 2000)).astype(np.uint8)
    y = ((binned[0] + binned[1] + (RNG(1).random(2000) < 0.3)) % 3).astype(np.uint32)
    alone = [slow_chi_square(column, y) for column in binned]
    assert screening._scan(binned, y, 4, False) == pytest.approx([slow_surprise(*each) for each in alone], abs=0.2)
    added = slow_chi_square(4 * binned[0] + binned[1], y) - alone[0] - alone[1]
    assert screening._scan(binned, y, 4, True)[:2] == pytest.approx(slow_surprise(*added), rel=0.01)


def test_the_screen_of_parities():
    bits = RNG(0).integers(2, size=(6, 1000)).astype(np.uint8)
    y = bits[1] ^ bits[3] ^ bits[4] ^ (RNG(1).random(1000) < 0.2)
    packed, ends = screening._packed(bits, y)
    whole = slow_chi_square(bits[1] ^ bits[3] ^ bits[4], y)[0]
    part = max(1, *(slow_chi_square(bits[a] ^ bits[b], y)[0] for a, b in itertools.combinations([1, 3, 4], 2)))
    expected = np.isin(np.arange(6), [1, 3, 4]) * slow_surprise(whole - part + 1, 1)
    assert screening._parities(packed, ends, np.bincount(y), 3, 8.0) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("rule", ["difference", "ratio", "total"])
def test_a_telling_combination_is_found(rule):
    rng = RNG(0)
    y, size, other = rng.integers(2, size=800), rng.lognormal(6, 1.5, 800), rng.lognormal(3, 1, 800)
    last = {
        "difference": size + y + 0.1 * rng.random(800),
        "ratio": size * (1 + 0.01 * y),
        "total": size + other + 3 * y,
    }
    x = np.column_stack([size, other, last[rule]]).astype(np.float32)
    made = combinations(x, y, rng)(x)[:, 3]
    assert max(np.mean((made > np.median(made)) == side) for side in (y, 1 - y)) > 0.93
    assert combinations(x, rng.permutation(y), rng) is None


def test_the_pool_recovers_its_weights_and_noise():
    rng = RNG(0)
    scores = [2 * rng.normal(size=(20_000, 3)).astype(np.float32) for _ in range(3)]
    y = (1.5 * scores[0] + 0.5 * scores[1] + rng.gumbel(size=(20_000, 3))).argmax(1)
    y = np.where(rng.random(20_000) < 0.1, rng.integers(3, size=20_000), y)
    pool = Likelihood(scores, y, np.full(3, 1 / 3)).fit(np.ones(20_000))
    assert [*pool.weights[:3], pool.noise] == pytest.approx([1.5, 0.5, 0, 0.1], abs=0.06)


@pytest.mark.parametrize("recipe", FIRST_ROUND + SECOND_ROUND, ids=lambda recipe: recipe.name)
def test_every_recipe_learns_by_itself(recipe):
    """In the race, a broken one would merely lose."""
    rng = RNG(0)
    y = rng.integers(3, size=900)
    x = (rng.normal(size=(900, 6)) + 3 * np.eye(6)[y]).astype(np.float32)
    inputs = {"all": x, "raw": x, "sparse": sparse.csr_array(x / 4)}
    scores = TrainingSet(inputs, np.arange(600), y, [0]).train(recipe)(inputs, np.arange(600, 900))
    assert np.mean(scores.argmax(1) != y[600:]) < 0.08
