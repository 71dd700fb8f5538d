"""The theory check: a textbook channel beside Shannon's bound, the paper's closed form and the exact curve."""

import math
import re
from fractions import Fraction

import numpy as np

from boundlib.errors import InputError
from boundlib.plots import curves, style
from boundlib.plots.scales import SHARE
from boundlib.plots.style import Columns, Figure, amount, in_unit, percent
from boundlib.plots.theory import HEIGHT, densities_figure, joint_figure, room_for
from boundlib.plots.view import View, prose, strong
from boundlib.theory import textbook
from boundlib.theory.bounds import ClosedForm, fano_floor, shannon_bound
from boundlib.theory.channel import Channel
from boundlib.theory.curve import Curve

CHANNELS = {
    "noiseless": "Noiseless",
    "symmetric": "Symmetric noise",
    "erasure": "Erasure",
    "look_alike": "Look-alike classes",
    "gaussian": "Gaussian classes",
}
MOST_CLASSES = 32
_SAME = 1e-6  # nats, or a share of errors
WHY_ABOVE = (
    "A curve can rise above the information about the class: it counts all that the decisions take from the data, "
    "noise included."
)
_PRIOR = re.compile(r"\d{0,9}\.?\d{1,9}|\d{1,9}/[1-9]\d{0,8}")
_ABOUT = prose(
    "The {} is the least information that a classifier's decisions must carry about the observation to err no more "
    "than a given share of the time. No classifier lies in the grey region. {}\n\n"
    "{} knows only the priors. It is always valid, and loose where there is noise.\n\n"
    "The {} is the formula of Lange, Lange and Paramonov (2021), I − φ(ε − ε_min), as reconstructed from the paper's "
    "text. It is not a guaranteed bound: in the orange stretch it rules out errors that can be reached. "
    "So every verdict here rests on the exact curve.",
    strong("exact curve", "exact"),
    WHY_ABOVE,
    strong("Shannon's bound", "shannon"),
    strong("closed form", "closed"),
)


def theory_view(
    channel: str = "gaussian",
    classes: int = 4,
    noise: float = 0.1,
    spread: float = 0.4,
    imbalance: float = 1.0,
    priors: str = "",
    start: str = "root",
    error: float = 0.2,
    unit: str = "bits",
) -> View:
    """`imbalance` is the commonest class's prior over the rarest's; `priors`, as text, overrides it and `classes`.

    The closed form starts at the paper's "root" or at the "bayes" error. A table reads the curves at `error`.
    """
    prior = _prior(classes, imbalance, priors)
    arguments = {"noiseless": [], "gaussian": [spread]}.get(channel, [noise])
    source = getattr(textbook, channel)(len(prior), *arguments, prior=prior)
    curve = source.curve(curves.POINTS)
    form = source.closed_form(source.bayes_error if start == "bayes" else None)
    stretch = crossing(source, curve, form)
    written = [len(prior), *arguments, *([f"prior={prior.round(12).tolist()}"] if np.ptp(prior) else [])]
    classes_figure = densities_figure(prior, spread) if channel == "gaussian" else joint_figure(source)
    return View(
        answer=_answer(source, curve, form, stretch, unit),
        figures={
            "What each class looks like": classes_figure,
            "Information against error": _curves(source, curve, form, stretch, unit),
        },
        details={
            "The numbers": _numbers(source, form, unit),
            "The three curves at one error": _reading(source, form, error, unit),
            "How to read the curves": _ABOUT,
        },
        notes=[form.note] if form.note else [],
        code="import boundlib as bl\n\n"
        f"channel = bl.{channel}({', '.join(map(str, written))})\n"
        f"form = channel.closed_form({'channel.bayes_error' if start == 'bayes' else ''})\n"
        f"print(channel, form, channel.rate({error}), sep='\\n')  # in nats\n"
        f"bl.plots.curve(channel, {unit!r}, form)",
    )


def _prior(classes: int, imbalance: float, text: str) -> np.ndarray:
    weights = np.geomspace(1, 1 / imbalance, classes)
    if text.strip():
        words = re.split(r"[\s,;:]+", text.strip())
        weights = np.array([float(Fraction(word)) if _PRIOR.fullmatch(word) else 0 for word in words])
        if not (2 <= len(weights) <= MOST_CLASSES and weights.all()):
            raise InputError(
                f"give 2 to {MOST_CLASSES} positive priors, such as 0.5 0.3 0.2 or 1/3 2/3, or empty the box"
            )
    return weights / weights.sum()


