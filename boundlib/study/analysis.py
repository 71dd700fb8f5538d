"""The way in: from sources and labels to a study."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike, fspath
from typing import Any

from boundlib.data import limits
from boundlib.data.dataset import Dataset, Progress, Votes
from boundlib.data.frames import in_pandas
from boundlib.data.labels import quoted
from boundlib.errors import InputError, Option
from boundlib.estimator.measure import Measure
from boundlib.features.doubts import RELATIONS
from boundlib.features.embedding import Embedder
from boundlib.features.rows import LabelledRows, check_order
from boundlib.study.paired import PairedStudy
from boundlib.study.questions import fit_readings
from boundlib.study.study import Study
from boundlib.study.unpaired import UnpairedStudy, split_by_source
from boundlib.study.voted import VotedStudy
from boundlib.theory.checks import whole_number
from boundlib.workers import part_of, silent


def analyze(
    sources: Any,
    labels: Any = None,
    groups: Any = None,
    seed: int = 0,
    *,
    estimators: Mapping[str, Any] | Sequence[Any] | None = None,
    keep: Sequence[Any] | str = (),
    ignore: Sequence[Any] | str = (),
    rows_are: str | None = None,
    embed: bool | str | PathLike = False,
    loss: Any = None,
    prior: Any = None,
    progress: Progress | None = None,
) -> Study:
    """Estimate the Bayes error, for each source of data and for the sources together.

    Parameters
    ----------
    sources : array, DataFrame, sparse matrix, pictures, Votes, Distances, a dict of those by name, or Dataset
        What is known of each row. A `Dataset` brings its own labels.
    labels : array-like, optional
        Each row's class. A dict by source, where the sources share classes but not rows.
    groups : array-like or str, optional
        Each row's patient, writer or site, or the name of that column. A group is held out whole.
    seed : int
        The same seed gives the same numbers.
    estimators : list or dict of scikit-learn classifiers, optional
        Models of your own, to be pooled with boundlib's.
    keep, ignore : column names
        Columns that are features whatever they look like, and columns to leave out.
    rows_are : {"independent", "copies", "synthetic", "visits", "recordings"}, optional
        How the rows are related, where no column says. boundlib asks if it matters.
    embed : bool, str or path
        Add pretrained features of text and photographs: from the default models, or the one with this name or folder.
    loss : array-like or dict, optional
        What each mistake costs: ``loss[true class, decision]``, or by name, as in ``{"ill": 20}``.
    prior : "equal", array-like or dict, optional
        The classes' shares among the cases to come. "equal" gives the balanced error.
    progress : callable, optional
        Called with the share done and a text. An exception raised in it cancels the work.

    Returns
    -------
    Study

    Examples
    --------
    >>> import boundlib as bl
    >>> study = bl.analyze(bl.example("iris"))
    >>> study.floor().high < 0.1
    True
    """
    seed = whole_number(seed, "the seed", 0, 2**32 - 1)
    data = _with_statements(_as_dataset(sources, labels, groups), _listed(keep), _listed(ignore), rows_are)
    if not isinstance(estimators, Mapping):
        listed = [estimators] if hasattr(estimators, "fit") else estimators or []
        estimators = {f"{type(each).__name__} ({place + 1})": each for place, each in enumerate(listed)}
    embed = embed if isinstance(embed, bool) else fspath(embed)
    study: Study
    if data.labels is None:
        first, *others = data.sources.values()
        if others or not isinstance(first, Votes):
            raise InputError("give the labels, one for each row; for data with no labels, see find_classes")
        study = VotedStudy(data, first, seed)
    else:
        study = _fit(data, seed, estimators, embed, (loss, prior), progress or silent)
    return study.with_loss(loss).with_prior(prior)


def _fit(
    data: Dataset, seed: int, estimators: Mapping[str, Any], embed: bool | str, measure: tuple, progress: Progress
) -> Study:
    """All that the user stated is checked before any model is fitted."""
    embedder = Embedder(None if embed is True else embed) if embed else None
    parts = split_by_source(data) if isinstance(data.labels, Mapping) else [data]
    start = 0.6 if embed else 0.1
    tables = [
        LabelledRows(part, embedder, part_of(progress, start * place / len(parts), start * (place + 1) / len(parts)))
        for place, part in enumerate(parts)
    ]
    _check_columns(data, tables)
    Measure.counted(tables[0].classes, tables[0].labels).in_order()[0].with_loss(measure[0]).with_prior(measure[1])
    if not any(rows.blocks for rows in tables):
        start = 0.0
    studies = []
    for place, (part, rows) in enumerate(zip(parts, tables, strict=True)):
        watch = part_of(part_of(progress, start, 1), place / len(parts), (place + 1) / len(parts))
        studies.append(PairedStudy(part, fit_readings(rows, part, seed, estimators, watch), seed, analyze, embed))
    if embedder:
        embedder.progress = silent
    progress(1, "Done")
    return UnpairedStudy(data, studies) if isinstance(data.labels, Mapping) else studies[0]


def _check_columns(data: Dataset, tables: Sequence[LabelledRows]) -> None:
    stated = {"keep": data.keep, "ignore": data.ignore, "groups": [data.groups] if isinstance(data.groups, str) else []}
    for option, names in stated.items():
        known = {str(rows.name(column)) for rows in tables for column in rows.called(names)}
        known |= {column.title for rows in tables for column in rows.called(names)}
        if unknown := [name for name in names if name not in known]:
            titles = [column.title for rows in tables for columns in rows.columns.values() for column in columns]
            raise InputError(
                Option(option), f" names {quoted(unknown)}, which is no column; the columns are {quoted(titles, 15)}"
            )


def _listed(names: Sequence[Any] | str) -> list[Any]:
    return [names] if isinstance(names, str | int) else list(names)


def _with_statements(data: Dataset, keep: list[Any], ignore: list[Any], rows_are: str | None) -> Dataset:
    """They add to those that the data already carries, and overrule them."""
    if (rows_are := rows_are or data.rows_are) not in (None, *RELATIONS):
        raise InputError(Option("rows_are"), f" must be one of {quoted(RELATIONS)}, not {rows_are!r}")
    if both := set(keep) & set(ignore):
        raise InputError(f"column {quoted(both)} cannot be both kept and ignored")
    keep = [*(name for name in data.keep if name not in ignore), *keep]
    ignore = [*(name for name in data.ignore if name not in keep), *ignore]
    stated = tuple(dict.fromkeys(map(str, keep))), tuple(dict.fromkeys(map(str, ignore))), rows_are
    if stated == (data.keep, data.ignore, data.rows_are):
        return data
    return replace(data, keep=stated[0], ignore=stated[1], rows_are=rows_are)


def _as_dataset(sources: Any, labels: Any, groups: Any) -> Dataset:
    if isinstance(sources, str | PathLike):
        raise InputError(f"a file must be read first: boundlib.analyze(boundlib.load({str(sources)!r}))")
    if not isinstance(sources, Dataset):
        named = (
            {str(name): each for name, each in sources.items()} if isinstance(sources, Mapping) else {"data": sources}
        )
        if not isinstance(labels, Mapping):
            check_order(
                {f"source {name!r}": each for name, each in named.items()}
                | {"the labels": labels, "the groups": groups}
            )
        sources = Dataset("Your data", named, None)
    if not sources.sources:
        raise InputError("there are no sources; give at least one")
    limits.SOURCES.check(len(sources.sources))
    if isinstance(labels, str):
        raise InputError(f"give the labels themselves, such as table[{labels!r}], and leave them out of the sources")
    given = {
        name: in_pandas(value) for name, value in {"labels": labels, "groups": groups}.items() if value is not None
    }
    return replace(sources, **given) if given else sources
