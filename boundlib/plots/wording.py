"""How the views of a study write names, intervals, tables and the code that reproduces them."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from boundlib.data.labels import quoted
from boundlib.errors import InputError
from boundlib.estimator.estimate import Estimate
from boundlib.plots.style import Concept, in_unit, percent
from boundlib.plots.view import View, prose, strong
from boundlib.study.study import Study
from boundlib.study.subsets import Names

TOGETHER = "all together"


def first_source(study: Study) -> str:
    """The one to show unasked: the first that says anything about the class."""
    return next((name for name in study.names if study.information(name).value > 0), study.names[0])


def source_sets(study: Study) -> dict[str, Names]:
    """Each source under its name, and then all of them together."""
    singles: dict[str, Names] = {name: (name,) for name in study.names}
    return singles | ({TOGETHER: study.names} if len(singles) > 1 and TOGETHER not in singles else {})


def chosen_set(study: Study, source: str) -> Names:
    sets = {TOGETHER: study.names} | source_sets(study)
    if source not in sets:
        raise InputError(f"there is no source called {source!r}; choose among {quoted(source_sets(study))}")
    return sets[source]


def concept_of(study: Study, names: Names) -> Concept:
    """A source keeps its colour in every section."""
    return study.names.index(names[0]) if len(names) == 1 else "together"


def true_floor(study: Study, names: Names) -> float | None:
    return study.data.true_floors.get(frozenset(names))


def short(name: object, most: int = 22) -> str:
    """A name that fits beside a mark. It loses its middle, as names often differ only at the end."""
    text = " ".join(str(name).split())
    return text if len(text) <= most else f"{text[: most - most // 3 - 1]}…{text[-(most // 3) :]}"


def ticks(names: Iterable[object], most: int = 22) -> list[str]:
    """Short names that still differ, so that an axis never merges two. Each keeps its start, if that is enough."""
    texts = [" ".join(str(name).split()) for name in names]
    starts = [text if len(text) <= most else f"{text[: most - 1].rstrip(' _-(')}…" for text in texts]
    found: list[str] = []
    for place, (whole, start) in enumerate(zip(texts, starts, strict=True)):
        text = start if starts.count(start) == 1 else short(whole, most)
        found.append(f"{text} ({place + 1})" if text in found else text)
    return found


def subject(study: Study, names: Names) -> str:
    """The sources in a sentence: "pixels alone", "bill and body", "all 6 sources"."""
    if len(study.names) == 1:
        return "this data"
    if names == study.names:
        return strong("both sources" if len(names) == 2 else f"all {len(names)} sources", "together")
    if len(names) > 3:
        return strong(f"these {len(names)} sources", "together")
    *first, last = (strong(short(name, 40), concept_of(study, (name,))) for name in names)
    return prose("{} and {}", prose(", ").join(first), last) if first else prose("{} alone", last)


def span(estimate: Estimate, unit: str = "bits") -> str:
    """The interval alone: "0.6–1.8 %" or "1.20–1.31 bits"."""
    if estimate.unit == "nats":
        return f"{in_unit(estimate.low, unit):z.2f}–{in_unit(estimate.high, unit):z.2f}\u00a0{unit}"
    return f"{percent(estimate.low)[:-2]}–{percent(estimate.high)}"


def unavoidable(floor: Estimate, concept: Concept, truth: float | None) -> str:
    """The floor in a sentence. It is a share of the objects, and must not read as a share of the errors."""
    known = "" if truth is None else f"; truly {percent(truth)}"
    return prose(
        "an error of about {} is unavoidable ({}{})", strong(percent(floor.value), concept), span(floor), known
    )


def with_span(estimate: Estimate, unit: str = "bits") -> str:
    """For a table whose heading names the unit: "1.2 (0.6–1.8)"."""
    value = f"{in_unit(estimate.value, unit):z.2f}" if estimate.unit == "nats" else percent(estimate.value)[:-2]
    return f"{value} ({span(estimate, unit).split()[0]})"


def in_per_cent(table: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """A study's table for reading: those columns in per cent, and headings with a capital."""
    shown = table.assign(**{column: (100 * table[column].astype(float)).round(2) for column in columns})
    shown = shown.rename(columns=lambda column: column.capitalize() + " (%)" * (column in columns))
    return shown.rename_axis(table.index.name and table.index.name.capitalize())


def call(function: str, *arguments: object, **keywords: object) -> str:
    written = [*map(repr, arguments), *(f"{name}={value!r}" for name, value in keywords.items())]
    return f"{function}({', '.join(written)})"


def script(
    study: Study,
    example: str,
    lines: Sequence[str],
    view: Callable[..., View],
    settings: Mapping[str, Any],
    *given: str,
) -> str:
    """Code that makes the study, runs `lines`, and calls the view with the settings that differ from its defaults."""
    data, defaults = study.data, inspect.signature(view).parameters
    seed = f", seed={study.seed}" if study.seed else ""
    opening = "# `study` is the result of your own bl.analyze(sources, labels)."
    if example:
        opening = f"study = bl.analyze(bl.example({example!r}){seed})"
    elif files := getattr(data, "files", ()):
        loading = call("bl.load", files[0] if len(files) == 1 else list(files), **getattr(data, "options", {}))
        opening = f"study = bl.analyze({loading}{seed})"
    moved = [f"{name}={value!r}" for name, value in settings.items() if value != defaults[name].default]
    lines = [line for each in lines for line in each.split("\n")]
    imports = ["import boundlib as bl", f"from {view.__module__} import {view.__name__}"]
    imports += [line for line in lines if line.startswith(("from ", "import "))]
    lines = [line for line in lines if line not in imports]
    return "\n".join([*imports, "", opening, *lines, f"{view.__name__}({', '.join(['study', *given, *moved])})"])
