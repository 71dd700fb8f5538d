"""What kind of problem is this? Donskoy's (2011) classes of problem and of sample length, judged from a study."""

import math
from dataclasses import dataclass
from itertools import count

import numpy as np
import pandas as pd

from boundlib.companions.linear import exact_fit_filter
from boundlib.companions.sample_size import sample_size, vc_sample_size
from boundlib.errors import InputError
from boundlib.estimator.estimate import error_rate, margin, percent
from boundlib.study.directions import study_directions
from boundlib.study.study import Study

FAMILIES = ("stump", "linear", "quadratic", "nearest neighbour")
ADVICE = {
    "deterministic": "Choose a rule that makes no training error, from the smallest family that holds one.",
    "deterministic, with wrong labels": "Remove a minimal set of rows that prevents an exact fit, then fit the rest.",
    "stochastic, parametric": "Use the plug-in linear discriminant. An exact fit would do harm.",
    "stochastic, nonparametric": "Approximate the Bayes rule with a regularised model. An exact fit would do harm.",
    "nondeterministic": "Choose the simplest rule that agrees with the rows: the one with the shortest description.",
}
_NO_FLOOR, _FEW_ERRORS = 0.002, 0.02  # a deterministic problem's interval reaches the first, and a model the second
_FLAT = 0.35  # how nearly the surest rows must err as often as the rest; Gaussian classes give 0.55 or more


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


def judge_problem(study: Study, *names: str, family: str | float = "linear", random_sample: bool = True) -> Problem:
    """`family` is one of `FAMILIES`, or a VC dimension. Rows that were not drawn at random are nondeterministic."""
    dimension = vc_dimension(family, study.features(*names).shape[1], len(study.classes))
    rows = int(study.folds(*names).units.max()) + 1
    kind, evidence = "nondeterministic", "The rows are not a random sample, so no distribution can be assumed."
    if random_sample:
        kind, evidence = _kind(study, names)
    length, advice = sample_length(rows, dimension), ADVICE[kind]
    if kind.startswith("deterministic") and dimension >= rows:
        advice += " This family can fit any labels, so its fit proves nothing: choose a smaller one, or add rows."

    title = f"{family} rules" if isinstance(family, str) else "this family"
    size = "infinite" if dimension == math.inf else f"{'about ' * (len(study.classes) > 2)}{dimension:,}"
    sample = f"For {title} (VC dimension {size}), a sample of {rows:,} independent rows is {length}."
    guarantee = "No bound holds without a random sample."
    if random_sample:
        width = sample_size(1, risk=0.05, rows=rows, perfect=False)
        guarantee = f"These rows measure the error of one rule, fixed in advance, to within {100 * width:.1f} points"
        guarantee += " (Hoeffding's bound, 95 %)."
    if random_sample and len(study.classes) == 2 and dimension < math.inf:
        needed = vc_sample_size(dimension, 0.05, 0.05, perfect=kind == "deterministic")
        claim = "an exact fit errs under 5 %" if kind == "deterministic" else "any training error is within 5 points"
        guarantee += f" The worst-case VC bound needs {needed:,} rows to promise that {claim}."
    return Problem(kind, evidence, advice, length, rows, dimension, sample, guarantee)


def _kind(study: Study, names: tuple[str, ...]) -> tuple[str, str]:
    """Wrong labels strike sure rows as often as doubtful ones, while overlap strikes only near the boundary."""
    folds, posterior, floor = study.folds(*names), study.posterior(*names).to_numpy(), study.floor(*names)
    chance = 1 - folds.prior.max()
    if study.information(*names).low <= 0 and study.reached(*names).high >= chance:
        return "nondeterministic", "No model clearly beat guessing, so these rows show no law at all."
    wrong = posterior.argmax(axis=1) != folds.labels
    error, surest = wrong.mean(), wrong[np.argsort(-posterior.max(axis=1), kind="stable")[: len(wrong) // 2]]
    if _evenly_spread(surest, error, chance):
        return "deterministic, with wrong labels", (
            f"The pooled model errs {percent(error)} in all, and {percent(surest.mean())} on the half of the rows "
            "that it is surest of. Overlap would spare those rows; labels spoilt at random do not."
        )
    if floor.low <= _NO_FLOOR and error <= _FEW_ERRORS:
        return "deterministic", f"The pooled model errs {percent(error)}, and a floor of about zero is not ruled out."

    directions = study_directions(study, *names)
    plain = directions.mistakes.iloc[:, -1].to_numpy()
    units = np.unique(folds.units[directions.rows], return_inverse=True)[1]
    behind = plain * 1.0 - wrong[directions.rows]
    evidence = (
        f"The floor is {floor}. The plug-in linear rule errs {percent(error_rate(plain, units).value)} on held-out "
        f"rows, and the pooled model {percent(wrong[directions.rows].mean())}"
    )
    doubt = " More rows may yet show that the floor is zero." if floor.low <= _NO_FLOOR else ""
    if behind.mean() <= margin(behind, units):
        return "stochastic, parametric", f"{evidence}: not clearly better.{doubt}"
    return "stochastic, nonparametric", f"{evidence}, so Gaussian classes with one covariance do not do.{doubt}"


def _evenly_spread(surest: np.ndarray, error: float, chance: float) -> bool:
    """Whether the surest half of the rows errs nearly as often as all do, with no part of it clearly spared."""
    if surest.sum() < 4 or error > 0.7 * chance:
        return False
    rate, quarters = surest.mean(), np.array_split(surest, 4)
    spared = any(rate - part.mean() > 2.5 * math.sqrt(rate * (1 - rate) / len(part)) for part in quarters)
    return not spared and error - rate <= _FLAT * min(error, chance - error)


def suspect_rows(study: Study, *names: str) -> pd.DataFrame:
    """The minimal set of rows that keeps a linear rule from fitting, with the class that the rule gives each."""
    features, codes, classes = study.features(*names), study.labels(*names), np.array(study.classes, object)
    fit = exact_fit_filter(features, codes)
    decided = fit.rule.predict(features)[fit.removed]
    table = {"label": classes[codes[fit.removed]], "the rule says": classes[decided]}
    return pd.DataFrame(table, study.posterior(*names).index[fit.removed])
