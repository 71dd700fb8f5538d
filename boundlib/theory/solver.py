"""One point of the exact curve: the best decision marginal at one slope.

With A[x, j] = exp(−slope · regret[x, j]), the marginal q ≥ 0 minimises Σ q − Σ P(x) ln (A q)[x], the likelihood
problem for mixture weights. Put g[j] = Σ P(x) A[x, j] / (A q)[x]: the number ln max g bounds the distance to the
optimum, and is the point's certificate. Arrays here are [decision, row], so that the long axis is contiguous.
"""

import numpy as np

from boundlib.jit import kernel

GAP = 1e-10
_STEPS = 2000


@kernel(fastmath=True)
def _mix(table: np.ndarray, marginal: np.ndarray) -> np.ndarray:
    """A q, skipping the decisions that are never made."""
    mass = np.zeros(table.shape[1])
    for j in range(len(marginal)):
        if marginal[j] != 0:
            for x in range(len(mass)):
                mass[x] += marginal[j] * table[j, x]
    return mass


@kernel(fastmath=True)
def _dot(a: np.ndarray, b: np.ndarray, length: int) -> float:
    total = 0.0
    for i in range(length):
        total += a[i] * b[i]
    return total


@kernel(fastmath=True)
def _hessian(table: np.ndarray, weights: np.ndarray, mass: np.ndarray, working: np.ndarray) -> np.ndarray:
    """Σ P(x) A[x, i] A[x, j] / (A q)[x]² over the working decisions, in blocks of rows that fit the cache."""
    hessian = np.zeros((len(working), len(working)))
    for start in range(0, len(mass), 512):
        scale = np.sqrt(weights[start : start + 512]) / mass[start : start + 512]
        block = np.empty((len(working), len(scale)))
        for i in range(len(working)):
            row = table[working[i], start : start + 512]
            for x in range(len(scale)):
                block[i, x] = row[x] * scale[x]
        hessian += np.dot(block, block.T)
    return hessian


@kernel(fastmath=True)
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


@kernel(fastmath=True)
def _step_length(weights: np.ndarray, mass: np.ndarray, change: np.ndarray, total: float) -> float:
    """The longest of 1, 1/2, 1/4 … that lowers the objective. While no mass moves by a tenth, the model is right."""
    ratio, low, high = change / mass, 0.0, 0.0
    for value in ratio:
        low, high = min(low, value), max(high, value)
    length = 1.0
    while length * max(high, -low) > 0.1:
        if length * low > -0.99 and _dot(weights, np.log1p(length * ratio), len(ratio)) > length * total:
            break
        length /= 2
    return length


@kernel(fastmath=True)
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
def best_marginal(table: np.ndarray, weights: np.ndarray, start: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """The marginal q, the masses A q, and the gap ln max g, by an active-set Newton method from `start`."""
    marginal, gap, last_gap = start / start.sum(), np.inf, np.inf
    mass = _mix(table, marginal)
    working, hessian = np.zeros(0, np.int64), np.zeros((0, 0))
    for attempt in range(_STEPS):
        growth = np.dot(table, weights / mass)
        gap = np.log(growth.max())
        if gap <= GAP or attempt == _STEPS - 1:
            break
        if gap > 0.7 or attempt % 8 == 7:
            _feed(table, weights, marginal, mass, growth)
            growth = np.dot(table, weights / mass)
            if attempt % 8 == 7:  # a step of Blahut–Arimoto, which is slow but sure
                marginal *= growth
                mass = _mix(table, marginal)
                growth = np.dot(table, weights / mass)
        wanted = np.flatnonzero((marginal > 0) | (growth > 1 + GAP / 2))
        if gap > 0.05 * last_gap or not np.array_equal(wanted, working):  # else the last Hessian still serves
            working, hessian = wanted, _hessian(table, weights, mass, wanted)
        last_gap = gap
        step = np.zeros(len(marginal))
        descent = growth[working] - 1
        move = _bold_step(hessian, descent, marginal[working])
        if attempt > 40 or np.dot(move, descent - np.dot(hessian, move) / 2) <= 0:
            move = _careful_step(hessian, descent, marginal[working])
        step[working] = move
        change = _mix(table, step)
        length = _step_length(weights, mass, change, step.sum())
        marginal = np.maximum(marginal + length * step, 0.0)
        mass = (mass + length * change) / marginal.sum()
        marginal /= marginal.sum()
    return marginal, mass, max(gap, 0.0)


@kernel(fastmath=True)
def mean_regret(table: np.ndarray, regret: np.ndarray, marginal: np.ndarray, share: np.ndarray) -> float:
    """Σ P(x) Q(j | x) regret[x, j] for the rule Q = q A / (A q), where share = P(x) / (A q)[x]."""
    total = 0.0
    for j in range(len(marginal)):
        if marginal[j] > 0:
            part = 0.0
            for x in range(len(share)):
                part += share[x] * table[j, x] * regret[j, x]
            total += marginal[j] * part
    return total
