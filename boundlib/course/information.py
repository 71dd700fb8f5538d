"""Lesson 2's live figure: three witnesses who give the same information and make different errors."""

import math

import numpy as np

from boundlib.course.lab import lab
from boundlib.dashboard.controls import Slider
from boundlib.dashboard.panel import Panel
from boundlib.plots import style
from boundlib.plots.style import amount, in_unit, percent
from boundlib.plots.view import View, prose, strong
from boundlib.theory.bounds import fano_floor, phi
from boundlib.theory.channel import Channel
from boundlib.theory.textbook import erasure, symmetric

_SIDES = ("bottom right", "middle right", "top left")


def witnesses(suspects: int, told: float) -> dict[str, Channel]:
    """Three channels that each remove the share `told` of the doubt among equally likely suspects."""
    doubt = (1 - told) * math.log(suspects)
    # The lister's lists have the two whole lengths on either side of exp(doubt), mixed to leave just that doubt.
    short = min(int(math.exp(doubt) + 1e-9), suspects - 1)
    longer = float(np.clip((doubt - math.log(short)) / math.log1p(1 / short), 0, 1))
    turns = (np.arange(suspects) - np.arange(suspects)[:, None]) % suspects
    lists = np.vstack([(turns < length) / length for length in (short, short + 1)])
    return {
        "Guesser": symmetric(suspects, float(fano_floor(doubt, suspects))),
        "Shrugger": erasure(suspects, 1 - told),
        "Lister": Channel(lists, np.repeat([1 - longer, longer], suspects)),
    }


def witness_view(suspects: int, told: float, unit: str = "bits") -> View:
    channels, whole = witnesses(suspects, told), math.log(suspects)
    errors = [strong(percent(channel.bayes_error), at) for at, channel in enumerate(channels.values())]
    answer = prose(
        "Each witness gives {} of the {} you need. You accuse the wrong person {} of the time with the guesser, "
        "{} with the shrugger and {} with the lister.",
        strong(amount(told * whole, unit)),
        amount(whole, unit),
        *errors,
    )

    error = (1 - 1 / suspects) * np.linspace(0, 1, 80) ** 2
    fano, lengths = in_unit(phi(error, suspects), unit), np.arange(1, suspects + 1)
    plane = [
        style.band(fano, 0, error, "impossible"),
        style.line(fano, error, "Fano's floor", "shannon"),
        style.line(in_unit(np.log(lengths), unit), 1 - 1 / lengths, "The worst case", "guide"),
        style.label(in_unit(whole, unit), 0.03, "Impossible", "shannon", "top left"),
    ]
    ranked = []
    for at, (name, channel) in enumerate(channels.items()):
        left = in_unit(channel.equivocation, unit)
        plane.append(style.points([left], [channel.bayes_error], name, at, 13, showlegend=False, cliponaxis=False))
        plane.append(style.label(left, channel.bayes_error, f" {name} ", at, _SIDES[at]))
        chances = channel.weights @ -np.sort(-channel.posterior, axis=1)
        ranked.append(style.bars(lengths, chances, name, at))
    ranks = style.name_axis("Place on your list (you accuse the first)")
    return View(
        answer,
        {
            "Where the culprit is on your list": style.figure(ranked, ranks, style.error_axis(1, "Share of cases")),
            "Error against the doubt that is left": style.figure(
                plane, style.rate_axis(unit, 1.02 * whole, "Doubt left"), style.error_axis(1, "Least error")
            ),
        },
        code="import boundlib as bl\nfrom boundlib.course.information import witnesses\n\n"
        f"for name, channel in witnesses({suspects}, {told}).items():\n"
        f"    print(name, channel, bl.fano_floor(channel.equivocation, {suspects}))",
    )


def witness_lab() -> Panel:
    controls = [Slider("suspects", "Suspects", 4, 2, 32), Slider("told", "Doubt removed", 0.5, 0, 1, 0.01, "%")]
    scenarios: dict[str, dict] = {
        "The puzzle": {},
        "Two suspects": {"suspects": 2},
        "A crowd": {"suspects": 32, "told": 0.4},
    }
    return lab("witnesses", witness_view, controls, scenarios)
