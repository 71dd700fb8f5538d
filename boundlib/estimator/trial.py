"""Try each doubt with a quick model under both readings, and keep those that change its score."""

import itertools
from collections.abc import Sequence

import numpy as np

from boundlib.estimator import tuning
from boundlib.estimator.estimate import margin
from boundlib.estimator.models.forest import fit_forest
from boundlib.features.copies import value_codes
from boundlib.features.doubts import Doubt
from boundlib.features.folds import Folds
from boundlib.features.reading import Reading
from boundlib.features.rows import LabelledRows

_RUN = 50
_FOLDS = 3


def telling_doubts(rows: LabelledRows, settled: Reading, doubts: Sequence[Doubt], seed: int) -> list[Doubt]:
    """Of the doubts that regroup the rows only one is kept: the first that costs about as much as any.

    Each is tried with the other doubtful columns out, so that one leak cannot hide another. A column that gives the
    label away is taken for a key only if grouping by it costs more than leaving it out does.
    """
    doubted = frozenset(column for doubt in doubts for column in doubt.wary.without)
    costs = {}
    for doubt in doubts:
        plain = settled | Reading(doubted - doubt.wary.without)
        at = _some_rows((plain | doubt.wary).units(len(rows.labels)), seed)
        wary_scores = _brier_scores(rows, plain | doubt.wary, at, seed)
        plain_scores = _brier_scores(rows, plain, at, seed)
        gap = wary_scores.mean() - min(plain_scores.mean(), doubt.alone)
        if gap > max(tuning.TELLING_GAP, margin(wary_scores - plain_scores, np.arange(len(at)))):
            costs[doubt] = wary_scores.mean()
    for giveaway, key in itertools.permutations(list(costs), 2):
        if (giveaway.kind, key.kind) == ("giveaway", "key") and giveaway.columns == key.columns:
            del costs[giveaway if costs[key] > costs[giveaway] + tuning.TELLING_GAP else key]
    worst = max((costs[doubt] for doubt in costs if doubt.regroups), default=0)
    regrouping = [doubt for doubt in costs if doubt.regroups and costs[doubt] > worst - tuning.TELLING_GAP]
    return regrouping[:1] + [doubt for doubt in costs if not doubt.regroups]


def _some_rows(units: np.ndarray, seed: int) -> np.ndarray:
    """Whole units, or runs of the large ones, so that what leaks between their rows still does."""
    order = np.argsort(units, kind="stable")
    place = np.arange(len(units)) - np.searchsorted(units[order], units[order])
    runs = (place % _RUN == 0).cumsum()
    drawn = np.random.default_rng(seed).random(runs[-1] + 1)[runs]
    return np.sort(order[np.argsort(drawn, kind="stable")[: tuning.TRIAL_OF_DOUBTS_ROWS]])


def _brier_scores(rows: LabelledRows, reading: Reading, at: np.ndarray, seed: int) -> np.ndarray:
    """Of a small forest on held-out rows, as shares of guessing's."""
    x = rows.numbers(reading.without, at if reading.stand_ins is None else reading.stand_ins[at])
    labels = value_codes(rows.labels[at])
    units = value_codes(reading.units(len(rows.labels))[at])
    folds = Folds.deal(labels, units, np.ones(len(at), bool), seed)
    posterior = np.tile(folds.prior, (len(at), 1))
    for fold in range(_FOLDS):
        held = folds.fold % _FOLDS == fold
        if held.any() and not held.all():
            shares = fit_forest(x[~held], labels[~held], np.random.default_rng(seed), trees=10).shares(x[held])
            posterior[held] = np.pad(shares, [(0, 0), (0, len(folds.prior) - shares.shape[1])])
    scores = np.square(posterior).sum(1) - 2 * posterior[np.arange(len(at)), labels] + 1
    return scores / (1 - folds.prior @ folds.prior + 1e-12)
