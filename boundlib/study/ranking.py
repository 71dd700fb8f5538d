"""Two classes: the best ROC curve, and a classifier's scores against it."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from boundlib.data.labels import match_classes, quoted
from boundlib.errors import InputError
from boundlib.estimator.estimate import Estimate
from boundlib.estimator.fits import Names
from boundlib.study.comparing import difference, excess_over, kept_shares
from boundlib.study.core import Classifier, Core
from boundlib.study.roc import FALSE_ALARMS, Roc, area, best_roc, recalls
from boundlib.workers import silent

_COMMON = 0.6  # a class with more than this share of the rows is not taken for the positive one unasked


@dataclass(frozen=True, eq=False, repr=False)
class Ranking:
    """A classifier's scores against the best curve: excess = poor_threshold + poor_ranking.

    Decide the second class where its score is above `threshold`. `point` and `best_point` are the false-alarm rate
    and the recall of `positive`, as the classifier decides now and at that threshold.
    """

    positive: object
    auc: Estimate
    false_alarms: np.ndarray
    recall: np.ndarray
    point: tuple[float, float]
    best_point: tuple[float, float]
    threshold: float
    excess: Estimate
    poor_threshold: Estimate
    poor_ranking: Estimate
    text: str

    def __repr__(self) -> str:
        return self.text


def best_threshold(scores: np.ndarray, savings: np.ndarray) -> float:
    """The cut that saves most, where `savings` is what each row saves by lying above it."""
    values, places = np.unique(scores, return_inverse=True)
    lost = np.cumsum(np.bincount(places, savings))
    cuts = np.r_[-np.inf, (values[:-1] + values[1:]) / 2, np.inf]
    return float(cuts[np.r_[0, lost].argmin()])


def threshold_words(threshold: float, classes: tuple[object, ...]) -> str:
    if np.isinf(threshold):
        return f"always decide {classes[threshold < 0]!r}"
    return f"decide {classes[1]!r} where its score is above {threshold:.4g}"


class RocQuestions(Core):
    def _positive(self, positive: object) -> int:
        if len(self.classes) != 2:
            raise InputError(
                f"a ROC curve needs two classes, and there are {len(self.classes)}; "
                "analyse one class against the rest, with labels == that class"
            )
        if positive is None:
            return int(self.measure.shares[1] <= _COMMON)
        place = int(match_classes([positive], self.classes)[0])
        if place < 0:
            raise InputError(f"there is no class {quoted([positive])}; the classes are {quoted(self.classes)}")
        return place

    def roc(self, *names: str, positive: object = None) -> Roc:
        """The best ROC curve that any classifier can reach, for two classes. No loss or prior changes it.

        Parameters
        ----------
        *names : str
            The sources; by default all of them together.
        positive : optional
            The class whose recall counts: by default the second, unless it has over 60 % of the rows.

        Returns
        -------
        Roc
            The best `recall` at each rate of `false_alarms`, with its band, its `auc`, and `recall_at`.

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("breast-cancer"))
        >>> roc = study.roc()
        >>> roc.positive, roc.recall_at(false_alarms=0.05).value > 0.9
        ('malignant', True)
        """
        place = self._positive(positive)
        balanced = self._plain().with_prior("equal")
        posterior = np.log(np.maximum(balanced.posterior(*names).to_numpy(float), 1e-300))
        scores = posterior[:, place] - posterior[:, 1 - place]
        kept = kept_shares(balanced.shown_floor(*names), balanced.reached(*names))
        prior = float((self.measure.shares * self.measure.weights)[place])
        return best_roc(
            self.classes[place], self.labels(*names) == place, scores, self.folds(*names).units, prior, kept
        )

    def auc(self, *names: str) -> Estimate:
        """The area under the best ROC curve, for two classes.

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
        >>> study = bl.analyze(bl.example("breast-cancer"))
        >>> study.auc().low > 0.95
        True
        """
        return self.roc(*names).auc

    def _retuned(self, scores: np.ndarray, decisions: np.ndarray, names: Names) -> tuple[float, Estimate, np.ndarray]:
        """The best threshold, its gain over these decisions, and each row's cost at the one set without its fold."""
        folds = self.folds(*names)
        savings = (self.measure.costs @ [1, -1])[folds.labels]
        cuts = [best_threshold(scores[folds.fold != k], savings[folds.fold != k]) for k in range(folds.count)]
        tuned = self.measure.incurred(folds.labels, (scores > np.array(cuts)[folds.fold]).astype(int))
        gain = difference(self.measure.incurred(folds.labels, decisions), tuned, folds.units, self.measure.unit)
        return best_threshold(scores, savings), gain.within(0), tuned

    def ranking(
        self,
        classifier: Classifier,
        classes: Iterable[object] | None = None,
        *,
        sources: Iterable[str] | str = (),
        positive: object = None,
        threshold: float | None = None,
    ) -> Ranking:
        """Set a classifier's scores against the best ROC curve, and split its excess into threshold and ranking.

        Parameters
        ----------
        classifier : estimator, array-like or Redundancy
            As for `redundancy`, but with scores. One column is the second class's score.
        classes : iterable, optional
            The classes that the columns of scores stand for.
        sources : str or iterable of str
            Those that the classifier sees; by default all.
        positive : optional
            The class whose recall counts: by default the second, unless it has over 60 % of the rows.
        threshold : float, optional
            Where you cut one column of scores, on any scale. By default a probability is cut at a half, and a
            signed score at zero.

        Returns
        -------
        Ranking
            Its curve and `auc`; `excess` = `poor_threshold` + `poor_ranking`; and the `threshold` to use.

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("breast-cancer"))
        >>> timid = study.posterior().iloc[:, 1] ** 0.02  # ranks well, but is cut in the wrong place
        >>> ranking = study.ranking(timid, threshold=0.5)
        >>> ranking.poor_threshold.value > ranking.poor_ranking.value and ranking.threshold > 0.9
        True
        """
        place = self._positive(positive)
        names = self._named(sources)
        if threshold is not None:
            given = pd.to_numeric(self._per_row(classifier, "the scores", names), errors="coerce").to_numpy(float)
            if not (np.isfinite(given).all() and np.isfinite(pd.to_numeric(threshold, errors="coerce"))):
                raise InputError("the scores or the threshold hold a gap, a word or infinity; give numbers only")
            classifier = np.array(self.classes, object)[(given > float(threshold)).astype(int)]
        judged = self._judge(classifier, classes, names, silent)
        scores = judged.predictions.scores if threshold is None else given
        if scores is None:
            raise InputError("predicted labels have no ranking; give probabilities, or any scores with threshold=")
        labels, units = self.labels(*names), self.folds(*names).units
        threshold, gain, tuned = self._retuned(scores, judged.predictions.decisions, names)
        excess = judged.excess
        gain = Estimate(min(gain.value, excess.value), min(gain.low, excess.value), gain.high, gain.unit)
        behind = difference(tuned, self._incurred(names), units, excess.unit)
        rest = excess_over(behind, self.shown_floor(*names), self.reached(*names))
        left = excess.value - gain.value
        rest = Estimate(left, min(rest.low, left), max(rest.high, left), rest.unit)
        truth = labels == place
        ordered = scores if place else -scores
        auc = area(truth, ordered, units)
        point, best_point = (
            (float(called[~truth].mean()), float(called[truth].mean()))
            for called in (judged.predictions.decisions == place, (scores > threshold) == place)
        )
        text = (
            f"These scores have an AUC of {auc}. Their {self.measure.noun} is {excess} above the floor: {gain} from a "
            f"poor threshold, and {rest} from a poor ranking. "
            f"To lose least, {threshold_words(threshold, self.classes)}."
        )
        curve = FALSE_ALARMS.copy(), recalls(truth, ordered)
        return Ranking(self.classes[place], auc, *curve, point, best_point, threshold, excess, gain, rest, text)
