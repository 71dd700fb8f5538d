"""One point of the exact curve: the best decision marginal at one slope.

With A[x, j] = exp(−slope · regret[x, j]), the marginal q ≥ 0 minimises Σ q − Σ P(x) ln (A q)[x], the likelihood
problem for mixture weights. Put g[j] = Σ P(x) A[x, j] / (A q)[x]: the number ln max g bounds the distance to the
optimum, and is the point's certificate. Arrays here are [decision, row], so that the long axis is contiguous.
"""

import math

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
        for x in range(len(part)):
            part[x] = 0
        for j in range(len(marginal)):
            if marginal[j] != 0:
                share, row = marginal[j], table[j, start : start + _BLOCK]
                for x in range(len(part)):
                    part[x] += share * row[x]


@_quick
def _growth(table: np.ndarray, weights: np.ndarray, mass: np.ndarray, growth: np.ndarray, share: np.ndarray) -> float:
    """Put g in `growth`, for every decision, and give the largest. `share` is room to work in."""
    for x in range(len(mass)):
        share[x] = weights[x] / mass[x]
    top = 0.0
    for j in range(len(table)):
        growth[j] = _dot(table[j], share, len(share))
        top = growth[j] if growth[j] > top else top
    return top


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
    padded = (len(working) + 3) // 4 * 4
    sums = np.zeros((padded, padded))
    scale = np.zeros(_BLOCK)
    for start in range(0, len(mass), _BLOCK):
        weight, part = weights[start : start + _BLOCK], mass[start : start + _BLOCK]
        block = np.zeros((padded, len(part)))
        for x in range(len(part)):
            scale[x] = math.sqrt(weight[x]) / part[x]
        for i in range(len(working)):
            row = table[working[i], start : start + _BLOCK]
            for x in range(len(part)):
                block[i, x] = row[x] * scale[x]
        _add_products(block, sums)
    for i in range(padded):
        for j in range(i):
            sums[j, i] = sums[i, j]
    return sums


