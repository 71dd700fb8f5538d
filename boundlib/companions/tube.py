"""A simulation of empirical risk in its ε-tube, to set the sample-size bounds beside what really happens."""

from dataclasses import dataclass, field

import numpy as np

from boundlib.companions.sample_size import sample_size
from boundlib.errors import InputError
from boundlib.theory.checks import whole_number

MAX_CELLS = 20_000_000


@dataclass(frozen=True, eq=False)
class RiskTube:
    """The true risk of each threshold rule, and its empirical risk in each trial: `empirical[trial, rule]`."""

    rows: int
    error: float
    thresholds: np.ndarray = field(repr=False)
    true: np.ndarray = field(repr=False)
    empirical: np.ndarray = field(repr=False)

    @property
    def escaped(self) -> np.ndarray:
        """For each trial, whether some rule's empirical risk is more than ε from its true risk."""
        return (np.abs(self.empirical - self.true) > self.error + 1e-12).any(axis=1)

    @property
    def fooled(self) -> np.ndarray:
        """For each trial, whether some rule with true risk ε or more made no mistake."""
        return ((self.empirical == 0) & (self.true >= self.error - 1e-12)).any(axis=1)

    @property
    def escape_bound(self) -> float:
        """Hoeffding's bound on the share of trials that escape."""
        return sample_size(len(self.true), self.error, rows=self.rows, perfect=False)

    @property
    def fooled_bound(self) -> float:
        """The finite-class bound on the share of trials that are fooled."""
        return sample_size(len(self.true), self.error, rows=self.rows)

    def __str__(self) -> str:
        return (
            f"In {len(self.empirical):,} samples of {self.rows:,} rows, a bad rule looked perfect in "
            f"{100 * self.fooled.mean():.2g} % (bound {100 * self.fooled_bound:.3g} %), and some rule left the tube in "
            f"{100 * self.escaped.mean():.3g} % (bound {100 * self.escape_bound:.3g} %)."
        )


def risk_tube(rules: int, error: float, rows: int, *, noise: float = 0, trials: int = 1000, seed: int = 0) -> RiskTube:
    """Draw `trials` samples and score `rules` evenly spaced thresholds on each.

    x is uniform on [0, 1]. Its class is whether x exceeds the middle threshold t, flipped with chance `noise`.
    The rule "x > a" then has true risk noise + (1 − 2 noise) |a − t|, so without noise one rule is perfect.

    Parameters
    ----------
    rules : int
        The number of thresholds.
    error : float
        The tube's half-width ε.
    rows : int
        The size of each sample.
    noise : float
        The chance of a flipped label, up to 0.5.
    trials : int
        The number of samples.
    seed : int
        Sets the draws.

    Returns
    -------
    RiskTube
        Which trials `escaped` or were `fooled`, and the bounds on both.

    Examples
    --------
    >>> import boundlib as bl
    >>> tube = bl.risk_tube(rules=1000, error=0.1, rows=94)
    >>> bool(tube.fooled.mean() <= tube.fooled_bound)
    True
    """
    sample_size(rules, error, rows=rows)  # checks the error
    if not 0 <= noise <= 0.5:
        raise InputError(f"noise is {noise}; give the chance of a flipped label, from 0 to 0.5")
    rules, rows = whole_number(rules, "rules", 1, MAX_CELLS), whole_number(rows, "rows", 1, 10**12)
    trials = whole_number(trials, f"with {rules:,} rules, the number of trials", 1, MAX_CELLS // rules)
    rng = np.random.default_rng(seed)
    thresholds = (np.arange(rules) + 0.5) / rules
    middle = rules // 2
    counts = rng.multinomial(rows, np.diff(thresholds, prepend=0, append=1), size=trials)  # rows between thresholds
    ones = rng.binomial(counts, np.where(np.arange(rules + 1) > middle, 1 - noise, noise))
    zeros = counts - ones
    mistakes = zeros.sum(axis=1, keepdims=True) + np.cumsum(ones - zeros, axis=1)[:, :-1]
    true = noise + (1 - 2 * noise) * np.abs(thresholds - thresholds[middle])
    return RiskTube(rows, error, thresholds, true, mistakes / rows)
