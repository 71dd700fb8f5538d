"""What a report holds: the dashboard's own views, and the settings that reproduce them."""

from collections.abc import Callable
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from platform import python_version
from typing import NamedTuple

from boundlib import __version__
from boundlib.data.dataset import Progress
from boundlib.plots.companions import companions_view
from boundlib.plots.curves import channel_figure
from boundlib.plots.ensemble import ensemble_view
from boundlib.plots.redundancy import redundancy_view
from boundlib.plots.sources import sources_view
from boundlib.plots.style import amount, percent
from boundlib.plots.view import View, prose, strong
from boundlib.report.verdict import Classifiers, verdict_view
from boundlib.study.study import Study


class Chapter(NamedTuple):
    """One section of a report. Its key names its anchor and its files."""

    key: str
    title: str
    view: View


def chapters(study: Study, classifiers: Classifiers, unit: str, progress: Progress | None) -> list[Chapter]:
    """The verdict, then the sections. One that this kind of data cannot answer says why."""
    plan: list[tuple[str, str, Callable[[Progress], View]]] = [
        ("theory", "Theory check", lambda _: _theory_view(study, unit)),
        ("sources", "Per-source bounds", lambda step: sources_view(study, unit=unit, progress=step)),
        ("ensemble", "Ensemble gain", lambda step: ensemble_view(study, unit=unit, progress=step)),
        ("redundancy", "Redundancy", lambda step: redundancy_view(study, classifiers, unit=unit, progress=step)),
        ("problem", "What kind of problem this is", lambda step: companions_view(study, progress=step)),
    ]
    done = [Chapter("verdict", "Verdict", verdict_view(study, classifiers, unit))]
    for place, (key, title, draw) in enumerate(plan):

        def step(share: float, _text: str, place: int = place, title: str = title) -> None:
            if progress:
                progress((place + share) / len(plan), f"Writing the report: {title}")

        step(0, "")
        try:
            view = draw(step)
        except ValueError as error:
            view = View(f"This does not apply here: {error}.")
        done.append(Chapter(key, title, replace(view, notes=[note for note in view.notes if note not in study.notes])))
    return done


def _theory_view(study: Study, unit: str) -> View:
    channel = study.channel()
    form = channel.closed_form()
    answer = prose(
        "The data carries about {} of the {} that name the class. Always guessing the commonest class errs {}.\n\n"
        "The {} is the least information that decisions must carry to err no more than a given share of the time; "
        "it begins at the floor. {} always lies under it. The {} is there to compare, and is no guaranteed bound.",
        strong(amount(study.information().value, unit)),
        amount(channel.class_entropy, unit),
        percent(channel.chance_error),
        *(strong("exact curve", "exact"), strong("Shannon's bound", "shannon"), strong("closed form", "closed")),
    )
    figures = {"Information against error, with every source": channel_figure(channel, unit, form)}
    return View(answer, figures, notes=[form.note] if form.note else [])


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
