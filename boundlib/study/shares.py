"""What each source is worth: Shapley shares of the information, and the best sets of sources."""

import itertools
import math
from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from boundlib.data.dataset import Progress
from boundlib.estimator.fits import HANDFUL, Names

OfSources = Callable[..., float]
"""A figure for the sources named."""


def shapley(names: Names, information: OfSources, orders: int, seed: int, progress: Progress) -> pd.DataFrame:
    """What each source adds, on average over the orders in which the sources could arrive.

    Past a handful of sources, `orders` random orders stand in for all, each taken with its reverse.
    """
    exact = len(names) <= HANDFUL
    rng = np.random.default_rng(seed)
    drawn = [] if exact else [list(rng.permutation(len(names))) for _ in range(orders // 2)]
    arrivals = list(itertools.permutations(range(len(names)))) if exact else drawn + [each[::-1] for each in drawn]
    added = np.empty((len(arrivals), len(names)))
    for row, order in enumerate(arrivals):
        progress(row / len(arrivals), "Sharing out the information")
        totals = [information(*(names[k] for k in order[: size + 1])) for size in range(len(names))]
        added[row, list(order)] = np.diff(totals, prepend=0)
    nats = added.mean(0)
    table = pd.DataFrame({"information": nats, "share": nats / (nats.sum() or 1)}, pd.Index(names, name="source"))
    if not exact:
        pairs = (added[: len(drawn)] + added[len(drawn) :]) / 2
        table["standard error"] = pairs.std(0, ddof=1) / math.sqrt(len(pairs))
    return table


def _grown(names: Names, floor: OfSources, costs: Mapping[str, float], budget: float) -> list[Names]:
    """Sets that start from nothing, and take in turn the source that lowers the floor most for its cost."""
    path: list[Names] = [()]
    while fits := [n for n in names if n not in path[-1] and sum(costs[k] for k in (*path[-1], n)) <= budget]:
        now = floor(*path[-1]) if path[-1] else max(floor(name) for name in names)
        best = max(fits, key=lambda name: (now - floor(*path[-1], name)) / (costs[name] + 1e-12))
        path.append(tuple(name for name in names if name == best or name in path[-1]))
    return path[1:]


def affordable(names: Names, floor: OfSources, costs: Mapping[str, float], budget: float) -> list[Names]:
    """The sets within the budget that are worth trying: all of them, up to a handful of sources."""
    if len(names) > HANDFUL:
        sets = [(name,) for name in names] + _grown(names, floor, costs, budget)
    else:
        sets = [each for size in range(1, len(names) + 1) for each in itertools.combinations(names, size)]
    return [each for each in sets if sum(costs[name] for name in each) <= budget]


def best_of_each_size(names: Names, floor: OfSources) -> list[Names]:
    sets = affordable(names, floor, dict.fromkeys(names, 1.0), len(names))
    return [
        min((each for each in sets if len(each) == size + 1), key=lambda s: floor(*s)) for size in range(len(names))
    ]
