"""What to buy: sources in the order of their gain for their cost, and the best set within a budget."""

import itertools
import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import NamedTuple

import pandas as pd

from boundlib.data.dataset import Progress
from boundlib.data.labels import quoted
from boundlib.errors import InputError
from boundlib.estimator.estimate import Estimate
from boundlib.estimator.fits import HANDFUL, Names
from boundlib.study.comparing import cells
from boundlib.study.shares import OfSources, affordable
from boundlib.study.sources import SourceQuestions

Costs = Mapping[str, float] | Sequence[float]
_SLACK = 1 + 1e-9  # 0.1 + 0.2 fits a budget of 0.3
_HEADINGS = [
    *["cost", "total cost", "floor", "floor low", "floor high", "gain", "gain low", "gain high"],
    *["cost per error avoided", "may be zero", "buy"],
]


def _checked(names: Names, costs: Costs, budget: float) -> dict[str, float]:
    if not (isinstance(budget, Real) and budget >= 0):
        raise InputError(f"the budget is {budget!r}; give a number of zero or more")
    if not isinstance(costs, Mapping | pd.Series):
        if not pd.api.types.is_list_like(costs) or len(costs) != len(names):
            raise InputError(f"give one cost for each of the sources {quoted(names)}, as a list or by name")
        costs = dict(zip(names, costs, strict=True))
    if unknown := [name for name in dict(costs) if name not in names]:
        raise InputError(f"the costs name {quoted(unknown)}, but the sources are {quoted(names)}")
    if bad := [name for name in names if not (isinstance(costs.get(name), Real) and 0 <= costs[name] < math.inf)]:
        raise InputError(f"give a cost of zero or more for {quoted(bad)}")
    return {name: float(costs[name]) for name in names}


class _Offer(NamedTuple):
    sources: Names
    cost: float
    gain: Estimate

    def worth(self, budget: float) -> tuple[bool, bool, float, float]:
        """A clear gain that the budget allows comes first, then any clear gain, each by its cost for an error."""
        clear = self.gain.low > 0
        return clear and self.cost <= budget, clear, -self.cost / self.gain.value, self.gain.value


class PurchaseQuestions(SourceQuestions):
    def _offers(self, owned: Names, prices: Mapping[str, float], watch: OfSources) -> list[_Offer]:
        """Each further source that seems to help. Where none clearly does, those that clearly do together."""
        left = [name for name in self.names if name not in owned]
        offers: list[_Offer] = []
        for size in range(1, len(left) + 1) if len(left) <= HANDFUL else (1, len(left)):
            for lot in itertools.combinations(left, size):
                watch(*owned, *lot)
                gain = self.gain(*lot, given=owned)
                if (gain.value if size == 1 else gain.low) > 0:
                    offers.append(_Offer(lot, sum(prices[name] for name in lot), gain))
            if any(offer.gain.low > 0 for offer in offers):
                break
        return offers

    def purchases(
        self, costs: Costs | None = None, budget: float | None = None, progress: Progress | None = None
    ) -> pd.DataFrame:
        """The sources in the order worth buying: at each step, the one that avoids errors most cheaply.

        Sources that inform only together share a row. One with no estimated gain has none.

        Parameters
        ----------
        costs : dict or sequence, optional
            What each source costs for one row; by default 1 each.
        budget : float, optional
            The most to spend on one row.
        progress : callable, optional
            Called with the share done and a text. It cancels the work by raising.

        Returns
        -------
        pandas.DataFrame
            A row for each purchase: its "cost" and the "total cost" so far, the "floor" after it and its "gain"
            with their intervals, and the "cost per error avoided" (with a loss, per unit of loss). "may be zero"
            marks a gain that is not clear, and "buy" those that are clear and within the budget.

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> study.purchases({"bill": 2, "body": 2, "island": 0.1}).query("buy").index.tolist()[:2]
        ['island', 'bill']
        """
        budget = math.inf if budget is None else budget
        prices = _checked(self.names, [1] * len(self.names) if costs is None else costs, budget)
        watch = self._floor_values(progress)
        owned: Names = ()
        spent = 0.0
        buying = True
        table = {}
        while offers := self._offers(owned, prices, watch):
            lot, cost, gain = max(offers, key=lambda offer: offer.worth(budget * _SLACK - spent))
            owned += lot
            spent += cost
            buying = buying and gain.low > 0 and spent <= budget * _SLACK
            row = {"cost": cost, "total cost": spent} | cells("floor", self.floor(*owned)) | cells("gain", gain)
            row |= {"cost per error avoided": cost / gain.value, "may be zero": gain.low <= 0, "buy": buying}
            table[" + ".join(lot)] = row
        frame = pd.DataFrame(list(table.values()), pd.Index(list(table), name="source"), _HEADINGS, float)
        return frame.astype({"may be zero": bool, "buy": bool})

    def best_within(self, budget: float, costs: Costs, progress: Progress | None = None) -> Names:
        """The cheapest sources that are not clearly worse than the best set that a budget buys.

        Parameters
        ----------
        budget : float
            The most to spend.
        costs : dict or sequence
            What each source costs.
        progress : callable, optional
            Called with the share done and a text. It cancels the work by raising.

        Returns
        -------
        tuple of str
            Never empty: a budget that buys no clear gain raises an `InputError`.

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> study.best_within(2, costs={"bill": 2, "body": 2, "island": 1})
        ('bill',)
        """
        prices = _checked(self.names, costs, budget)
        floor = self._floor_values(progress)
        sets = affordable(self.names, floor, prices, budget * _SLACK)
        if not sets:
            raise InputError(f"a budget of {budget:g} buys no source; the cheapest costs {min(prices.values()):g}")
        sets.sort(key=lambda each: sum(prices[name] for name in each))
        best = min(sets, key=lambda each: floor(*each))
        if not self.gain(*best, given=()).low > 0:
            raise InputError(f"a budget of {budget:g} buys no source that clearly beats guessing; keep it, or raise it")
        useful = (each for each in sets if self.gain(*each, given=()).low > 0)
        return next(each for each in useful if not self.gain(*best, given=each).low > 0)
