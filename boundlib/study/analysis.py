"""The way in: from sources and labels to a study."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

from boundlib.data import limits
from boundlib.data.dataset import Dataset, Progress, Votes
from boundlib.errors import InputError
from boundlib.features.sample import check_order
from boundlib.study.paired import PairedStudy
from boundlib.study.study import Study
from boundlib.study.unpaired import UnpairedStudy
from boundlib.study.voted import VotedStudy
from boundlib.theory.checks import whole_number
from boundlib.workers import silent


def analyze(
    sources: Any,
    labels: Any = None,
    groups: Any = None,
    seed: int = 0,
    *,
    estimators: Mapping[str, Any] | Sequence[Any] | None = None,
    keep: Sequence[Any] | str = (),
    progress: Progress | None = None,
) -> Study:
    """Estimate how low the error can go, for each source and for the sources together.

    `sources` is an array, a DataFrame, a sparse matrix, pictures, `Votes` or `Distances`; a dict of those by name;
    or a `Dataset`, which brings its labels. Where the sources share classes but not rows, `labels` is a dict too.
    Rows with one value of `groups` are held out together. `estimators` are scikit-learn classifiers of your own, to
    be added to the evidence. `keep` names columns that are features even if they look like IDs.
    `progress(share, text)` is called as the work goes on, and cancels it by raising.
    """
    data, seed = _as_dataset(sources, labels, groups), whole_number(seed, "the seed", 0, 2**32 - 1)
    data = replace(data, keep=(keep,) if isinstance(keep, str) else tuple(keep)) if len(keep) else data
    if not isinstance(estimators, Mapping):
        listed = [estimators] if hasattr(estimators, "fit") else estimators or []
        estimators = {f"{type(each).__name__} ({place + 1})": each for place, each in enumerate(listed)}
    if data.labels is None:
        first, *others = data.sources.values()
        if others or not isinstance(first, Votes):
            raise InputError("give the labels, one for each row; for data with no labels, see find_classes")
        return VotedStudy(data, first, seed)
    fit = UnpairedStudy.fit if isinstance(data.labels, Mapping) else PairedStudy
    return fit(data, seed, estimators, progress or silent)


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
    given = {name: value for name, value in {"labels": labels, "groups": groups}.items() if value is not None}
    return replace(sources, **given) if given else sources
