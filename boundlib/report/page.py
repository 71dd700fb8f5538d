"""The report as one HTML file that needs no network, and its numbers as CSV files."""

import os
import re
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from boundlib.data.dataset import Progress
from boundlib.data.labels import quoted
from boundlib.data.saving import check_report_target, check_target, write_whole
from boundlib.data.tables import unique_names
from boundlib.plots.assets import STYLESHEET, plotly_script
from boundlib.plots.export import to_csv
from boundlib.plots.style import CONFIG, Figure, percent
from boundlib.plots.view import notes_html, paragraphs_html, table_html
from boundlib.report.contents import Chapter, chapters, reproduction, settings
from boundlib.report.verdict import Classifiers, size
from boundlib.study.study import Study

ROWS_SHOWN = 12
"""Of a table in a section. Its CSV has them all."""


def report_html(
    study: Study, classifiers: Classifiers = None, unit: str = "bits", progress: Progress | None = None
) -> str:
    """The verdict, the sections, the notes, the method and the settings, with plotly.js and every number inside."""
    found = chapters(study, classifiers, unit, progress)
    blocks = {chapter.key: _blocks(chapter, study) for chapter in found}
    exports = {block["name"]: block["export"] for each in blocks.values() for block in each if block["export"]}
    pages = jinja2.Environment(loader=jinja2.PackageLoader("boundlib.report", "web"), autoescape=True, trim_blocks=True)
    pages.filters |= {"paragraphs": paragraphs_html, "notes": notes_html, "percent": percent}
    return pages.get_template("report.html").render(
        study=study,
        size=size(study),
        classes=quoted(study.classes, 12),
        chapters=found,
        blocks=blocks,
        data={"config": CONFIG, "exports": exports},
        settings=settings(study),
        code=reproduction(study, classifiers, unit),
        style=Markup(STYLESHEET.read_text(encoding="utf-8")),
        plotly=Markup(plotly_script().read_text(encoding="utf-8")),
    )


def write_report(
    study: Study,
    path: str | os.PathLike,
    classifiers: Classifiers = None,
    unit: str = "bits",
    progress: Progress | None = None,
) -> Path:
    """Write `report_html` to a file: never over one that the study was read from, and whole or not at all."""
    target = Path(path).expanduser()
    check_report_target(target, getattr(study.data, "files", ()))
    write_whole(target, report_html(study, classifiers, unit, progress).encode(errors="replace"))
    return target


def write_tables(
    study: Study,
    folder: str | os.PathLike,
    classifiers: Classifiers = None,
    unit: str = "bits",
    progress: Progress | None = None,
    inputs: tuple[str, ...] = (),
) -> list[Path]:
    """Write each of the report's tables and figures as CSV, over none of the study's files or of the `inputs`."""
    target, inputs = Path(folder).expanduser(), (*inputs, *getattr(study.data, "files", ()))
    check_target(target, inputs, folder=True)
    blocks = [block for chapter in chapters(study, classifiers, unit, progress) for block in _blocks(chapter, study)]
    texts = {target / f"{block['name']}.csv": block["export"]["csv"] for block in blocks if block["export"]}
    target.mkdir(exist_ok=True)
    for path in texts:
        check_target(path, inputs)
    for path, text in texts.items():
        write_whole(path, text.encode("utf-8-sig", "replace"))  # the mark tells Excel that it is UTF-8
    return list(texts)


def _blocks(chapter: Chapter, study: Study) -> list[dict[str, Any]]:
    """A view's figures, tables and texts, each with a file name and what its buttons save. Details' texts fold away."""
    view = chapter.view
    contents = {**view.figures, **view.tables, **view.details}
    slugs = [re.sub(r"[^a-z0-9]+", "-", f"{chapter.key} {heading}".lower())[:80].strip("-") for heading in contents]
    blocks = []
    for name, (heading, content) in zip(unique_names(slugs)[0], contents.items(), strict=True):
        block = {"name": name, "heading": heading, "folded": heading in view.details, "export": None}
        if isinstance(content, Figure):
            wide = content["layout"].get("meta", {}).get("wide")
            block |= {"figure": True, "wide": wide, "export": {"csv": to_csv(content), "figure": content}}
        elif isinstance(content, str):
            block |= {"html": paragraphs_html(content)}
        elif chapter.key == "verdict":  # shown in words and in full, but saved as numbers where it can be
            numbers = study.table() if heading == "Sources" else content
            block |= {"html": table_html(content, 100), "export": {"csv": to_csv(numbers)}}
        else:
            block |= {"html": table_html(content, ROWS_SHOWN), "export": {"csv": to_csv(content)}}
        blocks.append(block)
    return blocks
