"""No labels? Count the classes with a mixture of Gaussians, as Kerimov, Davudova and Kerimova propose."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.cluster.vq import kmeans, vq
from sklearn import config_context
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits

from boundlib.companions.rows import numeric_rows, principal_axes, standard_scale
from boundlib.data.dataset import Progress
from boundlib.errors import InputError
from boundlib.theory.channel import Channel
from boundlib.theory.checks import whole_number
from boundlib.workers import silent

MIN_ROWS = 10
TEST_ROWS = 3000
MAX_COLUMNS = 50
ROWS_PER_COLUMN = 5
_EXCEEDANCES = 5  # simulated statistics at or above the real one that settle a test in favour of fewer classes
_FAR_BEYOND = 2  # a statistic this many times the largest of 1 / level simulated ones needs no more of them
_ROUGH = 1e-2  # each start gets EM steps until the log-likelihood gains less than this a row
_FINE = 2e-4  # and the best start until this
_HALVED = 3  # the most classes that are each tried in two halves
_RIDGE = 1e-6  # keeps the likelihood finite where a column takes one value in each class


@dataclass(frozen=True, eq=False)
class FoundClasses:
    """The number of classes, each row's most likely class (0 is the largest), and the tests that led there.

    `channel` holds the rows' posteriors. Its Bayes error is the floor within the model, not against any real labels.
    A channel needs two classes, so a lone class gets a partner that never occurs.
    `simulated` holds, for each row of `tests`, the statistics with which the real one was compared.
    """

    count: int
    labels: np.ndarray
    channel: Channel
    means: np.ndarray
    tests: pd.DataFrame
    simulated: tuple[np.ndarray, ...]
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        sizes = ", ".join(f"{size:,}" for size in np.bincount(self.labels, minlength=self.count))
        floor = 100 * self.channel.bayes_error
        head = f"{self.count} classes of {sizes} rows; within this model the floor is {floor:.1f} %."
        if self.count == 1:
            head = f"One class: these {sizes} rows give no evidence of a second."
        return "\n".join([head, self.tests.to_string(index=False, float_format="{:.3f}".format), *self.notes])


def find_classes(
    features: Any, *, level: float = 0.05, max_classes: int = 12, seed: int = 0, progress: Progress | None = None
) -> FoundClasses:
    """Fit k = 1, 2, … Gaussians with one covariance, and accept the first k that is not rejected against k + 1.

    The statistic is twice the log of the likelihood ratio. It is not χ² for mixtures, so it is compared with its
    values on samples simulated from the k-class fit. Simulation stops once five of them reach the real one (Besag and
    Clifford's rule), which keeps the false-alarm rate at `level` and makes an acceptance quick. It also stops once
    the real one lies far beyond enough of them to reject.

    Parameters
    ----------
    features : array-like or pandas.DataFrame
        Numbers without gaps, a row for each object.
    level : float
        Each test's chance of a false alarm.
    max_classes : int
        Where the search stops.
    seed : int
        Sets the starts and the simulations.
    progress : callable, optional
        Called with the share done and a text. It cancels the work by raising.

    Returns
    -------
    FoundClasses
        Their `count`, each row's `labels`, the model's `channel`, and the `tests`.

    Examples
    --------
    >>> import boundlib as bl
    >>> from sklearn.datasets import make_blobs
    >>> bl.find_classes(make_blobs(100, centers=2, random_state=1)[0]).count
    2
    """
    rows = numeric_rows(features)
    if len(rows) < MIN_ROWS:
        raise InputError(f"{len(rows)} rows are too few to look for classes in; give at least {MIN_ROWS}")
    if not 0.001 <= level <= 0.5:
        raise InputError(f"the level is the chance of a false alarm; give one from 0.001 to 0.5, not {level}")
    most = min(whole_number(max_classes, "max_classes", 2, 100), len(rows) // 3)
    rng = np.random.default_rng(seed)
    columns, notes = _usable_columns(rows)
    sample = columns
    if len(rows) > TEST_ROWS:
        sample = rng.choice(columns, TEST_ROWS, replace=False)
        notes.append(f"The classes were counted on {TEST_ROWS:,} rows drawn at random, then fitted to all.")

    fit = _mixture(sample, np.zeros(len(sample), int))
    tests, simulated = [], []
    # The matrices are tiny: threads would only wait for each other, and checks would take most of the time.
    with threadpool_limits(1), config_context(assume_finite=True, skip_parameter_validation=True):
        for count in range(1, most):
            (progress or silent)((count - 1) / (most - 1), f"Testing {count} against {count + 1} classes")
            larger, statistic = _one_more(sample, fit, rng)
            p_value, statistics = _bootstrap(fit, len(sample), statistic, level, rng)
            simulated.append(np.array(statistics))
            tests.append((count, count + 1, statistic, p_value))
            if p_value > level:
                break
            # A poor fit would be rejected wrongly, so search harder before it becomes the null hypothesis.
            rivals = [larger, *(_one_more(sample, fit, rng)[0] for _ in range(4))]
            fit = max(rivals, key=lambda mixture: mixture.score(sample))
        else:
            notes.append(
                f"The search stopped at its limit of {most} classes. There are more, or they are not Gaussian."
            )
    price = (sample.shape[1] + 1) * math.log(len(sample))  # what BIC charges for a class
    favoured = 1 + int(np.argmax(np.cumsum([0, *(test[2] - price for test in tests)])))
    if favoured + 1 < fit.n_components:
        notes.append(
            f"Past {favoured} the gains are slight, and BIC would stop there. "
            "A class that is skewed, or wider than the others, counts as several Gaussians."
        )

    posterior = fit.fit(columns).predict_proba(columns)[:, np.argsort(-fit.weights_, kind="stable")]
    means = posterior.T @ rows / np.maximum(posterior.sum(axis=0), 1e-300)[:, None]
    table = pd.DataFrame(tests, columns=["classes", "against", "statistic", "p-value"])
    channel = Channel(posterior @ np.eye(len(means), max(len(means), 2)))
    return FoundClasses(len(means), posterior.argmax(axis=1), channel, means, table, tuple(simulated), tuple(notes))


def _usable_columns(rows: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Columns whose covariance can be estimated and inverted, and notes on what had to change."""
    mean, scale = standard_scale(rows)
    standard = ((rows - mean) * scale)[:, scale > 0]
    notes = []
    if coarse := sum(len(np.unique(column)) <= min(5, len(rows) // 5) for column in standard[:TEST_ROWS].T):
        notes.append(f"{coarse} of the columns take five values or fewer, and each value can pass for a class.")
    axes = principal_axes(standard)[:, : min(MAX_COLUMNS, len(rows) // ROWS_PER_COLUMN)]
    if axes.shape[1] == standard.shape[1]:
        return standard, notes
    notes.append(f"The {rows.shape[1]:,} columns were reduced to their first {axes.shape[1]} principal components.")
    return standard @ axes, notes


def _mixture(rows: np.ndarray, start: np.ndarray, count: int = 1, tolerance: float = _FINE) -> GaussianMixture:
    """`count` Gaussians with one covariance, fitted by EM from a class for each row."""
    members = np.eye(count)[start] + 1e-9
    means = members.T @ rows / members.sum(axis=0)[:, None]
    residuals = rows - means[start]
    precision = np.linalg.inv(residuals.T @ residuals / len(rows) + _RIDGE * np.eye(rows.shape[1]))
    first = {"weights_init": members.sum(axis=0) / members.sum(), "means_init": means}
    options = {"tol": tolerance, "reg_covar": _RIDGE, "max_iter": 10_000, "warm_start": True}
    symmetric = (precision + precision.T) / 2
    return GaussianMixture(count, covariance_type="tied", precisions_init=symmetric, **first, **options).fit(rows)


def _one_more(rows: np.ndarray, fit: GaussianMixture, rng: np.random.Generator) -> tuple[GaussianMixture, float]:
    """The best fit found with one more class, and twice the log of its likelihood over that of `fit`.

    k-means starts it in two scalings, since each hides some kind of cluster that the other shows. Other starts
    halve a class where it looks most two-humped: kurtosis less squared skewness is least for two points.
    """
    count, classes = fit.n_components + 1, fit.predict(rows)
    white = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)[0] * math.sqrt(len(rows))
    starts = [vq(view, kmeans(view, count, iter=2, thresh=1e-2, seed=rng)[0])[0] for view in (rows, white)]
    residuals = rows - fit.means_[classes]
    members = np.eye(count - 1)[classes]
    sizes = members.sum(axis=0)[:, None] + 1e-9
    second, third, fourth = (members.T @ residuals**power / sizes + _RIDGE for power in (2, 3, 4))
    humps = (fourth / second**2 - third**2 / second**3 - 3) * np.sqrt(sizes)
    for halved in np.argsort(humps.min(axis=1))[:_HALVED]:
        starts.append(np.where((classes == halved) & (residuals[:, humps[halved].argmin()] > 0), count - 1, classes))
    best = max((_mixture(rows, start, count, _ROUGH) for start in starts), key=lambda mixture: mixture.lower_bound_)
    best.set_params(tol=_FINE).fit(rows)
    return best, max(2 * len(rows) * (best.score(rows) - fit.score(rows)), 0.0)


def _bootstrap(
    fit: GaussianMixture, size: int, statistic: float, level: float, rng: np.random.Generator
) -> tuple[float, list[float]]:
    """The p-value of the statistic, and its values on samples of that size simulated from the fit."""
    reached, statistics = 0, []
    for draw in range(1, math.ceil(_EXCEEDANCES / level)):
        rows, classes = fit.set_params(random_state=rng.integers(2**32)).sample(size)
        null = _mixture(rows, classes, fit.n_components)
        statistics.append(_one_more(rows, null, rng)[1])
        reached += statistics[-1] >= statistic
        if reached == _EXCEEDANCES:
            return reached / draw, statistics
        if level * (draw + 1) >= 1 and statistic > _FAR_BEYOND * max(statistics):
            break
    return (reached + 1) / (draw + 1), statistics
