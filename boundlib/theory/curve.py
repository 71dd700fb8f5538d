"""The exact curve R(ε), squeezed between chords above and tangents below.

R is convex. Mixing two rules reaches the chord between their points, and a solved slope gives a line that no rule
gets under. Solving at the chord's own slope either finds a lower point or proves the stretch straight, so ties,
kinks and both ends need no special search, and every answer comes with its duality gap.
"""

import heapq
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from boundlib.theory.solver import best_marginal, mean_regret

TIE = 1e-12
"""Errors closer than this are equal."""
_FINE, _TOLERANCE = 1e-10, 5e-10
_PROMISED = 1e-8


@dataclass(frozen=True, eq=False)
class Curve:
    """Points from the Bayes error to the chance error. The exact R lies within `gap` nats under each `rate`."""

    error: np.ndarray
    rate: np.ndarray
    gap: np.ndarray

    def __repr__(self) -> str:
        ends = f"from {self.rate[0]:.4f} nats at error {self.error[0]:.4f} to 0 at {self.error[-1]:.4f}"
        return f"Exact curve: {len(self.error)} points {ends}; largest gap {self.gap.max():.0e} nats"


class _Point(NamedTuple):
    """A rule that reaches (excess, rate), and a line through (excess, rate − gap) that no rule gets under."""

    excess: float
    rate: float
    gap: float
    slope: float
    marginal: np.ndarray

    def line(self, excess: float) -> float:
        if self.slope == np.inf:
            return self.rate - self.gap if excess <= 0 else 0.0
        return self.rate - self.gap - self.slope * (excess - self.excess)


class Frontier:
    """R as a function of the excess of the error over the Bayes error, for distortions [row, decision]."""

    def __init__(self, distortion: np.ndarray, weights: np.ndarray) -> None:
        likely = weights > 1e-18  # the rest cannot move a double
        self._weights = weights[likely]
        self._regret = np.ascontiguousarray((distortion if likely.all() else distortion[likely]).T)
        self._regret = self._regret - self._regret.min(0)
        self._regret[self._regret < TIE] = 0.0
        self._largest = float(self._regret.max())
        constant = self._regret @ self._weights
        best = constant <= constant.min() + TIE
        self.last = _Point(float(constant.min()), 0.0, 0.0, 0.0, best / best.sum())
        self.first = self.last if self.last.excess < TIE else self._bayes_end()

    def _bayes_end(self) -> _Point:
        """Only Bayes decisions are allowed, and ties are broken so as to carry the least information."""
        table = np.maximum(self._regret == 0, 1e-60)
        return self._point(table, np.inf, table @ self._weights, _FINE)

    def _point(self, table: np.ndarray, slope: float, start: np.ndarray, enough: float) -> _Point:
        marginal, mass, gap = best_marginal(table, self._weights, start, enough)
        if not gap <= _PROMISED / 2:
            raise ArithmeticError(f"the solver stopped at a gap of {gap:.1e} nats at slope {slope:.6g}")
        rate = -float(self._weights @ np.log(mass))
        if slope == np.inf:
            return _Point(0.0, rate, gap, slope, marginal)
        excess = mean_regret(table, self._regret, self._weights, marginal, mass)
        return _Point(excess, max(rate - slope * excess, 0.0), gap, slope, marginal)

    def _between(self, left: _Point, right: _Point, enough: float, slope: float | None = None) -> _Point:
        """The point where the curve has this slope: by default that of the chord."""
        if slope is None:
            slope = max(left.rate - right.rate, 0.0) / (right.excess - left.excess)
        table = self._regret * -slope
        if slope * self._largest > 130:
            np.maximum(table, -130.0, out=table)  # keeps clear of slow subnormal numbers
        share = 0.5
        if 0 < right.slope < slope < left.slope < np.inf:  # marginals are nearly straight in 1 / slope
            share = (1 - right.slope / slope) / (1 - right.slope / left.slope)
        start = share * left.marginal + (1 - share) * right.marginal
        return self._point(np.exp(table, out=table), slope, start, enough)

    def _squeeze(self, share_of: Callable[[_Point, _Point], float]) -> tuple[float, float]:
        """(excess, rate) at the place that `share_of` picks on each chord, from 0 at its left end to 1."""
        left, right = older, new = self.first, self.last
        for attempt in range(200):
            share = share_of(left, right)
            excess, rate = _mixed(left, right, share)
            if rate - max(left.line(excess), right.line(excess)) <= _TOLERANCE:
                return excess, rate
            # A secant through the latest two slopes is faster; the chord's own slope is sure to close in.
            slope = None
            if attempt > 1 and attempt % 8 and older.excess != new.excess and older.rate != new.rate:
                guess = new.slope + share_of(new, older) * (older.slope - new.slope)
                slope = guess if right.slope < guess < left.slope else None
            older, new = new, self._between(left, right, _FINE, slope)
            if rate - new.line(excess) <= _TOLERANCE:
                return excess, rate
            if left.excess < new.excess < right.excess:
                left, right = (left, new) if share_of(left, new) <= 1 else (new, right)
        raise ArithmeticError(f"the curve could not be certified near an excess error of {excess:.6g}")

    def rate(self, excess: float) -> float:
        if excess < -TIE:
            return np.inf
        if excess >= self.last.excess - TIE / 2 or self.first is self.last:
            return 0.0
        if excess <= TIE:
            return self.first.rate
        return self._squeeze(lambda left, right: (excess - left.excess) / (right.excess - left.excess))[1]

    def excess(self, rate: float) -> float:
        if rate >= self.first.rate:
            return 0.0
        if rate <= 0:
            return self.last.excess
        return self._squeeze(lambda left, right: (left.rate - rate) / (left.rate - right.rate or 1e-300))[0]

    def curve(self, points: int, bayes_error: float) -> Curve:
        """Split the longest chord again and again, with both axes scaled to one."""
        found = [self.first, self.last]
        chords = [(0.0, 0, self.first, self.last)]
        while len(found) < points and self.first is not self.last:
            *_, left, right = heapq.heappop(chords)
            excess, rate = _mixed(left, right, 0.5)
            flat = left.slope == right.slope or right.excess - left.excess < TIE / 100
            new = right if flat else self._between(left, right, 0.4 * _PROMISED)
            if rate - new.line(excess) <= _TOLERANCE or not left.excess < new.excess < right.excess:
                new = new._replace(excess=excess, rate=rate, gap=max(rate - new.line(excess), 0.0))
            found.append(new)
            for side, (a, b) in enumerate([(left, new), (new, right)]):
                length = np.hypot((b.excess - a.excess) / self.last.excess, (a.rate - b.rate) / self.first.rate)
                heapq.heappush(chords, (-length, 2 * len(found) + side, a, b))
        found += [self.last] * (points - len(found))
        excesses, rates, gaps = np.array(sorted(point[:3] for point in found)).T
        return Curve(bayes_error + excesses, rates, gaps)


def _mixed(left: _Point, right: _Point, share: float) -> tuple[float, float]:
    return left.excess + share * (right.excess - left.excess), left.rate + share * (right.rate - left.rate)
