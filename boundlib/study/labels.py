"""Wrong labels: which rows, how many, and what the floor would be without them.

Classes overlap near their boundary, while wrong labels strike everywhere. So the held-out error of rows ranked from
the surest (u = 0) to the most doubtful (u = 1) is fitted as ρ + (top − ρ) u^γ, and ρ is the share of wrong labels.
"""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from boundlib.estimator.estimate import Estimate
from boundlib.estimator.measure import Measure
from boundlib.study.comparing import effective_rows
from boundlib.study.core import Core

# Set on Gaussian classes with floors from 0 to 40 %, with 2 to 10 classes and 500 to 40,000 rows.
_BINS = 20
_SURE = 12  # of those bins are fitted: past them the shape follows the boundary, and says nothing of ρ
_POWERS = np.geomspace(0.2, 20, 24)
_LIKELY = 2.5  # the interval holds each ρ whose log-likelihood is this near the best
_MISFIT = 0.02  # of the overlap is allowed for a shape that is not quite a power


@dataclass(frozen=True, repr=False)
class LabelNoise(Estimate):
    """The share of wrong labels, and the floor once they are `mended`.

    `evident` says that even the surest rows are clearly wrong at times, though a better model may yet explain them.
    """

    mended: Estimate = field(kw_only=True)
    evident: bool = field(kw_only=True)
    assumption = (
        "This assumes that labels go wrong at random, whatever the row, and that each class has some rows beyond "
        "doubt. Chance in the outcome itself looks the same as a wrong label."
    )

    @property
    def text(self) -> str:
        """The whole answer, in words."""
        if not self.low:
            return f"Nothing shows that any label is wrong, but up to {self.show(self.high)} may be. {self.assumption}"
        return f"About {self} of the labels are wrong. Once mended, the floor would be {self.mended}. {self.assumption}"

    def _repr_markdown_(self) -> str:
        return self.text


def sure_error(posterior: np.ndarray, labels: np.ndarray, units: np.ndarray) -> Estimate:
    """ρ among the surest rows of all, and of each class. They differ where classes are spoilt or overlap unequally."""
    decisions = posterior.argmax(axis=1)
    wrong = decisions != labels
    worth = effective_rows(wrong, units) / len(wrong)
    shuffled = np.random.default_rng(0).permutation(len(wrong))  # a file's order must not break ties
    order = shuffled[np.argsort(-posterior.max(axis=1)[shuffled])]
    found = []
    for kinds in np.zeros_like(decisions), decisions[order]:
        places = (pd.Series(kinds).groupby(kinds).cumcount().to_numpy() + 0.5) / np.bincount(kinds)[kinds]
        found.append(_fitted((_BINS * places).astype(int), wrong[order], worth, np.bincount(labels) / len(labels)))
    values, lows, highs = np.transpose(found)
    return Estimate(values.min(), lows.min(), highs.max())


