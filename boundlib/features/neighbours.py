"""Rows made from other rows: by adding a little noise, or, as SMOTE does, on the line between two."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from boundlib.features.copies import firsts, linked, rich_columns, row_codes
from boundlib.features.keys import chance_disagreement

_DIMENSIONS = 32
_CELL = 8192
_NEIGHBOURS = 96
_LARGEST_FAMILY = 48
_NEAREST = 16
_SAMPLE = 100
_NOTABLE = 0.15
"""The share of the sampled rows that must look made for the rest to be looked at."""
_ALIKE = 0.25
"""Near copies differ in class at most this share as often as any two rows do."""
_UNLIKELY = 7.0
"""In nats: a gap among a row's neighbours that one row in twenty shows by chance."""


class Neighbourhood:
    """The distinct rows' measurements, standardised. A random projection keeps lines straight and distances alike."""

    def __init__(self, table: np.ndarray) -> None:
        self._rng = np.random.default_rng(0)
        points = table[:, rich_columns(table)]
        self._codes = row_codes(points) if points.shape[1] else np.zeros(len(table), int)
        self._rows = firsts(self._codes)
        points = points[self._rows]
        self._fractional = (points % 1 > 0).any(1)
        points = (points - points.mean(0)) / (points.std(0) + 1e-30)
        if points.shape[1] > _DIMENSIONS:
            points = points @ self._rng.standard_normal((points.shape[1], _DIMENSIONS), np.float32)
        self._points = points
        self._usable = points.shape[1] > 1 and len(points) > 2 * _NEAREST

    def _cells(self, rows: np.ndarray) -> Iterator[np.ndarray]:
        """Halves of halves, so that the search takes linear time. Few close pairs are parted."""
        if len(rows) <= _CELL:
            yield rows
            return
        order = np.argsort(self._points[rows] @ self._rng.standard_normal(self._points.shape[1], np.float32))
        for half in np.array_split(rows[order], 2):
            yield from self._cells(half)

    def _around(
        self, asked: np.ndarray, cell: np.ndarray, count: int = _NEIGHBOURS
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """These rows, their neighbours in order of distance, and the steps to those."""
        others = self._points[cell]
        apart = np.square(others).sum(1) - 2 * self._points[asked] @ others.T
        count = min(count, len(cell) - 1)
        near = cell[np.argpartition(apart, count, axis=1)[:, : count + 1]]
        steps = self._points[near] - self._points[asked, None]
        order = np.einsum("ijk,ijk->ij", steps, steps).argsort(1)[:, 1:]
        return asked, np.take_along_axis(near, order, 1), steps[np.arange(len(asked))[:, None], order]

    @cached_property
    def _sample(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        cell = next(self._cells(np.arange(len(self._points))))
        return self._around(self._rng.permutation(cell)[:_SAMPLE], cell)

    def _everywhere(self, count: int = _NEIGHBOURS) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        for cell in self._cells(np.arange(len(self._points))):
            for asked in np.array_split(cell, len(cell) // 250 + 1):
                yield self._around(asked, cell, count)

    def families(self, labels: np.ndarray, stated: bool) -> np.ndarray | None:
        """A code for each row, shared by near copies."""
        if not self._usable:
            return None
        asked, near, steps = self._sample
        siblings = _siblings(np.linalg.norm(steps, axis=2), _LARGEST_FAMILY)
        if not siblings.any():
            return None
        usual = int(np.median(siblings[siblings > 0]))
        alike = (siblings > 0) & (np.abs(siblings - usual) <= max(usual / 3, 1))  # natural clumps come in all sizes
        own, nearest = labels[self._rows[[asked, near[:, 0]]]][:, siblings > 0]
        if not stated and (alike.mean() < _NOTABLE or np.mean(own != nearest) > _ALIKE * chance_disagreement(labels)):
            return None
        codes = self._linked(usual)
        finer_than_classes = (np.bincount(codes) > 1).sum() > 2 * (labels.max() + 1)
        return codes[self._codes] if stated or finer_than_classes else None

    def _linked(self, usual: int) -> np.ndarray:
        """Each row is linked to its siblings, or to the usual number. Then chains are cut at their longest links."""
        links = []
        for asked, near, steps in self._everywhere():
            apart = np.linalg.norm(steps, axis=2)
            siblings = _siblings(apart, min(2 * usual, _LARGEST_FAMILY))
            which, rank = np.nonzero(np.arange(apart.shape[1]) < np.where(siblings, siblings, usual)[:, None])
            links.append([asked[which], near[which, rank], apart[which, rank]])
        first, second, lengths = (np.concatenate(part) for part in zip(*links, strict=True))
        while True:
            codes = linked(first, second, len(self._points))
            chained = np.bincount(codes)[codes[first]] > 3 * (usual + 1)
            if not chained.any():
                return codes
            kept = ~chained | (lengths < np.quantile(lengths[chained], 0.95))
            first, second, lengths = first[kept], second[kept], lengths[kept]

    def stand_ins(self, labels: np.ndarray, stated: bool) -> np.ndarray | None:
        """For each row that lies between two of its class, the nearest row of that class that does not; else itself.

        On a grid or a curve, rows of every class lie between others. Synthetic rows leave some class alone.
        """
        if not self._usable:
            return None
        own = labels[self._rows]
        sampled = np.bincount(own[self._sample[0]], minlength=own.max() + 1)
        made = _between(own, *self._sample) & self._fractional[self._sample[0]]
        found = np.bincount(own[self._sample[0]], made, own.max() + 1)
        rates = found / np.maximum(sampled, 1)
        topped_up = rates > 4 * (0 if stated else rates[sampled >= min(5, sampled.max())].min())
        if found[topped_up].sum() <= (0 if stated else _NOTABLE * sampled.sum()):
            return None
        made = np.zeros(len(own), bool)
        nearest = {}
        for asked, near, steps in self._everywhere(8 * _NEIGHBOURS):  # the far end of a row's line is no near neighbour
            made[asked] = _between(own, asked, near, steps) & (topped_up | (sampled == 0))[own[asked]]
            nearest[asked[0]] = asked, near[:, :_NEIGHBOURS].astype(np.int32)
        made &= self._fractional
        source = np.arange(len(own))
        for asked, near in nearest.values():
            real = ~made[near] & (own[near] == own[asked, None])
            chosen = made[asked] & real.any(1)
            source[asked[chosen]] = near[chosen, real[chosen].argmax(1)]
        return np.where(made[self._codes], self._rows[source[self._codes]], np.arange(len(labels)))


def _siblings(apart: np.ndarray, most: int) -> np.ndarray:
    """How many of a row's neighbours come before a gap too wide for chance; zero where there is no such gap.

    Among independent rows in m dimensions, j m ln(d[j+1] / d[j]) is exponential with mean one.
    """
    steps = np.diff(np.log(apart + 1e-30), axis=1) * np.arange(1, apart.shape[1])
    gaps = steps[:, :most] / (np.median(steps[:, steps.shape[1] // 2 :]) / np.log(2) + 1e-9)
    return (gaps.argmax(1) + 1) * (gaps.max(1) > _UNLIKELY)


def _between(labels: np.ndarray, asked: np.ndarray, near: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Whether two neighbours of a row's class lie opposite each other, more exactly than chance would allow."""
    apart = np.linalg.norm(steps.astype(float), axis=2) + 1e-30
    ways = steps / apart[..., None]
    ways *= (labels[near] == labels[asked, None])[..., None]
    moving = np.count_nonzero(steps[:, :_NEAREST], axis=2)  # columns that tie, as filled gaps do, are no dimension
    angles = np.minimum(1e-5 ** (1 / np.maximum(moving - 1, 1)), 0.07)
    angles *= np.clip(0.1 * apart[:, _NEAREST, None] / apart[:, :_NEAREST], 1, 10)  # rounding turns a short step
    opposite = (ways[:, :_NEAREST] @ ways.transpose(0, 2, 1)).min(2) < -np.cos(angles)
    return (opposite & (moving > 1)).any(1)
