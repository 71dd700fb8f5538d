"""Sources side by side and together: their table, what each adds, and the best sets."""

import itertools
import math
from collections.abc import Iterable

import pandas as pd

from boundlib.data.dataset import Progress
from boundlib.estimator.estimate import Estimate
from boundlib.estimator.fits import HANDFUL, Names
from boundlib.study.comparing import cells
from boundlib.study.core import Core
from boundlib.study.shares import OfSources, best_of_each_size, shapley
from boundlib.theory.channel import Channel
from boundlib.workers import silent

_NO_ERROR = 5e-5  # no part can show a visibly lower one


class SourceQuestions(Core):
    _orders = 24

    def _drop(self, before: Names, after: Names, information: bool) -> Estimate:
        """What the sources `after` gain over a part of them, where nothing pairs the two estimates."""
        measure, sign = (self.information, -1) if information else (self.floor, 1)
        was, now = measure(*before), measure(*after)
        low, _, high = sorted(sign * (getattr(was, end) - getattr(now, end)) for end in ("low", "value", "high"))
        return Estimate(sign * (was.value - now.value), low, high, was.unit).within(0)

    def _gain(self, names: Names, given: Iterable[str] | str | None, information: bool) -> Estimate:
        names = self._named(names)
        before = [name for name in self.names if name not in names] if given is None else given
        before = [before] if isinstance(before, str) else list(before)
        if before:
            return self._drop(self._named(before), self._named([*before, *names]), information)
        if information:
            return self.information(*names)
        floor = self.floor(*names)
        chance = self.chance_error if self.paired else self.channel(*names).chance_error
        return Estimate(chance - floor.value, chance - floor.high, chance - floor.low, floor.unit).within(0)

    def gain(self, *names: str, given: Iterable[str] | str | None = None) -> Estimate:
        """How far the floor drops when these sources join others.

        Parameters
        ----------
        *names : str
            The sources that join.
        given : str or iterable of str, optional
            The sources already at hand: by default all the others, and none if empty.

        Returns
        -------
        Estimate
            Where its lower end is zero, the gain may be nothing.

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> study.gain("bill", given="island").low > 0
        True
        """
        return self._gain(names, given, information=False)

    def information_gain(self, *names: str, given: Iterable[str] | str | None = None) -> Estimate:
        """The conditional mutual information I(these sources; class | those given).

        Parameters
        ----------
        *names : str
            The sources that join.
        given : str or iterable of str, optional
            The sources already at hand: by default all the others, and none if empty.

        Returns
        -------
        Estimate
            In nats.

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> study.information_gain("bill", given="island").low > 0
        True
        """
        return self._gain(names, given, information=True)

    def independent(self, *names: str) -> Channel:
        """The paper's product: what these sources would give if they were independent given the class.

        Parameters
        ----------
        *names : str
            The sources; by default all of them together.

        Returns
        -------
        Channel

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> study.independent("bill", "island").bayes_error < study.floor("island").value
        True
        """
        first, *others = (self.channel(name) for name in self._named(names))
        return first.product(*others, seed=self.seed)

    def looks(self, count: int, *names: str) -> Channel:
        """Several independent objects of one class, classified together.

        A part of the sources stands in where it does better than their estimate together, so more are never worse.

        Parameters
        ----------
        count : int
            The number of objects.
        *names : str
            The sources; by default all of them together.

        Returns
        -------
        Channel

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> study.looks(3, "body").bayes_error < study.floor("body").value
        True
        """
        names = self._named(names)
        best = self.channel(*names).looks(count, self.seed)
        sizes = range(1, len(names)) if len(names) <= HANDFUL else [1]
        for part in (part for size in sizes for part in itertools.combinations(names, size)):
            if count == 1 or best.bayes_error < _NO_ERROR:
                break
            if (part, count) not in self._answers:
                self._answers[part, count] = self.channel(*part).looks(count, self.seed).bayes_error
            if self._answers[part, count] < best.bayes_error:
                best = self.channel(*part).looks(count, self.seed)
        return best

    def _row(self, *names: str) -> dict[str, float]:
        reached = {"reached": self.reached(*names).value}
        return cells("floor", self.floor(*names)) | reached | cells("information", self.information(*names))

    def _sets(self) -> list[tuple[str, Names]]:
        singles: list[tuple[str, Names]] = [(name, (name,)) for name in self.names]
        return singles if len(singles) == 1 else [*singles, ("all together", self.names)]

    def table(self) -> pd.DataFrame:
        """The floor, the error reached and the information of each source, and of all together.

        Returns
        -------
        pandas.DataFrame
            A row for each source. "floor" and "information" each have a "… low" and a "… high" beside them.

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> study.table().index.tolist()
        ['bill', 'body', 'island', 'all together']
        """
        titles, sets = zip(*self._sets(), strict=True)
        return pd.DataFrame([self._row(*names) for names in sets], pd.Index(titles, name="source"))

    def chain(self, *names: str) -> pd.DataFrame:
        """The chain rule: the figures so far, and what each source adds, as they arrive in this order.

        Parameters
        ----------
        *names : str
            The sources in order; by default all, as they were given.

        Returns
        -------
        pandas.DataFrame
            A row for each source: the information "added", the "gain" in the floor, and the columns of `table`.

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> study.chain("island", "bill")["floor"].is_monotonic_decreasing
        True
        """
        order = list(dict.fromkeys(names or self.names))
        steps = [
            cells("added", self.information_gain(name, given=order[:place]))
            | cells("gain", self.gain(name, given=order[:place]))
            | self._row(*order[: place + 1])
            for place, name in enumerate(order)
        ]
        return pd.DataFrame(steps, pd.Index(order, name="source"))

    def shares(self, progress: Progress | None = None) -> pd.DataFrame:
        """Each source's Shapley share of the information: exact up to six sources, and sampled beyond.

        Parameters
        ----------
        progress : callable, optional
            Called with the share done and a text. It cancels the work by raising.

        Returns
        -------
        pandas.DataFrame
            Each source's "information", in nats, and its "share" of the whole.

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> print(study.shares()["share"].sum().round(3))
        1.0
        """
        return shapley(self.names, lambda *n: self.information(*n).value, self._orders, self.seed, progress or silent)

    def _floor_values(self, progress: Progress | None) -> OfSources:
        """Floors for a search whose length is not known, with progress that creeps towards the end."""
        asked = itertools.count()

        def floor(*names: str) -> float:
            (progress or silent)(1 - math.exp(-next(asked) / len(self.names) ** 2), "Trying sets of sources")
            return self.floor(*names).value

        return floor

    def best_subsets(self, progress: Progress | None = None) -> pd.DataFrame:
        """The set of each size with the lowest floor: exact up to six sources, and grown greedily beyond.

        Parameters
        ----------
        progress : callable, optional
            Called with the share done and a text. It cancels the work by raising.

        Returns
        -------
        pandas.DataFrame
            A row for each size, with its "sources" and the columns of `table`.

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> study.best_subsets().loc[1, "sources"]
        ('bill',)
        """
        sets = best_of_each_size(self.names, self._floor_values(progress))
        return pd.DataFrame([{"sources": s} | self._row(*s) for s in sets], pd.Index(map(len, sets), name="size"))
