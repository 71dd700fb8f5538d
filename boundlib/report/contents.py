"""What a report holds: the dashboard's own views, and the settings that reproduce them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from platform import python_version
from typing import NamedTuple

from boundlib import __version__
from boundlib.data.dataset import Progress
from boundlib.plots.curves import WHY_ABOVE, channel_traces, curve_figure
from boundlib.plots.ensemble import ensemble_view
from boundlib.plots.memory import curve_notes, curve_of
from boundlib.plots.ready import BEST
from boundlib.plots.redundancy import redundancy_view
from boundlib.plots.sources import sources_view
from boundlib.plots.style import amount, percent
from boundlib.plots.view import View, prose, strong
from boundlib.plots.wording import TOGETHER
from boundlib.report.verdict import Classifiers, judged, judged_on, judged_view
from boundlib.study.study import Study
from boundlib.workers import silent, stretch


class Chapter(NamedTuple):
    """One section of a report. Its key names its anchor and its files."""

    key: str
    title: str
    view: View


def chapters(study: Study, classifiers: Classifiers, unit: str, progress: Progress | None) -> list[Chapter]:
    """The verdict, then the sections. One that this kind of data cannot answer says why."""
    from boundlib.plots.companions import companions_view  # slow to import, and a summary does without it

    verdict, results = judged(study, classifiers)
    memory = {(name, judged_on(study)): result for name, result in results.items()}  # so that none is fitted twice
    source = TOGETHER if study.names[1:] else None
    focus = None if classifiers or study.data.labels is None else BEST
    redundancy = partial(redundancy_view, study, classifiers, classifier=focus, unit=unit, memory=memory)
    plan: list[tuple[str, str, Callable[..., View]]] = [
        ("theory", "Theory check", lambda progress: _theory_view(study, unit)),
        ("sources", "Per-source bounds", partial(sources_view, study, source, unit=unit)),
        ("ensemble", "Ensemble gain", partial(ensemble_view, study, order="best", unit=unit)),
        ("redundancy", "Redundancy", redundancy),
        ("problem", "What kind of problem this is", partial(companions_view, study)),
    ]
    done = [Chapter("verdict", "Verdict", judged_view(study, verdict, results, unit))]
    for place, (key, title, draw) in enumerate(plan):
        step = stretch(progress or silent, place / len(plan), (place + 1) / len(plan))
        step(0, f"Writing the report: {title}")
        try:
            view = draw(progress=step)
        except ValueError as error:
            view = View(f"This does not apply here: {error}.")
        details = {heading: each for heading, each in view.details.items() if heading != "Notes on the data"}
        notes = [note for note in view.notes if note not in study.notes]  # those have a place of their own
        done.append(Chapter(key, title, replace(view, details=details, notes=notes)))
    return done


def _theory_view(study: Study, unit: str) -> View:
    channel = study.channel()
    form = channel.closed_form()
    answer = prose(
        "The data carries about {} of the {} that name the class. Always guessing the commonest class errs {}.\n\n"
        "The {} is the least information that decisions must carry to err no more than a given share of the time; "
        "it begins at the floor. {} always lies under it. The {} is there to compare, and is no guaranteed bound."
        "\n\n{}",
        strong(amount(study.information().value, unit)),
        amount(channel.class_entropy, unit),
        percent(study.chance_error),
        *(strong("exact curve", "exact"), strong("Shannon's bound", "shannon"), strong("closed form", "closed")),
        WHY_ABOVE,
    )
    top = 1.08 * channel.class_entropy
    traces = channel_traces(channel, curve_of(study, study.names), form, unit, top)
    figures = {
        "Information against error, with every source": curve_figure(traces, unit, 1.05 * channel.chance_error, top)
    }
    return View(answer, figures, notes=([form.note] if form.note else []) + curve_notes(study))


def settings(study: Study) -> dict[str, str]:
    """What was analysed, and with which seed and versions."""
    options = getattr(study.data, "options", {})
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scikit-learn", "numba", "pandas"))
    return {
        "Data": f"{study.data.name}. {study.data.credit}".strip(" ."),
        **{option.capitalize(): str(options[option]) for option in ("label", "group", "key") if option in options},
        "Seed": str(study.seed),
        "Version": f"boundlib {__version__}, with Python {python_version()}, {libraries}",
    }


def reproduction(study: Study, classifiers: Classifiers, unit: str) -> str:
    """The Python that writes this report again. Files go by name alone, as a path may say more than its owner likes."""
    lines = ["import boundlib as bl", ""]
    if names := [Path(file).name or file for file in getattr(study.data, "files", ())]:
        options = [f"{option}={value!r}" for option, value in getattr(study.data, "options", {}).items()]
        lines.append(f"data = bl.load({', '.join([repr(names if names[1:] else names[0]), *options])})")
        lines.append(f"study = bl.analyze(data, seed={study.seed})")
    else:
        lines.append(f"study = bl.analyze(data, seed={study.seed})  # with your own data, labels and options")
    if classifiers:
        lines.append(f"classifiers = ...  # bl.read_predictions(files, data), or a dict, for {list(classifiers)!r}")
    lines.append(f"study.report('report.html', {'classifiers=classifiers, ' if classifiers else ''}unit={unit!r})")
    return "\n".join(lines)
