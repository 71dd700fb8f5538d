"""Bounds with a formula: Shannon's, Fano's and the closed form of Lange, Lange and Paramonov. All in nats."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike


def entropy(probabilities: ArrayLike) -> Any:
    """−Σ p ln p along the last axis."""
    p = np.asarray(probabilities, float)
    return 0.0 - np.einsum("...i,...i->...", p, np.log(np.maximum(p, 1e-300)))


def phi(error: ArrayLike, classes: int) -> Any:
    """φ(z) = h(z) + z ln(c − 1), the most that can be unknown about the class at error z. Flat past (c − 1)/c."""
    z = np.clip(error, 0, 1 - 1 / classes)
    return entropy(np.stack([z, 1 - z], -1)) + z * np.log(classes - 1)


def phi_inverse(nats: ArrayLike, classes: int) -> Any:
    """The z in [0, (c − 1)/c] with φ(z) = nats, found five bits at a time."""
    target = np.asarray(nats, float)
    z, step = np.zeros_like(target), 1 - 1 / classes
    for _ in range(10):
        step /= 32
        z = z + step * (phi(z[..., None] + step * np.arange(1, 32), classes) <= target[..., None]).sum(-1)
    return np.where(target >= np.log(classes) - 1e-14, 1 - 1 / classes, z)[()]  # φ is too flat there to search


def shannon_bound(error: ArrayLike, prior: ArrayLike) -> np.ndarray | float:
    """Shannon's lower bound R(ε) ≥ H(class) − φ(ε), which holds for every channel with these priors.

    Parameters
    ----------
    error : float or array-like
        The error ε, from 0 to 1.
    prior : array-like
        The classes' shares.

    Returns
    -------
    float or numpy.ndarray
        The least information, in nats, that decisions with this error must carry.

    Examples
    --------
    >>> import boundlib as bl
    >>> print(bl.shannon_bound(0.1, [0.5, 0.5]).round(3))
    0.368
    """
    prior = np.asarray(prior, float)
    return np.maximum(entropy(prior) - phi(error, len(prior)), 0.0)


def fano_floor(equivocation: ArrayLike, classes: int) -> np.ndarray | float:
    """Fano's inequality: no rule errs less than φ⁻¹(H(class | X)).

    Parameters
    ----------
    equivocation : float or array-like
        The conditional entropy H(class | X), in nats.
    classes : int
        The number of classes.

    Returns
    -------
    float or numpy.ndarray
        A lower bound on the Bayes error.

    Examples
    --------
    >>> import boundlib as bl
    >>> print(bl.fano_floor(bl.symmetric(2, 0.1).equivocation, 2).round(3))
    0.1
    """
    return phi_inverse(equivocation, classes)


@dataclass(frozen=True)
class ClosedForm:
    """The paper's R_(ε) = I − φ(ε − ε_min) on [ε_min, ε_max]. It is not a guaranteed bound on the exact curve.

    Parameters
    ----------
    information, equivocation : float
        I(X; class) and H(class | X), in nats.
    classes : int
        The number of classes.
    error_min, error_max : float
        The ends of the curve.
    root : float
        The ε_min that makes R_(ε_max) = 0. With unequal priors it can be negative.

    Examples
    --------
    >>> import boundlib as bl
    >>> form = bl.symmetric(2, 0.1).closed_form()
    >>> form.error_max, bool(form.rate(0.4) < form.information)
    (0.5, True)
    """

    information: float
    equivocation: float
    classes: int
    error_min: float
    error_max: float
    root: float

    @classmethod
    def of(cls, information: float, prior: np.ndarray, error_min: float | None = None) -> "ClosedForm":
        """With ε_max = (c − 1) · min prior over the classes that occur, and by default the root as ε_min."""
        prior = prior[prior > 0]
        classes = max(len(prior), 2)
        error_max = float((len(prior) - 1) * prior.min())
        root = error_max - float(phi_inverse(information, classes))
        equivocation = max(float(entropy(prior)) - information, 0.0)
        error_min = max(root, 0.0) if error_min is None else error_min
        return cls(information, equivocation, classes, error_min, error_max, root)

    def rate(self, error: ArrayLike) -> Any:
        """R_(ε): infinite below ε_min, and never negative."""
        above = np.asarray(error, float) - self.error_min
        return np.where(above < -1e-12, np.inf, np.maximum(self.information - phi(above, self.classes), 0.0))[()]

    def error(self, rate: ArrayLike) -> Any:
        """The inverse of `rate`; ε_min wherever the rate is I or more."""
        return self.error_min + phi_inverse(self.information - np.asarray(rate, float), self.classes)

    @property
    def estimate_11(self) -> float:
        """The paper's (11): ε_min ≈ V (√(A² + 2H/V) − A), with V = ε_max (1 − ε_max) and A = φ′(ε_max)."""
        if self.error_max == 0:
            return 0.0
        variance = self.error_max * (1 - self.error_max)
        slope = np.log((self.classes - 1) * (1 - self.error_max) / self.error_max)
        return float(variance * (np.sqrt(slope**2 + 2 * self.equivocation / variance) - slope))

    @property
    def estimate_12(self) -> float:
        """The paper's (12), which is (11) for equal priors: ε_min ≈ √(2 (c − 1) H) / c."""
        return float(np.sqrt(2 * (self.classes - 1) * self.equivocation) / self.classes)

    @property
    def note(self) -> str:
        """Why ε_min is not the root, where the root is negative; else empty."""
        if self.root > -1e-9 or self.error_min > 0:
            return ""
        clipped = f"With these unequal priors the root is negative ({self.root:.4f}), so ε_min is clipped at zero"
        return f"{clipped}, and the closed form stops at ε_max without falling to zero."

    def __repr__(self) -> str:
        ends = f"ε_min {self.error_min:.4f}, ε_max {self.error_max:.4f}"
        return f"Closed form: I {self.information:.4f} nats, {ends}. {self.note}".strip()
