"""A held-out posterior is blunter than the true one. The channel is that posterior, sharpened to the floor."""

import numpy as np

from boundlib.sources.models import log_softmax


def sharpened(posterior: np.ndarray, prior: np.ndarray, error: float) -> np.ndarray:
    """Rows raised to one power, with the classes' shares held at `prior`, whose Bayes error is exactly `error`."""
    logs = np.log(np.maximum(posterior, 1e-30))
    sample = logs[np.random.default_rng(0).permutation(len(logs))[: 1_000_000 // len(prior)]]
    drift = np.exp(sample).mean(0) / posterior.mean(0)
    power, shift = 1.0, np.zeros(len(prior), np.float32)
    for _ in range(30):
        rows = np.exp(log_softmax(power * sample + shift))
        miss = float(np.log((1 - rows.max(1).mean(dtype=float) + 1e-5) / (error + 1e-5)))
        lacking = np.log(prior * drift / (rows.mean(0) + 1e-12))
        if abs(miss) < 1e-3 and np.abs(lacking).max() < 1e-3:
            break
        power, shift = min(power * float(np.exp(np.clip(miss, -0.5, 0.5))), 20.0), shift + lacking.astype(np.float32)
    table = np.exp(log_softmax(power * logs + shift), dtype=float)
    table /= table.sum(1, keepdims=True)
    now, top = 1 - table.max(1).mean(), (np.arange(len(table)), table.argmax(1))
    if now > error:  # what is left of the miss moves to or from each row's likeliest class
        table *= error / now
        table[top] += 1 - error / now
    elif now < error:
        spread = (error - now) / (1 - 1 / len(prior) - now)
        table *= 1 - spread
        table += spread / len(prior)
    return table
