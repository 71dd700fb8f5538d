"""How the answers write sources, floors and a study's tables."""

import pandas as pd

from boundlib.data.labels import quoted
from boundlib.errors import InputError
from boundlib.plots.names import TOGETHER, Names, concept_of, short, source_sets
from boundlib.plots.scales import SHARE, Scale
from boundlib.plots.sources import true_floor
from boundlib.plots.style import Columns, Concept, Json
from boundlib.plots.view import columns_of, prose, strong
from boundlib.study.study import Study
from boundlib.study.verdict import Verdict


def chosen_set(study: Study, source: str) -> Names:
    sets = {TOGETHER: study.names} | source_sets(study.names)
    if source not in sets:
        raise InputError(f"there is no source called {source!r}; choose among {quoted(source_sets(study.names))}")
    return sets[source]


def widest(study: Study) -> Names:
    """The sources that one classifier can see: all, or the first where they share no rows."""
    return study.names if study.paired else study.names[:1]


def best_first(study: Study, names: Names) -> list[str]:
    return sorted(names, key=lambda name: (study.floor(name).value, -study.information(name).value))


def subject(study: Study, names: Names) -> str:
    """The sources in a sentence: "pixels alone", "bill and body", "all 6 sources"."""
    if len(study.names) == 1:
        return "this data"
    if names == study.names:
        return strong("both sources" if len(names) == 2 else f"all {len(names)} sources", "together")
    if len(names) > 3:
        return strong(f"these {len(names)} sources", "together")
    *first, last = (strong(short(name, 40), concept_of(study.names, (name,))) for name in names)
    return prose("{} and {}", prose(", ").join(first), last) if first else prose("{} alone", last)


def floor_clause(study: Study, names: Names, concept: Concept, doubted: bool = False) -> str:
    """The floor, worded as surely as its verdict allows. One that may be zero, or is `doubted`, is not unavoidable."""
    scale = Scale.of(study)
    floor = study.floor(*names)
    truth = true_floor(study, names)
    templates = {
        "unproven": "the least {noun} is at most {high} (no lower end is shown{known})",
        "question": "the least {noun} lies within {bold_span} (a question about the data is open{known})",
    }
    if floor.low > 0 and not doubted:
        templates["data"] = "{article} {noun} of about {value} is unavoidable ({span}{known})"
    return prose(
        templates.get(study.verdict(*names).kind, "the least {noun} is estimated at {value} ({span}{known})"),
        article="an" if scale.noun == "error" else "a",
        noun=scale.noun,
        value=strong(scale.text(floor.value), concept),
        high=strong(scale.text(floor.high), concept),
        span=scale.span(floor),
        bold_span=strong(scale.span(floor), concept),
        known="" if truth is None else f"; truly {scale.text(truth)}",
    )


def guessing(study: Study) -> str:
    """What ignoring the data gives, as a clause."""
    scale = Scale.of(study)
    who = "always guessing the commonest class" if study.measure.plain else "the best fixed guess"
    return f"{who} {scale.makes(scale.text(study.chance_error))}"


def steps_text(verdict: Verdict) -> Json:
    """For a view's details."""
    steps = [f"{place}. {step.text}" for place, step in enumerate(verdict.steps, 1)]
    return {"What to do next, best first": "\n\n".join(steps)} if steps else {}


def titled(table: pd.DataFrame, **scales: Scale) -> Columns:
    """A study's table for reading. Headings get a capital, and shares are in per cent, unless they have `scales`."""
    shown: Json = {}
    for heading, column in columns_of(table):
        if heading in ("prior", "floor", "error") or heading.startswith(("chance of", "share of")):
            shown |= scales.get(heading, SHARE).column(heading.capitalize(), column)
        else:
            shown[heading.capitalize()] = column
    return shown
