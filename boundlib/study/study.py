"""What a study says about any set of its sources. With no names, a method means all the sources together."""

import copy
import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from boundlib.data.dataset import Dataset, Progress
from boundlib.data.labels import quoted
from boundlib.errors import InputError
from boundlib.estimator import tuning
from boundlib.estimator.estimate import Estimate
from boundlib.estimator.learning import LearningCurve
from boundlib.estimator.measure import Measure
from boundlib.features.folds import Folds
from boundlib.study import shares as sharing
from boundlib.study.questions import Question
from boundlib.study.redundancy import Redundancy
from boundlib.study.shares import best_of_each_size, best_within, shapley
from boundlib.study.subsets import Names
from boundlib.study.verdict import Verdict, on_data, on_questions
from boundlib.theory.bounds import entropy
from boundlib.theory.channel import Channel
from boundlib.workers import silent


class Study(ABC):
    """The result of `analyze`. Every figure is an estimate, with a 95 % interval where it is an `Estimate`."""

    paired = True
    """False where the sources share classes but not rows."""
    grouped = False
    """True where rows come in groups, given or found."""
    _orders = 24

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
        self._forget()

    @abstractmethod
    def _forget(self) -> None:
        """Drop whatever was worked out under another measure."""

    def _under(self, measure: Measure) -> Self:
        study = copy.copy(self)
        study.measure = measure
        study._forget()
        return study

    def with_loss(self, loss: Any) -> Self:
        """The same fit, with every error counted as the expected loss. None goes back to counting mistakes."""
        return self._under(self.measure.with_loss(loss))

    def with_prior(self, prior: Any) -> Self:
        """The same fit, for cases that come in other shares of the classes. "equal" gives the balanced error."""
        return self._under(self.measure.with_prior(prior))

    @property
    def options(self) -> dict[str, Any]:
        """The keywords of `analyze` that are not at their defaults, as plain values."""
        data = self.data
        options: dict[str, Any] = {
            "seed": self.seed,
            "groups": isinstance(data.groups, str) and data.groups,
            "keep": list(data.keep),
        }
        options |= {"ignore": list(data.ignore), "rows_are": data.rows_are, "embed": self._embed}
        for name, stated in {"loss": self.measure.loss, "prior": self.measure.prior}.items():
            options[name] = None if stated is None else stated.tolist()
        if self.measure.prior is not None and np.ptp(self.measure.prior) == 0:
            options["prior"] = "equal"
        return {name: value for name, value in options.items() if value}

    @property
    def questions(self) -> tuple[Question, ...]:
        """The doubts about the data that change the floor, and that only the user can settle."""
        return self._questions(self.names)

    def _questions(self, names: Names) -> tuple[Question, ...]:
        return ()

    def _unsupported(self, names: Names) -> str | None:
        """Why nothing speaks for a lower end, if so."""
        return None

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
        """The error of always guessing the commonest class."""
        return self.measure.chance

    @abstractmethod
    def floor(self, *names: str) -> Estimate:
        """The Bayes error. Its upper end was reached on held-out rows; its value and lower end are extrapolated."""

    @abstractmethod
    def information(self, *names: str) -> Estimate:
        """I(X; class), in nats."""

    @abstractmethod
    def reached(self, *names: str) -> Estimate:
        """The held-out error of the pooled model."""

    @abstractmethod
    def channel(self, *names: str) -> Channel:
        """The calibrated posterior, sharpened so that its Bayes error is the floor."""

    @abstractmethod
    def posterior(self, *names: str) -> pd.DataFrame:
        """The held-out, calibrated P(class | row)."""

    @abstractmethod
    def _judge(self, classifier: Any, classes: Any, names: Names, progress: Progress) -> Redundancy: ...

    def redundancy(
        self,
        classifier: Any,
        classes: Any = None,
        *,
        sources: Iterable[str] | str = (),
        progress: Progress | None = None,
    ) -> Redundancy:
        """Judge an estimator, which is cloned and cross-fitted, or its predicted labels, scores or probabilities.

        `classes` names the columns of scores. `sources` are those that the classifier sees.
        """
        return self._judge(classifier, classes, self._named(sources), progress or silent)

    def labels(self, *names: str) -> np.ndarray:
        """Each row's class, as its position in `classes`."""
        return self.folds(*names).labels.copy()

    def folds(self, *names: str) -> Folds:
        """Which rows were held out together."""
        raise self._needs_rows()

    def features(self, *names: str) -> pd.DataFrame:
        """The numeric columns that the models see."""
        raise self._needs_rows()

    def model(self, *names: str) -> Any:
        """The model that reached the floor's upper end, as a scikit-learn classifier fitted on all rows."""
        raise self._needs_rows()

    def degraded(
        self,
        *names: str,
        noise: float = 0.0,
        rows: int | None = None,
        seed: int | None = None,
        progress: Progress | None = None,
    ) -> "Study":
        """A new study of these sources, on fewer rows and with `noise` standard deviations added to each column."""
        if not 0 <= noise < np.inf or (rows is not None and rows < 1):
            raise InputError(f"the noise must be zero or more and the rows positive, not {noise} and {rows}")
        rows, seed = min(rows or self.rows, self.rows), self.seed if seed is None else seed
        return self._degrade(self._named(names), noise, rows, seed, progress or silent)

    def _degrade(self, names: Names, noise: float, rows: int, seed: int, progress: Progress) -> "Study":
        raise self._needs_rows()

    def _needs_rows(self) -> InputError:
        return InputError("this needs hard labels, and the study has only votes; give labels too")

    def learning_curve(self, *names: str) -> LearningCurve | None:
        """How the error falls as rows are added; None where no model was trained for these sources."""
        return None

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
        floor, chance = self.floor(*names), self.channel(*names).chance_error
        return Estimate(chance - floor.value, chance - floor.high, chance - floor.low, floor.unit).within(0)

    def gain(self, *names: str, given: Iterable[str] | str | None = None) -> Estimate:
        """How far the floor drops when these sources join those `given`: by default, all the others."""
        return self._gain(names, given, information=False)

    def information_gain(self, *names: str, given: Iterable[str] | str | None = None) -> Estimate:
        """I(these sources; class | those given), in nats."""
        return self._gain(names, given, information=True)

    def independent(self, *names: str) -> Channel:
        """The paper's product: what these sources would give if they were independent given the class."""
        first, *others = (self.channel(name) for name in self._named(names))
        return first.product(*others, seed=self.seed)

    def verdict(self, *names: str) -> Verdict:
        """Whether the data is the limit, or there is too little of it to tell, and then how many rows would do."""
        return self._verdict(self._named(names))

    def _verdict(self, names: Names) -> Verdict:
        if questions := self._questions(names):
            return on_questions([question.text for question in questions])
        curve = self.learning_curve(*names)
        verdict = on_data(self.floor(*names), self.reached(*names), curve, self.measure, self._unsupported(names))
        if self.measure.plain and self.measure.shares.min() * len(self.classes) < tuning.RARE:
            balanced = self.with_prior("equal").floor(*names)
            figure = f"at most {balanced.show(balanced.high)}" if verdict.kind == "unproven" else balanced
            detail = f"{verdict.detail} A class is rare; with all classes counted equally, the floor is {figure}."
            return replace(verdict, detail=detail)
        return verdict

    def _row(self, *names: str) -> dict[str, float]:
        floor, information = self.floor(*names), self.information(*names)
        row = {"floor": floor.value, "floor low": floor.low, "floor high": floor.high}
        row |= {"reached": self.reached(*names).value, "information": information.value}
        return row | {"information low": information.low, "information high": information.high}

    def _sets(self) -> list[tuple[str, Names]]:
        return [(name, (name,)) for name in self.names] + [("all together", self.names)] * (len(self.names) > 1)

    def table(self) -> pd.DataFrame:
        """The floor, the error reached and the information of each source, and of all together."""
        titles, sets = zip(*self._sets(), strict=True)
        return pd.DataFrame([self._row(*names) for names in sets], pd.Index(titles, name="source"))

    def chain(self, *names: str) -> pd.DataFrame:
        """The chain rule: the figures so far, and what each source adds, as they arrive in this order."""
        order, steps = list(dict.fromkeys(names)) or list(self.names), []
        for place, name in enumerate(order):
            added, gain = self.information_gain(name, given=order[:place]), self.gain(name, given=order[:place])
            step = {"added": added.value, "added low": added.low, "added high": added.high}
            step |= {"gain": gain.value, "gain low": gain.low, "gain high": gain.high}
            steps.append(step | self._row(*order[: place + 1]))
        return pd.DataFrame(steps, pd.Index(order, name="source"))

    def shares(self, progress: Progress | None = None) -> pd.DataFrame:
        """Each source's Shapley share of the information: exact up to six sources, and sampled beyond."""
        return shapley(self.names, lambda *n: self.information(*n).value, self._orders, self.seed, progress or silent)

    def _floor_values(self, progress: Progress | None) -> sharing.Measure:
        """Floors for a search whose length is not known, with progress that creeps towards the end."""
        asked = itertools.count()

        def floor(*names: str) -> float:
            (progress or silent)(1 - math.exp(-next(asked) / len(self.names) ** 2), "Trying sets of sources")
            return self.floor(*names).value

        return floor

    def best_subsets(self, progress: Progress | None = None) -> pd.DataFrame:
        """The set of each size with the lowest floor: exact up to six sources, and grown greedily beyond."""
        sets = best_of_each_size(self.names, self._floor_values(progress))
        return pd.DataFrame([{"sources": s} | self._row(*s) for s in sets], pd.Index(map(len, sets), name="size"))

    def best_within(
        self, budget: float, costs: Mapping[str, float] | Sequence[float], progress: Progress | None = None
    ) -> Names:
        """The sources with the lowest floor whose costs add up to no more than the budget."""
        return best_within(self.names, self._floor_values(progress), budget, costs)

    def class_floors(self, *names: str) -> pd.DataFrame:
        """For each class: its share of the rows, how often the Bayes rule misses it, and its part of the floor."""
        joint = self.channel(*names).confusion()
        prior = joint.sum(1)
        missed = np.maximum(prior - joint.diagonal(), 0)
        table = {"prior": prior, "floor": missed / np.maximum(prior, 1e-300), "share of floor": _share(missed)}
        return pd.DataFrame(table, pd.Index(self.classes, name="class"))

    def confused_pairs(self, *names: str, most: int = 50) -> pd.DataFrame:
        """The pairs of classes that cause the floor, worst first."""
        joint = self.channel(*names).confusion()
        first, second = np.triu_indices(len(joint), 1)
        errors, classes = joint[first, second] + joint[second, first], np.array(self.classes, object)
        table = {"class": classes[first], "confused with": classes[second], "error": errors}
        return pd.DataFrame(table | {"share of floor": _share(errors)}).nlargest(most, "error").reset_index(drop=True)

    def ambiguous_rows(self, *names: str, least: float = 0.25) -> pd.DataFrame:
        """The rows on which any model would err with a chance of at least `least`, worst first."""
        posterior, classes = self.posterior(*names), np.array(self.classes, object)
        doubt = 1 - posterior.to_numpy().max(1)
        rows = np.argsort(-doubt, kind="stable")[: (doubt >= least).sum()]
        top = np.argpartition(-posterior.to_numpy()[rows], [0, 1], axis=1)
        table = {} if self.data.labels is None else {"label": classes[self.labels(*names)[rows]]}
        table |= {"likeliest": classes[top[:, 0]], "runner-up": classes[top[:, 1]], "chance of error": doubt[rows]}
        return pd.DataFrame(table, posterior.index[rows])

    def problem(self, *names: str, family: str | float = "linear", random_sample: bool = True) -> Any:
        """Donskoy's class of problem and of sample length for a family of rules, with his advice."""
        from boundlib.study.problem import judge_problem

        return judge_problem(self, *names, family=family, random_sample=random_sample)

    def separability(self, *names: str) -> Any:
        """The directions that carry the classes in these sources."""
        from boundlib.companions.separability import separability

        return separability(self.features(*names), np.array(self.classes, object)[self.labels(*names)])

    def find_classes(self, *names: str, **options: Any) -> Any:
        """The classes that these sources show when the labels are hidden."""
        from boundlib.companions.unlabelled import find_classes

        return find_classes(self.features(*names), **options)

    def report(self, path: str | Path, **options: Any) -> Path:
        """Write one self-contained HTML file. `classifiers={name: estimator or predictions}` adds them to it."""
        from boundlib.report import write_report

        return write_report(self, path, **options)

    def __repr__(self) -> str:
        rows = [("source", "floor (95 %)", "information (95 %)")]
        rows += [(title, str(self.floor(*names)), str(self.information(*names))) for title, names in self._sets()]
        width = max(len(row[0]) for row in rows) + 2
        lines = [f"{title:{width}}{floor:24}{information}" for title, floor, information in rows]
        heading = f"Study of {self.rows:,} rows in {len(self.classes)} classes"
        return "\n".join([heading, *lines, self.verdict().text, *(f"Note: {note}" for note in self.notes)])

    def _repr_mimebundle_(self, **options: Any) -> Any:
        from boundlib.plots.study import study_bundle

        return study_bundle(self)


def _share(parts: np.ndarray) -> np.ndarray:
    return parts / (parts.sum() or 1)
