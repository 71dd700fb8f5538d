"""The verdict and the few numbers behind it, the same on a page, in a terminal and as JSON."""

import textwrap
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from boundlib import __version__
from boundlib.data.labels import counted, quoted
from boundlib.estimator.estimate import Estimate
from boundlib.plots.style import amount, percent
from boundlib.plots.view import View, prose, strong
from boundlib.plots.wording import source_sets, with_span
from boundlib.study.redundancy import Redundancy
from boundlib.study.study import Study
from boundlib.study.verdict import Verdict

Classifiers = Mapping[str, Any] | None


def judged_on(study: Study) -> tuple[str, ...]:
    """The sources that a classifier is taken to see: all, or the first where they share no rows."""
    return study.names if study.paired else study.names[:1]


def judged(study: Study, classifiers: Classifiers) -> tuple[Verdict, dict[str, Redundancy]]:
    """The verdict, on the best classifier if there are any, and each one's redundancy, best first."""
    results = {
        str(name): study.redundancy(each, sources=judged_on(study)) for name, each in (classifiers or {}).items()
    }
    results = dict(sorted(results.items(), key=lambda item: item[1].error.value))
    return next(iter(results.values())).verdict if results else study.verdict(), results


def groups(study: Study) -> int | None:
    """How many groups were held out whole; None where the rows were not grouped."""
    if not (study.grouped if study.paired else study.data.groups):
        return None
    return sum(int(study.folds(name).units.max()) + 1 for name in (study.names[:1] if study.paired else study.names))


def size(study: Study) -> str:
    """'344 rows in 40 groups, 3 classes, 1 source'."""
    rows = counted(study.rows, "row") + (f" in {counted(count, 'group')}" if (count := groups(study)) else "")
    return f"{rows}, {len(study.classes):,} classes, {counted(len(study.names), 'source')}"


def _guessing(study: Study) -> str:
    return f"Always guessing the commonest class errs {percent(study.chance_error)}."


def verdict_view(study: Study, classifiers: Classifiers = None, unit: str = "bits") -> View:
    """The verdict in words, a row for each source and classifier, and the notes on the data."""
    view = judged_view(study, *judged(study, classifiers), unit)
    answer = prose("{}\n\nFrom {}: {}. {}", view.answer, study.data.name, size(study), _guessing(study))
    return replace(view, answer=answer)


def judged_view(study: Study, verdict: Verdict, results: Mapping[str, Redundancy], unit: str) -> View:
    """The body of `verdict_view`, for classifiers already `judged`."""
    on = prose("\n\nThis is the verdict on {}.", strong(next(iter(results)))) if results else ""
    rows = source_sets(study).items()
    tables = {
        "Sources": {
            "Source": [title for title, _ in rows],
            "Floor (95 %)": [str(study.floor(*names)) for _, names in rows],
            "Pooled model's error": [percent(study.reached(*names).value) for _, names in rows],
            "Information": [amount(study.information(*names).value, unit) for _, names in rows],
        }
    }
    if results:
        tables["Classifiers"] = {
            "Classifier": list(results),
            "Error (95 %)": [str(result.error) for result in results.values()],
            "Over the floor (points)": [with_span(result.excess) for result in results.values()],
            "Of which redundancy (points)": [percent(result.redundancy.value)[:-2] for result in results.values()],
        }
    head, colon, rest = verdict.text.partition(": ")
    answer = prose("{} {}", strong(head + ":"), rest) if colon else prose("{}", verdict.text)
    return View(answer + on, tables=tables, notes=study.notes)


def summary_text(study: Study, classifiers: Classifiers = None, unit: str = "bits") -> str:
    """The verdict view for a terminal."""
    view = judged_view(study, *judged(study, classifiers), unit)
    label = getattr(study.data, "label", None)
    lines = [f"{study.data.name}: {size(study)}"]
    lines += textwrap.wrap(f"Classes{f' of {label!r}' if label else ''}: {quoted(study.classes)}", 100)
    lines += [*_wrapped(_guessing(study)), "", *_wrapped(repr(view))]
    for table in view.tables.values():
        columns = [[heading, *(" ".join(cell.split())[:40] for cell in cells)] for heading, cells in table.items()]
        padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in columns]
        lines += ["", *("   ".join(row).rstrip() for row in zip(*padded, strict=True))]
    notes = [line for note in view.notes for line in _wrapped(note, initial_indent="- ", subsequent_indent="  ")]
    return "\n".join(lines + (["", "Notes", *notes] if notes else []))


def _wrapped(text: str, **indents: Any) -> list[str]:
    """Lines for a terminal, which never part a number from its per cent sign."""
    return [line.replace("\u00a0", " ") for line in textwrap.wrap(text.replace(" %", "\u00a0%"), 100, **indents)]


def summary(study: Study, classifiers: Classifiers = None) -> dict[str, Any]:
    """Plain values for JSON. Errors are shares of one, and information is in nats."""

    def ends(estimate: Estimate) -> dict[str, float]:
        return {"value": estimate.value, "low": estimate.low, "high": estimate.high}

    def figures(*names: str) -> dict[str, Any]:
        return {what: ends(getattr(study, what)(*names)) for what in ("floor", "reached", "information")}

    verdict, results = judged(study, classifiers)
    return {
        "rows": int(study.rows),
        "groups": groups(study),
        "label": getattr(study.data, "label", None),
        "classes": [str(name) for name in study.classes],
        "chance_error": float(study.chance_error),
        **figures(),
        "verdict": asdict(verdict),
        "sources": {name: figures(name) for name in study.names},
        "classifiers": {
            name: {what: ends(getattr(result, what)) for what in ("error", "excess", "coarseness", "redundancy")}
            | {"rate": result.rate, "verdict": asdict(result.verdict)}
            for name, result in results.items()
        },
        "notes": list(study.notes),
        "seed": study.seed,
        "version": __version__,
    }
