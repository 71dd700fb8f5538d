"""A held-out posterior is blunter than the true one. The channel is that posterior, sharpened to the floor."""

import numpy as np

from boundlib.estimator.models import log_softmax


def sharpened(posterior: np.ndarray, prior: np.ndarray, error: float) -> np.ndarray:
    """Rows raised to one power, with the classes' shares held at `prior`, whose Bayes error is exactly `error`."""
    logs = np.log(np.maximum(posterior, 1e-30))
    sample = logs[np.random.default_rng(0).permutation(len(logs))[: 1_000_000 // len(prior)]]
    wanted = prior * (np.exp(sample).mean(0) + 1e-12) / (posterior.mean(0) + 1e-12)  # as the sample has the classes
    log_power, step, shift = 0.0, 0.25, np.zeros(len(prior), np.float32)
    rising, bracketed = None, False
    for _ in range(14):
        power = float(np.exp(log_power))
        for _ in range(30):
            rows = np.exp(log_softmax(power * sample + shift))
            lacking = np.log(wanted / (np.einsum("ij->j", rows, dtype=float) / len(rows) + 1e-12))
            if np.abs(lacking) @ prior < 3e-4:
                break
            shift += max(power, 1) ** 0.5 * lacking.astype(np.float32)
        miss = 1 - rows.max(1).mean(dtype=float) - error
        if abs(miss) < 1e-4 or abs(log_power) > 3:
            break
        bracketed, rising = bracketed or rising not in (None, miss > 0), miss > 0
        step *= 0.5 if bracketed else 1.5
        log_power += step if rising else -step
    return _with_error(np.exp(log_softmax(power * logs + shift), dtype=float), error)


def _with_error(table: np.ndarray, error: float) -> np.ndarray:
    """What is left of the miss moves to or from each row's likeliest class."""
    table /= table.sum(1, keepdims=True)
    now, best, classes = 1 - table.max(1).mean(), table.argmax(1), table.shape[1]
    if now > error:
        table *= error / now
        table[np.arange(len(table)), best] += 1 - error / now
    elif now < error:
        spread = (error - now) / (1 - 1 / classes - now)
        table *= 1 - spread
        table += spread / classes
    return table
