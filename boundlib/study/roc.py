"""The best ROC curve that the data allows, for two classes.

The pooled model's held-out curve was reached. Where the balanced floor is a share r of that model's balanced error,
the best rule is taken to make r times its mistakes of both kinds, at every threshold: its miss rate at a false-alarm
rate α is r · miss(α / r), and its 1 − AUC is r² times the model's. The band's top takes r from the floor's lower end.
"""

from dataclasses import dataclass, field
from numbers import Real

import numpy as np
import pandas as pd
from scipy.special import betaincinv
from scipy.stats import rankdata
from sklearn.metrics import roc_curve

from boundlib.errors import InputError
from boundlib.estimator.estimate import Estimate, margin
from boundlib.study.comparing import Kept, effective_rows

FALSE_ALARMS = np.r_[0, np.geomspace(1e-5, 0.05, 100, endpoint=False), np.linspace(0.05, 1, 191)]
"""The rates at which every curve is given."""
_UNSEEN_ROWS = 1.5  # so many rows of a class may be ranked at random with none of them in the sample, at 95 %


@dataclass(frozen=True, eq=False)
class Roc:
    """The best `recall` of the class `positive` at each rate of `false_alarms`, between `low` and `high` at 95 %.

    `reached` is the held-out curve of the pooled model, and `prior` the share of positives that precision assumes.
    """

    positive: object
    auc: Estimate
    prior: float
    false_alarms: np.ndarray = field(repr=False)
    recall: np.ndarray = field(repr=False)
    low: np.ndarray = field(repr=False)
    high: np.ndarray = field(repr=False)
    reached: np.ndarray = field(repr=False)

    def recall_at(self, false_alarms: float | None = None, *, precision: float | None = None) -> Estimate:
        """The best recall at a chosen false-alarm rate, or at a chosen precision. Give one of the two.

        Parameters
        ----------
        false_alarms : float, optional
            The share of negatives that may be called positive.
        precision : float, optional
            The share of those called positive that must be so.

        Returns
        -------
        Estimate

        Examples
        --------
        >>> import boundlib as bl
        >>> bl.analyze(bl.example("breast-cancer")).roc().recall_at(precision=0.9).value > 0.9
        True
        """
        if (false_alarms is None) == (precision is None):
            raise InputError("give either false_alarms or precision, as in recall_at(false_alarms=0.01)")
        share = precision if false_alarms is None else false_alarms
        if not (isinstance(share, Real) and 0 <= float(share) <= 1):
            raise InputError(f"the rate is {share!r}; give a share from 0 to 1, such as 0.05 for 5 %")
        rates = np.r_[0, np.geomspace(1e-6, 1, 3000)] if false_alarms is None else np.array([false_alarms])
        curves = np.array([np.interp(rates, self.false_alarms, each) for each in (self.recall, self.low, self.high)])
        if precision is not None:
            curves *= curves * self.prior * (1 - precision) >= rates * (1 - self.prior) * precision
        return Estimate(*curves.max(axis=1))

    def table(self) -> pd.DataFrame:
        """The curves, with a row for each false-alarm rate."""
        columns = {"recall": self.recall, "recall low": self.low, "recall high": self.high, "reached": self.reached}
        return pd.DataFrame(columns, pd.Index(self.false_alarms, name="false alarms"))


def recalls(truth: np.ndarray, scores: np.ndarray, false_alarms: np.ndarray = FALSE_ALARMS) -> np.ndarray:
    """The ROC curve of these scores, where `truth` marks the positives."""
    rates, recall, _ = roc_curve(truth, scores)
    return np.interp(false_alarms, rates, recall, left=0)


def area(truth: np.ndarray, scores: np.ndarray, units: np.ndarray) -> Estimate:
    """The AUC with DeLong's interval, on the log-odds scale. Rows of one unit count as one observation."""
    parts = [_placements(truth, scores), _placements(~truth, -scores)]
    auc = float(parts[0].mean())
    influence = np.empty(len(truth))
    for rows, part in zip((truth, ~truth), parts, strict=True):
        influence[rows] = (part - auc) / rows.mean()
    stretch = np.exp(min(margin(influence, units) / max(auc * (1 - auc), 1e-12), 50))
    low, high = (auc / (auc + (1 - auc) * factor) for factor in (stretch, 1 / stretch))
    unseen = _UNSEEN_ROWS / min(len(np.unique(units[rows])) for rows in (truth, ~truth))
    down, up = np.hypot([auc - low, high - auc], [unseen, unseen * (1 - auc)])
    return Estimate(auc, auc - down, auc + up, "area").within(0, 1)


def best_roc(
    positive: object, truth: np.ndarray, scores: np.ndarray, units: np.ndarray, prior: float, kept: Kept
) -> Roc:
    """`kept` is the share r of these scores' mistakes that the best rule makes too."""
    reached = recalls(truth, scores)
    positives = effective_rows(_placements(truth, scores), units[truth])
    negatives = effective_rows(_placements(~truth, -scores), units[~truth])
    # The recall at a threshold is uncertain, and so is the threshold that gives a rate of false alarms.
    fewer, more = _exact_ends(FALSE_ALARMS, negatives)
    moved = [recalls(truth, scores, rates) - reached for rates in (fewer - 1 / negatives, more)]
    down, up = np.hypot(_exact_ends(reached, positives) - reached, moved)
    recall = _improved(reached, kept.value)
    low = np.minimum.accumulate(np.maximum(reached - down, FALSE_ALARMS)[::-1])[::-1]
    high = np.maximum(_improved(np.maximum.accumulate(reached + up), kept.of_low), _improved(reached, kept.least))
    own = area(truth, scores, units)
    best = 1 - min(kept.of_low**2 * (1 - own.high), kept.least**2 * (1 - own.value))
    auc = Estimate(1 - kept.value**2 * (1 - own.value), own.low, best, "area")
    return Roc(
        positive,
        auc.within(0.5, 1),
        prior,
        FALSE_ALARMS.copy(),
        recall,
        np.minimum(low, recall),
        np.maximum(high, recall),
        reached,
    )


def _improved(recall: np.ndarray, kept: float) -> np.ndarray:
    misses = kept * np.interp(FALSE_ALARMS / max(kept, 1e-12), FALSE_ALARMS, 1 - recall)
    return np.clip(1 - misses, FALSE_ALARMS, 1)


def _placements(own: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """For each row that `own` marks, the share of the others that score lower, with ties halved."""
    return (rankdata(scores)[own] - rankdata(scores[own])) / (~own).sum()


def _exact_ends(shares: np.ndarray, rows: float) -> np.ndarray:
    """Clopper and Pearson's 95 % interval of each share."""
    return betaincinv(rows * shares + [[1e-9], [1]], rows * (1 - shares) + [[1], [1e-9]], [[0.025], [0.975]])
