"""Set a classifier's decisions against a study."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from boundlib.study import verdict
from boundlib.study.comparing import difference, excess_over
from boundlib.study.redundancy import Predictions, Redundancy, split
from boundlib.study.study import Study

_DRAWN_CELLS = 2_000_000
_SURE = 0.75


def judge(
    study: Study,
    names: Sequence[str],
    predictions: Predictions,
    incurred: np.ndarray,
    best: np.ndarray,
    units: np.ndarray,
    weights: np.ndarray,
) -> Redundancy:
    """`incurred` and `best` are what each row cost under the classifier and under the pool: they pair up."""
    floor = study.floor(*names)
    reached = study.reached(*names)
    channel = study.channel(*names)
    error = study.measure.mean(incurred, units)
    behind = difference(incurred, best + (reached.value - best.mean()), units, error.unit)
    excess = excess_over(behind, study.shown_floor(*names), reached).within(0, error.high)
    margins = behind.value / (behind.high - behind.value)
    thinned = channel.thinned(_DRAWN_CELLS // len(study.classes))
    rate, coarseness, redundancy = split(excess, predictions.decisions, weights, thinned)
    paper_error = error.value if predictions.confidence is None else 1 - float(predictions.confidence.mean())
    counted = channel if channel.loss is None else channel.with_loss(None)
    paper_redundancy = paper_error - float(counted.closed_form().error(rate))
    guessing = study.measure.plain and error.high > 1 - 1 / len(study.classes)
    said = verdict.on_classifier(
        error, margins, floor, reached, study._verdict(tuple(names)), predictions.cross_fitted, guessing
    )
    needless = _needless(study.posterior(*names), predictions.decisions, incurred > best)
    return Redundancy(
        error, excess, coarseness, redundancy, rate, paper_error, paper_redundancy, said, needless, predictions
    )


def _needless(posterior: pd.DataFrame, decisions: np.ndarray, worse: np.ndarray) -> pd.DataFrame:
    sure = posterior.to_numpy().max(1)
    likeliest = posterior.to_numpy().argmax(1)
    classes = np.array([*posterior.columns, None], object)
    rows = np.flatnonzero(worse & (sure > _SURE) & (likeliest != decisions))
    rows = rows[np.argsort(-sure[rows], kind="stable")]
    table = {"label": classes[likeliest[rows]], "predicted": classes[decisions[rows]]}
    return pd.DataFrame(table | {"chance of the label": sure[rows]}, posterior.index[rows])
