"""No labels? Count the classes with a mixture of Gaussians, as Kerimov, Davudova and Kerimova propose."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from boundlib.companions.mixture import Mixture, Sample
from boundlib.companions.rows import numeric_rows, principal_axes, standard_scale
from boundlib.data.dataset import Progress
from boundlib.errors import InputError
from boundlib.theory.channel import Channel
from boundlib.theory.checks import whole_number

MIN_ROWS = 10
TEST_ROWS = 3000
MAX_COLUMNS = 50
ROWS_PER_COLUMN = 5
_EXCEEDANCES = 5  # simulated statistics at or above the real one that settle a test in favour of fewer classes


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
    Clifford's rule), which keeps the false-alarm rate at `level` and makes an acceptance quick.
    """
    rows = numeric_rows(features)
    if len(rows) < MIN_ROWS:
        raise InputError(f"{len(rows)} rows are too few to look for classes in; give at least {MIN_ROWS}")
    if not 0.001 <= level <= 0.5:
        raise InputError(f"the level is the chance of a false alarm; give one from 0.001 to 0.5, not {level}")
    most = min(whole_number(max_classes, "max_classes", 2, 100), len(rows) // 3)
    rng = np.random.default_rng(seed)
    columns, notes = _usable_columns(rows)
    whole = Sample(columns)
    chosen = np.arange(len(rows))
    if len(rows) > TEST_ROWS:
        chosen = rng.choice(len(rows), TEST_ROWS, replace=False)
        notes.append(f"The classes were counted on {TEST_ROWS:,} rows drawn at random, then fitted to all.")
    sample = Sample(_usable_columns(columns[chosen])[0])

    fit, tests, simulated = sample.fit(np.ones((1, len(chosen)))), [], []
    with threadpool_limits(1, "blas"):  # the matrices are tiny, and threads only wait for each other
        for count in range(1, most):
            if progress:
                progress((count - 1) / (most - 1), f"Testing {count} against {count + 1} classes")
            larger = sample.grow(fit, rng)
            statistic = max(2 * (larger.gain - fit.gain), 0.0)
            p_value, statistics = _bootstrap(sample, fit, statistic, level, rng)
            simulated.append(np.array(statistics))
            tests.append((count, count + 1, statistic, p_value))
            if p_value > level:
                break
            fit = _polished(sample, larger, rng)
        else:
            notes.append(
                f"The search stopped at its limit of {most} classes. There are more, or they are not Gaussian."
            )
    price = (len(sample.white) + 1) * math.log(len(chosen))  # what BIC charges for a class
    favoured = 1 + int(np.argmax(np.cumsum([0, *(test[2] - price for test in tests)])))
    if favoured + 1 < len(fit.posterior):
        notes.append(
            f"Past {favoured} the gains are slight, and BIC would stop there. "
            "A class that is skewed, or wider than the others, counts as several Gaussians."
        )

    start = np.zeros((len(fit.posterior), len(rows)))
    start[:, chosen] = fit.posterior
    posterior = whole.fit(whole.extend(start), 300, 1e-7 * len(rows)).posterior
    posterior = posterior[np.argsort(-posterior.sum(axis=1), kind="stable")]
    means = posterior @ rows / np.maximum(posterior.sum(axis=1, keepdims=True), 1e-300)
    table = pd.DataFrame(tests, columns=["classes", "against", "statistic", "p-value"])
    channel = Channel(posterior.T @ np.eye(len(posterior), max(len(posterior), 2)))
    return FoundClasses(len(posterior), posterior.argmax(axis=0), channel, means, table, tuple(simulated), tuple(notes))


def _usable_columns(rows: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Columns whose covariance can be estimated and inverted, and notes on what had to change."""
    mean, scale = standard_scale(rows)
    varying = rows[:, scale > 0]
    notes = []
    if coarse := sum(len(np.unique(column)) <= min(5, len(rows) // 5) for column in varying[:TEST_ROWS].T):
        notes.append(f"{coarse} of the columns take five values or fewer, and each value can pass for a class.")
    standard = ((rows - mean) * scale)[:, scale > 0]
    axes = principal_axes(standard)[:, : min(MAX_COLUMNS, len(rows) // ROWS_PER_COLUMN)]
    if axes.shape[1] == varying.shape[1]:
        return varying, notes
    notes.append(f"The {rows.shape[1]:,} columns were reduced to their first {axes.shape[1]} principal components.")
    return standard @ axes, notes


def _bootstrap(
    sample: Sample, fit: Mixture, statistic: float, level: float, rng: np.random.Generator
) -> tuple[float, list[float]]:
    """The p-value of the statistic, and its values on samples simulated from the fit."""
    draws, reached, statistics = math.ceil(_EXCEEDANCES / level) - 1, 0, []
    for draw in range(1, draws + 1):
        simulated, classes = sample.simulate(fit.posterior, rng)
        null = simulated.fit(classes)
        statistics.append(max(2 * (simulated.grow(null, rng).gain - null.gain), 0.0))
        reached += statistics[-1] >= statistic
        if reached == _EXCEEDANCES:
            return reached / draw, statistics
    return (reached + 1) / (draws + 1), statistics


def _polished(sample: Sample, fit: Mixture, rng: np.random.Generator) -> Mixture:
    """Search harder before a fit becomes the null hypothesis, since a poor one would be rejected wrongly."""
    count = len(fit.posterior)
    rivals = [sample.search(sample.fresh_starts(count, rng)) for _ in range(10)]
    return sample.fit(max([fit, *rivals], key=lambda mixture: mixture.gain).posterior, 300, 1e-3)
