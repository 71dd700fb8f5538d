"""One point of the exact curve: the best decision marginal at one slope.

With A[x, j] = exp(−slope · regret[x, j]), the marginal q ≥ 0 minimises Σ q − Σ P(x) ln (A q)[x], the likelihood
problem for mixture weights. Put g[j] = Σ P(x) A[x, j] / (A q)[x]: the number ln max g bounds the distance to the
optimum, and is the point's certificate. Arrays here are [decision, row], so that the long axis is contiguous.
"""

import numpy as np

from boundlib.jit import kernel

_STEPS = 2000
_BLOCK = 512
_quick = kernel(fastmath=True, error_model="numpy")


@_quick
def _mix(table: np.ndarray, marginal: np.ndarray, mass: np.ndarray) -> None:
    """Put A q in `mass`, skipping the decisions that are never made."""
    for start in range(0, len(mass), _BLOCK):
        part = mass[start : start + _BLOCK]
        part[:] = 0
        for j in range(len(marginal)):
            if marginal[j] != 0:
                share, row = marginal[j], table[j, start : start + _BLOCK]
                for x in range(len(part)):
                    part[x] += share * row[x]


@_quick
def _growth(table: np.ndarray, weights: np.ndarray, mass: np.ndarray) -> np.ndarray:
    """g, for every decision."""
    growth = np.zeros(len(table))
    for start in range(0, len(mass), _BLOCK):
        share = weights[start : start + _BLOCK] / mass[start : start + _BLOCK]
        for j in range(len(table)):
            growth[j] += _dot(table[j, start : start + _BLOCK], share, len(share))
    return growth


@_quick
def _dot(a: np.ndarray, b: np.ndarray, length: int) -> float:
    total = 0.0
    for i in range(length):
        total += a[i] * b[i]
    return total


