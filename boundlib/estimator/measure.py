"""What counts as error: a loss for each kind of mistake, and the classes' shares among the cases to come."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from boundlib.data.labels import as_name, class_names, match_classes, quoted
from boundlib.errors import InputError
from boundlib.estimator.estimate import Estimate, Unit, error_rate
from boundlib.theory.channel import Channel
from boundlib.theory.checks import shares


@dataclass(frozen=True, eq=False)
class Measure:
    """A study's measure of error. By default, the share of wrong decisions on rows like those given."""

    classes: tuple[Any, ...]
    shares: np.ndarray
    """Of the classes, among the rows."""
    loss: np.ndarray | None = None
    """[true class, decision]."""
    prior: np.ndarray | None = None

    @classmethod
    def counted(cls, classes: tuple[Any, ...], labels: np.ndarray) -> "Measure":
        return cls(classes, np.bincount(labels) / len(labels))

    def in_order(self) -> tuple["Measure", np.ndarray]:
        """With the classes sorted, as a study lists them; and where each was before."""
        names = [as_name(each) for each in self.classes]
        order = pd.Index(names).get_indexer(class_names(names))
        return self.reordered(order), order

    def with_loss(self, loss: Any) -> "Measure":
        return replace(self, loss=None if loss is None else _read_loss(loss, self.classes))

    def with_prior(self, prior: Any) -> "Measure":
        return replace(self, prior=None if prior is None else _read_prior(prior, self.classes))

    def reordered(self, order: np.ndarray) -> "Measure":
        """The same measure, for the classes at these places."""
        loss = None if self.loss is None else self.loss[np.ix_(order, order)]
        prior = None if self.prior is None else self.prior[order]
        return Measure(tuple(self.classes[k] for k in order), self.shares[order], loss, prior)

    @property
    def plain(self) -> bool:
        return self.loss is None and self.prior is None

    @property
    def noun(self) -> str:
        if self.loss is not None:
            return "cost"
        return "balanced error" if self.prior is not None and np.ptp(self.prior) < 1e-12 else "error"

    @property
    def unit(self) -> Unit:
        return "share" if self.loss is None else "cost"

    @cached_property
    def weights(self) -> np.ndarray:
        """What a row of each class counts for."""
        return np.ones(len(self.shares)) if self.prior is None else self.prior / self.shares

    @cached_property
    def costs(self) -> np.ndarray:
        """[true class, decision], weighted so that the plain mean over the rows is the measure."""
        return (1 - np.eye(len(self.shares)) if self.loss is None else self.loss) * self.weights[:, None]

    @property
    def chance(self) -> float:
        """That of the best single decision for all rows."""
        return float(self.expected(self.shares[None])[0])

    @property
    def most(self) -> float:
        """What no floor exceeds, whatever the luck of the classes' shares."""
        if self.prior is not None:
            return self.chance
        return 1 - 1 / len(self.shares) if self.loss is None else float(self.loss.max(0).min())

    def brier_scores(self, posterior: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Each row's, with every class counted by what it costs to miss."""
        stakes = self.weights if self.loss is None else self.costs.max(1)
        tilted = posterior * stakes.astype(np.float32)
        tilted /= np.einsum("ij->i", tilted)[:, None]
        return stakes[labels] * (np.einsum("ij,ij->i", tilted, tilted) - 2 * tilted[np.arange(len(labels)), labels] + 1)

    def _risks(self, posterior: np.ndarray) -> np.ndarray:
        if self.loss is not None:
            return posterior @ self.costs
        weighted = posterior * self.weights.astype(posterior.dtype)
        return np.einsum("ij->i", weighted)[:, None] - weighted

    def decide(self, posterior: np.ndarray) -> np.ndarray:
        """The best decision for each row of P(class | row)."""
        return posterior.argmax(1) if self.plain else self._risks(np.asarray(posterior)).argmin(1)

    def expected(self, posterior: np.ndarray) -> np.ndarray:
        """What each row's best decision costs, if the posterior is right."""
        if self.plain:
            return 1 - posterior[np.arange(len(posterior)), posterior.argmax(1)]
        return self._risks(posterior).min(1)

    def incurred(self, labels: np.ndarray, decisions: np.ndarray) -> np.ndarray:
        """What each decision costs. One that names no class, −1, costs as much as the worst mistake."""
        if self.loss is None:
            return (labels != decisions) * self.weights[labels]
        return np.where(decisions < 0, self.costs.max(1)[labels], self.costs[labels, decisions])

    def mean(self, incurred: np.ndarray, units: np.ndarray, widening: float = 1.0) -> Estimate:
        """With an interval whose top allows for costly mistakes that so few rows happened not to show."""
        dearest = float((self.weights if self.loss is None else self.costs).max())
        rate = error_rate(incurred / dearest, units, widening)
        return Estimate(rate.value * dearest, rate.low * dearest, rate.high * dearest, self.unit)

    def applied(self, channel: Channel) -> Channel:
        channel = channel if self.prior is None else channel.with_prior(self.prior)
        return channel if self.loss is None else channel.with_loss(self.loss)


def _places(names: Sequence[Any], classes: Sequence[Any], subject: str) -> np.ndarray:
    places = match_classes(pd.Series(list(names), dtype=object), classes)
    if (places < 0).any():
        unknown = quoted(name for name, place in zip(names, places, strict=True) if place < 0)
        raise InputError(f"{subject} names {unknown}, but the classes are {quoted(classes)}")
    return places


def _numbers(values: Any, subject: str) -> np.ndarray:
    try:
        numbers = np.array(values, float)
    except (TypeError, ValueError):
        raise InputError(f"{subject} must be numbers, not {str(values)[:60]!r}") from None
    if not (np.isfinite(numbers) & (numbers >= 0)).all():
        raise InputError(f"{subject} holds a negative number, a gap or infinity; give numbers of zero or more")
    return numbers


def _read_loss(given: Any, classes: Sequence[Any]) -> np.ndarray:
    """A table; or by name {true: cost of missing it}, {true: {decision: cost}} or {(true, decision): cost}."""
    if isinstance(given, pd.DataFrame):
        given = given.to_dict("index")
    if isinstance(given, Mapping | pd.Series):
        loss = 1 - np.eye(len(classes))
        for name, cost in given.items():
            if isinstance(name, tuple) and len(name) == 2:
                name, cost = name[0], {name[1]: cost}
            (true,) = _places([name], classes, "the loss")
            if isinstance(cost, Mapping):
                loss[true, _places(list(cost), classes, "the loss")] = _numbers(list(cost.values()), "the loss")
            else:
                loss[true, np.arange(len(classes)) != true] = _numbers(cost, "the loss")
    else:
        loss = _numbers(given, "the loss")
    if loss.shape != (len(classes),) * 2:
        raise InputError(
            f"the loss has shape {loss.shape}; it needs a row for each true class and a column for each decision, "
            f"in the order {quoted(classes)}"
        )
    if (cheap := loss.diagonal() > loss.min(1)).any():
        raise InputError(f"under this loss a mistake on class {classes[cheap.argmax()]!r} costs less than being right")
    if (loss.max(0) == 0).any() or not np.ptp(loss, axis=1).any():
        raise InputError("under this loss one decision is never worse than another; give each class's miss a cost")
    return loss


def _read_prior(given: Any, classes: Sequence[Any]) -> np.ndarray:
    """ "equal"; a share for each class; or shares by name, where the classes not named split the rest evenly."""
    if isinstance(given, str):
        if given.casefold() != "equal":
            raise InputError(f"the prior must be 'equal', or a share for each of {quoted(classes)}; not {given!r}")
        return np.full(len(classes), 1 / len(classes))
    if isinstance(given, Mapping | pd.Series):
        named = _numbers(list(dict(given).values()), "the prior")
        if len(named) < len(classes) and named.sum() >= 1:
            raise InputError("the prior leaves no share for the classes that it does not name")
        full = np.full(len(classes), (1 - named.sum()) / max(len(classes) - len(named), 1))
        full[_places(list(dict(given)), classes, "the prior")] = named
        given = full
    prior = shares(_numbers(given, "the prior"), len(classes), "prior")
    if np.count_nonzero(prior) < 2:
        raise InputError("the prior gives all its weight to one class; at least two need a share")
    return prior
