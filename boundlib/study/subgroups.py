"""Where the floor lies: in which classes, pairs of classes, rows and subgroups."""

from collections.abc import Hashable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from boundlib.data.frames import in_pandas
from boundlib.data.labels import quoted
from boundlib.errors import InputError
from boundlib.estimator.estimate import Estimate
from boundlib.study.comparing import cells, difference, excess_over, kept_shares
from boundlib.study.core import Classifier, Core
from boundlib.workers import silent

FEWEST_ROWS = 30
"""A subgroup with fewer independent rows is too small."""
MOST_SUBGROUPS = 1000
_FEW_VALUES = 20  # more numbers or dates than this are cut into quartiles


def _is_measured(values: pd.Series) -> bool:
    return values.dtype.kind in "iufM"


def _subgroups(values: pd.Series) -> pd.Series:
    """Each row's subgroup. A quartile is named by its least and its greatest value."""
    if _is_measured(values) and values.nunique() > _FEW_VALUES:
        quartile = np.ceil(4 * values.rank(pct=True))
        show = "{:%Y-%m-%d}".format if values.dtype.kind == "M" else "{:.7g}".format
        ends = values.groupby(quartile).agg(["min", "max"]).map(show)
        values = quartile.map(ends.apply(lambda both: " to ".join(both.unique()), axis=1))
    if values.nunique() > MOST_SUBGROUPS:
        raise InputError(
            f"there are {values.nunique():,} subgroups, and the limit is {MOST_SUBGROUPS:,}; "
            "give values that many rows share, such as a country or a site"
        )
    return values.convert_dtypes().astype(object).where(values.notna(), "missing")


def _share(parts: np.ndarray) -> np.ndarray:
    return parts / (parts.sum() or 1)


