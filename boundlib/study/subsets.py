"""Every set of sources has one floor and one information, and no set does worse than a part of it."""

from dataclasses import dataclass, replace

from boundlib.estimator.estimate import Estimate
from boundlib.estimator.fits import HANDFUL, Fits, Names
from boundlib.estimator.floor import Floor
from boundlib.estimator.measure import Measure


@dataclass(frozen=True, eq=False)
class SetResult:
    floor: Estimate
    information: Estimate
    best: Floor
    """What the floor rests on: this set's own models, or those of a part that does as well."""
    own: Floor


class Subsets:
    """Under one measure. Nothing is refitted for another."""

    def __init__(self, fits: Fits, measure: Measure) -> None:
        self.fits = fits
        self._measure = measure
        self._known: dict[Names, SetResult] = {}

    def __getitem__(self, names: Names) -> SetResult:
        if names not in self._known:
            if len(self.fits.names) > HANDFUL:
                smaller: list[Names] = [(name,) for name in names]
            else:
                smaller = [tuple(name for name in names if name != left) for left in names]
            for part in smaller if len(names) > 1 else ():
                self[part]
            self._known.setdefault(names, self._settled(names, Floor(self.fits.pooled(names), self._measure)))
        return self._known[names]

    def _settled(self, names: Names, own: Floor) -> SetResult:
        """A set's own models count only where they beat its best part's. No figure crosses one already given."""
        known = list(self._known.items())
        floor = own.estimate
        information = own.pooled.information
        best = own
        if parts := [result for other, result in known if set(names) > set(other)]:
            lowest = min(parts, key=lambda result: result.floor.value)
            richest = max(parts, key=lambda result: result.information.value)
            if floor.value >= lowest.floor.value or not own.pooled.outdoes(lowest.best.pooled, 0.5):
                floor = replace(lowest.floor, low=min(lowest.best.estimate.low, lowest.floor.value, floor.low))
                best = lowest.best
            if information.value <= richest.information.value or not own.pooled.outdoes(richest.best.pooled, 0.5):
                information = replace(richest.information, high=max(richest.information.high, information.high))
        for larger in (result for other, result in known if set(names) < set(other)):
            floor = floor if floor.value >= larger.floor.value else larger.floor
            information = information if information.value <= larger.information.value else larger.information
        return SetResult(floor, information, best, own)
