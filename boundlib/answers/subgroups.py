"""Subgroups: where in the data the floor is highest, and where a classifier is furthest from it."""

from collections.abc import Hashable

import pandas as pd

from boundlib.answers.caches import remembered
from boundlib.answers.code import classifiers_line, script
from boundlib.answers.judge import Classifiers, Judge
from boundlib.data.dataset import Progress
from boundlib.data.labels import counted
from boundlib.plots.names import short
from boundlib.plots.scales import Scale, estimates
from boundlib.plots.style import Columns
from boundlib.plots.subgroup_floors import subgroups_figure, subgroups_table
from boundlib.plots.view import View, prose, strong
from boundlib.study.study import Study
from boundlib.workers import silent

_UNASKED = (None, "")
_MOST_COLUMNS = 60
_FEWEST_COLUMNS = 8
_CELLS = 4_000_000
"""Unasked, as many columns are tried as make this many cells, within those limits."""
_NO_COLUMNS = (
    "No column parts the rows into a few large subgroups. Give one, such as a site or a country, with the data."
)


def has_rows(study: Study) -> bool:
    """Whether there is one set of rows, with labels, to look into."""
    return study.paired and study.data.labels is not None


@remembered(1)
def highest_floors(study: Study, *, progress: Progress = silent) -> pd.DataFrame:
    """Each column's subgroup with the highest floor; first, the one that stands most clearly above its column's lowest.

    A column that the user ignores is not tried: it is often a leak, whose subgroups only restate the label.
    """
    most = min(max(_CELLS // study.rows, _FEWEST_COLUMNS), _MOST_COLUMNS)
    ignored = {*study.data.ignore, *getattr(study.data, "ignored", ())}
    columns = [each for each in study.subgroups() if each not in ignored][:most] if has_rows(study) else []
    tops = {}
    for place, column in enumerate(columns):
        progress(place / len(columns), "Trying each column")
        found = study.floors_by(column).query("not `too small`")
        if len(found) > 1:
            tops[column] = found.assign(apart=_apart(found)).reset_index().iloc[0]
    return pd.DataFrame(tops).T.sort_values("apart", ascending=False, kind="stable") if tops else pd.DataFrame()


def _apart(large: pd.DataFrame) -> float:
    """How far the highest floor is from the lowest. Past 1, their intervals do not overlap."""
    top, *_, bottom = estimates(large, "floor")
    return (top.value - bottom.value) / (top.value - top.low + bottom.high - bottom.value or 1)


def chosen_column(study: Study, by: Hashable) -> Hashable:
    """The column asked for, which may be called 0; or else the first of `highest_floors`, if there is any."""
    return next(iter(highest_floors(study).index), None) if by in _UNASKED else by


def subgroups_view(
    study: Study,
    classifiers: Classifiers | Judge = None,
    by: str | None = None,
    example: str = "",
    progress: Progress = silent,
) -> View:
    """The floor for each value of the column `by`: by default, the one whose subgroups differ most clearly.

    The best of your `classifiers` is set against each floor.
    """
    judge = Judge.of(classifiers)
    tops = highest_floors(study, progress=progress)
    if (column := chosen_column(study, by)) is None:
        return View(_NO_COLUMNS)
    name, result = next(iter(judge.ranked(study).items()), (None, None))
    found = study.floors_by(column, classifier=result)
    figure = subgroups_figure(study, found)
    answer = _answer(study, column, found[~found["too small"]], name)
    if by in _UNASKED and tops["apart"].iloc[0] <= 1:
        answer = f"No subgroup has a clearly higher floor than another, in the {counted(len(tops), 'column')} tried."
    elif by in _UNASKED and len(tops) > 1:
        answer += f"\n\nOf the {len(tops)} columns tried, this one's subgroups differ most clearly."
    own = f", classifier=classifiers[{name!r}]" if result else ""
    lines = [classifiers_line(judge.given)] if result else []
    lines += [f"print(study.floors_by({column!r}{own}))", f"bl.plots.subgroups(study, {column!r}{own})"]
    return View(
        answer,
        figures={f"The floor by {short(column, 40)}": figure} if figure else {},
        details={"Every subgroup, with 95 % intervals": subgroups_table(study, found)},
        tables={"The hardest subgroup of each column": _tops_table(study, tops)} if len(tops) > 1 else {},
        code=script(study, example, lines),
    )


def _answer(study: Study, column: Hashable, large: pd.DataFrame, classifier: str | None) -> str:
    if len(large) < 2:
        return prose("{} makes fewer than two subgroups that are large enough to compare.", short(column, 40))
    scale = Scale.of(study)
    floors = estimates(large, "floor")
    answer = prose(
        "The floor is highest where {} is {}: {} ({}), against {} in all the rows, and {} where it is {}.",
        strong(short(column, 40)),
        strong(short(large.index[0], 40)),
        strong(scale.text(floors[0].value), "exact"),
        scale.span(floors[0]),
        scale.text(study.floor().value),
        scale.text(floors[-1].value),
        short(large.index[-1], 40),
    )
    if _apart(large) <= 1:
        answer += " The intervals overlap, so the subgroups may not differ."
    if classifier is not None and (large["excess low"] > 0).any():
        worst = large["excess"].idxmax()
        excess = strong(scale.gap(large["excess"][worst]), "classifier")
        answer += prose(" {} is furthest from the floor where it is {}, by {}.", classifier, short(worst, 40), excess)
    return answer


def _tops_table(study: Study, tops: pd.DataFrame) -> Columns:
    table = {"Column": list(tops.index), "Subgroup": list(tops["subgroup"]), "Rows": list(tops["rows"])}
    return table | Scale.of(study).column("Floor", estimates(tops, "floor"))