def crossing(channel: Channel, curve: Curve, form: ClosedForm) -> tuple[float, float] | None:
    """The least and greatest errors at which the closed form stands above the exact curve, if it does anywhere."""

    def edge(inside: float, outside: float) -> float:
        """The chord lies over the exact curve, so where the closed form meets it is still inside."""
        near, far = np.interp([inside, outside], curve.error, curve.rate)
        while True:
            errors = np.linspace(inside, outside, 400)
            last = errors[np.flatnonzero(above(errors, np.linspace(near, far, 400))).max(initial=0)]
            if abs(last - inside) < 1e-4:
                return last
            inside, near = last, channel.rate(last)

    def above(error: np.ndarray | float, rate: np.ndarray | float) -> np.ndarray:
        return (form.rate(error) > rate + _SAME) & (error <= form.error_max) & (abs(error - form.error_min) > _SAME)

    found = np.flatnonzero(above(curve.error, curve.rate))
    if not found.size:
        return None
    errors = np.pad(curve.error, 1, mode="edge")
    return edge(errors[found[0] + 1], errors[found[0]]), edge(errors[found[-1] + 1], errors[found[-1] + 2])


def _answer(channel: Channel, curve: Curve, form: ClosedForm, stretch: tuple[float, float] | None, unit: str) -> str:
    closed = strong("closed form", "closed")
    first = prose(
        "No classifier can err less than {}. The observation carries {} of the class's {}.",
        strong(percent(channel.bayes_error), "exact"),
        strong(amount(channel.information, unit)),
        amount(channel.class_entropy, unit),
    )
    on_shannon = np.allclose(curve.rate, shannon_bound(curve.error, channel.prior), atol=_SAME)
    if channel.chance_error - channel.bayes_error < _SAME:
        second = prose("Guessing the commonest class does as well as any rule, so the exact curve is a single point.")
    elif stretch:
        ends = strong(f"{percent(stretch[0])} to {percent(stretch[1])}", "crossing")
        second = prose("From {} the {} lies above the exact curve, so there it is not a bound.", ends, closed)
    elif on_shannon and np.allclose(curve.rate, form.rate(curve.error), atol=_SAME):
        second = prose("All three curves coincide.")
    else:
        second = prose("Here the {} never rises above the exact curve, so it is a valid bound.", closed)
    return prose("{}\n\n{}", first, second)


def _curves(channel: Channel, curve: Curve, form: ClosedForm, stretch: tuple[float, float] | None, unit: str) -> Figure:
    room = room_for(len(channel.classes))
    right = 1.04 * (1 - 1 / room)
    top = 1.1 * math.log(room)
    under = [style.label(0, 0, "Impossible", "shannon")]
    if stretch:
        error = np.union1d(np.linspace(*stretch, 40), np.clip([form.error_min - 1e-9, form.error_min], *stretch))
        low = np.interp(error, curve.error, curve.rate)
        high = np.clip(form.rate(error), low, max(curve.rate[0], form.information))
        under.append(style.band(error, in_unit(low, unit), in_unit(high, unit), "crossing", 0.16))
        under.append(
            style.label(right, in_unit(top, unit), "Orange: the closed form is too high", "crossing", "top left")
        )
    lines = curves.channel_lines(channel, curve, form)
    return curves.curves_figure(lines, SHARE, unit, (right, top), labelled=True, under=under, height=HEIGHT)


def _numbers(channel: Channel, form: ClosedForm, unit: str) -> Columns:
    nats = {
        "H(class)": channel.class_entropy,
        "I(X; class)": channel.information,
        "H(class | X)": channel.equivocation,
    }
    errors = {
        "Bayes error (the floor)": channel.bayes_error,
        "Fano's floor": fano_floor(channel.equivocation, len(channel.classes)),
        "Error of guessing": channel.chance_error,
        "The paper's ε_min, as the root": form.root,
        "Its estimate (11)": form.estimate_11,
        "Its estimate (12), for equal priors": form.estimate_12,
        "The paper's ε_max": form.error_max,
    }
    values = [f"{in_unit(value, unit):z.4f} {unit}" for value in nats.values()]
    return {"Quantity": [*nats, *errors], "Value": values + [f"{100 * value:z.2f} %" for value in errors.values()]}


def _reading(channel: Channel, form: ClosedForm, error: float, unit: str) -> Columns:
    rates = {
        "Exact curve": channel.rate(error),
        "Closed form": form.rate(error),
        "Shannon's bound": shannon_bound(error, channel.prior),
    }
    values = [f"{in_unit(rate, unit):.4f} {unit}" if rate < np.inf else "out of reach" for rate in rates.values()]
    return {"Curve": list(rates), f"Information needed to err {percent(error)}": values}