@_quick
def _solve(matrix: np.ndarray, free: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Cholesky on the free rows and columns. A pivot is never let vanish, which damps the flat directions."""
    size = len(free)
    lower = np.zeros((size, size))
    solution = np.zeros(size)
    for i in range(size):
        for j in range(i):
            lower[i, j] = (matrix[free[i], free[j]] - _dot(lower[i], lower[j], j)) / lower[j, j]
        diagonal = matrix[free[i], free[i]]
        lower[i, i] = math.sqrt(max(diagonal - _dot(lower[i], lower[i], i), 0.0) + 1e-13 * diagonal + 1e-100)
        solution[i] = (right[free[i]] - _dot(lower[i], solution, i)) / lower[i, i]
    for i in range(size - 1, -1, -1):
        solution[i] /= lower[i, i]
        for j in range(i):
            solution[j] -= lower[i, j] * solution[i]
    return solution


@kernel()
def _newton_step(
    hessian: np.ndarray, descent: np.ndarray, marginal: np.ndarray, free: np.ndarray, bold: bool, step: np.ndarray
) -> float:
    """Lower the quadratic model, with the decisions that would fall below zero fixed there, and give its fall.

    A bold step fixes them all at once, which is quick, but may not descend. A careful one stops at the first.
    """
    count = size = len(step)
    residual = np.zeros(size)
    for j in range(size):
        free[j], step[j], residual[j] = j, 0.0, descent[j]
    while count:
        move = _solve(hessian, free[:count], residual)
        length, blocking = 1.0, -1
        for i in range(count):
            room = marginal[free[i]] + step[free[i]]
            if room + length * move[i] < 0:
                length, blocking = max(room, 0.0) / -move[i], i
        kept = 0
        for i in range(count):
            j = free[i]
            falls = marginal[j] + step[j] + (1.0 if bold else length) * move[i] <= 0 and move[i] < 0
            if falls or i == blocking:
                step[j] = -marginal[j]
            else:
                step[j] += 0.0 if bold and blocking >= 0 else length * move[i]
                free[kept] = j
                kept += 1
        count = kept if blocking >= 0 else 0
        for j in range(size):
            residual[j] = descent[j] - _dot(hessian[j], step, size)
    return (_dot(step, descent, size) + _dot(step, residual, size)) / 2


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
    for j in range(len(growth)):
        for _ in range(20 if growth[j] > 2 else 0):
            first, second = 0.0, 0.0
            for x in range(len(mass)):
                ratio = table[j, x] / mass[x]
                first, second = first + weights[x] * ratio, second + weights[x] * ratio * ratio
            if first < 1.1:
                break
            more = first * (first - 1) / second  # Newton on 1/g, which is nearly straight
            marginal[j] += more
            for x in range(len(mass)):
                mass[x] += more * table[j, x]


def best_marginal(
    table: np.ndarray, weights: np.ndarray, start: np.ndarray, enough: float
) -> tuple[np.ndarray, np.ndarray, float]:
    """The marginal q, the masses A q, and a gap ln max g of `enough`, by an active-set Newton method from `start`."""
    marginal = start / start.sum()
    mass = np.empty(len(weights))
    room = np.empty(len(weights)), np.empty((5, len(start))), np.full((2, len(start)), -1)
    return marginal, mass, max(_descend(table, weights, marginal, mass, float(enough), *room), 0.0)


@kernel()
def _descend(
    table: np.ndarray,
    weights: np.ndarray,
    marginal: np.ndarray,
    mass: np.ndarray,
    enough: float,
    change: np.ndarray,
    room: np.ndarray,
    places: np.ndarray,
) -> float:
    growth, step, descent, current, move = room[0], room[1], room[2], room[3], room[4]
    working, hessian = places[0], room
    gap = last_gap = math.inf
    count = 0
    _mix(table, marginal, mass)
    for attempt in range(_STEPS):
        gap = math.log(_growth(table, weights, mass, growth, change))
        if gap <= enough or attempt == _STEPS - 1:
            break
        if gap > 0.7 or attempt % 8 == 7:
            _feed(table, weights, marginal, mass, growth)
            _growth(table, weights, mass, growth, change)
            if attempt % 8 == 7:  # a step of Blahut–Arimoto, which is slow but sure
                for j in range(len(marginal)):
                    marginal[j] *= growth[j]
                _mix(table, marginal, mass)
                _growth(table, weights, mass, growth, change)
        stale, before, count = gap > 0.05 * last_gap, count, 0
        for j in range(len(marginal)):
            step[j] = 0
            if marginal[j] > 0 or growth[j] > 1 + enough / 2:
                stale |= working[count] != j
                working[count], descent[count], current[count] = j, growth[j] - 1, marginal[j]
                count += 1
        if stale or count != before:  # else the last Hessian still serves
            hessian = _hessian(table, weights, mass, working[:count])
        last_gap = gap
        for careful in range(int(attempt > 40), 2):
            if _newton_step(hessian, descent, current, places[1], careful == 0, move[:count]) > 0:
                break
        total = 0.0
        for i in range(count):
            step[working[i]] = move[i]
            total += move[i]
        _mix(table, step, change)
        length = _step_length(weights, mass, change, total)
        total = 0.0
        for j in range(len(marginal)):
            marginal[j] = max(marginal[j] + length * step[j], 0.0)
            total += marginal[j]
        for j in range(len(marginal)):
            marginal[j] /= total
        for x in range(len(mass)):
            mass[x] = (mass[x] + length * change[x]) * (1 / total)
    return gap


@_quick
def mean_regret(
    table: np.ndarray, regret: np.ndarray, weights: np.ndarray, marginal: np.ndarray, mass: np.ndarray
) -> float:
    """Σ P(x) Q(j | x) regret[x, j] for the rule Q = q A / (A q)."""
    total = 0.0
    for j in range(len(marginal)):
        if marginal[j] > 0:
            part = 0.0
            for x in range(len(mass)):
                part += weights[x] / mass[x] * table[j, x] * regret[j, x]
            total += marginal[j] * part
    return total
