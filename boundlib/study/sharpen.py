"""A held-out posterior is blunter than the true one. The channel is that posterior, sharpened to the floor."""

from functools import cache

import numpy as np
from scipy.optimize import brentq

from boundlib.estimator.measure import Measure
from boundlib.estimator.models import log_softmax
from boundlib.theory.channel import Channel

_SAMPLE_CELLS = 1_000_000
_WIDEST = 3.0  # the logarithm of the power stays within this


def sharpened(posterior: np.ndarray, measure: Measure, floor: float) -> Channel:
    """Likelihoods raised to one power, with the classes' shares held, to make the floor exactly `floor`.

    The channel does not yet carry the measure's loss or prior.
    """
    prior = measure.shares
    logs = np.log(np.maximum(posterior, 1e-30) / prior.astype(posterior.dtype), order="C")
    sample = logs[np.random.default_rng(0).permutation(len(logs))[: _SAMPLE_CELLS // len(prior)]]
    wanted = (
        prior * (np.exp(sample).mean(0) * prior + 1e-12) / (posterior.mean(0) + 1e-12)
    )  # as the sample has the classes
    shift = np.log(prior).astype(np.float32)

    @cache
    def miss(log_power: float) -> float:
        power = float(np.exp(log_power))
        for _ in range(30):
            rows = np.exp(log_softmax(power * sample + shift))
            lacking = np.log(wanted / (np.einsum("ij->j", rows, dtype=float) / len(rows) + 1e-12))
            if np.abs(lacking) @ (prior * measure.weights) < 3e-4:
                break
            shift[:] += max(power, 1) ** 0.5 * lacking.clip(-1, 1)
        return measure.expected(rows).mean(dtype=float) - floor

    log_power = 0.0
    for end in np.sign(miss(0.0)) * _WIDEST * np.array([0.1, 0.3, 1]):
        if miss(end) * miss(0.0) < 0:
            log_power = brentq(miss, log_power, end, xtol=1e-3)
            break
        log_power = end
    miss.__wrapped__(log_power)
    table = np.exp(log_softmax(float(np.exp(log_power)) * logs + shift), dtype=float)
    return _with_floor(Channel(table, classes=measure.classes), measure, floor)


def _with_floor(channel: Channel, measure: Measure, floor: float) -> Channel:
    """What is left of the miss goes by showing the class outright, or by showing nothing, a small share of the time."""
    now = measure.applied(channel).bayes_error
    rows, weights = (np.eye(len(channel.prior)), channel.prior) if now > floor else (channel.prior[None], np.ones(1))
    extreme = measure.applied(Channel(rows, weights)).bayes_error if len(rows) < 100 else 0.0
    if abs(now - extreme) < 1e-12:
        return channel
    share = min((now - floor) / (now - extreme), 1.0)
    weights = np.concatenate([(1 - share) * channel.weights, share * weights])
    return Channel(np.vstack([channel.posterior, rows]), weights, classes=channel.classes)
