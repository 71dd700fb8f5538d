"""The exact curve, beside Blahut–Arimoto and the dit package (`pip install dit`), on the same distortions."""

from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec

import numpy as np
from scipy.special import softmax

import boundlib as bl
from benchmarks.timing import cpu_seconds

SLOPES = np.geomspace(0.5, 100, 64)


def blahut_arimoto(posterior: np.ndarray) -> None:
    """To a gap of 1e-6 nats at each slope: a hundred times looser than ours."""
    for slope in SLOPES:
        table, marginal = softmax(slope * posterior, 1), posterior.mean(0)
        while (growth := table.T @ (1 / (table @ marginal)) / len(table)).max() > 1 + 1e-6:
            marginal = (marginal * growth).clip(1e-100)


def with_dit(posterior: np.ndarray) -> list:
    """dit's inner routine, from one start: its public one needs a square matrix and makes a hundred."""
    from dit.rate_distortion.blahut_arimoto import _blahut_arimoto

    rows, classes = posterior.shape
    start, distortion = np.full((rows, classes), 1 / classes), 1 - posterior
    weights = np.full(rows, 1 / rows)
    return [_blahut_arimoto(weights, slope / np.log(2), start, lambda *_: distortion)[0] for slope in SLOPES]


def run() -> Iterator[tuple[str, str, str]]:
    rng = np.random.default_rng(2027)
    bl.symmetric(3, 0.1).curve()
    for rows, classes in (300, 4), (3000, 30), (30_000, 8), (1500, 120):
        centres = rng.normal(size=(classes, 5)) * 1.5
        points = centres[rng.integers(classes, size=rows)] + rng.normal(size=(rows, 5))
        posterior = softmax(points @ centres.T - (centres**2).sum(1) / 2, 1)
        ours = cpu_seconds(lambda p=posterior: bl.Channel(p).curve(64), 3)
        text = f"{1000 * ours:.1f} ms; {cpu_seconds(partial(blahut_arimoto, posterior)) / ours:.0f}× Blahut–Arimoto"
        if find_spec("dit"):
            found, channel = with_dit(posterior), bl.Channel(posterior)
            off = max(point.rate * np.log(2) - channel.rate(point.distortion) for point in found)
            text += f"; {cpu_seconds(partial(with_dit, posterior)) / ours:.0f}× dit, which is off by {off:.0e} nats"
        yield f"Exact curve, 64 points, {rows:,} rows × {classes} classes", text, "30×"
