"""Set a classifier's decisions against a study."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from boundlib.estimator.estimate import Estimate, error_rate, margin
from boundlib.study import verdict
from boundlib.study.redundancy import Redundancy, split
from boundlib.study.study import Study

_DRAWN_CELLS = 2_000_000


def judge(
    study: Study,
    names: Sequence[str],
    decisions: np.ndarray,
    confidence: np.ndarray | None,
    wrong: np.ndarray,
    best_wrong: np.ndarray,
    units: np.ndarray,
    cross_fitted: bool = False,
) -> Redundancy:
    """`wrong` and `best_wrong` are each row's error under the classifier and under the pool: they pair up."""
    floor, reached, channel = study.floor(*names), study.reached(*names), study.channel(*names)
    error, half = error_rate(wrong, units), margin(wrong * 1.0 - best_wrong, units) + 1 / len(wrong)
    behind, unproven = error.value - reached.value, max(reached.low - floor.low, reached.value - floor.value)
    excess = Estimate(error.value - floor.value, behind - half, behind + half + unproven).within(0, 1)
    rate, coarseness, redundancy = split(excess, decisions, channel.thinned(_DRAWN_CELLS // len(study.classes)))
    paper_error = error.value if confidence is None else 1 - float(confidence.mean())
    paper_redundancy = paper_error - float(channel.closed_form().error(rate))
    on_data = study.verdict(*names)
    said = verdict.on_classifier(error, behind / half, floor, reached, on_data, cross_fitted, len(study.classes))
    needless = _needless(study.posterior(*names), decisions, wrong, best_wrong)
    return Redundancy(error, excess, coarseness, redundancy, rate, paper_error, paper_redundancy, said, needless)


def _needless(
    posterior: pd.DataFrame, decisions: np.ndarray, wrong: np.ndarray, best_wrong: np.ndarray
) -> pd.DataFrame:
    sure, classes = posterior.to_numpy().max(1), np.array([*posterior.columns, None], object)
    rows = np.flatnonzero((wrong > best_wrong) & (sure > 0.75))
    rows = rows[np.argsort(-sure[rows], kind="stable")]
    table = {"label": classes[posterior.to_numpy()[rows].argmax(1)], "predicted": classes[decisions[rows]]}
    return pd.DataFrame(table | {"chance of the label": sure[rows]}, posterior.index[rows])
