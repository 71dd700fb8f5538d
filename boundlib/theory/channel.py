"""The channel: a table of posteriors with a weight for each row. Every bound and curve is computed from one."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from boundlib.errors import InputError
from boundlib.theory.bounds import ClosedForm, entropy
from boundlib.theory.checks import shares, stochastic_rows, whole_number
from boundlib.theory.curve import Curve, Frontier
from boundlib.theory.product import joint


class Channel:
    """What an observation says about the class: a table of posteriors with a weight for each row.

    Parameters
    ----------
    posterior : array-like or pandas.DataFrame
        Rows P(class | x).
    weights : array-like, optional
        P(x) for each row; equal by default.
    classes : iterable, optional
        The classes' names; by default a DataFrame's headings, or 0, 1, …
    loss : array-like, optional
        A matrix [true class, decision]. With it, every "error" is the expected loss.

    Examples
    --------
    >>> import boundlib as bl
    >>> channel = bl.Channel([[0.9, 0.1], [0.3, 0.7]])
    >>> round(channel.bayes_error, 3), channel.prior.round(3).tolist()
    (0.2, [0.6, 0.4])
    """

    standard_error = 0.0
    """Of the Bayes error, where the channel is a product that was too large to enumerate."""

    def __init__(
        self,
        posterior: ArrayLike,
        weights: ArrayLike | None = None,
        *,
        classes: Iterable[Any] | None = None,
        loss: ArrayLike | None = None,
    ) -> None:
        self.posterior = stochastic_rows(posterior, "posterior")
        rows, count = self.posterior.shape
        if count < 2:
            raise InputError("the posterior has one column; it needs a column for each of at least two classes")
        self.weights = shares(weights, rows, "weights")
        self.classes = tuple(getattr(posterior, "columns", range(count)) if classes is None else classes)
        if len(self.classes) != count:
            raise InputError(f"{len(self.classes)} class names were given for {count} classes")
        self.loss = None if loss is None else np.array(loss, float)
        if self.loss is not None and (self.loss.ndim != 2 or len(self.loss) != count or not self.loss.size):
            raise InputError(f"the loss has shape {self.loss.shape}; it needs {count} rows, and a column per decision")
        if self.loss is not None and not np.isfinite(self.loss).all():
            raise InputError("the loss holds NaN or infinity; use a large finite loss instead")
        self.prior = self.weights @ self.posterior
        for table in self.posterior, self.weights, self.prior:
            table.setflags(write=False)

    @classmethod
    def from_likelihood(
        cls,
        likelihood: ArrayLike,
        prior: ArrayLike | None = None,
        *,
        classes: Iterable[Any] | None = None,
        loss: ArrayLike | None = None,
    ) -> "Channel":
        """The channel with these class-conditional distributions.

        Parameters
        ----------
        likelihood : array-like
            Rows P(x | class).
        prior : array-like, optional
            The classes' shares; equal by default.
        classes, loss : optional
            As in `Channel`.

        Returns
        -------
        Channel

        Examples
        --------
        >>> import boundlib as bl
        >>> round(bl.Channel.from_likelihood([[0.8, 0.2], [0.4, 0.6]]).bayes_error, 3)
        0.3
        """
        rows = stochastic_rows(likelihood, "likelihood")
        return cls._from_joint(rows.T * shares(prior, len(rows), "prior"), classes, loss)

    @classmethod
    def _from_joint(cls, table: np.ndarray, classes: Iterable[Any] | None, loss: ArrayLike | None) -> "Channel":
        weights = table.sum(1)
        seen = weights > 1e-300
        return cls(table[seen] / weights[seen, None], weights[seen], classes=classes, loss=loss)

    def _distortion(self, posterior: np.ndarray) -> np.ndarray:
        return 1 - posterior if self.loss is None else posterior @ self.loss

    @cached_property
    def bayes_error(self) -> float:
        """The least error of any rule.

        Examples
        --------
        >>> import boundlib as bl
        >>> round(bl.symmetric(2, 0.1).bayes_error, 3)
        0.1
        """
        distortion = self._distortion(self.posterior)  # argmin is much quicker than min along short rows
        return float(self.weights @ distortion[np.arange(len(distortion)), distortion.argmin(1)])

    @property
    def chance_error(self) -> float:
        """The least error of a rule that ignores the observation.

        Examples
        --------
        >>> import boundlib as bl
        >>> round(bl.symmetric(4, 0.1).chance_error, 3)
        0.75
        """
        return float(self._distortion(self.prior).min())

    @property
    def class_entropy(self) -> float:
        """H(class), in nats.

        Examples
        --------
        >>> import boundlib as bl
        >>> round(bl.noiseless(2).class_entropy, 3)
        0.693
        """
        return float(entropy(self.prior))

    @cached_property
    def equivocation(self) -> float:
        """H(class | X), in nats.

        Examples
        --------
        >>> import boundlib as bl
        >>> round(bl.symmetric(2, 0.1).equivocation, 3)
        0.325
        """
        return float(self.weights @ entropy(self.posterior))

    @property
    def information(self) -> float:
        """I(X; class), in nats.

        Examples
        --------
        >>> import boundlib as bl
        >>> round(bl.symmetric(2, 0.1).information, 3)
        0.368
        """
        return max(self.class_entropy - self.equivocation, 0.0)

    @cached_property
    def _frontier(self) -> Frontier:
        return Frontier(self._distortion(self.posterior), self.weights)

    @overload
    def rate(self, error: float) -> float: ...
    @overload
    def rate(self, error: np.ndarray | Sequence[float]) -> np.ndarray: ...
    def rate(self, error: ArrayLike) -> np.ndarray | float:
        """The rate-distortion function R(ε): the least I(X; decision) of a rule that errs at most ε.

        Parameters
        ----------
        error : float or array-like
            The error ε.

        Returns
        -------
        float or numpy.ndarray
            In nats. It is infinite below the Bayes error.

        Examples
        --------
        >>> import boundlib as bl
        >>> round(bl.noiseless(2).rate(0.1), 3)
        0.368
        """
        return _each(lambda value: self._frontier.rate(value - self.bayes_error), error, "error")

    @overload
    def error(self, rate: float) -> float: ...
    @overload
    def error(self, rate: np.ndarray | Sequence[float]) -> np.ndarray: ...
    def error(self, rate: ArrayLike) -> np.ndarray | float:
        """The inverse of R: the least error of a rule whose decisions carry at most `rate` nats.

        Parameters
        ----------
        rate : float or array-like
            I(X; decision), in nats.

        Returns
        -------
        float or numpy.ndarray

        Examples
        --------
        >>> import boundlib as bl
        >>> round(bl.noiseless(2).error(0.368), 3)
        0.1
        """
        if (np.asarray(rate) < -1e-12).any():
            raise InputError("a rate is an amount of information, so it cannot be negative")
        return self.bayes_error + _each(self._frontier.excess, rate, "rate")

    def curve(self, points: int = 64) -> Curve:
        """Well-spread points of R, from the Bayes error to the chance error, each within 1e-8 nats.

        Parameters
        ----------
        points : int
            How many.

        Returns
        -------
        Curve
            The arrays `error`, `rate` and `gap`.

        Examples
        --------
        >>> import boundlib as bl
        >>> bl.symmetric(2, 0.1).curve().error[[0, -1]].round(3).tolist()
        [0.1, 0.5]
        """
        return self._frontier.curve(whole_number(points, "points", 2, 10_000), self.bayes_error)

    def closed_form(self, error_min: float | None = None) -> ClosedForm:
        """The formula of Lange, Lange and Paramonov for R.

        Parameters
        ----------
        error_min : float, optional
            Where the curve starts, such as the Bayes error; by default the paper's root.

        Returns
        -------
        ClosedForm

        Examples
        --------
        >>> import boundlib as bl
        >>> bl.symmetric(2, 0.1).closed_form(error_min=0.1).error_min
        0.1
        """
        if self.loss is not None:
            raise InputError("the closed form counts errors, not losses; call with_loss(None) first")
        return ClosedForm.of(self.information, self.prior, error_min)

    @property
    def likelihood(self) -> np.ndarray:
        """Rows P(x | class); zeros for a class that never occurs.

        Examples
        --------
        >>> import boundlib as bl
        >>> bl.symmetric(2, 0.1).likelihood.round(3).tolist()
        [[0.9, 0.1], [0.1, 0.9]]
        """
        return self.posterior.T * self.weights / np.maximum(self.prior, 1e-300)[:, None]

    def confusion(self) -> np.ndarray:
        """P(class, decision) under the Bayes rule, with ties split evenly.

        Returns
        -------
        numpy.ndarray
            A row for each class and a column for each decision.

        Examples
        --------
        >>> import boundlib as bl
        >>> bl.symmetric(2, 0.1).confusion().round(3).tolist()
        [[0.45, 0.05], [0.05, 0.45]]
        """
        distortion = self._distortion(self.posterior)
        best = distortion <= distortion.min(1, keepdims=True) + 1e-12
        return self.posterior.T @ (best * (self.weights / best.sum(1))[:, None])

    def with_loss(self, loss: ArrayLike | None) -> "Channel":
        """The same source, judged by a loss.

        Parameters
        ----------
        loss : array-like or None
            A matrix [true class, decision], or None to count errors.

        Returns
        -------
        Channel

        Examples
        --------
        >>> import boundlib as bl
        >>> round(bl.symmetric(2, 0.1).with_loss([[0, 1], [5, 0]]).bayes_error, 3)
        0.3
        """
        return Channel(self.posterior, self.weights, classes=self.classes, loss=loss)

    def with_prior(self, prior: ArrayLike) -> "Channel":
        """The same P(x | class) with other priors.

        Parameters
        ----------
        prior : array-like
            The classes' shares.

        Returns
        -------
        Channel

        Examples
        --------
        >>> import boundlib as bl
        >>> round(bl.symmetric(2, 0.1).with_prior([0.95, 0.05]).bayes_error, 3)
        0.05
        """
        return self._from_joint(self.likelihood.T * self._possible(prior), self.classes, self.loss)

    def _possible(self, prior: ArrayLike) -> np.ndarray:
        wanted = shares(prior, len(self.classes), "prior")
        unknown = (wanted > 0) & (self.prior == 0)
        if unknown.any():
            raise InputError(f"class {self.classes[unknown.argmax()]!r} never occurs here, so its prior must stay 0")
        return wanted

    def product(self, *others: "Channel", seed: int = 0) -> "Channel":
        """These sources together, if they are independent given the class. The priors are this channel's.

        Parameters
        ----------
        *others : Channel
            Other sources with the same classes.
        seed : int
            Sets the draw where the result is too large to enumerate, and is sampled.

        Returns
        -------
        Channel

        Examples
        --------
        >>> import boundlib as bl
        >>> blanks = bl.erasure(2, 0.2)
        >>> round(blanks.product(blanks).bayes_error, 3)
        0.02
        """
        likelihoods = [self.likelihood]
        for other in others:
            if set(other.classes) != set(self.classes):
                odd = next(iter(set(other.classes) ^ set(self.classes)))
                raise InputError(f"only one of the channels has the class {odd!r}; a product needs the same classes")
            other._possible(self.prior[[self.classes.index(name) for name in other.classes]])
            likelihoods.append(other.likelihood[[other.classes.index(name) for name in self.classes]])
        return self._independent(likelihoods, 1, seed) if others else self

    def looks(self, count: int, seed: int = 0) -> "Channel":
        """A block of `count` independent objects of one class.

        Parameters
        ----------
        count : int
            The number of objects.
        seed : int
            Sets the draw where the result is too large to enumerate, and is sampled.

        Returns
        -------
        Channel

        Examples
        --------
        >>> import boundlib as bl
        >>> round(bl.symmetric(2, 0.1).looks(3).bayes_error, 3)
        0.028
        """
        count = whole_number(count, "the number of looks", 1, 1000)
        return self._independent([self.likelihood], count, seed) if count > 1 else self

    def _independent(self, likelihoods: Sequence[np.ndarray], looks: int, seed: int) -> "Channel":
        table, drawn_from = joint(likelihoods, looks, self.prior, seed)
        channel = self._from_joint(table.T * self.prior, self.classes, self.loss)
        if drawn_from is not None:
            parts = channel.weights * (channel._distortion(channel.posterior).min(1) - channel.bayes_error)
            channel.standard_error = float(np.linalg.norm(parts))
        return channel

    def thinned(self, rows: int) -> "Channel":
        """A coarser channel that is quick to draw. Merging like rows keeps the Bayes error and the priors exactly.

        Parameters
        ----------
        rows : int
            About how many rows to keep.

        Returns
        -------
        Channel

        Examples
        --------
        >>> import boundlib as bl
        >>> round(bl.gaussian(2, 0.5).thinned(20).bayes_error, 4)
        0.1587
        """
        if len(self.weights) <= rows:
            return self
        distortion = self._distortion(self.posterior)
        best, least = distortion.argmin(1), distortion.min(1)
        distortion[np.arange(len(best)), best] = np.inf
        doubt = np.sqrt(np.maximum(1 - self.posterior.max(1), 0) + 1e-4)
        order = np.lexsort((least, distortion.argmin(1), (4 * doubt).astype(int), best))
        mass = (self.weights * doubt)[order].cumsum()
        edges = (np.diff((mass * rows / mass[-1]).astype(int), prepend=-1) > 0) | (np.diff(best[order], prepend=-1) > 0)
        table = np.add.reduceat(self.posterior[order] * self.weights[order, None], np.flatnonzero(edges))
        return self._from_joint(table, self.classes, self.loss)

    def __repr__(self) -> str:
        floor = f"Bayes error {self.bayes_error:.4f}" if self.loss is None else f"Bayes risk {self.bayes_error:.4f}"
        floor += f" ± {self.standard_error:.4f} (sampled)" if self.standard_error else ""
        information = f"information {self.information:.4f} of {self.class_entropy:.4f} nats"
        return f"Channel of {len(self.classes)} classes and {len(self.weights):,} rows: {floor}, {information}"


def _each(function: Callable[[float], float], values: ArrayLike, name: str) -> np.ndarray | float:
    given = np.asarray(values, float)
    if np.isnan(given).any():
        raise InputError(f"the {name} is NaN; it must be a number")
    results = np.array([function(value) for value in given.flat]).reshape(given.shape)
    return results if given.ndim else float(results)
