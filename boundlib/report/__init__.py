"""A study as something to send on: one HTML file that needs no network, a folder of CSV files, text, or JSON."""

import os
from pathlib import Path

import jinja2
from markupsafe import Markup

from boundlib.answers.code import listed
from boundlib.answers.judge import Classifiers, Judge
from boundlib.answers.purchases import Costs
from boundlib.answers.verdict import size, task
from boundlib.data.dataset import Progress
from boundlib.data.saving import check_report_target, check_target, write_whole
from boundlib.plots.assets import STYLESHEET, plotly_script
from boundlib.plots.export import to_csv
from boundlib.plots.scales import Scale
from boundlib.plots.style import CONFIG
from boundlib.plots.view import notes_html, paragraphs_html
from boundlib.report.brief import summary, summary_text
from boundlib.report.contents import chapters, reproduction, settings
from boundlib.study.study import Study

__all__ = ["report_html", "summary", "summary_text", "write_report", "write_tables"]


def report_html(
    study: Study,
    classifiers: Classifiers = None,
    unit: str = "bits",
    progress: Progress | None = None,
    *,
    by: str | None = None,
    costs: Costs = None,
) -> str:
    """Any questions, the verdict, the sections, the method and the settings, with plotly.js and every number inside."""
    judge = Judge(classifiers)
    found = chapters(study, judge, unit, by, costs, progress)
    blocks = {chapter.key: chapter.blocks() for chapter in found}
    exports = {
        name: {"csv": None if block.table is None else to_csv(block.table), "figure": block.figure}
        for each in blocks.values()
        for name, (block, _) in each.items()
    }
    pages = jinja2.Environment(loader=jinja2.PackageLoader("boundlib.report", "web"), autoescape=True, trim_blocks=True)
    pages.filters |= {"paragraphs": paragraphs_html, "notes": notes_html}
    return pages.get_template("report.html").render(
        study=study,
        scale=Scale.of(study),
        size=size(study),
        task=task(study),
        listed=listed,
        chapters=found,
        blocks=blocks,
        data={"config": CONFIG, "exports": exports},
        settings=settings(study),
        code=reproduction(study, judge, unit=unit, by=by, costs=costs),
        style=Markup(STYLESHEET.read_text(encoding="utf-8")),
        plotly=Markup(plotly_script().read_text(encoding="utf-8")),
    )


def write_report(
    study: Study,
    path: str | os.PathLike,
    classifiers: Classifiers = None,
    unit: str = "bits",
    progress: Progress | None = None,
    *,
    by: str | None = None,
    costs: Costs = None,
) -> Path:
    """Write `report_html` to a file: never over one that the study was read from, and whole or not at all."""
    target = Path(path).expanduser()
    check_report_target(target, _inputs(study, classifiers))
    write_whole(target, report_html(study, classifiers, unit, progress, by=by, costs=costs).encode(errors="replace"))
    return target


def write_tables(
    study: Study,
    folder: str | os.PathLike,
    classifiers: Classifiers = None,
    unit: str = "bits",
    progress: Progress | None = None,
    inputs: tuple[str, ...] = (),
    *,
    by: str | None = None,
    costs: Costs = None,
) -> list[Path]:
    """Write the results behind each of the report's tables and figures as CSV.

    Parameters
    ----------
    study : Study
    folder : path
        Made if need be. No file that the study was read from is overwritten, nor any of the `inputs`.
    classifiers, by, costs
        As for `summary`.
    unit : {"bits", "nats"}
    progress : callable, optional

    Returns
    -------
    list of Path
        Each heading names its column's unit, and an interval's ends have columns of their own.

    Examples
    --------
    >>> import tempfile
    >>> import boundlib as bl
    >>> from boundlib.report import write_tables
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_tables(bl.analyze(bl.example("iris")), folder)[0].name
    'verdict-sources.csv'
    """
    target = Path(folder).expanduser()
    inputs += _inputs(study, classifiers)
    check_target(target, inputs, folder=True)
    texts = {
        target / f"{name}.csv": to_csv(block.table)
        for chapter in chapters(study, Judge(classifiers), unit, by, costs, progress)
        for name, (block, _) in chapter.blocks().items()
        if block.table is not None
    }
    target.mkdir(exist_ok=True)
    for path in texts:
        check_target(path, inputs)
    for path, text in texts.items():
        write_whole(path, text.encode("utf-8-sig", "replace"))  # the mark tells Excel that it is UTF-8
    return list(texts)


def _inputs(study: Study, classifiers: Classifiers) -> tuple[str, ...]:
    return (*getattr(study.data, "files", ()), *getattr(classifiers, "files", ()))
