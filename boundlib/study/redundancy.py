"""How far a classifier is from the floor, and why: because it decides coarsely, or because it decides badly."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from boundlib.data.decisions import decide
from boundlib.estimator.estimate import Estimate
from boundlib.study.verdict import Verdict
from boundlib.theory.bounds import entropy
from boundlib.theory.channel import Channel


@dataclass(frozen=True, eq=False)
class Predictions:
    """A classifier's answer for each row."""

    decisions: np.ndarray
    """Positions among the study's classes; −1 for a name that is no class."""
    confidence: np.ndarray | None
    scores: np.ndarray | None
    """For two classes, the second one's score on the classifier's own scale."""
    cross_fitted: bool = False

    @classmethod
    def read(cls, given: Any, names: Any, classes: Sequence[Any], labelled: np.ndarray) -> "Predictions":
        return cls(*decide(given, names, classes, labelled))


@dataclass(frozen=True, eq=False)
class Redundancy:
    """A classifier against the floor: error − floor = excess = coarseness + redundancy.

    Attributes
    ----------
    error, excess : Estimate
        Its held-out error, and how far that lies above the floor.
    coarseness, redundancy : Estimate
        R⁻¹(rate) − floor, which any rule whose decisions carry so little must pay; and the rest of the excess.
    rate : float
        The entropy of its decisions, in nats.
    paper_error, paper_redundancy : float
        The paper's 1 − mean(max g / Σ g) where the scores are probabilities, and otherwise the counted error; and the
        paper's r_G, against its closed form, which can be negative.
    verdict : Verdict
    needless_rows : DataFrame
        The rows that it gets wrong though the data points to the right class, surest first.
    predictions : Predictions
        Its `decisions` and `scores`. A study under another measure can judge this result again, with no refit.

    Examples
    --------
    >>> import boundlib as bl
    >>> study = bl.analyze(bl.example("iris"))
    >>> study.redundancy(["setosa"] * 150).verdict.kind
    'model'
    """

    error: Estimate
    excess: Estimate
    coarseness: Estimate
    redundancy: Estimate
    rate: float
    paper_error: float
    paper_redundancy: float
    verdict: Verdict
    needless_rows: pd.DataFrame = field(repr=False)
    predictions: Predictions = field(repr=False)

    def __repr__(self) -> str:
        lines = {"error": self.error, "excess over the floor": self.excess, "  deciding coarsely": self.coarseness}
        lines |= {"  redundancy": self.redundancy}
        table = [f"{name:22}{value}" for name, value in lines.items()]
        return "\n".join([self.verdict.text, *table, f"{'entropy of decisions':22}{self.rate:.3f} nats"])


def split(
    excess: Estimate, decisions: np.ndarray, weights: np.ndarray, channel: Channel
) -> tuple[float, Estimate, Estimate]:
    """The rate of the decisions, the cost of deciding so coarsely, and the redundancy that is left."""
    shares = np.bincount(decisions + 1, weights) / weights.sum()
    rate = float(entropy(shares))
    surprises = -np.log(np.maximum(shares, 1e-300))
    half = 1.96 * np.sqrt(shares @ (surprises - rate) ** 2 * (weights @ weights)) / weights.sum()
    costs = np.sort(channel.error((rate + half * np.array([1, 0, -1])).clip(0)) - channel.bayes_error).clip(0)
    low, value, high = np.minimum(costs, [excess.value, excess.value, excess.high])
    rest = Estimate(excess.value - value, excess.low - high, excess.high - low, excess.unit)
    return rate, Estimate(value, low, high, excess.unit), rest.within(0)
