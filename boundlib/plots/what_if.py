"""A study as it would be with noisier sources, fewer rows or other priors."""

import math
from dataclasses import dataclass
from typing import Any

from boundlib.data.dataset import Progress
from boundlib.data.labels import quoted
from boundlib.errors import InputError
from boundlib.estimator.estimate import Estimate
from boundlib.plots.classes import Decisions
from boundlib.plots.floors import Floor
from boundlib.plots.memory import curve_of, drawn_curve, light, prior_of, remembered
from boundlib.plots.wording import call, concept_of, true_floor
from boundlib.study.study import Study
from boundlib.study.subsets import Names
from boundlib.theory.curve import Curve

Prior = tuple[float, ...]


@dataclass(frozen=True)
class WhatIf:
    """The sources `names` are refitted with noise or on fewer rows; other priors apply to every source."""

    study: Study
    names: Names
    noise: float
    share: float
    resample: int
    odds: float
    favoured: Any
    balanced: bool

    def __post_init__(self) -> None:
        if not 0 < self.share <= 1:
            raise InputError(f"the share of the rows is {self.share}; it must be above 0 and at most 1")
        if not 0 < self.odds < math.inf:
            raise InputError(f"the odds are {self.odds}; they must be a positive number")
        if self.favoured is not None and str(self.favoured) not in map(str, self.study.classes):
            raise InputError(f"there is no class called {self.favoured!r}; choose among {quoted(self.study.classes)}")

    @property
    def changes(self) -> dict[str, Any]:
        """The keywords for `Study.degraded`: none where there is nothing to refit."""
        rows = math.ceil(self.share * self.study.rows)
        changes: dict[str, Any] = {"noise": self.noise} if self.noise else {}
        changes |= {"rows": rows} if rows < self.study.rows else {}
        return changes | ({"seed": (self.study.seed + self.resample) % 2**32} if self.resample else {})

    @property
    def moved_class(self) -> int:
        return 0 if self.favoured is None else [*map(str, self.study.classes)].index(str(self.favoured))

    @property
    def prior(self) -> Prior | None:
        """None where the priors are the data's own."""
        if self.odds == 1 and not self.balanced:
            return None
        own = prior_of(self.study).prior
        weights = 1.0 * (own > 0 if self.balanced else own)
        weights[self.moved_class] *= self.odds
        return tuple((weights / weights.sum()).tolist())

    def refitted(self, progress: Progress) -> Study:
        changes = tuple(self.changes.items())
        return _degraded(self.study, self.names, changes, progress=progress) if changes else self.study

    def truth(self, names: Names) -> float | None:
        """The true floor under the data's own priors, unless noise has changed it."""
        return None if self.noise and names == self.names else true_floor(self.study, names)

    def measure(self, fitted: Study, title: str, names: Names) -> tuple[Floor, Curve]:
        """A set's figures and curve under these priors. `fitted` is the study, or its refitted copy."""
        concept, prior = concept_of(self.study, names), self.prior
        if prior is None:
            measured = fitted.floor(*names), fitted.information(*names).value, self.truth(names)
            return Floor(title, concept, *measured), curve_of(fitted, names)
        error, information, curve = _under_prior(fitted, names, prior)
        return Floor(title, concept, Estimate(error, error, error), information), curve

    def decisions(self, fitted: Study) -> Decisions:
        return _decisions(fitted, self.names, self.prior)

    def code(self) -> list[str]:
        study, fitted = self.study, "changed" if self.changes else "study"
        named = self.names if self.names != study.names else ()
        lines = [f"changed = {call('study.degraded', *named, **self.changes)}"] if self.changes else []
        lines += [f"print({call(f'{fitted}.{method}', *named)})" for method in ("floor", "information", "verdict")]
        if self.prior is not None:
            counts = f"np.bincount(study.labels({study.names[0]!r}))"
            counts = "study.channel().prior" if study.data.labels is None else counts
            lines += ["import numpy as np", f"prior = 1.0 * {f'np.sign({counts})' if self.balanced else counts}"]
            lines += [f"prior[{self.moved_class}] *= {self.odds!r}"] * (self.odds != 1)
            lines.append(f"print({call(f'{fitted}.channel', *named)}.with_prior(prior / prior.sum()))")
        return lines


@remembered(3)
def _degraded(study: Study, names: Names, changes: tuple, *, progress: Progress) -> Study:
    return study.degraded(*names, **dict(changes), progress=progress)


@remembered(8)
def _decisions(study: Study, names: Names, prior: Prior | None) -> Decisions:
    return Decisions.of(light(study, names) if prior is None else light(study, names).with_prior(prior))


@remembered(1024)
def _under_prior(study: Study, names: Names, prior: Prior) -> tuple[float, float, Curve]:
    channel = light(study, names).with_prior(prior)
    return channel.bayes_error, channel.information, drawn_curve(channel)
