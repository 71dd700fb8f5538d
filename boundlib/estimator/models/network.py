"""A small neural network, for smooth curved boundaries. Its penalty switches off the columns that do not help."""

from dataclasses import dataclass

import numpy as np

from boundlib.jit import kernel

_BATCH = 128
_USUAL_ROWS = 8000
_ONE, _HALF = np.float32(1), np.float32(0.5)


@kernel(fastmath=True, error_model="numpy")
def _activate(values: np.ndarray, bias: np.ndarray, slopes: np.ndarray) -> None:
    """A smooth ramp, z (1 + z / √(1 + z²)) / 2, in place, and its slope."""
    for i in range(values.shape[0]):
        for j in range(values.shape[1]):
            z = values[i, j] + bias[j]
            inverse = _ONE / np.sqrt(_ONE + z * z)
            gate = _HALF + _HALF * z * inverse
            values[i, j] = z * gate
            slopes[i, j] = gate + _HALF * z * inverse * inverse * inverse


@kernel(fastmath=True, error_model="numpy")
def _layer(flat: np.ndarray, widths: np.ndarray, index: int) -> np.ndarray:
    """A view of one layer's weights, with its bias as the last row."""
    start = 0
    for before in range(index):
        start += (widths[before] + 1) * widths[before + 1]
    return flat[start : start + (widths[index] + 1) * widths[index + 1]].reshape(widths[index] + 1, widths[index + 1])


@kernel(fastmath=True, error_model="numpy")
def _forward(x: np.ndarray, flat: np.ndarray, widths: np.ndarray) -> tuple[list[np.ndarray], list[np.ndarray]]:
    values, slopes = [x], [x]
    for index in range(len(widths) - 1):
        layer = _layer(flat, widths, index)
        out = np.dot(values[-1], layer[:-1])
        if index < len(widths) - 2:
            slopes.append(np.empty_like(out))
            _activate(out, layer[-1], slopes[-1])
        else:
            for i in range(len(out)):
                for j in range(out.shape[1]):
                    out[i, j] += layer[-1, j]
        values.append(out)
    return values, slopes


@kernel(fastmath=True, error_model="numpy")
def _gradient(x: np.ndarray, y: np.ndarray, flat: np.ndarray, widths: np.ndarray, out: np.ndarray) -> None:
    """Of the mean cross-entropy."""
    values, slopes = _forward(x, flat, widths)
    back = values[-1]
    for i in range(len(y)):
        top, total = back[i, 0], np.float32(0)
        for j in range(back.shape[1]):
            top = max(top, back[i, j])
        for j in range(back.shape[1]):
            back[i, j] = np.exp(back[i, j] - top) if back[i, j] > top - 12 else 0
            total += back[i, j]
        for j in range(back.shape[1]):
            back[i, j] /= total * len(y)
        back[i, y[i]] -= _ONE / len(y)
    for index in range(len(widths) - 2, -1, -1):
        layer = _layer(out, widths, index)
        np.dot(values[index].T, back, layer[:-1])
        layer[-1] = 0
        for i in range(len(y)):
            for j in range(back.shape[1]):
                layer[-1, j] += back[i, j]
        if index:
            back = np.dot(back, _layer(flat, widths, index)[:-1].T)
            slope = slopes[index]
            for i in range(len(y)):
                for j in range(back.shape[1]):
                    back[i, j] *= slope[i, j]


@kernel(fastmath=True, error_model="numpy")
def _train(
    x: np.ndarray,
    y: np.ndarray,
    batches: np.ndarray,
    flat: np.ndarray,
    widths: np.ndarray,
    decay: float,
    lasso: float,
    speed: float,
) -> None:
    """Adam with a falling rate, on cross-entropy + decay ‖weights‖² / 2 + lasso Σ √‖one column's weights‖."""
    gradient, first, second = np.zeros_like(flat), np.zeros_like(flat), np.zeros_like(flat)
    batch = np.empty((batches.shape[1], x.shape[1]), np.float32)
    for step, rows in enumerate(batches):
        for i, row in enumerate(rows):
            for j in range(x.shape[1]):
                batch[i, j] = x[row, j]
        _gradient(batch, y[rows], flat, widths, gradient)
        done = step / len(batches)
        for index in range(len(widths) - 1):
            weights, slope = _layer(flat, widths, index), _layer(gradient, widths, index)
            for i in range(widths[index]):
                pull = decay
                if index == 0:
                    square = np.float32(0.001)
                    for j in range(widths[1]):
                        square += weights[i, j] ** 2
                    pull += lasso * min(4 * done, 1.0) / (np.sqrt(square) * (0.3 + np.sqrt(square)))
                for j in range(widths[index + 1]):
                    slope[i, j] += np.float32(pull) * weights[i, j]
        rate = np.float32(speed * min(25 * done + 0.02, 1.0) * (1 - done) * np.sqrt(1 - 0.99 ** (step + 1)))
        for i in range(len(flat)):
            first[i] += np.float32(0.1) * (gradient[i] - first[i] + np.float32(1e-12))
            second[i] += np.float32(0.01) * (gradient[i] * gradient[i] - second[i] + np.float32(1e-9))
            flat[i] -= rate * first[i] / np.sqrt(second[i])
            flat[i] = flat[i] if abs(flat[i]) > 1e-8 else 0  # subnormal numbers are slow


@dataclass(frozen=True)
class Network:
    flat: np.ndarray
    widths: np.ndarray

    @property
    def first_layer(self) -> np.ndarray:
        return _layer(self.flat, self.widths, 0)[:-1]

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return _forward(np.ascontiguousarray(x, np.float32), self.flat, self.widths)[0][-1]


def fit_network(
    x: np.ndarray,
    y: np.ndarray,
    rng: np.random.Generator,
    hidden: tuple[int, ...] = (32, 32),
    decay: float = 1.0,
    lasso: float = 3.0,
    epochs: int = 50,
) -> Network:
    """With no hidden layer this is logistic regression. The penalties are in nats over all rows.

    Past some thousands of rows the layers widen, and the passes over the rows get fewer.
    """
    growth = max(len(y) / _USUAL_ROWS, 1)
    wider = round(2 * growth**0.33) / 2
    widths = np.array([x.shape[1], *(int(width * wider) for width in hidden), y.max() + 1])
    flat = np.zeros(int((widths[:-1] + 1) @ widths[1:]), np.float32)
    for index in range(len(hidden)):
        layer = _layer(flat, widths, index)
        layer[:] = rng.normal(size=layer.shape) / np.sqrt(len(layer))
    _layer(flat, widths, len(hidden))[-1] = np.log(np.bincount(y) / len(y))
    batch = min(_BATCH, len(y) // 6 + 1)
    steps = int(epochs * len(y) / batch / growth ** (0.32 if hidden else 0.7))
    order = np.concatenate([rng.permutation(len(y)).astype(np.uint32) for _ in range(steps * batch // len(y) + 1)])
    batches = order[: steps * batch].reshape(steps, batch)
    _train(np.ascontiguousarray(x), y, batches, flat, widths, decay / len(y), lasso / len(y), 0.03 / wider)
    return Network(flat, widths)
