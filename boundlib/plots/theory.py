"""The theory check: a textbook channel beside Shannon's bound, the paper's closed form and the exact curve."""

import math
import re

import numpy as np

from boundlib.errors import InputError
from boundlib.plots import curves, style
from boundlib.plots.style import Figure, Json, amount, in_unit, percent
from boundlib.plots.view import View, prose, strong
from boundlib.theory import textbook
from boundlib.theory.bounds import ClosedForm, fano_floor, phi_inverse, shannon_bound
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
_ABOUT = prose(
    "The {} is the least information that a classifier's decisions must carry about the observation to err no more "
    "than a given share of the time. No classifier lies in the grey region. {}\n\n"
    "{} knows only the priors. It is always valid, and loose where there is noise.\n\n"
    "The {} is the formula of Lange, Lange and Paramonov (2021), I − φ(ε − ε_min), as reconstructed from the paper's "
    "text. It is not a guaranteed bound: in the orange stretch it rules out errors that can be reached. "
    "So every verdict here rests on the exact curve.",
    strong("exact curve", "exact"),
    curves.WHY_ABOVE,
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
    written = [len(prior), *arguments, *([f"prior={prior.round(6).tolist()}"] if np.ptp(prior) else [])]
    return View(
        answer=_answer(source, curve, form, stretch, unit),
        figures={
            "What each class looks like": _densities(prior, spread) if channel == "gaussian" else _table(source),
            "Information against error": _curves(source, curve, form, stretch, unit),
        },
        details={
            "The numbers": _numbers(source, form, unit),
            "The three curves at one error": _reading(source, form, error, unit),
            "How to read the curves": _ABOUT,
        },
        notes=[form.note] if form.note else [],
        code="import boundlib as bl\nfrom boundlib.plots.curves import channel_figure\n\n"
        f"channel = bl.{channel}({', '.join(map(str, written))})\n"
        f"form = channel.closed_form({'channel.bayes_error' if start == 'bayes' else ''})\n"
        f"print(channel, form, channel.rate({error}), sep='\\n')  # in nats\n"
        f"channel_figure(channel, {unit!r}, form)",
    )


def _prior(classes: int, imbalance: float, text: str) -> np.ndarray:
    weights = np.geomspace(1, 1 / imbalance, classes)
    if text.strip():
        words = re.split(r"[\s,;:]+", text.strip())
        weights = np.array([float(word) if re.fullmatch(r"\d{0,9}\.?\d{1,9}", word) else 0 for word in words])
        if not (2 <= len(weights) <= MOST_CLASSES and weights.all()):
            raise InputError(f"give 2 to {MOST_CLASSES} positive priors, such as 0.5 0.3 0.2, or empty the box")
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
    floor, closed = strong(percent(channel.bayes_error), "exact"), strong("closed form", "closed")
    first = prose(
        "No classifier can err less than {}. The observation carries {} of the class's {}.",
        floor,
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


def _room(classes: int) -> int:
    """The classes that the axes have room for. They move only when that doubles."""
    return 2 ** math.ceil(math.log2(classes))


def _curves(channel: Channel, curve: Curve, form: ClosedForm, stretch: tuple[float, float] | None, unit: str) -> Figure:
    room = _room(len(channel.classes))
    right, top = 1.04 * (1 - 1 / room), 1.1 * math.log(room)
    traces = curves.channel_traces(channel, curve, form, unit, top)
    words = [style.label(right, in_unit(top, unit), "Orange: the closed form is too high", "crossing", "top left")]
    if stretch:
        error = np.union1d(np.linspace(*stretch, 40), np.clip([form.error_min - 1e-9, form.error_min], *stretch))
        low = np.interp(error, curve.error, curve.rate)
        high = np.clip(form.rate(error), low, max(curve.rate[0], form.information))
        traces.insert(1, style.band(error, in_unit(low, unit), in_unit(high, unit), "crossing", 0.16))

    def label(error: float, nats: float, text: str, concept: str, side: str = "top right") -> Json:
        fits = error < (1 - len(text) / 64) * right  # about 64 letters span the plot
        side = side if fits else side.replace("right", "left")
        return style.label(error, in_unit(nats, unit), text, concept, side)

    middle, lower = 0.55 * form.information, 0.22 * channel.class_entropy
    shannon = phi_inverse(channel.class_entropy - lower, len(channel.classes))
    bounds = [
        label(form.error(middle), middle + top / 70, "Closed form", "closed"),
        label(shannon, lower, "Shannon's bound", "shannon", "bottom left" if shannon > 0.3 * right else "top right"),
    ]
    if form.error_min < form.error_max and form.rate(form.error_max) > _SAME:  # it runs close under the others
        bounds = [
            label(right, 0.6 * top, "Closed form (dashes)", "closed", "top left"),
            label(right, 0.67 * top, "Shannon's bound (dots)", "shannon", "top left"),
        ]
    words = words * bool(stretch) + [
        label(curve.error[0], curve.rate[0] + top / 70, f"Exact curve: floor {percent(channel.bayes_error)}", "exact"),
        *bounds,
        label(0, top / 70, "Impossible", "shannon"),
    ]
    return curves.curve_figure([*traces, _as_one(words)], unit, right, top, height=400, showlegend=False)


def _as_one(labels: list[Json]) -> Json:
    """Labels as a single trace, since plotly's time goes by the number of traces."""
    joined: Json = {key: [each[key][0] for each in labels] for key in ("x", "y", "text")}
    font = labels[0]["textfont"] | {"color": [each["textfont"]["color"] for each in labels]}
    return labels[0] | joined | {"textfont": font, "textposition": [each["textposition"] for each in labels]}


def _densities(prior: np.ndarray, spread: float) -> Figure:
    """Each class's density times its prior, scaled to a peak of one. The Bayes rule errs on the shaded area."""
    count, room = len(prior), max(_room(len(prior)), 4)
    x = np.linspace(-2, room + 1, (40 if room < 9 else 20 if room < 17 else 10) * (room + 3) + 1).round(4)
    heights = prior[:, None] / prior.max() * np.exp(-(((x - np.arange(count)[:, None]) / spread) ** 2) / 2)
    traces = [style.band(x, 0, np.sort(heights, axis=0)[-2].round(4), "exact", 0.22)]
    words = [style.label(x[-1], 1.1, "Shaded: unavoidable errors", "exact", "top left")]
    looks = min(count, 4)  # many classes share a few traces, since plotly's time goes by their number
    for look in range(looks):
        members = range(look, count, looks)
        bells = [np.c_[x, heights[at].round(4)][heights[at] > 1e-3] for at in members]
        xs, ys = np.vstack([part for bell in bells for part in (bell, [np.nan, np.nan])][:-1]).T
        traces.append(style.line(xs, ys, f"Class {look + 1}" + f", {look + 5}, …" * (count > 4), look))
    for at, height in enumerate(heights if count <= 16 else ()):
        words.append(style.label(at, height.max() + 0.015, at + 1, at % looks, "top center"))
    across = style.axis("Observation (steps between class means)", (x[0], x[-1]), showgrid=False)
    up = style.axis("Prior × density (peak = 1)", (0, 1.1))
    return style.figure([*traces, _as_one(words)], across, up, height=400, showlegend=False)


def _table(channel: Channel) -> Figure:
    """P(class, observation) as a heat map."""
    joint, count = channel.posterior.T * channel.weights, len(channel.classes)
    names = [*range(1, count + 1), "blank"]
    seen = names[: joint.shape[1]] if joint.shape[1] >= count else ["blank"]
    words = {"texttemplate": "%{z:.1%}"} if count <= 6 else {}
    hover = "Class %{y} seen as %{x}: %{z:.2%}<extra></extra>"
    cells = style.heatmap(joint, seen, names[:count], zmin=0, zmax=channel.prior.max(), xgap=2, ygap=2, **words)
    x = style.name_axis("Observation (cells: % of all objects)", automargin=False)
    y = style.name_axis("Class", autorange="reversed", automargin=False)
    return style.figure([cells | {"hovertemplate": hover}], x, y, height=400)


def _numbers(channel: Channel, form: ClosedForm, unit: str) -> dict[str, list[str]]:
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


def _reading(channel: Channel, form: ClosedForm, error: float, unit: str) -> dict[str, list[str]]:
    rates = {
        "Exact curve": channel.rate(error),
        "Closed form": form.rate(error),
        "Shannon's bound": shannon_bound(error, channel.prior),
    }
    values = [f"{in_unit(rate, unit):.4f} {unit}" if rate < np.inf else "out of reach" for rate in rates.values()]
    return {"Curve": list(rates), f"Information needed to err {percent(error)}": values}
