"""The companion methods on a study's own columns and folds."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from boundlib.companions.directions import Directions, find_directions
from boundlib.companions.linear import exact_fit_filter
from boundlib.companions.problem import NO_LAW, Problem, describe_problem, kind_of_problem
from boundlib.companions.separability import Separability, separability
from boundlib.companions.unlabelled import FoundClasses, find_classes
from boundlib.estimator.fits import Names
from boundlib.study.labels import LabelQuestions


class CompanionQuestions(LabelQuestions):
    @cached_property
    def _directions(self) -> dict[Names, Directions]:
        return {}

    def _class_names(self, names: Names) -> np.ndarray:
        return np.array(self.classes, object)[self.labels(*names)]

    def problem(self, *names: str, family: str | float = "linear", random_sample: bool = True) -> Problem:
        """Donskoy's class of problem and of sample length for a family of rules, with his advice.

        Parameters
        ----------
        *names : str
            The sources; by default all of them together.
        family : str or float
            "stump", "linear", "quadratic", "nearest neighbour", or a VC dimension.
        random_sample : bool
            Whether the rows were drawn at random.

        Returns
        -------
        Problem
            Its `kind`, the `evidence`, the `advice`, and the sample's `length`.

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> study.problem("bill").length
        'large'
        """
        folds = self.folds(*names)
        plain = self._plain()
        finding = NO_LAW if random_sample else None
        if finding and (plain.information(*names).low > 0 or plain.reached(*names).high < plain.chance_error):
            noise = plain.label_noise(*names)
            spoilt = noise if noise.evident else None
            wrong = plain._incurred(names)
            finding = kind_of_problem(wrong, folds.units, plain.floor(*names), spoilt, lambda: self.directions(*names))
        columns = self.features(*names).shape[1]
        return describe_problem(finding, int(folds.units.max()) + 1, columns, len(self.classes), family)

    def exact_fit(self, *names: str) -> pd.DataFrame:
        """A minimal set of rows that keeps a linear rule from fitting all the others.

        Parameters
        ----------
        *names : str
            The sources; by default all of them together.

        Returns
        -------
        pandas.DataFrame
            Indexed by row: the "label", and what "the rule says".

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> len(study.exact_fit("bill")) < 20
        True
        """
        features, labels = self.features(*names), self._class_names(names)
        fit = exact_fit_filter(features, labels)
        table = {"label": labels, "the rule says": fit.rule.predict(features)}
        return pd.DataFrame(table, features.index).iloc[fit.removed]

    def separability(self, *names: str) -> Separability:
        """The directions that carry the classes in these sources.

        Parameters
        ----------
        *names : str
            The sources; by default all of them together.

        Returns
        -------
        Separability
            As from `boundlib.separability`.

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> study.separability("bill").trace > study.separability("island").trace
        True
        """
        return separability(self.features(*names), self._class_names(names))

    def directions(self, *names: str) -> Directions:
        """What is lost by keeping only a few discriminant features, measured in the study's own folds.

        Parameters
        ----------
        *names : str
            The sources; by default all of them together.

        Returns
        -------
        Directions
            The criteria `found`, and the held-out `mistakes` of a linear rule on each number of features.

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> study.directions("bill").mistakes.mean().is_monotonic_decreasing
        True
        """
        names = self._named(names)
        if names not in self._directions:
            features = self.features(*names).to_numpy()
            found = find_directions(features, self._class_names(names), self.folds(*names).fold, self.seed)
            self._directions[names] = found
        return self._directions[names]

    def find_classes(self, *names: str, **options: Any) -> FoundClasses:
        """The classes that these sources show when the labels are hidden.

        Parameters
        ----------
        *names : str
            The sources; by default all of them together.
        **options
            As for `boundlib.find_classes`.

        Returns
        -------
        FoundClasses

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> study.find_classes("bill", max_classes=2).count
        2
        """
        return find_classes(self.features(*names), **options)
