"""How far a classifier is from the floor, and why: because it decides coarsely, or because it decides badly."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from boundlib.estimator.estimate import Estimate
from boundlib.study.verdict import Verdict
from boundlib.theory.bounds import entropy
from boundlib.theory.channel import Channel


@dataclass(frozen=True, eq=False)
class Redundancy:
    """error − floor = excess = coarseness + redundancy.

    `rate` is the entropy of the decisions, in nats. The coarseness is R⁻¹(rate) − floor, which any rule that carries
    so little must pay; the redundancy is the rest.
    """

    error: Estimate
    excess: Estimate
    coarseness: Estimate
    redundancy: Estimate
    rate: float
    paper_error: float
    """The paper's 1 − mean(max g / Σ g) where the scores are probabilities, and otherwise the counted error."""
    paper_redundancy: float
    """The paper's r_G, against its closed form. It can be negative."""
    verdict: Verdict
    needless_rows: pd.DataFrame = field(repr=False)
    """The rows that this classifier gets wrong though the data points to the right class, surest first."""

    def __repr__(self) -> str:
        lines = {"error": self.error, "excess over the floor": self.excess, "  deciding coarsely": self.coarseness}
        lines |= {"  redundancy": self.redundancy}
        table = [f"{name:22}{value}" for name, value in lines.items()]
        return "\n".join([self.verdict.text, *table, f"{'entropy of decisions':22}{self.rate:.3f} nats"])


def split(excess: Estimate, decisions: np.ndarray, channel: Channel) -> tuple[float, Estimate, Estimate]:
    """The rate of the decisions, the cost of deciding so coarsely, and the redundancy that is left."""
    counts = np.bincount(decisions + 1)
    shares = counts / len(decisions)
    rate = float(entropy(shares))
    surprises = -np.log(np.maximum(shares, 1e-300))
    half = 1.96 * np.sqrt(shares @ (surprises - rate) ** 2 / len(decisions))
    costs = channel.error((rate + half * np.array([0, 1, -1])).clip(0)) - channel.bayes_error
    coarse = Estimate(min(costs[0], excess.value), costs[1], min(costs[2], excess.high))
    rest = Estimate(excess.value - coarse.value, excess.low - coarse.high, excess.high - coarse.low)
    return rate, coarse, rest.within(0, 1)
