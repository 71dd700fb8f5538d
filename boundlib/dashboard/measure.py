"""What counts as error: the controls that choose it, and the study that they make of the one analysed."""

from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from boundlib.dashboard.controls import Choice, Control, Steps, cleaned

if TYPE_CHECKING:
    from boundlib.study.study import Study

COSTS = {cost: f"× {cost}" for cost in (1, 2, 3, 5, 10, 20, 30, 50, 100, 200)}


def measure_controls(study: "Study") -> list[Control]:
    """A miss is a row of the chosen class, at first the rarest, that is taken for any other."""
    kinds = {"plain": "Plain error" if study.measure.plain else "As analysed"}
    kinds |= {"equal": "Equal priors", "cost": "Cost of a miss"}
    classes = [str(each) for each in study.classes]
    costly = {"kind": ["cost"]}
    return [
        Choice("kind", "Measure", "plain", kinds),
        Choice("missed", "A missed", classes[study.measure.shares.argmin()], classes, when=costly),
        Steps("cost", "costs", 10, COSTS, when=costly),
    ]


def with_measure(study: "Study", moved: Mapping[str, Any]) -> "Study":
    if not moved:
        return study
    return _measured(study, **cleaned(measure_controls(study), moved))


@lru_cache(maxsize=len(COSTS))
def _measured(study: "Study", kind: str, missed: str, cost: int) -> "Study":
    """Cached, so that every section gets the same object, and what one works out serves the others."""
    if kind == "plain":
        return study
    if kind == "equal":
        return study.with_prior("equal")
    return study.with_loss({each: cost for each in study.classes if str(each) == missed})
