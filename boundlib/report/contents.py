"""What a report holds: the dashboard's own views, and the settings that reproduce them."""

import re
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from platform import python_version
from typing import NamedTuple

from boundlib import __version__
from boundlib.answers.caches import curve_of
from boundlib.answers.code import applied, classifiers_line, script
from boundlib.answers.companions import companions_view
from boundlib.answers.ensemble import ensemble_view
from boundlib.answers.judge import Judge
from boundlib.answers.labels import labels_view
from boundlib.answers.purchases import Costs, purchases_view
from boundlib.answers.ready import BEST
from boundlib.answers.redundancy import own_titles, redundancy_view
from boundlib.answers.sources import sources_view
from boundlib.answers.subgroups import subgroups_view
from boundlib.answers.theory import WHY_ABOVE
from boundlib.answers.verdict import judged_view
from boundlib.data.dataset import Progress
from boundlib.errors import InputError
from boundlib.plots.curves import channel_lines, curves_figure
from boundlib.plots.names import source_sets
from boundlib.plots.scales import Scale
from boundlib.plots.style import amount
from boundlib.plots.view import Block, View, prose, strong
from boundlib.study.study import Study
from boundlib.workers import part_of, silent

ROWS_SHOWN = 12
"""Of a table after the verdict's. Its CSV has them all."""


class Chapter(NamedTuple):
    """One section of a report. Its key names its anchor and its files."""

    key: str
    title: str
    view: View

    def blocks(self) -> dict[str, tuple[Block, bool]]:
        """Its figures, tables and texts by file name, each with whether it is folded away."""
        found: dict[str, tuple[Block, bool]] = {}
        for part in "figures", "tables", "details":
            for block in self.view.blocks(part, 100 if self.key == "verdict" else ROWS_SHOWN):
                name = re.sub(r"[^a-z0-9]+", "-", f"{self.key} {block.heading}".lower())[:80].strip("-")
                found[name] = block, part == "details"
        return found


def chapters(
    study: Study, judge: Judge, unit: str, by: str | None, costs: Costs, progress: Progress | None
) -> list[Chapter]:
    """The verdict, the decisions, then the sections. One that this kind of data cannot answer says why."""
    progress = progress or silent
    progress(0, "Writing the report")
    done = [
        Chapter("verdict", "Verdict", judged_view(study, judge, unit)),
        Chapter("purchases", "What to buy", purchases_view(study, costs, part_of(progress, 0, 0.1))),
        Chapter("subgroups", "Where the floor is highest", subgroups_view(study, judge, by)),
    ]
    focus = next(iter(own_titles(judge.ranked(study))), None if study.data.labels is None else BEST)
    plan: list[tuple[str, str, Callable[..., View]]] = [
        ("labels", "Wrong labels", lambda progress: labels_view(study)),
        ("theory", "Theory check", lambda progress: _theory_view(study, unit)),
        ("sources", "Per-source bounds", partial(sources_view, study, [*source_sets(study.names)][-1], unit=unit)),
        ("ensemble", "Ensemble gain", partial(ensemble_view, study, order="best", costs=costs, unit=unit)),
        ("redundancy", "Redundancy", partial(redundancy_view, study, judge, classifier=focus, unit=unit)),
        ("problem", "What kind of problem this is", partial(companions_view, study)),
    ]
    for place, (key, title, draw) in enumerate(plan, 1):
        step = part_of(progress, place / (len(plan) + 1), (place + 1) / (len(plan) + 1))
        step(0, f"Writing the report: {title}")
        try:
            view = draw(progress=step)
        except InputError as error:
            view = View(f"This does not apply here: {error}.")
        done.append(Chapter(key, title, view))
    return done


def _theory_view(study: Study, unit: str) -> View:
    channel = study.channel()
    scale = Scale.of(study)
    answer = prose(
        "The data carries about {} of the {} that name the class.\n\nThe {} is the least information that decisions "
        "must carry for each {}; it begins at the floor. {}",
        strong(amount(study.information().value, unit)),
        amount(channel.class_entropy, unit),
        strong("exact curve", "exact"),
        scale.noun,
        WHY_ABOVE,
    )
    notes = []
    if channel.loss is None:
        bounds = strong("Shannon's bound", "shannon"), strong("closed form", "closed")
        answer += prose(" {} always lies under it. The {} is there to compare, and is no guaranteed bound.", *bounds)
        notes = [channel.closed_form().note]
    figure = curves_figure(channel_lines(channel, curve_of(study, study.names)), scale, unit)
    return View(answer, {f"Information against {scale.noun}, with every source": figure}, notes=[*filter(None, notes)])


def settings(study: Study) -> dict[str, str]:
    """What was analysed, and with which options, seed and versions."""
    read = getattr(study.data, "options", {})
    options = {name: read[name] for name in ("label", "group", "key") if name in read} | study.options
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scikit-learn", "numba", "pandas"))
    return {
        "Data": f"{study.data.name}. {study.data.credit}".strip(" ."),
        **{name.replace("_", " ").capitalize(): str(value) for name, value in options.items()},
        "Seed": str(study.seed),
        "Version": f"boundlib {__version__}, with Python {python_version()}, {libraries}",
    }


def reproduction(study: Study, judge: Judge, **options: object) -> str:
    """The Python that writes this report again. Files go by name alone, as a path may say more than its owner likes."""
    lines = [classifiers_line(judge.given, bare=True)] if judge.given else []
    given = "'report.html', classifiers=classifiers" if judge.given else "'report.html'"
    lines.append(applied("study.report", given, **{name: value for name, value in options.items() if value}))
    return script(study, "", lines, bare=True)