def _fitted(bins: np.ndarray, wrong: np.ndarray, worth: float, shares: np.ndarray) -> np.ndarray:
    """ρ and its two ends, by profile likelihood. Each row is `worth` so much of an independent one."""
    errors, rights = (worth * np.bincount(bins, each, _BINS)[:_SURE] for each in (wrong, ~wrong))
    most = min(2 * wrong.mean() + 10 / (worth * len(wrong)), 0.99 * (1 - 1 / len(shares)))
    noises = most * np.linspace(0, 1, 200) ** 2
    tops = np.linspace(1 - shares.max(), 1, 4)
    shapes = ((np.arange(_SURE) + 0.5) / _BINS) ** _POWERS[:, None]
    overlaps = np.multiply.outer(np.maximum(tops - noises[:, None], 0), shapes)
    chances = np.clip(noises[:, None, None, None] + overlaps, 1e-12, 1 - 1e-12)
    fits = np.log(chances) @ errors + np.log1p(-chances) @ rights
    best = np.unravel_index(fits.argmax(), fits.shape)
    likely = noises[fits.max(axis=(1, 2)) >= fits.max() - _LIKELY]
    # The more overlap is left among the surest rows, the further ρ is extrapolated, and the higher it reads.
    left = overlaps[best][: _SURE // 2].mean()
    misfit = _MISFIT * max(wrong.mean() - noises[best[0]], 0)
    return np.clip([noises[best[0]] - left / 2, likely[0] - left - misfit, likely[-1] + misfit], 0, most)


def mended_error(posterior: np.ndarray, labels: np.ndarray, measure: Measure, noise: float, unreached: float) -> float:
    """The floor against the true classes, by undoing the flips. It lies `unreached` under the posterior's error."""
    stray = noise / (len(measure.shares) - 1)
    kept = 1 - noise - stray
    measure = replace(measure, shares=np.maximum((measure.shares - stray) / kept, 1 / len(labels)))
    costs = (measure.costs - stray * measure.costs.sum(axis=0)) / kept
    return float(costs[labels, measure.decide(posterior - stray)].mean() - unreached / kept)


class LabelQuestions(Core):
    def suspect_labels(self, *names: str) -> pd.DataFrame:
        """Every row, ranked by how strongly the held-out posterior contradicts its label.

        Parameters
        ----------
        *names : str
            The sources; by default all of them together.

        Returns
        -------
        pandas.DataFrame
            Indexed by row, the likeliest mistakes first: the "label", the "likeliest" class, the "chance of the
            label" and the "chance of the likeliest".

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> first = study.suspect_labels("bill").iloc[0]
        >>> first["label"] != first["likeliest"]
        True
        """
        labels, posterior = self.labels(*names), self.posterior(*names)
        chances = posterior.to_numpy(float)
        classes = np.array(self.classes, object)
        table = {
            "label": classes[labels],
            "likeliest": classes[chances.argmax(axis=1)],
            "chance of the label": chances[np.arange(len(labels)), labels],
            "chance of the likeliest": chances.max(axis=1),
        }
        return pd.DataFrame(table, posterior.index).sort_values("chance of the label", kind="stable")

    def label_noise(self, *names: str) -> LabelNoise:
        """The share of labels that are wrong, and the floor once they are mended.

        This assumes that labels go wrong at random, whatever the row, and that each class has some rows beyond doubt.
        Chance in the outcome itself looks the same as a wrong label.

        Parameters
        ----------
        *names : str
            The sources whose floor is mended; by default all. The share is estimated from all in any case.

        Returns
        -------
        LabelNoise
            An `Estimate` of the share, with the `mended` floor, the `assumption`, and both in its `text`.

        Examples
        --------
        >>> import boundlib as bl
        >>> study = bl.analyze(bl.example("penguins"))
        >>> study.label_noise().high < 0.05
        True
        """
        labels, posterior = self.labels(*names), self.posterior(*names).to_numpy()
        witnesses = self.names if self.paired else names
        noise = sure_error(self.posterior(*witnesses).to_numpy(), labels, self.folds(*names).units)
        if self._plain().information(*witnesses).low <= 0:  # with no pattern shown, nothing speaks against any label
            noise = Estimate(0, 0, noise.high)
        # Errors that a better model may remove are not known to be wrong labels.
        plain = self._plain().shown_floor(*witnesses)
        value, low, high = np.minimum([noise.value, noise.low, noise.high], [plain.value, plain.low, plain.high])
        floor = self.shown_floor(*names)
        reached = self._incurred(names).mean()
        ends = [
            mended_error(posterior, labels, self.measure, share, reached - end)
            for share, end in [(value, floor.value), (high, floor.low), (low, floor.high)]
        ]
        mended = Estimate(min(ends[0], floor.value), min(*ends, floor.low), max(ends), floor.unit)
        return LabelNoise(value, low, high, mended=mended.within(0, floor.high), evident=noise.low > 0)
