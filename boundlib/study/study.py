"""A study: every question that can be asked of one, its verdict, and how it shows itself."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from boundlib import hooks
from boundlib.data.dataset import Progress
from boundlib.errors import InputError
from boundlib.estimator import tuning
from boundlib.estimator.fits import Names
from boundlib.study import steps
from boundlib.study.companions import CompanionQuestions
from boundlib.study.core import Classifier
from boundlib.study.model import PooledClassifier
from boundlib.study.purchases import PurchaseQuestions
from boundlib.study.questions import Question
from boundlib.study.ranking import RocQuestions, threshold_words
from boundlib.study.redundancy import Redundancy
from boundlib.study.subgroups import WhereQuestions
from boundlib.study.verdict import Step, Verdict, is_solved, on_data, on_questions
from boundlib.workers import silent


class Study(PurchaseQuestions, WhereQuestions, RocQuestions, CompanionQuestions):
    """The result of `analyze`. Every figure is an estimate, with a 95 % interval where it is an `Estimate`.

    Attributes
    ----------
    names, classes : tuple
        The sources, and the classes in order.
    rows : int
        The number of labelled rows.
    measure : Measure
        What counts as error.
    notes : tuple of str
        All that was done to the data.
    data : Dataset
        What was analysed.
    seed : int
        What set the folds and the models.
    paired, grouped : bool
        Whether the sources share their rows, and whether those come in groups.

    Examples
    --------
    >>> import boundlib as bl
    >>> study = bl.analyze(bl.example("penguins"))
    >>> study.names, study.rows
    (('bill', 'body', 'island'), 344)
    """

    @property
    def options(self) -> dict[str, Any]:
        """The keywords of `analyze` that are not at their defaults, as plain values.

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> study.with_prior("equal").options
        {'prior': 'equal'}
        """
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
        """The doubts about the data that change the floor, and that only the user can settle.

        Each has a `text`, its `columns`, and `answers`, which map an answer's words to the keywords of `analyze`.

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> study.questions
        ()
        """
        return self._questions(self.names)

    def _questions(self, names: Names) -> tuple[Question, ...]:
        return ()

    def verdict(self, *names: str) -> Verdict:
        """What limits the error, in plain words, and the steps that would lower it.

        Parameters
        ----------
        *names : str
            The sources; by default all of them together.

        Returns
        -------
        Verdict
            Its `kind` and `text`, and its `steps`, best first, each with the `gain` to expect.

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> study.verdict("island").steps[0].kind
        'source'
        """
        names = self._named(names)
        if names not in self._answers:
            self._answers[names] = self._with_steps(self._verdict(names), names)
        return self._answers[names]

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

    def redundancy(
        self,
        classifier: Classifier,
        classes: Iterable[object] | None = None,
        *,
        sources: Iterable[str] | str = (),
        progress: Progress | None = None,
    ) -> Redundancy:
        """Judge a classifier against the floor: is the error that is left the model's, or the data's?

        Parameters
        ----------
        classifier : estimator, array-like or Redundancy
            A scikit-learn estimator, which is cloned and cross-fitted; its held-out labels, scores or
            probabilities; or an earlier result, to be judged again with no refit.
        classes : iterable, optional
            The classes that the columns of scores stand for.
        sources : str or iterable of str
            Those that the classifier sees; by default all.
        progress : callable, optional
            Called with the share done and a text. It cancels the work by raising.

        Returns
        -------
        Redundancy
            Its `error`, its `excess` as `coarseness` and `redundancy`, and a `verdict` with steps.

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> from sklearn.tree import DecisionTreeClassifier
        >>> study.redundancy(DecisionTreeClassifier(max_depth=1)).verdict.kind
        'model'
        """
        names = self._named(sources)
        judged = self._judge(classifier, classes, names, progress or silent)
        return replace(judged, verdict=self._with_steps(judged.verdict, names, judged))

    def _with_steps(self, verdict: Verdict, names: Names, judged: Redundancy | None = None) -> Verdict:
        if verdict.kind in ("question", "beaten"):
            return verdict
        floor = self.floor(*names)
        found = list(self._model_steps(judged, names)) if judged else []
        solved = is_solved(floor, self.measure)
        if not solved:
            found += self._data_steps(verdict, names)
        error = judged.error if judged else self.reached(*names)
        ranked = steps.best_first(found, error, verdict.kind)
        if verdict.kind == "data" and floor.low > 0 and not solved and all(step.kind != "source" for step in ranked):
            ranked += (steps.NEW_SOURCE,)
        return replace(verdict, steps=ranked)

    def _model_steps(self, judged: Redundancy, names: Names) -> Iterator[Step]:
        if judged.verdict.kind != "model":
            return
        by_threshold = 0.0
        if judged.predictions.scores is not None and self.data.labels is not None:
            threshold, gain, _ = self._retuned(judged.predictions.scores, judged.predictions.decisions, names)
            if gain.low > 0:
                by_threshold = gain.value
                yield steps.move_threshold(threshold_words(threshold, self.classes), gain)
        yield steps.better_model(judged, self.reached(*names), by_threshold)

    def _data_steps(self, verdict: Verdict, names: Names) -> Iterator[Step]:
        for name in self.names:
            if name not in names and (gain := self.gain(name, given=names)).low > 0:
                yield steps.add_source(name, gain)
        curve = self.learning_curve(*names)
        if curve is None or self._unsupported(names):
            return
        yield steps.more_rows(curve, verdict.rows_needed, self.grouped)
        clear_cut = self.floor(*names).value < self.chance_error / 2  # else chance outcomes look like wrong labels
        if clear_cut and (noise := self.label_noise(*names)).evident:
            yield steps.mend_labels(noise, self.floor(*names))

    def model(self, *names: str) -> PooledClassifier:
        """The model that reached the floor's upper end, as a scikit-learn classifier fitted on all rows.

        Parameters
        ----------
        *names : str
            The sources; by default all of them together.

        Returns
        -------
        PooledClassifier

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> print(study.model("bill").predict(study.data.sources["bill"].head(1))[0])
        Adelie
        """
        raise self._needs_rows()

    def degraded(
        self,
        *names: str,
        noise: float = 0.0,
        rows: int | None = None,
        seed: int | None = None,
        progress: Progress | None = None,
    ) -> "Study":
        """A new study of these sources, with fewer rows or noisier columns.

        Parameters
        ----------
        *names : str
            The sources; by default all of them together.
        noise : float
            How many of its standard deviations to add to each column.
        rows : int, optional
            About how many rows to keep.
        seed : int, optional
            Sets the noise and the rows; by default the study's.
        progress : callable, optional
            Called with the share done and a text. It cancels the work by raising.

        Returns
        -------
        Study

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> study.degraded("bill", noise=2).floor().value > study.floor("bill").value
        True
        """
        if not 0 <= noise < np.inf or (rows is not None and rows < 1):
            raise InputError(f"the noise must be zero or more and the rows positive, not {noise} and {rows}")
        rows = min(rows or self.rows, self.rows)
        seed = self.seed if seed is None else seed
        return self._degrade(self._named(names), noise, rows, seed, progress or silent)

    def _degrade(self, names: Names, noise: float, rows: int, seed: int, progress: Progress) -> "Study":
        raise self._needs_rows()

    def report(self, path: str | Path, **options: Any) -> Path:
        """Write the study as one self-contained HTML file.

        Parameters
        ----------
        path : str or pathlib.Path
            Where to write it.
        **options
            As for `boundlib.report.write_report`: `classifiers={name: estimator or predictions}` adds those.

        Returns
        -------
        pathlib.Path
            The file.

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> study.report("penguins.html").name
        'penguins.html'
        """
        return hooks.write_report(self, path, **options)

    def __repr__(self) -> str:
        rows = [("source", "floor (95 %)", "information (95 %)")]
        rows += [(title, str(self.floor(*names)), str(self.information(*names))) for title, names in self._sets()]
        width = max(len(row[0]) for row in rows) + 2
        lines = [f"{title:{width}}{floor:24}{information}" for title, floor, information in rows]
        heading = f"Study of {self.rows:,} rows in {len(self.classes)} classes"
        return "\n".join([heading, *lines, self.verdict().text, *(f"Note: {note}" for note in self.notes)])

    def _ipython_display_(self) -> None:
        hooks.show_study(self)
