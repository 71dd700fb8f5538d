"""What every study gives for any set of its sources. The other files ask their questions of this alone."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from boundlib.data.dataset import Dataset, Progress
from boundlib.data.frames import in_pandas
from boundlib.data.labels import clean_labels, quoted
from boundlib.errors import InputError
from boundlib.estimator.estimate import Estimate
from boundlib.estimator.fits import Names
from boundlib.estimator.learning import LearningCurve
from boundlib.estimator.measure import Measure
from boundlib.features.folds import Folds
from boundlib.features.rows import check_order
from boundlib.study.redundancy import Redundancy
from boundlib.theory.bounds import entropy
from boundlib.theory.channel import Channel

Classifier = BaseEstimator | ArrayLike | Redundancy
"""An estimator, its held-out predictions, or an earlier judgement of either."""


class Core(ABC):
    paired = True
    """False where the sources share classes but not rows."""
    grouped = False
    """True where rows come in groups, given or found."""

    def __init__(
        self, data: Dataset, measure: Measure, rows: int, seed: int, notes: Iterable[str], embed: bool | str = False
    ) -> None:
        self.data = data
        self.measure = measure
        self.classes = measure.classes
        self.rows = rows
        self.seed = seed
        self.names: Names = tuple(data.sources)
        self.notes = (*data.notes, *notes)
        self._embed = embed
        self._answers: dict[Hashable, Any] = {}
        self._relatives: dict[str, Any] = {measure.noun: self} if measure.plain else {}
        self._forget()

    @abstractmethod
    def _forget(self) -> None:
        """Drop whatever was worked out under another measure."""

    def _under(self, measure: Measure) -> Self:
        """The plain study and the balanced one are asked for all the time, so all copies share one of each."""
        common = measure.plain or measure.noun == "balanced error"
        if common and measure.noun in self._relatives:
            return self._relatives[measure.noun]
        study = copy.copy(self)
        study.measure = measure
        study._answers = {}
        study._forget()
        return self._relatives.setdefault(measure.noun, study) if common else study

    def with_loss(self, loss: ArrayLike | Mapping | None) -> Self:
        """The same fit, with every error counted as the expected loss. Nothing is trained again.

        Parameters
        ----------
        loss : array-like, dict or None
            A table [true class, decision] in the order of `classes`; or by name, as {true class: cost of missing
            it} or {true class: {decision: cost}}. None goes back to counting mistakes.

        Returns
        -------
        Study

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> study.with_loss({"Chinstrap": 20}).floor().unit
        'cost'
        """
        return self._under(self.measure.with_loss(loss))

    def with_prior(self, prior: Literal["equal"] | ArrayLike | Mapping | None) -> Self:
        """The same fit, for cases that come in other shares of the classes. Nothing is trained again.

        Parameters
        ----------
        prior : "equal", array-like, dict or None
            The classes' shares. "equal" gives the balanced error, and None goes back to the shares of the rows.

        Returns
        -------
        Study

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> round(study.with_prior("equal").chance_error, 3)
        0.667
        """
        return self._under(self.measure.with_prior(prior))

    def _plain(self) -> Self:
        """The same fit, counting plain mistakes."""
        return self._under(Measure(self.classes, self.measure.shares))

    def _under_prior(self, counted: Estimate, names: Iterable[str]) -> Estimate:
        """The information at the classes' own shares, moved by as much as the stated prior moves the channel's."""
        if self.measure.prior is None:
            return counted
        channel = self.channel(*names)
        stretch = channel.class_entropy / float(entropy(self.measure.shares))
        low, high = channel.information + stretch * (np.array([counted.low, counted.high]) - counted.value)
        return Estimate(channel.information, low, high, "nats").within(0, channel.class_entropy)

    def _named(self, names: Iterable[str] | str) -> Names:
        wanted = [names] if isinstance(names, str) else list(names)
        if unknown := [name for name in wanted if name not in self.names]:
            raise InputError(f"there is no source called {quoted(unknown)}; the sources are {quoted(self.names)}")
        return tuple(name for name in self.names if name in wanted or not wanted)

    @property
    def chance_error(self) -> float:
        """The error of always making the one best guess: without a loss or a prior, the commonest class.

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> round(study.chance_error, 3)
        0.558
        """
        return self.measure.chance

    @abstractmethod
    def floor(self, *names: str) -> Estimate:
        """The Bayes error: the least that any classifier can err with these sources.

        Parameters
        ----------
        *names : str
            The sources; by default all of them together.

        Returns
        -------
        Estimate
            Its upper end was reached on held-out rows. Its value and its lower end are extrapolated.

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> floor = study.floor("bill")
        >>> floor.low <= floor.value <= floor.high < 0.1
        True
        """

    @abstractmethod
    def information(self, *names: str) -> Estimate:
        """The mutual information I(X; class) between these sources and the class.

        Parameters
        ----------
        *names : str
            The sources; by default all of them together.

        Returns
        -------
        Estimate
            In nats.

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> study.information("bill").value > study.information("island").value
        True
        """

    @abstractmethod
    def reached(self, *names: str) -> Estimate:
        """The held-out error of boundlib's pooled model.

        Parameters
        ----------
        *names : str
            The sources; by default all of them together.

        Returns
        -------
        Estimate

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> study.reached("bill").value < 0.1
        True
        """

    @abstractmethod
    def channel(self, *names: str) -> Channel:
        """The calibrated posterior as a channel, sharpened so that its Bayes error is the floor.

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
        >>> abs(study.channel("body").bayes_error - study.floor("body").value) < 0.001
        True
        """

    @abstractmethod
    def posterior(self, *names: str) -> pd.DataFrame:
        """The calibrated P(class | row), from models that were not trained on that row.

        Parameters
        ----------
        *names : str
            The sources; by default all of them together.

        Returns
        -------
        pandas.DataFrame
            A row for each labelled row, and a column for each class.

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> study.posterior().columns.tolist()
        ['Adelie', 'Chinstrap', 'Gentoo']
        """

    def learning_curve(self, *names: str) -> LearningCurve | None:
        """How the held-out error falls as rows are added.

        Parameters
        ----------
        *names : str
            The sources; by default all of them together.

        Returns
        -------
        LearningCurve or None
            Its `rows` and `error`, with `projected` and `band` for more rows. None where no model was trained for
            these sources.

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> curve = study.learning_curve("bill")
        >>> bool(curve.projected(5000) <= curve.error[-1])
        True
        """
        return None

    @abstractmethod
    def _judge(self, classifier: Any, classes: Any, names: Names, progress: Progress) -> Redundancy: ...

    def labels(self, *names: str) -> np.ndarray:
        """Each row's class, as its position in `classes`.

        Parameters
        ----------
        *names : str
            The source; needed only where sources have rows of their own.

        Returns
        -------
        numpy.ndarray

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> study.classes[study.labels()[0]]
        'Adelie'
        """
        return self.folds(*names).labels.copy()

    def folds(self, *names: str) -> Folds:
        """Which rows were held out together.

        Parameters
        ----------
        *names : str
            The source; needed only where sources have rows of their own.

        Returns
        -------
        Folds
            Each row's `fold`. scikit-learn takes it as `cv=`.

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> len(study.folds().fold)
        344
        """
        raise self._needs_rows()

    def features(self, *names: str) -> pd.DataFrame:
        """The numeric columns that the models see.

        Parameters
        ----------
        *names : str
            The sources; by default all of them together.

        Returns
        -------
        pandas.DataFrame
            A row for each labelled row, with text encoded and gaps filled.

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> len(study.features("bill"))
        344
        """
        raise self._needs_rows()

    def _needs_rows(self) -> InputError:
        return InputError("this needs hard labels, and the study has only votes; give labels too")

    def _unsupported(self, names: Names) -> str | None:
        """Why nothing speaks for a lower end, if so."""
        return None

    def shown_floor(self, *names: str) -> Estimate:
        """The floor as figures and tables show it: with its lower end at zero where the verdict is "unproven".

        Parameters
        ----------
        *names : str
            The sources; by default all of them together.

        Returns
        -------
        Estimate

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> study.shown_floor("bill") == study.floor("bill")
        True
        """
        floor = self.floor(*names)
        return replace(floor, low=0) if self._unsupported(self._named(names)) else floor

    def _incurred(self, names: Names) -> np.ndarray:
        """What the pooled model's held-out decision costs on each row."""
        return self.measure.incurred(self.labels(*names), self.measure.decide(self.posterior(*names).to_numpy()))

    def _per_row(self, values: Any, subject: str, names: Names) -> pd.Series:
        """One value for each row that the user gave, less the rows that had no label."""
        rows = self.posterior(*names).index
        values = in_pandas(values)
        check_order({"the data": rows, subject: values})
        if not hasattr(values, "shape"):
            values = list(values) if pd.api.types.is_list_like(values) else [values]
        column = pd.DataFrame(values).squeeze(axis="columns")
        labels = self.data.labels if self.paired else self.data.labels[self._named(names)[0]]
        if column.ndim != 1 or len(column) not in (len(rows), len(labels)):
            raise InputError(
                f"{subject} have shape {column.shape} but the data has {len(labels):,} rows; give one for each row"
            )
        if len(column) != len(rows):
            column = column[pd.notna(clean_labels(labels)[0])]
        return column.reset_index(drop=True).infer_objects()
