"""What kind of problem is this? Donskoy's (2011) classes of problem and of sample length."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

import numpy as np

from boundlib.companions.directions import Directions
from boundlib.companions.sample_size import sample_size, vc_sample_size
from boundlib.errors import InputError
from boundlib.estimator.estimate import Estimate, margin, percent

FAMILIES = ("stump", "linear", "quadratic", "nearest neighbour")
ADVICE = {
    "deterministic": "Choose a rule that makes no training error, from the smallest family that holds one.",
    "deterministic, with wrong labels": "Remove a minimal set of rows that prevents an exact fit, then fit the rest.",
    "stochastic, parametric": "Use the plug-in linear discriminant. An exact fit would do harm.",
    "stochastic, nonparametric": "Approximate the Bayes rule with a regularised model. An exact fit would do harm.",
    "nondeterministic": "Choose the simplest rule that agrees with the rows: the one with the shortest description.",
}
Finding = tuple[str, str]
"""A key of `ADVICE`, and the evidence for it."""
NO_LAW = "nondeterministic", "No model clearly beat guessing, so these rows show no law at all."
_NOT_RANDOM = "nondeterministic", "The rows are not a random sample, so no distribution can be assumed."
_NO_FLOOR = 0.002  # a deterministic problem's interval reaches this
_FEW_ERRORS = 0.02  # and a model this
_MOSTLY = 0.7  # of the error must be wrong labels, for the rule beneath them to count as deterministic


@dataclass(frozen=True)
class Problem:
    """A judgement, not a proof: `kind` is a key of `ADVICE`, and `length` is "small", "average" or "large".

    `rows` counts independent rows, so a group or a set of copies counts once. `sample` says the length in words.
    """

    kind: str
    evidence: str
    advice: str
    length: str
    rows: int
    vc_dimension: float
    sample: str
    guarantee: str

    def __repr__(self) -> str:
        return "\n".join([f"The problem looks {self.kind}.", self.evidence, self.advice, self.sample, self.guarantee])


def vc_dimension(family: str | float, columns: int, classes: int = 2) -> float:
    """A family's VC dimension. With more than two classes, that of one boundary is counted classes − 1 times."""
    if not isinstance(family, str) and family >= 1:
        return family
    if family not in FAMILIES:
        raise InputError(f"the family is {family!r}; give its VC dimension, or one of: {', '.join(FAMILIES)}")
    stump = next(points for points in count(1) if math.comb(points + 1, (points + 1) // 2) > 2 * columns)
    sizes = stump, columns + 1, math.comb(columns + 2, 2), math.inf
    return (classes - 1) * sizes[FAMILIES.index(family)]


def sample_length(rows: int, dimension: float) -> str:
    """Small under the VC dimension, average up to 1.5 times it, and large beyond."""
    return "small" if rows < dimension else "average" if rows <= 1.5 * dimension else "large"


def describe_problem(finding: Finding | None, rows: int, columns: int, classes: int, family: str | float) -> Problem:
    """The advice for a `kind_of_problem`, which is None where the rows were not drawn at random.

    `rows` counts independent rows. `family` is one of `FAMILIES`, or a VC dimension.
    """
    dimension = vc_dimension(family, columns, classes)
    kind, evidence = finding or _NOT_RANDOM
    length = sample_length(rows, dimension)
    advice = ADVICE[kind]
    if kind.startswith("deterministic") and dimension >= rows:
        advice += " This family can fit any labels, so its fit proves nothing: choose a smaller one, or add rows."

    title = f"{family} rules" if isinstance(family, str) else "this family"
    size = "infinite" if dimension == math.inf else f"{'about ' if classes > 2 else ''}{dimension:,}"
    sample = f"For {title} (VC dimension {size}), a sample of {rows:,} independent rows is {length}."
    guarantee = "No bound holds without a random sample."
    if finding:
        width = sample_size(1, risk=0.05, rows=rows, perfect=False)
        guarantee = f"These rows measure the error of one rule, fixed in advance, to within {100 * width:.1f} points"
        guarantee += " (Hoeffding's bound, 95 %)."
    if finding and classes == 2 and dimension < math.inf:
        needed = vc_sample_size(dimension, 0.05, 0.05, perfect=kind == "deterministic")
        claim = "an exact fit errs under 5 %" if kind == "deterministic" else "any training error is within 5 points"
        guarantee += f" The worst-case VC bound needs {needed:,} rows to promise that {claim}."
    return Problem(kind, evidence, advice, length, rows, dimension, sample, guarantee)


def kind_of_problem(
    wrong: np.ndarray, units: np.ndarray, floor: Estimate, noise: Estimate | None, directions: Callable[[], Directions]
) -> Finding:
    """From the held-out mistakes of a model that beats guessing, and the share of wrong labels if some clearly are.

    `directions` is called only if the classes overlap.
    """
    error = wrong.mean()
    if noise and noise.value > _MOSTLY * error:
        return "deterministic, with wrong labels", (
            f"The pooled model errs {percent(error)} in all, and {noise} even on the rows that it is surest of. "
            "Overlap would spare those rows; labels spoilt at random do not."
        )
    if floor.low <= _NO_FLOOR and error <= _FEW_ERRORS:
        return "deterministic", f"The pooled model errs {percent(error)}, and a floor of about zero is not ruled out."

    _, rows, mistakes, _ = directions()
    plain = mistakes.iloc[:, -1].to_numpy(float)
    behind = plain - wrong[rows]
    evidence = (
        f"The floor is {floor}. The plug-in linear rule errs {percent(plain.mean())} on held-out "
        f"rows, and the pooled model {percent(wrong[rows].mean())}"
    )
    doubt = " More rows may yet show that the floor is zero." if floor.low <= _NO_FLOOR else ""
    if behind.mean() <= margin(behind, np.unique(units[rows], return_inverse=True)[1]):
        return "stochastic, parametric", f"{evidence}: not clearly better.{doubt}"
    return "stochastic, nonparametric", f"{evidence}, so Gaussian classes with one covariance do not do.{doubt}"
