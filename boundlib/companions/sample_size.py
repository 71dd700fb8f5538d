"""How many rows make a training error trustworthy? Four bounds, each solved for any of its quantities.

With l rows, the chance η (`risk`) that the sample misleads by ε (`error`) or more is at most

                        a rule with no training error     any rule's training error
                        has true error ε or more          is ε or more from its true error
    N rules             N (1 − ε)^l                       2 N exp(−2 l ε²)       (Hoeffding)
    VC dimension d      2 m(2l) 2^(−l ε / 2)              4 m(2l) exp(−l ε² / 8)

where m(n) = (e n / d)^d, or 2^n up to n = d, bounds the number of ways in which the family can label n points.
The rows must be independent draws from the distribution on which the rule will be used.
"""

import math
import sys
from collections.abc import Callable
from numbers import Real

from boundlib.errors import InputError

LogRisk = Callable[[float, float, float], float]
"""ln η as a function of the family's size, the error and the rows."""


def sample_size(
    rules: float | None = None,
    error: float | None = None,
    risk: float | None = None,
    *,
    rows: float | None = None,
    perfect: bool = True,
) -> float:
    """Give three of `rules`, `error`, `risk` and `rows`, and get the fourth.

    Among N rules of which one is perfect, a rule that makes no mistake on l ≥ (ln N − ln η) / −ln(1 − ε) rows has
    true error under ε, with confidence 1 − η. With `perfect=False` no rule need be perfect, and Hoeffding's
    l ≥ (ln 2N − ln η) / 2ε² puts every rule's training error within ε of its true error.

    Rows are rounded up and rules down. A bound that says nothing gives an error or a risk of 1, or 0 rules.

    Parameters
    ----------
    rules : float, optional
        The number N of rules.
    error : float, optional
        The error ε, between 0 and 1.
    risk : float, optional
        The chance η that the sample misleads.
    rows : float, optional
        The number l of independent rows.
    perfect : bool
        Whether the bound is on a rule with no training error, or on every rule's training error.

    Returns
    -------
    float
        The one of the four that was not given.

    Examples
    --------
    >>> import boundlib as bl
    >>> bl.sample_size(rules=1000, error=0.1, risk=0.05)
    94
    """

    def log_risk(rules: float, error: float, rows: float) -> float:
        return math.log(rules) + (rows * math.log1p(-error) if perfect else math.log(2) - 2 * rows * error**2)

    return _solve(log_risk, "rules", rules, error, risk, rows)


def vc_sample_size(
    dimension: float | None = None,
    error: float | None = None,
    risk: float | None = None,
    *,
    rows: float | None = None,
    perfect: bool = True,
) -> float:
    """`sample_size` for an infinite family of two-class rules, known by its Vapnik–Chervonenkis `dimension`.

    Parameters
    ----------
    dimension : float, optional
        The family's VC dimension.
    error : float, optional
        The error ε, between 0 and 1.
    risk : float, optional
        The chance η that the sample misleads.
    rows : float, optional
        The number l of independent rows.
    perfect : bool
        Whether the bound is on a rule with no training error, or on every rule's training error.

    Returns
    -------
    float
        The one of the four that was not given.

    Examples
    --------
    >>> import boundlib as bl
    >>> bl.vc_sample_size(dimension=3, error=0.1, risk=0.05)
    729
    """

    def log_risk(dimension: float, error: float, rows: float) -> float:
        points = 2 * rows
        labellings = points * math.log(2) if points <= dimension else dimension * (1 + math.log(points / dimension))
        return labellings + (math.log(2) * (1 - rows * error / 2) if perfect else math.log(4) - rows * error**2 / 8)

    return _solve(log_risk, "dimension", dimension, error, risk, rows)


def _solve(
    log_risk: LogRisk, size_name: str, size: float | None, error: float | None, risk: float | None, rows: float | None
) -> float:
    for name, value in ((size_name, size), ("rows", rows)):
        if value is not None and not (isinstance(value, Real) and 1 <= value < math.inf):
            raise InputError(f"{name} is {value!r}; give a finite number of at least 1")
    for name, value in (("error", error), ("risk", risk)):
        if value is not None and not (isinstance(value, Real) and 0 < value < 1):
            raise InputError(f"{name} is {value!r}; give a share between 0 and 1, such as 0.05 for 5 %")

    if size and error and rows and not risk:
        return math.exp(min(0, log_risk(size, error, rows)))
    if size and error and risk and not rows:
        return _first(lambda rows: _holds(log_risk(size, error, rows), risk))
    if error and rows and risk and not size:
        return _first(lambda size: not _holds(log_risk(size, error, rows), risk)) - 1
    if size and rows and risk and not error:
        grid = 2**52  # errors are searched on a grid as fine as a float near 1
        return _first(lambda step: step >= grid or log_risk(size, step / grid, rows) <= math.log(risk)) / grid
    raise InputError(f"give exactly three of {size_name}, error, risk and rows; the fourth is the answer")


def _holds(log_risk: float, risk: float) -> bool:
    return log_risk <= math.log(risk) + 1e-14  # equality must survive rounding


def _first(passes: Callable[[int], bool]) -> float:
    """The least positive integer from which a condition holds, by doubling and bisection; inf past a float's range."""
    low, high = 0, 1
    while not passes(high):
        low, high = high, 2 * high
        if high > sys.float_info.max / 8:
            return math.inf
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if passes(middle) else (middle, high)
    return high