class WhereQuestions(Core):
    def _columns(self, names: tuple[str, ...]) -> dict[Hashable, pd.Series]:
        """The named columns that go with the rows of these sources, whether they are features or not."""
        tables = [self.data.unused, *self.data.sources.values()]
        if not self.paired:
            name = self._named(names)[0]
            tables = [(self.data.unused or {}).get(name), self.data.sources[name]]
        frames = [pd.DataFrame(each) for each in map(in_pandas, tables) if isinstance(each, pd.DataFrame | pd.Series)]
        return {heading: column for frame in frames for heading, column in frame.items()}

    def subgroups(self, *names: str) -> list[Hashable]:
        """The columns that `floors_by` can take by name: those with few values, then numbers and dates.

        Parameters
        ----------
        *names : str
            The source; needed only where sources have rows of their own.

        Returns
        -------
        list
            Their headings.

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> "island" in study.subgroups()
        True
        """
        few, measured = [], []
        for heading, column in self._columns(names).items():
            count = (column if _is_measured(column) else column.astype(str)).nunique()
            if 1 < count <= _FEW_VALUES:
                few.append(heading)
            elif count > 1 and _is_measured(column):
                measured.append(heading)
        return few + measured

    def floors_by(
        self, values: ArrayLike | Hashable, *names: str, classifier: Classifier | None = None
    ) -> pd.DataFrame:
        """Where is the floor highest? The error, within each subgroup, of the rule that is best for all rows.

        That rule knows a row's subgroup only as far as these sources show it.

        Parameters
        ----------
        values : array-like, or a column's name
            Each row's subgroup. More than 20 different numbers or dates are cut into quartiles; give codes as text.
        *names : str
            The sources; by default all of them together.
        classifier : estimator, array-like or Redundancy, optional
            As for `redundancy`. It adds its "error", and its "excess" over each floor.

        Returns
        -------
        pandas.DataFrame
            A row for each subgroup, highest floor first: its "rows", "floor", "floor low", "floor high" and the
            error "reached". One with fewer than 30 independent rows is "too small", and has no figures.

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> study.floors_by("island", "body").index[0]
        'Dream'
        """
        labels, units = self.labels(*names), self.folds(*names).units
        columns = self._columns(names)
        if not pd.api.types.is_list_like(values) or (isinstance(values, tuple) and values in columns):
            if values not in columns:
                known = f"the columns are {quoted(columns)}" if columns else "give a value for each row instead"
                raise InputError(f"there is no column called {quoted([values])}; {known}")
            values = columns[values].to_numpy()
        codes, titles = pd.factorize(_subgroups(self._per_row(values, "the subgroups", names)))
        best = self._incurred(names)
        kept = kept_shares(self.shown_floor(*names), self.reached(*names))
        unproven = (1 - kept.of_low) * self.reached(*names).low * len(codes)
        if classifier is not None:
            judged = self._judge(classifier, None, self._named(names), silent)
            own = self.measure.incurred(labels, judged.predictions.decisions)
        table = []
        for _, rows in sorted(pd.Series(codes).groupby(codes).indices.items()):
            distinct, inner = np.unique(units[rows], return_inverse=True)
            weight = self.measure.weights[labels[rows]].mean()
            row: dict[str, float] = {"rows": len(rows), "too small": len(distinct) < FEWEST_ROWS or not weight}
            if not row["too small"]:
                mean = self.measure.mean(best[rows], inner)
                reached = Estimate(mean.value / weight, mean.low / weight, mean.high / weight, mean.unit)
                reached = reached.within(0, 1 if self.measure.loss is None else self.measure.loss.max())
                # All that is still to be learnt may lie in this one subgroup.
                low = min(reached.low - unproven / (weight * len(rows)), kept.value * reached.value)
                floor = Estimate(kept.value * reached.value, low, reached.high, mean.unit).within(0)
                row |= cells("floor", floor) | {"reached": reached.value}
                if classifier is not None:
                    behind = difference(own[rows] / weight, best[rows] / weight, inner, mean.unit)
                    row |= {"error": own[rows].mean() / weight} | cells("excess", excess_over(behind, floor, reached))
            table.append(row)
        more = [] if classifier is None else ["error", "excess", "excess low", "excess high"]
        headings = ["rows", "floor", "floor low", "floor high", "reached", *more, "too small"]
        frame = pd.DataFrame(table, pd.Index(titles, name="subgroup"), headings)
        return frame.sort_values("floor", ascending=False, kind="stable")

    def _confusion(self, names: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
        """P(class, decision) under the Bayes rule, and what each cell adds to the floor."""
        joint = self.channel(*names).confusion()
        return joint, joint * (1 - np.eye(len(joint)) if self.measure.loss is None else self.measure.loss)

    def class_floors(self, *names: str) -> pd.DataFrame:
        """For each class: its share of the rows, how often the Bayes rule misses it, and its part of the floor.

        Parameters
        ----------
        *names : str
            The sources; by default all of them together.

        Returns
        -------
        pandas.DataFrame
            Its "prior", "floor" and "share of floor". With a loss, the share is of the expected loss.

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> study.class_floors("body")["floor"].idxmax()
        'Chinstrap'
        """
        joint, lost = self._confusion(names)
        prior = joint.sum(1)
        missed = np.maximum(prior - joint.diagonal(), 0)
        table = {"prior": prior, "floor": missed / np.maximum(prior, 1e-300), "share of floor": _share(lost.sum(1))}
        return pd.DataFrame(table, pd.Index(self.classes, name="class"))

    def confused_pairs(self, *names: str, most: int = 50) -> pd.DataFrame:
        """The pairs of classes that cause the floor, worst first.

        Parameters
        ----------
        *names : str
            The sources; by default all of them together.
        most : int
            The number of pairs to list.

        Returns
        -------
        pandas.DataFrame
            A "class", the one that it is "confused with", the "error" between them, and its "share of floor".

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> study.confused_pairs("body").iloc[0, :2].tolist()
        ['Adelie', 'Chinstrap']
        """
        first, second = np.triu_indices(len(self.classes), 1)
        errors, lost = ((each + each.T)[first, second] for each in self._confusion(names))
        classes = np.array(self.classes, object)
        table = {"class": classes[first], "confused with": classes[second], "error": errors}
        pairs = pd.DataFrame(table | {"share of floor": _share(lost)})
        return pairs.nlargest(most, "share of floor").reset_index(drop=True)

    def ambiguous_rows(self, *names: str, least: float = 0.25) -> pd.DataFrame:
        """The rows on which any model is likely to err, worst first. For wrong labels, see `suspect_labels`.

        Parameters
        ----------
        *names : str
            The sources; by default all of them together.
        least : float
            The lowest chance of error to list.

        Returns
        -------
        pandas.DataFrame
            Each row's "label", its "likeliest" class and the "runner-up", and its "chance of error".

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> bool(study.ambiguous_rows("body", least=0.4)["chance of error"].min() >= 0.4)
        True
        """
        posterior = self.posterior(*names)
        classes = np.array(self.classes, object)
        doubt = 1 - posterior.to_numpy().max(1)
        rows = np.argsort(-doubt, kind="stable")[: (doubt >= least).sum()]
        top = np.argpartition(-posterior.to_numpy()[rows], [0, 1], axis=1)
        table = {} if self.data.labels is None else {"label": classes[self.labels(*names)[rows]]}
        table |= {"likeliest": classes[top[:, 0]], "runner-up": classes[top[:, 1]], "chance of error": doubt[rows]}
        return pd.DataFrame(table, posterior.index[rows])