@_quick
def _add_products(block: np.ndarray, sums: np.ndarray) -> None:
    """Add the lower half of block · blockᵀ, in tiles of 4 × 4 that stay in registers. np.dot would do both halves."""
    for i in range(0, len(block), 4):
        for j in range(0, i + 1, 4):
            a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = c0 = c1 = c2 = c3 = d0 = d1 = d2 = d3 = 0.0
            for x in range(block.shape[1]):
                a, b, c, d = block[i, x], block[i + 1, x], block[i + 2, x], block[i + 3, x]
                p, q, r, s = block[j, x], block[j + 1, x], block[j + 2, x], block[j + 3, x]
                a0, a1, a2, a3 = a0 + a * p, a1 + a * q, a2 + a * r, a3 + a * s
                b0, b1, b2, b3 = b0 + b * p, b1 + b * q, b2 + b * r, b3 + b * s
                c0, c1, c2, c3 = c0 + c * p, c1 + c * q, c2 + c * r, c3 + c * s
                d0, d1, d2, d3 = d0 + d * p, d1 + d * q, d2 + d * r, d3 + d * s
            for at, total in enumerate((a0, a1, a2, a3, b0, b1, b2, b3, c0, c1, c2, c3, d0, d1, d2, d3)):
                sums[i + at // 4, j + at % 4] += total


@_quick
def _hessian(table: np.ndarray, weights: np.ndarray, mass: np.ndarray, working: np.ndarray) -> np.ndarray:
    """Σ P(x) A[x, i] A[x, j] / (A q)[x]² over the working decisions, in blocks of rows that fit the cache."""
    count, padded = len(working), (len(working) + 3) // 4 * 4
    sums = np.zeros((padded, padded))
    for start in range(0, len(mass), _BLOCK):
        scale = np.sqrt(weights[start : start + _BLOCK]) / mass[start : start + _BLOCK]
        block = np.empty((padded, len(scale)))
        block[count:] = 0
        for i in range(count):
            row = table[working[i], start : start + _BLOCK]
            for x in range(len(scale)):
                block[i, x] = row[x] * scale[x]
        _add_products(block, sums)
    hessian = np.empty((count, count))
    for i in range(count):
        for j in range(i + 1):
            hessian[i, j] = hessian[j, i] = sums[i, j]
    return hessian


@_quick
def _solve(matrix: np.ndarray, free: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Cholesky on the free rows and columns. A pivot is never let vanish, which damps the flat directions."""
    size = len(free)
    lower, solution = np.empty((size, size)), np.empty(size)
    for i in range(size):
        for j in range(i):
            lower[i, j] = (matrix[free[i], free[j]] - _dot(lower[i], lower[j], j)) / lower[j, j]
        diagonal = matrix[free[i], free[i]]
        lower[i, i] = np.sqrt(max(diagonal - _dot(lower[i], lower[i], i), 0.0) + 1e-13 * diagonal + 1e-100)
        solution[i] = (right[free[i]] - _dot(lower[i], solution, i)) / lower[i, i]
    for i in range(size - 1, -1, -1):
        solution[i] /= lower[i, i]
        for j in range(i):
            solution[j] -= lower[i, j] * solution[i]
    return solution


@kernel()
def _bold_step(hessian: np.ndarray, descent: np.ndarray, marginal: np.ndarray) -> np.ndarray:
    """Newton's step with every decision that it would push below zero fixed there. Quick, but it may not descend."""
    step, free = np.zeros(len(marginal)), np.arange(len(marginal))
    while len(free):
        move = _solve(hessian, free, descent - np.dot(hessian, step))
        falling = marginal[free] + move < 0
        if not falling.any():
            step[free] = move
            break
        step[free[falling]] = -marginal[free[falling]]
        free = free[~falling]
    return step


@kernel()
def _careful_step(hessian: np.ndarray, descent: np.ndarray, marginal: np.ndarray) -> np.ndarray:
    """Lower the quadratic model, fixing a decision at zero each time that the step would push it below."""
    step, free, residual = np.zeros(len(marginal)), np.arange(len(marginal)), descent.copy()
    while len(free):
        move = _solve(hessian, free, residual)
        length, blocking = 1.0, -1
        for i, j in enumerate(free):
            if marginal[j] + step[j] + length * move[i] < 0:
                length, blocking = max(marginal[j] + step[j], 0.0) / -move[i], int(j)
        kept = 0
        for i in range(len(free)):
            j = free[i]
            step[j] += length * move[i]
            residual[j] *= 1 - length
            if j == blocking or (marginal[j] + step[j] <= 0 and move[i] < 0):
                step[j] = -marginal[j]
            else:
                free[kept] = j
                kept += 1
        if blocking < 0:
            break
        free = free[:kept]
    return step


@_quick
def _step_length(weights: np.ndarray, mass: np.ndarray, change: np.ndarray, total: float) -> float:
    """The longest of 1, 1/2, 1/4 … that lowers the objective. While no mass moves by a tenth, the model is right."""
    length = 1.0
    while True:
        gain, far, ruined = 0.0, 0, 0
        for x in range(len(mass)):
            ratio = length * change[x] / mass[x]
            far, ruined = far + (abs(ratio) > 0.1), ruined + (ratio <= -0.99)
            above, below = (2 + ratio, 2 + 2 * ratio) if ratio < 0 else (2.0, 2 + ratio)
            gain += weights[x] * ratio * above / max(below, 0.01)  # just under ln(1 + ratio), and far quicker
        if not far or (not ruined and gain > length * total):
            return length
        length /= 2


@_quick
def _feed(table: np.ndarray, weights: np.ndarray, marginal: np.ndarray, mass: np.ndarray, growth: np.ndarray) -> None:
    """Raise each starved decision to its own best share, in place. Newton's step would at most double it."""
    for j in np.flatnonzero(growth > 2):
        for _ in range(20):
            first, second = 0.0, 0.0
            for x in range(len(mass)):
                ratio = table[j, x] / mass[x]
                first, second = first + weights[x] * ratio, second + weights[x] * ratio**2
            if first < 1.1:
                break
            more = first * (first - 1) / second  # Newton on 1/g, which is nearly straight
            marginal[j] += more
            mass += more * table[j]


@kernel()
def best_marginal(
    table: np.ndarray, weights: np.ndarray, start: np.ndarray, enough: float
) -> tuple[np.ndarray, np.ndarray, float]:
    """The marginal q, the masses A q, and a gap ln max g of `enough`, by an active-set Newton method from `start`."""
    marginal, gap, last_gap = start / start.sum(), np.inf, np.inf
    mass, change = np.empty(len(weights)), np.empty(len(weights))
    _mix(table, marginal, mass)
    working, hessian = np.zeros(0, np.int64), np.zeros((0, 0))
    for attempt in range(_STEPS):
        growth = _growth(table, weights, mass)
        gap = np.log(growth.max())
        if gap <= enough or attempt == _STEPS - 1:
            break
        if gap > 0.7 or attempt % 8 == 7:
            _feed(table, weights, marginal, mass, growth)
            growth = _growth(table, weights, mass)
            if attempt % 8 == 7:  # a step of Blahut–Arimoto, which is slow but sure
                marginal *= growth
                _mix(table, marginal, mass)
                growth = _growth(table, weights, mass)
        wanted = np.flatnonzero((marginal > 0) | (growth > 1 + enough / 2))
        if gap > 0.05 * last_gap or not np.array_equal(wanted, working):  # else the last Hessian still serves
            working, hessian = wanted, _hessian(table, weights, mass, wanted)
        last_gap = gap
        step = np.zeros(len(marginal))
        descent = growth[working] - 1
        move = _bold_step(hessian, descent, marginal[working])
        if attempt > 40 or np.dot(move, descent - np.dot(hessian, move) / 2) <= 0:
            move = _careful_step(hessian, descent, marginal[working])
        step[working] = move
        _mix(table, step, change)
        length = _step_length(weights, mass, change, step.sum())
        marginal = np.maximum(marginal + length * step, 0.0)
        shrink = 1 / marginal.sum()
        marginal *= shrink
        for x in range(len(mass)):
            mass[x] = (mass[x] + length * change[x]) * shrink
    return marginal, mass, max(gap, 0.0)


@_quick
def mean_regret(
    table: np.ndarray, regret: np.ndarray, weights: np.ndarray, marginal: np.ndarray, mass: np.ndarray
) -> float:
    """Σ P(x) Q(j | x) regret[x, j] for the rule Q = q A / (A q)."""
    total, share = 0.0, weights / mass
    for j in range(len(marginal)):
        if marginal[j] > 0:
            part = 0.0
            for x in range(len(share)):
                part += share[x] * table[j, x] * regret[j, x]
            total += marginal[j] * part
    return total
